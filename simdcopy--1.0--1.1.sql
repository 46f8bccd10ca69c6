\echo Use "ALTER EXTENSION simdcopy UPDATE" to load this file. \quit

-- A function cannot gain a column, so simdcopy_last_copy() is made anew.
ALTER FUNCTION simdcopy_last_copy() RENAME TO simdcopy_last_copy_1_0;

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
    OUT skipped bigint,
    OUT updated bigint)
RETURNS record
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL RESTRICTED;

DO $$
DECLARE
    old_rights aclitem[] := proacl FROM pg_catalog.pg_proc
        WHERE oid OPERATOR(pg_catalog.=) 'simdcopy_last_copy_1_0()'::pg_catalog.regprocedure;
    old_right record;
BEGIN
    -- The new function gets the privileges that the old one was given.
    IF old_rights IS NOT NULL THEN
        REVOKE ALL ON FUNCTION simdcopy_last_copy() FROM PUBLIC;
        FOR old_right IN SELECT * FROM pg_catalog.aclexplode(old_rights) LOOP
            EXECUTE pg_catalog.format('GRANT EXECUTE ON FUNCTION simdcopy_last_copy() TO %s %s',
                CASE old_right.grantee WHEN 0 THEN 'PUBLIC'
                     ELSE old_right.grantee::pg_catalog.regrole::pg_catalog.text END,
                CASE WHEN old_right.is_grantable THEN 'WITH GRANT OPTION' END);
        END LOOP;
    END IF;

    -- A view that calls the old function keeps it.  It then leaves the
    -- extension, so that it is dumped and restored with that view.
    BEGIN
        DROP FUNCTION simdcopy_last_copy_1_0();
    EXCEPTION WHEN dependent_objects_still_exist THEN
        ALTER EXTENSION simdcopy DROP FUNCTION simdcopy_last_copy_1_0();
    END;
END
$$;

-- These check the role's right to read files themselves, as COPY does.
CREATE FUNCTION simdcopy_read(row_type anyelement, path text, options text DEFAULT '')
RETURNS SETOF anyelement
AS 'MODULE_PATHNAME', 'simdcopy_read_path'
LANGUAGE C VOLATILE ROWS 100000;

CREATE FUNCTION simdcopy_read(row_type anyelement, data bytea, options text DEFAULT '')
RETURNS SETOF anyelement
AS 'MODULE_PATHNAME', 'simdcopy_read_bytes'
LANGUAGE C VOLATILE;

CREATE FUNCTION simdcopy_sniff(path text, options text DEFAULT '', table_name text DEFAULT NULL,
    OUT create_statement text, OUT copy_statement text)
RETURNS record
AS 'MODULE_PATHNAME', 'simdcopy_sniff_path'
LANGUAGE C VOLATILE;

CREATE FUNCTION simdcopy_sniff(data bytea, options text DEFAULT '', table_name text DEFAULT NULL,
    OUT create_statement text, OUT copy_statement text)
RETURNS record
AS 'MODULE_PATHNAME', 'simdcopy_sniff_bytes'
LANGUAGE C VOLATILE;
