"""Loads that keep their batches where built-in COPY goes row by row, since no code can tell."""

import re

import pytest

from harness import Session
from harness.tables import (TRIGGERS, agree, amcheck, extension, function, lines, pairs, trial,
                            trigger)
from pgsandbox import ROOT

T = "CREATE TABLE t (a int PRIMARY KEY, b text, n bigint); CREATE INDEX ON t (b);"
DATA = pairs(300)
COLUMNS = "t (a, b)"
WATCHED = re.compile(r"simdcopy watched the triggers of (\d+) rows, of which (\d+) could see .*")


@pytest.fixture(autouse=True)
def functions(db):
    """Each of these counts the rows of t, whatever its label promises, and by way of an index."""
    count = "RETURN (SELECT count(*) FROM t WHERE b > '');"
    db.execute(TRIGGERS + "SET enable_seqscan = off; SET check_function_bodies = off;"
               + function("counted", count, "bigint")
               + function("stable_count", count, "bigint", traits="STABLE")
               + function("immutable_count", count, "bigint", "int", "IMMUTABLE")
               + function("nested_count", "RETURN counted();", "bigint", traits="STABLE")
               + function("tells", "RAISE NOTICE '%', counted(); RETURN true;", "bool", "int")
               + "CREATE FUNCTION sql_count() RETURNS bigint LANGUAGE sql AS 'SELECT counted()';"
               "CREATE FUNCTION twice(int) RETURNS int LANGUAGE sql AS 'SELECT $1 * 2';")


def reveals(db, setup, data=DATA, options=""):
    """For how many rows did a trigger end the batch?"""
    outcome = trial(db, setup + "; SET LOCAL client_min_messages = debug1", COLUMNS, data,
                    "FORMAT simd_csv" + options)
    found, = filter(None, (WATCHED.fullmatch(notice.message) for notice in outcome.notices))
    assert not outcome.error and int(found[1]) == data.count(b"\n")
    return int(found[2])


@pytest.mark.parametrize("default, method", [
    ("(random() * 1e9)::int8", "batch"), ("length(gen_random_uuid()::text)", "batch"),
    ("(clock_timestamp() >= now())::int", "batch"), ("nextval('s') + currval('s')", "batch"),
    ("twice((random() * 9)::int)", "batch"), ("counted()", "core"), ("sql_count()", "core"),
    ("random() * 0 + nested_count()", "core"), ("pg_relation_size('s') * 0", "core"),
    ("numnode(ts_rewrite('a', 'SELECT ''a''::tsquery, counted()::text::tsquery'))", "core")])
def test_defaults(db, default, method):
    setup = f"{T} CREATE SEQUENCE s; SELECT setseed(0.5); ALTER TABLE t ALTER n SET DEFAULT "
    agree(db, setup + default, DATA, method, target=COLUMNS)


@pytest.mark.parametrize("name, default", [
    ("uuid-ossp", "uuid_generate_v4()"), ("pgcrypto", "public.gen_random_uuid()"),
    (None, "uuidv7()"), (None, "uuidv4()")])
def test_generated_keys(db, pg_version, name, default):
    if not (db.rows("SELECT FROM pg_available_extensions WHERE name = %s", (name,)) if name
            else pg_version >= 18):
        pytest.skip(f"the server lacks {default}")
    if name:
        extension(db, f'"{name}"')
    db.execute(f"CREATE TABLE t (id uuid PRIMARY KEY DEFAULT {default}, a int, b text)")
    db.set("simdcopy.accelerate", "on")
    assert db.copy_from(COLUMNS, DATA, "FORMAT csv").count == 300
    assert db.last_copy().insert_method == "batch"
    amcheck(db)


def test_random_uuids_are_random_but_for_their_version_and_variant(db):
    db.execute("CREATE TABLE t (a int, b text, u uuid DEFAULT gen_random_uuid(),"
               " v uuid DEFAULT gen_random_uuid())")
    assert db.copy_from(COLUMNS, pairs(1000), "FORMAT simd_csv").count == 1000
    values = [value.int for row in db.rows("SELECT u, v FROM t") for value in row]
    ones = [sum(value >> bit & 1 for value in values) for bit in range(128)]
    assert len(set(values)) == 2000
    assert {bit: n for bit, n in enumerate(ones) if not 700 < n < 1300} == \
        {62: 0, 63: 2000, 76: 0, 77: 0, 78: 2000, 79: 0}


@pytest.mark.parametrize("expression, method", [("random() < 2", "batch"),
                                                ("counted() < 100", "core")])
def test_where_and_transform(db, expression, method):
    agree(db, T, DATA, method, target=COLUMNS, where=expression)
    outcome = trial(db, T, COLUMNS, DATA, f"FORMAT simd_csv, transform 'b = ({expression})::text'",
                    look=lambda db: db.value("SELECT count(*) FROM t WHERE b = 'true'"))
    assert (outcome.report.insert_method, outcome.rows) == \
        (method, 300 if method == "batch" else 100)


@pytest.mark.parametrize("setup", [
    "ALTER TABLE t ADD CHECK (tells(a))",
    "CREATE DOMAIN d AS int CHECK (tells(VALUE)); CREATE DOMAIN e AS d;"
    "ALTER TABLE t ALTER a TYPE e",
    "CREATE TRIGGER w AFTER INSERT ON t FOR EACH ROW WHEN (tells(NEW.a)) EXECUTE FUNCTION pass()",
], ids=["check", "domain", "when"])
def test_other_code_must_be_blind_too(db, setup):
    assert len(agree(db, T + "ALTER TABLE t ALTER n SET DEFAULT random() * 0;" + setup, pairs(40),
                     "core", target=COLUMNS).notices) == 40


def before(body, traits="", declare=""):
    return (f"CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql {traits} AS $f$"
            f" DECLARE {declare} BEGIN {body} RETURN NEW; END $f$;" + trigger("BEFORE", "f"))


BLIND = {
    "assignment": before("NEW.n := extract(year FROM now()); NEW.b = upper(NEW.b);"),
    "dropped rows": before("IF NEW.a % 3 = 0 THEN RETURN NULL; END IF;"),
    "branches never reached": before("IF TG_OP = 'INSERT' THEN NEW.n := 1;"
                                     " ELSIF TG_OP = 'UPDATE' THEN NEW.n := counted(); END IF;"),
    "case": before("CASE TG_OP WHEN 'INSERT' THEN NEW.n := 1; WHEN 'UPDATE' THEN NULL; END CASE;"),
    "variables": before("x := x + 1; NEW.n := x;", declare="x numeric := NEW.a; r record;"),
    "whole row": before("NEW.b := to_jsonb(NEW);"),
    "definer": before("NEW.n := 1;", "SECURITY DEFINER SET search_path = ''"),
    "validation": before("IF NEW.a < 0 THEN RAISE 'negative'; END IF;"),
    "two triggers": before("NEW.n := 1;") + function("g", "NEW.n := NEW.n + 1; RETURN NEW;")
    + trigger("BEFORE", "g"),
}


@pytest.mark.parametrize("name", BLIND)
def test_blind_triggers(db, name):
    agree(db, T + BLIND[name], DATA, "batch", target=COLUMNS)
    assert reveals(db, T + BLIND[name]) == 0


def test_an_inlined_function_is_blind_once_it_is_planned(db):
    assert reveals(db, T + before("NEW.n := twice(NEW.a);")) == 1


def test_a_trigger_in_c(db):
    setup = T + ("ALTER TABLE t ADD v tsvector; CREATE TRIGGER v BEFORE INSERT ON t FOR EACH ROW"
                 " EXECUTE FUNCTION tsvector_update_trigger(v, 'pg_catalog.simple', b)")
    agree(db, setup, DATA, "batch", target=COLUMNS)


SEEING = {
    "query": "SELECT count(*) INTO NEW.n FROM t WHERE b > '';",
    "subquery": "NEW.n := (SELECT count(*) FROM t);",
    "from": "NEW.n := count(*) FROM t;",
    "dynamic": "EXECUTE 'SELECT count(*) FROM t' INTO NEW.n;",
    "nested": "NEW.n := counted();",
    "stable": "NEW.n := stable_count();",
    "immutable": "NEW.n := immutable_count(NEW.a);",
    "sql": "NEW.n := sql_count();",
    "built-in": "NEW.b := ts_rewrite('a',"
                " 'SELECT ''a''::tsquery, count(*)::text::tsquery FROM t');",
    "elsif": "IF NEW.a < 0 THEN NULL; ELSIF counted() % 7 = 0 THEN NEW.n := 7; END IF;",
    "declaration": "DECLARE x int8 := counted(); BEGIN NEW.n := x; END;",
    "domain": "DECLARE x told; BEGIN NULL; END;",
    "cast": "DECLARE x int8 := 'one'::mood; BEGIN NEW.n := x; END;",
    "cast to json": "NEW.b := to_json('one'::mood);",
    "exception": "BEGIN NEW.n := counted(); NEW.n := 1 / 0;"
                 " EXCEPTION WHEN division_by_zero THEN NEW.n := NEW.n + counted(); END;",
    "deletion": "DELETE FROM t WHERE a = NEW.a - 1;",
}
TYPES = ("CREATE DOMAIN told AS int CHECK (tells(VALUE)); CREATE TYPE mood AS ENUM ('one');"
         + function("as_int", "RETURN counted();", "int8", "mood")
         + function("as_json", "RETURN counted()::text;", "json", "mood")
         + "CREATE CAST (mood AS int8) WITH FUNCTION as_int AS ASSIGNMENT;"
         "CREATE CAST (mood AS json) WITH FUNCTION as_json;")


@pytest.mark.parametrize("name", SEEING)
def test_a_rare_branch_sees_every_earlier_row(db, name):
    setup = T + TYPES + before(f"IF NEW.a % 99 = 0 THEN {SEEING[name]} END IF;")
    agree(db, setup, DATA, "batch", target=COLUMNS)
    assert reveals(db, setup) == 3


def test_a_trigger_that_always_looks(db):
    agree(db, T + before("NEW.n := counted();"), DATA, "row", target=COLUMNS)


def test_a_branch_that_makes_no_sense_for_this_table(db):
    setup = T + before("IF NEW.a > 0 THEN NULL; ELSIF NEW.absent THEN NULL; END IF;")
    agree(db, setup, DATA, "row", target=COLUMNS)


@pytest.mark.parametrize("change", [
    "CREATE OR REPLACE FUNCTION twice(int) RETURNS int LANGUAGE sql AS 'SELECT counted()::int';",
    "PERFORM set_config('search_path', 'other, ' || current_schema(), true);"],
    ids=["function", "search_path"])
def test_a_proof_ends_with_what_it_rests_on(db, change):
    schema = db.value("SELECT current_schema()")
    setup = (T + "CREATE SCHEMA other; CREATE FUNCTION other.twice(int) RETURNS int LANGUAGE sql"
             " AS 'SELECT counted()::int';"
             + before(f"NEW.n := twice(NEW.a); IF NEW.a = 200 THEN {change} END IF;"))
    outcome = agree(db, setup, DATA, "batch", target=COLUMNS,
                    look=lambda db: db.rows(f"SELECT n FROM {schema}.t ORDER BY a"))
    assert outcome.rows[199:202] == [(400,), (200,), (201,)]


def test_earlier_rows_go_in_as_the_load_and_not_as_the_trigger(db):
    role = db.value("SELECT current_schema()") + "_loader"
    setup = (T + function("who", "RAISE NOTICE '%', current_user; RETURN twice($1);", "int", "int",
                          "IMMUTABLE") + "CREATE INDEX ON t (who(a));"
             "CREATE TRIGGER w AFTER INSERT ON t FOR EACH ROW WHEN (current_user = 'postgres')"
             " EXECUTE FUNCTION tell();"
             + before("IF NEW.a = 20 THEN PERFORM 1; END IF;",
                      "SECURITY DEFINER SET search_path = ''")
             + f"CREATE ROLE {role}; GRANT ALL ON t TO {role}; SET LOCAL ROLE {role}")
    outcome = trial(db, setup, COLUMNS, pairs(40), "FORMAT simd_csv")
    assert (outcome.count, outcome.report.insert_method) == (40, "batch")
    assert [notice.message for notice in outcome.notices] == [role] * 40


def test_a_condition_on_the_depth_of_triggers(db):
    setup = (T + before("IF NEW.a = 20 THEN PERFORM 1; END IF;") + "CREATE TRIGGER w AFTER INSERT"
             " ON t FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION tell()")
    assert len(agree(db, setup, pairs(40), "core", target=COLUMNS).notices) == 40


def test_an_earlier_rows_error_is_not_the_triggers_to_catch(db):
    setup = T + before("IF NEW.a = 200 THEN BEGIN PERFORM counted();"
                       " EXCEPTION WHEN OTHERS THEN NULL; END; END IF;")
    outcome = trial(db, setup, COLUMNS, pairs(100) + DATA, "FORMAT simd_csv")
    assert (outcome.error.sqlstate, outcome.error.context) == ("23505", "COPY t, line 101")


def test_a_failed_trigger_leaves_no_watch_behind(db):
    setup = T + before("NEW.n := 1 / (NEW.a - 200);")
    agree(db, setup, DATA, "batch", target=COLUMNS, error="22012")
    db.execute("DO 'BEGIN PERFORM 1; END'")


def test_another_plugin_hears_all_that_it_would(server, db):
    server.install(ROOT / "t/modules/plugin", "plugin", "COPT=-Werror")
    db.execute("LOAD 'simdcopy_plugin'")
    setup = T + before("NEW.n := 0; IF NEW.a = 3 THEN NEW.n := counted(); END IF;")
    assert len(agree(db, setup, pairs(5), "batch", target=COLUMNS).notices) > 50


def test_a_duplicate_is_found_as_early_as_by_core_where_rows_are_decoded(new_cluster):
    """A subscriber may be sent every row that reaches the heap, before it hears of the abort."""
    def stored(columns, format):
        with db.conn.transaction(force_rollback=True):
            db.execute(f"CREATE TABLE t (a int PRIMARY KEY, b text, {columns}); SAVEPOINT s")
            data = lines((i or 1, "x" * 500) for i in range(2000))
            assert db.copy_from(COLUMNS, data, f"FORMAT {format}").error.sqlstate == "23505"
            db.execute("ROLLBACK TO s")
            return db.value("SELECT pg_stat_get_xact_tuples_inserted('t'::regclass)")

    with Session(new_cluster({"wal_level": "logical"})) as db:
        db.execute("CREATE EXTENSION simdcopy")
        for columns in ("c int", "c uuid DEFAULT gen_random_uuid()"):
            assert 2 <= stored(columns, "simd_csv") <= stored(columns, "csv")
            assert db.last_copy().insert_method == "batch"


@pytest.mark.parametrize("body, held", [
    ("", True), ("IF NEW.a = 150 THEN PERFORM 1; END IF;", False)])
def test_upserts(db, body, held):
    setup = (T + "INSERT INTO t SELECT generate_series(1, 300, 2);"
             + function("f", body + "NEW.n := pg_trigger_depth() + length(TG_OP); RETURN NEW;")
             + "CREATE TRIGGER f BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f()")
    outcome = trial(db, setup, COLUMNS, DATA, "FORMAT simd_csv, on_conflict update",
                    look=lambda db: db.rows("SELECT n, count(b) FROM t GROUP BY n"))
    assert outcome.rows == [(7, 300)]
    assert reveals(db, setup, options=", on_conflict update") == (1 if held else 300)


PARTITIONS = """
    CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p SELECT generate_series(0, 99);
    CREATE TABLE t (a int REFERENCES p, b text, n bigint {0}) PARTITION BY HASH (a);
    CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE t1 (n bigint {0}, b text, a int);
    ALTER TABLE t ATTACH PARTITION t1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);"""
TRANSITION = trigger("AFTER", "tell_new", each="STATEMENT",
                     clauses="REFERENCING NEW TABLE new_rows")
MIXED = lines((i * i % 97, f"v{i}") for i in range(1500))


@pytest.mark.parametrize("setup, method", [
    (PARTITIONS.format(""), "batch"),
    (PARTITIONS.format("") + before("NEW.n := NEW.a; IF NEW.a = 9 THEN RETURN NULL; END IF;"),
     "batch"),
    (PARTITIONS.format("") + "ALTER TABLE t1 ADD CHECK (a <> 1 OR tells(a));", "row"),
    (PARTITIONS.format("GENERATED ALWAYS AS (a + 1) STORED"), "row"),
], ids=["plain", "changed rows", "a partition that sees", "generated"])
def test_transition_tables_have_cores_rows_in_cores_order(db, setup, method):
    assert agree(db, setup + TRANSITION, MIXED, method, target=COLUMNS).notices


def test_after_triggers_of_partitions_fire_in_the_order_of_the_input(db):
    setup = PARTITIONS.format("DEFAULT random() * 0") + trigger("AFTER", "tell")
    assert len(agree(db, setup, pairs(60), "batch", target=COLUMNS).notices) == 60


def test_function_in_a_triggers_condition_is_not_taken_for_the_trigger(db):
    setup = (T + "CREATE TYPE place AS (zip text); ALTER TABLE t ADD p place;"
             + function("odd", "p.zip := trim(p.zip); RETURN p.zip IS NULL;", "bool", "p place",
                        "IMMUTABLE")
             + function("mark", "NEW.b := 'z'; RETURN NEW;")
             + "CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW WHEN (odd(NEW.p))"
             " EXECUTE FUNCTION mark()")
    agree(db, setup, DATA, "core", target=COLUMNS)


@pytest.mark.parametrize("options", ["", ", rejects_table r"])
def test_literal_that_runs_a_domains_check(db, options):
    setup = (T + function("fine", "RETURN $1 <> '';", "bool", "text", "IMMUTABLE")
             + "CREATE DOMAIN tag AS text CHECK (fine(VALUE)); ALTER TABLE t ADD tags tag[];"
             + function("mark", "IF NEW.tags = '{a}' THEN NEW.b := 'z'; END IF; RETURN NEW;")
             + trigger("BEFORE", "mark"))
    assert reveals(db, setup, options=options) > 0
