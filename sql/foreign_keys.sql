--
-- Foreign keys are checked once for each distinct key
--
CREATE TABLE customer (id int PRIMARY KEY);
INSERT INTO customer VALUES (1), (2), (3);
CREATE TABLE sale (id int PRIMARY KEY, customer int REFERENCES customer);

-- A NULL needs no parent
COPY sale FROM stdin (FORMAT simd_csv);
1,1
2,1
3,
\.
SELECT handled, insert_method, rows FROM simdcopy_last_copy();

-- The error is the server's, and names the line
COPY sale FROM stdin (FORMAT simd_csv);
4,2
5,9
6,9
\.

-- Under rejects_table, an orphan is set aside
COPY sale FROM stdin (FORMAT simd_csv, rejects_table 'bad_sale');
4,2
5,9
\.
SELECT line, sqlstate, message FROM bad_sale;

-- A duplicate that is skipped needs no parent
COPY sale FROM stdin (FORMAT simd_csv, on_conflict nothing);
7,1
7,9
\.

-- A later line of an upsert may mend an orphan, or make one
COPY sale FROM stdin (FORMAT simd_csv, on_conflict update);
8,9
8,3
\.
\set VERBOSITY terse
COPY sale FROM stdin (FORMAT simd_csv, on_conflict update);
1,9
\.
\set VERBOSITY default
TABLE sale ORDER BY id;

-- A key that is NOT VALID holds for new rows
CREATE TABLE visit (customer int);
INSERT INTO visit VALUES (9);
ALTER TABLE visit ADD FOREIGN KEY (customer) REFERENCES customer NOT VALID;
COPY visit FROM stdin (FORMAT simd_csv);
1
9
\.

-- MATCH FULL takes a key that is all NULL, but not one that is partly so
CREATE TABLE shelf (aisle int, place text, PRIMARY KEY (aisle, place));
CREATE TABLE stock (aisle int, place text, FOREIGN KEY (aisle, place) REFERENCES shelf MATCH FULL);
COPY stock FROM stdin (FORMAT simd_csv);
,
1,
\.

-- A row may refer to a later one
CREATE TABLE employee (id int PRIMARY KEY, boss int REFERENCES employee);
COPY employee FROM stdin (FORMAT simd_csv, rejects_table 'bad_employee');
1,3
2,1
3,
\.
SELECT rows, rejected FROM simdcopy_last_copy();

-- So an orphan there cannot be set aside
COPY employee FROM stdin (FORMAT simd_csv, rejects_table 'bad_employee');
4,9
\.

-- A deferred key's parent may come until the commit
CREATE TABLE refund (sale int REFERENCES sale INITIALLY DEFERRED);
BEGIN;
COPY refund FROM stdin (FORMAT simd_csv);
20
\.
INSERT INTO sale VALUES (20, 1);
COMMIT;
BEGIN;
COPY refund FROM stdin (FORMAT simd_csv);
21
\.
COMMIT;

DROP TABLE customer, sale, bad_sale, visit, shelf, stock, employee, bad_employee, refund;
