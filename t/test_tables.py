"""COPY FROM into every kind of table, compared with built-in COPY."""

import pytest

from harness.tables import (TRIGGERS, agree, both_loops, contents, extension, function, lines,
                            pairs, trial, trigger)

T = "CREATE TABLE t (a int, b text);"
DATA = pairs(40)


@pytest.fixture(autouse=True)
def trigger_functions(db):
    db.execute(TRIGGERS)


NEW_ROWS = "REFERENCING NEW TABLE AS new_rows"
TRIGGER_CASES = {
    "before statement": (trigger("BEFORE", "tell", each="STATEMENT"), "batch"),
    "after statement": (trigger("AFTER", "tell", each="STATEMENT"), "batch"),
    "after row": (trigger("AFTER", "tell"), "batch"),
    "after row when": ("CREATE TRIGGER w AFTER INSERT ON t FOR EACH ROW"
                       " WHEN (NEW.a % 7 = 0 AND NEW.tableoid <> 0 AND NEW.ctid > '(0,9)')"
                       " EXECUTE FUNCTION tell();", "batch"),
    "statement transition": (trigger("AFTER", "tell_new", each="STATEMENT", clauses=NEW_ROWS),
                             "batch"),
    "row transition": (trigger("AFTER", "tell_new", clauses=NEW_ROWS), "batch"),
    "constraint": ("CREATE CONSTRAINT TRIGGER c AFTER INSERT ON t FOR EACH ROW"
                   " EXECUTE FUNCTION tell();", "batch"),
    "replica role": (trigger("AFTER", "tell") + "SET LOCAL session_replication_role = replica;",
                     "batch"),
    "before row": (trigger("BEFORE", "tell"), "row"),
    "before row, not watched": (trigger("BEFORE", "tell") + "ALTER FUNCTION tell SET jit = off",
                                "core"),
    "changes and drops": (function("f", "NEW.b := upper(NEW.b); IF NEW.a % 3 = 0 THEN"
                                   " RETURN NULL; END IF; RETURN NEW;") + trigger("BEFORE", "f"),
                          "batch"),
    "all": ("".join(trigger(when, "tell", each=each) for when in ("BEFORE", "AFTER")
                    for each in ("ROW", "STATEMENT"))
            + trigger("AFTER", "tell_new", each="STATEMENT", clauses=NEW_ROWS), "row"),
}


@pytest.mark.parametrize("name", TRIGGER_CASES)
def test_triggers(db, name):
    setup, method = TRIGGER_CASES[name]
    outcome = agree(db, T + setup, DATA, method)
    assert bool(outcome.notices) == (name not in ("replica role", "changes and drops"))
    if method != "batch":
        agree(db, T + setup, DATA, "row", ours="on_conflict nothing")


@pytest.mark.parametrize("when", ["BEFORE", "AFTER"])
def test_failing_trigger(db, when):
    refuse = function("f", "IF NEW.a = 33 THEN RAISE 'no'; END IF; RETURN NEW;")
    agree(db, T + refuse + trigger(when, "f"), DATA, "batch", error="P0001")


@pytest.mark.parametrize("each, method", [("ROW", "row"), ("STATEMENT", "batch")])
def test_trigger_changes_how_later_values_are_read(db, each, method):
    setup = ("CREATE TABLE t (d date, z timestamptz);"
             + function("f", "SET LOCAL datestyle = dmy; SET LOCAL timezone = 'Asia/Tokyo';"
                        " RETURN NEW;") + trigger("BEFORE", "f", each=each))
    agree(db, setup, b"01/02/2024,2024-03-04 05:06:07\n" * 40, method)


def test_index_function_changes_how_later_values_are_read(db):
    setup = ("CREATE TABLE t (a int, z timestamptz);"
             + function("f", "PERFORM set_config('timezone', 'Asia/Tokyo', true); RETURN $1;",
                        "int", "int", "IMMUTABLE") + "CREATE INDEX ON t (f(a));")
    db.execute(setup + "SET timezone = 'UTC'")
    assert db.copy_from("t", b"1,2024-03-04 05:06:07\n" * 1100, "FORMAT simd_csv").count == 1100
    hours = [hour for hour, in db.rows("SELECT extract(hour FROM z) FROM t")]
    assert hours == sorted(hours) and (hours[0], hours[-1]) == (5, 20)


def test_view(db):
    setup = (T + "CREATE VIEW v AS SELECT b, a FROM t; ALTER VIEW v ALTER a SET DEFAULT 7;"
             + function("f", "INSERT INTO t VALUES (NEW.a, NEW.b); RETURN NEW;")
             + trigger("INSTEAD OF", "f", "v"))
    assert agree(db, setup, DATA, "core", target="v (a, b)").count == 40
    agree(db, setup, b"x\ny\n", "core", target="v (b)")


@pytest.mark.parametrize("kind", ["VIEW t AS SELECT 1 a", "MATERIALIZED VIEW t AS SELECT 1 a",
                                  "SEQUENCE t"])
def test_not_a_table(db, kind):
    agree(db, f"CREATE {kind}", b"1\n", "core", error="42809")


@pytest.mark.parametrize("setup", [
    "CREATE UNLOGGED TABLE t (a int, b text)",
    "CREATE TABLE t (a int, b text) WITH (fillfactor = 10)",
    "CREATE TABLE p (a int CHECK (a > 0)); CREATE TABLE t (b text) INHERITS (p)",
    T + "CREATE TABLE c () INHERITS (t)",
    T + "CREATE RULE r AS ON INSERT TO t DO INSTEAD NOTHING",
    "CREATE TYPE y AS (a int, b text); CREATE TABLE t OF y",
    "CREATE ACCESS METHOD twin TYPE TABLE HANDLER heap_tableam_handler;"
    "CREATE TABLE t (a int, b text) USING twin",
])
def test_kinds_of_heap(db, setup):
    assert len(agree(db, setup, DATA, "batch").rows) == 40


def test_temporary_table(db):
    agree(db, "CREATE TEMP TABLE t (a int PRIMARY KEY, b text)", pairs(1500), "batch",
          look=lambda db: db.rows("SELECT ctid, * FROM t"))


@pytest.mark.parametrize("column, method", [
    ("c int DEFAULT 7", "batch"),
    ("c serial", "batch"),
    ("c bigint GENERATED ALWAYS AS IDENTITY (START 5 INCREMENT 3)", "batch"),
    ("c text DEFAULT repeat('long', 3000)", "batch"),
    ("c bool DEFAULT now() = transaction_timestamp()", "batch"),
    ("c int[] DEFAULT array_fill(1, '{3}') NOT NULL", "batch"),
    ("c seven", "batch"),
    ("c required", "batch"),
    ("c text GENERATED ALWAYS AS (b || a) STORED", "batch"),
    ("c serial, d int GENERATED ALWAYS AS (a + c) STORED CHECK (d > 0)", "batch"),
    ("c bool DEFAULT random() < 2", "batch"),
    ("c int DEFAULT rows_so_far()", "core"),
])
def test_columns_left_out(db, column, method):
    setup = ("CREATE DOMAIN seven int DEFAULT 7; CREATE DOMAIN required int NOT NULL;"
             + function("rows_so_far", "RETURN (SELECT count(*) FROM t);", "int")
             + f"CREATE TABLE t (a int, {column}, b text);")
    agree(db, setup, DATA, method, target="t (a, b)")
    if method == "core":
        agree(db, setup, DATA, "row", target="t (a, b)", ours="on_conflict nothing")


@both_loops
def test_failing_default(db, force, method):
    setup = "CREATE SEQUENCE s MAXVALUE 30; CREATE TABLE t (a int, b text, c int DEFAULT" \
        " nextval('s'));"
    agree(db, setup + force, DATA, method, target="t (a, b)", error="2200H")


@both_loops
def test_default_marker(db, pg_version, force, method):
    setup = "CREATE TABLE t (a serial, b text DEFAULT 'none', c int);" + force
    data = b"D,x,1\n9,D,2\nD,\"D\",3\n"
    if pg_version >= 16:
        agree(db, setup, data, method, "DEFAULT 'D'")
        agree(db, setup, data + b"1,x,D\n", method, "DEFAULT 'D'", error="22P04")
    db.execute(setup)
    assert db.copy_from("t", data, "FORMAT simd_csv, DEFAULT 'D'").count == 3
    assert db.rows("TABLE t") == [(1, "x", 1), (9, "none", 2), (2, "D", 3)]


def test_identity_takes_given_values(db):
    agree(db, "CREATE TABLE t (a int GENERATED ALWAYS AS IDENTITY, b text)", DATA, "batch")


@both_loops
@pytest.mark.parametrize("kind", ["STORED", "VIRTUAL"])
@pytest.mark.parametrize("rest, error", [
    ("(a * 2) {}", None), ("(a * 2) {} CHECK (g < 70)", "23514"),
    ("(nullif(a, 33)) {} NOT NULL", "23502")])
def test_generated_columns(db, pg_version, force, method, kind, rest, error):
    if kind == "VIRTUAL" and pg_version < 18:
        pytest.skip("virtual columns are new in 18")
    setup = f"CREATE TABLE t (a int, g int GENERATED ALWAYS AS {rest.format(kind)}, b text);"
    agree(db, setup + force, DATA, method, error=error)


@both_loops
def test_dropped_and_added_columns(db, force, method):
    setup = ("CREATE TABLE t (x text, a int, y float8 NOT NULL, z int DEFAULT 1);"
             "INSERT INTO t VALUES ('x', 0, 0, 0); ALTER TABLE t DROP x, DROP y, DROP z,"
             " ADD b text DEFAULT 'old', ADD c int DEFAULT 5;" + force)
    agree(db, setup, b"1,x,2\n,,\n", method)
    agree(db, setup, DATA, method, target="t (a, b)")


@both_loops
def test_column_list_in_another_order(db, force, method):
    setup = "CREATE TABLE t (a int2, b text, c int8, d bool, e numeric);" + force
    agree(db, setup, lines((f"{i}.5", i, f"v{i}", None if i % 3 else i) for i in range(40)),
          method, target="t (e, c, b, a)")
    # The first bad field is reported, not the first bad column.
    agree(db, setup, b"x,y,z,w\n", method, target="t (e, c, b, a)", error="22P02")


@both_loops
def test_only_dropped_or_generated_columns(db, force, method):
    setup = "CREATE TABLE t (a int, g int GENERATED ALWAYS AS (1) STORED); ALTER TABLE t DROP a;"
    assert agree(db, setup + force, b"\n\n\n", method).count == 3
    agree(db, setup + force, b"\nx\n", method, error="22P04")


def test_no_columns(db):
    db.execute("CREATE TABLE t ()")
    outcome = db.compare_from("t", b"\n\n", "csv", handled=False)
    assert (outcome.count, outcome.report.reason) == (2, "the table has no columns")


@both_loops
@pytest.mark.parametrize("line, error", [(b"5,abc", None), (b"0,abc", "23514"), (b",abc", "23502"),
                                         (b"5,abcd", "22001"), (b"5,", "23514")])
def test_domains(db, force, method, line, error):
    setup = ("CREATE DOMAIN positive int NOT NULL CHECK (VALUE > 0); CREATE DOMAIN same positive;"
             "CREATE DOMAIN short varchar(3) CHECK (VALUE IS NOT NULL);"
             "CREATE TABLE t (a same, b short);")
    agree(db, setup + force, b"1,a\n" + line + b"\n", method, error=error)


@pytest.mark.parametrize("where, method", [
    ("a % 3 = 0", "batch"), ("false", "batch"), ("true", "batch"), ("NULL", "batch"),
    ("t::text LIKE '%2%' AND b > 'v2'", "batch"), ("c > 20", "batch"),
    ("a > random() * 0 + 20", "batch")])
def test_where(db, where, method):
    outcome = agree(db, "CREATE TABLE t (a int, b text, c serial)", DATA, method,
                    target="t (a, b)", where=where)
    assert outcome.report.skipped == 40 - outcome.count


@both_loops
def test_where_with_a_negated_operator(db, force, method):
    """Older minor releases fail on this themselves, so core gets the operator's negator."""
    setup = T + force
    expected = trial(db, setup, "t", DATA, "FORMAT csv", where="a <= 20")
    actual = trial(db, setup, "t", DATA, "FORMAT simd_csv", where="random() < 2 AND NOT (a > 20)")
    assert (actual.error, actual.rows) == (None, expected.rows)
    assert actual.report.insert_method == method and 0 < actual.count < 40


@both_loops
def test_where_comes_before_constraints(db, force, method):
    setup = "CREATE TABLE t (a int CHECK (a < 9), b text);" + force
    agree(db, setup, DATA, method, where="a < 9")
    agree(db, setup, DATA, method, where="1 / (a - 5) = 0", error="22012")


@pytest.mark.parametrize("where", [
    "g > 0", "t IS NOT NULL", "a IN (SELECT 1)", "count(*) > 0", "a", "a = $1", "nothing",
    "generate_series(1, 2) = 1", "1 / 0 = 1", "tableoid <> 0", "xmin = 0", "ctid IS NULL"])
def test_where_that_core_may_refuse(db, where):
    db.execute("CREATE TABLE t (a int, g int GENERATED ALWAYS AS (a) STORED)")
    db.compare_from("t", b"1\n", "csv", where=where, handled=False)


@pytest.mark.parametrize("columns, error", [("a, a", "42701"), ("x", "42703"), ("g", "42P10"),
                                            ("ctid", "42703")])
def test_bad_column_list(db, columns, error):
    db.execute("CREATE TABLE t (a int, g int GENERATED ALWAYS AS (a) STORED)")
    assert db.compare_from("t", b"", "csv", columns=columns).error.sqlstate == error


ROWS = pairs(2100).splitlines(keepends=True)


@both_loops
@pytest.mark.parametrize("changes, error", [
    ({0: b",x\n"}, "23502"),
    ({1000: b"-1," + "é".encode() * 200 + b"\n"}, "23514"),
    ({999: b"1,twin\n"}, "23505"),
    ({2099: b"1,twin"}, "23505"),
    ({3: b'9001,"two\nlines"\n', 1500: b"1,twin\n"}, "23505"),
    ({1: b"1,twin\n"}, "23505"),
    ({1200: b"x,y\n"}, "22P02"),
    ({1200: b"1,2,3\n"}, "22P04"),
    ({1200: b"9001,\xff\n"}, "22021"),
    ({1200: b"9001,a\rb\n"}, "22P04"),
], ids=range(10))
def test_errors_name_the_same_line(db, force, method, changes, error):
    data = b"".join(changes.get(i, line) for i, line in enumerate(ROWS))
    agree(db, "CREATE TABLE t (a int PRIMARY KEY CHECK (a > 0), b text);" + force, data, method,
          error=error)


@pytest.mark.parametrize("force, method", [("", "batch"), (
    "CREATE TABLE z PARTITION OF t FOR VALUES IN (0);" + trigger("BEFORE", "pass", "z"), "core")],
    ids=["batch", "core"])
@pytest.mark.parametrize("width", [10, 30000])
def test_duplicate_among_buffered_rows_names_its_line(db, force, method, width):
    setup = ("CREATE TABLE t (a int UNIQUE, b text) PARTITION BY LIST (a);"
             "CREATE TABLE d PARTITION OF t DEFAULT;" + force)
    agree(db, setup, lines((a, "x" * width) for a in (1, 1, 2, 3)), method, error="23505")


def test_row_too_big(db):
    setup = T + "ALTER TABLE t ALTER b SET STORAGE PLAIN"
    db.execute(setup)
    data = b"1,a\n2," + b"x" * 9000 + b"\n"
    expected, actual = (db.copy_from("t", data, f"FORMAT {f}").error for f in ("csv", "simd_csv"))
    assert actual[:4] == expected[:4] and actual.sqlstate == "54000"
    assert actual.context == "COPY t, line 2"


@pytest.mark.parametrize("via", ["stdin", "file", "program"])
@pytest.mark.parametrize("format, options, data, error", [
    ("csv", "HEADER", b"x\n1,a\n", None),
    ("csv", "HEADER MATCH", b"a,b\n1,a\n", None),
    ("csv", "HEADER MATCH", b"a,c\n1,a\n", "22P04"),
    ("csv", "ENCODING 'LATIN1'", b"1,\xe9\n", None),
    ("csv", "ENCODING 'WIN1252'", b"1,a\n2,\x81\n", "22P05"),
    ("csv", "FORCE_NULL (b), FORCE_NOT_NULL (a), NULL '0'", b'0,"0"\r\n1,0\r\n', None),
    ("csv", "", b'1,"a\n', "22P04"),
    ("csv", "", b"", None),
    ("text", "", b"1\ta\n2\t\\N\n\\.\nnot a row\n", None),
    ("text", "", b"1\ta\r2\t\\n", None),
    ("text", "", b"1\ta\n\n", "22P02"),
], ids=range(11))
def test_reading_for_cores_loop(db, via, format, options, data, error):
    """Before 18 this disguises core's own state, which must not disturb our reader."""
    setup = T + trigger("BEFORE", "tell") + "ALTER FUNCTION tell SET jit = off"
    agree(db, setup, data, "core", options, format=format, error=error,
          via=via, ours="strict" if data.endswith(b"\n\n") else "")


@pytest.mark.parametrize("outer, traits, method", [
    ("BEFORE", "SET jit = off", "core"), ("BEFORE", "", "row"), ("AFTER", "", "batch")])
@pytest.mark.parametrize("inner", ["", trigger("BEFORE", "pass", "u")], ids=["batch", "core"])
def test_nested_copy(db, outer, traits, method, inner):
    good, bad = db.file(pairs(3)), db.file(b"1,a\nx,b\n")
    body = f"""COPY u FROM '{good}' (FORMAT simd_csv);
        BEGIN COPY u FROM '{bad}' (FORMAT simd_csv);
        EXCEPTION WHEN data_exception THEN RAISE NOTICE '%', SQLERRM; END;
        COPY u FROM '{good}' (FORMAT csv); RETURN NEW;"""
    setup = (T + "CREATE TABLE u (LIKE t);" + inner + function("f", body, traits=traits)
             + trigger(outer, "f"))
    assert len(agree(db, setup, pairs(8), method).rows) == 8 + 8 * 6


def test_copy_nested_in_a_check_while_rows_are_buffered(db):
    body = f"COPY u FROM '{db.file(pairs(2))}' (FORMAT simd_csv); RETURN true;"
    setup = (function("f", body, "bool", "int") + "CREATE TABLE u (a int, b text);"
             "CREATE TABLE t (a int CHECK (f(a)), b text);")
    assert len(agree(db, setup, DATA, "batch").rows) == 120


def test_table_cannot_be_altered_under_the_load(db):
    agree(db, T + function("f", "TRUNCATE t; RETURN NEW;") + trigger("AFTER", "f"), DATA, "batch",
          error="55006")


def test_cached_plans(db):
    statement = f"COPY t (a, b) FROM '{db.file(DATA)}' (FORMAT simd_csv, parallel 1) WHERE a > 30"
    db.execute(T + function("f", f"{statement}; GET DIAGNOSTICS n = ROW_COUNT;", "bigint", "OUT n"
                            " bigint") + f"CREATE PROCEDURE p() LANGUAGE sql AS $${statement}$$")
    db.conn.pgconn.prepare(b"load", statement.encode())
    for change in ("ADD c int DEFAULT 1", "ALTER a TYPE numeric", "DROP c"):
        assert db.value("SELECT f() + f()") == 20
        db.execute("CALL p()")
        assert db.conn.pgconn.exec_prepared(b"load", []).command_tuples == 10
        assert db.last_copy().insert_method == "batch"
        db.execute(f"ALTER TABLE t {change}")
    assert db.value("SELECT count(*) FROM t") == 120


def test_later_commands_see_the_rows(db):
    db.execute(T + function("f", f"COPY t FROM '{db.file(DATA)}' (FORMAT simd_csv);"
                            " RETURN (SELECT count(*) FROM t);", "int"))
    with db.conn.transaction():
        db.execute("DECLARE earlier CURSOR FOR TABLE t")
        assert db.value("SELECT f()") == 40
        assert db.rows("FETCH ALL earlier") == []


PARENT = "CREATE TABLE t (a int, b text) PARTITION BY RANGE (a);"
LOW = "CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (20);"
REST = "CREATE TABLE rest PARTITION OF t DEFAULT;"
TURNED = ("CREATE TABLE rest (x int, b text, a int); ALTER TABLE rest DROP x;"
          "ALTER TABLE t ATTACH PARTITION rest DEFAULT;")
NESTED = ("CREATE TABLE mid (b text, a int) PARTITION BY HASH (b);"
          "CREATE TABLE m0 PARTITION OF mid FOR VALUES WITH (MODULUS 2, REMAINDER 0);"
          "CREATE TABLE m1 (a int, b text);"
          "ALTER TABLE mid ATTACH PARTITION m1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);"
          "ALTER TABLE t ATTACH PARTITION mid FOR VALUES FROM (20) TO (99);")
MOVE = function("move", "NEW.a := NEW.a + 5; RETURN NEW;")
TRANSITION = trigger("AFTER", "tell_new", each="STATEMENT", clauses=NEW_ROWS)
MIXED = lines((i * 7 % 40, f"v{i}") for i in range(40))

PARTITION_CASES = {
    "default": (LOW + REST, "batch", None),
    "other column order": (LOW + TURNED + "CREATE INDEX ON t (b);", "batch", None),
    "nested": (LOW + NESTED, "batch", None),
    "none fits": (LOW, "batch", "23514"),
    "none at all": ("", "batch", "23514"),
    "leaf check": (LOW + TURNED + "ALTER TABLE rest ADD CHECK (a <> 33);", "batch", "23514"),
    "leaf unique": (LOW + TURNED + "CREATE UNIQUE INDEX ON rest ((a / 2));", "batch", "23505"),
    "after row": (LOW + TURNED + trigger("AFTER", "tell"), "batch", None),
    "leaf statement": (LOW + REST + trigger("BEFORE", "tell", "low", "STATEMENT"), "batch", None),
    "leaf before row": (LOW + TURNED + trigger("BEFORE", "tell", "rest"), "row", None),
    "root before row": (LOW + NESTED + trigger("BEFORE", "tell"), "row", None),
    "trigger moves row": (LOW + REST + MOVE + trigger("BEFORE", "move", "low"), "batch", "23514"),
    "transition": (LOW + TURNED + TRANSITION, "batch", None),
    "leaf that is not watched": (LOW + TURNED + trigger("BEFORE", "pass", "rest") + TRANSITION,
                                 "core", None),
    "transition of changed rows": (LOW + TURNED + MOVE + trigger("BEFORE", "move", "rest")
                                   + TRANSITION, "batch", None),
}


@pytest.mark.parametrize("name", PARTITION_CASES)
def test_partitions(db, name):
    setup, method, error = PARTITION_CASES[name]
    agree(db, PARENT + setup, MIXED, method, error=error, any_order=name == "after row")
    if method != "batch" or TRANSITION in setup:
        agree(db, PARENT + setup, MIXED, "row", error=error, ours="on_conflict nothing")


def test_leaf_not_null(db):
    setup = PARENT + LOW + TURNED + "ALTER TABLE rest ALTER b SET NOT NULL"
    agree(db, setup, b"1,\n30,x\n31,\n", "batch", error="23502")


@pytest.mark.parametrize("target", ["low", "mid (a, b)", "m1"])
def test_loading_a_partition_directly(db, target):
    agree(db, PARENT + LOW + NESTED, MIXED, "batch", target=target, error="23514")
    agree(db, PARENT + LOW + NESTED, MIXED, "batch", target=target,
          where="a < 20" if target == "low" else
          "a >= 20 AND satisfies_hash_partition('mid'::regclass, 2, 1, b)")


def test_partitions_with_defaults_and_generated_columns(db):
    setup = ("CREATE TABLE t (a int, b text, s serial, g text GENERATED ALWAYS AS (b || s) STORED)"
             " PARTITION BY RANGE ((a + 1));" + LOW + REST
             + "ALTER TABLE low ALTER s SET DEFAULT 0")
    agree(db, setup, MIXED, "batch", target="t (a, b)")


def test_more_partitions_than_buffers(db):
    setup = "CREATE TABLE t (a int, b varchar(99)) PARTITION BY LIST (a);" + "".join(
        f"CREATE TABLE p{i} PARTITION OF t FOR VALUES IN ({i});" for i in range(40))
    data = lines((i * i % 41 % 40 if i % 500 < 250 else i % 40, "x" * (i % 90))
                 for i in range(4000))
    agree(db, setup, data, "batch")


def test_only_partitions_that_get_rows_are_locked(db, connect):
    db.execute(PARENT + LOW + REST + "SET lock_timeout = '5s'")
    connect().execute("BEGIN; LOCK rest")
    assert db.copy_from("t", b"1,a\n", "FORMAT simd_csv").count == 1


@pytest.fixture
def remote(db):
    """The clause for a foreign table that writes to the table "far" of this cluster."""
    extension(db, "postgres_fdw")
    schema = db.value("SELECT current_schema()")
    db.execute(f"""CREATE TABLE far (a int CHECK (a <> 99), b text);
        CREATE SERVER {schema} FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host '{db.cluster.directory}', port '{db.cluster.port}', dbname 'postgres');
        CREATE USER MAPPING FOR postgres SERVER {schema} OPTIONS (user 'postgres')""")
    return f"SERVER {schema} OPTIONS (table_name 'far', batch_size '{{}}');"


def through_the_wrapper(db):
    return db.rows("TABLE t") + contents(db)


@pytest.mark.parametrize("batch_size", [1, 7])
def test_foreign_table(db, remote, batch_size):
    setup = "CREATE FOREIGN TABLE t (a int, b text)" + remote.format(batch_size)
    assert len(agree(db, setup, DATA, "core", look=through_the_wrapper).rows) == 40
    agree(db, setup, b"1,a\n99,b\n3,c\n", "core", error="23514")


@pytest.mark.parametrize("batch_size", [1, 7])
def test_foreign_partition(db, remote, batch_size):
    setup = (PARENT + LOW + "CREATE FOREIGN TABLE rest PARTITION OF t DEFAULT "
             + remote.format(batch_size))
    agree(db, setup, MIXED, "core", look=through_the_wrapper)

    db.execute(setup)
    outcome = db.copy_from("t", MIXED + b"x,y\n", "FORMAT simd_csv, rejects_table 'r'")
    assert (outcome.count, db.last_copy().insert_method) == (40, "row")
    assert db.value("SELECT count(*) FROM far") == 20
    for target in ("t", "rest"):
        error = db.copy_from(target, MIXED, "FORMAT simd_csv, on_conflict nothing").error
        assert (error.sqlstate, '"rest"' in error.message) == ("0A000", True)
