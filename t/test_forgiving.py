"""Files as people have them: what loads by default, and what the options add."""

import gzip
import re

import pytest

AB = [(1, "a"), (2, "b")]
NAILS = b'1,3" nail\n2,nut\n3,5" bolt\n'


@pytest.fixture(params=[(0, 1), (1, 1), (2, 3)], ids=["whole", "bytewise", "threads"])
def load(request, db):
    """Load a fresh table (id int, v text), however the input is cut up."""
    db.execute("SET simdcopy.debug_chunk_size = %d; SET simdcopy.parallel = %d" % request.param)

    def load(data, options="", table="id int, v text", format="simd_csv"):
        db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t ({table})")
        return db.load("t", data, f"FORMAT {format}, {options}".rstrip(", "), query="TABLE t",
                       via="file")

    return load


LOADS = [
    (b"\xef\xbb\xbf1,a\n2,b\n", "", AB),
    (b'\xef\xbb\xbf"id","v"\n1,a\n2,b\n', "HEADER match", AB),
    ("\ufeff1,a\r\n2,b\r\n".encode("utf-16-le"), "", AB),
    ("\ufeff1,a\n2,b\n".encode("utf-16-be"), "", AB),
    (b"1,a\n2,b\n\n", "", AB),
    (b"\n  \n1,a\n\r\n2,b\n ", "", AB),
    (b"1,a\r\n2,b\n", "", AB),
    (b'1,a\n2,"b"\r\n', "", AB),
    (NAILS, "stray_quotes 'literal'", [(1, '3" nail'), (2, "nut"), (3, '5" bolt')]),
    (b'1,"a,""b""\nc"\n2,x""y', "stray_quotes 'literal'", [(1, 'a,"b"\nc'), (2, 'x""y')]),
    (b'1, "a,b" \n2,x"\n', "stray_quotes 'literal', trim", [(1, "a,b"), (2, 'x"')]),
    (b'1\tKing"s Ford\n2\tb\n', "DELIMITER E'\\t', QUOTE ''", [(1, 'King"s Ford'), (2, "b")]),
    (b'1,"a"\n2,"', "QUOTE ''", [(1, '"a"'), (2, '"')]),
    (b"1,a\n2\n3,c\n", "null_padding", [(1, "a"), (2, None), (3, "c")]),
    (b"1,a,\n2,b,x,y\n", "ignore_extra", AB),
    (b"1,a\n,\n,,,\n2,b\n", "skip_empty_rows", AB),
    (b"1,a\n , \n2,b\n", "skip_empty_rows, trim", AB),
    (b'1,a\n,""\n', "skip_empty_rows", [(1, "a"), (None, "")]),
    (b' 1 ,\ta \n2, " b " \n3, \n', "trim", [(1, "a"), (2, " b "), (3, None)]),
    (b'NA,n/a\n2,"NA"\n,NAB\n', "null_values ('NA', 'n/a')",
     [(None, None), (2, "NA"), (None, "NAB")]),
    (b'"NA","NA"\n', "null_values ('NA'), FORCE_NULL *", [(None, None)]),
    (b"1,\n", "FORCE_NOT_NULL *", [(1, "")]),
    (b"1~|~a\n2~|~b", "DELIMITER '~|~'", AB),
    (b'1~|~~|\n2~|~"~|~"\n', "DELIMITER '~|~'", [(1, "~|"), (2, "~|~")]),
    ("1¦a\n2¦b\n".encode(), "DELIMITER '¦'", AB),
    (b"1;a\n2;b\n", "DELIMITER 'auto'", AB),
    (b"id|v\n1|a,x\n", "DELIMITER 'AUTO', HEADER", [(1, "a,x")]),
    (b"\xef\xbb\xbfsep=;\r\nv;id\r\na;1\r\nb;2\r\n", "DELIMITER 'auto', match_by 'name'", AB),
    (b"", "DELIMITER 'auto'", []),
    (b"Report\n\nid,v\n1,a\n2,b\n", "HEADER 3", AB),
    (b"only\n", "HEADER 3", []),
    (b"v,id\na,1\n", "match_by 'name'", [(1, "a")]),
    (b'Report\n V ,"ID"\na,1\n', "match_by 'name', HEADER 2", [(1, "a")]),
    (b"", "match_by 'name'", []),
]


def test_loads(db, load):
    for data, options, rows in LOADS:
        outcome = load(data, options)
        assert (outcome.error, outcome.rows, outcome.notices) == (None, rows, []), (data, options)
        report = db.last_copy()
        assert (report.handled, report.slow_values) == (True, 0), (data, options)


def test_strict_forgives_nothing(load):
    for data in b"\xef\xbb\xbf1,a\n", b"1,a\n\n", b"1,a\r\n2,b\n", NAILS, b"1;a\n":
        assert load(data, "strict true") == load(data, format="csv")


@pytest.mark.parametrize("data, options", [
    (NAILS, ""), (b'1,"big nail\n2,nut\n3,"small bolt\n', ""), (b'1,"a\nb" c\n', ""),
    (b'1,"big nail\n2,nut\n3,"small bolt\n', "stray_quotes 'literal'"),
    (b'1,"a" b"\nc"\n', ""), (b'1,say "a"\n', ""), (b'1,"say "a" now"\n', ""),
    (b'1~|"a\nb"~\n', "DELIMITER '~|'"), (b'id,size"\n1,a\n', "HEADER 2")])
def test_stray_quote_is_an_error(load, data, options):
    for ending in b"\n", b"\r\n", b"\r":
        first = b"0~|x\n" if "~|" in options else b"0,x\n"
        error = load((first + data).replace(b"\n", ending), options).error
        assert error.sqlstate == "22P04" and error.message.endswith("on line 2")
        assert "stray_quotes" in error.hint


def test_quotes_that_are_not_stray(load):
    for data, options in [(b'1,"a\nb"\n2,abc\n3, "a\n""b""" \n4,"\n"', ""),
                          (b'1,"a\\"\nb"\n', "ESCAPE '\\'")]:
        assert load(data, options) == load(data, options, format="csv")
    assert load(NAILS, "stray_quotes 'quote'") == load(NAILS, format="csv")


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r", b"|~"])
def test_stray_quote_rejects_its_own_line(db, load, ending):
    lines = [b'1,3" nail', b"2,a", b'3,"big', b"4,\xff", b"5,b", b"6,\xfe", b'7,"c"', b'8,"d\ne"',
             b'# 5" gap', b'9,"small', b'10,""', b"11,f"]
    options = "FORMAT simd_csv, rejects_table r, comment '#'" + ", newline '|~'" * (ending == b"|~")
    load(b"")
    assert db.copy_from("t", ending.join(lines) + ending, options).error is None
    assert db.rows("TABLE t") == [(2, "a"), (5, "b"), (7, "c"), (8, "d\ne"), (10, ""), (11, "f")]
    assert [raw for raw, in db.rows("SELECT raw FROM r ORDER BY line")] == \
        [b'1,3" nail', b'3,"big', b"4,\xff", b"6,\xfe", b'9,"small']
    assert db.rows("SELECT line FROM r ORDER BY 1 LIMIT 4") == [(1,), (3,), (4,), (6,)]


@pytest.mark.once
@pytest.mark.parametrize("stray", [b'2,3" nail', b'2,"nail'])
def test_one_stray_quote_in_a_long_file(db, stray):
    db.execute("CREATE TABLE t (id int, v text)")
    data = b"1,a\n%s\n" % stray + b"".join(b"%d,some text\n" % i for i in range(3, 100001))
    outcome = db.copy_from("t", data, "FORMAT simd_csv, rejects_table r, REJECT_LIMIT 1")
    assert (outcome.count, db.value("SELECT sum(id) FROM t")) == (99999, 5000050000 - 2)
    assert db.rows("SELECT line, raw FROM r") == [(2, stray)]


@pytest.mark.parametrize("via", ["stdin", "file"])
def test_marker_loses_no_rows(db, load, pg_version, via):
    def rows(data, format="simd_csv"):
        outcome = db.load("t", data, f"FORMAT {format}", query="TABLE t", via=via)
        return outcome.error.sqlstate if outcome.error else [v for v, in outcome.rows]

    load(b"", table="v text")
    assert rows(b"a\n\\.\nb\n") == rows(b"a\r\n\\.\r\nb") == ["a", "\\.", "b"]
    assert rows(b"\\.\n\\.\nb\n") == ["\\.", "\\.", "b"]
    assert rows(b"a\\.\nb\n", "simd_text") == "22P04"
    for data in b"a\n\\.\n", b"\\.\n", b"a\r\n\\.\r\n\r\n", b'"a\n\\.\n"\n', b"a\n\\.":
        assert rows(data) == rows(data, "csv")
    assert rows(b"a\n\\.\nb\n", "simd_csv, strict") == rows(b"a\n\\.\nb\n", "csv")


def test_repeated_header(load):
    data, table = b"k,v\na,b\nk,v\n", "k text, v varchar"
    assert "skip_repeated_header" in load(data, "HEADER", table).error.hint
    assert load(data, "HEADER, skip_repeated_header", table).rows == [("a", "b")]
    assert load(data, "HEADER, skip_repeated_header false", table) == \
        load(data, "HEADER", table, "csv")


def test_json_in_text_format(load):
    late = b'{"a": 1}\n' * 30 + b'{"a": "caf\\u00e9"}\n'
    assert "simd_jsonl" in load(late, table="v jsonb", format="simd_text").error.hint
    assert load(b'{"a": "caf\\\\u00e9"}\n', table="v jsonb", format="simd_text").rows == \
        [({"a": "café"},)]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_footer_among_empty_lines(db, load, ending):
    db.set("simdcopy.max_line_size", "1kB")
    data = ending.join([b"a", *[b""] * 5001, b"b", b"Total", *[b""] * 9000, b"End", *[b""] * 9001])
    assert load(data, "skip_footer 2", "v text").rows == [("a",), *[(None,)] * 5001, ("b",)]


@pytest.mark.once
def test_footer_takes_little_memory(db):
    def peak():
        status = db.value(f"SELECT pg_read_file('/proc/{db.pid}/status')")
        return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1])

    def load(tail):
        data = gzip.compress(b"a\nTotal") + gzip.compress(tail * (1 << 20)) * 64
        return db.copy_from("t", data, "FORMAT simd_csv, skip_footer 1, skip_empty_rows")

    db.execute("CREATE TABLE t (v text)")
    before = peak()
    assert load(b"\n").count == 1
    assert peak() - before < 32 * 1024
    data = b"a\nTotal" + b"\n\n\r\n" * 300000
    assert db.copy_from("t", data, "FORMAT simd_csv, skip_footer 1").error.sqlstate == "54000"


def test_match_by_name(load):
    cased = '"ab" text, "AB" text'
    assert load(b"AB,ab\n1,2\n", "match_by 'name'", cased).rows == [("2", "1")]
    assert load(b"Ab\n1\n", "match_by 'name'", cased).error.sqlstate == "42702"
    assert load(b"v,v\na,b\n", "match_by 'name'").error.sqlstate == "42702"
    assert load(b"1,a\n", "match_by 'name'").error.sqlstate == "22P04"


def test_bad_line_ending_is_rejected_alone(db, load):
    data = b"1,a\r\n2,b\rc\r\n3,c\r\n"
    assert load(data).error == load(data, format="csv").error
    db.copy_from("t", data, "FORMAT simd_csv, rejects_table 'r'")
    assert db.rows("TABLE t") == [(1, "a"), (3, "c")]
    assert db.rows("SELECT line, sqlstate, raw FROM r") == [(2, "22P04", b"2,b\rc")]


@pytest.mark.parametrize("options, sqlstate", [
    ("simd_text, stray_quotes 'literal'", "0A000"), ("simd_text, QUOTE ''", "0A000"),
    ("simd_text, DELIMITER 'ab'", "22023"), ("simd_csv, DELIMITER '123456789'", "22023"),
    ("simd_csv, DELIMITER '|\"'", "22023"), ("simd_csv, QUOTE '', ESCAPE '\\'", "22023"),
    ("simd_csv, bom", "22023"), ("simd_csv, parallel 0", "22023"),
    ("simd_csv, trim, trim", "42601"), ("simd_csv, match_by 'luck'", "22023"),
    ("simd_csv, match_by 'name', HEADER false", "22023"), ("simd_csv, HEADER -2", "22023"),
    ("simd_csv, null_values ('a,b')", "22023"), ("simd_csv, REJECT_LIMIT 1", "22023"),
    ("simd_csv, DEFAULT ''", "0A000"), ("csv, trim", "42601")])
def test_senseless_options(db, options, sqlstate):
    db.execute("CREATE TABLE t (id int, v text); SET simdcopy.accelerate = on")
    assert db.copy_from("t", b"", f"FORMAT {options}").error.sqlstate == sqlstate
