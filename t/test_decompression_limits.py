"""Compressed input that is sound, but unusual: padded with zeros, or made with a dictionary."""

import gzip
import random
import subprocess

import pytest

CSV = "FORMAT simd_csv"
WORDS = [b"%x" % random.Random(i).getrandbits(64) for i in range(200)]
DATA = b"".join(b"%d,%s\n" % pair for pair in enumerate(WORDS))


@pytest.fixture(autouse=True)
def table(db):
    db.execute("CREATE TABLE t (id int, v text)")


def run(*command, data=b""):
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("via", ["file", "stdin"])
def test_gzip_padded_with_zeros(db, via):
    packed = gzip.compress(DATA) * 2
    for padding in (1, 512, 300000):
        assert db.load("t", packed + bytes(padding), CSV, via=via).count == 400
    error = db.load("t", packed + bytes(512) + packed, CSV, via=via).error
    assert error.message == "gzip input has trailing garbage"
    assert f"first {len(packed)} bytes" in error.detail


@pytest.mark.parametrize("codec", ["lz4", "zstd"])
def test_dictionary_that_the_frame_does_not_name(db, tmp_path, codec):
    (tmp_path / "words").write_bytes(DATA)
    packed = run(codec, "-c", "-D", tmp_path / "words", data=DATA)
    error = db.load("t", packed, CSV, via="file").error
    assert error.message == f"{codec} input is damaged, or needs a dictionary"
    assert f"{codec} -dc -D" in error.hint


def test_zstd_dictionary_that_the_frame_names(db, tmp_path):
    (tmp_path / "samples").write_bytes(DATA * 20)
    run("zstd", "--train", "-B512", "--maxdict=2048", tmp_path / "samples", "-o", tmp_path / "dict")
    packed = run("zstd", "-c", "-D", tmp_path / "dict", data=DATA)
    error = db.load("t", packed, CSV, via="file").error
    assert error[:2] == ("0A000", "zstd input needs a dictionary, which is not supported")


def test_lz4_dictionary_that_the_frame_names(db, tmp_path):
    """The lz4 program names none, so put a name into its header and find the header's checksum."""
    (tmp_path / "words").write_bytes(DATA)
    packed = run("lz4", "-c", "-D", tmp_path / "words", data=DATA)
    header = packed[:4] + bytes([packed[4] | 1, packed[5]]) + b"name"
    messages = {db.attempt(f"COPY t FROM STDIN ({CSV})", header + bytes([checksum]) + packed[7:])
                .error.message for checksum in range(256)}
    assert messages == {"lz4 input is damaged: checksum mismatch",
                        "lz4 input needs a dictionary, which is not supported"}
