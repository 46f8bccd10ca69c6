"""Files as people have them: what loads by default, and what the options add."""

from datetime import date
from decimal import Decimal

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


def test_text_format(load):
    for data, options, rows in [
        (b"\xef\xbb\xbf1\ta\n\n2\tb\n", "", AB),
        (b"1||a\\||\n", "DELIMITER '||'", [(1, "a||")]),
        (b" 1 \t a\\  \n2\t \\N \n", "trim", [(1, "a "), (2, None)]),
        (b"v\tid\nNA\t1\n", "match_by 'name', null_values ('NA')", [(1, None)]),
    ]:
        assert load(data, options, format="simd_text").rows == rows, (data, options)


def test_strict_forgives_nothing(load):
    for data in b"\xef\xbb\xbf1,a\n", b"1,a\n\n", b"1,a\r\n2,b\n", NAILS, b"1;a\n":
        assert load(data, "strict true") == load(data, format="csv")


def test_blank_line_is_a_row_of_one_column(load):
    assert load(b"a\n\n \n", table="v text").rows == [("a",), (None,), (" ",)]


def test_spellings(load):
    outcome = load(b"1.234;2,5;31/12/2024\n",
                   "DELIMITER ';', decimal_separator ',', thousands_separator '.',"
                   " date_format 'DD/MM/YYYY'", "id int, v numeric, d date")
    assert outcome.rows == [(1234, Decimal("2.5"), date(2024, 12, 31))]


def test_default_marker(load):
    table = "id int DEFAULT 7, v text"
    assert load(b'\\D,"\\D"\n', "DEFAULT '\\D'", table).rows == [(7, "\\D")]
    assert load(b"1,\\D\n", "DEFAULT '\\D'", table).error.detail == \
        'Column "v" has no default value.'


def test_stray_quote_warning(load):
    outcome = load(b"0,x\n" + NAILS)
    assert outcome.rows == load(b"0,x\n" + NAILS, format="csv").rows and len(outcome.rows) == 2
    [warning] = outcome.notices
    assert "on line 2" in warning.message and "stray_quotes" in warning.hint
    assert load(b'1,"a\nb"\n2,abc\n3, "a\nb"\n').notices == []


def test_data_after_marker_warning(load, pg_version):
    outcome = load(b"a\n\\.\nb\n", table="v text")
    assert outcome.rows == load(b"a\n\\.\nb\n", table="v text", format="csv").rows
    assert ["after the end-of-copy marker" in n.message for n in outcome.notices] == \
        [True] * (pg_version < 18)
    assert load(b"a\n\\.\n\n", table="v text").notices == []


def test_match_by_name(load):
    outcome = load(b"x,v,y\n1,a,2\n", "match_by 'name'", "id serial, v text")
    assert outcome.rows == [(1, "a")]
    assert [n.message for n in outcome.notices] == \
        ['ignoring fields that match no column: "x", "y"',
         'header line has no field for column "id"']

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


def test_unsure_of_delimiter(load):
    error = load(b"1;2,5\n", "DELIMITER 'auto'").error
    assert error.sqlstate == "22P04" and "DELIMITER" in error.hint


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
