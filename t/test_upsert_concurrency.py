"""on_conflict beside other sessions, and as logical decoding sees it."""

import random
from types import MethodType

import pytest

from harness import Session, wait_for
from harness.tables import amcheck, function, in_background, lines, pairs, wait_until_blocked
from harness.upserts import NOTHING, PARTITIONED, PLAIN, T, UPDATE, traced, upsert

LEVELS = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
LONG = random.Random(0).randbytes(3000).hex()
SINGLY = (function("pass", "RETURN NEW;")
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


def lose_the_race(db, other, options):
    """A lock on a parent row stalls the load between its search and its insertion."""
    db.execute("CREATE TABLE p (b text PRIMARY KEY); INSERT INTO p VALUES ('mine'), ('theirs');"
               + T + "ALTER TABLE t ADD FOREIGN KEY (b) REFERENCES p; CREATE INDEX ON t (b)")
    other.execute("BEGIN; SELECT FROM p WHERE b = 'mine' FOR UPDATE")
    db.execute("ALTER TABLE t ADD c text")
    data = lines((i, "mine", LONG if i % 50 == 0 else "short") for i in range(300))
    load = in_background(MethodType(traced, db), "t", data, options + ", rejects_table r")
    wait_until_blocked(other, db)
    other.execute("INSERT INTO t VALUES (150, 'theirs'); COMMIT")
    return load.result()


@pytest.mark.once
@pytest.mark.parametrize("options, winner, changes", [
    (NOTHING, "theirs", 300), (UPDATE, "mine", 301)], ids=["nothing", "update"])
def test_a_subscriber_sees_nothing_of_a_lost_race(new_cluster, cleanup, options, winner, changes):
    cluster = new_cluster({"wal_level": "logical"})
    db, other = (cleanup.enter_context(Session(cluster)) for _ in range(2))
    db.execute("CREATE EXTENSION simdcopy")
    db.execute("SELECT pg_create_logical_replication_slot('s', 'test_decoding')")
    assert lose_the_race(db, other, options).trace["lost_races"] == 1

    seen = db.rows("SELECT data FROM pg_logical_slot_get_changes('s', NULL, NULL)"
                   " WHERE data LIKE 'table public.t:%%'")
    assert len(seen) == changes and sum("INSERT" in line for line, in seen) == 300
    assert [line for line, in seen if ":150 " in line][-1].count(f"'{winner}'") == 1


@pytest.mark.parametrize("options, count, winner", [
    (NOTHING, 299, "theirs"), (UPDATE, 300, "mine")], ids=["nothing", "update"])
@pytest.mark.parametrize("isolation", LEVELS[:2])
def test_loses_the_race_for_a_batch(db, connect, options, count, winner, isolation):
    db.set("default_transaction_isolation", isolation)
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


def test_takes_its_turn_from_the_start_after_waiting_for_a_lock(db, connect):
    """The session that it waits for makes its first row a match, which another then locks."""
    db.execute(T + "INSERT INTO t VALUES (250, 'old')")
    first, third = connect(), connect()
    first.execute("BEGIN; SELECT FROM t WHERE a = 250 FOR NO KEY UPDATE")
    load = in_background(db.copy_from, "t", pairs(300), UPDATE)
    wait_until_blocked(first, db)
    third.execute("INSERT INTO t VALUES (1, 'theirs')")
    third.execute("BEGIN; SELECT FROM t WHERE a = 1 FOR NO KEY UPDATE")
    first.execute("COMMIT")
    wait_for(lambda: first.value("SELECT pg_blocking_pids(%s)", (db.pid,)) == [third.pid])
    third.execute("SELECT FROM t WHERE a = 250 FOR NO KEY UPDATE NOWAIT; COMMIT")
    assert load.result().count == 300


def load_despite_deadlocks(db, data):
    """A load that loses the race for a new key holds its later matches, and so can deadlock."""
    while (outcome := db.copy_from("t", data, UPDATE)).error and outcome.error.sqlstate == "40P01":
        pass
    return outcome


@pytest.mark.parametrize("setup", [T, PARTITIONED + "ALTER TABLE t ADD UNIQUE (a);"],
                         ids=["plain", "partitioned"])
def test_concurrent_loads_and_vacuum(db, connect, setup):
    db.execute(setup + "CREATE INDEX ON t (b)")
    sessions = [connect() for _ in range(3)]
    rng = random.Random(3)
    for turn in range(4):
        keys = sorted(rng.sample(range(4000), 2000))
        loads = [in_background(MethodType(load_despite_deadlocks, session),
                               lines((a, f"{turn}.{n}") for a in keys))
                 for n, session in enumerate(sessions)]
        db.execute("VACUUM t")
        assert [load.result().count for load in loads] == [2000] * 3
        assert db.rows("SELECT count(*), count(DISTINCT b) FROM t WHERE a = ANY (%s)", (keys,)) == \
            [(2000, 1)]
        db.execute("DELETE FROM t WHERE a % 3 = 0")
    amcheck(db)


@pytest.mark.parametrize("options", [NOTHING, UPDATE], ids=["nothing", "update"])
def test_an_error_in_the_subtransaction_is_the_loads(db, options):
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


def test_subtransactions_stay_within_the_servers_cache(db):
    db.execute(T)
    with db.conn.transaction():
        used = [traced(db, "t", pairs(200, 200 * i), NOTHING).trace["subtransactions"]
                for i in range(70)]
        assert db.value("SELECT count(*) FROM t") == 14000
        assert 30 < sum(used) < 64

        db.execute("LOCK t IN SHARE ROW EXCLUSIVE MODE")
        trace = traced(db, "t", pairs(200, 20000), NOTHING).trace
        assert (trace["batched"], trace["subtransactions"]) == (200, 0)
    assert traced(db, "t", pairs(10, 30000), NOTHING).trace["subtransactions"] == 0


def test_a_published_table_needs_a_replica_identity(db):
    name = db.value("SELECT current_schema")
    db.execute(f"CREATE TABLE t (a int UNIQUE, b text); CREATE PUBLICATION {name} FOR TABLE t")
    assert db.copy_from("t", b"1,a\n", UPDATE).error[:2] == db.attempt(upsert([(1, "a")])).error[:2]
