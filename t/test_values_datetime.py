"""Dates and times, in and out, against built-in COPY."""

import random
import shutil
from datetime import datetime, timedelta

import pytest

from harness import literal

TYPES = ("date", "time", "timestamp", "timestamptz")
STYLES = [f"{style}, {order}" for style in ("ISO", "SQL", "German", "Postgres")
          for order in ("MDY", "DMY", "YMD")]
ZONES = [
    "America/New_York",
    "Europe/Dublin",  # daylight saving in winter
    "Europe/Moscow",  # changes of standard time
    "Europe/Amsterdam",  # offsets with seconds
    "Australia/Lord_Howe",  # half an hour of daylight saving
    "Pacific/Apia",  # skipped a whole day
    "America/Juneau",  # repeated a whole day
    "Africa/Casablanca",  # irregular until 2087
    "Africa/Monrovia",
    "Asia/Kathmandu",
    "UTC",
    "EST5EDT,M3.2.0/0,M11.1.0/24",
    "AAA-3:25BBB-5:00:45,J100/1,J101/3",  # transitions a day apart
    "<LONGABBREVIATION>-14",
]


def lines(values):
    return "".join(f"{value}\n" for value in values).encode()


def random_moment(rng, first=1, last=9999):
    start, end = datetime(first, 1, 2), datetime(last, 12, 30)
    return start + timedelta(seconds=rng.randrange(int((end - start).total_seconds())))


def random_clock(rng):
    clock = f"{rng.randrange(24):02}:{rng.randrange(60):02}"
    digits = "".join(rng.choices(rng.choice(("0123456789", "09", "9")), k=rng.randrange(15)))
    return clock + rng.choice(("", ":59", f":{rng.randrange(60):02}.{digits}5",
                               f":59.{digits[:6]}5", f":07.{digits}0"))


def random_text(rng, type_name):
    """A spelling that the fast path must read."""
    if type_name == "time":
        return random_clock(rng)
    day = random_moment(rng, *rng.choice(((1, 9999), (1999, 2000)))).date().isoformat()
    if rng.random() < (0.7 if type_name == "date" else 0.1):
        return day
    hours = f"{rng.choice('+-')}{rng.randrange(16):02}"
    minutes = f"{rng.randrange(60):02}"
    zone = rng.choice(("Z", "UTC", hours, hours + minutes, f"{hours}:{minutes}",
                       f"{hours}:{minutes}:{rng.randrange(60):02}"))
    return day + rng.choice(" T") + random_clock(rng) + rng.choice(("", zone, f" {zone}"))


def table_of(db, type_name, values=()):
    db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (v {type_name})")
    assert db.copy_from("t", lines(values)).count == len(values)


def compare_in(db, values):
    """Load values both ways, and return how many went through the input function."""
    outcome = db.compare_from("t", lines(values), "text")
    assert outcome.count == len(values), outcome.error
    return outcome.report.slow_values


def compare_one(db, value):
    """Load a value both ways, and return the error, if any.  Only strict adds no hints."""
    expected = db.load("t", lines([value]), "FORMAT text")
    assert db.load("t", lines([value]), "FORMAT simd_text, strict true") == expected, value
    return expected.error


def compare_out(db, options="", format="text"):
    outcome = db.compare_to("t", format, options, via="file")
    assert outcome.count > 0, outcome.error
    return outcome.report.slow_values


@pytest.mark.parametrize("type_name", TYPES)
def test_iso_input_under_every_field_order(db, type_name):
    rng = random.Random(type_name)
    db.set("TimeZone", "Asia/Kolkata")
    table_of(db, type_name)
    for style in ("ISO, MDY", "German, DMY", "SQL, YMD"):
        db.set("DateStyle", style)
        assert compare_in(db, [random_text(rng, type_name) for _ in range(1500)]) == 0


@pytest.mark.parametrize("type_name", TYPES[1:])
def test_rounding_to_each_precision(db, type_name):
    rng = random.Random(type_name)
    db.execute("CREATE TABLE t (%s)" % ", ".join(f"p{p} {type_name}({p})" for p in range(7)))
    clocks = [f"{clock}.{fraction}" for clock in ("00:00:00", "23:59:59") for digits in range(8)
              for fraction in ("0" * digits + "5", "9" * digits + "5", "4" * digits + "5")]
    days = [""] if type_name == "time" else ["1999-12-31 ", "2000-01-01 ", "9999-12-31 "]
    values = [day + clock for day in days for clock in clocks]
    values += [random_text(rng, type_name) for _ in range(500)]
    db.set("TimeZone", "UTC")
    assert compare_in(db, ["\t".join([value] * 7) for value in values]) == 0


ODD_DAYS = """
    0000-01-01 0001-01-01 9999-12-31 10000-01-01 294276-12-31 294277-01-01 5874897-12-31
    5874898-01-01 1900-02-29 2000-02-29 2023-02-29 2024-02-29 2024-02-30 2024-04-31 2024-00-10
    2024-13-01 2024-01-00 2024-01-32 2024-1-5 24-01-05 2024/01/05 01-02-2024 20240105 2024-366
    1582-10-10 infinity -infinity +infinity Infinity epoch J2451545 2024-01-05T 2024-01-05Z
    2024-01-05+02 2024-01-05-02
""".split() + ["0001-12-31 BC", "4714-11-24 BC", "4714-11-23 BC", " 2024-01-05", "2024-01-05 ", ""]
ODD_CLOCKS = """
    24:00 24:00:00 24:00:00.000001 24:00:01 23:59:60 23:59:60.5 12:30:60 12:60:00 25:00:00 1:02:03
    12:30.5 12:30: 12:30:15. 12:30:15,5 12:30:15.5e1 12:30:15.1234565000000001 123015 12 allballs
    23:59:59.9999995 12:30:15+16 12:30:15+15:60 12:30:15-15:59:60 12:30:15+5 12:30:15+530
    12:30:15+053015 12:30:15+05: 12:30:15+0530:15 12:30:15z 12:30:15ZZ 12:30:15UTC+3 12:30:15-00
""".split() + ["12:30:15 PM", "12:30:15 EST", "12:30:15 BC", "12:30:15 ", "12:30:15  +01"]


@pytest.mark.parametrize("type_name", TYPES)
def test_limits_and_odd_spellings(db, type_name):
    db.set("TimeZone", "America/New_York")
    table_of(db, type_name)
    values = ODD_CLOCKS if type_name == "time" else ODD_DAYS + [
        f"2016-12-31 {clock}" for clock in ODD_CLOCKS]
    errors = [compare_one(db, value) for value in values]
    assert any(errors) and not all(errors)


@pytest.mark.parametrize("type_name", TYPES)
def test_damaged_values(db, type_name):
    """Whatever one changed character makes of a value, the input function makes the same."""
    rng = random.Random(type_name)
    values = []
    for _ in range(1500):
        text = random_text(rng, type_name)
        at = rng.randrange(len(text))
        values.append(text[:at] + rng.choice([*"0123456789-+:. TZ/", ""])
                      + text[at + rng.randrange(2):])
    db.execute(f"""
        CREATE TABLE t (source text, v {type_name});
        CREATE FUNCTION cast_or_null(source text) RETURNS {type_name} LANGUAGE plpgsql AS
        'BEGIN RETURN source::{type_name}; EXCEPTION WHEN data_exception THEN RETURN NULL; END'""")
    expected = db.rows("SELECT s, v::text FROM unnest(%s::text[]) s, cast_or_null(s) v"
                       " WHERE v IS NOT NULL", (values,))
    outcome = db.load("t", lines(f"{value}\t{value}" for value in values),
                      "FORMAT simd_text, ON_ERROR ignore", query="SELECT source, v::text FROM t")
    assert outcome.rows == expected
    assert 100 < len(expected) < len(values) - 100


@pytest.mark.parametrize("type_name", TYPES)
def test_output_in_every_style(db, type_name):
    rng = random.Random(type_name)
    db.set("TimeZone", "Asia/Kolkata")
    table_of(db, type_name, [random_text(rng, type_name) for _ in range(1000)])
    for style in STYLES:
        db.set("DateStyle", style)
        assert compare_out(db) == 0


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Kiritimati", "America/New_York", "XXX-120"])
def test_output_at_the_limits(db, zone):
    db.set("TimeZone", zone)
    for type_name in ("date", "timestamp", "timestamptz"):
        table_of(db, type_name, [
            "infinity", "-infinity", "4714-12-25 BC", "0001-12-31 23:59:59.999999+00 BC",
            "0001-01-01 00:00+00", "9999-12-31 23:59:59.999999+00", "10000-01-01 00:00+00",
            "294276-12-20", "1999-12-31 23:59:59.999999+00", "2000-01-01 00:00+00"])
        for style in ("ISO", "Postgres"):
            db.set("DateStyle", style)
            assert compare_out(db) >= 4
    table_of(db, "time", ["00:00", "24:00", "23:59:59.999999", "00:00:00.000001"])
    assert compare_out(db) == 0


def transitions(db, years):
    """The session zone's changes of offset, each as (second, old offset, new offset).

    Days are searched first, then the hours, minutes and seconds of those that had a change.
    """
    query = ("SELECT extract(epoch FROM make_date(year, 1, 1))::int8 + day * 86400 AS s"
             " FROM unnest(%s::int[]) year, generate_series(0, 365) day")
    offset = "date_part('timezone', to_timestamp({}))::int"
    for step, parts in ((86400, 24), (3600, 60), (60, 60)):
        query = (f"SELECT s + n * {step // parts} AS s FROM (SELECT s FROM ({query}) q WHERE"
                 f" {offset.format('s')} <> {offset.format(f's + {step}')} OFFSET 0) q,"
                 f" generate_series(0, {parts - 1}) n")
    return db.rows(f"SELECT * FROM (SELECT s + 1, {offset.format('s')} AS old,"
                   f" {offset.format('s + 1')} AS new FROM ({query}) q) q WHERE old <> new",
                   (list(years),))


def check_zone(db, zone, years):
    """Compare both directions around each transition; return the counts of slow values."""
    db.set("TimeZone", zone)
    rng = random.Random(zone)
    epoch = datetime(1970, 1, 1)
    moments = [random_moment(rng, year, year) for year in years]
    for second, old, new in transitions(db, years):
        moments += [epoch + timedelta(seconds=second + offset + step)
                    for offset in (old, new, (old + new) // 2, 86400) for step in (-1, 0, 1)]
    values = [moment.isoformat(" ") + rng.choice(("", ".9999999")) for moment in moments]
    db.set("DateStyle", "ISO")
    table_of(db, "timestamptz", values)
    slow = [compare_in(db, values), compare_out(db)]
    db.set("DateStyle", "SQL")
    return slow + [compare_out(db)]


@pytest.mark.parametrize("zone", ZONES)
def test_gaps_and_overlaps(db, zone):
    years = [1801, 1867, 1883, 1892, 1916, 1919, 1937, 1940, 1945, 1968, 1972, 1985, 1991, 2007,
             2011, 2014, 2024, 2037, 2038, 2087, 2088, 2200]
    assert check_zone(db, zone, years) == [0, 0, 0]


@pytest.mark.parametrize("zone", ["America/New_York", "AAA3BBB,M10.1.0,M3.3.0"])
def test_distant_years(db, zone):
    """Repeating rules are followed to 2208 and in 9999, and declined elsewhere."""
    assert all(check_zone(db, zone, [2, 1769, 1770, 1799, 1800, 2208, 2209, 2210, 2770, 9998]))
    assert check_zone(db, zone, [9999]) == [0, 0, 0]
    assert compare_in(db, ["9999-12-31 23:59:59"]) == 0


@pytest.mark.large
def test_every_zone(db):
    for (zone,) in db.rows("SELECT name FROM pg_timezone_names WHERE name !~ '^(posix|right)/'"):
        assert check_zone(db, zone, [*range(1840, 2040), 2087, 2200]) == [0, 0, 0], zone


@pytest.mark.parametrize("delimiter", "-+:./ 09TMa")
def test_delimiters_that_occur_in_the_text(db, delimiter):
    db.execute("""
        CREATE TABLE t (a date, b time, c timestamp, d timestamptz);
        INSERT INTO t SELECT v, v, v, v
        FROM unnest('{2024-03-19 10:29:39.5, 1850-05-07 00:00, 1111-11-11 11:11:11}'::timestamp[]) v
    """)
    for zone, style in [("Asia/Tokyo", "ISO")] + [("America/Denver", s) for s in STYLES[::3]]:
        db.set("TimeZone", zone)
        db.set("DateStyle", style)
        options = f"DELIMITER {literal(delimiter)}"
        assert compare_out(db, options, "csv") == 0
        db.compare_to("t", "text", options)
        db.compare_to("t", "csv", f"QUOTE {literal(delimiter)}")


def test_value_that_equals_the_null_string(db):
    table_of(db, "date", ["2024-01-05", "2024-01-06", r"\N"])
    assert compare_out(db, "NULL '2024-01-05'", "csv") == 0


def test_zone_that_redefines_utc(db):
    """From PostgreSQL 18, the session zone's own abbreviations come first."""
    table_of(db, "timestamptz")
    for zone in ("UTC+3", "<Z>+3", "<T>+3"):
        db.set("TimeZone", zone)
        for value in ("2024-01-05 10:00:00 UTC", "2024-01-05 10:00:00Z", "2024-01-05T10:00:00"):
            compare_one(db, value)


@pytest.fixture(scope="module")
def odd_abbreviations(server):
    """Add the sets "Odd", in which Z and UTC are not UTC, and "Military", which has a T."""
    # The staged server only links to the installation's directory, which must stay as it is.
    directory = server.sharedir / "timezonesets"
    original = directory.readlink()
    directory.unlink()
    shutil.copytree(original, directory)
    for name, text in (("Odd", "Z 3600\nUTC America/New_York\n"), ("Military", "T -25200\n")):
        (directory / name).write_text(text)
        (directory / name).chmod(0o644)
    yield
    shutil.rmtree(directory)
    directory.symlink_to(original)


def test_timezone_abbreviations(db, odd_abbreviations):
    values = ["2024-01-05 10:00:00Z", "2024-01-05 10:00:00 UTC", "2024-01-05T10:00:00"]
    db.set("TimeZone", "Asia/Tokyo")
    table_of(db, "timestamptz")
    assert compare_in(db, values) == 0
    db.set("timezone_abbreviations", "Odd")
    assert compare_in(db, values) == 2
    db.set("timezone_abbreviations", "Military")
    for value in values:
        compare_one(db, value)
    assert compare_in(db, values[2:]) == 1


@pytest.mark.parametrize("name, value", [("TimeZone", "Asia/Tokyo"), ("DateStyle", "ISO, DMY"),
                                         ("timezone_abbreviations", "Odd")])
def test_setting_changed_by_a_trigger(db, odd_abbreviations, name, value):
    db.execute(f"""
        CREATE TABLE t (id int, a timestamptz, b timestamptz, c date);
        CREATE FUNCTION change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN PERFORM set_config('{name}', '{value}', false); RETURN NEW; END $$;
        CREATE TRIGGER change BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 5)
        EXECUTE FUNCTION change()""")
    data = lines(f"{i}\t2024-01-05 10:00\t2024-01-05 10:00Z\t01/02/2024" for i in range(10))
    outcome = db.compare_from("t", data, "text",
                              query="SELECT DISTINCT a, b, c FROM t ORDER BY 1, 2, 3")
    assert len(outcome.rows) == 2


@pytest.mark.parametrize("name, value", [("TimeZone", "Asia/Tokyo"), ("DateStyle", "SQL, DMY")])
def test_setting_changed_by_the_query(db, name, value):
    query = f"""(SELECT date '2024-01-05', timestamptz '2024-01-05 10:00Z',
                        CASE WHEN i = 5 THEN set_config('{name}', '{value}', true) END
                 FROM generate_series(1, 10) i)"""
    outcome = db.compare_to(query, "csv", "DELIMITER '/'")
    assert outcome.messages[0] != outcome.messages[-1]
