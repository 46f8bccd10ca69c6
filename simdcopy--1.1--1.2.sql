\echo Use "ALTER EXTENSION simdcopy UPDATE" to load this file. \quit

-- This needs the caller's own rights on both tables.
CREATE FUNCTION simdcopy_retry(target regclass, rejects regclass, options text,
    OUT rows bigint,
    OUT updated bigint,
    OUT rejected bigint,
    OUT skipped bigint)
RETURNS record
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE STRICT;
