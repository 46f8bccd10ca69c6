"""The built-in ranges, against built-in COPY."""

import itertools
import random

import pytest

from value_cases import create_table
from value_checks import agree_on, both_ways, compare, fill, load, mutations, slow_values

MOMENTS = ["-infinity", "1900-01-01 00:00:00", "1999-12-31 23:59:59.999999", "2000-01-01 00:00:00",
           "2024-10-27 02:30:00.5", "infinity"]

# Each list rises.  Neighbours make ranges that are empty only once they are canonical.
BOUNDS = {
    "int4range": ["-2147483648", "-1", "0", "1", "2", "2147483646"],
    "int8range": ["-9223372036854775808", "-1", "0", "1", "2147483647", "9223372036854775806"],
    "numrange": ["-1e70", "-10000.5", "-10000", "-0.00001", "0", "1e-70", "0.5", "1.0001",
                 "1.00011", "9999", "10000", "1" * 60],
    "daterange": ["-infinity", "0001-01-01", "1999-12-31", "2000-01-01", "2000-01-02", "infinity"],
    "tsrange": MOMENTS,
    "tstzrange": MOMENTS,
}


def ranges(bounds):
    pairs = [*itertools.combinations_with_replacement(bounds, 2), ("", ""),
             *((bound, "") for bound in bounds), *(("", bound) for bound in bounds)]
    yield from ["empty", "EMPTY"]
    for (lower, upper), left, right in itertools.product(pairs, "[(", "])"):
        yield f"{left}{lower},{upper}{right}"
        if lower and upper:
            yield f'{left}"{lower}","{upper}"{right}'
            yield f"{left}{lower}, {upper}{right}"


@pytest.mark.parametrize("type_name", BOUNDS)
def test_usual_ranges_take_the_fast_paths(db, type_name):
    db.set("TimeZone", "Europe/Berlin")
    texts = list(ranges(BOUNDS[type_name]))
    both_ways(db, type_name, [text for text in texts if "e70" not in text and "e-7" not in text])
    db.execute("TRUNCATE t; ALTER TABLE t ALTER v SET STORAGE plain")
    assert load(db, texts).slow_values == 0


@pytest.mark.parametrize("type_name", BOUNDS)
def test_arrays_of_ranges(db, type_name):
    lower, upper = BOUNDS[type_name][1:3]
    both_ways(db, type_name + "[]", [f'{{empty,"[{lower},{upper}]",NULL,"({lower},)","(,)"}}'])


@pytest.mark.parametrize("type_name", BOUNDS)
def test_spoilt_ranges(db, type_name):
    create_table(db, type_name)
    pieces = [*'[](),,"" \t\\-.019', "empty", "NaN", "infinity"]
    texts = list(ranges(BOUNDS[type_name]))
    agree_on(db, type_name, mutations(random.Random(1), texts, pieces, 600))


@pytest.mark.parametrize("type_name, text", [
    ("int4range", "[1,2147483647]"), ("int4range", "(2147483647,)"), ("int4range", "[2,1]"),
    ("int8range", "[1,9223372036854775807]"), ("numrange", "[-1,-1.5]"), ("numrange", "[NaN,1]"),
    ("daterange", "[infinity,2000-01-01]"), ("int4range", "[1,infinity)")])
def test_errors_are_the_types(db, type_name, text):
    create_table(db, type_name)
    assert compare(db, [text]).error


def test_equal_numerics_keep_their_scales(db):
    both_ways(db, "numrange", ["[1.0,1.00]", "[1.0,1.00)", "[-0,0.0]"])


@pytest.mark.parametrize("style", ["SQL, DMY", "German", "Postgres, MDY"])
@pytest.mark.parametrize("type_name", ["daterange", "tsrange", "tstzrange"])
def test_date_styles(db, type_name, style):
    fill(db, type_name, list(ranges(BOUNDS[type_name])))
    db.set("DateStyle", style)
    assert slow_values(db) == 0

    # The name of such a zone would need escapes.
    db.set("TimeZone", '<a"b>3')
    assert (slow_values(db) > 0) == (type_name == "tstzrange")


def test_spellings_do_not_reach_the_bounds(db):
    db.execute("CREATE TABLE t (n numrange, d daterange)")
    data, options = b"[1.5,2000.5);[2024-01-02,2024-03-04)\n", """
        FORMAT simd_csv, DELIMITER ';', decimal_separator ',', date_format 'DD.MM.YYYY'"""
    assert db.copy_from("t", data, options).count == 1
    assert db.last_copy().slow_values == 0
    assert db.copy_to("t", options).data == data


def test_other_ranges_are_left_to_their_functions(db):
    db.execute("CREATE TYPE steps AS RANGE (subtype = int)")
    fill(db, "steps", ["(1,2]"])
    assert slow_values(db) == load(db, ["(1,2]"]).slow_values == 1
