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
