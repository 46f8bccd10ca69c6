"""GIN, GiST and hash indexes that take batches while other connections use the table."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.index_kinds import (CHECKS, KINDS_TABLE, VALUES, check_gin_structure, kinds_rows,
                                 verify_kinds)
from harness.indexes import counted, csv, load


@pytest.mark.parametrize("index, storage, condition, path", [
    ("gin (tags)", "fastupdate = on", "tags @> '{200}'", "merged"),
    ("gin (tags)", "fastupdate = off", "tags @> '{200}'", "merged"),
    ("gist (at)", "buffering = off", "at ~= point(hashint4(5) % 100000, hashint4(-5) % 100000)",
     "in_place"),
    ("hash (code)", "fillfactor = 75", "code = hashint4(5) % 20000", "by_core"),
], ids=["gin", "gin without a list", "gist", "hash"])
def test_serializable(db, connect, index, storage, condition, path):
    """The reader misses rows of t and writes to u; the writer does the reverse."""
    rows = f"SELECT {VALUES} FROM generate_series(1, 4000) n"
    db.execute("CREATE TABLE t (id int, tags int[], at point, code int); CREATE TABLE u (a int);"
               f"INSERT INTO t {rows}; CREATE INDEX i ON t USING {index} WITH ({storage})")

    # With room on every leaf, no entry is left to the server's own insertion and its check.
    db.execute("DELETE FROM t WHERE id > 200")
    db.execute("VACUUM (INDEX_CLEANUP on) t")
    data = csv(db, rows + (" LIMIT 200" if "gist" in index else ""))

    reader = connect()
    db.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE u")
    reader.execute("SET enable_seqscan = off; BEGIN ISOLATION LEVEL SERIALIZABLE;"
                   f"INSERT INTO u VALUES (1); SELECT id FROM t WHERE {condition}")
    assert reader.rows("SELECT FROM pg_locks WHERE mode = 'SIReadLock' AND locktype = 'relation'"
                       " AND relation = 't'::regclass") == [], "only the index may notice"

    counts = load(db, data)["i"]
    assert counts[path] == counts["entries"] > 0 == counts["pending"]
    reader.execute("COMMIT")
    assert db.attempt("COMMIT").error.sqlstate == "40001"


@pytest.mark.parametrize("rounds", [4, pytest.param(60, marks=pytest.mark.large)])
def test_everything_at_once(db, connect, rounds):
    db.execute(KINDS_TABLE)
    done = threading.Event()

    def loads(me, number):
        me.execute("LOAD 'simdcopy'")
        for round in range(rounds):
            first = (2 * round + number) * 3000
            me.execute("BEGIN")
            outcome = counted(me, me.copy_from, "t", kinds_rows(me, first, first + 2999),
                              "FORMAT simd_csv", via="file")
            assert not outcome.error
            assert outcome.batched["gist"]["in_place"] > 0 < outcome.batched["hash"]["entries"]
            merged.append(outcome.batched["gin"]["merged"])
            me.execute("ROLLBACK" if round % 3 == 1 else "COMMIT")

    def writes(me, choose):
        key = -choose.randrange(1, 10 ** 6)
        me.execute(choose.choice([
            f"INSERT INTO t SELECT {VALUES} FROM generate_series({key - 30}, {key}) n"
            " ON CONFLICT DO NOTHING",
            f"UPDATE t SET code = code + 1 WHERE id % 997 = {choose.randrange(997)}",
            f"DELETE FROM t WHERE at <@ circle(point({key % 100000}, 0), 30000)"]))

    def scans(me, choose):
        verify_kinds(me, [choose.choice(list(CHECKS))])

    def vacuums(me, choose):
        me.execute("VACUUM (INDEX_CLEANUP on, TRUNCATE off) t")

    def repeat(task, me):
        choose = random.Random(1)
        while not done.wait(0.02):
            task(me, choose)

    merged = []
    with ThreadPoolExecutor(5) as pool:
        others = [pool.submit(repeat, task, connect()) for task in (writes, scans, vacuums)]
        try:
            for loader in [pool.submit(loads, connect(), number) for number in range(2)]:
                loader.result()
        finally:
            done.set()
        for other in others:
            other.result()

    assert any(merged)
    verify_kinds(db)
    check_gin_structure(db)
