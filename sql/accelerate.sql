-- simdcopy.accelerate runs the built-in formats through simdcopy, with their own behaviour.
CREATE TABLE item (id int PRIMARY KEY, name text);
CREATE VIEW last_copy AS SELECT handled, rows, insert_method FROM simdcopy_last_copy();

-- It is off at first
COPY item FROM STDIN;
1	one
\.
TABLE last_copy;

SET simdcopy.accelerate = on;
COPY item FROM STDIN;
2	two
3	\N
\.
TABLE last_copy;
COPY item TO STDOUT WITH CSV HEADER;
TABLE last_copy;
COPY BINARY item (id) TO '/dev/null';
SELECT handled, bytes FROM simdcopy_last_copy();

-- What simd_csv forgives is still an error, and has no hint of ours
COPY item FROM STDIN (FORMAT csv);
4.0,four
\.
COPY item FROM STDIN (FORMAT csv);
1,again
\.

-- simdcopy's options need its names for the formats
COPY item FROM '/feed/items.csv' (FORMAT csv, on_conflict update);
COPY item TO STDOUT (compression gzip);
COPY item TO STDOUT (FORMAT binary, parallel 2);
COPY item TO STDOUT (FORMAT csv, colour 'red');
COPY item TO STDOUT (FORMAT simd_cvs);

RESET simdcopy.accelerate;
DROP VIEW last_copy;
DROP TABLE item;
