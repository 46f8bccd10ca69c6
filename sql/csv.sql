-- simd_csv reads and writes what FORMAT csv does.
\pset null '(null)'
CREATE TABLE part (id int DEFAULT 7, name text);

COPY part FROM STDIN (FORMAT simd_csv, HEADER match);
id,name
1,plain
2,"a ""quote"", a comma
and a newline"
3,""
4,
\.
TABLE part;
COPY part TO STDOUT (FORMAT simd_csv, HEADER);
COPY part TO STDOUT (FORMAT simd_csv, DELIMITER ';', QUOTE '''', FORCE_QUOTE (name));

-- Newer options work on every version.  A quoted marker is data.
TRUNCATE part;
COPY part FROM STDIN (FORMAT simd_csv, DEFAULT '\D');
\D,"\D"
\.
COPY part FROM STDIN (FORMAT simd_csv, DEFAULT '\D');
1,\D
\.
TABLE part;

-- Built-in COPY would make one row of these three.
TRUNCATE part;
COPY part FROM STDIN (FORMAT simd_csv);
1,3" nail
2,nut
3,5" bolt
\.
COPY part FROM STDIN (FORMAT simd_csv, stray_quotes 'literal');
1,3" nail
2,nut
3,5" bolt
\.
TABLE part;

-- A quote that is not closed costs only its own line.
TRUNCATE part;
COPY part FROM STDIN (FORMAT simd_csv, rejects_table 'bad_part');
1,"big nail
2,nut
3,"small bolt"
\.
TABLE part;
SELECT line, message, convert_from(raw, 'UTF8') AS raw FROM bad_part;

DROP TABLE part, bad_part;
