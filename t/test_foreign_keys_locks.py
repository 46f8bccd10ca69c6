"""When a load locks parents, and in which order: no deadlock or orphan that core would avoid."""

import pytest

from foreign_key_cases import LONG_ROWS, checks, paused_load, wait_for_rows
from harness import wait_for
from harness.tables import BEFORE, TRIGGERS, in_background, lines, trigger, wait_until_blocked

# The heap has the parents in the opposite order to the index.
PARENTS = """
    CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p SELECT generate_series(1000, 1, -1);
    CREATE TABLE q (id int PRIMARY KEY) PARTITION BY RANGE (id);
    CREATE TABLE q0 PARTITION OF q FOR VALUES FROM (0) TO (500);
    CREATE TABLE q1 PARTITION OF q FOR VALUES FROM (500) TO (2000);
    INSERT INTO q TABLE p;"""
CHILD = "CREATE TABLE t (a int REFERENCES p {0}, k int REFERENCES q {0});"
AFTER = trigger("AFTER", "pass") + "ALTER FUNCTION pass STABLE;"


@pytest.fixture(autouse=True)
def parents(db):
    db.execute(TRIGGERS + PARENTS)


def locked(session, table):
    return [key for key, in session.rows(
        f"WITH free AS (TABLE {table} FOR UPDATE SKIP LOCKED)"
        f" TABLE {table} EXCEPT TABLE free ORDER BY 1")]


@pytest.mark.parametrize("setup, options", [
    (CHILD.format(""), "csv"), (CHILD.format(""), "simd_csv"),
    (CHILD.format(""), "simd_csv, rejects_table 'r'"),
    (CHILD.format("") + "CREATE UNIQUE INDEX ON t (a, k)", "simd_csv, on_conflict nothing"),
    (CHILD.format("DEFERRABLE"), "simd_csv"), (CHILD.format("INITIALLY DEFERRED"), "simd_csv"),
    (CHILD.format("") + BEFORE, "simd_csv"), (CHILD.format("") + AFTER, "simd_csv"),
], ids=["core", "plain", "rejects", "conflicts", "deferrable", "deferred", "before", "after"])
@pytest.mark.parametrize("busy, in_p, in_q", [
    ("p WHERE id = 5", [], []), ("q WHERE id = 700", [5], []),
    ("p WHERE id = 6", [2, 5], [3, 700])])
def test_no_later_parent_is_held_while_waiting(db, connect, pg_version, setup, options, busy,
                                               in_p, in_q):
    if pg_version >= 19 and (options == "csv" or "DEFERRED" in setup):
        pytest.skip("core's own checks take rows in groups, and in no such order")
    db.execute(setup)
    other, observer = connect(), connect()
    other.execute(f"BEGIN; SELECT FROM {busy} FOR UPDATE")
    load = in_background(db.copy_from, "t", b"5,700\n2,3\n6,1\n9,900\n", f"FORMAT {options}")
    wait_until_blocked(observer, db)
    assert (locked(other, "p"), locked(other, "q")) == (in_p, in_q)
    other.execute("COMMIT")
    assert load.result(30).count == 4


@pytest.mark.parametrize("type", ["int", "numeric"])
@pytest.mark.parametrize("busy, held", [(5, []), (2, [5]), (6, [2, 5]), (9, [2, 5, 6])])
def test_the_updates_of_an_upsert_take_their_turn(db, connect, type, busy, held):
    db.execute(f"ALTER TABLE p ALTER id TYPE {type};"
               f"CREATE TABLE t (a int PRIMARY KEY, k {type} REFERENCES p);"
               "INSERT INTO t VALUES (1, 1000), (3, 1000)")
    other, observer = connect(), connect()
    other.execute(f"BEGIN; SELECT FROM p WHERE id = {busy} FOR UPDATE")
    load = in_background(db.copy_from, "t", b"1,5\n2,2\n3,6\n4,9\n",
                         "FORMAT simd_csv, on_conflict update")
    wait_until_blocked(observer, db)
    assert locked(other, "p") == held
    other.execute("COMMIT")
    assert load.result(30).count == 4


def test_waiting_for_a_parent_leaves_nothing_to_core(db, connect):
    db.execute(CHILD.format("") + "SET client_min_messages = debug1")
    other = connect()
    other.execute("BEGIN; SELECT FROM p WHERE id = 1 FOR UPDATE; INSERT INTO p VALUES (1001)")
    load = in_background(db.copy_from, "t", b"1,1\n1001,2\n3,3\n", "FORMAT simd_csv")
    wait_until_blocked(other, db)
    other.execute("COMMIT")
    assert checks(load.result(30)) == {"t_a_fkey": (3, 0), "t_k_fkey": (3, 0)}


@pytest.mark.parametrize("format", ["csv", "simd_csv"])
def test_no_parent_is_held_while_waiting_for_a_key(db, connect, format):
    db.execute(CHILD.format("") + "CREATE UNIQUE INDEX ON t (a, k)")
    other = connect()
    other.execute("BEGIN; INSERT INTO t VALUES (1000, 1000)")
    data = lines((a, k) for a in range(997, 1001) for k in range(1, 1001))
    load = in_background(db.copy_from, "t", data, f"FORMAT {format}")
    wait_until_blocked(other, db)
    assert locked(other, "p") == []
    other.execute("ROLLBACK")
    assert load.result(30).count == 4000


@pytest.mark.parametrize("format", ["csv", "simd_csv"])
def test_a_parent_can_go_until_the_load_ends(db, connect, format):
    db.execute("CREATE TABLE t (a int, k int REFERENCES p)")
    other = connect()
    load, resume = paused_load(db, LONG_ROWS, b"1,1\n", f"FORMAT {format}")
    wait_for_rows(other, db, 2000)
    other.execute("SET lock_timeout = '20s'; DELETE FROM p WHERE id = 7")
    resume.set()
    assert load.result(60).error.sqlstate == "23503"


PARTITIONED_CHILD = """CREATE TABLE t (a int, k int REFERENCES q {}) PARTITION BY LIST (a);
                       CREATE TABLE t0 PARTITION OF t DEFAULT;"""
DETACH = "ALTER TABLE q DETACH PARTITION q0 CONCURRENTLY"


@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ"])
@pytest.mark.parametrize("setup, options", [("", ""), ("", ", rejects_table 'r'"), (AFTER, "")],
                         ids=["plain", "rejects", "after"])
def test_a_detach_during_a_load_into_a_partition(db, connect, setup, options, level):
    """Built-in COPY fails too, but by a deadlock if the detach has got far enough."""
    db.set("default_transaction_isolation", level)
    db.execute(PARTITIONED_CHILD.format("") + setup)
    detacher, observer = connect(), connect()
    load, resume = paused_load(db, LONG_ROWS, b"", f"FORMAT simd_csv{options}", table="t0")
    wait_for_rows(observer, db, 2000)
    detach = in_background(detacher.attempt, DETACH)
    wait_for(lambda: is_detaching(observer))
    resume.set()
    assert load.result(60).error.sqlstate == "23503"
    assert detach.result(30).error is None


def is_detaching(session):
    return session.rows("SELECT FROM pg_inherits WHERE inhrelid = 'q0'::regclass"
                        " AND inhdetachpending")


@pytest.mark.parametrize("format", ["csv", "simd_csv"])
def test_a_detach_before_a_deferred_check(db, connect, format):
    db.execute(PARTITIONED_CHILD.format("INITIALLY DEFERRED"))
    reader, detacher = connect(), connect()
    reader.execute("BEGIN; LOCK ONLY q IN ACCESS SHARE MODE")
    db.execute("BEGIN")
    assert db.copy_from("t0", b"1,7\n", f"FORMAT {format}").count == 1
    detach = in_background(detacher.attempt, DETACH)
    observer = connect()
    wait_for(lambda: is_detaching(observer))
    assert db.attempt("COMMIT").error.sqlstate == "23503"
    reader.execute("COMMIT")
    assert detach.result(30).error is None


def test_a_child_that_is_being_detached(db, connect):
    db.execute("CREATE TABLE t (a int, k int REFERENCES p) PARTITION BY LIST (a);"
               "CREATE TABLE t0 PARTITION OF t FOR VALUES IN (1)")
    reader, detacher = connect(), connect()
    reader.execute("BEGIN; LOCK ONLY t IN ACCESS SHARE MODE")
    detach = in_background(detacher.attempt, "ALTER TABLE t DETACH PARTITION t0 CONCURRENTLY")
    wait_until_blocked(db, detacher)
    assert db.copy_from("t0", b"1,7\n1,0\n", "FORMAT simd_csv, rejects_table 'r'").count == 1
    reader.execute("COMMIT")
    assert detach.result(30).error is None
