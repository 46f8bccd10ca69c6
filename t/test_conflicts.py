"""on_conflict nothing, whose specification is INSERT ... ON CONFLICT DO NOTHING."""

import random

import pytest

from harness.tables import (TRIGGERS, amcheck, function, in_background, lines, pairs, trial,
                            trigger, wait_until_blocked, ways)

T = "CREATE TABLE t (a int PRIMARY KEY, b text);"
PLAIN = "CREATE TABLE t (a int, b text);"
OPTIONS = "FORMAT simd_csv, on_conflict nothing"
PARTITIONED = """CREATE TABLE t (a int, b text) PARTITION BY RANGE (a);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (20);
    CREATE TABLE rest (b text, a int); ALTER TABLE t ATTACH PARTITION rest DEFAULT;"""

CASES = {
    "unique": PLAIN + "CREATE UNIQUE INDEX ON t (a);",
    "two keys": PLAIN + "CREATE INDEX ON t (b); ALTER TABLE t ADD UNIQUE (a), ADD UNIQUE (b);",
    "nulls not distinct": PLAIN + "ALTER TABLE t ADD UNIQUE NULLS NOT DISTINCT (a);",
    "partial expression": PLAIN + "CREATE UNIQUE INDEX ON t (upper(b)) WHERE a > 10;",
    "exclusion": PLAIN + "ALTER TABLE t ADD EXCLUDE USING gist (int4range(a, a + 2) WITH &&)"
                         " WHERE (a IS NOT NULL);",
    "generated": PLAIN + "ALTER TABLE t ADD g int GENERATED ALWAYS AS (a / 3) STORED UNIQUE;",
    "serial": PLAIN + "ALTER TABLE t ADD UNIQUE (a), ADD s serial;",
    "partitions": PARTITIONED + "ALTER TABLE t ADD UNIQUE (a);",
    "one partition": PARTITIONED + "ALTER TABLE rest ADD UNIQUE (a);",
    "triggers": PLAIN + "ALTER TABLE t ADD UNIQUE (a);" + trigger("AFTER", "tell")
    + function("halve", "NEW.a := NEW.a / 2; RETURN NEW;") + trigger("BEFORE", "halve")
    + trigger("AFTER", "tell_new", each="STATEMENT", clauses="REFERENCING NEW TABLE AS new_rows"),
}


@pytest.mark.parametrize("name", CASES)
def test_same_as_insert(db, name):
    rng = random.Random(name)
    rows = [(rng.choice([None, *range(40)]), f"v{rng.randrange(60)}") for _ in range(150)]
    setup = TRIGGERS + CASES[name] + "INSERT INTO t VALUES (30, 'v1');"

    def look(db):
        amcheck(db)
        return db.rows("SELECT tableoid::regclass::text, ctid, * FROM t")

    with db.conn.transaction(force_rollback=True):
        db.execute(setup)
        values = ", ".join(f"({'NULL' if a is None else a}, '{b}')" for a, b in rows)
        expected = db.attempt(f"INSERT INTO t (a, b) VALUES {values} ON CONFLICT DO NOTHING")
        expected.rows = look(db)
    assert 0 < expected.count < 150

    data = lines(rows)
    for settings in ways(data):
        actual = trial(db, setup, "t (a, b)", data, OPTIONS, settings=settings, look=look)
        assert actual == expected
        assert (actual.report.insert_method, actual.report.skipped) == ("row", 150 - actual.count)


def test_without_a_key_rows_go_in_batches(db):
    db.execute(PLAIN + "CREATE INDEX ON t (a)")
    assert db.copy_from("t", b"1,a\n1,a\n", OPTIONS).count == 2
    assert db.last_copy().insert_method == "batch"


def test_conflicts_are_recorded(db):
    db.execute(T + "ALTER TABLE t ADD EXCLUDE (b WITH =)")
    data = b"1,a\n1,b\n2,a\nx,c\n3,c\n"
    expected = [db.copy_from("t", b"1,a\n" + line, "FORMAT csv").error[:2]
                for line in (b"1,b\n", b"2,a\n", b"x,c\n")]
    options = OPTIONS + ", rejects_table r"
    assert db.copy_from("t", data, options + ", REJECT_LIMIT 2").error.sqlstate == "22P02"
    assert db.copy_from("t", data, options).count == 2
    assert (db.last_copy().rejected, db.last_copy().skipped) == (3, 0)
    assert db.rows("SELECT sqlstate, message FROM r ORDER BY line") == expected
    assert db.rows("SELECT line, raw FROM r ORDER BY line") == \
        [(2, b"1,b"), (3, b"2,a"), (4, b"x,c")]


@pytest.mark.parametrize("constraint, sqlstate", [
    ("UNIQUE (b) DEFERRABLE", "55000"), ("EXCLUDE (b WITH =) DEFERRABLE", "55000"),
    ("CHECK (b <> 'b')", "23514")])
def test_errors_are_those_of_insert(db, constraint, sqlstate):
    db.execute(T + f"ALTER TABLE t ADD {constraint}")
    expected = db.attempt("INSERT INTO t VALUES (1, 'a'), (1, 'b') ON CONFLICT DO NOTHING").error
    assert db.copy_from("t", b"1,a\n1,b\n", OPTIONS).error[:3] == expected[:3]
    assert expected.sqlstate == sqlstate


def test_view_is_refused(db):
    db.execute(TRIGGERS + "CREATE VIEW t AS SELECT 1 a;" + trigger("INSTEAD OF", "pass"))
    error = db.copy_from("t", b"1\n", OPTIONS).error
    assert error.sqlstate == "0A000" and "staging table" in error.hint


def test_temporal_key(db, pg_version):
    if pg_version < 18:
        pytest.skip("WITHOUT OVERLAPS is new in 18")
    db.execute("CREATE TABLE t (a int4range, b int4range, PRIMARY KEY (a, b WITHOUT OVERLAPS))")
    data = b"[1,2)\t[1,5)\n[1,2)\t[4,9)\n[1,2)\t[5,9)\n"
    assert db.copy_from("t", data, "FORMAT simd_text, on_conflict nothing").count == 2


@pytest.mark.parametrize("isolation", ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_waits_for_a_concurrent_writer(db, connect, isolation, ending):
    db.execute(T + "INSERT INTO t VALUES (1, 'old')")
    other = connect()
    other.execute("BEGIN; INSERT INTO t VALUES (3, 'theirs')")
    db.set("default_transaction_isolation", isolation)
    load = in_background(db.copy_from, "t", pairs(4) + b"2,again\n", OPTIONS)
    wait_until_blocked(other, db)
    other.execute(ending)

    outcome = load.result()
    if ending == "COMMIT" and isolation != "READ COMMITTED":
        assert (outcome.error.sqlstate, outcome.error.context) == \
            ("40001", "COPY t, line 3")
    else:
        assert outcome.count == (2 if ending == "COMMIT" else 3)


def test_loses_the_race_after_looking(db, connect):
    """An index expression stalls the load between its look for conflicts and its index entry."""
    db.execute(function("stall", "IF $1 = 'mine' THEN PERFORM pg_advisory_xact_lock(1); END IF;"
                        " RETURN $1;", "text", "text", "IMMUTABLE")
               + PLAIN + "CREATE INDEX ON t (stall(b)); CREATE UNIQUE INDEX ON t (a)")
    other = connect()
    other.execute("SELECT pg_advisory_lock(1)")
    load = in_background(db.copy_from, "t", b"1,mine\n2,next\n", OPTIONS + ", rejects_table r")
    wait_until_blocked(other, db)
    other.execute("INSERT INTO t VALUES (1, 'theirs')")
    other.execute("SELECT pg_advisory_unlock(1)")

    assert load.result().count == 1
    assert db.rows("SELECT ctid::text, * FROM t") == [("(0,2)", 1, "theirs"), ("(0,3)", 2, "next")]
    assert db.rows("SELECT line FROM r") == [(1,)]
    amcheck(db)


@pytest.mark.parametrize("setup", [T, CASES["partitions"]], ids=["plain", "partitioned"])
def test_concurrent_loads(db, connect, setup):
    db.execute(setup)
    loads = [in_background(connect().copy_from, "t", lines((a, n) for a in range(0, 6000, n)),
                           OPTIONS) for n in (2, 3, 4, 5)]
    keys = {a for n in (2, 3, 5) for a in range(0, 6000, n)}
    assert sum(load.result().count for load in loads) == len(keys)
    assert db.rows("SELECT a FROM t ORDER BY a") == [(a,) for a in sorted(keys)]
    amcheck(db)
