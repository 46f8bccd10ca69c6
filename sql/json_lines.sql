-- simd_jsonl reads an object from each line, and writes a row to each.
SET DateStyle = ISO;
CREATE TABLE people (
	id int PRIMARY KEY,
	full_name text,
	born date,
	score float8 DEFAULT 0,
	tags text[],
	extra jsonb);

-- Keys come in any order.  A missing key gives the default, and null is NULL.
COPY people FROM STDIN (FORMAT simd_jsonl);
{"id": 1, "full_name": "Ann \"A\" Lee", "born": "1990-04-01", "tags": ["a", null]}
{"score": null, "id": 2, "extra": {"b": [1e2], "a": true}}
{"id": 3, "score": NaN}
\.
COPY people TO STDOUT (FORMAT simd_jsonl);
TRUNCATE people;

-- A key need only be like a column's name, but an exact one comes first.
COPY people FROM STDIN (FORMAT simd_jsonl);
{"ID": 1, "fullName": "Ann"}
{"_id": "5f3a", "id": 2, "Full Name": "Bob", "shoe": 44}
\.
SELECT id, full_name FROM people ORDER BY id;

-- An object of which nothing would be loaded is an error.
COPY people FROM STDIN (FORMAT simd_jsonl);
{"data": [{"id": 3}]}
\.
COPY people (id, born) FROM STDIN (FORMAT simd_jsonl, require_columns);
{"id": 3}
\.
TRUNCATE people;

-- Arrays, and objects that span lines or share one, need no option.
COPY people FROM STDIN (FORMAT simd_jsonl, transform 'score = _line');
[
  {"id": 1}, {"id": 2},
  {
    "id": 3
  }
]
\.
COPY people FROM STDIN (FORMAT simd_jsonl, transform 'score = _line');
{
  "id": 4
}
{"id": 5}{"id": 6}
\.
SELECT id, score AS line FROM people ORDER BY id;
TRUNCATE people;

-- A transform reads any key, whether or not it has a column.
COPY people FROM STDIN (FORMAT simd_jsonl,
	transform $$full_name = name::jsonb->>'first' || ' ' || (name::jsonb->>'last')$$);
{"id": 1, "name": {"first": "Ann", "last": "Lee"}}
\.

-- The options for spelling apply to strings.  A number keeps its point.
COPY people FROM STDIN (FORMAT simd_jsonl, null_values ('n/a'),
	date_format 'DD.MM.YYYY', decimal_separator ',', thousands_separator '.');
{"id": 2, "born": "01.04.1990", "score": "1.500,25"}
{"id": 3, "born": "n/a", "score": 1.500}
\.

-- Text cannot hold \u0000.
COPY people FROM STDIN (FORMAT simd_jsonl, invalid_bytes 'replace');
{"id": 4, "full_name": "B\u0000ob"}
\.

-- A null in an array does not depend on array_nulls.
SET array_nulls = off;
COPY people FROM STDIN (FORMAT simd_jsonl);
{"id": 5, "tags": [null, "NULL"]}
\.
RESET array_nulls;
SELECT id, full_name, born, score, tags FROM people ORDER BY id;
DROP TABLE people;

-- A bad value names its column.  ON_ERROR skips those, but no malformed line.
CREATE TABLE numbers (a int DEFAULT 5, v int[]);
COPY numbers FROM STDIN (FORMAT simd_jsonl);
{}
{"v": [[1], 2]}
\.
COPY numbers FROM STDIN (FORMAT simd_jsonl, on_error ignore);
{"a": "x"}
{"a": 2}
{"v": [[1], 2]}
{"a": [1]}
{"v": [[4]]}
\.
\set VERBOSITY sqlstate
COPY numbers FROM STDIN (FORMAT simd_jsonl, on_error ignore);
{"a": 3
\.
\set VERBOSITY default

-- WHERE sees the defaults.
COPY numbers FROM STDIN (FORMAT simd_jsonl) WHERE a > 2;
{"a": 1}
{}
{"a": 3}
\.
TABLE numbers;
DROP TABLE numbers;

-- document_column keeps each line whole, even if it is an array.
CREATE TABLE documents (id serial, body json);
COPY documents FROM STDIN (FORMAT simd_jsonl, document_column 'body');
[{"a": 1}, {"a": 2}]
{"z":  1e2, "a": null}
\.
TABLE documents;
COPY documents TO STDOUT (FORMAT simd_jsonl, document_column 'body');
DROP TABLE documents;

-- create_table finds the columns and their types.
COPY made FROM STDIN (FORMAT simd_jsonl, create_table);
[{"id": 1, "day": "2024-02-29", "xmin": 0.5},
 {"id": 3000000000, "ok": true, "place": {"x": 1}}]
\.
SELECT attname, atttypid::regtype FROM pg_attribute
	WHERE attrelid = 'made'::regclass AND attnum > 0 ORDER BY attnum;
TABLE made;
DROP TABLE made;
RESET DateStyle;
