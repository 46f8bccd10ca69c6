-- Many files in one statement, night after night, and a file as a table.
-- The files are in a directory of the server's, which the last line removes.
CREATE TEMPORARY TABLE directory (path text);
COPY directory FROM PROGRAM 'mktemp -d';
SELECT path || '/part-9.csv' AS ninth, path || '/part-10.csv.gz' AS tenth,
       path || '/part-11.csv' AS eleventh, path || '/part-*' AS pattern, 'rm -r ' || path AS remove
FROM directory \gset

CREATE TABLE stock (id int PRIMARY KEY, price numeric, source text);
\set feed 'FORMAT simd_csv, match_by name, on_conflict update, files_table loaded,'
\set feed :feed ' transform $$source = substring(_file FROM ''[^/]*$'')$$'

-- A night without files is no error.
COPY stock FROM :'pattern' (:feed);
SELECT rows FROM simdcopy_last_copy();

-- Each file has its own header and codec.  The tenth comes after the ninth, so its price wins.
COPY (SELECT * FROM (VALUES (1, 9), (2, 9)) v (id, price)) TO :'ninth' (FORMAT simd_csv, HEADER);
COPY (SELECT 10 AS price, 1 AS id) TO :'tenth' (FORMAT simd_csv, HEADER);
COPY stock FROM :'pattern' (:feed);
SELECT * FROM stock ORDER BY id;

-- The same statement then loads only what is new.
COPY (SELECT 3 AS id, 11 AS price) TO :'eleventh' (FORMAT simd_csv, HEADER);
COPY stock FROM :'pattern' (:feed);
SELECT rows FROM simdcopy_last_copy();
SELECT target, substring(path FROM '[^/]*$') AS file, rows, updated, rejected, skipped
FROM loaded ORDER BY loaded_at, path;

-- Without match_by, headers that differ are an error, since the values would change places.
\set VERBOSITY sqlstate
COPY stock (id, price) FROM :'pattern' (FORMAT simd_csv, HEADER, on_conflict update);
\set VERBOSITY default

-- simdcopy_read() gives the rows without loading them.
SELECT * FROM simdcopy_read(NULL::record, :'pattern', 'format simd_csv, match_by name')
    AS file (id int, price numeric);

-- It takes bytes too, in simd_text unless another format is named.
SELECT * FROM simdcopy_read(NULL::stock, E'1\t2\tthree'::bytea);
SELECT * FROM simdcopy_read(NULL::stock, '{"price": 2}'::bytea, 'format simd_jsonl -- a comment');
SELECT * FROM simdcopy_read(NULL::stock, NULL::bytea);

-- As for COPY, a file has no generated columns.  A column that it lacks is NULL, not its default.
CREATE TABLE derived (a int, b int GENERATED ALWAYS AS (a) STORED, c serial);
SELECT * FROM simdcopy_read(NULL::derived, '1,2'::bytea, 'format csv');
SELECT * FROM simdcopy_read(NULL::derived, E'a\n1'::bytea, 'format csv, match_by name');

DROP TABLE stock, loaded, derived;
COPY (SELECT WHERE false) TO PROGRAM :'remove';
