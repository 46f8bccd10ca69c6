"""COPY FROM with simd_jsonl loads what jsonb_populate_record gives."""

import gzip
import json
import random

import pytest

from harness.tables import BEFORE, TRIGGERS, both_loops, ways
from json_cases import INVALID, document, load, number, rows, string
from value_cases import stored_tuples

ONE_LINE = ("", "", " ", "\t", "\r")

TYPES = """
CREATE TYPE mood AS ENUM ('sad', 'true', '1');
CREATE TYPE pair AS (a int, b text[]);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN required AS text NOT NULL;
CREATE DOMAIN doc AS jsonb CHECK (VALUE <> '1');
CREATE DOMAIN couple AS int[] CHECK (cardinality(VALUE) = 2);
"""

VALUES = r"""
    null true false 0 -0 -0.00 1 -12 3.0 1.50 1e2 1E-2 -0e0 -1.5e+30 1e400 1e999999 40000 "" "1"
    "null" "true" "sad" "a\tb\"\\" "\u00e9\ud83d\ude00" "\u0000" "\ud800" "{1,2}" "(1,{a})" "[1]"
    "2024-02-29" "2024-02-29T10:11:12.5+01:00" [] [null] [1,2] [-0,1e2,1.0] ["1",2,null] [true]
    ["a,b","\"{\\}","NULL","","\u0020"] [[1,2],[3,4]] [[1],2] [1,[2]] [[]] [{"b":1,"a":2},"x"]
    [{"a":1,"b":["x"]}] {} {"b":["x"],"a":1,"a":2} {"a":"x"} {"a":1e2}
""".split()


def populate(db, lines, query):
    """The rows that the server makes of these lines, or the SQLSTATE of its error."""
    with db.conn.transaction(force_rollback=True):
        outcome = db.attempt(
            "INSERT INTO t SELECT r.* FROM unnest(ARRAY[%s]::text[]) line,"
            " jsonb_populate_record(NULL::t, line::jsonb) r"
            % ",".join(f"$line${line}$line$" for line in lines))
        return outcome.error.sqlstate if outcome.error else db.rows(query)


@pytest.mark.parametrize("type_name", """
    int2 int8 float8 numeric numeric(4,1) bool text varchar(3) date timestamptz json jsonb mood
    point pair positive required doc couple int[] float4[] text[] bool[] json[] jsonb[] pair[]
    positive[]""".split())
def test_every_kind_of_value_in_every_kind_of_column(db, type_name):
    db.execute(f"{TYPES} CREATE TABLE t (v {type_name})")
    query, loaded = "SELECT v::text FROM t", 0
    for line in [f'{{"v":{value}}}' for value in VALUES] + ["{}"]:
        outcome = load(db, line, "strict", query=query)
        actual = outcome.error.sqlstate if outcome.error else outcome.rows
        assert actual == populate(db, [line], query), line
        assert not outcome.error or "COPY t, line 1" in outcome.error.context
        loaded += not outcome.error
    assert loaded >= 2


def random_line(rng):
    def array(element):
        return "[" + ", ".join(element() if rng.random() < 0.9 else "null"
                               for _ in range(rng.randrange(5))) + "]"

    def integer():
        return str(rng.randint(-10 ** 9, 10 ** 9))

    members = {
        "id": integer(), "n": number(rng), "f": number(rng), "ok": rng.choice(["true", "false"]),
        "s": string(rng), "a rather long name, with é": document(rng, 3, ONE_LINE),
        "at": f'"20{rng.randrange(10, 30)}-03-04T05:06:07.{rng.randrange(999)}+02:00"',
        "j": document(rng, 5, ONE_LINE), "b": document(rng, 9, ONE_LINE), "ints": array(integer),
        "tags": array(lambda: string(rng, 9)),
        "docs": array(lambda: rng.choice([string(rng), '{"k":' + document(rng, 2, [""]) + "}"])),
    }
    pairs = [json.dumps(key, ensure_ascii=rng.random() < 0.5) + rng.choice([":", " : "])
             + (value if rng.random() < 0.9 else "null")
             for key, value in rng.choices(list(members.items()), k=rng.randrange(20))]
    return "{" + ",".join(pairs) + "}"


def test_usual_lines_take_the_fast_path(db, kernel):
    db.execute("""CREATE TABLE t (
        ok bool, id int8, gone int, n numeric, f float8, s text, "a rather long name, with é" text,
        at timestamptz, j json, b jsonb, ints int[], tags text[], docs jsonb[]);
        ALTER TABLE t DROP gone, SET (toast_tuple_target = 8160)""")
    rng = random.Random(1)
    lines, query = [random_line(rng) for _ in range(400)], stored_tuples(db)
    expected = populate(db, lines, query)
    for settings in ways("".join(lines)):
        for name, value in settings.items():
            db.set(name, value)
        outcome = load(db, "\n".join(lines), query=query, via="file")
        assert (outcome.error, outcome.notices, outcome.rows) == (None, [], expected)
        assert outcome.report.slow_values == 0
        assert outcome.report.threads == settings["simdcopy.parallel"]


def test_values_that_outgrow_their_line(db):
    db.execute("CREATE TABLE t (s text, j json, ints int8[], b jsonb)")
    long = "[" + ",".join(["1e50"] * 5000) + "]"
    lines = [f'{{"s":{long},"j":{long},"ints":[{"0," * 9000}0],"b":{long}}}', '{"s":1e40}']
    query = "SELECT md5(t::text) FROM t"
    outcome = load(db, "\n".join(lines), query=query)
    assert (outcome.rows, outcome.report.slow_values) == (populate(db, lines, query), 0)


def test_deep_values(db):
    db.execute("CREATE TABLE t (b jsonb, id int)")
    deep = '[{"]":' * 200 + '"}"' + "}]" * 200
    outcome = load(db, f'{{"b":{deep},"other":{deep},"id":7}}', query="SELECT b::text, id FROM t")
    assert outcome.rows == [(deep.replace(":", ": "), 7)]
    assert load(db, '{"other":' + "[" * 10 ** 6 + "]" * 10 ** 6 + "}").error.sqlstate == "54001"


@both_loops
def test_missing_keys_take_defaults_and_null_is_null(db, force, method):
    db.execute(f"""{TRIGGERS} CREATE TABLE t (
        id int GENERATED BY DEFAULT AS IDENTITY, a text DEFAULT 'x', b int,
        twice int GENERATED ALWAYS AS (2 * b) STORED); {force}""")
    outcome = load(db, '{}\n{"a":null,"b":1}\n{"id":9,"a":"y"}\n{"b":null,"twice":5}\n')
    assert rows(outcome) == ["(1,x,,)", "(2,,1,2)", "(9,y,,)", "(3,x,,)"]
    assert outcome.report.insert_method == method
    assert [notice.message for notice in outcome.notices] == [
        'ignored a key that matches no column: "twice"']


def test_defaults_beside_values_that_the_server_must_see(db):
    db.execute(f"""{TYPES} CREATE TABLE t (
        a int DEFAULT 1, p point DEFAULT '(0,0)', n positive DEFAULT 2, r required DEFAULT 'r')""")
    data = '{}\n{"p":"(1,1)"}\n{"n":3}\n{"a":null}\n'
    for options in "", "on_error ignore":
        assert rows(load(db, data, options)) == [
            '(1,"(0,0)",2,r)', '(1,"(1,1)",2,r)', '(1,"(0,0)",3,r)', '(,"(0,0)",2,r)']
    assert load(db, '{"n":0}').error.sqlstate == "23514"
    assert load(db, '{"r":null}').error.sqlstate == "23502"


def test_a_default_that_changes_a_setting(db):
    """The values that were parsed ahead are dropped, and found in their lines again."""
    db.execute("""SET TimeZone = 'UTC'; CREATE TABLE t (
        at timestamptz, zone text DEFAULT set_config('TimeZone', 'Asia/Tokyo', true))""")
    outcome = load(db, '{"at":"2020-01-01 00:00"}\n' * 2, query="SELECT at::text FROM t")
    assert rows(outcome) == ["2020-01-01 09:00:00+09", "2020-01-01 00:00:00+09"]


def test_a_volatile_default_sees_the_rows_before_it(db):
    db.execute("""CREATE TABLE t (a int, seen int8);
        CREATE FUNCTION seen() RETURNS int8 LANGUAGE sql AS 'SELECT count(*) FROM t';
        ALTER TABLE t ALTER seen SET DEFAULT seen()""")
    assert rows(load(db, '{"a":1}\n{"seen":7}\n{"a":3}')) == ["(1,0)", "(,7)", "(3,2)"]


@pytest.mark.parametrize("chunk_size", [0, 1, 5])
def test_blank_lines_endings_and_a_byte_order_mark(db, chunk_size):
    db.execute("CREATE TABLE t (a text)")
    db.set("simdcopy.debug_chunk_size", chunk_size)
    data = '\ufeff{"a":"C:\\\\temp"}\r\n\n \t\r\n\t{ "a"\r: "é" } \n\r\n{"a":"\\\\."}'
    for end in "", "\n", "\r", "\n\n ":
        assert rows(load(db, data + end, query="TABLE t")) == ["C:\\temp", "é", "\\."]
    assert "line 7" in load(db, data + "\n?").error.context
    assert rows(load(db, "")) == []


def test_malformed_lines(db):
    db.execute("CREATE TABLE t (a int, b jsonb)")
    texts = [text for text in INVALID
             if "\n" not in text and text not in ("NaN", "Infinity", "-Infinity")]
    for line in [text for text in texts if text.strip()] + [
            '{"%s":%s}' % (key, text) for text in texts for key in ("b", "unknown")]:
        error = load(db, '{"a":1}\n\n' + line + '\n{"a":2}\n').error
        assert error.sqlstate == "22P02" and "COPY t, line 3" in error.context, line
    for line in "1", "null", '"a"', "[{}]":
        error = load(db, '{"a":1}\n' + line).error
        assert (error.sqlstate, error.message) == ("22P04", "line is not a JSON object")
        assert "document_column" in error.hint
    for line in b'{"a":"\xff"}', b'{"a":1}\0':
        error = load(db, b"{}\n" + line).error
        assert error.sqlstate == "22021" and "line 2" in error.context


def test_input_that_breaks_off_or_runs_on(db):
    db.execute("CREATE TABLE t (a text)")
    assert "gzip" in load(db, gzip.compress(b'{"a":"x"}\n' * 100)[:-9]).error.message
    db.set("simdcopy.max_line_size", "1kB")
    for end in "", "\n":
        error = load(db, '{}\n{"a":"' + "x" * 2000 + '"}' + end).error
        assert error.sqlstate == "54000" and "line 2" in error.context


@pytest.mark.parametrize("threads", [1, 3])
def test_long_values_are_compressed(db, threads):
    db.execute("CREATE TABLE t (id serial, s text, b jsonb)")
    db.set("simdcopy.debug_chunk_size", 10000)
    texts = [f"word {n} " * 50 * n for n in range(40)]
    data = "".join(json.dumps({"s": text, "b": [text]}) + "\n" for text in texts)
    outcome = load(db, data, f"parallel {threads}", via="file",
                   query="SELECT s, b, pg_column_size(s) < 2000 FROM t ORDER BY id")
    assert outcome.rows == [(text, [text], True) for text in texts]


@pytest.mark.parametrize("options", ["", "document_column 'body'"])
@pytest.mark.parametrize("data, hint", [
    ('{"a":1},\n{"a":2}', "square brackets"),
    ("a,body\n1,2", "simd_csv"),
    ('{"a":1}\n{"a":', "rejects_table")])
def test_hints(db, options, data, hint):
    db.execute("CREATE TABLE t (a int, body jsonb)")
    assert hint in load(db, data, options).error.hint


@pytest.mark.parametrize("format", ["simd_text", "simd_csv"])
def test_other_formats_point_to_this_one(db, format):
    db.execute("CREATE TABLE t (a int, b text)")
    assert "simd_jsonl" in db.load("t", b'{"a":1,"b":"x"}\n', f"FORMAT {format}").error.hint


@pytest.mark.parametrize("type_name", ["json", "jsonb"])
def test_document_column(db, type_name):
    db.execute(f"CREATE TABLE t (id serial, body {type_name}, other int)")
    rng = random.Random(type_name)
    lines = ["null", '{"other": 1}'] + [document(rng, 9, ("", " ")) for _ in range(100)]
    outcome = load(db, "\r\n \n".join(lines), "document_column 'body'",
                   query="SELECT id, body::text, other FROM t ORDER BY id")
    assert outcome.rows == db.rows(f"SELECT n, line::{type_name}::text, NULL FROM"
                                   " unnest(%s::text[]) WITH ORDINALITY x (line, n)", (lines,))
    assert (outcome.notices, outcome.report.slow_values) == ([], 0)
    assert "line 2, column body" in load(db, "1\n[", "document_column 'body'").error.context


@pytest.mark.parametrize("options, columns, sqlstate", [
    ("document_column 'a'", "", "42804"), ("document_column 'nothing'", "", "42703"),
    ("document_column 'body'", "a, body", "22023"), ("header", "", "0A000"),
    ("delimiter ';'", "", "0A000"), ("null 'x'", "", "0A000")])
def test_options_that_do_not_fit(db, options, columns, sqlstate):
    db.execute("CREATE TABLE t (a int, body jsonb)")
    assert load(db, "{}", options, columns=columns).error.sqlstate == sqlstate


def test_keys_reach_only_the_listed_columns(db, connect):
    role = f"loader{db.pid}"
    db.execute(f"""CREATE ROLE {role} LOGIN;
        CREATE TABLE t (a int, admin bool DEFAULT false, body jsonb);
        GRANT INSERT (a, body) ON t TO {role}""")
    user = connect(user=role)
    user.last_copy()
    data = b'{"a":1,"admin":true}\n'
    assert user.copy_from("t", data, "FORMAT simd_jsonl").error.sqlstate == "42501"
    assert '"admin"' in user.copy_from("t (a)", data, "FORMAT simd_jsonl").notices[0].message
    assert user.copy_from("t", data, "FORMAT simd_jsonl, document_column 'body'").count == 1
    assert user.copy_from("t (a)", data, "FORMAT simd_jsonl", via="file").error.sqlstate == "42501"

    db.execute("ALTER TABLE t ENABLE ROW LEVEL SECURITY")
    assert user.copy_from("t (a)", data, "FORMAT simd_jsonl").error.sqlstate == "0A000"
    assert db.rows("TABLE t") == [(1, False, None), (None, False, {"a": 1, "admin": True})]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("force", ["", BEFORE], ids=["plain", "trigger"])
def test_compression_rejects_and_conflicts_together(db, threads, force):
    db.execute(f"{TRIGGERS} CREATE TABLE t (id int PRIMARY KEY, v int[] DEFAULT '{{9}}'); {force}")
    db.set("simdcopy.debug_chunk_size", 100)
    bad = {10: b'{"id":10', 20: b'{"id":"x"}', 30: b'{"id":30,"v":[[1],2]}', 40: b"[]",
           50: b'{"id":"\xff"}', 60: b'{"v":[]}', 70: b'{"id":70,"v":"unclosed}'}
    lines = [bad.get(n, b'{"id":%d}' % min(n, 90)) for n in range(1, 101)]
    outcome = db.copy_from(
        "t", gzip.compress(b"\n".join(lines)),
        f"FORMAT simd_jsonl, parallel {threads}, rejects_table 'bad', on_conflict 'nothing',"
        " record_conflicts false")
    assert (outcome.error, outcome.count) == (None, 83)
    assert db.rows("TABLE t ORDER BY 1") == [(n, [9]) for n in range(1, 91) if n not in bad]
    assert db.rows("SELECT line FROM bad ORDER BY 1") == [(n,) for n in bad]


def test_other_encodings(database):
    db = database("ENCODING 'LATIN1' LOCALE 'C'")
    db.execute('CREATE TABLE t ("é" text, b text[])')
    data = '{"é":"ü"}\n{"b":["\\u00fc"],"\\u00e9":"\\u00fc"}'
    for encoding, codec in ("UTF8", "utf-8"), ("LATIN1", "latin-1"):
        outcome = load(db, data.encode(codec), f"ENCODING '{encoding}'")
        assert (rows(outcome), outcome.notices) == (["(ü,)", "(ü,{ü})"], [])
    assert load(db, '{"é":"\\u6771"}').error.sqlstate == "22P05"


@pytest.mark.parametrize("column", ["", ", document_column 'a'"])
def test_marker_that_psql_sends(db, column):
    db.execute("CREATE TABLE t (a jsonb)")
    data, options = b'{"a": 1}\n\\.\n{"a": 2}\n\\.\n', f"FORMAT simd_jsonl{column}"
    assert db.copy_from("t", data, options).error is None
    assert db.copy_from("t", data, options, via="file").error is not None
    assert db.value("SELECT count(*) FROM t") == 2
