-- Setting bad rows aside, and loading them again.
CREATE TABLE item (id int PRIMARY KEY, name text, price numeric CHECK (price > 0),
    shelf text DEFAULT 'A1');

-- The good rows load, and the others are kept with their reasons.
COPY item FROM STDIN (FORMAT simd_csv, match_by 'name', rejects_table 'bad');
Price,ID,Name,Shelf
1,1,anvil,B2
$2,2,bolt,B2
$-3,3,clamp,B2
4,4
$5,1,another anvil,B2
\.
SELECT rows, rejected FROM simdcopy_last_copy();
SELECT target, line, column_name, sqlstate, encode(raw, 'escape') AS raw FROM bad ORDER BY line;

-- A retry takes the load's own options, mended.  As in a load, a duplicate stops it.
\set mended 'format simd_csv, match_by name, transform $$price = ltrim(price, chr(36))$$'
SELECT * FROM simdcopy_retry('item', 'bad', :'mended');

-- Rows that load leave the table.  The others stay, with their new reasons and your own columns.
ALTER TABLE bad ADD remark text;
UPDATE bad SET remark = 'seen';
SELECT * FROM simdcopy_retry('item', 'bad', :'mended' || ', on_conflict nothing');
SELECT line, sqlstate, remark FROM bad ORDER BY line;
SELECT * FROM simdcopy_retry('item', 'bad', :'mended' || ', on_conflict update, null_padding');
SELECT * FROM item ORDER BY id;
TRUNCATE item, bad;

-- A row remembers its column list, so the other columns get their defaults.
COPY item (price, id) FROM STDIN (FORMAT simd_csv, rejects_table 'bad', LOG_VERBOSITY verbose);
"7,5",7
\.
SELECT * FROM simdcopy_retry('item', 'bad', $$format simd_csv, decimal_separator ','$$);
TABLE item;
TRUNCATE item;

-- Too many bad rows fail the load, and then nothing is kept.
COPY item (id) FROM STDIN (FORMAT simd_csv, rejects_table 'bad', REJECT_LIMIT 1);
1
two
three
\.
SELECT (SELECT count(*) FROM item) AS loaded, (SELECT count(*) FROM bad) AS rejected;

-- ON_ERROR drops a bad value's row, or only the value.  Constraints still stop the load.
COPY item (id, price) FROM STDIN (FORMAT simd_csv, ON_ERROR ignore);
1,cheap
2,2
\.
COPY item (id, price) FROM STDIN (FORMAT simd_csv, ON_ERROR set_null);
3,cheap
\.
COPY item (id, price) FROM STDIN (FORMAT simd_csv, ON_ERROR ignore);
4,0
\.
SELECT id, price FROM item ORDER BY id;

DROP TABLE item, bad;
