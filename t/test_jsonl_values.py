"""JSON values that jsonb_populate_record would refuse, or that options respell."""

import json

import pytest

from json_cases import load, rows

BAD_STRINGS = {r'"a\u0000b"': "ab", r'"\ud83d"': "\ufffd", r'"\ude00\ud83d\ude00"': "\ufffd😀",
               r'"\ud83d\u0041\\u0000"': "\ufffdA\\u0000"}

EUROPEAN = "decimal_separator ',', thousands_separator '.'"


@pytest.mark.parametrize("key, transform", [
    ("s", ""), ("s", ", transform 's = upper(s)'"), ("other", ", transform 's = other'")])
def test_escapes_that_text_cannot_hold(db, key, transform):
    db.execute("CREATE TABLE t (id int, s text)")
    for string, mended in BAD_STRINGS.items():
        data = f'{{"id":1,"{key}":{string}}}\n{{"id":2}}'
        error = load(db, data, "parallel 1" + transform).error
        assert error.sqlstate in ("22P05", "22P02") and "invalid_bytes" in error.hint
        assert "COPY t, line 1" in error.context
        assert rows(load(db, data, "on_error ignore" + transform)) == ["(2,)"]
        assert rows(load(db, data, "on_error set_null" + transform)) == ["(1,)", "(2,)"]
        assert load(db, data, "rejects_table 'bad'" + transform,
                    query="SELECT line, column_name FROM bad").rows == [(1, "s")]

        outcome = load(db, data, "invalid_bytes 'replace'" + transform, query="SELECT s FROM t")
        assert rows(outcome) == [mended.upper() if "upper" in transform else mended, None]
        assert outcome.notices[0].message == "1 invalid escape was replaced"


def test_escapes_are_mended_at_any_depth(db):
    db.execute("CREATE TABLE t (b jsonb, tags text[])")
    data = r'{"\u0000b":{"k\u0000":["\udc00"]},"tags":["\u0000x"]}'
    assert load(db, data, "invalid_bytes 'replace'", query="TABLE t").rows == [
        ({"k": ["\ufffd"]}, ["x"])]
    assert rows(load(db, data, "document_column 'b', invalid_bytes 'replace'",
                     query="SELECT b FROM t")) == [{"b": {"k": ["\ufffd"]}, "tags": ["x"]}]
    for line, options in (data, ""), (data, "document_column 'b'"), (r'{"b":["\ud800"]}', ""):
        assert "invalid_bytes" in load(db, line, options).error.hint


def test_escapes_in_another_encoding(database):
    db = database("ENCODING 'LATIN1' LOCALE 'C'")
    db.execute("CREATE TABLE t (s text, n numeric)")
    options = "transform 's = x', null_values ('ÿ'), thousands_separator '\u00a0'"
    assert rows(load(db, r'{"x":"\u00fc","n":"1\u00a0000"} {"x":"\u00ff"}', options)) == [
        "(ü,1000)", "(,)"]
    data = r'{"x":"\u00fc\u6771\ud83d\ude00\ud83d"}'
    assert load(db, data, options).error.sqlstate == "22P05"
    assert rows(load(db, data, options + ", invalid_bytes 'replace'")) == ["(ü???,)"]


@pytest.mark.parametrize("options", ["", EUROPEAN])
def test_nan_and_infinity_as_python_writes_them(db, options):
    db.execute("CREATE TABLE t (f float4, d float8, n numeric, v float8[], s text)")
    words = ["NaN", "Infinity", "-Infinity"]
    data = "".join(json.dumps({"f": x, "d": x, "n": x, "ignored": x, "s": "NaN"}) + "\n"
                   for x in map(float, words))
    assert rows(load(db, data, options)) == [f"({word},{word},{word},,NaN)" for word in words]

    data = '{"v":[1.5, NaN ,-Infinity],"ignored":{"a":[NaN]},"s":"a NaN"}'
    assert rows(load(db, data, options)) == ['(,,,"{1.5,NaN,-Infinity}","a NaN")']


def test_nan_where_it_does_not_belong(db):
    db.execute("CREATE TABLE t (i int, s text, b jsonb, f float8)")
    for key in "i", "s", "b":
        error = load(db, f'{{"{key}":NaN}}').error
        assert error.sqlstate == "22P02" and "null_values ('NaN')" in error.hint
        assert rows(load(db, f'{{"{key}":NaN}}', "null_values ('NaN')")) == ["(,,,)"]
    for line in '{"b":[NaN]}', '{"f":nan}', '{"f":-NaN}', '{"f":NaN1}', '{"f":1,"x":{NaN:1}}':
        assert load(db, line).error.sqlstate == "22P02", line


@pytest.mark.parametrize("slow", ["", "CHECK (VALUE IS DISTINCT FROM 0)"])
def test_separators_apply_to_strings_and_never_to_numbers(db, slow):
    db.execute(f"""CREATE DOMAIN amount AS numeric {slow};
        CREATE TABLE t (n amount, f float8, i int, s text)""")
    data = ('{"n":"1.500","f":"1.500,25","i":"1.500","s":"1.500"}\n'
            '{"n":1.500,"f":1.500,"i":1500,"s":1.500}\n{"n":1.500e0,"f":-0.0,"i":7}\n')
    outcome = load(db, data, EUROPEAN + ", rejects_table 'bad'")
    assert rows(outcome) == ["(1500,1500.25,1500,1.500)", "(1.500,1.5,1500,1.500)", "(1.500,0,7,)"]
    assert outcome.report.slow_values == (3 if slow else 0)
    for number in "1.500", "1.500e0":
        assert load(db, f'{{"i":{number}}}', EUROPEAN).error.sqlstate == "22P02"
    assert rows(load(db, '{"n":1.5,"f":"2·5"}', "decimal_separator '·'")) == ["(1.5,2.5,,)"]


def test_null_values_and_date_formats(db):
    db.execute("CREATE TABLE t (i int DEFAULT 1, d date, at timestamp, b jsonb, tags text[])")
    data = (r'{"i":"N\/A","d":"01\/02\/2024","at":"03.04.2024 05:06","b":"","tags":[""]}'
            '{"i":0,"d":"","b":{"k":""}}')
    outcome = load(db, data, "null_values ('N/A', '', '0'), date_format 'DD/MM/YYYY',"
                   " timestamp_format 'DD.MM.YYYY HH24:MI'", query="SELECT to_json(t) FROM t")
    assert rows(outcome) == [
        {"i": None, "d": "2024-02-01", "at": "2024-04-03T05:06:00", "b": None, "tags": [""]},
        {"i": 0, "d": None, "at": None, "b": {"k": ""}, "tags": None}]
    assert outcome.report.slow_values == 0


@pytest.mark.parametrize("member, option", [
    ('"n":"N/A"', "null_values ('N/A')"), ('"d":""', "null_values ('')"),
    ('"n":"1,5"', "decimal_separator ','"), ('"n":"1,234,567"', "thousands_separator ','"),
    ('"d":"31/12/2024"', "date_format 'DD/MM/YYYY'"),
    ('"at":"31.12.2024 23:59"', "timestamp_format 'DD.MM.YYYY HH24:MI'")])
def test_hints_name_an_option_that_works(db, member, option):
    db.execute("CREATE TABLE t (n numeric, d date, at timestamp)")
    assert option in load(db, f"[{{{member}}}]").error.hint
    assert load(db, f"[{{{member}}}]", option).error is None


def test_create_table_finds_how_dates_are_spelled(db):
    data = b'[{"d":"31/01/2024","doubt":"01/02/2024","zip":"12345"}]'
    outcome = db.copy_from("t", data, "FORMAT simd_jsonl, create_table")
    assert db.rows("SELECT d::text, doubt, zip FROM t") == [("2024-01-31", "01/02/2024", "12345")]
    assert '"doubt" is text' in outcome.notices[-1].message


def test_create_table_heeds_the_options(db):
    data = b'{"n":"N/A","d":"01/02/2024","f":NaN,"v":1} {"n":1,"d":"N/A","f":1,"v":2,"s":NaN}'
    outcome = db.copy_from("t", data + b'\n{"junk":1,', "FORMAT simd_jsonl, create_table,"
                           " null_values ('N/A'), date_format 'DD/MM/YYYY', rejects_table 'bad'")
    assert outcome.error is None
    assert db.rows("SELECT pg_typeof(n)::text, pg_typeof(d)::text, t::text FROM t") == [
        ("integer", "date", "(,2024-02-01,NaN,1,)"), ("integer", "date", "(1,,1,2,NaN)")]
