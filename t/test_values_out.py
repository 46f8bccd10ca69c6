"""Values are printed as built-in COPY prints them."""

import random

import pytest

from harness import literal
from value_cases import GENERATORS, bit_patterns, usual_texts
from value_checks import fill, slow_values


@pytest.mark.parametrize("type_name", GENERATORS)
def test_usual_values_take_the_fast_path(db, type_name):
    fill(db, type_name, usual_texts(type_name))
    assert slow_values(db, "csv") == 0
    assert slow_values(db, "text", source="(TABLE t)") == 0


@pytest.mark.parametrize("type_name, code", [("float4", "f"), ("float8", "d")])
def test_any_float_takes_the_fast_path(db, type_name, code):
    fill(db, type_name, list(bit_patterns(random.Random(code), code)))
    assert slow_values(db) == 0


@pytest.mark.parametrize("type_name", ["float4", "float8"])
def test_extra_float_digits(db, type_name):
    fill(db, type_name, ["0.1", "1.2345678901234567", "1e23"])
    for digits in -15, -1, 0, 1, 3:
        db.set("extra_float_digits", digits)
        assert slow_values(db) == (0 if digits > 0 else 3)


@pytest.mark.parametrize("setting, changed, value", [
    ("extra_float_digits", "-10", "pi()"), ("bytea_output", "escape", "'ab'::bytea")])
def test_setting_changed_by_the_query(db, setting, changed, value):
    source = f"""(SELECT {value}, set_config('{setting}', CASE n % 3 WHEN 2 THEN '{changed}'
                  ELSE {literal(db.value(f'SHOW {setting}'))} END, true)
                  FROM generate_series(1, 9) n)"""
    assert slow_values(db, source=source) >= 3


def test_numerics_near_the_limit_of_zeroes(db):
    fill(db, "numeric", [f"-9999e{n}" for n in range(-90, 90)])
    assert 0 < slow_values(db) < 90


def test_domain_with_constraints_prints_fast(db):
    db.execute("CREATE DOMAIN positive AS numeric(6,1) NOT NULL CHECK (VALUE > 0)")
    fill(db, "positive", ["1", "2.55"])
    assert slow_values(db) == 0


def test_toasted_values(db):
    rng = random.Random(1)
    db.execute("CREATE TABLE t (b bytea, n numeric)")
    db.execute("INSERT INTO t VALUES (%s, repeat('1234', 9000)::numeric), (%s, %s::numeric)",
               (b"ab" * 9000, rng.randbytes(30001), "".join(rng.choices("123456789", k=20001))))
    assert slow_values(db) == 0


@pytest.mark.once
@pytest.mark.parametrize("type_name, texts", [
    ("int8", ["-1234567890"]),
    ("float4", ["-1.5e-20", "2.34678e+19", "NaN", "-Infinity"]),
    ("float8", ["-1.5e-20", "2.34678e+19", "NaN", "-Infinity"]),
    ("numeric", ["-12345.67890", "NaN", "Infinity"]),
    ("bool", ["t", "f"]),
    ("uuid", ["01234567-89ab-cdef-0123-456789abcdef"]),
    ("bytea", ["\\x0123456789abcdef"]),
])
def test_syntax_that_occurs_in_values(db, type_name, texts):
    fill(db, type_name, texts)
    source = "t (v)"
    for character in map(literal, sorted(set("".join(texts)))):
        assert slow_values(db, "csv", f"DELIMITER {character}", source) == 0
        assert slow_values(db, "csv", f"QUOTE {character}", source) == 0
        db.compare_to(source, "text", f"DELIMITER {character}, NULL ''")
    for text in texts:
        assert slow_values(db, "csv", f"NULL {literal(text)}", source) == 0
