"""invalid_bytes 'replace': NUL is dropped, and any other bad character is replaced."""

import codecs
import gzip
import random

import pytest

REPLACE = "FORMAT simd_csv, invalid_bytes 'replace'"

# Python replaces a cut-off character as a whole, and we replace each of its bytes.
codecs.register_error("each byte", lambda error: ("\ufffd", error.start + 1))


def load(db, data, options="", **how):
    outcome = db.load("t", data, f"{REPLACE}, {options}" if options else REPLACE,
                      query="TABLE t ORDER BY id", **how)
    assert outcome.error is None
    return outcome


def replaced(outcome):
    numbers = [int(word) for n in outcome.notices for word in n.message.split() if word.isdigit()]
    return sum(numbers)


@pytest.fixture
def table(db):
    db.execute("CREATE TABLE t (id int, v text)")


def test_the_count_is_reported(db, table):
    outcome = load(db, b"1,a\0\n2,b\xff\n")
    assert outcome.rows == [(1, "a"), (2, "b\ufffd")] and replaced(outcome) == 2
    assert load(db, "1,é\n".encode()).notices == []


@pytest.mark.parametrize("encoding, codec, pieces", [
    ("UTF8", "utf-8", [b"\xc3\xa9", b"\xf0\x9f\x98\x80", b"\xff", b"\xe2\x82", b"\xed\xb0\x80"]),
    ("SQL_ASCII", "utf-8", [b"\xc3\xa9", b"\xff"]),
    ("WIN1252", "cp1252", [b"\x80", b"\x81", b"\x8d"])])
def test_same_as_python(db, table, encoding, codec, pieces):
    rng = random.Random(encoding)
    pieces = [*pieces, b"\0", b"a", b"plain words" * 5, pieces[-1] * 40, bytes(70)]
    values = [b"x" + b"".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(1500)]
    data = b"\n".join(b"%d,%s" % pair for pair in enumerate(values))
    texts = [value.decode(codec, "each byte") for value in values]
    count = sum(text.count("\0") + text.count("\ufffd") for text in texts)

    for size, threads, sent in [(0, 1, data), (50, 3, gzip.compress(data)),
                                (7, 2, [data[i:i + 3] for i in range(0, len(data), 3)])]:
        db.set("simdcopy.debug_chunk_size", size)
        outcome = load(db, sent, f"ENCODING '{encoding}', PARALLEL {threads}")
        assert outcome.rows == [(i, text.replace("\0", "")) for i, text in enumerate(texts)]
        assert replaced(outcome) == count


@pytest.mark.parametrize("stored, encoding, data, expected", [
    ("UTF8", "SJIS", b"\x95\x5c\x95,\0", "表\ufffd,"),
    ("UTF8", "EUC_JP", b"\xa9\xa1\xc6\xfc\xa4", "\ufffd日\ufffd"),
    ("LATIN1", "UTF8", "é€😀".encode() + b"\xff\0", "é???"),
    ("LATIN1", "LATIN1", b"\xe9\0\x81", "é\x81"),
    ("EUC_JP", "EUC_JP", b"\xc6\xfc\xa4 \0", "日? "),
    ("EUC_JIS_2004", "UTF8", "か".encode() + b"\xff", "か?")])
def test_other_encodings(database, stored, encoding, data, expected):
    db = database(f"ENCODING '{stored}'")
    db.execute("CREATE TABLE t (id int, v text)")
    assert load(db, b'1,"' + data + b'"\n2,b\n', f"ENCODING '{encoding}'").rows == \
        [(1, expected), (2, "b")]


def test_an_unpaired_surrogate_is_one_character(db, table):
    data = "\ufeff1,a\udc00\0b😀\n".encode("utf-16-le", "surrogatepass")
    assert load(db, data, via="file").rows == [(1, "a\ufffdb😀")]


def test_a_rejected_row_is_kept_as_it_was_read(db, table):
    assert db.copy_from("t", b"1\xff,a\n2,\xff\n", REPLACE + ", rejects_table r").count == 1
    assert db.rows("SELECT line, raw FROM r") == [(1, "1\ufffd,a".encode())]


def test_endless_zeros_can_be_cancelled(db, table):
    db.set("statement_timeout", 100)
    assert db.attempt(f"COPY t FROM '/dev/zero' ({REPLACE})").error.sqlstate == "57014"
