"""Seeded random input, good and bad, must do to simd_text and simd_csv what it does to COPY."""

import random
import re

import pytest

from harness.session import same_but_for_lookahead

ENDINGS = [b"\n", b"\n", b"\r\n", b"\r"]
WORDS = [b"a", b"b", b"12", b"-7", b"", b" ", b"N", b"NUL", b"DEF", "é東".encode(), b"x" * 70]
SPECIALS = {
    "text": [b"\\\\", b"\\N", b"\\t", b"\\n", b"\\\n", b"\\\r", b"\\101", b"\\x41", b"\\x",
             b"\\303\\251", b"\\\t", b"\\,", b"\\q", b'"'],
    "csv": [b'""', b'"a,b"', b'"a""b"', b'"l\nm"', b'"l\r\nm"', b'"\r"', b'"NUL"', b"\\",
            b'"\\\\"', b'"\\"\\""', b"'", b"\\.", b'"' + b"y," * 40 + b'"'],
}
FAULTS = [b"\n", b"\r", b"\r\n", b'"', b"\\", b"\\.", b"\\.\n", b"\\.\r\n", b"\\.\r", b"\n\\.\n",
          b"\r\n\\.\r\n", b"\r\\.\r", b",", b"\t", b"\0", b"\xff", b"\xe2\x82", b"\\0", b"\\377"]
OPTIONS = {
    "text": ["", "NULL 'NUL'", "NULL ''", "HEADER", "HEADER match", "DELIMITER ','"],
    "csv": ["", "NULL 'NUL'", "ESCAPE '\\'", "HEADER", "HEADER match", "QUOTE ''''",
            "QUOTE '''', ESCAPE '\"'", "NULL 'NUL', FORCE_NULL (a)", "FORCE_NOT_NULL (a)",
            "NULL 'NUL', FORCE_NULL (a), FORCE_NOT_NULL (a)"],
}
COLUMNS = ["a", "a, b", "b, a", "a, n, b", "n, a"]
CHUNK_SIZES = [0, 0, 1, 2, 3, 7, 64, 65]


@pytest.fixture
def tables(db):
    """The same table twice: a trigger sends the rows of the second through core's loop."""
    db.execute("""
        CREATE TABLE batch (a text DEFAULT 'default', n int, b varchar(200), i serial);
        CREATE TABLE core (LIKE batch INCLUDING ALL);
        CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql SET jit = off
            AS 'BEGIN RETURN NEW; END';
        CREATE TRIGGER pass BEFORE INSERT ON core FOR EACH ROW EXECUTE FUNCTION pass()""")
    return ["batch", "core"]


def random_field(rng, format, column):
    if column == "n":
        return rng.choice([b"1", b"-20", b"300", b" 4"])
    return b"".join(rng.choice(SPECIALS[format] if rng.random() < 0.3 else WORDS)
                    for _ in range(rng.choice([1, 1, 1, 2, 4])))


def random_case(rng, version):
    format = rng.choice(["text", "csv"])
    options = rng.choice(OPTIONS[format] + ["DEFAULT 'DEF'"] * (version >= 16))
    columns = rng.choice(COLUMNS)
    delimiter = b"\t" if format == "text" and "DELIMITER" not in options else b","
    ending = rng.choice(ENDINGS)

    lines = [columns.encode().replace(b", ", delimiter)] if "HEADER" in options else []
    lines += [delimiter.join(random_field(rng, format, name) for name in columns.split(", "))
              for _ in range(rng.choice([0, 1, 2, 3, 5, 30]))]
    data = ending.join(lines) + rng.choice([ending, ending, b""])
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        at = rng.choice([0, len(data), rng.randint(0, len(data)), rng.randint(0, len(data))])
        data = data[:at] + rng.choice(FAULTS) + data[at:]
    return format, options, columns, data


def is_forgiving_twin(load, format, version, data, rows):
    """Without strict the rows are core's, except where core loses or changes data."""
    outcome = load(f"simd_{format}")
    if outcome.error and re.search("stray quote|repeats the header", outcome.error.message):
        outcome = load(f"simd_{format}, skip_repeated_header false"
                       + ", stray_quotes 'quote'" * (format == "csv"))
    return outcome.rows == rows or (version < 18 and b"\\." in data)


def run_cases(db, tables, version, seed, count):
    rng = random.Random(seed)
    loaded = refused = 0
    for _ in range(count):
        format, options, columns, data = random_case(rng, version)
        table, via = rng.choice(tables), rng.choice(["stdin", "file"])
        chunk_size, threads = rng.choice(CHUNK_SIZES), rng.choice([1, 1, 3])
        case = repr((format, options, table, columns, via, chunk_size, threads, data))
        db.execute(f"SET simdcopy.debug_chunk_size = {chunk_size};"
                   f"SET simdcopy.parallel = {threads}")

        def load(name):
            return db.load(table, data, f"FORMAT {name}, {options}".rstrip(", "),
                           columns=columns, via=via,
                           query=f"SELECT a, n, b FROM {table} ORDER BY i")

        expected = load(format)
        assert same_but_for_lookahead(db, load(f"simd_{format}, strict"), expected, data), case
        report = db.last_copy()
        assert report.handled, case
        if expected.error:
            refused += 1
        else:
            loaded += 1
            assert report.insert_method == table, case
            assert is_forgiving_twin(load, format, version, data, expected.rows), case
    assert min(loaded, refused) > count // 5


def test_same_as_core(db, tables, pg_version, kernel):
    run_cases(db, tables, pg_version, f"{kernel}{pg_version}", 400)
    assert db.last_copy().kernel == kernel


@pytest.mark.large
def test_same_as_core_at_length(db, tables, pg_version):
    run_cases(db, tables, pg_version, pg_version, 20000)


@pytest.mark.parametrize("data", [b"a\r\\.\r\xe2\x82", b"a\rb\r\xff", b"a\n\\.\n\xff"])
@pytest.mark.parametrize("format", ["text", "csv"])
def test_bad_byte_just_past_a_line(db, format, data):
    db.execute("CREATE TABLE t (a text)")
    assert same_but_for_lookahead(
        db, db.load("t", data, f"FORMAT simd_{format}, strict", via="file"),
        db.load("t", data, f"FORMAT {format}", via="file"), data)


@pytest.mark.parametrize("format", ["text", "csv"])
@pytest.mark.parametrize("threads", [1, 4])
def test_many_batches(db, format, threads):
    """Enough for chunks, windows and flushes of the usual size, and an error at the very end."""
    db.execute(r"""
        CREATE TABLE t AS SELECT n, repeat(E'é "q",\t\\ line\n', n % 9) AS v, n / 7.0 AS x
        FROM generate_series(1, 30000) n""")
    data = db.copy_to("t", f"FORMAT {format}").data
    db.execute(f"TRUNCATE t; SET simdcopy.parallel = {threads}")

    report = db.compare_from("t", data, format, via="file",
                             query="SELECT * FROM t ORDER BY n").report
    assert (report.threads, report.slow_values, report.bytes) == (threads, 0, len(data))

    db.set("simdcopy.accelerate", "off")
    expected = db.load("t", data + b"x\n", f"FORMAT {format}")
    db.set("simdcopy.accelerate", "on")
    assert db.load("t", data + b"x\n", f"FORMAT {format}") == expected
    assert expected.error.sqlstate == "22P02" and db.last_copy().handled


@pytest.mark.parametrize("options", [
    "DELIMITER ''", "DELIMITER E'\\n'", "NULL E'\\n'", "NULL 'a,b'", "QUOTE ','", "QUOTE 'ab'",
    "ESCAPE ''", "FORCE_QUOTE *", "FORCE_NULL (missing)", "FORCE_NULL", "HEADER maybe",
    "HEADER, HEADER", "ENCODING 'none'", "colour 'red'", "FORMAT csv", "FREEZE 2", "DELIMITER"])
@pytest.mark.parametrize("format", ["text", "csv"])
def test_core_judges_its_own_options(db, format, options):
    db.execute("CREATE TABLE t (a text)")
    db.compare_from("t", b"x\n", format, options)
