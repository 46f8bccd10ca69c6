"""Foreign keys, checked in sets: the same rows, errors and locks as with core's triggers."""

import random

import pytest

from foreign_key_cases import KINDS, NUMBERS, PARENT, checks, same_as_core
from harness.tables import BEFORE, TRIGGERS, extension, function, lines, private_kb, trigger

CHILD = "CREATE TABLE t (a int, k int REFERENCES p);"


@pytest.fixture(autouse=True)
def trigger_functions(db):
    db.execute(TRIGGERS)


def children(keys):
    return lines(enumerate(keys))


def test_each_key_is_looked_up_once(db):
    keys = [1 + i * 7 % 500 for i in range(20000)] + [None]
    counts = same_as_core(db, PARENT + CHILD, children(keys))
    assert counts == {"t_k_fkey": (500, 0)}


def test_core_does_not_check_again(db):
    db.execute(PARENT + CHILD)
    fetched = {}
    for format in ("csv", "simd_csv"):
        db.execute("SELECT pg_stat_force_next_flush()")
        with db.conn.transaction(force_rollback=True):
            assert db.copy_from("t", children([1, 2, 3] * 1000), f"FORMAT {format}").count == 3000
            fetched[format] = db.value("SELECT seq_tup_read + idx_tup_fetch"
                                       " FROM pg_stat_xact_user_tables WHERE relid = 'p'::regclass")
    assert fetched["csv"] > 100 and fetched["simd_csv"] == 3


def test_the_same_parents_are_locked(db):
    if not db.rows("SELECT FROM pg_available_extensions WHERE name = 'pgrowlocks'"):
        pytest.skip("the server lacks pgrowlocks")
    extension(db, "pgrowlocks")
    keys = random.Random(1).choices(range(1, 1001), k=700)

    def locks(db):
        found = db.rows("SELECT id, modes FROM pgrowlocks('p') JOIN p ON ctid = locked_row")
        assert sorted(found) == [(key, ["For Key Share"]) for key in sorted(set(keys))]
        return sorted(found)

    db.execute(PARENT)
    same_as_core(db, CHILD, children(keys), look=locks)


@pytest.mark.parametrize("line", [1, 1500, 3000])
def test_the_error_names_the_line(db, line):
    keys = [1 + i % 900 for i in range(3000)]
    keys[line - 1] = keys[-1] = 1001
    same_as_core(db, PARENT + CHILD, children(keys), orphan=line)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_kinds_of_key(db, kind):
    db.execute(kind.setup)
    numbers = random.Random(2).choices(NUMBERS, k=600)
    good = lines((i, *kind.key(n)) for i, n in enumerate(numbers))
    assert same_as_core(db, "", good) == {"f": (len(set(numbers)), 0)}
    for orphan in kind.orphans:
        same_as_core(db, "", good + lines([(0, *orphan)]) + good, orphan=601)


@pytest.mark.parametrize("match, orphan", [("SIMPLE", None), ("FULL", 3)])
def test_nulls(db, match, orphan):
    setup = ("CREATE TABLE p (x int, y text, UNIQUE (x, y));"
             "INSERT INTO p VALUES (1, 'a'), (2, NULL);"
             f"CREATE TABLE t (x int, y text, FOREIGN KEY (x, y) REFERENCES p (x, y)"
             f" MATCH {match})")
    assert same_as_core(db, setup, b"1,a\n,\n") == {"t_x_y_fkey": (1, 0)}
    same_as_core(db, setup, b"1,a\n,\n2,\n,b\n", orphan=orphan)


def test_several_keys(db):
    setup = PARENT + "CREATE TABLE t (a int REFERENCES p, k int REFERENCES p)"
    data = lines((1 + i % 10, 1 + i % 30) for i in range(100))
    assert same_as_core(db, setup, data) == {"t_a_fkey": (10, 0), "t_k_fkey": (30, 0)}
    same_as_core(db, setup, data + b"1,0\n", orphan=101)
    same_as_core(db, setup, data + b"0,1\n", orphan=101)


def test_generated_and_default_keys(db):
    setup = PARENT + ("CREATE TABLE t (a int, d int DEFAULT 5 REFERENCES p,"
                      " g int GENERATED ALWAYS AS (a * 2) STORED REFERENCES p)")
    assert same_as_core(db, setup, b"1\n500\n", target="t (a)") == \
        {"t_d_fkey": (1, 0), "t_g_fkey": (2, 0)}
    same_as_core(db, setup, b"1\n501\n", target="t (a)", orphan=2)


def test_partitions_of_a_child_share_their_lookups(db):
    setup = PARENT + """
        CREATE TABLE t (a int, k int REFERENCES p) PARTITION BY HASH (a);
        CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE t1 (gone int, k int, a int, CONSTRAINT own FOREIGN KEY (k) REFERENCES p);
        ALTER TABLE t1 DROP gone;
        ALTER TABLE t ATTACH PARTITION t1 FOR VALUES WITH (MODULUS 2, REMAINDER 1)"""
    data = children(1 + i % 50 for i in range(3000))
    assert same_as_core(db, setup, data) == {"t_k_fkey": (50, 0)}
    for a in range(4):
        same_as_core(db, setup, data + b"%d,0\n" % a, orphan=3001)


def test_parents_that_were_updated_or_deleted(db):
    db.execute(PARENT + CHILD + """
        UPDATE p SET note = 'hot' WHERE id % 2 = 0; CREATE INDEX ON p (note);
        UPDATE p SET note = 'cold' WHERE id % 3 = 0; UPDATE p SET note = 'again' WHERE id % 6 = 0;
        UPDATE p SET id = -id WHERE id > 990; DELETE FROM p WHERE id = 990""")
    data = children([*range(1, 990), -1000])
    assert same_as_core(db, "", data) == {"t_k_fkey": (990, 0)}
    for key in (990, 1000):
        same_as_core(db, "", data + b"0,%d\n" % key, orphan=991)
    same_as_core(db, "DELETE FROM p WHERE id = 7", data, orphan=7)


def test_rows_of_a_parents_heirs_do_not_count(db):
    same_as_core(db, PARENT + CHILD + "CREATE TABLE heir () INHERITS (p);"
                 "INSERT INTO heir VALUES (1001)", children([1, 1001]), error="23503")


def test_not_enforced(db, pg_version):
    if pg_version < 18:
        pytest.skip("NOT ENFORCED is new in 18")
    setup = PARENT + "CREATE TABLE t (a int, k int REFERENCES p NOT ENFORCED)"
    assert same_as_core(db, setup, children([0, 1])) == {}


@pytest.mark.parametrize("setup, good, bad, since", [
    ("CREATE TABLE p (id int4range, d int4range, PRIMARY KEY (id, d WITHOUT OVERLAPS));"
     "INSERT INTO p VALUES ('[1,2)', '[1,5)'), ('[1,2)', '[5,9)');"
     "CREATE TABLE t (k int4range, d int4range, FOREIGN KEY (k, PERIOD d) REFERENCES p)",
     b'"[1,2)","[2,8)"\n', b'"[1,2)","[2,10)"\n', 18),
    ("CREATE TABLE p (id timestamptz PRIMARY KEY); INSERT INTO p VALUES ('2020-01-01');"
     "CREATE TABLE t (k date REFERENCES p)", b"2020-01-01\n", b"2020-01-02\n", 15),
], ids=["period", "stable operator"])
def test_keys_that_are_left_to_core(db, pg_version, setup, good, bad, since):
    if pg_version < since:
        pytest.skip(f"new in {since}")
    assert same_as_core(db, setup, good) == {}
    same_as_core(db, setup, good + bad, error="23503")


@pytest.mark.parametrize("role", ["origin", "replica"])
@pytest.mark.parametrize("state, fires_for", [
    ("ENABLE", ["origin"]), ("DISABLE", []), ("ENABLE REPLICA", ["replica"]),
    ("ENABLE ALWAYS", ["origin", "replica"])])
def test_disabled_triggers(db, role, state, fires_for):
    db.execute(PARENT + CHILD)
    name = db.value("SELECT tgname FROM pg_trigger WHERE tgrelid = 't'::regclass"
                    " AND tgfoid = '\"RI_FKey_check_ins\"'::regproc")
    setup = f'ALTER TABLE t {state} TRIGGER "{name}"; SET LOCAL session_replication_role = {role}'
    same_as_core(db, setup, children([1, 0]), orphan=2 if role in fires_for else None)


def test_a_key_to_the_same_table(db):
    setup = "CREATE TABLE t (a int PRIMARY KEY, k int REFERENCES t)"
    assert same_as_core(db, setup, children(i // 2 for i in range(600))) == {"t_k_fkey": (300, 0)}
    forward = children(4999 - i for i in range(5000))
    same_as_core(db, setup, forward)
    same_as_core(db, setup, forward + b"5000,-1\n", orphan=5001)


def after(name, body):
    """A row trigger.  Core's for foreign keys come after "A" and before "z"."""
    return (function("act", body + " RETURN NULL;")
            + f'CREATE TRIGGER "{name}" AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION act();')


ADOPT = "INSERT INTO p VALUES (2000) ON CONFLICT DO NOTHING;"


@pytest.mark.parametrize("setup, orphan", [
    (after("A", f"IF NEW.k = 2000 THEN {ADOPT} END IF;"), None),
    (after("z", f"IF NEW.k = 2000 THEN {ADOPT} END IF;"), 2),
    (after("z", ADOPT), None),
    (after("A", "DELETE FROM t WHERE k = 2000;"), None),
    (after("A", "UPDATE t SET k = 1 WHERE k = 2000;"), None),
    (function("act", ADOPT + "RETURN NULL;") + trigger("AFTER", "act", each="STATEMENT"), 2),
    (function("act", ADOPT + "RETURN NULL;") + trigger("BEFORE", "act", each="STATEMENT"), None),
    (function("act", f"IF a = 2 THEN {ADOPT} END IF; RETURN true;", "bool", "a int")
     + "ALTER TABLE t ADD CHECK (act(a))", None),
    (trigger("AFTER", "tell"), 2),
], ids=["trigger before the check", "trigger after the check", "an earlier row's trigger",
        "child deleted", "child updated", "after the statement", "before the statement",
        "a later row's CHECK", "order of triggers"])
def test_code_that_runs_before_the_statement_ends(db, pg_version, setup, orphan):
    if pg_version >= 19 and ADOPT in setup:
        orphan = None  # core checks the last few rows after all other triggers
    same_as_core(db, PARENT + CHILD + setup, children([1, 2000, 3]), orphan=orphan)


@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
def test_a_trigger_deletes_a_parent_that_was_locked(db, action):
    setup = (PARENT + f"CREATE TABLE t (a int, k int REFERENCES p ON DELETE {action});"
             + function("act", "IF NEW.a = 3000 THEN DELETE FROM p WHERE id = 1; END IF;"
                        " RETURN NEW;") + trigger("BEFORE", "act"))
    same_as_core(db, setup, children([1] * 3000 + [2] * 10))
    same_as_core(db, setup, children([1] * 3000 + [2, 1]), error="23503")


def test_a_function_deletes_a_parent_of_rows_just_loaded(db):
    setup = (PARENT + "CREATE TABLE t (a int, k int REFERENCES p); CREATE INDEX ON t (k);"
             + function("act", "IF a = 9000 THEN DELETE FROM p WHERE id = 1; END IF; RETURN true;",
                        "bool", "a int")
             + "ALTER TABLE t ADD CHECK (act(a)); SET LOCAL enable_seqscan = off")
    db.execute("BEGIN;" + setup)
    error = db.copy_from("t", children([1] + [2] * 9500), "FORMAT simd_csv").error
    assert error.sqlstate == "23503"


def test_rows_that_are_inserted_one_at_a_time(db):
    setup = PARENT + CHILD + BEFORE
    data = children(1 + i % 20 for i in range(3000))
    assert same_as_core(db, setup, data) == {"t_k_fkey": (20, 0)}
    same_as_core(db, setup, data + b"0,0\n", orphan=3001)


def test_transition_tables_get_every_row(db):
    setup = PARENT + CHILD + trigger("AFTER", "tell_new", each="STATEMENT",
                                     clauses="REFERENCING NEW TABLE AS new_rows")
    assert same_as_core(db, setup, children([1, 1, None, 2])) == {"t_k_fkey": (2, 0)}


@pytest.mark.parametrize("timing, command, deferred", [
    ("INITIALLY DEFERRED", "SELECT", True), ("DEFERRABLE", "SET CONSTRAINTS ALL DEFERRED", True),
    ("DEFERRABLE", "SELECT", False),
    ("INITIALLY DEFERRED", "SET CONSTRAINTS t_k_fkey IMMEDIATE", False)])
def test_deferrable_keys(db, timing, command, deferred):
    db.execute(PARENT + f"CREATE TABLE t (a int, k int REFERENCES p {timing})")
    data = children([1, 2, 2000, 1])
    if not deferred:
        same_as_core(db, command, data, orphan=3)
        return
    for mend, expected in (("SELECT", "23503"), (ADOPT + "DELETE FROM p WHERE id = 2", "23503"),
                           (ADOPT, None)):
        db.execute(f"BEGIN; {command}; SET LOCAL client_min_messages = debug1")
        assert checks(db.copy_from("t", data, "FORMAT simd_csv")) == {"t_k_fkey": (3, 1)}
        db.execute(mend)
        failure = db.attempt("COMMIT").error
        assert (failure and failure.sqlstate) == expected


@pytest.fixture
def roles(db):
    """An owner for the parent and a role that loads, with no rights on the parent."""
    schema = db.value("SELECT current_schema()")
    owner, loader = f"{schema}_owner", f"{schema}_loader"
    db.execute(PARENT + CHILD + f"CREATE ROLE {owner}; CREATE ROLE {loader};"
               f"ALTER TABLE p OWNER TO {owner}; GRANT INSERT ON t TO {loader}")
    return owner, loader


@pytest.mark.parametrize("grant, detail", [
    ("INSERT", "Key is"), ("SELECT (a)", "Key is"), ("SELECT (k)", "Key (k)=(0) is"),
    ("SELECT", "Key (k)=(0) is")])
def test_what_the_error_reveals(db, roles, grant, detail):
    setup = f"GRANT {grant} ON t TO {roles[1]}; SET LOCAL ROLE {roles[1]}"
    same_as_core(db, setup, children([1, 0]), orphan=2, look=lambda db: None)
    db.execute("BEGIN;" + setup)
    assert db.copy_from("t", b"1,0\n", "FORMAT simd_csv").error.detail.startswith(detail)


def test_row_level_security_of_the_parent_is_passed(db, roles):
    setup = ("ALTER TABLE p ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;"
             f"SET LOCAL ROLE {roles[1]}")
    assert same_as_core(db, setup, children([1, 2, 1]), look=lambda db: None) == \
        {"t_k_fkey": (2, 0)}


def test_an_owner_without_privileges(db, roles):
    same_as_core(db, f"REVOKE SELECT ON p FROM {roles[0]}", children([1, 2]), error="42501")


def test_operators_run_as_the_parents_owner(db, roles):
    db.execute(function("cmp", "RAISE NOTICE '%', current_user; RETURN btint4cmp(a, b);", "int",
                        "a int, b int", "IMMUTABLE") + f"""
        CREATE OPERATOR CLASS telling FOR TYPE int USING btree AS OPERATOR 1 <, OPERATOR 2 <=,
            OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >, FUNCTION 1 cmp(int, int);
        CREATE TABLE q (id int); INSERT INTO q VALUES (1), (2);
        CREATE UNIQUE INDEX ON q (id telling); ALTER TABLE q OWNER TO {roles[0]};
        ALTER TABLE t ADD FOREIGN KEY (k) REFERENCES q (id); SET ROLE {roles[1]}""")
    outcome = db.copy_from("t", children([1, 2]), "FORMAT simd_csv")
    assert outcome.count == 2
    assert {notice.message for notice in outcome.notices} == {roles[0]}
    assert db.value("SELECT current_user") == roles[1]


def test_more_keys_than_fit_in_memory(db):
    db.execute("CREATE TABLE p AS SELECT i * 100 AS id, 'k' || i AS name"
               " FROM generate_series(1, 30000) i;"
               "ALTER TABLE p ADD PRIMARY KEY (id), ADD UNIQUE (name);"
               "CREATE TABLE t (k int REFERENCES p, n text REFERENCES p (name));"
               "SET maintenance_work_mem = '1MB'; SET client_min_messages = debug1")
    data = lines((i * 100, f"k{i}") for i in random.Random(3).sample(range(1, 30001), 30000)) * 2
    for lookups, queued in checks(db.copy_from("t", data, "FORMAT simd_csv")).values():
        assert 30000 < lookups <= 60000 and queued == 0
    assert db.value("SELECT count(*) FROM p WHERE xmax = 0") == 0
    error = db.copy_from("t", data + b"100,k0\n" + data, "FORMAT simd_csv").error
    assert error.context == "COPY t, line 60001"


@pytest.mark.large
def test_memory_does_not_grow_with_the_rows(db, connect):
    db.execute(PARENT + "CREATE UNLOGGED TABLE t (a int REFERENCES p, k int REFERENCES p)")
    piece, peaks = lines((i, i) for i in range(1, 1001)) * 100, []
    for pieces in (5, 50):
        session = connect()
        session.execute("LOAD 'simdcopy'")
        assert session.copy_from("t", [piece] * pieces, "FORMAT simd_csv").count == pieces * 100000
        peaks.append(private_kb(session, peak=True))
    assert peaks[1] - peaks[0] < 10000  # core's queue would take 100 MB more
