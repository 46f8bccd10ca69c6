\echo Use "CREATE EXTENSION simdcopy" to load this file. \quit

CREATE FUNCTION simdcopy_last_copy(
    OUT handled boolean,
    OUT reason text,
    OUT kernel text,
    OUT rows bigint,
    OUT bytes bigint,
    OUT insert_method text,
    OUT slow_values bigint,
    OUT threads integer,
    OUT rejected bigint,
    OUT skipped bigint)
RETURNS record
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL RESTRICTED;

-- What simdcopy_autoload() makes an event trigger of.  It is not in C and never
-- fails, so that a server without the library still takes connections.
CREATE FUNCTION simdcopy_load()
RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    LOAD 'simdcopy';
EXCEPTION WHEN OTHERS THEN
    RAISE LOG 'could not load simdcopy: %', SQLERRM;
END
$$;
REVOKE ALL ON FUNCTION simdcopy_load() FROM PUBLIC;

CREATE FUNCTION simdcopy_autoload(enable boolean)
RETURNS void
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE STRICT;

SELECT simdcopy_autoload(true);
