"""Values that built-in COPY refuses although they can have only one meaning."""

import pytest

from value_cases import create_table, csv_rows, stored_tuples, usual_texts

VALUES = "SELECT v::text FROM t ORDER BY id"


def load(db, texts, options="", query=VALUES):
    options = f"FORMAT simd_csv, {options}" if options else "FORMAT simd_csv"
    return db.load("t", csv_rows(texts), options, query=query)


@pytest.mark.parametrize("options, point", [("", "."), ("decimal_separator ','", ",")])
@pytest.mark.parametrize("type_name", ["int2", "int4", "int8"])
def test_integers_take_a_fraction_of_zeroes(db, type_name, options, point):
    create_table(db, type_name)
    plain, query = usual_texts(type_name), stored_tuples(db)
    texts = [text + point + "0" * (1, 2, 4, 6, 40)[n % 5] for n, text in enumerate(plain)]
    actual = load(db, texts, options, query)
    assert actual.error is None and db.last_copy().slow_values == 0
    assert actual == db.load("t", csv_rows(plain), "FORMAT csv", query=query)


@pytest.mark.parametrize("text, options, value, slow", [
    (" -3.0 ", "", "-3", 1), (" 3,00", "decimal_separator ','", "3", 1),
    ("1.234,0", "decimal_separator ',', thousands_separator '.'", "1234", 0),
    ("3.000", "decimal_separator ',', thousands_separator '.'", "3000", 0),
    ("1,234.0 ", "thousands_separator ','", "1234", 1)])
def test_fraction_of_zeroes_with_other_spellings(db, text, options, value, slow):
    create_table(db, "int")
    assert load(db, [text], options).rows == [(value,)]
    assert db.last_copy().slow_values == slow


def test_other_fractions_get_the_servers_error(db):
    create_table(db, "int")
    for text in ["3.5", "3.000", " 3.000", "3.01", "3.10", "3.", ".0", "-.0", "3.0.0", "3..0",
                 "3.0e0", "3 .0", "3. 0", "3,0", "x.0", "0x1.0", "1_0.0"]:
        expected = db.load("t", csv_rows([text]), "FORMAT csv").error
        actual = load(db, [text]).error
        assert expected.sqlstate == "22P02"
        assert actual._replace(hint=None) == expected, text


@pytest.mark.parametrize("text", ["3.0", "3,000", "3,0,0", "3,5"])
def test_other_fractions_under_a_decimal_comma(db, text):
    create_table(db, "int")
    assert load(db, [text], "decimal_separator ','").error.sqlstate == "22P02"


def test_range_is_still_checked(db):
    create_table(db, "int2")
    assert load(db, ["32768.0"]).error.sqlstate == "22003"


def test_strict_and_accelerated_loads_refuse_it(db):
    create_table(db, "int")
    expected = db.load("t", csv_rows(["3.0"]), "FORMAT csv")
    assert expected.error and load(db, ["3.0"], "strict") == expected
    db.set("simdcopy.accelerate", "on")
    assert db.load("t", csv_rows(["3.0"]), "FORMAT csv") == expected


def test_on_error_skips_the_rows_that_the_server_skips(db):
    create_table(db, "int")
    assert load(db, ["1", "3.0", " 4.0"], "on_error ignore").rows == [("1",)]


def test_rejects_table_gets_only_rows_that_fail_without_it(db):
    create_table(db, "int")
    assert load(db, ["3.0", "3.5", " 4.0"], "rejects_table 'bad'").rows == [("3",), ("4",)]


@pytest.mark.parametrize("type_name, option", [
    ("date", "date_format"), ("timestamp", "timestamp_format"),
    ("timestamptz", "timestamp_format")])
def test_infinities_need_not_fit_a_pattern(db, type_name, option):
    create_table(db, type_name)
    texts, pattern = ["infinity", "-infinity"], f"{option} 'DD.MM.YYYY'"
    assert load(db, texts, pattern).rows == [(text,) for text in texts]
    assert load(db, texts, f"{pattern}, on_error ignore").rows == []
    assert load(db, ["today"], pattern).error.sqlstate == "22007"
