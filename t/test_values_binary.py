"""The binary form of each type is received and sent as by built-in COPY."""

import random
import struct

import pytest

from value_cases import GENERATORS, create_table, stored_tuples, usual_texts
from value_checks import fill, slow_values

MOMENTS = ["infinity", "-infinity", "4713-01-01 BC", "1999-12-31 23:59:59.5", "2000-01-01",
           "2024-10-27 02:30:00.123456", "294276-12-30"]
DOCUMENTS = ["1.50", '"é"', "[]", '{"b": [1, null, {"": true}], "a": "' + "x" * 200 + '"}']
OTHERS = {
    "oid": ["0", "4294967295"],
    "money": ["-1.5", "92233720368547758.07"],
    "date": [*MOMENTS, "4714-11-24 BC", "5874897-12-31"],
    "time": ["00:00", "12:34:56.789012", "24:00"],
    "timestamp": MOMENTS,
    "timestamptz": MOMENTS,
    "json": DOCUMENTS,
    "jsonb": DOCUMENTS,
    "mood": ["glad", "müde"],
    "public.citext": ["", "Größe"],
    "public.vector": ["[1]", "[-0,1e-40,3.4e38]", str([0.5] * 40)],
    "public.halfvec": ["[1]", "[-0,6e-8,65504]", str([0.5] * 70)],
}


@pytest.fixture(autouse=True)
def without_pgvector_afterwards(db):
    """Other tests install it in a schema of their own."""
    yield
    db.execute("DROP EXTENSION IF EXISTS vector CASCADE")


def texts_of(db, type_name):
    """Texts of the type, which is created if need be."""
    if type_name == "mood":
        db.execute("CREATE TYPE mood AS ENUM ('glad', 'müde')")
    elif type_name.startswith("public."):
        name = "citext" if "citext" in type_name else "vector"
        if not db.rows("SELECT FROM pg_available_extensions WHERE name = %s", (name,)):
            pytest.skip(f"{name} is not installed")
        db.execute(f"CREATE EXTENSION IF NOT EXISTS {name} SCHEMA public")
    return OTHERS.get(type_name) or usual_texts(type_name)[:300]


def field(value):
    return struct.pack(">i", -1) if value is None else struct.pack(">i", len(value)) + value


def binary_rows(values):
    """Rows for create_table(), in which v starts at every alignment."""
    rows = (b"\0\4" + b"".join(map(field, [struct.pack(">i", n), b"p" * (n % 8 + 1), v, b"\0\7"]))
            for n, v in enumerate(values))
    return b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"".join(rows) + b"\xff\xff"


def sent(db, type_name, texts):
    """The fields that built-in COPY writes for the texts."""
    data = db.copy_to(f"(SELECT unnest({db.value('SELECT quote_literal(%s::text[])', (texts,))}"
                      f"::text[])::{type_name})", "FORMAT binary").data
    fields, at = [], 19
    while data[at:at + 2] == b"\0\1":
        size = int.from_bytes(data[at + 2:at + 6], "big")
        fields.append(data[at + 6:at + 6 + size])
        at += 6 + size
    return fields


def receive(db, values):
    """Load both ways.  Returns the number of slow values, or None after the same error."""
    data, query = binary_rows(values), stored_tuples(db)
    expected = db.load("t", data, "FORMAT binary", query=query)
    assert db.load("t", data, "FORMAT simd_binary, strict", query=query) == expected, values[0]
    return None if expected.error else db.last_copy().slow_values


def both_ways(db):
    data = db.copy_to("t", "FORMAT binary").data
    assert slow_values(db, "binary") == 0
    db.execute("TRUNCATE t")
    outcome = db.compare_from("t", data, "binary", query=stored_tuples(db))
    assert outcome.count > 0 and outcome.report.slow_values == 0


@pytest.mark.parametrize("type_name", [*GENERATORS, *OTHERS])
def test_usual_values_and_arrays_take_the_fast_paths(db, type_name):
    fill(db, type_name, texts_of(db, type_name))

    # The arrays stay short of TOAST, whose pointers differ from one load to the next.
    db.execute(f"""CREATE TABLE arrays AS
        WITH sized AS (SELECT id, v, sum(pg_column_size(v) + 6) OVER (ORDER BY id) AS size FROM t)
        SELECT n AS id, repeat('p', n % 8) AS pad, ARRAY(
            SELECT CASE WHEN n % 2 = 0 OR id % 3 > 0 THEN v END FROM sized
            WHERE id < n * n AND size < 1800)::{type_name}[] AS v, 7::int2 AS tail
        FROM generate_series(0, 9) n""")
    both_ways(db)
    db.execute("DROP TABLE t; ALTER TABLE arrays RENAME TO t")
    if type_name in ("int2", "timestamp", "inet"):
        db.execute("ALTER TABLE t ALTER v SET STORAGE plain")
    both_ways(db)


@pytest.mark.parametrize("type_name, wider, texts", [
    *((f"{name}({digits})", name, MOMENTS) for name in ("timestamp", "timestamptz")
      for digits in (0, 4)),
    ("time(0)", "time", ["00:00:00.5", "23:59:59.5", "01:02:03.499999"]),
    *((f"interval {fields}", "interval", ["1 year 5 mons 3 days -04:05:06.55", "-00:00:00.05"])
      for fields in ("year", "month", "day", "hour", "day to minute", "second(1)")),
    ("numeric(6,2)", "numeric", ["1", "-9999.9900", "0.000", "NaN"]),
    ("numeric(2,-3)", "numeric", ["99000", "0.0"]), ("numeric(2,5)", "numeric", ["0.00099"]),
    ("varchar(2)", "text", ["éé  ", ""]), ("char(3)", "text", ["é", "abc "])])
def test_typmods_are_applied(db, type_name, wider, texts):
    create_table(db, type_name)
    assert receive(db, sent(db, wider, texts)) == 0


def numeric(weight, sign, scale, *groups):
    return struct.pack(f">HhHH{len(groups)}H", len(groups), weight, sign, scale, *groups)


@pytest.mark.parametrize("type_name", ["numeric", "numeric(7,2)", "numeric(6,-3)", "numeric(2,5)"])
def test_numerics_as_drivers_may_send_them(db, type_name):
    """They have zero groups at the ends, and digits beyond their scale or the column's."""
    create_table(db, type_name)
    rng = random.Random(type_name)
    results = {receive(db, [numeric(
        rng.randint(-2, 2), rng.choice([0, 0, 0, 0x4000, 0x4000, 0xC000, 0xD000, 0x8000]),
        rng.randrange(9), *rng.choices([0, 0, 0, 9, 10, 100, 1000, 9999], k=rng.randrange(4)))])
        for _ in range(100)}
    assert results == {None, 0, 1}


@pytest.mark.parametrize("type_name, form, least, greatest", [
    ("date", ">i", -2451545, 2145031948), ("time", ">q", 0, 86400 * 10 ** 6),
    ("timestamp", ">q", -211813488000000000, 9223371331199999999)])
def test_ends_of_ranges(db, type_name, form, least, greatest):
    create_table(db, type_name)
    assert receive(db, [struct.pack(form, least), struct.pack(form, greatest)]) is not None
    for beyond in least - 1, greatest + 1:
        assert receive(db, [struct.pack(form, beyond)]) is None


@pytest.mark.parametrize("type_name, text", [
    ("bool", "t"), ("int2", "1"), ("uuid", "0" * 32), ("numeric", "-12.5"), ("inet", "::1/64"),
    ("cidr", "10.0.0.0/9"), ("interval", "1 day"), ("text", "aé"), ("json", "[1]"),
    ("mood", "müde"), ("jsonb", "[1]"), ("int4[]", "{1,NULL}"), ("mood[]", "{glad}"),
    ("text[]", "{}"), ("public.vector", "[3e38]"), ("public.halfvec", "[65504]")])
def test_spoilt_fields(db, type_name, text):
    """Each byte is changed in turn, and the field is made shorter and longer."""
    texts_of(db, type_name.rstrip("[]"))
    create_table(db, type_name)
    [good] = sent(db, type_name, [text])
    assert receive(db, [good]) == 0
    spoilt = {good[:i] + bytes([byte]) + good[i + 1:] for i in range(len(good))
              for byte in (0, good[i] + 1 & 0xFF, 0xFF)}
    assert None in {receive(db, [value]) for value in [*spoilt, b"", good[:-1], good + b"\0"]}


def test_arrays_with_other_bounds_and_dimensions(db):
    fill(db, "int[]", ["[0:1]={1,2}", "{{1},{2}}"])
    assert slow_values(db, "binary") == 1
    db.execute("TRUNCATE t")
    assert receive(db, sent(db, "int[]", ["[0:1]={1,2}", "{{1},{2}}"])) == 2


@pytest.mark.parametrize("encoding, client, slow", [
    ("UTF8", "LATIN1", 2), ("UTF8", "SQL_ASCII", 0), ("LATIN1", "LATIN1", 0),
    ("EUC_JP", "EUC_JP", 1)])
def test_text_is_in_the_encoding_of_the_client(database, encoding, client, slow):
    db = database(f"ENCODING '{encoding}' LOCALE 'C'")
    create_table(db, "varchar(40)")
    db.execute("ALTER TABLE t ALTER pad TYPE bytea USING NULL")
    data = binary_rows([b"a", b"\xc3\xa9" * 20])
    query = stored_tuples(db)
    db.set("client_encoding", client)
    assert db.compare_from("t", data, "binary", query=query).report.slow_values == slow
    assert db.compare_from("t", binary_rows([b"a" * 35 + b"\0"]), "binary").error
    db.copy_from("t", data, "FORMAT binary")
    assert slow_values(db, "binary") == (2 if slow == 2 else 0)


def test_client_encoding_changed_by_the_query(db):
    source = """(SELECT 'é', length(set_config('client_encoding', e, true))
                 FROM unnest('{UTF8,LATIN1,UTF8}'::text[]) e)"""
    assert slow_values(db, "binary", source=source) > 0
