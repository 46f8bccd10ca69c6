-- Any load but a tiny one inserts its index entries in batches.  That takes
-- no option, and the indexes answer as they would after built-in COPY.
CREATE TABLE place (
    id int PRIMARY KEY,
    area numeric UNIQUE,
    code text,
    tags int[],
    at point
);
CREATE INDEX ON place USING hash (code);
CREATE INDEX ON place USING gin (tags);
CREATE INDEX ON place USING gist (at);

CREATE VIEW places AS
    SELECT n * 7919 % 5003 AS id, n AS area, 'c' || n % 100 AS code,
           ARRAY[n % 10, 10 + n % 7] AS tags, point(n % 50, n / 50) AS at
    FROM generate_series(1, 5000) n;
\copy (TABLE places) TO 'results/indexes.csv' (FORMAT csv)
\copy place FROM 'results/indexes.csv' (FORMAT simd_csv)
SELECT rows, insert_method FROM simdcopy_last_copy();

SET enable_seqscan = off;
SELECT count(*) FROM place WHERE id BETWEEN 1000 AND 1999;
SELECT count(*) FROM place WHERE code = 'c7';
SELECT count(*) FROM place WHERE tags @> '{3, 12}';
SELECT count(*) FROM place WHERE at <@ box '(10, 10), (19, 19)';
RESET enable_seqscan;

-- A duplicate gets the server's error, with the line of the later row.  Keys
-- can be equal without being spelled alike.
TRUNCATE place;
\copy (SELECT id, area::numeric FROM places UNION ALL VALUES (-1, 7.00)) TO 'results/indexes.csv' (FORMAT csv)
\copy place (id, area) FROM 'results/indexes.csv' (FORMAT simd_csv, strict)
SELECT count(*) FROM place;

-- Nulls are distinct, unless the index says otherwise.
\copy (SELECT id, CASE WHEN area % 2000 > 0 THEN area END FROM places) TO 'results/indexes.csv' (FORMAT csv)
\copy place (id, area) FROM 'results/indexes.csv' (FORMAT simd_csv)
SELECT count(*) FROM place WHERE area IS NULL;
TRUNCATE place;
CREATE UNIQUE INDEX one_null ON place (area) NULLS NOT DISTINCT;
\copy place (id, area) FROM 'results/indexes.csv' (FORMAT simd_csv, strict)
DROP INDEX one_null;

-- An error in an index's expression names its line, too.
CREATE INDEX ON place ((1 / (area - 701)));
\copy place (id, area) FROM 'results/indexes.csv' (FORMAT simd_csv)

-- A deferred key may have duplicates until the transaction ends.
CREATE TABLE seat (number int UNIQUE INITIALLY DEFERRED, guest int);
\copy (SELECT n % 999, n FROM generate_series(0, 999) n) TO 'results/indexes.csv' (FORMAT csv)
BEGIN;
\copy seat FROM 'results/indexes.csv' (FORMAT simd_csv)
COMMIT;
BEGIN;
\copy seat FROM 'results/indexes.csv' (FORMAT simd_csv)
UPDATE seat SET number = 999 WHERE guest = 999;
COMMIT;
SELECT count(DISTINCT number) FROM seat;

DROP VIEW places;
DROP TABLE place, seat;
