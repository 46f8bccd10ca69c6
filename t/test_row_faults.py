"""Which errors are a row's fault, and how much memory a bad row or header may take."""

import pytest

from harness.tables import extension, function, private_kb, trigger

REJECTS = "FORMAT simd_text, rejects_table r"


def rejected(db, data, options=REJECTS):
    outcome = db.copy_from("t", data, options)
    assert outcome.error is None, outcome.error
    return outcome.count, db.rows("SELECT line, sqlstate FROM r ORDER BY line")


@pytest.mark.parametrize("on_error", ["", ", ON_ERROR ignore"])
@pytest.mark.parametrize("type, good, bad", [
    ("hstore", "a=>1", "broken"), ("regproc", "now", "no_such_function"),
    ("regnamespace", "public", "no_such_schema"), ("regclass", "pg_class", "a.b.c.d"),
    ("ltree", "a.b", "x" * 2000), ("jsonpath", "$", '$ ? (@ like_regex "a" flag "x")'),
    ("regtype", "int", "in t"), ("jsonb", "1", "[" * 100000),
    ("aclitem", "=r/postgres", "nobody_=r")],
    ids=lambda value: value[:12])
def test_any_refusal_by_a_type(db, type, good, bad, on_error):
    if type in ("hstore", "ltree"):
        extension(db, type)
    db.execute(f"CREATE TABLE t (v {type})")
    expected = db.copy_from("t", f"{bad}\n".encode(), "FORMAT text").error.sqlstate
    data = f"{good}\n{bad}\n{good}\n".encode()
    assert rejected(db, data, REJECTS + on_error) == (2, [(2, expected)])


@pytest.mark.parametrize("definition", [
    "CREATE TABLE t (a int CHECK (f(a) > 0))",
    "CREATE DOMAIN d AS int CHECK (f(VALUE) > 0); CREATE TABLE t (a d)",
    "CREATE TABLE t (a int, g int GENERATED ALWAYS AS (f(a)) STORED)",
    "CREATE TABLE t (a int) PARTITION BY LIST (f(a)); CREATE TABLE p PARTITION OF t DEFAULT",
], ids=["check", "domain", "generated", "partition key"])
@pytest.mark.parametrize("sqlstate, rows_fault", [
    ("ZZ999", True), ("XX000", True), ("0A000", True), ("P0002", True), ("42883", True),
    ("57014", False), ("53200", False), ("58030", False), ("XX001", False), ("40001", False),
    ("40P01", False), ("55P03", False), ("42501", False)])
def test_function_with_its_own_sqlstate(db, definition, sqlstate, rows_fault):
    db.execute(function("f", f"IF $1 = 2 THEN RAISE SQLSTATE '{sqlstate}'; END IF; RETURN $1;",
                        "int", "int", "IMMUTABLE") + definition)
    if rows_fault:
        assert rejected(db, b"2\n1\n2\n3\n") == (2, [(1, sqlstate), (3, sqlstate)])
    else:
        assert db.copy_from("t", b"1\n2\n3\n", REJECTS).error.sqlstate == sqlstate


@pytest.mark.parametrize("key", ["(10 / b)", "f(b)"])
def test_only_the_keys_on_a_rows_way_count(db, key):
    db.execute(function("f", "RETURN 10 / $1;", "int", "int", "IMMUTABLE") + f"""
        CREATE TABLE t (a int, b int) PARTITION BY LIST (a);
        CREATE TABLE one PARTITION OF t FOR VALUES IN (1);
        CREATE TABLE two (b int, a int) PARTITION BY LIST ({key});
        CREATE TABLE ten PARTITION OF two FOR VALUES IN (10);
        ALTER TABLE t ATTACH PARTITION two FOR VALUES IN (2)""")
    assert rejected(db, b"1\t0\n2\t0\n2\t1\n2\t2\n3\t0\n") == \
        (2, [(2, "22012"), (4, "23514"), (5, "23514")])
    assert db.rows("TABLE t") == [(1, 0), (2, 1)]


# A comparison of points that fails in the midst of a query, and with a setting changed.
COMPARISON = function(
    "compare", "IF a[0] = 2 OR b[0] = 2 THEN PERFORM 1 / (a[0] - a[0]) FROM pg_class; END IF;"
    " RETURN sign(a[0] - b[0]);", "int", "a point, b point",
    "IMMUTABLE SET work_mem = '77MB'") + """
    CREATE FUNCTION hash(a point, int8) RETURNS int8 LANGUAGE plpgsql IMMUTABLE
        AS 'BEGIN RETURN compare(a, a); END';
    CREATE OPERATOR CLASS ordered DEFAULT FOR TYPE point USING btree AS OPERATOR 1 <<,
        OPERATOR 2 <^, OPERATOR 3 ~=, OPERATOR 4 >^, OPERATOR 5 >>,
        FUNCTION 1 compare(point, point);
    CREATE OPERATOR CLASS hashed FOR TYPE point USING hash AS OPERATOR 1 ~=,
        FUNCTION 2 hash(point, int8);"""
BY_HASH = """CREATE TABLE {} (a point) PARTITION BY HASH (a hashed);
             CREATE TABLE {} PARTITION OF {} FOR VALUES WITH (MODULUS 1, REMAINDER 0)"""


@pytest.mark.parametrize("definition", [
    "CREATE TABLE t (a point CHECK (GREATEST(a, point '0,0') <> '9,9'))",
    "CREATE TABLE t (a point CHECK (ARRAY[a] < '{\"9,9\"}'))",
    "CREATE TYPE w AS (p point); CREATE TABLE t (a point CHECK (ROW(a)::w < '(\"9,9\")'::w))",
    "CREATE TABLE t (a point) PARTITION BY RANGE (a); CREATE TABLE d PARTITION OF t DEFAULT;"
    "CREATE TABLE p PARTITION OF t FOR VALUES FROM ('0,0') TO ('9,9')",
    BY_HASH.format("t", "p", "t"), BY_HASH.format("r0", "t", "r0"),
    BY_HASH.format("r0", "t", "r0") + " PARTITION BY LIST ((a[0]));"
    "CREATE TABLE d PARTITION OF t DEFAULT",
], ids=["greatest", "array", "row", "range key", "hash key", "hash partition", "middle level"])
def test_built_in_code_that_calls_a_users_comparison(db, definition):
    with db.conn.transaction(force_rollback=True):
        db.execute(COMPARISON + definition)
        assert rejected(db, b"1,1\n2,2\n3,3\n") == (2, [(2, "22012")])
        assert db.value("SHOW work_mem") != "77MB"


def test_no_row_is_written_in_a_subtransaction(db):
    """A subscriber would be told of it, and be shown its rows before it knew their fate."""
    db.execute(function("f", "RETURN 10 / $1;", "int", "int", "IMMUTABLE") + """
        CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p SELECT generate_series(1, 9);
        CREATE DOMAIN d AS int CHECK (f(VALUE - 1) < 99);
        CREATE TABLE t (a d CHECK (f(a - 2) < 99) REFERENCES p DEFERRABLE, b text)
            PARTITION BY LIST (f(a - 3));
        CREATE TABLE rest PARTITION OF t DEFAULT; CREATE INDEX ON t (a)""")
    data = b"".join(b"%d\t%s\n" % (i % 11, b"x" * 9000 * (i == 5)) for i in range(3300))
    with db.conn.transaction():
        assert rejected(db, data)[0] == 1800
        assert db.rows("SELECT xmin::text FROM t UNION SELECT xmin::text FROM r"
                       " UNION SELECT xmax::text FROM p WHERE id > 3") == \
            db.rows("SELECT xid(pg_current_xact_id())::text")


def test_check_that_is_not_enforced_is_not_planned(db, pg_version):
    if pg_version < 18:
        pytest.skip("NOT ENFORCED is new in 18")
    db.execute("CREATE TABLE t (a int CHECK (a > 1 / 0) NOT ENFORCED CHECK (a < 5))")
    assert rejected(db, b"1\n9\n") == (1, [(2, "23514")])


def test_trigger_may_register_an_exit_callback(db):
    db.execute("CREATE TABLE t (a int);"
               + function("f", "PERFORM pg_backup_start('x', true); RETURN NULL;")
               + trigger("AFTER", "f", each="STATEMENT"))
    assert db.copy_from("t", b"1\n", "FORMAT simd_csv").count == 1
    db.execute("SELECT pg_backup_stop(false)")


@pytest.mark.parametrize("options", ["parallel 1", "compression 'none'", "match_by 'position'",
                                     "trim false", "on_conflict error", "ON_ERROR stop"])
def test_option_that_asks_for_nothing_can_be_handed_over(db, options):
    db.execute("CREATE TABLE t (a int, b text)")
    assert db.copy_from("t", b"1,a\n", f"FORMAT simd_csv, ESCAPE ',', {options}").count == 1
    assert not db.last_copy().handled


MB = 1 << 20


def peak_mb(db):
    with open(f"/proc/{db.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM:")) / 1024


# The input, its options, the outcome, and the length of its longest row in megabytes.
HUGE = {
    "open quote in the sample": (lambda: b'1;pipe,"large\n' + b"2,short\n" * (4 * MB),
                                 "DELIMITER 'auto', stray_quotes 'literal'", "22P04", 32),
    "blank lines first": (lambda: b"\n" * (8 * MB) + b"1,a\n", "DELIMITER 'auto'", None, 0),
    "commas by name": (lambda: b"," * (20 * MB) + b"\n", "match_by 'name'", "54000", 20),
    "commas to match": (lambda: b"," * (20 * MB) + b"\n", "HEADER match", "22P04", 20),
    "open quote": (lambda: b'1,"' + b"2,short\n" * (5 * MB), "rejects_table r", None, 40),
    "bad integer": (lambda: b"9x" * (20 * MB) + b",a\n", "rejects_table r", None, 40),
}


@pytest.mark.once
@pytest.mark.parametrize("name", HUGE)
def test_memory_is_within_four_times_the_longest_row(db, name):
    make, options, sqlstate, longest = HUGE[name]
    db.execute("CREATE TABLE t (a int, b text)")
    db.copy_from("t", b"x,a\n", "FORMAT simd_csv, rejects_table r")
    peak, resident = peak_mb(db), private_kb(db)
    outcome = db.copy_from("t", make(), f"FORMAT simd_csv, {options}", via="file")
    assert (outcome.error and outcome.error.sqlstate) == sqlstate
    assert len(repr(outcome)) < 3000 and db.value("SELECT max(length(message)) FROM r") <= 1000
    if not db.cluster.server.env:  # a sanitizer keeps what is freed
        assert peak_mb(db) - peak < 4 * longest + 24
        assert private_kb(db) - resident < 16000


def test_notice_names_a_bounded_number_of_fields(db):
    db.execute("CREATE TABLE t (a int)")
    header = ",".join(f"{'n' * 300}{i}" for i in range(5000))
    outcome = db.copy_from("t", f"{header},a\n".encode(), "FORMAT simd_csv, match_by 'name'")
    assert outcome.notices[0].message.endswith("and 4950 more") and len(repr(outcome)) < 15000


@pytest.mark.parametrize("format, delimiter", [("csv", b","), ("text", b"\t")])
def test_line_of_very_many_fields(db, format, delimiter):
    db.execute("CREATE TABLE t (a int, b text)")
    line = b"1" + (delimiter + b"x") * 400000 + b"\n"
    assert "got 400001" in db.compare_from("t", line, format, "HEADER match").error.message
    assert db.load("t", line * 2, f"FORMAT simd_{format}, ignore_extra").rows == [("(1,x)",)] * 2
