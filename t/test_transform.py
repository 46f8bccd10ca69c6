"""The transform option."""

import pytest

from harness.tables import BEFORE, TRIGGERS, function, lines

T = "CREATE TABLE t (id int PRIMARY KEY, price numeric(8,2), source text);"


def load(db, data, transform, options="", table="t", format="csv", **how):
    common = f"FORMAT simd_{format}, transform $x${transform}$x$"
    return db.load(table, data, f"{common}, {options}" if options else common, **how)


def rows(outcome):
    assert outcome.error is None, outcome.error
    return [row for row, in outcome.rows]


@pytest.mark.parametrize("force", ["", BEFORE], ids=["batch", "core"])
@pytest.mark.parametrize("type, field, expression, expected", [
    ("numeric(8,2)", "$1.5", "ltrim(v, '$')", "1.50"),
    ("numeric", "12.5%", "rtrim(v, '%')::numeric / 100", "0.12500000000000000000"),
    ("int", "2.6", "v::numeric", "3"),
    ("timestamptz", "86400", "to_timestamp(v::int8)", "1970-01-02 00:00:00+00"),
    ("date", "45322", "date '1899-12-30' + v::int", "2024-01-31"),
    ("int[]", '"[1,2]"', "translate(v, '[]', '{}')", "{1,2}"),
    ("jsonb", "a", "format('{\"k\": %s}', to_json(v))", '{"k": "a"}'),
    ("point", "1;2", "replace(v, ';', ',')", "(1,2)"),
    ("char(3)", "a", "upper(v)", "A"),
    ("int", "", "coalesce(v, '7')", "7"),
    ("int", "x", "nullif(v, 'x')", None),
    ("int", "x", "'5'", "5"),
    ("text", " 007", "id || v", "01 007"),
])
def test_values(db, force, type, field, expression, expected):
    db.execute(TRIGGERS + f"SET timezone = 'UTC'; CREATE TABLE t (id int, v {type});" + force)
    outcome = load(db, f"01,{field}\n".encode(), f"v = {expression}",
                   query="SELECT id, v::text FROM t")
    assert (outcome.error, outcome.rows) == (None, [(1, expected)])


@pytest.mark.parametrize("threads", [1, 3])
def test_agrees_with_a_staging_table_on_the_fast_paths(db, threads):
    db.execute(T + "ALTER TABLE t ADD n int8, ADD made serial, ADD note text;"
               "CREATE TABLE s (id text, price text, n text, note text);"
               "SET simdcopy.debug_chunk_size = 2000")
    data = lines((i, f"${i % 977}.{i % 100}" if i % 11 else None, i * i if i % 3 else None,
                  "x" * (i % 300) or None) for i in range(3000))
    db.copy_from("s", data, "FORMAT csv")
    outcome = load(db, data, "price = ltrim(price, '$'), source = _line || id",
                   f"parallel {threads}", columns="id, price, n, note",
                   query="SELECT * FROM t ORDER BY id")
    assert outcome.rows == db.rows(
        "SELECT id::int, ltrim(price, '$')::numeric(8,2), id::int + 1 || id, n::int8, id::int + 1,"
        " note FROM s ORDER BY 1")
    report = db.last_copy()
    assert (report.slow_values, report.threads, report.insert_method) == (0, threads, "batch")


def test_expressions_read_fields_and_not_each_other(db):
    db.execute("CREATE TABLE t (a text, b text)")
    assert rows(load(db, b"x,y\n", "a = b, b = a")) == ["(y,x)"]


def test_result_is_read_with_the_spelling_options(db):
    db.execute(T)
    assert rows(load(db, "1;€1.234,5\n".encode(), "price = ltrim(price, '€'), source = 's'",
                     "DELIMITER ';', decimal_separator ',', thousands_separator '.'")) \
        == ["(1,1234.50,s)"]


@pytest.mark.parametrize("data, options", [
    (b"1,2\n2,3\n", ""), (b"1,2,x\n2,3,y\n", ""), (b"\n1,2,x\n2,3,y\n", ""),
    (b"id,price\n1,2\n2,3\n", "HEADER match"),
    (b"id,price,source\n1,2,x\n2,3,y\n", "HEADER match")])
def test_trailing_targets_need_no_field(db, data, options):
    db.execute(T)
    assert rows(load(db, data, "source = 's'", options)) == ["(1,2.00,s)", "(2,3.00,s)"]


def test_fields_cannot_come_and_go(db):
    db.execute(T)
    assert load(db, b"1,2\n2,3,5\n", "source = 's'").error.message.startswith("extra data")
    assert load(db, b"1,2\n", "source = upper(source)").error.message.startswith("missing data")
    assert load(db, b"1,2\n", "source = 's'", columns="id, price, source").error.sqlstate == "22P04"


def test_header_names(db):
    db.execute(T)
    outcome = load(db, b"Unit Price,ID,First, Last ,other\n$2,1,a,b,c\n",
                   """price = ltrim("Unit Price", '$'), source = first || "Last" || id""",
                   "match_by 'name'")
    assert rows(outcome) == ["(1,2.00,ab1)"]
    assert outcome.notices[0].message.endswith('no column: "other"')
    assert rows(load(db, b"k\n1\n", "id = k", "match_by 'name'")) == ["(1,,)"]
    assert rows(load(db, b"", "id = k", "match_by 'name'")) == []


def test_file_and_line(db, server_dir):
    db.execute(T)
    (server_dir / "a.csv").write_text("id,price\n1,2\n\n2,3\n")
    db.execute(f"COPY t FROM '{server_dir}/a.csv'"
               " (FORMAT simd_csv, HEADER, transform $$source = _file || ':' || _line$$)")
    assert db.rows("SELECT source FROM t") == [(f"{server_dir}/a.csv:{n}",) for n in (2, 4)]
    assert rows(load(db, b"3,4\n", "source = _file"))[-1] == "(3,4.00,)"


def test_json_lines(db):
    db.execute(T + "ALTER TABLE t ALTER price SET DEFAULT 9")
    assert rows(load(db, b'{"id": 1, "price": "$2"}\n{"id": 2}\n',
                     "price = ltrim(price, '$'), source = _line", format="jsonl")) \
        == ["(1,2.00,1)", "(2,9.00,2)"]


@pytest.mark.parametrize("transform, sqlstate", [
    ("", "42601"), ("price", "42601"), ("price = 1 FROM pg_authid", "42601"),
    ("price = 1 WHERE true", "42601"), ("price = 1 RETURNING *", "42601"),
    ("price = 1; DROP TABLE t", "42601"), ("(price, source) = (1, 'a')", "42601"),
    ("price[1] = 1", "42601"), ("price = DEFAULT", "42601"), ("price = 1, price = 2", "42601"),
    ("nothing = 1", "42703"), ("price = nothing", "42703"), ("price = t.price", "42703"),
    ("source = t", "42703"), ("source = ctid", "42703"), ("twice = 1", "42P10"),
    ("price = now()", "42804"), ("price = (SELECT 1)", "0A000"), ("price = count(*)", "42803"),
    ("price = generate_series(1, 2)", "0A000"), ("price = rank() OVER ()", "42P20"),
    ("price = $1", "42P02")])
def test_only_assignments_are_taken(db, transform, sqlstate):
    db.execute(T + "ALTER TABLE t ADD twice int GENERATED ALWAYS AS (2 * id) STORED")
    assert load(db, b"1,2,a\n", transform).error.sqlstate == sqlstate
    assert db.rows("TABLE t") == []


def test_failure_is_the_rows_fault(db):
    db.execute(T + function("odd", "IF $1 = '4' THEN RAISE SQLSTATE 'ZZ123'; END IF; RETURN $1;",
                            "text", "text", "IMMUTABLE"))
    data, transform = b"1,0\n2,x\n3,5\n4,5\nx5,5\n", "price = 10 / price::int, source = odd(id)"
    error = load(db, data, transform).error
    assert error.sqlstate == "22012" and "rejects_table" in error.hint
    assert error.context == 'COPY t, line 1, transform of column price: "1,0"'

    outcome = load(db, data, transform, "rejects_table r",
                   query="SELECT line, column_name, sqlstate FROM r "
                         "UNION ALL SELECT id, source, '' FROM t")
    assert outcome.rows == [(1, "price", "22012"), (2, "price", "22P02"), (4, "source", "ZZ123"),
                            (5, "id", "22P02"), (3, "3", "")]
    assert rows(load(db, data, transform, "ON_ERROR ignore")) == ["(3,2.00,3)"]
    assert rows(load(db, b"1,0\n4,5\n", transform, "ON_ERROR set_null")) == ["(1,,1)", "(4,2.00,)"]

    error = load(db, b"1,$x\n", "price = ltrim(price, '$'), source = ''").error
    assert (error.sqlstate, error.context) == ("22P02", 'COPY t, line 1, column price: "x"')


def test_domains_and_where_see_the_result(db):
    db.execute("CREATE DOMAIN small AS int NOT NULL CHECK (VALUE < 10); CREATE TABLE t (a small)")
    assert rows(load(db, b"#1\n#2\n", "a = ltrim(a, '#')", where="a > 1")) == ["(2)"]
    for expression, sqlstate in (("a || '0'", "23514"), ("a::int * 10", "23514"),
                                 ("NULL", "23502")):
        assert load(db, b"1\n", f"a = {expression}").error.sqlstate == sqlstate


def test_volatile_function_sees_earlier_rows(db):
    db.execute(T + function("so_far", "RETURN (SELECT count(*) FROM t);", "int8"))
    assert rows(load(db, b"1\n2\n", "price = so_far()", columns="id")) == ["(1,0.00,)", "(2,1.00,)"]


def test_runs_with_the_users_rights(db, connect):
    role = db.value("SELECT current_schema()") + "_user"
    db.execute(T + function("secret", "RETURN 1;", "int") + f"""
        REVOKE ALL ON FUNCTION secret FROM PUBLIC;
        CREATE ROLE {role} LOGIN; GRANT INSERT (id, price) ON t TO {role}""")
    user = connect(user=role)
    for data, how in ((b"1\n", {"columns": "id"}), (b"id\n1\n", {"options": "match_by name"})):
        how["query"] = "SELECT 1"
        assert load(user, data, "price = length(current_user)", **how).count == 1
        for transform in ("source = 'x'", "price = secret()", "price = length(pg_read_file('x'))"):
            assert load(user, data, transform, **how).error.sqlstate == "42501"
    assert load(user, b"1\n", "price = secret()", "rejects_table r", columns="id").error.sqlstate \
        == "42501"
