-- A fast path gives the answer of the type's own function, or leaves the value to it.
SET datestyle = 'ISO, MDY';
SET intervalstyle = postgres;
SET timezone = 'Europe/Berlin';

CREATE VIEW left_to_type AS SELECT slow_values FROM simdcopy_last_copy();

-- Numbers are rounded and printed as the server does it
CREATE TABLE numbers (i int2, n numeric(6, 2), r float4, d float8);
COPY numbers FROM STDIN (FORMAT simd_csv);
-32768,1.005,0.1,1e23
+7,-0.001,16777217,-Infinity
007,NaN,1e-5,0.30000000000000004
\.
TABLE left_to_type;
COPY numbers TO STDOUT (FORMAT simd_csv);

-- Rare spellings go to the type, which also raises every error
COPY numbers (i, d) FROM STDIN (FORMAT simd_csv);
 1,5e-324
\.
TABLE left_to_type;
COPY numbers (n) FROM STDIN (FORMAT simd_csv, strict);
9999.995
\.

-- The server also prints a numeric that is mostly zeroes
COPY (VALUES (1e5), (1e70)) TO STDOUT (FORMAT simd_csv);
TABLE left_to_type;

-- Strings, bytes and addresses
CREATE TYPE mood AS ENUM ('glad', 'sad');
CREATE TABLE things (c char(3), v varchar(3), b bytea, u uuid, a inet, m mood);
COPY things FROM STDIN (FORMAT simd_csv);
é,äöü  ,\x00FF,A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11,2001:DB8:0:0::1/64,glad
\.
TABLE left_to_type;
COPY things TO STDOUT (FORMAT simd_csv);
SET bytea_output = escape;
COPY things (b) TO STDOUT (FORMAT simd_csv);
TABLE left_to_type;
RESET bytea_output;

-- Dates and times.  The clocks went back in this night.
CREATE TABLE moments (d date, t time(1), z timestamptz, i interval);
COPY moments FROM STDIN (FORMAT simd_csv);
2024-02-29,23:59:58.96,2024-10-27 02:30:00,1 year 2 mons -3 days 04:05:06
0001-01-01,00:00:00,2024-10-27T00:30:00Z,P1DT36H
\.
TABLE left_to_type;
COPY moments TO STDOUT (FORMAT simd_csv);

-- Values with parts of their own are brought into their usual form
CREATE TABLE compounds (a int[], j jsonb, r int4range, p tsrange, w tsvector);
COPY compounds FROM STDIN (FORMAT simd_text);
{1, null,"3"}	{"bb": 1, "a": [2.50, 1e2], "bb": true}	(1,5]	[2024-01-01,infinity)	fat:2 cat:3A fat:7 'it''s'
{}	"x"	(1,2)	(,)	a
\.
TABLE left_to_type;
COPY compounds TO STDOUT (FORMAT simd_text);
TABLE left_to_type;

-- Other spellings of numbers and dates.  They leave arrays and text alone.
CREATE TABLE sales (amount numeric, day date, parts numeric[], note text);
COPY sales FROM STDIN (FORMAT simd_csv, DELIMITER ';',
    decimal_separator ',', thousands_separator '.', date_format 'DD.MM.YYYY');
1.234,50;31.12.2025;{1.234,5};1.234,5
\.
TABLE sales;
COPY sales TO STDOUT (FORMAT simd_csv, thousands_separator ' ', date_format 'FMDD Mon YYYY');
COPY sales (amount) FROM STDIN (FORMAT simd_text, decimal_separator ',', thousands_separator '.');
12.34,5
\.

-- A zone in a pattern's text counts, whatever the session's zone is
TRUNCATE moments;
COPY moments (z) FROM STDIN (FORMAT simd_csv, timestamp_format 'YYYY-MM-DD"T"HH24:MI:SS"Z"');
2025-07-01T12:00:00Z
\.
SELECT z FROM moments;
COPY moments (z) TO STDOUT (FORMAT simd_text, timestamp_format 'Dy, DD Mon YYYY HH24:MI:SS "GMT"');

-- A domain is parsed as its base type, and then checked
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TABLE counts (n positive);
COPY counts FROM STDIN (FORMAT simd_csv);
3.0
 4.0
\.
TABLE counts;
COPY counts FROM STDIN (FORMAT simd_csv);
0.0
\.

DROP TABLE numbers, things, moments, compounds, sales, counts;
DROP VIEW left_to_type;
DROP TYPE mood, positive;
