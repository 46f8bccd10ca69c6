"""DEFERRABLE keys take batches, and are checked again for the rows that built-in COPY checks."""

import pytest

from harness.indexes import counted, load, verify
from harness.tables import agree, function, in_background, lines, trigger, wait_until_blocked

TABLE = "CREATE TABLE t (a int UNIQUE DEFERRABLE, b int CONSTRAINT tb UNIQUE DEFERRABLE);"
PARTITIONED = """
CREATE TABLE t (a int, b int, UNIQUE (a) DEFERRABLE) PARTITION BY HASH (a);
CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE t1 (b int UNIQUE DEFERRABLE, a int);
ALTER TABLE t ATTACH PARTITION t1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
"""


def rows(**changes):
    """2,000 rows with no duplicates, but for changes such as line7=(a, b)."""
    return lines(changes.get(f"line{n}", (n * 7919 % 10007, -n)) for n in range(1, 2001))


@pytest.mark.parametrize("setup, data, error", [
    (TABLE, rows(), None),
    (TABLE, rows(line500=(None, None), line600=(None, None)), None),
    (TABLE, rows(line900=(20000, -3), line1500=(7919, 0), line1900=(20001, -1999)), "23505"),
    (TABLE + "INSERT INTO t VALUES (0, -1500);", rows(), "23505"),
    (TABLE + "INSERT INTO t VALUES (0, -1500); DELETE FROM t;", rows(), None),
    (TABLE + "SET LOCAL session_replication_role = replica;", rows(line900=(7919, 0)), None),
    (PARTITIONED, rows(line900=(7919, 0)), "23505"),
], ids=["none", "nulls", "first of several", "old row", "deleted row", "replica", "partitions"])
def test_duplicates(db, setup, data, error):
    agree(db, setup, data, "batch", error=error)


@pytest.mark.parametrize("line, error", [(800, None), (1000, "23505")])
def test_a_trigger_removes_the_duplicate(db, line, error):
    """That helps only if its row comes before the duplicate's."""
    mend = function("mend", f"IF NEW.b = {-line} THEN DELETE FROM t WHERE b = -1; END IF;"
                    " IF NEW.b % 300 = 0 THEN RAISE NOTICE '%', NEW; END IF; RETURN NULL;")
    setup = TABLE + mend + trigger("AFTER", "mend")
    agree(db, setup, rows(line900=(7919, -900)), "batch", error=error)
    db.execute(setup)
    assert load(db, rows())["tb"]["entries"] > 1900


def test_each_duplicate_is_checked_at_commit(db):
    """There are more of them than wait to be queued, and only one is left by then."""
    db.execute("CREATE TABLE t (a int CONSTRAINT ta UNIQUE INITIALLY DEFERRED, b int)")
    data = lines((n % 17000, n) for n in range(34000))
    for left, outcome in ((17000, "23505"), (33999, "23505"), (-1, None)):
        db.execute("BEGIN; TRUNCATE t")
        assert load(db, data)["ta"]["entries"] > 33900
        db.execute(f"DELETE FROM t WHERE b >= 17000 AND b <> {left}")
        error = db.attempt("COMMIT").error
        assert (error and error.sqlstate) == outcome
    verify(db)


@pytest.mark.parametrize("end, outcome", [("COMMIT", "23505"), ("ROLLBACK", None)])
def test_only_the_check_waits_for_another_transaction(db, connect, end, outcome):
    db.execute(TABLE)
    holder = connect()
    holder.execute("BEGIN; INSERT INTO t VALUES (0, -1500)")
    db.execute("BEGIN; SET CONSTRAINTS ALL DEFERRED")
    assert counted(db, db.copy_from, "t", rows(), "FORMAT simd_csv").batched["tb"]["merged"] > 0
    commit = in_background(db.attempt, "COMMIT")
    wait_until_blocked(holder, db)
    holder.execute(end)
    error = commit.result().error
    assert (error and error.sqlstate) == outcome
