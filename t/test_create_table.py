"""The option create_table, and simdcopy_sniff()."""

import gzip

import psycopg
import pytest

from harness.session import wait_for
from harness.tables import lines

COLUMNS = ("SELECT attname, format_type(atttypid, NULL) FROM pg_attribute"
           " WHERE attrelid = 'fresh'::regclass AND attnum > 0 ORDER BY attnum")
SHORT = {"timestamp without time zone": "timestamp", "timestamp with time zone": "timestamptz",
         "time without time zone": "time"}


def create(db, data, options="", format="csv", target="fresh", **how):
    """The new table's columns and rows, which simdcopy_sniff() must lead to as well."""
    def look():
        return ([(name, SHORT.get(type, type)) for name, type in db.rows(COLUMNS)],
                [row for row, in db.rows("SELECT (_r.*)::text FROM fresh _r")])

    options = f"FORMAT simd_{format}" + (f", {options}" if options else "")
    db.execute("SET timezone = 'UTC'; DROP TABLE IF EXISTS fresh")
    outcome = db.copy_from(target, data, options + ", create_table", **how)
    assert outcome.error is None, outcome.error
    assert outcome.notices[0].message.startswith("CREATE TABLE ")
    result = look()

    if target == "fresh":
        db.execute("DROP TABLE fresh")
        statement, copy = db.rows("SELECT * FROM simdcopy_sniff(%s, %s, 'fresh')",
                                  (data, options))[0]
        db.execute(statement)
        assert db.attempt(copy, data).error is None
        assert look() == result
    return result


@pytest.mark.parametrize("values, type", [
    ("1 -2 0", "integer"), ("1 3000000000", "bigint"), ("1 99999999999999999999", "numeric"),
    ("1.50 2 -0.5 1.5e-07", "numeric"), ("1 007", "text"), ("+47 1", "text"), ("-0 1", "text"),
    ("12E3 1", "text"), ("00.5", "text"), ("1 NA", "text"), ("0x10", "text"), ("1_000", "text"),
    ("true FALSE", "boolean"), ("t f", "boolean"), ("y n", "text"), ("m f", "text"),
    ("2024-01-31", "date"), ("2024-02-30", "text"), ("01/02/2024 03/04/2024", "text"),
    ("01/02/2024 13/04/2024", "date"), ("01/13/2024", "date"), ("13/01/2024 01/13/2024", "text"),
    ("13/01/24", "text"), ("2024-01-31 2024-01-31T01:02:03.5", "timestamp"),
    ("2024-01-31T01:02:03.1234567", "text"), ("2024-01-31T01:02:03Z", "timestamptz"),
    ("2024-01-31T01:02:03+02 2024-01-31T01:02:03", "text"), ("01:02:03", "time"), ("3:1", "text"),
    ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "uuid"), ("a0eebc999c0b4ef8bb6d6bb9bd380a11", "text"),
    ('"1,5" 2', "numeric"), ('"1,234"', "text"), ('"1,234" "1,234.5"', "numeric"),
    ('"1,234,567"', "integer"), ("192.168.100.200", "text"), ('1 ""', "integer"), ('""', "text"),
    (".097 -.5 1", "numeric"), ('"101,102,103" "201,202,203"', "text"), ('"101,102,103" 5', "text"),
    ('"101,102,103" "1,102"', "integer"), ("101.102.300 101.102.301", "text")])
def test_types_lose_nothing(db, values, type):
    data = "id,v\n" + "".join(f"{i},{value}\n" for i, value in enumerate(values.split()))
    assert create(db, data.encode())[0] == [("id", "integer"), ("v", type)]


@pytest.mark.once
@pytest.mark.parametrize("via", ["stdin", "file", "program"])
def test_types_fit_the_whole_input(db, via):
    data = b"a,b,c\n" + lines((i, i, i) for i in range(60000)) + b"1,2.5,x\n"
    columns, rows = create(db, gzip.compress(data), "parallel 2", via=via)
    assert (columns, len(rows)) == ([("a", "integer"), ("b", "numeric"), ("c", "text")], 60001)
    assert db.last_copy().slow_values == 0
    assert db.rows("SELECT * FROM pg_ls_tmpdir()") == []


@pytest.mark.parametrize("data, names, rows", [
    (b"Name;Preis;Tag\r\na;1.234,5;31.01.2024\r\nb;2;01.02.2024\r\n", "Name Preis Tag",
     ["(a,1234.5,2024-01-31)", "(b,2,2024-02-01)"]),
    (b"1,5;2,5\n3,5;4,5\n", "column1 column2", ["(1.5,2.5)", "(3.5,4.5)"]),
    (b"1,a\n2,b\n", "column1 column2", ["(1,a)", "(2,b)"]),
    (b"n\n1\n2\n", "n", ["(1)", "(2)"]),
    (b"key\tb\nx,y\tz\n", "key b", ['("x,y",z)']),
    (b"sep=|\na|b\n1|2\n", "a b", ["(1,2)"]),
    (b"Report, 2024, final\n\nTitle,\na,b\n1,2\n3,4\n", "a b", ["(1,2)", "(3,4)"]),
    (b"# remark\n" * 9 + b"# one, more\na,b\n1,#2\n", "a b", ["(1,#2)"]),
    (b'a,b\n1,2\n# 5" gap\n3,4\n', "a b", ["(1,2)", "(3,4)"]),
    (b"a, b\n1, x\n", "a b", ["(1,x)"]),
    (b'a,b\n1,5" nail\n2,3" bolt\n', "a b", ['(1,"5"" nail")', '(2,"3"" bolt")']),
    (b'a,b\n1,"x\\"y"\n', "a b", ['(1,"x""y")']),
    (b"a,b\n1,c:\\temp\n", "a b", ['(1,"c:\\\\temp")']),
    (b",a,a,xmin\n0,1,2,3\n", "column1 a a_2 xmin_2", ["(0,1,2,3)"]),
    (b"land,2023,2024\n1,2.5,3\n", "land 2023 2024", ["(1,2.5,3)"]),
    ("\ufeffé,b\n1,2\n".encode("utf-16-le"), "é b", ["(1,2)"]),
    (b"id,b\n", "id b", []),
    (b'text\n"x,y,z"\n', "text", ['("x,y,z")']),
    (b'1,"x;y"\n2,"a;b"\n', "column1 column2", ["(1,x;y)", "(2,a;b)"]),
    (b"name\nReed, Tom\nLee, Ann\n", "name", ['("Reed, Tom")', '("Lee, Ann")']),
    (b"price\n1,5\n2\n", "price", ["(1.5)", "(2)"]),
    (b"Report\na, b\nx, 2\n", "a b", ["(x,2)"]),
    (b'a, b, c\n1,"x,y", 2\n', "a b c", ['(1,"x,y",2)']),
    (b"land,2023,2024\nNO,2.5,3\n", "land 2023 2024", ["(NO,2.5,3)"]),
    (b"1,unknown\n2,3\n3,4\n", "column1 column2", ["(1,unknown)", "(2,3)", "(3,4)"]),
    (b",a\nr1,X\nr2,Y\n", "column1 a", ["(r1,X)", "(r2,Y)"]),
    (b"a,b\n1,x,\n2,y,\n", "a b column3", ["(1,x,)", "(2,y,)"]),
    (b"#f00,1\n#0f0,2\nblue,x\n", "column1 column2", ["(#f00,1)", "(#0f0,2)", "(blue,x)"]),
    (b"Report,Sales,,\n,,,\na,b,c,d\n1,2,3,4\n", "a b c d", ["(1,2,3,4)"]),
    (b"A-1,ann@x.org,\nB-22,bo@y.org,new\n", "column1 column2 column3",
     ["(A-1,ann@x.org,)", "(B-22,bo@y.org,new)"]),
    (b"https://a.org\nhttps://b.org/x\n", "column1", ["(https://a.org)", "(https://b.org/x)"]),
    (b"A-1,nut\nB-2,bolt\n", "column1 column2", ["(A-1,nut)", "(B-2,bolt)"]),
    (b"Seite\nhttps://a.org\n", "Seite", ["(https://a.org)"]),
    (b"k,v\na,1\nb,2\nc,4\nk,v\nd,3\n", "k v", ["(a,1)", "(b,2)", "(c,4)", "(d,3)"]),
    (b"k,v\n1,a\n2,b\n3,\n", "k v", ["(1,a)", "(2,b)", "(3,)"]),
    (b"city;lat;price\nBerlin;52.520;1,5\n", "city lat price", ["(Berlin,52.520,1.5)"]),
    (b'k,v\n"1,234","1,5"\n', "k v", ['("1,234",1.5)']),
    (b"k,v\na,1\n,\n,\n", "k v", ["(a,1)"]),
    (b"x" * 300 + b",y\n", "column1 column2", ["(" + "x" * 300 + ",y)"]),
], ids=lambda value: repr(value)[:24])
def test_dialects_and_headers(db, data, names, rows):
    columns, loaded = create(db, data)
    assert ([name for name, _ in columns], loaded) == (names.split(), rows)


@pytest.mark.parametrize("data", [
    b"1,Reed, Tom\n2,b\n3,c\n", b"Reed, Tom,Leeds\nAnn,Oslo\nBob,Rome\n", b"1\n2,b\n3,c\n",
    b"a,b\nr1,1,2\nr2,3,4\n", b"a,b\n#1,x\n#2,Reed, Tom\nc,d\n"])
def test_bad_row_is_no_title_or_comment(db, data):
    assert db.copy_from("fresh", data, "FORMAT simd_csv, create_table").error.sqlstate == "22P04"


@pytest.mark.parametrize("data, option, type", [
    (b"Sales\nk,v\na,1\n", "HEADER", "integer"), (b"k;v\na;1.200\n", "thousands_separator", "text"),
    (b"k;v\n0.5;1.200\n", "thousands_separator", "text"),
    (b"k,v\na,01/02/2024\n", "date_format", "text"),
    (b"k,v\na,1\nb,NA\nc,-\n", "null_values ('NA', '-')", "text"),
    (b"k;v\na;1 250,75\n", "decimal_separator ',', thousands_separator ' '", "text"),
    (b"k,v\na,1\nb,5\nc,2\nd,mean\n", "skip_footer", "text"),
    (b"k,v\nSumit,1.200\n", None, "numeric")])
def test_doubts_are_told(db, data, option, type):
    doubts = db.copy_from("fresh", data, "FORMAT simd_csv, create_table").notices[1:]
    assert [option in doubt.hint for doubt in doubts] == [True] * (option is not None)
    assert db.rows(COLUMNS)[1] == ("v", type)


@pytest.mark.parametrize("data, answers", [
    (b"Ann,Oslo\nBob,Rome\n", {"HEADER true": 1, "HEADER false": 2}),
    (b"k,v\n,kg\na,1\n", {"HEADER 2": 1, "HEADER 1": 2}),
    (b"k,v\nname,mass\n,kg\na,1\nb,2\nc,5\nd,1\ne,1\n", {"HEADER 3": 5}),
    (b"x,1\ny,2\n\na,b,c\nz,1,2\nz,3,4\n", {"HEADER 4": 2}),
    (b"1,2\n\na,b,c\nz,1,2\nz,3,4\n", {"HEADER 3": 2}),
    (b"k,v\na,1\nTotal,1\n", {"skip_footer 1": 1, "skip_footer 0": 2}),
    (b"k;v\n1;1,5\n2;2\n;3,5\n", {"skip_footer 1": 2}),
    (b"k,v\na,1\nb,5\nc,2\nYhteensa,8\n", {"skip_footer 1": 3})])
def test_real_doubt_is_an_error(db, data, answers):
    error = db.copy_from("fresh", data, "FORMAT simd_csv, create_table").error
    assert error.sqlstate == "22P04" and error.message.startswith("cannot tell")
    for option, rows in answers.items():
        assert option in error.hint and len(create(db, data, option)[1]) == rows


@pytest.mark.parametrize("data", [b"a\n1\ncaf\xe9\n2\n3\n", b"caf\xe9\n1\n"])
def test_input_in_another_encoding(db, data):
    assert db.copy_from("fresh", data, "FORMAT simd_csv, create_table").error.sqlstate == "22021"


@pytest.mark.parametrize("format", ["csv", "text"])
def test_json_is_no_delimited_file(db, format):
    error = db.copy_from("fresh", b'{"a": 1}\n', f"FORMAT simd_{format}, create_table").error
    assert error.sqlstate == "22P04" and "simd_jsonl" in error.hint


def test_table_takes_its_file_again(db):
    data = f"xmin,a,a,,{'é' * 40},{'é' * 41}\n1,2,3,4,5,6\n".encode()
    create(db, data)
    assert db.copy_from("fresh", data, "FORMAT simd_csv, match_by 'name'").notices == []
    data = f"{'é' * 40},x,xmin\n5,0,1\n".encode()
    db.copy_from("fresh", data, "FORMAT simd_csv, match_by 'name'")
    assert db.rows("TABLE fresh") == [(1, 2, 3, 4, 5, 6)] * 2 + [(1, None, None, None, 5, None)]


def test_progress_before_there_is_a_table(db, connect):
    view = "SELECT relid, command, bytes_processed, bytes_total FROM pg_stat_progress_copy" \
           f" WHERE pid = {db.pid}"
    other, data = connect(), b"a,b\n1,2\n"
    with db.conn.cursor().copy("COPY fresh FROM STDIN (FORMAT simd_csv, create_table)") as copy:
        copy.write(data)
        db.conn.pgconn.flush()
        wait_for(lambda: other.rows(view) == [(0, "COPY FROM", len(data), 0)])

    db.execute(f"CREATE TABLE seen AS {view} LIMIT 0; CREATE FUNCTION look(v text) RETURNS text"
               f" LANGUAGE sql AS 'INSERT INTO seen {view}; SELECT v'")
    db.copy_from("other", data, "FORMAT simd_csv, create_table, transform $$a = look(a)$$",
                 via="file")
    assert db.rows("TABLE seen")[0] == (0, "COPY FROM", len(data), len(data))


def test_value_longer_than_the_sample(db):
    value = "x,y\n" * 100000
    create(db, f'id,b\n1,"{value}"\n'.encode())
    assert db.rows("TABLE fresh") == [(1, value)]


def test_names_stay_text(db):
    names = ['x" int); DROP TABLE other; --', "select", "é" * 40, "é" * 41]
    header = ",".join('"' + name.replace('"', '""') + '"' for name in names)
    columns, _ = create(db, f'{header}\n1,"",3,4\n1,2,3,4\n'.encode())
    assert [name for name, _ in columns] == [*names[:2], "é" * 31, "é" * 30 + "_2"]


def test_explicit_options_win(db):
    assert create(db, b"a;b\n1;2\n", "DELIMITER ',', HEADER false")[1] == ["(a;b)", "(1;2)"]
    assert create(db, b"1,2\n3,4\n", "HEADER")[0] == [("1", "integer"), ("2", "integer")]
    assert create(db, b"a,b\n1,x\n", target="fresh (k, v)")[0] == [("k", "integer"), ("v", "text")]
    assert create(db, b"a\tb\n1\t\\N\n", format="text")[1] == ["(1,)"]


def test_bad_rows(db):
    data = b"a,b\n1,2\n3,4,5\n6,7\n"
    assert db.copy_from("fresh", data, "FORMAT simd_csv, create_table").error.sqlstate == "22P04"
    assert db.value("SELECT to_regclass('fresh')") is None
    assert create(db, data, "rejects_table r")[1] == ["(1,2)", "(6,7)"]
    assert db.rows("SELECT DISTINCT line, file FROM r") == [(3, None)]


def test_many_files(db, server_dir):
    (server_dir / "feed_1.csv").write_text("a,b\n1,x\n")
    (server_dir / "feed_2.csv").write_text("b,a\ny,2.5\n")
    db.execute(f"COPY fresh FROM '{server_dir}/feed_*.csv' (FORMAT simd_csv, create_table)")
    assert db.rows("SELECT a::text, b FROM fresh") == [("1", "x"), ("2.5", "y")]
    assert db.rows("SELECT * FROM simdcopy_sniff(%s)", (f"{server_dir}/feed_*.csv",)) == [(
        "CREATE TABLE feed (a numeric, b text)",
        f"COPY feed FROM '{server_dir}/feed_*.csv'"
        " (FORMAT simd_csv, HEADER true, match_by 'name')")]
    assert db.value("SELECT to_regclass('feed')") is None


@pytest.mark.parametrize("first, second, rows", [
    ("a,b\n1,x\n", "A,c\n2,y\n", [(1, "x", None), (2, None, "y")]),
    ("a,a\n1,x\n", "a,a\n2,y\n", [(1, "x"), (2, "y")]), ("a,b\n1,x\n", "", [(1, "x")]),
    ("a, b\n1,x\n", " b,a\ny,2\n", None), ("a,a\n1,x\n", "2,y\n", None),
    ("Sales\n\n1,x\n", "2,y\n3,z\n4,w\n", None)])
def test_files_that_differ(db, server_dir, first, second, rows):
    (server_dir / "1.csv").write_text(first)
    (server_dir / "2.csv").write_text(second)
    statement = f"COPY fresh FROM '{server_dir}/*.csv' (FORMAT simd_csv, create_table)"
    error = db.attempt(statement).error
    if rows is None:
        assert error.sqlstate == "22P04" and "2.csv" in error.message
    else:
        assert db.rows("TABLE fresh") == rows


def test_json_lines(db):
    data = (b'{"id": 1, "at": "2024-01-31", "zip": "007", "n": "5", "any": 1, "none": null}\n\n'
            b'{"id": 2.5, "ok": true, "tags": ["a"], "any": "x", "k\\u00e9y": 3000000000}\n')
    columns, rows = create(db, data, format="jsonl")
    assert dict(columns) == {
        "id": "numeric", "at": "date", "zip": "text", "n": "text", "any": "jsonb", "none": "text",
        "ok": "boolean", "tags": "jsonb", "kéy": "bigint"}
    assert db.rows('SELECT "any", tags FROM fresh') == [(1, None), ("x", ["a"])]
    assert "simd_jsonl" in db.value("SELECT copy_statement FROM simdcopy_sniff(%s)", (data,))
    assert create(db, b"[1]\n", "document_column d", "jsonl") == ([("d", "jsonb")], ["([1])"])


def test_refusals(db, connect, server_dir):
    role = db.value("SELECT current_schema()") + "_user"
    db.execute(f"CREATE TABLE old (a int); CREATE ROLE {role} LOGIN; CREATE SCHEMA {role}_closed;"
               f"GRANT USAGE ON SCHEMA {role}_closed TO {role}")
    user, options = connect(user=role), "FORMAT simd_csv, create_table"
    assert db.copy_from("old", b"a\n1\n", options).error.sqlstate == "42P07"
    assert db.copy_from("fresh", b"", options).error.sqlstate == "22P04"
    assert db.copy_from("fresh", b"a," * 2000 + b"\n", options).error.sqlstate == "54011"
    assert user.copy_from(f"{role}_closed.t", b"a\n1\n", options).error.sqlstate == "42501"
    assert user.copy_from("fresh", b"a\n1\n", options, via="file").error.sqlstate == "42501"
    program = f"COPY fresh FROM PROGRAM '%s' ({options})"
    assert user.attempt(program % f"touch {server_dir}/ran").error.sqlstate == "42501"
    assert db.attempt(program % "echo a; exit 1").error.sqlstate == "38000"
    assert not (server_dir / "ran").exists() and db.value("SELECT to_regclass('fresh')") is None
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        user.execute("SELECT simdcopy_sniff(%s)", (str(db.file(b"a\n")),))

    create(user, b"a\n1\n")
    assert db.value("SELECT relowner::regrole::text FROM pg_class"
                    " WHERE oid = 'fresh'::regclass") == role


@pytest.mark.parametrize("ragged", [1, 5])
@pytest.mark.parametrize("delimiter, row", [(";", "{0};art{0};1,50"), ("\t", "{0}\tSmith, J\t7")])
def test_ragged_rows_do_not_change_the_delimiter(db, ragged, delimiter, row):
    rows = [row.format(n) + f"{delimiter}more" * (3 <= n < 3 + ragged) for n in range(200)]
    data = "\n".join([delimiter.join(["id", "name", "price"]), *rows]).encode()
    outcome = db.copy_from("fresh", data, "FORMAT simd_csv, create_table, rejects_table r")
    assert outcome.count == 200 - ragged
    assert [name for name, _ in db.rows(COLUMNS)] == ["id", "name", "price"]
