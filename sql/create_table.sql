-- create_table makes the table that fits the input, and says what it chose.
SET datestyle = 'ISO, MDY';
\pset null '(null)'

COPY shop FROM STDIN (FORMAT simd_csv, create_table);
Shops, as of January

city;zip;lat;rent;opened
Berlin;01067;52.520;1.200,5;31.01.2024
Bonn;53111;50.737;950;01.02.2024
\.
TABLE shop;

-- Options that are given win, and settle what would be in doubt.
COPY stock FROM STDIN (FORMAT simd_csv, create_table, date_format 'DD/MM/YYYY',
    decimal_separator ',', null_values ('NA'), transform $$price = ltrim(price, '$')$$);
day;price
01/02/2024;$1,234
NA;NA
\.
TABLE stock;

-- Where it cannot tell which lines are rows, it asks.
COPY weight FROM STDIN (FORMAT simd_csv, create_table);
part,mass
,kg
nut,2
bolt,5
Total,7
\.
COPY weight (part, kg) FROM STDIN (FORMAT simd_csv, create_table, HEADER 2);
part,mass
,kg
nut,2
bolt,5
Total,7
\.
COPY weight (part, kg) FROM STDIN (FORMAT simd_csv, create_table, HEADER 2, skip_footer 1);
part,mass
,kg
nut,2
bolt,5
Total,7
\.
TABLE weight;

-- simdcopy_sniff() returns the statements without running them.
\x on
SELECT * FROM simdcopy_sniff(convert_to(E'id|seen\n1|2024-01-31T10:00:00Z\n', 'UTF8'), '', 'visit');
\x off

DROP TABLE shop, stock, weight;
