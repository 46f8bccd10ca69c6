"""Foreign keys while other transactions change the parent, at each isolation level."""

import pytest

from foreign_key_cases import LONG_ROWS, PARENT, checks, paused_load, wait_for_rows
from harness.tables import in_background, lines, wait_until_blocked

PARTITIONED = """
    CREATE TABLE p (id int PRIMARY KEY, note text) PARTITION BY RANGE (id);
    CREATE TABLE p0 PARTITION OF p FOR VALUES FROM (0) TO (500);
    CREATE TABLE p1 PARTITION OF p DEFAULT;
    INSERT INTO p SELECT generate_series(1, 1000);"""
CHILD = "CREATE TABLE t (a int, k int REFERENCES p);"
LEVELS = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
DATA = lines(enumerate([1, 2, 7, 3]))

every_level = pytest.mark.parametrize("level", LEVELS)
both_parents = pytest.mark.parametrize("parent", [PARENT, PARTITIONED],
                                       ids=["plain", "partitioned"])

# What another transaction does to the parent 7, and whether a check must wait for it.
CHANGES = [
    ("DELETE FROM p WHERE id = 7", True),
    ("UPDATE p SET id = 0 WHERE id = 7", True),
    ("UPDATE p SET id = 2000 WHERE id = 7", True),
    ("UPDATE p SET id = 0 WHERE id = 7; UPDATE p SET id = 7 WHERE id = 0", True),
    ("DELETE FROM p WHERE id = 7; INSERT INTO p VALUES (7)", True),
    ("SELECT FROM p WHERE id = 7 FOR UPDATE", True),
    ("UPDATE p SET note = 'x' WHERE id = 7", False),
    ("SELECT FROM p WHERE id = 7 FOR SHARE", False),
]


def race(db, other, level, change, waits, ending, options):
    """Load DATA around another transaction; return the error and the number of rows.

    ending is "COMMIT" or "ROLLBACK" while the load runs, or "EARLY" for a commit before it.
    """
    db.execute(f"BEGIN ISOLATION LEVEL {level}; SELECT 1")
    other.execute(f"BEGIN; {change}")
    if ending == "EARLY":
        other.execute("COMMIT")
    load = in_background(db.copy_from, "t", DATA, options)
    if ending != "EARLY":
        if waits:
            wait_until_blocked(other, db)
        else:
            load.result(30)
        other.execute(ending)
    outcome = load.result(30)
    if outcome.count == 4 and change.startswith("UPDATE p SET note"):
        assert other.rows("SELECT id FROM p WHERE id = 7 FOR UPDATE SKIP LOCKED") == []
    db.execute("ROLLBACK")
    other.execute("DELETE FROM p WHERE id IN (0, 7, 2000); INSERT INTO p VALUES (7)")
    return outcome.error and outcome.error[:3], outcome.count


@both_parents
@every_level
def test_a_parent_changes(db, connect, parent, level):
    db.execute(parent + CHILD)
    other, states = connect(), set()
    for change, waits in CHANGES:
        for ending in ("COMMIT", "ROLLBACK", "EARLY"):
            how = db, other, level, change, waits, ending
            error, count = race(*how, "FORMAT csv")
            assert race(*how, "FORMAT simd_csv") == (error, count), how
            states.add(error and error[0])

            # An orphan is a bad row, but a failure to serialize is not.
            expected = (None, 3) if error and error[0] == "23503" else (error, count)
            assert race(*how, "FORMAT simd_csv, rejects_table 'r'") == expected, how
    assert {None, "23503" if level == "READ COMMITTED" else "40001"} <= states


@both_parents
@every_level
def test_a_parent_arrives_during_the_load(db, connect, parent, level):
    db.execute(parent + CHILD)
    other, results = connect(), []
    for format in ("csv", "simd_csv"):
        db.execute(f"BEGIN ISOLATION LEVEL {level}; SET LOCAL client_min_messages = debug1")
        load, resume = paused_load(db, b"0,2000\n" + LONG_ROWS, b"1,1\n", f"FORMAT {format}")
        wait_for_rows(other, db, 2000)
        other.execute("INSERT INTO p VALUES (2000)")
        resume.set()
        outcome = load.result(60)
        results.append(outcome.error and outcome.error[:3])
        db.execute("ROLLBACK; DELETE FROM p WHERE id = 2000")
    assert results[0] == results[1]
    if level == "READ COMMITTED":
        assert checks(outcome)["t_k_fkey"][1] == 0


@both_parents
def test_a_parent_that_has_spared_a_row_from_rejection_cannot_go(db, connect, parent):
    db.execute(parent + CHILD)
    other, observer = connect(), connect()
    load, resume = paused_load(db, LONG_ROWS, b"1,7\n", "FORMAT simd_csv, rejects_table 'r'")
    wait_for_rows(observer, db, 2000)
    delete = in_background(other.attempt, "DELETE FROM p WHERE id = 7")
    wait_until_blocked(observer, other)
    resume.set()
    assert load.result(60).count == 5001
    assert delete.result(30).error.sqlstate == "23503"


def test_a_deferred_key_waits_for_nobody(db, connect):
    db.execute(PARENT + "CREATE TABLE t (a int, k int REFERENCES p INITIALLY DEFERRED)")
    other = connect()
    other.execute("BEGIN; SELECT FROM p WHERE id = 7 FOR UPDATE")
    db.execute("BEGIN; SET LOCAL lock_timeout = '20s'; SET LOCAL client_min_messages = debug1")
    assert checks(db.copy_from("t", DATA, "FORMAT simd_csv")) == {"t_k_fkey": (4, 2)}
    other.execute("DELETE FROM p WHERE id = 7; COMMIT")
    assert db.attempt("COMMIT").error.sqlstate == "23503"


@pytest.mark.parametrize("format", ["csv", "simd_csv"])
def test_serializable_knows_that_the_parent_was_read(db, connect, format):
    db.execute(PARENT + CHILD)
    other = connect()
    for session in (db, other):
        session.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
    other.execute("SELECT count(*) FROM t")
    assert db.copy_from("t", DATA, f"FORMAT {format}").count == 4
    db.execute("COMMIT")
    assert other.attempt("UPDATE p SET note = 'childless' WHERE id = 7").error.sqlstate == "40001"


def test_a_partition_that_is_being_detached_has_no_parents(db, connect):
    db.execute(PARTITIONED.replace("DEFAULT", "FOR VALUES FROM (500) TO (2000)") + CHILD)
    reader, detacher = connect(), connect()
    reader.execute("BEGIN; SELECT FROM p")
    detach = in_background(detacher.attempt, "ALTER TABLE p DETACH PARTITION p0 CONCURRENTLY")
    wait_until_blocked(db, detacher)
    for format in ("csv", "simd_csv"):
        assert db.copy_from("t", DATA, f"FORMAT {format}").error.sqlstate == "23503"
    reader.execute("COMMIT")
    assert detach.result(30).error is None
