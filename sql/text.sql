-- simd_text reads and writes what FORMAT text does.
\pset null '(null)'
CREATE TABLE note (id int, body text);

COPY note FROM STDIN (FORMAT simd_text);
1	tab\tand \\ backslash
2	\N
3	two\nlines
4	\101\x42 and crème brûlée
\.
TABLE note;
COPY note TO STDOUT (FORMAT simd_text, HEADER);
COPY note (body) TO STDOUT (FORMAT simd_text, NULL 'nothing');

-- A delimiter may have several bytes.  A backslash protects its first.
TRUNCATE note;
COPY note FROM STDIN (FORMAT simd_text, DELIMITER '||');
1||a\||
\.
COPY note TO STDOUT (FORMAT simd_text, DELIMITER '||');

-- trim keeps a space that is escaped.
COPY note FROM STDIN (FORMAT simd_text, DELIMITER ';', trim);
 2 ; b\  ;
\.
COPY note FROM STDIN (FORMAT simd_text, DELIMITER ';', trim, ignore_extra);
 2 ; b\  ;
 3 ; \N ;
\.

-- Fields can be matched by the header, and more words can stand for NULL.
COPY note FROM STDIN (FORMAT simd_text, match_by 'name', null_values ('NA'));
body	id
NA	4

e	5
\.
SELECT id, quote_nullable(body) FROM note;

-- An error names the line, and nothing is loaded.
COPY note FROM STDIN (FORMAT simd_text);
6	f
seven	g
\.
SELECT count(*) FROM note;

DROP TABLE note;
