-- Files as people and spreadsheets save them.
SET datestyle = 'ISO, MDY';
\pset null '(null)'
CREATE TABLE sale (id int, price numeric, day date);

-- The hint names options under which a sample has been seen to load.
COPY sale FROM STDIN (FORMAT simd_csv);
Sales in December
id;price;day
1;2,5;31.12.2024
2;NA;0000-00-00
Total: 2 rows
\.
COPY sale FROM STDIN (FORMAT simd_csv, DELIMITER ';', HEADER 2, skip_footer 1,
    decimal_separator ',', date_format 'DD.MM.YYYY', null_values ('NA', '0000-00-00'));
Sales in December
id;price;day
1;2,5;31.12.2024
2;NA;0000-00-00
Total: 2 rows
\.

-- The delimiter can be detected, unless more than one fits.
COPY sale FROM STDIN (FORMAT simd_csv, DELIMITER 'auto', decimal_separator ',',
    thousands_separator '.', date_format 'DD/MM/YYYY');
1.234;2,5;31/12/2024
\.
COPY sale (id, price) FROM STDIN (FORMAT simd_csv, DELIMITER 'auto');
1;2,5
\.

-- By name, the fields may be others than the columns.
COPY sale FROM STDIN (FORMAT simd_csv, match_by 'name', comment '#');
# from the till
Day,shop,ID
2025-01-02,Oslo,3
\.

-- A blank line cannot be a row of several columns, but is a row of one.
COPY sale (id, price) FROM STDIN (FORMAT simd_csv);
4,1

5,2
\.
COPY sale (id) FROM STDIN (FORMAT simd_csv);
6

\.
TABLE sale;

-- strict forgives nothing, and gives no hint.
COPY sale (id, price) FROM STDIN (FORMAT simd_csv, strict);
7,1

\.

DROP TABLE sale;
