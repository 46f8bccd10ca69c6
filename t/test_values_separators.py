"""decimal_separator and thousands_separator."""

import re

import pytest

from harness import literal
from value_cases import create_table, csv_rows, stored_tuples, usual_texts

GERMAN = "decimal_separator ',', thousands_separator '.'"


def options(decimal, thousands):
    given = {"decimal_separator": decimal, "thousands_separator": thousands}
    return ", ".join(f"{name} {literal(value)}" for name, value in given.items() if value)


def spell(text, decimal, thousands):
    sign, whole, rest = re.fullmatch(r"([-+]?)(\d*)(.*)", text).groups()
    if thousands and whole:
        whole = f"{int(whole):,}".replace(",", thousands)
    return sign + whole + rest.replace(".", decimal or ".")


def load(db, texts, spelling, **how):
    return db.load("t", csv_rows(texts), f"FORMAT simd_csv, {spelling}", **how)


@pytest.mark.once
@pytest.mark.parametrize("type_name, decimal, thousands", [
    ("numeric(15,2)", ",", None), ("numeric(15,2)", ",", "."), ("numeric(38,18)", None, ","),
    ("numeric(9)", "\u066b", "\u066c"), ("int2", None, "'"), ("int4", ",", "\u202f"),
    ("int8", ",", "."), ("float4", ",", " "), ("float8", ",", None), ("float8", ",", "\u00a0")])
def test_rows_equal_those_of_the_plain_file(db, type_name, decimal, thousands):
    create_table(db, type_name)
    plain, query = usual_texts(type_name), stored_tuples(db)
    spelled = [spell(text, decimal, thousands if n % 4 else None) for n, text in enumerate(plain)]
    actual = load(db, spelled, options(decimal, thousands), query=query)
    assert actual.error is None and db.last_copy().slow_values == 0
    assert actual == db.load("t", csv_rows(plain), "FORMAT csv", query=query)


@pytest.mark.parametrize("type_name, text, value", [
    ("numeric", " -1.234,50 ", "-1234.50"),
    ("numeric", "1" + ".000" * 50 + ",5", "1" + "000" * 50 + ".5"),
    ("float8", "4,9e-324", "5e-324"),
    ("float8", " NaN", "NaN"),
    ("int", "1.000\t", "1000"),
    ("positive", " 1.234,5", "1234.5"),
])
def test_declined_values_are_respelled(db, type_name, text, value):
    db.execute("CREATE DOMAIN positive AS numeric CHECK (VALUE > 0)")
    create_table(db, type_name)
    assert load(db, [text], GERMAN, query="SELECT v::text FROM t").rows == [(value,)]
    assert db.last_copy().slow_values == 1


@pytest.mark.parametrize("spelling, texts", [
    ("decimal_separator ','", ["1.5", "1.234", "1.234,5", "1,2,3", "1,5 0", "1,5e1,0", ".5"]),
    ("thousands_separator ','", ["1,5", "1,23", "1,2345", "1234,567", ",123", "123,", "0,123",
                                 "1,,234", "1,23,456", "1.234,567", "1,000_0", "-,123"]),
    (GERMAN, ["1.5", "1,234.5", "1.234.56", "0.125"]),
    ("thousands_separator ' '", ["1 2", "1  234", "- 123"]),
])
@pytest.mark.parametrize("type_name", ["numeric", "float8", "int8"])
def test_misfit_is_an_error(db, type_name, spelling, texts):
    create_table(db, type_name)
    for text in texts:
        error = load(db, ["1", text], spelling).error
        assert error.sqlstate == "22P02" and error.message.endswith(f'"{text}"')
        assert "decimal_separator" in error.hint
        assert error.context == f'COPY t, line 2, column v: "{text}"'


@pytest.mark.parametrize("type_name, text, sqlstate", [
    ("int", "1,5", "22P02"), ("int2", "32.768", "22003"), ("numeric(4,1)", "1.000,0", "22003"),
    ("float8", "many", "22P02"), ("numeric", ",", "22P02")])
def test_the_type_still_judges_the_value(db, type_name, text, sqlstate):
    create_table(db, type_name)
    assert load(db, [text], GERMAN).error.sqlstate == sqlstate


def test_separator_in_a_single_byte_encoding(database):
    db = database("ENCODING 'LATIN1' LOCALE 'C'")
    create_table(db, "numeric")
    outcome = load(db, ["1\u00a0234,5"], options(",", "\u00a0"), query="SELECT v::text FROM t")
    assert outcome.rows == [("1234.5",)] and db.last_copy().slow_values == 0


def test_senseless_separators_are_refused(db):
    create_table(db, "numeric")
    for spelling in ["decimal_separator ''", "thousands_separator ''", options(",,", None),
                     options("1", None), options("e", None), options("-", None),
                     options(" ", None), options(None, "+"), options(None, "\n"),
                     options(None, "."), options(",", ",")]:
        assert load(db, ["1"], spelling).error.sqlstate == "22023", spelling
