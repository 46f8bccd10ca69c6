"""simd_binary against built-in binary COPY: its bytes, errors and contexts, and what it inherits.

test_values_binary.py has the cases for each type.
"""

import asyncio
import datetime
import decimal
import gzip
import random
import struct
import uuid

import asyncpg
import pytest

from harness.session import literal

SIGNATURE = b"PGCOPY\n\xff\r\n\0"
HEADER = SIGNATURE + bytes(8)
TRAILER = b"\xff\xff"

MIXED = """
    CREATE TABLE t (i int, gone int, s smallint, b bigint, ok bool, x text, v varchar(9),
                    n numeric(8, 2), f float8, d date, ts timestamptz, u uuid, y bytea, j jsonb,
                    a int[]);
    ALTER TABLE t DROP gone;
    CREATE TABLE source AS SELECT g i, g::int2 s, g * 1e10::int8 b, g % 2 = 0 ok,
        nullif(repeat('é', g % 90), 'é') x, g::varchar(9) v, (g / 7.0)::numeric(8, 2) n,
        g / 3::float8 f, date '2020-01-01' + g d, to_timestamp(g * 1e5) ts, md5(g::text)::uuid u,
        decode(repeat('00ff', g % 5), 'hex') y, jsonb_build_object('k', g) j, ARRAY[g, 1] a
    FROM generate_series(1, 300) g
"""
SORTED = "SELECT t::text FROM t ORDER BY 1"


def row(*fields):
    """The bytes of a row, with an int as an int4 and a str as text."""
    data = struct.pack(">h", len(fields))
    for field in fields:
        field = (struct.pack(">i", field) if isinstance(field, int) else
                 field.encode() if isinstance(field, str) else field)
        data += b"\xff" * 4 if field is None else struct.pack(">i", len(field)) + field
    return data


def file(*rows):
    return HEADER + b"".join(rows) + TRAILER


def exported(db, source):
    return db.copy_to(source, "FORMAT binary").data


@pytest.mark.parametrize("chunk", [0, 1, 97])
@pytest.mark.parametrize("via", ["stdin", "file", "program"])
def test_load(db, via, chunk):
    db.execute(MIXED)
    db.set("simdcopy.debug_chunk_size", chunk)
    outcome = db.compare_from("t", exported(db, "source"), "binary", via=via, query=SORTED)
    assert (outcome.count, outcome.report.slow_values) == (300, 0)
    assert outcome.report.insert_method == "batch"


@pytest.mark.parametrize("via", ["stdout", "file"])
@pytest.mark.parametrize("source", [
    "source", "source (x, i)", "source (i, b)", "t", "(SELECT * FROM source)", "(SELECT)",
    "(SELECT repeat(x, 999), NULL::int FROM source)"])
def test_export(db, source, via):
    db.execute(MIXED)
    assert db.compare_to(source, "binary", via=via).report.slow_values == 0


def test_export_of_stored_forms(db):
    db.execute("CREATE TABLE t (a text, m money, p point);"
               "INSERT INTO t SELECT repeat(md5(g::text), g * 40), g, point(g, 1) "
               "FROM generate_series(1, 20) g;"
               "INSERT INTO t SELECT string_agg(md5(g::text), '') FROM generate_series(1, 999) g;"
               "ALTER TABLE t ADD later int DEFAULT 7; INSERT INTO t DEFAULT VALUES")
    assert db.compare_to("t", "binary").report.slow_values == 20


def test_threads(db):
    db.execute(MIXED + "; INSERT INTO source SELECT source.* FROM source, generate_series(1, 9)")
    db.execute("SET simdcopy.debug_chunk_size = 2000; SET simdcopy.parallel = 2")
    out = db.compare_to("source", "binary")
    assert out.report.threads == 2
    for via in ("stdin", "file"):
        assert db.compare_from("t", out.data, "binary", via=via, query=SORTED).report.threads == 2
        assert db.compare_from("t", out.data[:-9], "binary", via=via).error


GOOD = row(1, "one")
INPUTS = {
    "empty": b"",
    "text": b"1,one\n2,two\n3,three\n",
    "no flags": SIGNATURE + b"\0\0",
    "oids": SIGNATURE + b"\0\1\0\0" + bytes(4),
    "critical flag": SIGNATURE + b"\x80\0\0\0" + bytes(4),
    "harmless flag": SIGNATURE + b"\0\0\x80\1" + bytes(4) + GOOD,
    "no extension length": SIGNATURE + bytes(6),
    "negative extension": SIGNATURE + bytes(4) + b"\xff" * 4,
    "short extension": SIGNATURE + bytes(4) + b"\x7f\xff\xff\xffabc",
    "long extension": SIGNATURE + struct.pack(">ii", 0, 20000) + bytes(20000) + GOOD,
    "header alone": HEADER,
    "no rows": file(),
    "no trailer": HEADER + GOOD,
    "half a count": HEADER + GOOD + b"\0",
    "after the trailer": file(GOOD) + b"\0",
    "two files": file(GOOD) * 2,
    "too few": file(GOOD, row(2)),
    "too many": file(GOOD, row(2, "b", "c")),
    "negative count": HEADER + GOOD + b"\xff\xfe",
    "negative length": HEADER + GOOD + b"\0\2\xff\xff\xff\xfe",
    "huge length": HEADER + GOOD + b"\0\2\x7f\xff\xff\xff",
    "just too long": HEADER + GOOD + b"\0\2\x3f\xff\xff\xff",
    "long and absent": HEADER + GOOD + b"\0\2\x01\xff\xff\xffabc",
    "cut in a length": HEADER + GOOD + GOOD[:12],
    "cut in a value": HEADER + GOOD + GOOD[:-1],
    "bad value, then cut": HEADER + row(b"\1", "abc")[:-1],
    "short value": file(GOOD, row(b"", "b")),
    "long value": file(GOOD, row(bytes(5), "b")),
    "bad character": file(GOOD, row(2, b"\xff")),
    "nul": file(GOOD, row(2, b"a\0b")),
    "null": file(GOOD, row(None, None)),
    "constraint, then cut": HEADER + row(-1, "a") + GOOD[:-1],
    "duplicate": file(GOOD, GOOD),
}


@pytest.mark.parametrize("trigger", [False, True])
def test_faults(db, trigger):
    db.execute("CREATE TABLE t (a int PRIMARY KEY CHECK (a > 0), b text)")
    if trigger:
        db.execute("CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS "
                   "'BEGIN RAISE NOTICE ''%'', NEW; RETURN NEW; END';"
                   "CREATE TRIGGER pass BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION pass()")
    loaded = [name for name, data in INPUTS.items() for via in ("stdin", "file")
              if not db.compare_from("t", data, "binary", via=via).error]
    assert set(loaded) == {"harmless flag", "long extension", "header alone", "no rows",
                           "no trailer", "half a count"}


def mutate(data, rng):
    at = rng.randrange(len(data))
    return rng.choice([
        data[:at] + bytes([rng.choice([0, 1, 0x7f, 0x80, 0xff, rng.randrange(256)])])
        + data[at + 1:],
        data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1:],
        data[:at] + b"\xff" * 4 + data[at + 4:],
        data[:at] + data[at + rng.randint(1, 9):],
        data[:at] + rng.randbytes(rng.randint(1, 4)) + data[at:],
        data[:at]])


@pytest.mark.parametrize("count", [500, pytest.param(20000, marks=pytest.mark.large)])
def test_mutated_input(db, count):
    db.execute(MIXED)
    data, rng, messages = exported(db, "(SELECT * FROM source LIMIT 3)"), random.Random(20), set()
    for _ in range(count):
        db.set("simdcopy.debug_chunk_size", rng.choice([0, 7, 200]))
        error = db.compare_from("t", mutate(data, rng), "binary").error
        messages.add(error and error.message[:20])
    assert None in messages and len(messages) > 10


def test_columns_defaults_and_where(db):
    db.execute("CREATE TABLE t (a int, b text, c text DEFAULT 'd', "
               "e int GENERATED ALWAYS AS (a * 2) STORED, m point)")
    data = file(row("x", 1), row(None, 2), row("z", None))
    outcome = db.compare_from("t", data, "binary", columns="b, a", where="a IS DISTINCT FROM 2")
    assert (outcome.count, outcome.report.slow_values) == (2, 0)

    outcome = db.compare_from("t", file(row(bytes(16), 1, "x")), "binary", columns="m, a, b")
    assert (outcome.count, outcome.report.slow_values) == (1, 1)


def test_domains_and_missing_functions(db):
    db.execute("CREATE DOMAIN small AS int NOT NULL CHECK (VALUE < 9); CREATE TABLE t (a small);"
               "CREATE TABLE acl (a aclitem)")
    errors = [db.compare_from("t", file(row(1), row(value)), "binary").error
              for value in (2, 10, None)]
    assert [error and error.sqlstate for error in errors] == [None, "23514", "23502"]
    assert db.compare_from("acl", file(), "binary").error.sqlstate == "42883"
    assert db.compare_to("acl", "binary").error.sqlstate == "42883"


def test_text_is_in_the_clients_encoding(db):
    db.execute("CREATE TABLE t (a text); CREATE TABLE s AS SELECT 'é' a;"
               "SET client_encoding = LATIN1")
    assert db.compare_to("s", "binary", "ENCODING 'UTF8'").data == file(row(b"\xe9"))
    assert db.compare_from("t", file(row(b"\xe9")), "binary", "ENCODING 'UTF8'").count == 1


def test_client_encoding_changes_on_the_way(db):
    db.execute("CREATE TABLE t (a text, b text DEFAULT set_config('client_encoding', 'LATIN1', "
               "true))")
    outcome = db.compare_from("t", file(row("é"), row("é")), "binary", columns="a",
                              query="SELECT length(a) FROM t")
    assert outcome.rows == [(1,), (2,)]
    assert b"\1\xe9" in db.compare_to(
        "(SELECT 'é', CASE WHEN g = 2 THEN set_config('client_encoding', 'LATIN1', true) END "
        "FROM generate_series(1, 3) g)", "binary").data


@pytest.mark.parametrize("options", [
    "HEADER", "HEADER false", "DELIMITER ','", "NULL ''", "QUOTE 'x'", "FORCE_NULL (a)", "FREEZE"])
def test_cores_options(db, options):
    db.execute("CREATE TABLE t (a int)")
    db.compare_from("t", file(row(1)), "binary", options)
    db.compare_to("t", "binary", options)


@pytest.mark.parametrize("option", [
    "transform 'a = 1'", "create_table", "trim", "newline 'lf'", "invalid_bytes replace",
    "on_error ignore"])
def test_options_for_text_are_refused(db, option):
    db.execute("CREATE TABLE t (a int)")
    assert db.copy_from("t", file(row(1)), f"FORMAT simd_binary, {option}").error.sqlstate in (
        "0A000", "42601")


@pytest.mark.parametrize("way", ["FROM STDIN", "TO STDOUT"])
def test_announced_as_binary(db, way):
    db.execute("CREATE TABLE t (a int, b int)")
    db.conn.pgconn.send_query(f"COPY t {way} (FORMAT simd_binary)".encode())
    result = db.conn.pgconn.get_result()
    assert (result.binary_tuples, result.fformat(0), result.fformat(1)) == (1, 1, 1)


def test_pattern_of_compressed_files_with_rejects_and_upsert(db, server_dir):
    db.execute("CREATE TABLE t (a int PRIMARY KEY CHECK (a < 9), b text);"
               "INSERT INTO t VALUES (1, 'old')")
    bad = [row(b"\1", "short"), row(3, b"\xff"), row(10, "big")]
    (server_dir / "1.gz").write_bytes(gzip.compress(file(row(1, "new"), bad[0], bad[1])))
    (server_dir / "2.gz").write_bytes(gzip.compress(file(bad[2], row(2, "two"))))
    db.execute(f"COPY t FROM {literal(server_dir / '*.gz')} "
               "(FORMAT simd_binary, on_conflict update, rejects_table bad)")
    assert db.rows("SELECT * FROM t ORDER BY a") == [(1, "new"), (2, "two")]
    assert db.rows("SELECT line, column_name, raw FROM bad ORDER BY file, line") == [
        (2, "a", bad[0]), (3, "b", bad[1]), (1, None, bad[2])]

    db.execute("ALTER TABLE t DROP CONSTRAINT t_a_check;"
               "SELECT simdcopy_retry('t', 'bad', 'FORMAT simd_binary')")
    assert db.rows("SELECT b FROM t WHERE a = 10") == [("big",)]
    assert db.rows("SELECT raw FROM bad ORDER BY line") == [(bad[0],), (bad[1],)]


@pytest.mark.parametrize("name", ["too few", "negative length", "cut in a value", "two files"])
def test_lost_framing_is_no_rejected_row(db, name):
    db.execute("CREATE TABLE t (a int, b text)")
    expected = db.copy_from("t", INPUTS[name], "FORMAT binary").error
    outcome = db.copy_from("t", INPUTS[name], "FORMAT simd_binary, rejects_table bad")
    assert outcome.error == expected
    assert db.value("SELECT count(*) FROM t") == 0


def test_bad_header_names_its_file(db, server_dir):
    db.execute("CREATE TABLE t (a int, b text)")
    for first, second, culprit in ((b"x", file(), "1"), (file(), b"x", "2")):
        (server_dir / "1").write_bytes(first)
        (server_dir / "2").write_bytes(second)
        error = db.attempt(f"COPY t FROM {literal(server_dir / '*')} (FORMAT simd_binary)").error
        assert f'file "{server_dir / culprit}"' in error.context


def test_long_row_is_refused_unread(db):
    db.execute("CREATE TABLE t (a int, b text); SET simdcopy.max_line_size = 100")
    assert db.copy_from("t", file(row(1, "x" * 86)), "FORMAT simd_binary").count == 1
    for data in (file(row(1, "x" * 87)), HEADER + row(1, "x" * 999)[:20]):
        assert db.copy_from("t", data, "FORMAT simd_binary").error.sqlstate == "54000"


@pytest.mark.parametrize("statement", ["COPY BINARY t {}", "COPY t {} (FORMAT binary)",
                                       "COPY t {} WITH BINARY"])
def test_accelerate(db, statement):
    db.execute("CREATE TABLE t (a int, b text); SET simdcopy.accelerate = on")
    assert db.attempt(statement.format("FROM STDIN"), file(GOOD)).count == 1
    assert db.last_copy().insert_method == "batch"
    assert db.attempt(statement.format("TO STDOUT")).messages == [HEADER + GOOD, TRAILER]
    assert db.last_copy().handled and db.last_copy().insert_method is None
    assert "signature" in db.attempt(statement.format("FROM STDIN"),
                                     gzip.compress(file(GOOD))).error.message


@pytest.mark.once
def test_asyncpg_unchanged(db):
    db.execute("CREATE TABLE t (id int8 PRIMARY KEY, name text, price numeric(9, 2), day date, "
               "key uuid, tags text[], data bytea)")
    records = [(i, None if i % 7 == 0 else f"näme {i}", decimal.Decimal(i) / 4,
                datetime.date(2020, 1, 1 + i % 28), uuid.UUID(int=i), ["a", str(i)], b"\0\n")
               for i in range(5000)]
    settings = {"search_path": db.value("SHOW search_path"), "simdcopy.accelerate": "on",
                "session_preload_libraries": "simdcopy"}

    async def use_driver():
        conn = await asyncpg.connect(host=db.conn.info.host, port=db.conn.info.port,
                                     user="postgres", server_settings=settings)
        try:
            assert await conn.copy_records_to_table("t", records=records) == "COPY 5000"
            return await conn.fetchrow("SELECT * FROM simdcopy_last_copy()")
        finally:
            await conn.close()

    report = asyncio.run(use_driver())
    assert (report["handled"], report["insert_method"], report["slow_values"]) == (True, "batch", 0)
    assert db.rows("SELECT * FROM t ORDER BY id") == records
