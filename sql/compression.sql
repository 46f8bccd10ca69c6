-- Compressed files, and exports that appear whole or not at all.
-- The files are in a directory of the server's, which the last line removes.
CREATE TEMPORARY TABLE directory (path text);
COPY directory FROM PROGRAM 'mktemp -d';
SELECT path || '/a.csv' AS plain, path || '/a.csv.gz' AS gzip, path || '/a.csv.lz4' AS lz4,
       path || '/a.csv.zst' AS zst, path || '/a.csv.zstd' AS zstd, path || '/a.csv.xz' AS xz,
       'rm -r ' || path AS remove
FROM directory \gset

CREATE TABLE part AS SELECT n AS id, 'part ' || n AS name FROM generate_series(1, 1000) n;
CREATE TABLE back (LIKE part);

-- On the way out, the name's ending chooses the codec.
COPY part TO :'plain' (FORMAT simd_csv);
COPY part TO :'gzip' (FORMAT simd_csv);
COPY part TO :'lz4' (FORMAT simd_csv, compression_level 9);
COPY part TO :'zst' (FORMAT simd_csv);
COPY part TO :'zstd' (FORMAT simd_csv, parallel 2);
SELECT substring(file FROM '[^/]*$') AS file, pg_read_binary_file(file, 0, 3) AS start
FROM unnest(ARRAY[:'plain', :'gzip', :'lz4', :'zst', :'zstd']) file;

-- On the way in, the content does.
COPY back FROM :'gzip' (FORMAT simd_csv);
COPY back FROM :'lz4' (FORMAT simd_csv);
COPY back FROM :'zst' (FORMAT simd_csv);
SELECT count(*), count(DISTINCT back) AS different FROM back NATURAL JOIN part;
TRUNCATE back;

-- A codec that is named must be the right one.
COPY back FROM :'gzip' (FORMAT simd_csv, compression 'zstd');
COPY back FROM :'plain' (FORMAT simd_csv, compression 'lz4');

-- A file that is cut short loads nothing.
\set VERBOSITY sqlstate
SELECT count(*) FROM simdcopy_read(NULL::part, pg_read_binary_file(:'zst', 0, 500), 'format simd_csv');

-- A name that promises another format is refused, unless plain text is asked for.
COPY part TO :'xz' (FORMAT simd_csv);
SELECT pg_stat_file(:'xz', missing_ok => true) IS NULL AS missing;
COPY part TO :'xz' (FORMAT simd_csv, compression 'none');
SELECT pg_read_file(:'xz') = pg_read_file(:'plain') AS plain;
\set VERBOSITY default

-- An export that fails leaves the last good file as it was.
COPY (SELECT id / (900 - id), name FROM part) TO :'gzip' (FORMAT simd_csv);
COPY back FROM :'gzip' (FORMAT simd_csv);
SELECT count(*) FROM back NATURAL JOIN part;

DROP TABLE part, back;
COPY (SELECT WHERE false) TO PROGRAM :'remove';
