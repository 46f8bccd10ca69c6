"""Encodings of the input, compared with built-in COPY, and byte-order marks."""

import gzip
import random

import pytest

from harness.session import same_but_for_lookahead

CSV = "FORMAT simd_csv"
UTF8_MARK = b"\xef\xbb\xbf"

# PostgreSQL's name, Python's name and some characters.  The second bytes of those for SJIS,
# BIG5 and GBK include a backslash and a vertical bar.
ALPHABETS = {
    "UTF8": ("utf-8", "é€😀か\u309a"),
    "SQL_ASCII": ("utf-8", "é€"),
    "LATIN1": ("latin-1", "éÿþ\xa0"),
    "WIN1252": ("cp1252", "€“é…"),
    "KOI8R": ("koi8-r", "жЯё"),
    "EUC_JP": ("euc-jp", "日本ｱ丂"),
    "EUC_JIS_2004": ("euc-jis-2004", ["日", "か", "か\u309a"]),
    "SJIS": ("shift-jis", "表ソポｱ"),
    "BIG5": ("big5", "功許會"),
    "GBK": ("gbk", "中乗亅"),
    "GB18030": ("gb18030", "中€😀ß"),
    "UHC": ("cp949", "한글똠"),
}


def sample(rng, encoding, spoiled):
    codec, characters = ALPHABETS[encoding]
    pieces = [c.encode(codec) for c in [*characters, "a", "plain ASCII words"]]
    data = bytearray()
    for number in range(rng.randrange(1, 12)):
        data += b"%d|%s\n" % (number, b"".join(rng.choices(pieces, k=rng.randrange(15))))
    if spoiled:
        position = rng.randrange(1, len(data))
        if rng.random() < 0.25:
            del data[position:]
        else:
            data[position] = rng.choice([0, 0x81, 0x8f, 0xa0, 0xe2, 0xff, ord("\n")])
    return bytes(data)


def compare_samples(db, encoding, count):
    rng = random.Random(encoding)
    for i in range(count):
        db.set("simdcopy.debug_chunk_size", rng.choice([0, 1, 2, 3, 7, 64, 200]))
        data = sample(rng, encoding, spoiled=i % 3)
        step = rng.choice([1, 5, 1000])
        format = rng.choice(["text", "csv"])
        options = f"DELIMITER '|', ENCODING '{encoding}'"
        messages = [data[at:at + step] for at in range(0, len(data), step)]

        # Built-in COPY does not join a pair of characters that a read separates.
        expected = load(db, data, f"FORMAT {format}, {options}", via="file")
        ours = f"FORMAT simd_{format}, {options}, STRICT true, PARALLEL {rng.choice([1, 3])}"
        assert same_but_for_lookahead(db, load(db, messages, ours), expected, data), (data, ours)
        assert expected.error or db.last_copy().handled


def load(db, data, options, **how):
    """Values are compared by digest, because the stored bytes need not be valid."""
    return db.load("t", data, options, query="SELECT id, md5(v) FROM t ORDER BY 1, 2",
                   **how)


@pytest.fixture
def table(db):
    db.execute("CREATE TABLE t (id int, v text)")


def loaded(db, data, options="", **how):
    outcome = db.load("t", data, f"{CSV}, {options}" if options else CSV,
                      query="TABLE t ORDER BY id", **how)
    return outcome.error or outcome.rows


@pytest.mark.parametrize("encoding", ALPHABETS)
def test_into_utf8(db, table, encoding):
    compare_samples(db, encoding, 18)


@pytest.mark.parametrize("stored, encodings", [
    ("SQL_ASCII", "UTF8 LATIN1 SJIS"),
    ("LATIN1", "UTF8 LATIN1 WIN1252"),
    pytest.param("WIN1251", "KOI8R", marks=pytest.mark.once),
    ("EUC_JP", "EUC_JP SJIS UTF8"),
    ("EUC_JIS_2004", "UTF8")])
def test_into_other_databases(database, stored, encodings):
    db = database(f"ENCODING '{stored}'")
    db.execute("CREATE TABLE t (id int, v text)")
    for encoding in encodings.split():
        compare_samples(db, encoding, 12)


@pytest.mark.parametrize("encoding", ["WIN1252", "SJIS", "GB18030"])
def test_more_than_a_buffer(db, table, encoding):
    rng = random.Random(encoding)
    data = b"".join(sample(rng, encoding, spoiled=False) for _ in range(50)) * 25
    outcome = db.compare_from("t", data, "text", f"DELIMITER '|', ENCODING '{encoding}'",
                              via="file", query="SELECT sum(id * hashtext(v)::int8) FROM t")
    assert outcome.count == data.count(b"\n")


def test_client_encoding_is_the_default(db, table):
    db.set("client_encoding", "WIN1252")
    assert db.compare_from("t", b"1,\x80\n", "csv", query="TABLE t").rows == [(1, "€")]


@pytest.mark.parametrize("encoding, bad", [
    ("UTF8", b"\xe2\x28"), ("WIN1252", b"\x81"), ("EUC_JP", b"\xa4 "), ("SQL_ASCII", b"\0")])
def test_errors_are_lazy(db, table, encoding, bad):
    def compare(data):
        options = f"ENCODING '{encoding}'"
        expected = db.load("t", data, f"FORMAT text, {options}")
        actual = db.load("t", data, f"FORMAT simd_text, STRICT true, {options}")
        assert same_but_for_lookahead(db, actual, expected, data)
        return actual

    assert compare(b"x\ta\n2\t" + bad + b"\n").error.sqlstate == "22P02"
    assert compare(b"1\ta\nx\t" + bad + b"\n").error.context == "COPY t, line 2"
    assert compare(b"1\ta\n\\.\n" + bad + b"\n").count == 1


@pytest.mark.parametrize("encoding, bad, sqlstate", [
    ("UTF8", b"\xe2", "22021"), ("WIN1252", b"\x81", "22P05"), ("WIN1252", b"\0", "22021"),
    ("SJIS", b"\x95", "22021"), ("EUC_JP", b"\xa9\xa1", "22P05")])
def test_bad_characters_are_rejected_by_the_row(db, table, encoding, bad, sqlstate):
    data = b"1,a\n2," + bad + b"\n3,c\n4," + bad + b" " + bad + b"\n5,e\n6," + bad
    for chunk_size, threads in [(0, 1), (1, 1), (5, 3)]:
        db.execute("TRUNCATE t; DROP TABLE IF EXISTS r")
        db.set("simdcopy.debug_chunk_size", chunk_size)
        options = f"{CSV}, ENCODING '{encoding}', REJECTS_TABLE 'r', PARALLEL {threads}"
        assert db.copy_from("t", data, options).error is None
        assert db.rows("TABLE t") == [(1, "a"), (3, "c"), (5, "e")]
        assert db.rows("SELECT line, sqlstate, raw FROM r") == [
            (line, sqlstate, data.split(b"\n")[line - 1]) for line in (2, 4, 6)]


@pytest.mark.parametrize("encoding", ["WIN1252", "EUC_JP", "SJIS", "GB18030"])
def test_each_rejected_row_has_cores_message_and_its_own_bytes(db, table, encoding):
    rng = random.Random(encoding)
    pieces = [b"\0", b"\x81", b"\x8f", b"\x90", b"\xff", b"a ", b" ", b"\x81" * 33]
    options = f"ENCODING '{encoding}'"
    expected = []
    for number in range(40):
        line = b"%d,%s    " % (number, b"".join(rng.choices(pieces, k=rng.randrange(1, 6))))
        if error := db.load("t", line, f"FORMAT csv, {options}").error:
            expected.append((error.message, line))
    assert len(expected) > 20

    db.copy_from("t", b"\n".join(line for _, line in expected),
                 f"{CSV}, {options}, REJECTS_TABLE 'r'")
    rejected = db.rows("SELECT message, raw FROM r ORDER BY line")
    assert [message for message, _ in rejected] == [message for message, _ in expected]
    if encoding == "WIN1252":  # in the others, some of these bytes pair up and are converted
        assert [raw for _, raw in rejected] == [
            line.replace(b"\xff", "ÿ".encode()) for _, line in expected]


@pytest.mark.once
@pytest.mark.parametrize("piece", [b"\x81", b"\0", b"a\x81"])
def test_memory_for_a_line_of_bad_characters(db, table, piece):
    def peak():
        with open(f"/proc/{db.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) << 10

    options = f"{CSV}, ENCODING 'WIN1252', REJECTS_TABLE 'r'"
    db.copy_from("t", b"1," + piece * 9000 + b"\n", options, via="file")
    before = peak()
    line = b"2," + piece * (8_000_000 // len(piece))
    assert db.copy_from("t", line + b"\n3,c\n", options, via="file").count == 1
    assert peak() - before < 4 * len(line)
    assert db.value("SELECT raw FROM r WHERE length(raw) > 20000") == line


@pytest.mark.parametrize("data", [
    b"1,pi\xf1a\n", "1,a\n".encode("utf-16-le"), "1,a\n".encode("utf-32"), b"1,a\0bc\n"])
def test_hint(db, table, data):
    expected = db.load("t", data, "FORMAT csv").error
    error = loaded(db, data)
    assert error._replace(hint=None) == expected
    assert "the option ENCODING" in error.hint
    assert loaded(db, data, "STRICT true") == expected


def test_utf8_mark(db, table):
    data = UTF8_MARK + b"1,a\n2," + UTF8_MARK + b"\n"
    rows = [(1, "a"), (2, "\ufeff")]
    assert loaded(db, data, via="file") == rows
    assert loaded(db, [bytes([byte]) for byte in data]) == rows
    assert loaded(db, gzip.compress(data), via="file") == rows
    assert loaded(db, UTF8_MARK) == []
    assert loaded(db, data, "STRICT true") == db.load("t", data, "FORMAT csv").error


@pytest.mark.parametrize("start", [UTF8_MARK, b"\xff\xfe", b"\xfe\xff"])
def test_marks_are_letters_in_a_single_byte_encoding(db, start):
    db.execute("CREATE TABLE words (v text)")
    assert db.compare_from("words", start + b"ab\n", "csv", "ENCODING 'LATIN1'").count == 1
    db.set("client_encoding", "WIN1252")
    assert db.compare_from("words", start + b"\n", "csv").count == 1


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_utf16(db, table, codec):
    rows = [(i, "é€😀\u0a0a,\n" * (i % 4) + "x" * (i % 23 + 1)) for i in range(60)]
    data = ("\ufeff" + "".join(f'{i},"{v}"\r\n' for i, v in rows)).encode(codec)
    assert loaded(db, data, via="file") == rows
    assert loaded(db, data[:2], via="file") == []
    assert loaded(db, gzip.compress(data), via="program") == rows
    assert loaded(db, data, "STRICT true") == db.load("t", data, "FORMAT csv").error
    db.set("simdcopy.debug_chunk_size", 3)
    assert loaded(db, [bytes([byte]) for byte in data], "PARALLEL 2") == rows
    db.set("client_encoding", "GB18030")
    assert loaded(db, data) == rows


def test_bad_utf16(db, table):
    error = loaded(db, "\ufeff1,a\n2,\ud83d\n".encode("utf-16-le", "surrogatepass"))
    assert error[:2] == ("22021", "unpaired surrogate 0xd83d in UTF-16 input")
    assert error.context == "COPY t, line 2"
    error = loaded(db, "\ufeff1,a\n2,b\n".encode("utf-16-be")[:-1])
    assert error[:2] == ("22021", "UTF-16 input ends in the middle of a character")


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("stored, bad", [
    ("UTF8", ["\udc00", "\ud83d", "\udc00" * 40]),
    ("LATIN1", ["\udc00", "\udc00" * 40, "€", "ж😀\ud83d"])])
def test_rejected_utf16_characters_stay_as_they_were(database, codec, stored, bad):
    db = database(f"ENCODING '{stored}'")
    db.execute("CREATE TABLE t (id int, v text)")
    text = "\ufeff" + "".join(f"1,í°{characters}z\n" for characters in bad)
    db.copy_from("t", text.encode(codec, "surrogatepass"), f"{CSV}, REJECTS_TABLE 'r'")
    assert db.rows("SELECT raw FROM r ORDER BY line") == [
        ("1,í°".encode(stored) + characters.encode(codec, "surrogatepass") + b"z",)
        for characters in bad]


def test_utf16_into_another_encoding(database):
    db = database("ENCODING 'LATIN1'")
    db.execute("CREATE TABLE t (id int, v text); RESET client_encoding")
    assert loaded(db, "1,é\n".encode("utf-16"), "ENCODING 'LATIN1'") == [(1, "é")]
    assert loaded(db, "1,€\n".encode("utf-16")).sqlstate == "22P05"
