"""Bad rows that do not stop a load: rejects_table, ON_ERROR, REJECT_LIMIT, LOG_VERBOSITY."""

import gzip
import random

import pytest

from harness.tables import (BEFORE, KEEPS_FREED_MEMORY, TRIGGERS, agree, amcheck, both_loops,
                            function, in_background, lines, pairs, private_kb, trial, trigger,
                            wait_until_blocked, ways)

T = "CREATE TABLE t (a int, b text);"
OPTIONS = "FORMAT simd_csv, rejects_table 'r'"
VIEW = ("ALTER TABLE t RENAME TO base; CREATE VIEW t AS TABLE base;"
        + function("forward", "INSERT INTO base VALUES (NEW.*); RETURN NEW;")
        + trigger("INSTEAD OF", "forward"))

every_loop = pytest.mark.parametrize(
    "force, method", [("", "batch"), (BEFORE, "row"), (VIEW, "core")], ids=["batch", "row", "core"])


@pytest.fixture(autouse=True)
def trigger_functions(db):
    db.execute(TRIGGERS)


def reject(db, setup, data, method, options="", *, format="csv", **how):
    """Load t in all ways(), which must agree; return its rows and (line, column, state, raw)."""
    def look(db):
        assert db.value("SELECT count(*) FROM r WHERE (message <> '') IS NOT TRUE") == 0
        return (db.rows("TABLE t"),
                db.rows("SELECT line, column_name, sqlstate, raw FROM r ORDER BY line"))

    options = f"FORMAT simd_{format}, rejects_table 'r'" + (f", {options}" if options else "")
    outcomes = [trial(db, setup, "t", data, options, settings=settings, look=look, **how)
                for settings in ways(data)]
    for outcome in outcomes:
        assert outcome.error is None
        assert outcome == outcomes[0]
        report, (rows, rejects) = outcome.report, outcome.rows
        assert (report.insert_method, report.rows, report.rejected) == \
            (method, len(rows), len(rejects))
    return outcomes[0].rows


@every_loop
@pytest.mark.parametrize("format, line, column, sqlstate", [
    ("csv", b"x,b", "a", "22P02"),
    ("csv", b"99999999999,b", "a", "22003"),
    ("csv", b"2", None, "22P04"),
    ("csv", b"2,b,c", None, "22P04"),
    ("csv", b"2,pi\xf1a", None, "22021"),
    ("csv", b"2,\xe2\x82", None, "22021"),
    ("csv", b"2,a\0b", None, "22021"),
    ("csv", b"2,b\rc", None, "22P04"),
    ("text", b"2\t\\xff", None, "22021"),
    ("text", b"2\tb\\.c", None, "22P04"),
], ids=range(10))
def test_bad_lines(db, force, method, format, line, column, sqlstate):
    first, last = (b"1,a\n", b"\n3,c\n") if format == "csv" else (b"1\ta\n", b"\n3\tc\n")
    assert reject(db, T + force, first + line + last, method, format=format) == \
        ([(1, "a"), (3, "c")], [(2, column, sqlstate, line)])


@pytest.mark.parametrize("data, options, rejects", [
    (b"1,a\r\n2,b\rc\r\n", "", [(2, None, "22P04", b"2,b\rc")]),
    (b"1,a\nx,b", "", [(2, "a", "22P02", b"x,b")]),
    (b'2,"b\n1,a\n', "", [(1, None, "22P04", b'2,"b')]),
    (b'1,a\nx,"b\nc"\ny,d\n', "", [(3, "a", "22P02", b'x,"b\nc"'), (4, "a", "22P02", b"y,d")]),
    (b"a,b\nx,b\n1,a\n", "HEADER", [(2, "a", "22P02", b"x,b")]),
    (b"b,a\nb,x\na,1\n", "match_by 'name'", [(2, "a", "22P02", b"b,x")]),
    (b"2,\x81\n1,a\n", "ENCODING 'WIN1252'", [(1, None, "22P05", b"2,\x81")]),
    (gzip.compress(b"1,a\nx,b\n"), "", [(2, "a", "22P02", b"x,b")]),
], ids=range(8))
def test_line_and_raw(db, data, options, rejects):
    assert reject(db, T, data, "batch", options, via="file") == ([(1, "a")], rejects)


def test_message_is_cores(db):
    db.execute("CREATE TABLE t (a int NOT NULL CHECK (a > 0), b date)")
    bad = [b"x,\n", b",\n", b"0,\n", b"1,2023-02-29\n", b"1\n", b"1,,\n", b"1,\xff\n"]
    expected = [db.copy_from("t", line, "FORMAT csv").error[:2] for line in bad]
    outcome = db.copy_from("t", b"".join(bad), OPTIONS)
    assert db.rows("SELECT sqlstate, message FROM r") == expected
    assert outcome.notices[-1].message == \
        f"7 rows were rejected, see table {db.value('SELECT current_schema()')}.r"


def test_message_that_quotes_badly_encoded_input(db):
    db.execute(T)
    assert db.copy_from("t", b"\xc3\xa9\xff\xc3,b\n", OPTIONS + ", ENCODING 'SQL_ASCII'").count == 0
    assert db.rows("SELECT message, raw FROM r") == \
        [('invalid input syntax for type integer: "é\\xff\\xc3"', b"\xc3\xa9\xff\xc3,b")]


CHECKERS = (function("is_fine", "PERFORM FROM pg_class LIMIT 1; RETURN 10 / $1 > 0;", "bool", "int")
            + function("raises", "IF $1 < 1 THEN RAISE 'no'; END IF; RETURN true;", "bool", "int")
            + "CREATE FUNCTION in_sql(int) RETURNS bool LANGUAGE sql"
            " AS 'SELECT 10 / $1 > 0 FROM pg_class LIMIT 1';"
            "CREATE DOMAIN positive int CHECK (is_fine(VALUE)); CREATE DOMAIN sure int NOT NULL;"
            "CREATE TYPE mood AS ENUM ('1'); CREATE TYPE couple AS (x positive);")


@pytest.mark.parametrize("force, method", [("", "batch"), (BEFORE, "row")], ids=["batch", "row"])
@pytest.mark.parametrize("definition, good, bad, column, sqlstate", [
    ("int NOT NULL", "1", None, "a", "23502"),
    ("int CHECK (a > 0)", "1", "0", None, "23514"),
    ("int CHECK (10 / a > 0)", "1", "0", None, "22012"),
    ("int CHECK (is_fine(a))", "1", "0", None, "22012"),
    ("int CHECK (is_fine(a))", "1", "-1", None, "23514"),
    ("int CHECK (raises(a))", "1", "0", None, "P0001"),
    ("int CHECK (in_sql(a))", "1", "0", None, "22012"),
    ("int, g int GENERATED ALWAYS AS (10 / a) STORED", "1", "0", None, "22012"),
    ("couple CHECK ((a).x < 5 AND t::text <> '')", "(1)", "(5)", None, "23514"),
    ("positive", "1", "0", "a", "22012"),
    ("sure", "1", None, "a", "23502"),
    ("positive[]", "{1}", "{-1}", "a", "23514"),
    ("couple", "(1)", "(0)", "a", "22012"),
    ("mood", "1", "2", "a", "22P02"),
    ("jsonb", "1", "{", "a", "22P02"),
    ("varchar(1)", "1", "12", "a", "22001"),
    ("regclass", "pg_class", "nowhere", "a", "42P01"),
    ("tsquery", "a", "a &", "a", "42601"),
], ids=lambda value: value if isinstance(value, str) and " " in value else "")
def test_bad_values(db, force, method, definition, good, bad, column, sqlstate):
    db.execute(CHECKERS + f"CREATE TABLE t (n int, a {definition});" + force)
    data = lines((n, good if n % 3 else bad) for n in range(9))
    outcome = db.copy_from("t", data, OPTIONS)  # committed, since that is when leaks are reported
    assert (outcome.error, len(outcome.notices)) == (None, 1)
    assert db.last_copy().insert_method == method
    assert db.rows("SELECT n FROM t") == [(n,) for n in range(9) if n % 3]
    assert db.rows("SELECT line, column_name, sqlstate FROM r") == \
        [(line, column, sqlstate) for line in (1, 4, 7)]


def test_progress_outlasts_rejected_rows(db, pg_version):
    skipped = "tuples_skipped" if pg_version >= 17 else "2"
    db.execute(CHECKERS + "CREATE TABLE t (a positive);" + function(
        "f", f"RAISE NOTICE '%', (SELECT (relid::regclass, type, tuples_processed, {skipped})"
        " FROM pg_stat_progress_copy WHERE pid = pg_backend_pid()); RETURN NULL;")
        + trigger("AFTER", "f", each="STATEMENT"))
    assert db.copy_from("t", b"0\n1\n0\n", OPTIONS).notices[-1].message == "(t,PIPE,1,2)"


def test_what_a_failed_check_wrote_is_undone(db):
    db.execute("CREATE TABLE log (a int);"
               + function("f", "INSERT INTO log VALUES ($1); RETURN $1 <> 2;", "bool", "int")
               + "CREATE TABLE t (a int PRIMARY KEY CHECK (f(a)), b text);"
               + trigger("AFTER", "tell"))
    outcome = db.copy_from("t", pairs(3), OPTIONS)
    assert db.rows("TABLE log") == db.rows("SELECT a FROM t") == [(1,), (3,)]
    assert len(outcome.notices) == 3


@pytest.mark.parametrize("definition", [
    "CHECK (a > 0), CHECK (a > 1 / 0), CHECK (a < 5)",
    "g int GENERATED ALWAYS AS (0) VIRTUAL, CHECK (a > 1 / g)"])
def test_constraint_that_cannot_be_planned(db, pg_version, definition):
    if "VIRTUAL" in definition and pg_version < 18:
        pytest.skip("virtual columns are new in 18")
    db.execute(f"CREATE TABLE t (a int, b text, {definition})")
    assert db.copy_from("t", pairs(9), OPTIONS).error.sqlstate == "22012"


def test_partitions(db):
    db.execute("""CREATE TABLE t (a int, b text) PARTITION BY RANGE (a);
        CREATE TABLE low (b text NOT NULL, a int CHECK (a <> 2));
        ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (10);
        CREATE TABLE mid (b text, a int) PARTITION BY LIST (b);
        CREATE TABLE leaf PARTITION OF mid FOR VALUES IN ('x');
        ALTER TABLE t ATTACH PARTITION mid FOR VALUES FROM (10) TO (20)""")
    data = b"20,x\n1,x\n2,x\n3,\n10,y\n11,x\n,x\n"
    for target, loaded in (("t", [2, 6]), ("low (a, b)", [2]), ("mid (a, b)", [6])):
        outcome = db.copy_from(target, data, OPTIONS)
        assert (outcome.count, len(outcome.notices)) == (len(loaded), 1)
        assert db.last_copy().insert_method == "batch"
        assert db.rows("DELETE FROM r RETURNING line, left(sqlstate, 2)") == \
            [(line, "23") for line in range(1, 8) if line not in loaded]


@pytest.mark.parametrize("setup, sqlstate", [
    ("CREATE UNIQUE INDEX ON t (b)", "23505"),
    (function("f", "RAISE 'no';") + trigger("BEFORE", "f"), "P0001"),
    (function("f", "RAISE disk_full;", "bool") + "ALTER TABLE t ADD CHECK (f())", "53100"),
    ("ALTER TABLE t ADD CHECK (pg_sleep(9) IS NULL); SET statement_timeout = 100", "57014"),
], ids=range(4))
def test_errors_that_still_stop_the_load(db, setup, sqlstate):
    db.execute(T + setup)
    assert db.copy_from("t", b"x,a\n1,a\n2,a\n", OPTIONS).error.sqlstate == sqlstate
    db.execute("RESET statement_timeout")
    assert db.rows("SELECT count(*), to_regclass('r') FROM t") == [(0, None)]


@pytest.mark.parametrize("force, method", [("", "batch"), (BEFORE, "row")], ids=["batch", "row"])
def test_every_line_is_accounted_for(db, force, method):
    rng = random.Random(method)
    kinds = {"{},ok": "loaded", "{},drop": "skipped", "": "skipped", "x{},ok": "rejected",
             "{}": "rejected", "{},ok,more": "rejected", "-{},ok": "rejected", "{},": "rejected",
             "{},\xff": "rejected"}
    chosen = list(enumerate(rng.choices(list(kinds), [6] + [1] * 8, k=4000), 1))
    data = "".join(kind.format(n) + "\n" for n, kind in chosen).encode("latin1")
    setup = "CREATE TABLE t (a int PRIMARY KEY CHECK (a > 0), b text NOT NULL);" + force

    rows, rejects = reject(db, setup, data, method, where="b IS DISTINCT FROM 'drop'")
    assert rows == [(n, "ok") for n, kind in chosen if kinds[kind] == "loaded"]
    assert [(line, raw) for line, _, _, raw in rejects] == \
        [(n, kind.format(n).encode("latin1")) for n, kind in chosen if kinds[kind] == "rejected"]
    report = db.last_copy()
    assert (report.rows + report.rejected + report.skipped, report.threads) == (4000, 3)


@every_loop
def test_reject_limit(db, force, method):
    db.execute(T + force)
    data = b"x,a\n1,a\n2\n3,c\n"
    error = db.copy_from("t", data, OPTIONS + ", REJECT_LIMIT 1").error
    assert error[:2] == ("22P02", "rejected more than REJECT_LIMIT (1) rows")
    assert error.context == 'COPY t, line 3: "2"' and "missing data" in error.detail
    assert db.copy_from("t", data, OPTIONS + ", REJECT_LIMIT 2").count == 2


@pytest.mark.parametrize("name, relname", [
    ("R", "r"), ('"R r"', "R r"), ('"a""b"', 'a"b'), ("select", "select"), ('"x.y"', "x.y"),
    ('"r (a int); DROP TABLE t; --"', "r (a int); DROP TABLE t; --"), ("r;--", "r;--"),
    ('"%s $1 é"', "%s $1 é"), ("pg_temp.r", "r"), ("n" * 70, "n" * 63)])
def test_names_stay_names(db, name, relname):
    db.execute(T)
    for _ in range(2):
        assert db.copy_from("t", b"x,a\n", f"FORMAT simd_csv, rejects_table '{name}'").count == 0
    quoted = db.value("SELECT quote_ident(%s)", (relname,))
    assert db.value(f"SELECT count(*) FROM {quoted}") == 2


@pytest.mark.parametrize("name, sqlstate", [
    ("", "42602"), ("r; DROP TABLE t", "42602"), ("a.b.c.d", "42601"), ("nowhere.r", "3F000"),
    ("t", "22023"), ("other", "42703"), ("s", "42703")])
def test_unusable_rejects_table(db, name, sqlstate):
    db.execute(T + "CREATE TABLE other (a int); CREATE SEQUENCE s")
    assert db.copy_from("t", b"1,a\n", f"FORMAT simd_csv, rejects_table '{name}'").error.sqlstate \
        == sqlstate


def test_existing_table_may_have_more_columns(db):
    db.execute(T + "CREATE TABLE r (id serial, raw bytea, message text, sqlstate char(5),"
               " column_name name, line int, who name DEFAULT current_user)")
    db.copy_from("t", b"x,a\n", OPTIONS)
    assert db.rows("SELECT id, line, column_name, who FROM r") == [(1, 1, "a", "postgres")]


def test_trigger_on_the_rejects_table_may_copy(db):
    db.execute(T + "CREATE TABLE u (LIKE t)")
    db.copy_from("t", b"", OPTIONS)
    path = db.file(b"1,a\ny,b\n")
    db.execute(function("f", f"COPY u FROM '{path}' (FORMAT simd_csv, rejects_table 'inner_r');"
                        " RETURN NULL;")
               + trigger("AFTER", "f", "r", "STATEMENT"))
    assert db.copy_from("t", b"x,a\n1,a\n" * 1500, OPTIONS).count == 1500
    assert db.rows("SELECT count(*), min(raw::text) FROM r") == [(1500, "\\x782c61")]
    assert db.value("SELECT count(*) FROM inner_r") == db.value("SELECT count(*) FROM u") > 1


@pytest.mark.parametrize("isolation", ["READ COMMITTED", "REPEATABLE READ"])
@pytest.mark.parametrize("ending, expected", [("COMMIT", 2), ("ROLLBACK", 1)])
def test_concurrent_creation(db, connect, isolation, ending, expected):
    db.execute(T)
    db.execute("BEGIN")
    db.copy_from("t", b"x,a\n", OPTIONS)
    other = connect()
    other.set("default_transaction_isolation", isolation)
    load = in_background(other.copy_from, "t", b"y,a\n", OPTIONS)
    wait_until_blocked(db, other)
    db.execute(ending)
    assert load.result().error is None
    assert db.value("SELECT count(*) FROM r") == expected


def test_loads_share_an_existing_table(db, connect):
    db.execute(T)
    db.copy_from("t", b"", OPTIONS)
    db.execute("BEGIN")
    db.copy_from("t", b"x,a\n", OPTIONS)
    assert connect(options="-c lock_timeout=5s").copy_from("t", b"y,a\n", OPTIONS).error is None


SOFT = ("CREATE DOMAIN sure int NOT NULL CHECK (VALUE > 0);"
        "CREATE TABLE t (s serial, a int, d sure);")
SOFT_DATA = b"1,1\nx,2\n3,\n4,0\n" + "é".encode() * 90 + b",5\n6,6\n"


@both_loops
@pytest.mark.parametrize("since, options, error", [
    (17, "", None), (17, ", LOG_VERBOSITY verbose", None), (17, ", LOG_VERBOSITY default", None),
    (18, ", LOG_VERBOSITY silent", None), (18, ", REJECT_LIMIT 4", None),
    (18, ", REJECT_LIMIT 3", "22P02"), (18, ", REJECT_LIMIT 1, LOG_VERBOSITY verbose", "22P02")])
def test_on_error_ignore_is_cores(db, pg_version, force, method, since, options, error):
    if pg_version < since:
        pytest.skip(f"built-in COPY has this since {since}")
    agree(db, SOFT + force, SOFT_DATA, method, "ON_ERROR ignore" + options, target="t (a, d)",
          error=error)


@both_loops
def test_on_error_ignore(db, force, method):
    db.execute(SOFT + force)

    def load(options, data=SOFT_DATA):
        return db.load("t", data, f"FORMAT simd_csv, ON_ERROR ignore{options}", columns="a, d",
                       query="SELECT a FROM t")

    outcome = load(", LOG_VERBOSITY verbose")
    assert outcome.rows == [(1,), (6,)]
    assert (db.last_copy().rejected, db.last_copy().insert_method) == (4, method)
    start = "skipping row due to data type incompatibility at line"
    assert [note.message for note in outcome.notices] == [
        f'{start} 2 for column "a": "x"', f'{start} 3 for column "d": null input',
        f'{start} 4 for column "d": "0"', f'{start} 5 for column "a": "{"é" * 50}..."',
        "4 rows were skipped due to data type incompatibility"]
    assert len(load("").notices) == 1
    assert load(", LOG_VERBOSITY silent, REJECT_LIMIT 4").notices == []
    assert load(", REJECT_LIMIT 3").error[:2] == \
        ("22P02", "skipped more than REJECT_LIMIT (3) rows due to data type incompatibility")
    for data, sqlstate in ((b"1\n", "22P04"), (b"1,1,1\n", "22P04"), (b"\xff,1\n", "22021")):
        assert load("", data).error.sqlstate == sqlstate


@both_loops
def test_on_error_set_null(db, force, method):
    db.execute("CREATE DOMAIN sure int NOT NULL;"
               "CREATE TABLE t (a int, b date, c sure, d int NOT NULL);" + force)
    options = "FORMAT simd_csv, ON_ERROR set_null"
    good = b"x,y,1,1\n2,,2,2\n3,y,3,3\n"
    outcome = db.load("t", good, options + ", LOG_VERBOSITY verbose")
    assert outcome.rows == [("(,,1,1)",), ("(2,,2,2)",), ("(3,,3,3)",)]
    assert len(outcome.notices) == 4 and outcome.notices[-1].message.startswith("in 2 rows,")
    assert (db.last_copy().rejected, db.last_copy().insert_method) == (0, method)

    for line in (b"4,,x,4\n", b"5,,5,x\n"):
        assert db.load("t", line, options).error.sqlstate == "23502"
    data = good + b"4,,x,4\n5,,5,x\n6\n"
    assert db.copy_from("t", data, options + ", rejects_table r").count == 3
    assert db.rows("SELECT line, column_name FROM r") == [(4, "c"), (5, "d"), (6, None)]


def test_verbosity_with_a_rejects_table(db):
    db.execute(T)
    data = b"x,a\n2\n"
    notices = db.copy_from("t", data, OPTIONS + ", LOG_VERBOSITY verbose").notices
    assert notices[1].message == 'rejecting row at line 2: missing data for column "b"'
    assert len(notices) == 3
    assert db.copy_from("t", data, OPTIONS + ", LOG_VERBOSITY silent").notices == []
    assert db.copy_from("t", data, OPTIONS + ", ON_ERROR ignore").count == 0
    assert db.copy_from("t", data, OPTIONS + ", ON_ERROR stop").error.sqlstate == "22023"
    assert db.value("SELECT count(*) FROM r") == 6


GROWTH_CASES = {
    "value": (T, b"x,b", "rejects_table r"),
    "fields": (T, b"1", "rejects_table r"),
    "encoding": (T, b"1,\xff", "rejects_table r, LOG_VERBOSITY verbose"),
    "check": ("CREATE TABLE t (a int CHECK (a > 0), b text)", b"0,b", "rejects_table r"),
    "function": (CHECKERS + "CREATE TABLE t (a int CHECK (raises(a)), b text)", b"1,b\n0,b",
                 "rejects_table r"),
    "sql": (CHECKERS + "CREATE TABLE t (a int CHECK (in_sql(a)), b text)", b"1,b\n0,b",
            "rejects_table r"),
    "domain": (CHECKERS + "CREATE TABLE t (a positive, b text)", b"-1,b", "ON_ERROR ignore"),
    "partition": ("CREATE TABLE t (a int, b text) PARTITION BY LIST (a)", b"1,b",
                  "rejects_table r"),
    "conflict": ("CREATE TABLE t (a int UNIQUE, b text); SET maintenance_work_mem = '8MB'",
                 b"1,b", "rejects_table r, on_conflict nothing"),
    "view": (T + VIEW, b"x,b", "rejects_table r"),
    "ignore": (T + BEFORE, b"x,b", "ON_ERROR ignore"),
}


@pytest.mark.parametrize("count", [12000, pytest.param(1000000, marks=pytest.mark.large)])
@pytest.mark.parametrize("name", GROWTH_CASES)
def test_memory_is_flat(db, name, count):
    """Measure by the server's own accounts, at the end of a short load and of a long one."""
    setup, line, options = GROWTH_CASES[name]
    db.execute(setup + "; SET client_min_messages = warning;" + function(
        "f", "RAISE WARNING '%', (SELECT sum(total_bytes) FROM pg_backend_memory_contexts);"
        " RETURN NULL;") + trigger("AFTER", "f", each="STATEMENT"))
    used, peak = [], []
    for rows in (1200, 1200, count):
        # The server holds a whole message in memory, so their size must not grow with the load.
        messages = [(line + b"\n") * 400] * (rows // 400)
        outcome = db.copy_from("t", messages, f"FORMAT simd_csv, {options}")
        assert db.last_copy().rejected >= rows - 1
        used.append(int(outcome.notices[0].message))
        peak.append(private_kb(db, peak=True))
    assert used[2] - used[1] < 512 * 1024
    if not KEEPS_FREED_MEMORY:
        assert peak[2] - peak[1] < 16 * 1024
    amcheck(db)
