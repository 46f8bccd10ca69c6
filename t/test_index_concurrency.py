"""Batched index insertion while other connections use the table."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_for
from harness.indexes import (LIVE_TABLE, counted, csv, held_load, live_rows, load, verify,
                             verify_tids)
from harness.tables import in_background, wait_until_blocked

BY_INDEX = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off;"
BY_HEAP = "SET enable_indexscan = off; SET enable_indexonlyscan = off; SET enable_bitmapscan = off;"


@pytest.fixture
def session(connect):
    def open_session():
        opened = connect()
        opened.execute("LOAD 'simdcopy'")
        return opened

    return open_session


@pytest.fixture
def data(db):
    """Rows for a table that has some already."""
    db.execute(LIVE_TABLE)
    load(db, live_rows(db, 1, 2000))
    return live_rows(db, 2001, 7000)


def test_waits_for_a_commit(db, session, data):
    outcomes = []
    for format in ("simd_csv", "csv"):
        loader, holder = session(), session()
        holder.execute(f"BEGIN; INSERT INTO t VALUES ({3000 * 7919 % 100003}, 'held')")
        future = in_background(loader.copy_from, "t", data, f"FORMAT {format}")
        wait_until_blocked(db, loader)
        holder.execute("COMMIT")
        outcomes.append(future.result())
        db.execute("DELETE FROM t WHERE b = 'held'")
    assert outcomes[0].error.context == "COPY t, line 1000"
    assert outcomes[0].error._replace(hint=None) == outcomes[1].error
    verify(db)


def test_waits_for_a_rollback(db, session, data):
    holder = session()
    future = held_load(db, session(), holder, data)
    holder.execute("ROLLBACK")
    assert future.result().count == 5000
    verify(db)


def test_another_takes_a_key_whose_row_is_in_the_heap(db, session, data):
    holder = session()
    future = held_load(db, session(), holder, data)
    db.execute("INSERT INTO t VALUES (0, md5('2010'))")
    holder.execute("ROLLBACK")
    error = future.result().error
    assert (error.sqlstate, error.context) == ("23505", "COPY t, line 10")
    assert db.value("SELECT count(*) FROM t") == 2001
    verify(db)


def test_progress_leaves_out_the_entries_that_wait(db, session, data):
    """All rows are in the heap, and none of the three indexes is finished."""
    loader, holder = session(), session()
    data = live_rows(db, 2001, 30000)
    future = held_load(db, loader, holder, data)
    done, total = db.rows("SELECT bytes_processed, bytes_total FROM pg_stat_progress_copy"
                          " WHERE pid = %s", (loader.pid,))[0]
    assert total == len(data) and 0.2 < done / total < 0.5
    holder.execute("ROLLBACK")
    assert future.result().count == 28000


def test_others_wait_for_batched_entries(db, session, data):
    other = session()
    with db.conn.transaction():
        assert load(db, data)["tb"]["by_core"] < 50
        future = in_background(other.attempt, "INSERT INTO t VALUES (0, md5('2010'))")
        wait_until_blocked(db, other)
    assert future.result().error.sqlstate == "23505"


def test_loads_of_the_same_keys_in_opposite_orders(db, session, data):
    """Sorting gives both one order, so there is a winner where built-in COPY would deadlock."""
    holder, second = session(), session()
    first_load = held_load(db, session(), holder, data)
    second_load = in_background(second.copy_from, "t", b"".join(data.splitlines(True)[::-1]),
                                "FORMAT simd_csv", via="file")
    wait_until_blocked(db, second)
    holder.execute("ROLLBACK")
    assert first_load.result().count == 5000
    assert second_load.result().error.sqlstate == "23505"
    verify(db)


def stop(db, loader, future, how):
    """Cancel or terminate a load, and assert that this is what it ends with."""
    db.execute(f"SELECT pg_{how}_backend({loader.pid})")
    assert future.result().error.sqlstate == {"cancel": "57014", "terminate": "57P01"}[how]


@pytest.mark.parametrize("how", ["cancel", "terminate"])
def test_stopped_with_threads_sorting(db, session, data, how):
    loader, holder = session(), session()
    loader.set("simdcopy.parallel", 2)
    future = held_load(db, loader, holder, live_rows(db, 2001, 40000))
    threads = f"/proc/{loader.pid}/task"
    assert len(os.listdir(threads)) > 1
    stop(db, loader, future, how)
    if how == "cancel":
        wait_for(lambda: len(os.listdir(threads)) == 1)
    else:
        wait_for(lambda: not os.path.exists(threads))
    holder.execute("ROLLBACK")
    verify(db)


@pytest.mark.parametrize("how", ["cancel", "terminate"])
def test_stopped_in_mid_batch(db, session, data, how):
    loader, holder = session(), session()
    stop(db, loader, held_load(db, loader, holder, data), how)
    holder.execute("ROLLBACK")
    assert db.value("SELECT count(*) FROM t") == 2000
    verify(db)

    # The entries that went in are dead now, and the other rows never had any.
    load(db, data)
    verify(db)
    db.execute("VACUUM (INDEX_CLEANUP on) t")
    verify_tids(db)


@pytest.mark.parametrize("command", ["CREATE UNIQUE INDEX CONCURRENTLY ON t (b, c)",
                                     "REINDEX TABLE CONCURRENTLY t"])
def test_build_begins_in_mid_load(db, session, data, command):
    db.execute("DELETE FROM t WHERE c < 30")
    holder, builder = session(), session()
    future = held_load(db, session(), holder, data)
    db.execute("VACUUM (INDEX_CLEANUP on, TRUNCATE off) t")
    build = in_background(builder.execute, command)
    wait_until_blocked(db, builder)
    holder.execute("ROLLBACK")
    assert future.result().count == 5000
    build.result()
    verify(db)
    db.execute("VACUUM (INDEX_CLEANUP on) t")
    verify_tids(db)


def test_load_begins_in_mid_build(db, session, data):
    """An old snapshot holds the build when its index takes entries but is not yet valid."""
    holder, builder = session(), session()
    holder.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
    build = in_background(builder.execute, "CREATE UNIQUE INDEX CONCURRENTLY new ON t (c, b)")
    wait_until_blocked(db, builder)
    assert load(db, data)["new"]["entries"] > 4900
    holder.execute("COMMIT")
    build.result()
    verify(db)
    verify_tids(db)


def test_vacuum_follows_entries_that_a_split_moves_behind_it(db, session):
    db.execute("CREATE TABLE t (a int PRIMARY KEY)")
    load(db, csv(db, "SELECT generate_series(0, 199990, 10)"))

    # Free the low blocks, for the splits to use, and leave dead entries in the high ones.
    db.execute("DELETE FROM t WHERE a < 100000")
    for _ in range(2):
        db.execute("VACUUM (INDEX_CLEANUP on) t")
        db.execute("SELECT pg_current_xact_id()")
    db.execute("DELETE FROM t WHERE a > 150000 AND a % 20 = 0")

    # An index-only scan keeps its pin, which stops VACUUM between the two.
    scanner, cleaner = session(), session()
    scanner.execute(BY_INDEX + "BEGIN; DECLARE c CURSOR FOR SELECT a FROM t WHERE a > 120000;"
                    " FETCH c")
    vacuum = in_background(cleaner.execute, "VACUUM (INDEX_CLEANUP on) t")
    wait_for(lambda: db.rows("SELECT FROM pg_stat_activity WHERE pid = %s"
                             " AND wait_event ~ '^Buffer(Pin|Cleanup)'", (cleaner.pid,)))
    size = db.value("SELECT pg_relation_size('t_pkey')")
    assert load(db, csv(db, "SELECT generate_series(150001, 199991, 10)"))["t_pkey"]["splits"] > 9
    assert db.value("SELECT pg_relation_size('t_pkey')") == size
    scanner.execute("COMMIT")
    vacuum.result()
    verify(db)
    verify_tids(db)


@pytest.mark.parametrize("order", ["a", "a DESC", "c", "c DESC"])
def test_a_scan_rests_on_pages_that_split(db, session, data, order):
    column = order[0]
    expected = db.rows(f"SELECT {column} FROM t ORDER BY {order}")
    scanner = session()
    scanner.execute(BY_INDEX + f"BEGIN; DECLARE c CURSOR FOR SELECT {column} FROM t"
                    f" ORDER BY {order}")
    found = scanner.rows("FETCH 1000 c")
    assert load(db, live_rows(db, 2001, 20000))[f"t{column}"]["splits"] > 5
    assert found + scanner.rows("FETCH ALL c") == expected


class TestSerializable:
    """The reader finds no row with some key in t and writes to u; the writer does the reverse."""

    KEY = "md5('6000')"

    @pytest.fixture
    def reader(self, db, session, data):
        db.execute("CREATE TABLE u (a int)")
        return session()

    @pytest.fixture
    def writer(self, session, reader):
        writer = session()
        writer.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE u")
        return writer

    def read(self, db, reader):
        reader.execute(BY_INDEX + "BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO u VALUES (1)")
        assert reader.rows(f"SELECT c FROM t WHERE b = {self.KEY}") == []

        # Nothing but the insertion into that leaf can notice the conflict.
        assert db.rows("SELECT locktype, relation::regclass::text FROM pg_locks WHERE pid = %s"
                       " AND mode = 'SIReadLock'", (reader.pid,)) == [("page", "tb")]

    def test_read_before_the_load(self, db, reader, writer, data):
        self.read(db, reader)
        outcome = counted(writer, writer.copy_from, "t", data, "FORMAT simd_csv", via="file")
        assert outcome.batched["tb"]["merged"] > 4000
        reader.execute("COMMIT")
        assert writer.attempt("COMMIT").error.sqlstate == "40001"

    def test_read_while_the_row_has_no_entry(self, db, session, reader, writer, data):
        holder = session()
        future = held_load(db, writer, holder, data)
        self.read(db, reader)
        reader.execute("COMMIT")
        holder.execute("ROLLBACK")
        assert future.result().error.sqlstate == "40001"

    def test_locks_follow_a_split(self, db, reader, writer):
        self.read(db, reader)
        below = f"SELECT -n, left({self.KEY}, 9) || ' ' || n, 0 FROM generate_series(1, 2000) n"
        assert load(db, csv(db, below))["tb"]["splits"] > 5
        writer.execute(f"INSERT INTO t VALUES (0, {self.KEY})")
        reader.execute("COMMIT")
        assert writer.attempt("COMMIT").error.sqlstate == "40001"


@pytest.mark.parametrize("rounds", [12, pytest.param(400, marks=pytest.mark.large)])
def test_everything_at_once(db, session, data, rounds):
    done = threading.Event()

    def tolerate(outcome):
        assert not outcome.error or outcome.error.sqlstate in ("23505", "40P01"), outcome.error

    def loads(me, choose):
        merged = 0
        for number in range(rounds):
            # Both loaders want each stretch of rows, as well as some of their own.
            shared = number % 2
            first = 2001 + (number * 6000 + (0 if shared else me.number * 3000)) % 90000
            tolerate(me.attempt(f"DELETE FROM t WHERE c = {choose.randrange(97)}"))
            if number >= 15:
                tolerate(me.attempt("DELETE FROM t WHERE a = ANY (ARRAY(SELECT n * 7919 % 100003"
                                    f" FROM generate_series({first}::int8, {first} + 2999) n))"))
            outcome = counted(me, me.copy_from, "t", live_rows(me, first, first + 2999),
                              "FORMAT simd_csv", via="file")
            tolerate(outcome)
            merged += sum(counts["merged"] for counts in outcome.batched.values())
        return merged

    def writes(me, choose):
        key = choose.randrange(100003)
        tolerate(me.attempt(choose.choice([
            f"INSERT INTO t VALUES ({key + 200000}, md5(random()::text), 1) ON CONFLICT DO NOTHING",
            f"BEGIN; INSERT INTO t VALUES ({key}, md5(random()::text), 1); ROLLBACK",
            f"UPDATE t SET c = c + 1 WHERE a BETWEEN {key} AND {key + 300}",
            f"DELETE FROM t WHERE a BETWEEN {key} AND {key + 300}"])))
        me.attempt("ROLLBACK")

    def scans(me, choose):
        order = choose.choice(["a", "a DESC", "b", "b DESC", "c", "c DESC"])
        query = f"SELECT md5(ARRAY(SELECT {order[0]} FROM t ORDER BY {order})::text)"
        with me.conn.transaction():
            me.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;"
                       + BY_INDEX.replace("SET", "SET LOCAL"))
            by_index = me.value(query)
            me.execute("SET LOCAL enable_seqscan = on;" + BY_HEAP.replace("SET", "SET LOCAL"))
            assert me.value(query) == by_index

    def maintains(me, choose):
        tolerate(me.attempt(choose.choice([
            "VACUUM (INDEX_CLEANUP on) t", "CHECKPOINT", "REINDEX INDEX CONCURRENTLY tc",
            "CREATE INDEX CONCURRENTLY IF NOT EXISTS extra ON t (c, a)"])))

    def run(task, me):
        choose = random.Random(me.number)
        if task is loads:
            return loads(me, choose)
        while not done.wait(0.01):
            task(me, choose)

    tasks = [loads, loads, writes, scans, maintains]
    sessions = [session() for _ in tasks]
    for number, opened in enumerate(sessions):
        opened.number = number
        opened.execute("SET deadlock_timeout = '20ms'")
    with ThreadPoolExecutor(len(tasks)) as pool:
        futures = [pool.submit(run, *pair) for pair in zip(tasks, sessions)]
        try:
            assert futures[0].result() + futures[1].result() > 0
        finally:
            done.set()
        for future in futures:
            future.result()

    verify(db)
    db.execute(BY_HEAP)
    assert db.value("SELECT count(*) = count(DISTINCT a) AND count(*) = count(DISTINCT b) FROM t")
