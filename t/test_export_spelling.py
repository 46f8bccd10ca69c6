"""COPY TO under the options for numbers and dates.  to_char() and a regex are the oracles."""

import re

import pytest

from harness import literal

NUMBERS = """
    SELECT (n * 7919 % 30011 - 15000)::int2 a, (n * 1.37 ^ (n % 40))::int b,
           (-1.9) ^ (n % 60) c, (n / -7.0)::float4 d, 3.1::float8 ^ (n - 100) e,
           round((-7.7) ^ (n % 30), n % 5)::amount f, (9.5 ^ (n % 20) * (n % 3 - 1))::int8 g
    FROM generate_series(0, 199) n"""
MOMENTS = """
    SELECT m::date d, m::timestamp t, m z
    FROM generate_series(0, 299) n, LATERAL (SELECT timestamptz '1850-01-01 00:00+00'
        + n * interval '9871 h 13 min 7.012345 s' m) _"""
FAST_PATTERNS = [
    "DD.MM.YYYY HH24:MI:SS", 'YYYY-MM-DD"T"HH24:MI:SS.USOF', "yyyymmddhh24miss.ff2 TZH:TZM",
    "FMMM/FMDD/FMYY FMHH12:MI:SS.MS AM", "Dy, DD Mon YYYY HH:FMMI pm", "day DD MONTH YYYY",
    "FMDay, FMMonth FMDD, FMYYYY", "YYYY年MM月DD日 DY"]
SLOW_PATTERNS = ["DDth Mon YYYY", "IYYY-IW-ID", "DD  MM YYYY", "YYYY-MM-DD HH24:MI TZ", "J SSSS",
                 "DDSP MM YYYY", 'YYYY "\\"" MM', "DD TMMonth YYYY BC", "YYYY-MM-DD HH24 FMOF"]


def export(db, source, options, **how):
    outcome = db.copy_to(source, f"FORMAT {options}", **how)
    assert not outcome.error
    return outcome.data


def respell(number, decimal, thousands):
    sign, whole, rest = re.fullmatch(r"(-?)(\d*)(.*)", number).groups()
    return sign + re.sub(r"\B(?=(\d{3})+$)", thousands, whole) + rest.replace(".", decimal)


@pytest.fixture
def numbers(db):
    db.execute(f"CREATE DOMAIN amount AS numeric CHECK (VALUE <> 5); CREATE TABLE t AS {NUMBERS}")


@pytest.mark.parametrize("decimal, thousands", [(",", ""), (",", "."), (".", "'"), ("٫", "\u202f")])
def test_separators(db, numbers, decimal, thousands):
    options = f"simd_text, DECIMAL_SEPARATOR {literal(decimal)}"
    options += f", THOUSANDS_SEPARATOR {literal(thousands)}" if thousands else ""
    export(db, "t", options)
    assert db.last_copy().slow_values == 0

    db.execute("""INSERT INTO t (c, e, f) VALUES ('NaN', '-inf', '-inf'), (NULL, '-0', 1e300 + 0.5),
                  (repeat('9', 200)::numeric / 7, 1e15, 1000), (0, 999999.5, 999)""")
    for digits in (1, 0):
        db.set("extra_float_digits", digits)
        plain = export(db, "t", "text").decode()
        expected = re.sub(r"\S+", lambda found: respell(found[0], decimal, thousands), plain)
        for source in ("t", "(TABLE t)"):
            assert export(db, source, options).decode() == expected


def test_other_types_and_the_header_are_left_alone(db):
    query = """(SELECT ARRAY[1234.5] "1234.5", '1234.5'::text b, '1234.5'::jsonb c, 1234::oid d,
                       time '01:02:03.5' e, ARRAY[date '2001-02-03'] f)"""
    options = "DECIMAL_SEPARATOR ',', THOUSANDS_SEPARATOR '.', DATE_FORMAT 'DD.MM.YYYY'"
    assert export(db, query, f"simd_csv, HEADER, {options}") == export(db, query, "csv, HEADER")


@pytest.mark.parametrize("pattern", FAST_PATTERNS + SLOW_PATTERNS)
def test_patterns(db, pattern):
    db.execute(f"CREATE TABLE t AS {MOMENTS}")
    written = literal(pattern)
    options = f"DATE_FORMAT {written}, TIMESTAMP_FORMAT {written}"
    oracle = f"""(SELECT to_char(d::timestamp, {written}), to_char(t, {written}),
                         to_char(z, {written}) FROM t)"""
    for zone, format in [("America/St_Johns", "csv"), ("Europe/Amsterdam", "text")]:
        db.set("TimeZone", zone)
        expected = export(db, oracle, format)
        assert export(db, "t", f"simd_{format}, {options}") == expected
        assert (db.last_copy().slow_values == 0) == (pattern in FAST_PATTERNS)


def test_dates_at_the_edges(db):
    db.execute("""
        CREATE TABLE t (d date, z timestamptz); SET TimeZone = 'America/New_York';
        INSERT INTO t VALUES ('0001-01-01', '0001-01-01 12:00'),
                             ('9999-12-31', '10000-01-01 00:00'),
                             ('infinity', '-infinity'), (NULL, '0001-01-01 00:00+00')""")
    options = "FORMAT simd_csv, DATE_FORMAT 'DD.MM.YYYY', TIMESTAMP_FORMAT 'DD.MM.YYYY HH24{}'"
    outcome = db.copy_to("t", options.format(""))
    assert outcome.data == (
        b"01.01.0001,01.01.0001 12\n31.12.9999,01.01.10000 00\ninfinity,-infinity\n")
    assert outcome.error.sqlstate == "22008" and 'column "z"' in outcome.error.message
    assert db.copy_to("t", options.format(" BC")).messages[3] == b",31.12.0001 19 BC\n"


def test_setting_changed_by_the_query(db):
    query = """(SELECT timestamptz '2020-01-01 00:00+00', 1.5, set_config('TimeZone', zone, true)
                FROM unnest(ARRAY['UTC', 'Asia/Tokyo']) zone)"""
    options = "simd_text, DECIMAL_SEPARATOR ',', TIMESTAMP_FORMAT 'DD.MM.YYYY HH24'"
    assert export(db, query, options) == (
        b"01.01.2020 00\t1,5\tUTC\n01.01.2020 09\t1,5\tAsia/Tokyo\n")


@pytest.mark.parametrize("options", [
    "simd_csv, DELIMITER ';', HEADER, BOM, NEWLINE 'crlf'", "simd_csv", "simd_text, DELIMITER ','",
    "simd_csv, ENCODING 'LATIN1', COMPRESSION 'gzip', PARALLEL 3, ESCAPE_FORMULAS"])
def test_round_trip(db, numbers, options):
    db.execute(f"""
        CREATE TABLE feed (LIKE t, "on" date, at timestamp, zoned timestamptz)
            PARTITION BY LIST (a);
        CREATE TABLE one PARTITION OF feed FOR VALUES IN (-15000);
        CREATE TABLE rest PARTITION OF feed DEFAULT; CREATE TABLE back (LIKE feed);
        INSERT INTO feed SELECT * FROM t, ({MOMENTS} OFFSET 290) _;
        SET simdcopy.debug_chunk_size = 5000""")
    spelling = """DECIMAL_SEPARATOR ',', THOUSANDS_SEPARATOR '·', DATE_FORMAT 'DD.MM.YYYY',
                  TIMESTAMP_FORMAT 'Dy, DD Mon YYYY HH24:MI:SS,US OF'"""
    data = export(db, "feed", f"{options}, {spelling}", via="file")
    reading = re.sub(", (BOM|NEWLINE 'crlf'|ESCAPE_FORMULAS)", "", options)
    outcome = db.load("back", data, f"FORMAT {reading}, {spelling}", via="file")
    assert outcome.error is None
    assert sorted(outcome.rows) == sorted(db.rows("SELECT feed::text FROM feed"))
