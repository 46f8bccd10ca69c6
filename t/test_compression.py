"""Compressed input: from files, programs, drivers and psql, whole and damaged."""

import gzip
import io
import os
import random
import signal
import struct
import subprocess
import time
import zipfile

import pytest

from harness import literal

CODECS = ("lz4", "zstd", "gzip")
CSV = "FORMAT simd_csv"
ALL_ROWS = "TABLE t ORDER BY id"
SKIPPABLE = struct.pack("<II", 0x184D2A53, 5) + b"notes"


def lines(count):
    rng = random.Random(count)
    return b"".join(b"%d,%x\n" % (i, rng.getrandbits(i % 90 + 1)) for i in range(count))


DATA = lines(3000)


def pack(program, data, *flags):
    return subprocess.run([program, "-c", *flags], input=data, capture_output=True,
                          check=True).stdout


def flip(data, position):
    damaged = bytearray(data)
    damaged[position] ^= 0x10
    return bytes(damaged)


def loaded(db, data, options, **how):
    outcome = db.load("t", data, options, query=ALL_ROWS, **how)
    return outcome.error or outcome.rows


@pytest.fixture
def rows(db):
    """Creates the table, and gives what built-in COPY makes of DATA."""
    db.execute("CREATE TABLE t (id int, v text)")
    return loaded(db, DATA, "FORMAT csv")


def failure(db, data, options=CSV, via="file"):
    error = db.copy_from("t", data, options, via=via).error
    assert error and db.value("SELECT count(*) FROM t") == 0
    return error


@pytest.mark.parametrize("codec", CODECS)
def test_every_source(db, rows, codec):
    packed = pack(codec, DATA)
    for via in ("file", "program", "stdin"):
        for name in ("auto", codec):
            assert loaded(db, packed, f"{CSV}, COMPRESSION '{name}'", via=via) == rows
            report = db.last_copy()
            assert report.handled and report.bytes == len(packed)


@pytest.mark.once
@pytest.mark.parametrize("codec, flags", [
    ("lz4", "-9 -BD -B4"), ("lz4", "-BX --content-size"), ("lz4", "--no-frame-crc"),
    ("zstd", "--no-check"), ("zstd", "--long=27"), ("gzip", "-1 --rsyncable")])
def test_flags_of_the_programs(db, rows, codec, flags):
    assert loaded(db, pack(codec, DATA, *flags.split()), CSV, via="file") == rows


@pytest.mark.parametrize("codec", CODECS)
def test_concatenated_and_skippable_frames(db, rows, codec):
    filler = b"" if codec == "gzip" else SKIPPABLE
    parts = [pack(codec, part) for part in (DATA[:1001], b"", DATA[1001:])]
    packed = filler + filler.join(parts) + filler
    assert loaded(db, packed, CSV, via="file") == rows

    db.set("simdcopy.debug_chunk_size", 999)
    messages = [packed[i:i + 3] for i in range(0, len(packed), 3)]
    assert loaded(db, messages, f"{CSV}, PARALLEL 3") == rows
    assert db.last_copy().threads > 1


@pytest.mark.parametrize("codec", CODECS)
def test_damage_is_named(db, rows, codec):
    packed = pack(codec, DATA)
    for cut in (1, 4, 5, len(packed) // 2, len(packed) - 4):
        error = failure(db, packed[:-cut])
        assert error[:2] == ("22P04", f"{codec} input is truncated")
        assert f"after {len(packed) - cut} bytes" in error.detail
    for position in (-1, -4):
        error = failure(db, flip(packed, position))
        assert error[:2] == ("22P04", f"{codec} input is damaged: checksum mismatch")
        assert error.context.startswith("COPY t, line ")
    for garbage in (b"\0x", b"7,x\n", pack("gzip" if codec == "lz4" else "lz4", b"7,x\n")):
        error = failure(db, packed + garbage)
        assert error.message == f"{codec} input has trailing garbage"
        assert f"first {len(packed)} bytes" in error.detail


@pytest.mark.once
@pytest.mark.parametrize("codec", CODECS)
def test_damage_is_blamed_for_the_bad_rows_that_it_makes(db, rows, codec):
    packed = pack(codec, lines(60000), "-1")
    for position in range(2000, 20000, 3001):
        error = failure(db, flip(packed, position), f"{CSV}, PARALLEL {position % 2 + 1}")
        assert error.message.startswith(f"{codec} input is damaged")


def test_earlier_bad_row_wins_over_truncation(db, rows):
    error = failure(db, gzip.compress(b"1,a\nx,b\n" + DATA)[:-1])
    assert (error.sqlstate, error.context) == ("22P02", 'COPY t, line 2, column id: "x"')


@pytest.mark.parametrize("via", ["file", "stdin"])
@pytest.mark.parametrize("threads", [1, 2])
def test_rest_is_verified_after_an_end_marker(db, rows, via, threads):
    packed = gzip.compress(b"1\ta\n" * 50 + b"\\.\n" + DATA * 20, 1)
    options = f"FORMAT simd_text, PARALLEL {threads}"
    db.set("simdcopy.debug_chunk_size", 16)
    assert db.load("t", packed, options, via=via).count == 50
    assert "checksum mismatch" in failure(db, flip(packed, -6), options, via).message
    assert "truncated" in failure(db, packed[:-1], options, via).message


def test_empty_input(db, rows):
    assert db.copy_from("t", b"", CSV, via="file").count == 0
    assert db.copy_from("t", SKIPPABLE, CSV, via="file").count == 0
    for codec in CODECS:
        assert db.copy_from("t", pack(codec, b""), CSV, via="file").count == 0
        error = failure(db, b"", f"{CSV}, COMPRESSION '{codec}'")
        assert error.message == f"{codec} input is truncated"


def test_other_formats_are_named(db, rows):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("data.csv", DATA)
    for name, packed in [("zip", archive.getvalue()), ("xz", pack("xz", DATA, "-0")),
                         ("bzip2", pack("bzip2", DATA)), ("bzip2", pack("bzip2", b"")),
                         ("legacy lz4", pack("lz4", DATA, "-l"))]:
        error = failure(db, packed)
        assert error[:2] == ("0A000", f"COPY input is in {name} format, which is not supported")
        assert "Unpack it with" in error.hint


def test_oversized_zstd_window(db, rows):
    error = failure(db, pack("zstd", DATA, "--long=28"))
    assert error[:2] == ("54000", "zstd input needs a window larger than the limit of 128 MB")


def test_nothing_is_detected_when_turned_off(db, rows):
    packed = gzip.compress(DATA)
    expected = failure(db, packed, "FORMAT csv")
    assert failure(db, packed, f"{CSV}, STRICT true") == expected
    assert failure(db, packed, f"{CSV}, COMPRESSION 'none'")[:2] == expected[:2]
    db.set("simdcopy.accelerate", "on")
    assert failure(db, packed, "FORMAT csv") == expected


def test_text_is_not_mistaken_for_a_container(db):
    db.execute("CREATE TABLE words (v text)")
    for start in (b"P", b"PK", b"PK\3\4", b"BZh", b"BZh91AY&SY", b"P*M", b"(\xb5/", b"\xfd7zXZ",
                  b"\x1f\x8b"):
        for rest in (b"", b"\nsome more text\n"):
            outcome = db.compare_from("words", start + rest, "text", "ENCODING 'LATIN1'")
            assert outcome.count == (2 if rest else 1)


@pytest.mark.once
@pytest.mark.parametrize("codec", CODECS)
def test_memory_does_not_grow_with_the_ratio(db, codec):
    def peak_kb():
        with open(f"/proc/{db.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))

    db.execute("CREATE TABLE words (v text)")
    frame = pack(codec, (b"x" * 9999 + b"\n") * 400)
    db.copy_from("words", frame, CSV, via="file", where="v = ''")
    before = peak_kb()
    assert db.copy_from("words", frame * 25, CSV, via="file", where="v = ''").count == 0
    assert peak_kb() - before < 32 * 1024


class TestPsql:
    """Unless the server asks for binary, psql drops the part of each line from a NUL on."""

    @staticmethod
    def psql(db, command, stdin=b""):
        schema = db.value("SELECT current_schema")
        return subprocess.run(
            [db.cluster.server.bindir / "psql", "-XAt", "-d", db.cluster.dsn(),
             "-v", "ON_ERROR_STOP=1", "-c", f"SET search_path = {schema}", *command],
            input=stdin, capture_output=True, env={"PGCLIENTENCODING": "UTF8"})

    def copy(self, db, data, options, how):
        source = literal(db.file(data)) if how == "file" else how
        command = f"\\copy t FROM {source} ({options})"
        if how == "stdin":
            return self.psql(db, ["-f", db.file(command.encode() + b"\n" + data)])
        return self.psql(db, ["-c", command], data)

    @pytest.mark.parametrize("codec, how", zip(CODECS, ("stdin", "pstdin", "file")))
    def test_codec_must_be_named(self, db, rows, codec, how):
        packed = pack(codec, DATA)
        refused = self.copy(db, packed, CSV, how)
        assert f"COMPRESSION '{codec}'".encode() in refused.stderr
        assert db.value("SELECT count(*) FROM t") == 0

        loaded = self.copy(db, packed, f"{CSV}, COMPRESSION '{codec}'", how)
        assert loaded.returncode == 0, loaded.stderr
        assert db.rows(ALL_ROWS) == rows

    @pytest.mark.parametrize("order, how", [("le", "file"), ("be", "pstdin"), ("le", "stdin")])
    def test_utf16_is_refused_with_a_way_out(self, db, rows, order, how):
        data = ("\ufeff" + DATA.decode()).encode(f"utf-16-{order}")
        assert b"iconv -f UTF-16" in self.copy(db, data, CSV, how).stderr
        assert db.value("SELECT count(*) FROM t") == 0

        program = literal(f"iconv -f UTF-16 -t UTF-8 {db.file(data)}")
        assert self.psql(db, ["-c", f"\\copy t FROM PROGRAM {program} ({CSV})"]).returncode == 0
        assert db.rows(ALL_ROWS) == rows


@pytest.mark.once
@pytest.mark.parametrize("threads", [1, 2])
def test_stream_that_pauses(db, rows, threads):
    """A wait ends after a tenth of a second, and here at once, as the latch is set."""
    def pausing(data):
        for cut in range(0, len(data), len(data) // 3):
            yield data[cut:cut + len(data) // 3]
            db.conn.pgconn.flush()
            for _ in range(40):
                os.kill(db.pid, signal.SIGUSR1)
                time.sleep(0.002)

    db.set("simdcopy.debug_chunk_size", 100)
    for codec in CODECS:
        assert loaded(db, pausing(pack(codec, DATA)), f"{CSV}, PARALLEL {threads}") == rows
