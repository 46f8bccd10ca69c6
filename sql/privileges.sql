-- simdcopy gives nobody a right that they lack under built-in COPY.
CREATE ROLE regress_simdcopy_clerk;
CREATE TABLE account (id int, note text DEFAULT 'secret');
CREATE VIEW last_copy AS SELECT handled, reason FROM simdcopy_last_copy();
GRANT SELECT ON last_copy TO regress_simdcopy_clerk;

-- A statement that core would refuse is left to core
SET ROLE regress_simdcopy_clerk;
\copy account FROM '/dev/null' (FORMAT simd_csv)
TABLE last_copy;
\copy account FROM '/dev/null' (FORMAT simd_csv, match_by 'name')
COPY account TO STDOUT (FORMAT simd_jsonl);

RESET ROLE;
GRANT INSERT (id), SELECT (id) ON account TO regress_simdcopy_clerk;
SET ROLE regress_simdcopy_clerk;

-- Privileges on columns count, however the columns are chosen
COPY account (id) FROM STDIN (FORMAT simd_csv);
1
\.
\copy account (id, note) FROM '/dev/null' (FORMAT simd_csv, match_by 'position')
COPY account FROM STDIN (FORMAT simd_csv, match_by 'name');
id
2
\.
COPY account FROM STDIN (FORMAT simd_csv, match_by 'name');
id,note
3,mine
\.
\copy account (id) FROM '/dev/null' (FORMAT simd_csv, transform $$note = 'mine'$$)
COPY account (id) TO STDOUT (FORMAT simd_jsonl);
COPY account TO STDOUT (FORMAT simd_binary);

-- The server's files and programs need their roles
\set VERBOSITY sqlstate
COPY account (id) FROM '/feed/*.csv' (FORMAT simd_csv);
COPY account (id) FROM PROGRAM 'echo 4' (FORMAT simd_csv);
COPY account (id) TO '/feed/*.csv' (FORMAT simd_csv, file_size '1GB');
SELECT * FROM simdcopy_read(NULL::account, '/feed/1.csv');
TABLE last_copy;
\set VERBOSITY default

-- Row-level security filters an export, and forbids a load
RESET ROLE;
ALTER TABLE account ENABLE ROW LEVEL SECURITY;
CREATE POLICY odd ON account USING (id % 2 = 1);
SET ROLE regress_simdcopy_clerk;
COPY account (id) TO STDOUT (FORMAT simd_csv);
\copy account (id) FROM '/dev/null' (FORMAT simd_csv, on_conflict nothing)
TABLE last_copy;

-- The limit on threads is not the user's to raise
SET simdcopy.max_parallel = 8;

RESET ROLE;
TABLE account;
DROP VIEW last_copy;
DROP TABLE account;
DROP ROLE regress_simdcopy_clerk;
