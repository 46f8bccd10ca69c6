-- A tour of the extension.  The thorough tests are in t/.
SET datestyle = 'ISO, MDY';
\pset null '(null)'

CREATE VIEW last_copy AS
    SELECT handled, reason, rows, insert_method, slow_values, rejected, skipped
    FROM simdcopy_last_copy();
CREATE TABLE item (id int PRIMARY KEY, name text, price numeric(6, 2) CHECK (price > 0), day date);

-- Both formats, both directions
COPY item FROM STDIN (FORMAT simd_csv, HEADER);
id,name,price,day
1,plain,1.5,2024-02-29
2,"a ""quote"", a comma
and a newline",20,
3,"",0.125,2025-12-31
\.
TABLE last_copy;
COPY item (name, id) FROM STDIN (FORMAT simd_text);
tab\tand \\ backslash	4
\N	5
crème brûlée	6
\.
COPY item TO STDOUT (FORMAT simd_csv, HEADER);
COPY (SELECT id, name FROM item WHERE id > 1) TO STDOUT (FORMAT simd_text);
TABLE last_copy;

-- Errors are those of built-in COPY, and load nothing
TRUNCATE item;
COPY item FROM STDIN (FORMAT simd_csv, strict);
1,a,1,
two,b,2,
\.
COPY item FROM STDIN (FORMAT simd_csv, strict);
1,a
\.
COPY item FROM STDIN (FORMAT simd_csv);
1,a,1,
1,b,2,
\.
SELECT count(*) FROM item;

-- Bad rows and duplicates can be set aside instead
COPY item FROM STDIN (FORMAT simd_csv, rejects_table 'bad', on_conflict nothing);
1,good,1,
two,bad value,2,
3,short
4,free,0,
1,duplicate,5,
6,good,6,
\.
TABLE last_copy;
SELECT line, column_name, sqlstate, convert_from(raw, 'UTF8') AS raw FROM bad;

-- A file from a spreadsheet
TRUNCATE item;
COPY item FROM STDIN (FORMAT simd_csv, match_by 'name', delimiter ';', trim,
    decimal_separator ',', date_format 'DD.MM.YYYY', null_values ('n/a'));
Day;Price;ID
31.12.2025; 2,50 ;1
n/a;3;2
\.
TABLE item;

-- A BEFORE trigger needs the server's own insert loop
CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN NEW.name := upper(NEW.name); RETURN NEW; END';
CREATE TRIGGER shout BEFORE INSERT ON item FOR EACH ROW EXECUTE FUNCTION shout();
COPY item (id, name) FROM STDIN (FORMAT simd_csv) WHERE id > 3;
3,left out
4,quiet
\.
TABLE last_copy;
SELECT name FROM item WHERE id > 2;

-- Partitions, through the built-in format's name
SET simdcopy.accelerate = on;
CREATE TABLE reading (id serial, value int) PARTITION BY RANGE (value);
CREATE TABLE reading_low PARTITION OF reading FOR VALUES FROM (0) TO (10);
CREATE TABLE reading_high PARTITION OF reading DEFAULT;
COPY reading (value) FROM STDIN;
50
5
\.
TABLE last_copy;
SELECT tableoid::regclass, * FROM reading;
RESET simdcopy.accelerate;

-- An export shows only the rows that row-level security allows
CREATE ROLE regress_simdcopy;
GRANT SELECT ON item, last_copy TO regress_simdcopy;
ALTER TABLE item ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_first ON item USING (id = 1);
SET ROLE regress_simdcopy;
COPY item TO STDOUT (FORMAT simd_csv);
TABLE last_copy;
RESET ROLE;

DROP VIEW last_copy;
DROP TABLE item, bad, reading;
DROP FUNCTION shout;
DROP ROLE regress_simdcopy;
DROP EXTENSION simdcopy;
