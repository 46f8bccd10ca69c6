"""COPY TO when the output fails or the user loses patience."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from harness import wait_for

# It ignores the signals that the server passes on to its children.
DEAF_PROGRAM = "PROGRAM 'trap \"\" INT TERM; echo $$ > {pidfile}; {before} exec sleep 60'"
THREADED = "FORMAT simd_csv, PARALLEL 3"


@pytest.fixture
def big(db):
    """A session with a table t that fills any pipe or socket, and gets threads soon."""
    db.execute("""CREATE TABLE t AS SELECT n, repeat('x', 5000) v FROM generate_series(1, 1000) n;
                  SET simdcopy.debug_chunk_size = 1000""")
    db.attempt(f"COPY t TO '/dev/null' ({THREADED})")
    assert db.last_copy().threads == 3
    return db


def holdings(session):
    """The backend's threads and child processes, and its pipes and devices."""
    process = Path(f"/proc/{session.pid}")
    tasks = list((process / "task").iterdir())
    children = [stat for stat in Path("/proc").glob("[0-9]*/stat") if parent(stat) == session.pid]
    targets = [t for t in map(os.readlink, (process / "fd").iterdir()) if "/data/" not in t]
    return len(tasks), children, sorted(t for t in targets if t.startswith(("pipe:", "/dev/")))


def parent(stat):
    try:
        return int(stat.read_text().rpartition(")")[2].split()[1])
    except OSError:
        return None


def wait_until_stalled(watcher, session, event):
    wait_for(lambda: watcher.value("SELECT wait_event = %s FROM pg_stat_activity WHERE pid = %s",
                                   (event, session.pid)))


def is_gone(pid):
    return not Path(f"/proc/{pid}").exists()


@pytest.mark.parametrize("source", ["t", "(SELECT 1)", "(TABLE t)"])
def test_full_disk(big, source):
    before = holdings(big)
    expected = big.attempt(f"COPY {source} TO '/dev/full' (FORMAT csv)")
    assert expected.error.sqlstate == "53100"
    assert big.attempt(f"COPY {source} TO '/dev/full' ({THREADED})") == expected
    outcome = big.attempt(f"COPY {source} TO '/dev/full' ({THREADED}, COMPRESSION 'zstd')")
    assert outcome.error.sqlstate == "53100"
    assert holdings(big) == before


@pytest.mark.parametrize("program", ["head -c 200000 > /dev/null", "exit 3",
                                     "cat > /dev/null; exit 4", "no-such-program 2> /dev/null"])
def test_program_that_fails_or_stops_reading(big, program):
    before = holdings(big)
    expected = big.attempt(f"COPY t TO PROGRAM '{program}' (FORMAT csv)")
    assert expected.error and big.attempt(f"COPY t TO PROGRAM '{program}' ({THREADED})") == expected
    assert holdings(big) == before


def test_program_does_not_inherit_ignored_sigpipe(db):
    outcome = db.attempt("COPY (SELECT WHERE false) TO PROGRAM 'kill -PIPE $$' (FORMAT simd_csv)")
    assert "signal 13" in outcome.error.detail


@pytest.mark.once
@pytest.mark.parametrize("before, verb", [
    ("head -c 500000 > /dev/null;", "cancel"), ("cat > /dev/null;", "cancel"),
    ("head -c 500000 > /dev/null;", "terminate")])
def test_stalled_program(big, connect, before, verb):
    watcher, pidfile, held = connect(), big.file(), holdings(big)
    statement = f"COPY t TO {DEAF_PROGRAM.format(pidfile=pidfile, before=before)} ({THREADED})"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(big.execute, statement)
        program = int(wait_for(lambda: pidfile.exists() and pidfile.read_text()))
        wait_for(lambda: Path(f"/proc/{program}/comm").read_text() == "sleep\n")
        watcher.execute(f"SELECT pg_{verb}_backend({big.pid})")
        error = running.exception(timeout=20)
    wait_for(lambda: is_gone(program), 20)
    if verb == "cancel":
        assert error.sqlstate == "57014" and holdings(big) == held
    else:
        assert isinstance(error, psycopg.OperationalError)
        wait_for(lambda: is_gone(big.pid))


@pytest.mark.once
@pytest.mark.parametrize("rows", [1, 14])
def test_error_does_not_wait_for_the_program(big, rows):
    """The 14 rows before the error are more than the pipe holds."""
    pidfile, held = big.file(), holdings(big)
    big.set("simdcopy.debug_chunk_size", 100000)
    statement = f"""COPY (SELECT v, 1 / ({rows + 1} - n) FROM t)
                    TO {DEAF_PROGRAM.format(pidfile=pidfile, before="")} (FORMAT simd_csv)"""
    with ThreadPoolExecutor() as pool:
        assert pool.submit(big.execute, statement).exception(timeout=30).sqlstate == "22012"
    assert holdings(big) == held


def test_timeout_on_a_named_pipe(big, server_dir):
    fifo, before = server_dir / "fifo", holdings(big)
    os.mkfifo(fifo)
    fifo.chmod(0o666)
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    big.set("statement_timeout", 100)
    assert big.attempt(f"COPY t TO '{fifo}' ({THREADED})").error.sqlstate == "57014"
    os.close(reader)
    assert holdings(big) == before


def test_timeout_while_compressing(big):
    before = holdings(big)
    big.set("statement_timeout", 100)
    outcome = big.attempt("COPY (SELECT md5(generate_series(1, 1000000000)::text)) TO '/dev/null' "
                          f"({THREADED}, COMPRESSION 'gzip')")
    assert outcome.error.sqlstate == "57014" and holdings(big) == before


def test_terminate_while_helpers_compress(big, connect):
    big.conn.pgconn.send_query(f"""COPY (SELECT md5(generate_series(1, 1000000000)::text))
                                   TO '/dev/null' ({THREADED}, COMPRESSION 'zstd')""".encode())
    wait_for(lambda: len(os.listdir(f"/proc/{big.pid}/task")) == 3)
    assert connect().value(f"SELECT pg_terminate_backend({big.pid}, 20000)")
    wait_for(lambda: is_gone(big.pid))


@pytest.mark.parametrize("how", ["vanish", "terminate", "cancel"])
def test_client_that_stops_reading(big, connect, how):
    watcher = connect()
    big.conn.pgconn.send_query(f"COPY t TO STDOUT ({THREADED})".encode())
    wait_until_stalled(watcher, big, "ClientWrite")
    progress = watcher.rows(f"""SELECT relid = 't'::regclass, type, bytes_processed > 0,
        tuples_processed BETWEEN 1 AND 999 FROM pg_stat_progress_copy WHERE pid = {big.pid}""")
    assert progress == [(True, "PIPE", True, True)]

    if how == "vanish":
        big.close()
    else:
        watcher.execute(f"SELECT pg_{how}_backend({big.pid})")
    if how != "cancel":
        wait_for(lambda: is_gone(big.pid))
        return

    # As in core, the answer queues behind the rows that the client has yet to read.
    pgconn = big.conn.pgconn
    pgconn.get_result()
    rows = list(iter(lambda: bytes(pgconn.get_copy_data(0)[1]), b""))
    assert rows == [b"%d,%s\n" % (n + 1, b"x" * 5000) for n in range(len(rows))]
    assert b"canceling statement" in pgconn.get_result().error_message
    assert len(rows) < 1000 and holdings(big)[0] == 1


def test_rows_of_a_slow_query_are_not_held_back(db):
    path = db.file()
    statement = f"""COPY (SELECT repeat('x', 99), pg_sleep(CASE n WHEN 200 THEN 60 END)
                          FROM generate_series(1, 200) n)
                    TO PROGRAM 'cat > {path}' (FORMAT simd_csv)"""
    with ThreadPoolExecutor() as pool:
        running = pool.submit(db.execute, statement)
        wait_for(lambda: path.exists() and path.stat().st_size > 10000)
        db.conn.cancel()
        assert running.exception(timeout=20).sqlstate == "57014"


def test_memory_is_given_back(big):
    used = "SELECT sum(total_bytes) FROM pg_backend_memory_contexts"
    loop = f"""DO $$BEGIN FOR i IN 1..20 LOOP BEGIN
        COPY t TO '/dev/full' ({THREADED}); EXCEPTION WHEN disk_full THEN
        COPY t (n) TO '/dev/null' ({THREADED}); END; END LOOP; END$$"""
    big.execute(loop)
    big.value(used)
    before = big.value(used)
    big.execute(loop)
    assert big.value(used) <= before + 65536
