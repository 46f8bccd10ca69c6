"""COPY TO with simd_jsonl writes each row as row_to_json prints it."""

import gzip
import random

import pytest

from harness import literal
from json_cases import document
from value_cases import GENERATORS, create_table, csv_rows, usual_texts


def expected_lines(db, source, value="row_to_json(_r)"):
    return [line + "\n" for line, in db.rows(f"SELECT {value}::text FROM {source} _r")]


def compare(db, source="t", options="", codec="utf-8"):
    """Export to a file and to the client, and return how many values the server printed."""
    expected = [line.encode(codec) for line in expected_lines(db, source)]
    options = "FORMAT simd_jsonl" + (f", {options}" if options else "")
    outcome = db.copy_to(source, options, via="file")
    assert (outcome.error, outcome.count) == (None, len(expected))
    assert outcome.data.splitlines(keepends=True) == expected
    assert db.copy_to(source, options).messages == expected
    return db.last_copy().slow_values


@pytest.mark.parametrize("type_name", GENERATORS)
def test_usual_values_take_the_fast_path(db, type_name):
    create_table(db, type_name)
    assert db.copy_from("t", csv_rows(usual_texts(type_name)[:500]), "FORMAT csv").error is None
    assert compare(db) == 0
    assert compare(db, "(SELECT v, ARRAY[v, NULL, v] AS a, ARRAY[[v], [v]] AS b FROM t)") == 0


@pytest.mark.parametrize("style", ["ISO", "German", "Postgres, DMY"])
@pytest.mark.parametrize("zone", ["UTC", "Asia/Kolkata", "America/St_Johns", "Europe/Amsterdam"])
def test_dates_have_one_style(db, style, zone):
    db.execute("""CREATE TABLE t AS
        SELECT v, v::timestamp AS ts, v::date AS d, v::time AS tm, ARRAY[v] AS a FROM
        generate_series(timestamptz '1975-01-01', '2030-01-01', '1001 days 0.25 s') v""")
    db.execute(f"SET DateStyle = {style}; SET TimeZone = '{zone}'")
    assert compare(db) == 0
    compare(db, """(SELECT v::timestamptz AS tz, v::timestamp AS ts, v::date AS d FROM unnest(
        ARRAY['infinity', '-infinity', '0044-03-15 BC', '12345-01-01', '1850-01-01']) v)""")


@pytest.mark.parametrize("value, slow", [
    ("NULL::int", 0), ("'NaN'::numeric", 0), ("'-Infinity'::float8", 0), ("1e-7::float4", 0),
    ("ARRAY['Infinity'::numeric, 1]", 0), ("'{}'::int[]", 0), ("'[0:1]={t,f}'::bool[]", 0),
    ("'{{{{{{1,NULL}}}}}}'::int2[]", 0), ("'1 2'::int2vector", 0), ("'sad'::mood", 0),
    ("ARRAY['sad'::mood]", 0), ("7::positive", 0), ("ARRAY[7::positive]", 0),
    ("ARRAY['{\"a\": [1]}'::jsonb]", 0), ("ARRAY['[1,  2]'::json]", 0),
    ("repeat(chr(1), 5000)", 0), ("ARRAY(SELECT generate_series(1, 5000))", 0),
    ("(SELECT string_agg(chr(n), '') FROM generate_series(1, 300) n)", 0),
    ("1e500", 1), ("ARRAY[1, 1e500]", 1), ("point(1, 2)", 1), ("ROW(1, 'a')", 1),
    ("ARRAY[ROW(1, 'a')]", 1), ("'low'::level", 1), ("ARRAY['low'::level]", 1)])
def test_other_values(db, value, slow):
    db.execute("""CREATE TYPE mood AS ENUM ('sad'); CREATE TYPE level AS ENUM ('low');
        CREATE DOMAIN positive AS int CHECK (VALUE > 0);
        CREATE FUNCTION as_json(level) RETURNS json LANGUAGE sql AS $$SELECT '{"n":0}'::json$$;
        CREATE CAST (level AS json) WITH FUNCTION as_json""")
    assert compare(db, f'(SELECT {value} AS "a ""b""\\", true AS é)') == slow


def test_tables_of_unusual_shapes(db):
    db.execute("CREATE TABLE t (); INSERT INTO t DEFAULT VALUES")
    compare(db)
    db.execute("ALTER TABLE t ADD a int, ADD b text DEFAULT 'old', ADD c int; ALTER TABLE t DROP a;"
               "INSERT INTO t VALUES (repeat('\"x', 9000), 1), (repeat(md5('') || 'é', 30000), 2)")
    assert compare(db) == 0
    assert db.copy_to("t (c, b)", "FORMAT simd_jsonl").messages[0] == b'{"c":null,"b":"old"}\n'


def test_partitions_with_their_own_column_order(db):
    db.execute("""CREATE TABLE t (a int, b text) PARTITION BY LIST (a);
        CREATE TABLE one PARTITION OF t FOR VALUES IN (1);
        CREATE TABLE two (b text, a int); ALTER TABLE t ATTACH PARTITION two DEFAULT""")
    data = b'{"a":1,"b":"x"}\r\n{"a":2,"b":"y"}\r\n'
    assert db.copy_from("t", data, "FORMAT simd_jsonl").count == 2
    assert db.copy_to("t", "FORMAT simd_jsonl, bom, newline 'crlf'").data == b"\xef\xbb\xbf" + data


def test_a_setting_changed_by_the_query(db):
    source = """(SELECT set_config('TimeZone', n::text, true), timestamptz '2020-01-01 00:00Z' AS v
                 FROM generate_series(1, 3) n)"""
    assert compare(db, source) > 0


def test_line_breaks_in_json_become_spaces(db):
    value = literal('{"a":\r\n "\\n"}') + "::json"
    assert db.copy_to(f"(SELECT {value} AS j, ROW({value}) AS r)", "FORMAT simd_jsonl").data == (
        b'{"j":{"a":   "\\n"},"r":{"f1":{"a":   "\\n"}}}\n')


@pytest.mark.parametrize("type_name", ["json", "jsonb"])
def test_document_column(db, type_name):
    rng = random.Random(type_name)
    create_table(db, type_name)
    db.copy_from("t", csv_rows([document(rng, 9, ("", " ")) for _ in range(100)]), "FORMAT csv")
    expected = "".join(expected_lines(db, "t", "v")).encode() + b"null\n"
    db.execute("INSERT INTO t DEFAULT VALUES")
    for source in "t", "(TABLE t)":
        assert db.copy_to(source, "FORMAT simd_jsonl, document_column 'v'").data == expected
        assert db.last_copy().slow_values == 0
        for column, sqlstate in ("pad", "42804"), ("nothing", "42703"):
            outcome = db.copy_to(source, f"FORMAT simd_jsonl, document_column '{column}'")
            assert outcome.error.sqlstate == sqlstate
    for source in "t (pad)", "t (v, pad)":
        outcome = db.copy_to(source, "FORMAT simd_jsonl, document_column 'v'")
        assert outcome.error.sqlstate == "22023"


def test_values_are_escaped_before_they_are_converted(db):
    """The second byte of this character in SJIS is that of a backslash."""
    db.execute("""CREATE TABLE t AS SELECT '表"' AS "表" UNION ALL SELECT 'a'""")
    compare(db, options="ENCODING 'SJIS'", codec="shift-jis")
    data = db.copy_to("t", "FORMAT simd_jsonl, ENCODING 'SJIS'").data
    outcome = db.load("t", data, "FORMAT simd_jsonl, ENCODING 'SJIS'", query="TABLE t")
    assert outcome.rows == [('表"',), ("a",)] * 2


def test_round_trip_with_threads_and_compression(db):
    db.execute("""CREATE TABLE t AS SELECT n, md5(n::text) || E'\\t\\\\"' AS s, ARRAY[n, NULL] AS a,
        jsonb_build_object('k', n) AS b, CASE n % 999 WHEN 0 THEN 1e500 ELSE n / 7.0 END AS x
        FROM generate_series(1, 20000) n; CREATE TABLE back (LIKE t)""")
    outcome = db.copy_to("t", "FORMAT simd_jsonl, parallel 3, compression 'gzip'", via="file")
    assert db.last_copy().threads == 3
    assert gzip.decompress(outcome.data).decode() == "".join(expected_lines(db, "t"))
    assert db.copy_from("back", outcome.data, "FORMAT simd_jsonl, parallel 3").count == 20000
    assert expected_lines(db, "back") == expected_lines(db, "t")


def test_privileges_and_policies(db, connect):
    role = f"reader{db.pid}"
    db.execute(f"""CREATE ROLE {role} LOGIN; CREATE TABLE t (a int, secret int, body jsonb);
        INSERT INTO t VALUES (1, 2, '3'), (4, 5, '6'); GRANT SELECT (a, body) ON t TO {role}""")
    user = connect(user=role)
    user.last_copy()
    assert user.copy_to("t", "FORMAT simd_jsonl").error.sqlstate == "42501"
    assert user.copy_to("t (a)", "FORMAT simd_jsonl").data == b'{"a":1}\n{"a":4}\n'
    assert user.copy_to("t", "FORMAT simd_jsonl, document_column 'body'").data == b"3\n6\n"

    db.execute("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (a = 4)")
    assert user.copy_to("t (a)", "FORMAT simd_jsonl").data == b'{"a":4}\n'
