"""Intervals in every IntervalStyle and with every typmod, against built-in COPY."""

import random

import pytest

from value_cases import create_table, usual_texts
from value_checks import agree_on, both_ways, compare, fill, load, mutations, slow_values

STYLES = ["postgres", "postgres_verbose", "sql_standard", "iso_8601"]


def printed_by_server(db):
    """Intervals with every mixture of signs and zeroes, in the session's style."""
    rng = random.Random(1)

    def field(bits):
        return rng.choice([0, 1, rng.getrandbits(rng.randint(1, bits))]) * rng.choice([1, -1])

    texts = [f"{field(26)} months {field(26)} days {field(20)} seconds {field(38)} microseconds"
             for _ in range(1500)]
    return db.value("SELECT array_agg(x::interval::text) FROM unnest(%s::text[]) x", (texts,))


@pytest.mark.parametrize("style", STYLES)
def test_what_the_server_prints_takes_the_fast_paths(db, style):
    db.set("IntervalStyle", style)
    both_ways(db, "interval", printed_by_server(db))


@pytest.mark.parametrize("style", ["postgres", "sql_standard"])
def test_other_styles_and_spoilt_texts(db, style):
    texts = usual_texts("interval")
    for printed_in in STYLES:
        db.set("IntervalStyle", printed_in)
        texts += printed_by_server(db)[:500]
    db.set("IntervalStyle", style)
    create_table(db, "interval")
    pieces = [*"0169 +-.:,@PTMSs", " ago", " day", " 1", "1 hour ", ":60", "00000"]
    agree_on(db, "interval", [*texts, *mutations(random.Random(style), texts, pieces, 4000),
                              "infinity", "-infinity", "1 day " * 10000, "9" * 10000])


@pytest.mark.parametrize("fields", [
    "year", "month", "day", "hour", "minute", "second", "year to month", "day to hour",
    "day to minute", "day to second(2)", "hour to minute", "hour to second", "minute to second(3)",
    "(0)", "(5)", "(6)"])
def test_typmods(db, fields):
    create_table(db, f"interval {fields}")
    assert load(db, usual_texts("interval") + ["1-11", "2 3:04:05"]).slow_values == 0
    for text in "1", "1:02", "1 2", "1:02.5":
        compare(db, [text])


def test_extremes(db):
    fill(db, "interval", [f"{months} months {days} days {usecs} microseconds"
                          for months in (-2 ** 31, 2 ** 31 - 1) for days in (-2 ** 31, 2 ** 31 - 1)
                          for usecs in (-2 ** 63 + 1, 2 ** 63 - 2, -9223372036799999999 + 10 ** 9)])
    for style in STYLES:
        db.set("IntervalStyle", style)
        assert slow_values(db) == 0


def test_infinities_are_left_to_the_server(db, pg_version):
    if pg_version < 17:
        pytest.skip("intervals are finite before PostgreSQL 17")
    fill(db, "interval", ["infinity", "-infinity"])
    assert slow_values(db) == 2


def test_style_changed_by_the_query(db):
    source = """(SELECT interval '1 day', set_config('IntervalStyle',
                        CASE n % 3 WHEN 2 THEN 'iso_8601' ELSE 'postgres' END, true)
                 FROM generate_series(1, 9) n)"""
    assert b"P1D" in db.compare_to(source, "csv").data
