-- on_conflict gives the result of one INSERT ... ON CONFLICT for each row, in
-- the order of the input.
CREATE TABLE stock (
    id serial PRIMARY KEY,
    sku text UNIQUE,
    name text,
    qty int,
    changed int DEFAULT 0
);
INSERT INTO stock (sku, name, qty) VALUES ('a', 'axe', 1), ('b', 'bolt', 2);

-- "nothing" skips a row that has any key of an earlier one.
COPY stock (id, sku, name) FROM STDIN (FORMAT simd_csv, on_conflict nothing);
1,x,same id
10,b,same sku
11,c,chisel
12,c,again
\.
SELECT rows, updated, skipped FROM simdcopy_last_copy();

-- With conflict_key, a duplicate in another key is an error.
COPY stock (id, sku) FROM STDIN
    (FORMAT simd_csv, on_conflict nothing, conflict_key (id));
1,x
10,b
\.

-- "update" sets the columns that the input has, where one of them differs.
COPY stock FROM STDIN (FORMAT simd_csv, on_conflict update, match_by 'name');
qty,id
1,1
20,2
\.
SELECT rows, updated, skipped FROM simdcopy_last_copy();
SELECT * FROM stock ORDER BY id;

-- Each row has its turn: the first frees the sku that the second takes.
COPY stock (id, sku) FROM STDIN (FORMAT simd_csv, on_conflict update);
1,spare
20,a
1,old
\.
SELECT * FROM stock ORDER BY id;

-- A row that WHERE leaves out has none.
COPY stock (id, qty) FROM STDIN (FORMAT simd_csv, on_conflict update)
    WHERE qty >= 0;
20,5
20,-1
\.
SELECT qty FROM stock WHERE id = 20;

-- In JSON a missing key leaves its column alone, and null sets NULL.
COPY stock FROM STDIN
    (FORMAT simd_jsonl, on_conflict update, conflict_key (sku));
{"sku": "b", "qty": 8}
{"sku": "c", "name": null}
{"sku": "d", "name": "drill"}
{"sku": "d", "qty": 4}
\.
SELECT * FROM stock ORDER BY sku;

-- The key itself must be there.  Its default would pick a row at random.
COPY stock FROM STDIN (FORMAT simd_jsonl, on_conflict update);
{"sku": "e", "qty": 1}
\.
COPY stock FROM STDIN (FORMAT simd_csv, on_conflict update, match_by 'name');
sku,qty
e,1
\.

-- update_where keeps the newer row, also among those of the input.
COPY stock (id, name, changed) FROM STDIN (FORMAT simd_csv, on_conflict update,
    update_where $$excluded.changed > stock.changed$$);
1,stale,-1
2,newest,7
2,newer,5
\.
SELECT rows, updated, skipped FROM simdcopy_last_copy();
SELECT id, name, changed FROM stock WHERE id < 3 ORDER BY id;

-- COPY's own WHERE cannot do that, since it sees only the input.
\copy stock FROM '/dev/null' (FORMAT simd_csv, on_conflict update) WHERE changed > stock.changed

-- As with INSERT, a table that logical decoding uses as a catalog is refused.
ALTER TABLE stock SET (user_catalog_table);
COPY stock (id) FROM STDIN (FORMAT simd_csv, on_conflict nothing);
1
\.

DROP TABLE stock;
