"""A row that an index refuses must not get further towards a subscriber than under built-in COPY.

A transaction is streamed, and applied, long before it ends.  If the subscriber meets a duplicate
key in it, and it then commits after a ROLLBACK TO, the subscription is stuck for good.
"""

from harness.indexes import counted, csv
from harness.replication import Replication

TABLES = """
CREATE TABLE plain (k int PRIMARY KEY, v text);
CREATE INDEX ON plain (v);
CREATE TABLE second (k int, v text);
CREATE UNIQUE INDEX ON second ((-k)) WHERE v > '';
CREATE TABLE parted (k int PRIMARY KEY, v text) PARTITION BY HASH (k);
CREATE TABLE even PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE terms (k int, v text);
CREATE INDEX ON terms USING gin ((ARRAY[v]));
CREATE UNLOGGED TABLE private (k int PRIMARY KEY, v text);
"""


def test_a_load_fails_under_a_savepoint(new_cluster, cleanup):
    pair = Replication(new_cluster, cleanup, TABLES, {"logical_decoding_work_mem": "1MB"})
    db = pair.db
    rows = csv(db, "SELECT n * 7919 % 100003, md5(n::text) FROM generate_series(1, 30000) n")
    rows = rows.splitlines(True)
    twin = rows[5]
    long = csv(db, "SELECT -1, string_agg(md5(n::text), '') FROM generate_series(1, 100) n")

    for number, (table, bad, sqlstate, format) in enumerate([
            ("plain", twin, "23505", "simd_csv"), ("plain", twin, "23505", "csv"),
            ("second", twin, "23505", "simd_csv"), ("parted", twin, "23505", "simd_csv"),
            ("plain", long, "54000", "simd_csv"), ("terms", long, "54000", "simd_csv")]):
        db.execute(f"BEGIN; SET LOCAL simdcopy.accelerate = on;"
                   f"INSERT INTO {table} VALUES ({-2 - number}, 'kept'); SAVEPOINT s")
        error = db.copy_from(table, b"".join([*rows[:300], bad, *rows[300:]]), f"FORMAT {format}",
                             via="file").error
        assert (error.sqlstate, error.context) == (sqlstate, f"COPY {table}, line 301")
        db.execute("ROLLBACK TO s; COMMIT")
        assert db.last_copy().insert_method == "batch"

        # Built-in COPY would have written 1,000 rows, which take 9 pages.
        assert db.value("SELECT sum(pg_relation_size(oid)) / 8192 FROM pg_class WHERE oid = ANY"
                        " (SELECT relid FROM pg_partition_tree(%(t)s::regclass)"
                        "  UNION SELECT %(t)s::regclass)", {"t": table}) <= 12
        assert "streaming change for transaction" not in pair.decoded(streaming=True)
        pair.check(table)
        db.execute(f"TRUNCATE {table}")

    # Only the keys that can be decoded give up their large batches.
    batched = {}
    for table in ("plain", "private"):
        batched |= counted(db, db.copy_from, table, b"".join(rows), "FORMAT simd_csv",
                           via="file").batched
    assert batched["plain_pkey"]["batches"] >= 30
    assert batched["plain_v_idx"]["batches"] == batched["private_pkey"]["batches"] == 1
    assert "streaming change for transaction" in pair.decoded(streaming=True)
    pair.check("plain")
