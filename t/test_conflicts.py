"""on_conflict nothing, whose specification is INSERT ... ON CONFLICT DO NOTHING."""

import random

import pytest

from harness.tables import (TRIGGERS, amcheck, function, in_background, lines, pairs,
                            trigger, wait_until_blocked, ways)
from harness.upserts import NOTHING, PARTITIONED, PLAIN, T, counts, rolled_back, traced, values

CASES = {
    "unique": PLAIN + "CREATE UNIQUE INDEX ON t (a);",
    "two keys": PLAIN + "CREATE INDEX ON t (b); ALTER TABLE t ADD UNIQUE (a), ADD UNIQUE (b);",
    "nulls not distinct": PLAIN + "ALTER TABLE t ADD UNIQUE NULLS NOT DISTINCT (a);",
    "partial expression": PLAIN + "CREATE UNIQUE INDEX ON t (upper(b)) WHERE a > 10;",
    "partial second key": PLAIN + "CREATE UNIQUE INDEX ON t (a);"
                                  " CREATE UNIQUE INDEX ON t (b) WHERE a > 10;",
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


# The others have their new rows inserted with no search of their own.
SINGLY = ("exclusion", "partial second key")


@pytest.mark.parametrize("name", CASES)
def test_same_as_insert(db, name):
    rng = random.Random(name)
    rows = [(rng.choice([None, *range(400)]), f"v{rng.randrange(600)}") for _ in range(500)]
    db.execute(TRIGGERS + CASES[name] + "INSERT INTO t VALUES (30, 'v1');")

    def run(action):
        db.execute("SELECT setval(oid, 1) FROM pg_class WHERE oid = to_regclass('t_s_seq')")
        return rolled_back(db, action)

    amcheck(db)
    insert = f"INSERT INTO t (a, b) {values(rows)} ON CONFLICT DO NOTHING"
    expected = run(lambda: db.attempt(insert))
    assert 0 < expected.count < 500

    for settings in [*ways(lines(rows)), {"simdcopy.batch_indexes": "off"}]:
        for setting in settings.items():
            db.set(*setting)
        db.execute("VACUUM t")
        actual = run(lambda: traced(db, "t (a, b)", lines(rows), NOTHING))
        assert actual == expected
        batches = name not in SINGLY and "simdcopy.batch_indexes" not in settings
        assert (actual.trace["batched"] + actual.trace["speculative"] > 0) == batches
        assert db.last_copy().insert_method == ("batch" if batches else "row")
        assert db.last_copy().skipped == 500 - actual.count


@pytest.mark.parametrize("key", ["a", "b", "b DESC, a", "(a::numeric / 3)"])
def test_many_windows_and_dead_rows(db, key):
    db.execute(PLAIN + f"CREATE UNIQUE INDEX ON t ({key}); SET maintenance_work_mem = '1MB'")
    rng = random.Random(key)
    present = set()
    for _ in range(3):
        numbers = [rng.randrange(30000) for _ in range(12000)]
        outcome = traced(db, "t", lines((n, f"v{n}") for n in numbers), NOTHING)
        assert outcome.count == len(set(numbers) - present)
        assert outcome.trace["windows"] > 1 and outcome.trace["singly"] < 200
        db.execute("DELETE FROM t WHERE a % 3 = 0")
        present = {n for n in present.union(numbers) if n % 3}
    assert db.rows("SELECT a FROM t ORDER BY a") == [(n,) for n in sorted(present)]
    amcheck(db)


def test_a_key_whose_old_versions_fill_several_pages(db):
    db.execute(PLAIN + "CREATE UNIQUE INDEX ON t (a) WITH (deduplicate_items = off);"
               " CREATE INDEX ON t (b); INSERT INTO t VALUES (50, 'first')")
    with db.conn.transaction():
        db.execute("DO $$ BEGIN FOR i IN 1..1000 LOOP UPDATE t SET b = i; END LOOP; END $$")
        outcome = traced(db, "t", pairs(100), NOTHING)
    assert (outcome.count, outcome.trace["singly"], outcome.trace["lost_races"]) == (99, 1, 0)


def test_without_a_key_rows_go_in_batches(db):
    db.execute(PLAIN + "CREATE INDEX ON t (a)")
    assert db.copy_from("t", b"1,a\n1,a\n", NOTHING).count == 2
    assert db.last_copy().insert_method == "batch"


def test_conflicts_are_recorded(db):
    db.execute(T + "ALTER TABLE t ADD EXCLUDE (b WITH =)")
    data = b"1,a\n1,b\n2,a\nx,c\n3,c\n"
    expected = [db.copy_from("t", b"1,a\n" + line, "FORMAT csv").error[:2]
                for line in (b"1,b\n", b"2,a\n", b"x,c\n")]
    options = NOTHING + ", rejects_table r"
    assert db.copy_from("t", data, options + ", REJECT_LIMIT 2").error.sqlstate == "22P02"
    assert db.copy_from("t", data, options).count == 2
    assert (db.last_copy().rejected, db.last_copy().skipped) == (3, 0)
    assert db.rows("SELECT sqlstate, message FROM r ORDER BY line") == expected
    assert db.rows("SELECT line, raw FROM r ORDER BY line") == \
        [(2, b"1,b"), (3, b"2,a"), (4, b"x,c")]


@pytest.mark.parametrize("force", ["", TRIGGERS + trigger("BEFORE", "pass")], ids=["batch", "row"])
def test_record_conflicts(db, force):
    db.execute(T + force + "SET maintenance_work_mem = '1MB'; SET simdcopy.debug_chunk_size = 900")
    data = pairs(300) + b"7,again\nx,bad\n"
    options = NOTHING + ", rejects_table r"
    assert db.copy_from("t", data, options).count == 300
    assert db.rows("SELECT line, raw FROM r ORDER BY 1") == [(301, b"7,again"), (302, b"x,bad")]

    db.execute("TRUNCATE r")
    assert db.copy_from("t", data, options + ", record_conflicts false, REJECT_LIMIT 1").count == 0
    assert counts(db) == {"rows": 0, "updated": 0, "skipped": 301, "rejected": 1}
    assert db.rows("SELECT line FROM r") == [(302,)]

    db.execute("TRUNCATE r")
    assert db.copy_from("t", data, options).count == 0
    assert db.rows("SELECT raw FROM r ORDER BY line") == [(line,) for line in data.splitlines()]


def test_an_orphan_does_not_use_up_its_key(db):
    db.execute("CREATE TABLE p (b text PRIMARY KEY); INSERT INTO p VALUES ('ok');" + T
               + "ALTER TABLE t ADD FOREIGN KEY (b) REFERENCES p")
    db.set("simdcopy.debug_chunk_size", 99)
    data = b"7,orphan\n" + lines((i, "ok") for i in range(300)) + b"8,orphan\n"
    options = NOTHING + ", rejects_table r, record_conflicts false"
    assert db.copy_from("t", data, options).count == 300
    assert db.rows("SELECT line, sqlstate, raw FROM r") == [(1, "23503", b"7,orphan")]
    assert db.copy_from("t", data, NOTHING).count == 0


@pytest.mark.parametrize("constraint, sqlstate", [
    ("UNIQUE (b) DEFERRABLE", "55000"), ("EXCLUDE (b WITH =) DEFERRABLE", "55000"),
    ("CHECK (b <> 'b')", "23514")])
def test_errors_are_those_of_insert(db, constraint, sqlstate):
    db.execute(T + f"ALTER TABLE t ADD {constraint}")
    expected = db.attempt("INSERT INTO t VALUES (1, 'a'), (1, 'b') ON CONFLICT DO NOTHING").error
    assert db.copy_from("t", b"1,a\n1,b\n", NOTHING).error[:3] == expected[:3]
    assert expected.sqlstate == sqlstate


def test_view_is_refused(db):
    db.execute(TRIGGERS + "CREATE VIEW t AS SELECT 1 a;" + trigger("INSTEAD OF", "pass"))
    error = db.copy_from("t", b"1\n", NOTHING).error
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
    load = in_background(db.copy_from, "t", pairs(4) + b"2,again\n", NOTHING)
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
    load = in_background(db.copy_from, "t", b"1,mine\n2,next\n", NOTHING + ", rejects_table r")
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
                           NOTHING) for n in (2, 3, 4, 5)]
    keys = {a for n in (2, 3, 5) for a in range(0, 6000, n)}
    assert sum(load.result().count for load in loads) == len(keys)
    assert db.rows("SELECT a FROM t ORDER BY a") == [(a,) for a in sorted(keys)]
    amcheck(db)
