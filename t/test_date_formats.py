"""The options date_format and timestamp_format."""

import random

import pytest

from harness import literal

COMMON_DATES = [
    "DD/MM/YYYY", "FMMM/FMDD/YYYY", "YYYYMMDD", "DD.MM.YY", "yymmdd", "DD-MON-YYYY", "DDMonYYYY",
    "Month DD, YYYY", "DD-month-YYYY", "FMDay, FMMonth FMDDth YYYY", "Dy DD Mon YY", "YYYY-MM",
    "YYYY", "FXYYYY DD MM", 'YYYY"年"MM"月"DD"日"', r'"day \"no\"" DD\"MM\"YYYY',
    "DD/MM/YYYY HH24:MI",
]
RARE_DATES = [
    "YYYY-DDD", "YYYYDDD", "J", 'IYYY-"W"IW-ID', "IYYY IDDD", "IYYY-IW Dy", "DD RM YYYY",
    "DD/MM/YYYY BC", "Y,YYY-MM-DD a.d.", "CC YY MM DD", "YYYY-MM-DD D Q", "YYY-MM-DD",
    "YYYY-WW", "YYYY-MM-W", "TMDay, DDth TMMonth YYYY", "DD-TMMon-YY",
]
COMMON_TIMESTAMPS = [
    "DD/MM/YYYY HH24:MI:SS", "FMMM/FMDD/YYYY FMHH12:MI AM", "DD-Mon-YY HH.MI.SS.US p.m.",
    "YYYYMMDDHH24MISSMS", "YYYYMMDD HH24", "DD.MM.YYYY", "YYYY-MM-DD SSSS",
    'YYYY-MM-DD"T"HH24:MI:SS.FF3TZH:TZM', "DD/Mon/YYYY:HH24:MI:SS TZHTZM",
    *(f"YYYY MM DD HH24 MI SS,FF{digits}" for digits in (1, 2, 4, 5, 6)),
]
RARE_TIMESTAMPS = ["YYYY-DDD HH24:MI:SS.MS", "J HH12:MI PM TZH:TZM"]


def load(db, type_name, pattern, values, query="SELECT v::text FROM t", options=""):
    option = "date_format" if type_name == "date" else "timestamp_format"
    db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (v {type_name})")
    return db.load("t", "".join(f"{value}\n" for value in values).encode(),
                   f"FORMAT simd_text, {option} {literal(pattern)}{options}", query=query)


def written(db, pattern):
    """Random moments as to_char() writes them."""
    rng = random.Random(pattern)
    seconds = [rng.uniform(1e8, 3e9) for _ in range(300)]
    return [text for (text,) in db.rows(
        "SELECT to_char(to_timestamp(s), %s) FROM unnest(%s::float8[]) s", (pattern, seconds))]


def check_against_server(db, type_name, pattern, function, fast):
    values = written(db, pattern)
    outcome = load(db, type_name, pattern, values)
    assert not outcome.error
    assert db.last_copy().slow_values == (0 if fast else len(values))
    assert outcome.rows == db.rows(
        f"SELECT {function}(s, %s)::{type_name}::text FROM unnest(%s::text[]) s", (pattern, values))


@pytest.mark.parametrize("pattern", COMMON_DATES + RARE_DATES)
def test_dates_mean_what_to_date_says(db, pattern):
    db.set("DateStyle", random.Random(pattern).choice(("ISO, MDY", "SQL, DMY", "German, YMD")))
    check_against_server(db, "date", pattern, "to_date", pattern in COMMON_DATES)


@pytest.mark.parametrize("pattern", COMMON_TIMESTAMPS + RARE_TIMESTAMPS)
def test_timestamps_mean_what_to_timestamp_says(db, pattern):
    fast = pattern in COMMON_TIMESTAMPS
    db.set("TimeZone", "America/St_Johns")
    check_against_server(db, "timestamptz", pattern, "to_timestamp", fast)
    db.set("TimeZone", "UTC")
    check_against_server(db, "timestamp(2)", pattern, "to_timestamp", fast)


@pytest.mark.parametrize("type_name, pattern, value, expected", [
    ("date", "DD/MM/YYYY", "1/2/2024", "2024-02-01"),
    ("date", "DD/MM/YYYY", " 01/02/2024 ", "2024-02-01"),
    ("date", "DD/MM/YYYY", "01/02/0024", "0024-02-01"),
    ("date", "DD/MM/YYYY", r"\N", None),
    ("date", "DD/MM/YY", "31/12/69", "2069-12-31"),
    ("date", "DD/MM/YY", "01/01/70", "1970-01-01"),
    ("date", "Mon DD YYYY", "fEB  9 2024", "2024-02-09"),
    ("date", "Month DD YYYY", "December 1 2024", "2024-12-01"),
    ("date", "DD/MM/YYYY BC", "15/03/0044 bc", "0044-03-15 BC"),
    ("date", "J", "9999999", "22666-12-19"),
    # An hour that the session's zone skips is still a timestamp without time zone.
    ("timestamp", "DD/MM/YYYY HH24:MI", "10/03/2024 02:30", "2024-03-10 02:30:00"),
    ("timestamp", "YYYY-DDD HH24:MI", "2024-070 02:30", "2024-03-10 02:30:00"),
    ("timestamptz", "DD/MM/YYYY HH24:MI", "10/03/2024 02:30", "2024-03-10 03:30:00-04"),
    ("timestamptz", "YYYY-DDD HH24:MI", "2024-308 01:30", "2024-11-03 01:30:00-05"),
    ("timestamptz", "DD/MM/YYYY", "01/07/3000", "3000-07-01 00:00:00-04"),
    ("timestamp", "DD/MM/YYYY HH24:MI TZH", "1/2/2024 10:00 +05", "2024-02-01 10:00:00"),
    ("timestamp", "DD/MM/YYYY HH:MI AM", "1/2/2024 12:05 am", "2024-02-01 00:05:00"),
    ("timestamp", "DD/MM/YYYY HH24:MI:SS.MS", "1/2/2024 1:2:3.5", "2024-02-01 01:02:03.5"),
    ("timestamptz", "DD/MM/YYYY HH24 TZH:TZM", "1/2/2024 10 -00:30", "2024-02-01 05:30:00-05"),
    ("timestamptz", "DD/MM/YYYY HH24 OF", "1/2/2024 10 +05:30", "2024-01-31 23:30:00-05"),
    ("timestamptz", "DD/MM/YYYY HH24 TZ", "1/2/2024 10 UTC", "2024-02-01 05:00:00-05"),
    ("timestamptz", "DD/MM/YYYY HH24 TZ", "1/2/2024 10 PST", "2024-02-01 13:00:00-05"),
    ("timestamptz", "DD/MM/YYYY HH24 TZ", "1/2/2012 10 msk", "2012-02-01 01:00:00-05"),
])
def test_values_that_fit(db, type_name, pattern, value, expected):
    db.set("TimeZone", "America/New_York")
    outcome = load(db, type_name, pattern, [value])
    assert (outcome.error, outcome.rows) == (None, [(expected,)])


MISFITS = {
    "DD/MM/YYYY": {
        "22007": ["01-02-2024", "01/02", "01/02/", "01/02/24", "01/02/20245", "01/02/2024x",
                  "01/02/2024 10:00", "001/02/2024", "01/ 2/2024", "-1/02/2024", "01/02/-024",
                  "2024-02-01", "", "tomorrow", "01/Feb/2024"],
        "22008": ["00/02/2024", "01/00/2024", "01/13/2024", "29/02/2023", "01/02/0000"]},
    "DD/MM/YY": {"22007": ["01/02/2024", "01/02/4"]},
    "YYYYMMDD": {"22007": ["2024111", "202401011"]},
    "DD Mon YYYY": {"22007": ["01 January 2024", "01 Foo 2024", "01Jan2024"]},
    "Dy DDth Month YYYY": {"22007": ["Mon 1nd January 2024", "Mon 1st Jan 2024"],
                           "22008": ["Tue 1st January 2024"]},
    "YYYY-MM-DD HH24:MI:SS.MS": {
        "22007": ["2024-01-01 10:00:00", "2024-01-01 10:00:00.1234", "2024-01-01T10:00:00.1"],
        "22008": ["2024-01-01 24:00:00.0", "2024-01-01 10:60:00.0", "2024-01-01 23:59:60.0"]},
    "YYYY-MM-DD HH12 AM": {"22007": ["2024-01-01 10"],
                           "22008": ["2024-01-01 13 PM", "2024-01-01 00 AM"]},
    "YYYY-MM-DD TZH:TZM": {"22007": ["2024-01-01 05:00", "2024-01-01 +05"],
                           "22008": ["2024-01-01 +16:00", "2024-01-01 +05:60"]},
    "YYYY-MM-DD TZ": {"22007": ["2024-01-01 PM", "2024-01-01 BC", "2024-01-01 Nowhere"]},
    "YYYY-DDD": {"22007": ["24-001", "2024/001", "2024-", "2024-001x"],
                 "22008": ["2023-366", "2024-000", "2024-999", "0000-001"]},
    "IYYY-IW-ID": {"22008": ["2024-53-1", "2024-00-1", "2024-01-8", "2024-01-0"]},
    "YYYY-MM-DD Q": {"22008": ["2024-01-01 2", "2024-00-01 1"]},
    "DD RM YYYY": {"22008": ["01 XIII 2024", "01 IVx 2024"]},
    "YYYY-MM-DD AD": {"22008": ["2024-01-01 CE", "2024-01-01 é"]},
}


@pytest.mark.parametrize("pattern", MISFITS)
def test_values_that_do_not_fit(db, pattern):
    for type_name, option in (("date", "date_format"), ("timestamptz", "timestamp_format")):
        for sqlstate, values in MISFITS[pattern].items():
            for value in values:
                error = load(db, type_name, pattern, [value]).error
                assert error and error.sqlstate == sqlstate, (value, error)
                assert error.message == f'value "{value}" does not fit {option} "{pattern}"'
                assert "23 November 2003" in error.hint
                assert "line 1, column v" in error.context


@pytest.mark.parametrize("pattern", ["DD/MM/YYYY", "YYYY-DDD", "IYYY-IW-ID"])
def test_misfits_can_be_skipped(db, pattern):
    good = written(db, pattern)[:20]
    bad = [value for values in MISFITS[pattern].values() for value in values]
    outcome = load(db, "date", pattern, good[:10] + bad + good[10:], options=", ON_ERROR ignore")
    assert outcome.rows == load(db, "date", pattern, good).rows
    assert len(outcome.rows) == 20


@pytest.mark.parametrize("pattern, complaint", [
    ("", "do not determine a date"),
    ("%d/%m/%Y", "do not determine a date"),
    ("DD/MM", "do not determine a date"),
    ("YYYY-DD", "do not determine a date"),
    ("DDD", "do not determine a date"),
    ("IYYY-MM-DD", "do not determine a date"),
    ("yyyy-MM-dd HH:mm:ss", "a field twice"),
    ("YYYY-MM-DDTHH24:MI:SS", "without the larger units"),
    ("YYYY-MM-DD HH:MI:SS", "without AM or PM"),
    ("YYYY-MM-DD" + "x" * 1000, "more than 100"),
])
def test_unusable_patterns(db, pattern, complaint):
    error = load(db, "timestamp", pattern, []).error
    assert error.sqlstate == "22023"
    assert complaint in error.detail and error.hint


def test_each_option_covers_its_own_types_and_their_domains(db):
    db.execute("""
        CREATE DOMAIN day AS date;
        CREATE DOMAIN recent AS day CHECK (VALUE > '2000-01-01');
        CREATE DOMAIN whole AS timestamp(0) NOT NULL;
        CREATE TABLE t (a day, b recent, c whole, d time, e text, f date[])""")
    dates = "FORMAT simd_csv, date_format 'DD/MM/YYYY'"
    both = f"{dates}, timestamp_format 'DD.MM.YYYY HH24:MI:SS.MS'"
    expected = [('(2024-02-01,2024-04-03,"2024-06-05 07:08:10",10:30:00,1/2/2024,{2024-01-02})',)]

    def load_row(b_and_c, options):
        return db.load("t", b"1/2/2024,%s,10:30,1/2/2024,{1/2/2024}\n" % b_and_c, options)

    assert load_row(b"3/4/2024,5.6.2024 7:08:09.7", both).rows == expected
    assert load_row(b"3/4/2024,2024-06-05 7:08:10", dates).rows == expected
    assert load_row(b"3/4/1999,2024-06-05", dates).error.sqlstate == "23514"


CLOCK = 'YYYY-MM-DD"T"HH24:MI:SS'


@pytest.mark.parametrize("pattern, zone", [
    (CLOCK + '"Z"', "+00"), (CLOCK + ".MSZ", "+00"), (CLOCK + '".000z"', "+00"),
    ('Dy, DD Mon YYYY HH24:MI:SS "GMT"', "+00"), ('YYYY-DDD HH24:MI:SS "(UTC)"', "+00"),
    ("Dy Mon DD HH24:MI:SS +0000 YYYY", "+00"), (CLOCK + "+05:30", "+05:30"),
    ("YYYYDDD HH24MISS-08", "-08"), (CLOCK + ' "GMT+2"', "+02"), (CLOCK + ' "UTC-03:30"', "-03:30"),
    (CLOCK + ' "CET"', "+01"), (CLOCK + ' "PDT"', "-07"),
    (CLOCK + ' "UTC"TZH:TZM', None), (CLOCK + ' "Zone met"', None), (CLOCK + "-000", None),
    ("YYYY-MM-DD-HH24-MI-SS-00", None), ("HH24:MI:SS YYYY-MM-DD-01", None)])
def test_zone_in_the_text_of_a_pattern(db, pattern, zone):
    """It counts for a timestamptz, in both directions and on both paths, and for nothing else."""
    db.set("TimeZone", "America/New_York")
    db.execute("CREATE TABLE t (zoned timestamptz, plain timestamp);"
               "INSERT INTO t SELECT v, v FROM unnest('{2024-01-01 02:00Z, 2024-07-31 23:59:59Z,"
               " 2500-03-01 01:00Z}'::timestamptz[]) v")
    moment = f"zoned AT TIME ZONE interval '{zone if ':' in zone else zone + ':00'}'" if zone else (
        "zoned")
    expected = db.copy_to(f"(SELECT to_char({moment}, {literal(pattern)}),"
                          f" to_char(plain, {literal(pattern)}) FROM t)").data
    options = f"FORMAT simd_text, timestamp_format {literal(pattern)}"
    assert db.copy_to("t", options).data == expected
    if zone:
        assert db.last_copy().slow_values == (6 if "DDD" in pattern or "MSZ" in pattern else 0)

    db.execute("CREATE TABLE u (LIKE t)")
    assert db.load("u", expected, options, query="TABLE u").rows == db.rows("TABLE t")
    if zone:
        assert db.last_copy().slow_values == (6 if "DDD" in pattern else 0)


def test_zone_without_a_fixed_offset_in_the_text_of_a_pattern(db):
    db.execute("CREATE TABLE t (zoned timestamptz, plain timestamp)")
    options = f"""FORMAT simd_text, timestamp_format '{CLOCK} "MSK"'"""
    data = b"2024-01-01T00:00:00 MSK\n"
    for outcome in db.copy_to("t", options), db.copy_from("t (zoned)", data, options):
        assert outcome.error.sqlstate == "22023" and "TZ" in outcome.error.hint
    assert db.copy_from("t (plain)", data, options).count == 1
