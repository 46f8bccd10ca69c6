"""Rows without a parent under rejects_table."""

import random

import pytest

from foreign_key_cases import KINDS, NUMBERS, PARENT
from harness.tables import TRIGGERS, amcheck, function, lines, trial, trigger, ways

CHILD = "CREATE TABLE t (a int, k int REFERENCES p);"
OPTIONS = "FORMAT simd_csv, rejects_table 'r'"
DATA = b"1,1\n2,2000\n3,3\n"
ADOPT = "INSERT INTO p VALUES (2000) ON CONFLICT DO NOTHING;"


@pytest.fixture(autouse=True)
def trigger_functions(db):
    db.execute(TRIGGERS)


def load(db, setup, data, options="", **how):
    """The Outcome, whose rows are the values of t.a and the rejected lines."""
    def look(db):
        rejected = db.value("SELECT to_regclass('r')") and db.rows("SELECT line FROM r ORDER BY 1")
        return ([a for a, in db.rows("SELECT a FROM t ORDER BY 1")],
                [line for line, in rejected or []])

    return trial(db, setup, "t", data, OPTIONS + (options and f", {options}"), look=look, **how)


@pytest.mark.parametrize("key", [b"1,b", b",a"], ids=["no parent", "MATCH FULL"])
def test_the_rejected_row_has_cores_error(db, key):
    db.execute("CREATE TABLE p (x int, y text, PRIMARY KEY (x, y)); INSERT INTO p VALUES (1, 'a');"
               "CREATE TABLE t (x int, y text, FOREIGN KEY (x, y) REFERENCES p MATCH FULL)")
    data = b"1,a\n" + key + b"\n,\n"
    error = db.copy_from("t", data, "FORMAT csv").error
    assert db.copy_from("t", data, OPTIONS).count == 2
    assert db.last_copy().rejected == 1
    assert db.rows("SELECT line, sqlstate, message, raw FROM r") == \
        [(2, *error[:2], key)]


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_kinds_of_key(db, kind):
    keys = [*map(kind.key, NUMBERS), *kind.orphans * 2]
    random.Random(1).shuffle(keys)
    numbered = list(enumerate(keys, 1))
    assert load(db, kind.setup, lines((line, *key) for line, key in numbered)).rows == (
        [line for line, key in numbered if key not in kind.orphans],
        [line for line, key in numbered if key in kind.orphans])


TWO_KEYS = "CREATE TABLE t (a int PRIMARY KEY CHECK (a % 97 <> 0), j int REFERENCES p," \
           " k int REFERENCES p)"


@pytest.mark.parametrize("setup, options", [
    (TWO_KEYS, ""), (TWO_KEYS, "on_conflict nothing"), (TWO_KEYS, "on_conflict update"),
    (TWO_KEYS + " PARTITION BY HASH (a);" + "".join(
        f"CREATE TABLE t{i} PARTITION OF t FOR VALUES WITH (MODULUS 3, REMAINDER {i});"
        for i in range(3)), ""),
    (TWO_KEYS + ";" + trigger("BEFORE", "pass") + "ALTER FUNCTION pass STABLE", ""),
    (TWO_KEYS + ";" + trigger("AFTER", "pass") + "ALTER FUNCTION pass STABLE", ""),
], ids=["plain", "nothing", "update", "partitions", "BEFORE trigger", "AFTER trigger"])
def test_every_line_is_accounted_for(db, setup, options):
    rng = random.Random(2)
    rows = [(a, rng.randint(-20, 1000), rng.choice([None, "x", *range(950, 1003)]))
            for a in range(1, 3001)]
    good = [a for a, j, k in rows if a % 97 and j > 0 and k != "x" and (k or 0) <= 1000]
    data = lines(rows)
    for settings in ways(data):
        outcome = load(db, PARENT + setup, data, options, settings=settings)
        assert outcome.rows == (good, sorted(set(range(1, 3001)) - set(good)))
        assert outcome.count == len(good)


def test_an_orphan_leaves_nothing_behind(db):
    db.execute(PARENT + "CREATE TABLE t (a int PRIMARY KEY, k int REFERENCES p);"
               + trigger("AFTER", "tell") + "ALTER FUNCTION tell STABLE")
    outcome = db.copy_from("t", b"1,0\n1,1\n", OPTIONS)
    assert [note.message for note in outcome.notices if "tell" in note.message] == \
        ["after_row_tell AFTER ROW t: (1,1), after 0 rows"]
    assert db.rows("SELECT ctid::text, * FROM t") == [("(0,1)", 1, 1)]
    amcheck(db)


def test_an_update_that_would_make_an_orphan(db):
    db.execute(PARENT + "CREATE TABLE t (a int PRIMARY KEY, k int, v text);"
               "INSERT INTO t VALUES (1, 1), (2, 2), (3, 0);"
               "ALTER TABLE t ADD FOREIGN KEY (k) REFERENCES p NOT VALID")
    assert db.copy_from("t", b"1,5,x\n2,0,x\n3,0,x\n", OPTIONS + ", on_conflict update").count == 2
    assert db.rows("SELECT * FROM t ORDER BY a") == [(1, 5, "x"), (2, 2, None), (3, 0, "x")]
    assert db.rows("SELECT line, sqlstate FROM r") == [(2, "23503")]


def test_orphans_count_against_the_limit(db):
    assert load(db, PARENT + CHILD, DATA + DATA, "reject_limit 2").count == 4
    assert "REJECT_LIMIT" in load(db, PARENT + CHILD, DATA + DATA, "reject_limit 1").error.message


def test_an_ordinary_role_and_volatile_defaults(db):
    role = db.value("SELECT current_schema()") + "_loader"
    db.execute(PARENT + CHILD + "ALTER TABLE t ADD u uuid DEFAULT gen_random_uuid(),"
               " ADD x float8 DEFAULT random();"
               f"CREATE ROLE {role}; GRANT INSERT (a, k) ON t TO {role}; SET ROLE {role}")
    assert db.copy_from("t (a, k)", DATA, OPTIONS).count == 2
    assert db.rows("SELECT line, sqlstate FROM r") == [(2, "23503")]


ACT = function("act", f"IF a = 3 THEN {ADOPT} END IF; RETURN true;", "bool", "a int")
FIRE = ACT + function("fire", "PERFORM act(NEW.a); RETURN NEW;")

# Each of these gives the second row of DATA a parent after that row has been read.
RESCUES = {
    "BEFORE trigger": FIRE + CHILD + trigger("BEFORE", "fire"),
    "AFTER trigger": function("fire", ADOPT + "RETURN NULL;") + CHILD + trigger("AFTER", "fire"),
    "WHEN": ACT + CHILD + trigger("AFTER", "pass", clauses="")
    .replace("EXECUTE", "WHEN (act(NEW.a)) EXECUTE") + "ALTER FUNCTION pass STABLE",
    "CHECK": ACT + CHILD + "ALTER TABLE t ADD CHECK (act(a))",
    "domain": ACT + "CREATE DOMAIN d AS int CHECK (act(VALUE));"
    "CREATE TABLE t (a d, k int REFERENCES p)",
    "another partition": FIRE + CHILD.replace(";", " PARTITION BY LIST (a);")
    + "CREATE TABLE t0 PARTITION OF t DEFAULT; CREATE TABLE t3 PARTITION OF t FOR VALUES IN (3);"
    + trigger("BEFORE", "fire", "t3"),
}


@pytest.mark.parametrize("setup", RESCUES.values(), ids=RESCUES)
def test_a_row_whose_parent_comes_later_is_loaded(db, setup):
    for settings in ways(DATA):
        assert load(db, PARENT + setup, DATA, settings=settings).rows == ([1, 2, 3], [])


def test_a_trigger_that_can_write_nothing_need_not_say_so(db):
    body = "IF NEW.a > 0 THEN NEW.a := -NEW.a; ELSE RAISE 'no'; END IF; RETURN NEW;"
    setup = PARENT + CHILD + function("negate", body) + trigger("BEFORE", "negate")
    assert load(db, setup, DATA).rows == ([-3, -1], [2])


def test_a_parent_from_a_branch_that_is_yet_to_be_taken(db):
    setup = (PARENT + CHILD + function("fire", f"IF NEW.a = 9 THEN {ADOPT} END IF; RETURN NEW;")
             + trigger("BEFORE", "fire"))
    assert load(db, setup, DATA * 500 + b"9,9\n").count == 1501


def test_a_parent_from_the_where_condition(db):
    assert load(db, PARENT + ACT + CHILD, DATA, where="act(a)").rows == ([1, 2, 3], [])


@pytest.mark.parametrize("setup, reason", [
    (PARENT + RESCUES["AFTER trigger"], "fire()"),
    ("CREATE TABLE t (a int PRIMARY KEY, k int REFERENCES t)", "being loaded")])
def test_an_orphan_that_cannot_be_set_aside(db, setup, reason):
    error = load(db, setup, b"1,3\n2,4000\n3,1\n").error
    assert (error.sqlstate, error.context) == ("23503", "COPY t, line 2")
    assert reason in error.hint


@pytest.mark.parametrize("timing, command, deferred", [
    ("INITIALLY DEFERRED", "SELECT", True),
    ("INITIALLY DEFERRED", "SET CONSTRAINTS ALL IMMEDIATE", False),
    ("DEFERRABLE", "SET CONSTRAINTS t_k_fkey DEFERRED", True),
    ("DEFERRABLE", "SELECT", False)])
def test_only_a_key_that_is_not_deferred_rejects(db, timing, command, deferred):
    db.execute(PARENT + f"CREATE TABLE t (a int, k int REFERENCES p {timing})")
    db.execute(f"BEGIN; {command}")
    assert db.copy_from("t", DATA, OPTIONS).count == (3 if deferred else 2)
    db.execute(ADOPT + "COMMIT")


def test_a_disabled_key_rejects_nothing(db):
    setup = PARENT + CHILD + "SET LOCAL session_replication_role = replica"
    assert load(db, setup, DATA).rows == ([1, 2, 3], [])
