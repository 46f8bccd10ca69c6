"""A compressed export is one frame, which no reader accepts unless the export finished."""

import fcntl
import os
import signal
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Session, wait_for

CODECS = ("lz4", "zstd", "gzip")
MAGIC = {"lz4": b"\x04\x22\x4d\x18", "zstd": b"\x28\xb5\x2f\xfd", "gzip": b"\x1f\x8b\x08"}

# Only under strict does a file keep what a failed export wrote.
SINKS = ("'{}'", "PROGRAM 'cat > {}'", "STDOUT")


def tool_accepts(codec, data):
    return subprocess.run([codec, "-t"], input=data, capture_output=True).returncode == 0


def assert_refused(db, codec, data):
    """By the codec's program and by us, who are not even told that it is compressed."""
    assert not tool_accepts(codec, data)
    error = db.load("back", data, "FORMAT simd_csv", via="file").error
    assert error and error[:2] == ("22P04", f"{codec} input is truncated")


@pytest.fixture
def back(db):
    db.execute("CREATE TABLE back (a int, b text); SET simdcopy.debug_chunk_size = 2000")


def failed_export(db, source, sink, options):
    """Returns the error's SQLSTATE, and what was written."""
    path = db.file()
    outcome = db.attempt(f"COPY {source} TO {sink.format(path)}"
                         f" (FORMAT simd_csv, strict, {options})")
    return outcome.error.sqlstate, outcome.data if sink == "STDOUT" else path.read_bytes()


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("sink", SINKS)
def test_error_in_the_query(db, back, codec, sink):
    for bad_row, threads in [(1, 1), (3000, 1), (3000, 3)]:
        query = f"(SELECT g, md5((g / ({bad_row} - g))::text) FROM generate_series(1, 4000) g)"
        state, data = failed_export(db, query, sink, f"COMPRESSION '{codec}', PARALLEL {threads}")
        assert state == "22012"
        assert_refused(db, codec, data)


@pytest.mark.parametrize("codec, sink", zip(CODECS, SINKS))
def test_error_after_the_last_row(db, back, codec, sink):
    db.execute("CREATE TABLE parent (a int PRIMARY KEY); CREATE TABLE t (a int REFERENCES parent)")
    state, data = failed_export(db, "(INSERT INTO t VALUES (1) RETURNING a, 'x')", sink,
                                f"COMPRESSION '{codec}'")
    assert state == "23503"
    assert_refused(db, codec, data)


@pytest.mark.parametrize("codec", CODECS)
def test_cancel(db, back, codec):
    """It comes after the last row, when all that is left is to write the ending."""
    query = """(SELECT g, CASE g WHEN 3000 THEN pg_cancel_backend(pg_backend_pid()) END
                FROM generate_series(1, 3000) g)"""
    state, data = failed_export(db, query, SINKS[0], f"COMPRESSION '{codec}', PARALLEL 2")
    assert state == "57014"
    assert_refused(db, codec, data)


@pytest.mark.parametrize("codec", CODECS)
def test_no_room_even_for_the_header(db, back, cleanup, codec):
    """A sealed file refuses writes as a full disk does.  The server reaches it through /proc."""
    sealed = os.memfd_create("export", os.MFD_ALLOW_SEALING)
    cleanup.callback(os.close, sealed)
    fcntl.fcntl(sealed, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE)
    backend = os.stat(f"/proc/{db.pid}")
    holder = cleanup.enter_context(subprocess.Popen(
        ["cat"], stdin=subprocess.PIPE, pass_fds=[sealed], cwd="/",
        user=backend.st_uid, group=backend.st_gid))

    error = db.attempt(f"COPY (SELECT 1, 'x') TO '/proc/{holder.pid}/fd/{sealed}' "
                       f"(FORMAT simd_csv, COMPRESSION '{codec}')").error
    assert error.message.startswith("could not write to COPY file")
    data = os.pread(sealed, 100, 0)
    assert not tool_accepts(codec, data) and db.load("back", data, "FORMAT simd_csv").error


@pytest.mark.once
@pytest.mark.kills
def test_killed_backend(db, back, new_cluster):
    """One kill takes all backends with it, before their first row or after many."""
    victim, exports = new_cluster({"fsync": "off"}), []
    for codec in CODECS:
        for rows, sink in [(0, SINKS[0]), (0, SINKS[1]), (0, SINKS[2]), (50000, SINKS[0])]:
            session = Session(victim)
            path = session.file()
            session.execute("LOAD 'simdcopy'")
            exports.append((codec, session, path, f"""
                COPY (SELECT g, md5(g::text) || pg_sleep(CASE WHEN g > {rows} THEN 600 ELSE 0 END)
                      FROM generate_series(1, 60000) g)
                TO {sink.format(path)} (FORMAT simd_csv, strict, COMPRESSION '{codec}')"""))

    def run(session, path, statement):
        pgconn = session.conn.pgconn
        pgconn.nonblocking = 0
        pgconn.send_query(statement.encode())
        pgconn.get_result()
        if "STDOUT" in statement:
            path.write_bytes(pgconn.get_copy_data(0)[1])

    with ThreadPoolExecutor(len(exports)) as pool, Session(victim) as watcher:
        for export in exports:
            pool.submit(run, *export[1:])
        try:
            wait_for(lambda: watcher.value(
                "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
                == len(exports), 60)
            wait_for(lambda: all(path.exists() and path.stat().st_size for *_, path, _ in exports))
        finally:
            for _, session, _, _ in exports:
                os.kill(session.pid, signal.SIGSTOP)
            for _, session, _, _ in exports:
                os.kill(session.pid, signal.SIGKILL)

    for codec, session, path, _ in exports:
        session.close()
        assert_refused(db, codec, path.read_bytes())


@pytest.mark.once
@pytest.mark.parametrize("codec", CODECS)
def test_no_prefix_is_valid(db, back, codec):
    db.execute("""CREATE TABLE t AS SELECT n, repeat('x', 30) FROM generate_series(1, 9) n;
                  SET simdcopy.debug_chunk_size = 90""")
    data = db.copy_to("(TABLE t)", f"FORMAT simd_csv, COMPRESSION '{codec}', PARALLEL 2").data
    assert tool_accepts(codec, data) and db.load("back", data, "FORMAT simd_csv").count == 9
    for length in range(len(MAGIC[codec]), len(data)):
        assert_refused(db, codec, data[:length])


@pytest.mark.parametrize("codec", CODECS)
def test_output_is_one_frame(db, codec):
    db.execute("CREATE TABLE t AS SELECT n, repeat(n::text, 40) FROM generate_series(1, 15000) n")
    expected = db.copy_to("t", "FORMAT csv", via="file").data
    for threads in (1, 3):
        options = f"FORMAT simd_csv, COMPRESSION '{codec}', PARALLEL {threads}"
        data = db.copy_to("t", options, via="file").data
        assert db.last_copy().threads == threads and data.count(MAGIC[codec]) == 1
        assert subprocess.check_output([codec, "-dc"], input=data) == expected
        if codec == "gzip":
            assert zlib.decompress(data, wbits=31) == expected


@pytest.mark.parametrize("codec", CODECS)
def test_series_of_frames_still_loads(db, back, codec):
    """Release 1.0 wrote a frame, with a checksum of its content, for each batch of rows."""
    batches = [b"".join(b"%d,x\n" % n for n in range(start, start + 500))
               for start in range(0, 2000, 500)]
    flags = ["-B4"] if codec == "lz4" else []
    data = b"".join(subprocess.check_output([codec, "-c", *flags], input=text) for text in batches)
    assert db.load("back", data, "FORMAT simd_csv", via="file", query="TABLE back").rows == [
        (n, "x") for n in range(2000)]
