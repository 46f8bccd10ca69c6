"""on_conflict beside other sessions."""

import random
from types import MethodType

import pytest

from harness import wait_for
from harness.tables import amcheck, function, in_background, lines, pairs, wait_until_blocked
from harness.upserts import (LONG, NOTHING, PARTITIONED, PLAIN, RACE, T, UPDATE, lose_the_race,
                             traced, upsert)

LEVELS = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
SINGLY = (function("pass", "PERFORM FROM t; RETURN NEW;")
          + "CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION pass();")


@pytest.mark.parametrize("isolation", LEVELS)
@pytest.mark.parametrize("force", ["", SINGLY], ids=["batch", "row"])
def test_waits_as_insert_does(db, connect, isolation, force):
    db.execute(T + force)
    other = connect()
    db.set("default_transaction_isolation", isolation)
    rows = [(i, "mine") for i in range(1, 200)]

    def race(theirs, ending, *mine):
        db.execute("DELETE FROM t; INSERT INTO t VALUES (1, 'old'), (2, 'mine')")
        other.execute(f"BEGIN; {theirs}")
        load = in_background(*mine)
        wait_until_blocked(other, db)
        other.execute(ending)
        outcome = load.result()
        return outcome.count, outcome.error and outcome.error[:2], db.rows("TABLE t ORDER BY a")

    for theirs in ["INSERT INTO t VALUES (3, 'theirs')", "INSERT INTO t VALUES (3, 'mine')",
                   "UPDATE t SET b = 'theirs' WHERE a = 2", "UPDATE t SET a = 500 WHERE a = 1",
                   "DELETE FROM t WHERE a = 2", "SELECT FROM t WHERE a = 2 FOR SHARE"]:
        for ending in ("COMMIT", "ROLLBACK"):
            assert race(theirs, ending, db.copy_from, "t", lines(rows), UPDATE) == \
                race(theirs, ending, db.attempt, upsert(rows)), (theirs, ending)


@pytest.mark.parametrize("isolation", LEVELS)
@pytest.mark.parametrize("theirs", ["UPDATE t SET b = 'theirs' WHERE a = 2",
                                    "DELETE FROM t WHERE a = 2",
                                    "INSERT INTO t VALUES (9, 'theirs')"])
def test_rows_change_while_the_load_waits_for_a_lock(db, connect, isolation, theirs):
    db.execute(T)
    other = connect()
    db.set("default_transaction_isolation", isolation)
    rows = [(i, "mine") for i in range(1, 200)]

    def race(*mine):
        db.execute("DELETE FROM t; INSERT INTO t VALUES (1, 'old'), (2, 'mine')")
        other.execute("BEGIN; SELECT FROM t WHERE a = 1 FOR UPDATE")
        load = in_background(*mine)
        wait_until_blocked(other, db)
        other.execute(f"{theirs}; COMMIT")
        outcome = load.result()
        return outcome.count, outcome.error and outcome.error[:2], db.rows("TABLE t ORDER BY a")

    assert race(db.copy_from, "t", lines(rows), UPDATE) == race(db.attempt, upsert(rows))


def test_locks_are_those_of_insert(db, connect):
    db.execute(T + "INSERT INTO t VALUES (1, 'same'), (2, 'old'), (3, 'untouched')")
    other = connect()
    with db.conn.transaction():
        assert db.copy_from("t", b"1,same\n2,new\n", UPDATE).count == 1
        assert other.rows("SELECT a FROM t FOR SHARE SKIP LOCKED") == [(3,)]
        assert len(other.rows("SELECT a FROM t FOR KEY SHARE SKIP LOCKED")) == 3


def test_write_skew_is_caught(db, connect):
    db.execute(T + "INSERT INTO t VALUES (0, 'old')")
    other = connect()
    for session in (db, other):
        session.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM t")
    assert db.copy_from("t", pairs(300), UPDATE).count == 300
    errors = [other.copy_from("t", b"0,new\n", UPDATE).error]
    errors += [session.attempt("COMMIT").error for session in (db, other)]
    assert [error.sqlstate for error in errors if error] == ["40001"]


@pytest.mark.parametrize("setup", ["", SINGLY.replace("PERFORM FROM t", "PERFORM 1")],
                         ids=["batched", "singly"])
def test_a_row_that_makes_us_skip_has_been_read(db, connect, setup):
    """Each session relies on what the other changes, so they fit into no serial order."""
    db.execute(T + setup + "INSERT INTO t VALUES (7, 'old'); CREATE TABLE u (a int)")
    other = connect()
    other.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE u")
    db.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO u VALUES (1)")
    assert db.copy_from("t", b"7,new\n" * 300, NOTHING).count == 0
    errors = [db.attempt("COMMIT").error]
    errors += [other.attempt(sql).error for sql in ("DELETE FROM t WHERE a = 7", "COMMIT")]
    assert [error.sqlstate for error in errors if error] == ["40001"]


@pytest.mark.parametrize("options, count, winner", [
    (NOTHING, 299, "theirs"), (UPDATE, 300, "mine")], ids=["nothing", "update"])
@pytest.mark.parametrize("isolation", LEVELS[:2])
def test_loses_the_race_for_a_batch(db, connect, options, count, winner, isolation):
    db.set("default_transaction_isolation", isolation)
    db.execute(RACE)
    outcome = lose_the_race(db, connect(), options)
    if isolation == "READ COMMITTED":
        assert (outcome.count, outcome.trace["lost_races"]) == (count, 1)
        assert db.value("SELECT b FROM t WHERE a = 150") == winner
        assert db.rows("SELECT count(*), bool_and(c = %s) FILTER (WHERE a = 200) FROM t",
                       (LONG,)) == [(300, True)]
    else:
        assert (outcome.error.sqlstate, outcome.error.context) == ("40001", "COPY t, line 151")
    amcheck(db)


@pytest.mark.parametrize("options", [NOTHING, UPDATE], ids=["nothing", "update"])
def test_holds_no_later_row_while_it_waits(db, connect, options):
    """So sessions that take their keys in one order cannot deadlock."""
    db.execute(T + "INSERT INTO t VALUES (250, 'old')")
    other = connect()
    other.execute("BEGIN; SET LOCAL lock_timeout = '20s'; INSERT INTO t VALUES (100, 'theirs')")
    load = in_background(db.copy_from, "t", pairs(300), options)
    wait_until_blocked(other, db)
    other.execute(upsert([(200, "theirs"), (250, "theirs")]) + "; COMMIT")
    assert load.result().count == (297 if options == NOTHING else 300)


SHAPES = {
    "one key": T,
    "descending index": PLAIN + "CREATE UNIQUE INDEX ON t (a DESC);",
    "two keys": T + "CREATE UNIQUE INDEX ON t (b, a);",
    "hash partitions": T[:-1] + " PARTITION BY HASH (a);" + "".join(
        f"CREATE TABLE t{i} PARTITION OF t FOR VALUES WITH (MODULUS 3, REMAINDER {i});"
        for i in range(3)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_takes_new_and_old_keys_in_one_pass(db, connect, shape):
    """It waits for key 100, then for the new key 201, and each time has just the earlier ones."""
    db.execute(SHAPES[shape] + "INSERT INTO t SELECT g, 'old' FROM generate_series(2, 300, 2) g")
    first, second, third = connect(), connect(), connect()

    def held():
        third.execute("SET lock_timeout = 1")
        taken = []
        for key in (1, 98, 99, 101, 102, 103, 199, 200, 202, 203, 204, 205, 300):
            with third.conn.transaction(force_rollback=True):
                if third.attempt(upsert([(key, "third")])).error:
                    taken.append(key)
        return taken

    first.execute("BEGIN; SELECT FROM t WHERE a = 100 FOR UPDATE")
    load = in_background(db.copy_from, "t", pairs(300), UPDATE)
    wait_until_blocked(first, db)
    assert held() == [1, 98, 99]

    second.execute("BEGIN; INSERT INTO t VALUES (201, 'theirs')")
    first.execute("COMMIT")
    wait_for(lambda: first.value("SELECT pg_blocking_pids(%s)", (db.pid,)) == [second.pid])
    assert held() == [1, 98, 99, 101, 102, 103, 199, 200]

    # The load has left no entry for the key that it lost, or this would wait for it.
    second.execute(upsert([(201, "again"), (202, "theirs"), (203, "theirs")]) + "; COMMIT")
    assert load.result().count == 300
    assert db.copy_to("(TABLE t ORDER BY a)", "FORMAT csv").data == pairs(300)
    amcheck(db)


def test_progress_leaves_out_the_rows_that_are_held(db, connect):
    db.execute(T + "INSERT INTO t VALUES (50000, 'old')")
    other = connect()
    other.execute("BEGIN; SELECT FROM t FOR UPDATE")
    load = in_background(db.copy_from, "t", pairs(100000), UPDATE, via="file")
    wait_until_blocked(other, db)
    assert 0.4 < other.value("SELECT bytes_processed::float / bytes_total"
                             " FROM pg_stat_progress_copy WHERE pid = %s", (db.pid,)) < 0.6
    other.execute("COMMIT")
    assert load.result().count == 100000


@pytest.mark.large
@pytest.mark.parametrize("shape", SHAPES)
def test_no_deadlock_beside_small_sorted_upserts(db, connect, shape):
    db.execute(SHAPES[shape] + "SET deadlock_timeout = 100")
    other, rng = connect(), random.Random(shape)
    for _ in range(4):
        db.execute("TRUNCATE t; INSERT INTO t SELECT g, 'old' FROM generate_series(2, 100000, 2) g")
        load = in_background(db.copy_from, "t", pairs(100000), UPDATE)
        while not load.done():
            other.execute(upsert([(a, "other") for a in sorted(rng.sample(range(1, 100001), 20))]))
        assert load.result().error is None
        assert db.value("SELECT count(*) FROM t") == 100000
    amcheck(db)


def test_scattered_keys_are_taken_in_the_order_of_the_index(db, connect):
    db.execute(T + "INSERT INTO t SELECT g, 'old' FROM generate_series(2, 300, 2) g")
    rows = [(i, "mine") for i in random.Random(1).sample(range(1, 301), 300)]
    other = connect()
    other.execute("BEGIN; SELECT FROM t WHERE a = 100 FOR UPDATE")
    load = in_background(MethodType(traced, db), "t", lines(rows), UPDATE)
    wait_until_blocked(other, db)
    other.execute(upsert([(i, "theirs") for i in range(100, 301)]) + "; COMMIT")
    trace = load.result().trace
    assert (trace["scattered"], trace["lost_races"]) == (1, 100)
    assert db.rows("TABLE t ORDER BY a") == sorted(rows)
    amcheck(db)


@pytest.mark.parametrize("setup", [T, PARTITIONED + "ALTER TABLE t ADD UNIQUE (a);"],
                         ids=["plain", "partitioned"])
def test_concurrent_loads_and_vacuum(db, connect, setup):
    db.execute(setup + "CREATE INDEX ON t (b)")
    sessions = [connect() for _ in range(3)]
    rng = random.Random(3)
    for turn in range(4):
        keys = sorted(rng.sample(range(4000), 2000))
        loads = [in_background(session.copy_from, "t", lines((a, f"{turn}.{n}") for a in keys),
                               UPDATE)
                 for n, session in enumerate(sessions)]
        db.execute("VACUUM t")
        assert [load.result().count for load in loads] == [2000] * 3
        assert db.rows("SELECT count(*), count(DISTINCT b) FROM t WHERE a = ANY (%s)", (keys,)) == \
            [(2000, 1)]
        db.execute("DELETE FROM t WHERE a % 3 = 0")
    amcheck(db)


@pytest.mark.parametrize("options", [NOTHING, UPDATE], ids=["nothing", "update"])
def test_a_key_that_is_too_long(db, options):
    db.execute(PLAIN + "ALTER TABLE t ADD UNIQUE (b)")
    path = db.file(pairs(200) + lines([(201, LONG[:3000])]))
    expected = db.attempt(f"COPY t FROM '{path}' (FORMAT csv)").error
    command = f"COPY t FROM '{path}' ({options})"
    error = db.attempt(command).error
    assert (error[:2], error.context) == (expected[:2], "COPY t, line 201")

    db.execute(f"DO $$ BEGIN {command}; EXCEPTION WHEN program_limit_exceeded THEN"
               " INSERT INTO t VALUES (1, 'v1'); END $$")
    assert db.rows("TABLE t") == [(1, "v1")]
    amcheck(db)


@pytest.mark.parametrize("options", [NOTHING, UPDATE], ids=["nothing", "update"])
def test_cancel_while_waiting_for_a_key(db, connect, options):
    db.execute(T)
    other = connect()
    other.execute("BEGIN; INSERT INTO t VALUES (100, 'theirs')")
    load = in_background(db.copy_from, "t", pairs(300), options)
    wait_until_blocked(other, db)
    other.execute("SELECT pg_cancel_backend(%s)", (db.pid,))
    error = load.result().error
    assert error.sqlstate == "57014" and error.context.endswith("COPY t, line 100")


def test_loads_beside_reindex_concurrently(db, connect):
    """An open transaction holds the rebuild at the stage where both indexes take entries."""
    db.execute(T + "INSERT INTO t SELECT g, 'old' FROM generate_series(1, 200) g")
    reader, builder = connect(), connect()
    reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
    rebuild = in_background(builder.execute, "REINDEX INDEX CONCURRENTLY t_pkey")
    wait_until_blocked(db, builder)
    assert db.value("SELECT count(*) FROM pg_index WHERE indrelid = 't'::regclass"
                    " AND indisready") == 2
    assert db.copy_from("t", pairs(400), UPDATE).count == 400
    assert db.copy_from("t", pairs(600), NOTHING).count == 200
    reader.execute("COMMIT")
    rebuild.result()
    amcheck(db)


def test_rows_are_written_by_the_transaction_itself(db):
    db.execute(T)
    with db.conn.transaction():
        for i in range(70):
            assert traced(db, "t", pairs(100, 100 * i), UPDATE).trace["batched"] == 100
        assert db.rows("SELECT DISTINCT xmin = pg_current_xact_id()::xid FROM t") == [(True,)]


def test_a_published_table_needs_a_replica_identity(db):
    name = db.value("SELECT current_schema")
    db.execute(f"CREATE TABLE t (a int UNIQUE, b text); CREATE PUBLICATION {name} FOR TABLE t")
    assert db.copy_from("t", b"1,a\n", UPDATE).error[:2] == db.attempt(upsert([(1, "a")])).error[:2]
