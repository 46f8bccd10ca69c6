"""Values are stored as built-in COPY stores them, or refused with its error."""

import pytest

from value_cases import GENERATORS, create_table, usual_texts
from value_checks import compare, load

NUMBERS = ["", " ", "-", "+", ".", "-.", "1.", " 1", "1 ", "1 2", "--1", "+-1", "1-", "1,5", "1e",
           "1e+", "e1", "1e 1", "1e1.0", "1.2.3", "0x1F", "0b11", "1_000", "١", "-NaN", "infinit"]

# Spellings that are errors, or that a fast path may leave to the input function.
UNUSUAL = {
    "int2": ["32768", "-32769", "65537", "1.0", "1e2"],
    "int4": [*NUMBERS, "2147483648", "-2147483649", "4294967297", "0" * 30 + "1"],
    "int8": ["9223372036854775808", "-9223372036854775809", "18446744073709551617"],
    "bool": ["", "o", "of", " t", "t ", "truee", "10", "2", "nope", "\x11", "P"],
    "float4": ["3.4028235e38", "3.4028236e38", "1.1754942e-38", "1e-45", "7e-46", "1e39",
               "1.00000005960464477539062500000001", "1.000000059604644775390625", "7.038531e-26"],
    "float8": [*NUMBERS, "1.7976931348623158e308", "1.7976931348623159e308", "5e-324", "2e-324",
               "2.2250738585072011e-308", "1e-400", "1e99999", "0e99999", "nan(1)", "0x1p-3",
               "9007199254740993.0000000000000000001", "0." + "0" * 1100 + "1e1100"],
    "numeric": [*NUMBERS, "1e999", "1e-999", "0e-999", "1e5000", "1e131072", "1e-16384",
                "9" * 1500],
    "numeric(4,2)": ["99.994", "99.995", "-99.995", "100", "0099.9", "1e2", "-0.004", "Infinity"],
    "numeric(2,2)": ["0.99", "0.995", "1", "0"],
    "numeric(2,-2)": ["9949", "9950", "49", "-50"],
    "numeric(2,4)": ["0.00994", "0.00995", "0.01", "0"],
    "numeric(1000,1000)": ["0.5", "1"],
    "uuid": ["", "0" * 31, "0" * 33, "0" * 36, "0" * 31 + "g", "{" + "a" * 32 + "}",
             "-".join(["abcd"] * 8), "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1:"],
    "bytea": ["", "\\", "\\x0", "\\X00", "\\xg0", "\\x00 11", "abc", "\\001",
              "\\x" + "0" * 33 + "g"],
    "varchar(3)": ["abcd", "abc d", "東東東東", "abc\t", "ab \u00a0"],
    "char(3)": ["abcd", "abc d", "éééé", "   x"],
    "char(2000)": ["", "x" * 1500],
}


@pytest.mark.parametrize("type_name", GENERATORS)
def test_usual_spellings_take_the_fast_path(db, type_name):
    create_table(db, type_name)
    report = load(db, usual_texts(type_name))
    assert (report.insert_method, report.slow_values) == ("batch", 0)


@pytest.mark.parametrize("type_name", UNUSUAL)
def test_unusual_spellings(db, type_name):
    create_table(db, type_name)
    for text in UNUSUAL[type_name]:
        compare(db, [text])


@pytest.mark.parametrize("type_name, text", [
    ("int4", " 1"), ("float8", "5e-324"), ("numeric", "1e5000"), ("bytea", "abc"),
    ("char(5000)", "x")])
def test_declined_values_are_counted(db, type_name, text):
    create_table(db, type_name)
    assert load(db, [text]).slow_values == 1


@pytest.mark.parametrize("type_name", ["numeric(15,2)", "bytea", "varchar(5)", "char(32)"])
def test_plain_storage_keeps_long_headers(db, type_name):
    create_table(db, type_name)
    db.execute("ALTER TABLE t ALTER v SET STORAGE plain")
    assert load(db, usual_texts(type_name)).slow_values == 0


@pytest.mark.parametrize("type_name", ["int4", "numeric(15,2)", "varchar(5)", "char(32)"])
def test_domain_without_constraints_has_the_base_limits(db, type_name):
    db.execute(f"CREATE DOMAIN base AS {type_name}; CREATE DOMAIN nested AS base")
    create_table(db, "nested")
    assert load(db, usual_texts(type_name)).slow_values == 0
    assert compare(db, ["9" * 33]).error


@pytest.mark.parametrize("encoding, codec, letter, slow", [
    ("LATIN1", "latin-1", "°", 0), ("SQL_ASCII", "latin-1", "°", 0), ("EUC_JP", "euc-jp", "東", 2)])
def test_length_limits_in_other_encodings(database, encoding, codec, letter, slow):
    db = database(f"ENCODING '{encoding}' LOCALE 'C'")
    for type_name in "char(3)", "varchar(3)":
        create_table(db, type_name)
        texts = ["", "abc  ", letter * 2, letter * 3 + " "]
        assert load(db, texts, encoding, codec).slow_values == slow
        assert compare(db, [letter * 4], encoding, codec).error
        db.execute("DROP TABLE t")


@pytest.mark.parametrize("type_name", ["char(3)", "varchar(3)"])
def test_unchecked_bytes_are_counted_as_core_counts_them(db, type_name):
    create_table(db, type_name)
    for text in "\x80\x80\x80\x80", "\xe2ab\xe2ab", "a\x80":
        compare(db, [text], "SQL_ASCII", "latin-1")
