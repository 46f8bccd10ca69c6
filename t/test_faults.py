"""After any fault, all of a load is there or none of it, and the backend has kept nothing."""

import gzip
import hashlib
import os
import time
from pathlib import Path

import pytest

from harness import literal, wait_for
from harness.tables import (KEEPS_FREED_MEMORY, TRIGGERS, amcheck, function, in_background, pairs,
                            private_kb, trigger, wait_until_blocked)

T = "CREATE TABLE t (a int, b text); CREATE INDEX ON t (a);"
DATA = pairs(3000)

with_threads = pytest.mark.parametrize("threads", [1, 3])


def use_threads(db, threads):
    db.set("simdcopy.parallel", threads)
    db.set("simdcopy.debug_chunk_size", 1024)


def count_threads(db):
    return len(os.listdir(f"/proc/{db.pid}/task"))


def holdings(db):
    """An idle backend's threads, and its descriptors other than those of relations and WAL."""
    opened = [os.readlink(fd) for fd in Path(f"/proc/{db.pid}/fd").iterdir()]
    return (count_threads(db),
            sorted(path for path in opened if not path.startswith(str(db.cluster.datadir))))


def assert_clean(db, before):
    wait_for(lambda: holdings(db) == before, 5)  # the kernel lists a joined thread for a moment
    assert db.rows("TABLE t") == []
    assert db.rows("SELECT FROM pg_stat_progress_copy WHERE pid = pg_backend_pid()") == []
    amcheck(db)
    assert db.copy_from("t", b"1,a\n", "FORMAT simd_csv").count == 1


def a_second():
    """As long as a second's work takes where the processors are shared."""
    slowdown = 30 if os.environ.get("SIMDCOPY_CHECKER") == "valgrind" else 1
    return slowdown * max(1, os.getloadavg()[0] / len(os.sched_getaffinity(0)))


def from_program(command, options=""):
    return f"COPY t FROM PROGRAM {literal(command)} (FORMAT simd_csv{options})"


WAIT = function("wait", "IF NEW.a = 3000 THEN PERFORM pg_sleep(60); END IF; RETURN NEW;")
WAIT_IN = function("wait", "IF $1 = 3000 THEN PERFORM pg_sleep(60); END IF; RETURN true;", "bool",
                   "int", "IMMUTABLE")
SLEEPING = "wait_event = 'PgSleep'"
BUSY = "bytes_processed > 100000"

# Set-up, a command that follows DATA with more, options, and the sign that the stage is reached.
STAGES = {
    "inserting": ("", "yes 1,a", "", BUSY),
    "core's loop": (trigger("BEFORE", "pass"), "yes 1,a", "", BUSY),
    "stalled program": ("", "sleep 60", "", "tuples_processed = 3000"),
    "blank lines": ("", "yes ''", "", BUSY),
    "header lines": ("", "yes", ", HEADER 2000000000", BUSY),
    "one long line": ("", "printf '1,\"'; while printf %10000s; do sleep 0.01; done", "", BUSY),
    "rejecting": ("", "yes x,a", ", rejects_table r", BUSY),
    "ignoring": ("", "yes x,a", ", ON_ERROR ignore", BUSY),
    "conflicts": ("CREATE UNIQUE INDEX ON t (a)", "yes 1,a", ", on_conflict nothing", BUSY),
    "check": (WAIT_IN + "ALTER TABLE t ADD CHECK (wait(a))", "yes 1,a", ", rejects_table r",
              SLEEPING),
    "index": (WAIT_IN + "CREATE INDEX ON t (wait(a))", "yes 1,a", "", SLEEPING),
    "before trigger": (WAIT + trigger("BEFORE", "wait"), "yes 1,a", "", SLEEPING),
    "after trigger": (WAIT + trigger("AFTER", "wait"), "true", "", SLEEPING),
    "decompressing": ("", "while cat {}; do :; done", "", "tuples_processed > 9000"),
    "stalled compressed": ("", "sleep 60", "", "tuples_processed = 3000"),
    "empty frames": ("", "while gzip </dev/null; do :; done", "", "tuples_processed = 3000"),
}
COMPRESSED = ("decompressing", "stalled compressed", "empty frames")


def prepare(db, stage, threads):
    """Returns a statement that comes to that stage and stays there."""
    setup, more, options, _ = STAGES[stage]
    db.execute(TRIGGERS + T + setup)
    use_threads(db, threads)
    path = db.file(gzip.compress(DATA) if stage in COMPRESSED else DATA)
    return from_program(f"cat {path}; {more.format(path)}", options)


def reach(db, observer, stage, threads):
    """Returns the Future of a load that is at that stage, and holdings() before it."""
    statement, before = prepare(db, stage, threads), holdings(db)
    load = in_background(db.attempt, statement)
    wait_for(lambda: load.done() or observer.rows(
        "SELECT FROM pg_stat_activity JOIN pg_stat_progress_copy USING (pid)"
        f" WHERE pid = {db.pid} AND {STAGES[stage][3]}"))
    assert not load.done(), load.result()
    if stage not in ("header lines", "after trigger"):
        assert count_threads(db) == threads
    return load, before


@with_threads
@pytest.mark.parametrize("stage", STAGES)
def test_cancel(db, connect, stage, threads):
    observer = connect()
    load, before = reach(db, observer, stage, threads)
    observer.execute("SELECT pg_cancel_backend(%s)", (db.pid,))
    assert load.result(a_second()).error.sqlstate == "57014"
    assert_clean(db, before)


@pytest.mark.once
@with_threads
@pytest.mark.parametrize("stage", STAGES)
def test_terminate(db, connect, stage, threads):
    observer = connect()
    load, _ = reach(db, observer, stage, threads)
    assert observer.value("SELECT pg_terminate_backend(%s)", (db.pid,))
    wait_for(lambda: not os.path.exists(f"/proc/{db.pid}"), a_second())
    assert load.result().error.sqlstate == "57P01"
    assert observer.rows("TABLE t") == []
    amcheck(observer)


@pytest.mark.once
@with_threads
@pytest.mark.parametrize("stage", STAGES)
def test_statement_timeout(db, stage, threads):
    statement, before = prepare(db, stage, threads), holdings(db)
    start = time.monotonic()
    error = db.attempt("SET LOCAL statement_timeout = 100;" + statement).error
    assert time.monotonic() - start < 0.1 + a_second()
    assert error[:2] == ("57014", "canceling statement due to statement timeout")
    assert_clean(db, before)


@with_threads
def test_cancel_while_waiting_for_another_writer(db, connect, threads):
    db.execute(T + "CREATE UNIQUE INDEX ON t (a)")
    use_threads(db, threads)
    other, before = connect(), holdings(db)
    other.execute("BEGIN; INSERT INTO t VALUES (1500)")
    load = in_background(db.copy_from, "t", DATA, "FORMAT simd_csv", via="file")
    wait_until_blocked(other, db)
    other.execute("SELECT pg_cancel_backend(%s)", (db.pid,))
    error = load.result(a_second()).error
    assert error.sqlstate == "57014" and error.context.endswith("COPY t, line 1500")
    other.execute("ROLLBACK")
    assert_clean(db, before)


@with_threads
@pytest.mark.parametrize("force", ["", trigger("BEFORE", "pass")], ids=["batch", "core"])
@pytest.mark.parametrize("command, sqlstate", [
    ("cat {}; exit 3", "38000"), ("cat {}; kill -9 $$", "38000"),
    ("cat {}; kill -PIPE $$", "38000"), ("cat {}; echo x,y; yes", "22P02"),
    ("cat {}; printf 1; exit 1", "22P04"), ("cat {}; echo '\\.'; exec yes", None)], ids=range(6))
def test_program_that_fails(db, threads, force, command, sqlstate):
    db.execute(TRIGGERS + T + force)
    use_threads(db, threads)
    before = holdings(db)
    sql = f"COPY t FROM PROGRAM {literal(command.format(db.file(DATA)))} (DELIMITER ',', FORMAT %s)"
    expected, actual = (db.attempt(sql.replace("%s", name)) for name in ("text", "simd_text"))
    assert (actual.error and actual.error.sqlstate) == sqlstate
    assert (actual.count, actual.error and actual.error[:3]) == \
        (expected.count, expected.error and expected.error[:3])
    assert db.last_copy().threads == threads
    if not sqlstate:
        db.execute("TRUNCATE t")
    assert_clean(db, before)


@pytest.mark.once
@with_threads
@pytest.mark.parametrize("command", ["head -c -4 {}", "cat {}; exit 1"])
def test_compressed_program_that_fails(db, threads, command):
    db.execute(T)
    use_threads(db, threads)
    before = holdings(db)
    assert db.attempt(from_program(command.format(db.file(gzip.compress(DATA))))).error
    assert_clean(db, before)


def test_threads_that_cannot_be_started(db):
    db.execute(T)
    use_threads(db, 3)
    db.execute(f"COPY t TO PROGRAM 'prlimit --pid {db.pid} --nproc=1:'")
    for data in (DATA, gzip.compress(DATA)):
        assert db.load("t", data, "FORMAT simd_csv", via="file").rows == \
            db.load("t", DATA, "FORMAT csv").rows
        assert db.last_copy().threads == 1


@with_threads
def test_savepoints(db, threads):
    db.execute(T)
    use_threads(db, threads)
    before = holdings(db)
    db.execute("BEGIN")
    for start, tail, ending in ((1, b"", "RELEASE"), (3001, b"", "ROLLBACK TO"),
                                (6001, b"x,y\n", "ROLLBACK TO"), (9001, b"", "RELEASE")):
        db.execute("SAVEPOINT s")
        outcome = db.copy_from("t", pairs(3000, start) + tail, "FORMAT simd_csv", via="file")
        assert bool(outcome.error) == bool(tail)
        db.execute(f"{ending} s")
    db.execute("COMMIT")
    assert db.rows("DELETE FROM t RETURNING a") == \
        [(a,) for a in (*range(1, 3001), *range(9001, 12001))]
    assert_clean(db, before)


def test_error_in_a_nested_copy_joins_the_threads_of_both(db):
    inner = f"COPY u FROM '{db.file(DATA + b'x,y')}' (FORMAT simd_csv);"
    db.execute(T + "CREATE TABLE u (LIKE t);"
               + function("f", f"IF NEW.a = 2000 THEN {inner} END IF; RETURN NEW;")
               + trigger("BEFORE", "f"))
    use_threads(db, 3)
    before = holdings(db)
    context = db.copy_from("t", DATA, "FORMAT simd_csv", via="file").error.context.splitlines()
    assert (context[0], context[-1]) == \
        ('COPY u, line 3001, column a: "x"', 'COPY t, line 2000: "2000,v2000"')
    db.execute("DROP FUNCTION f CASCADE")
    assert_clean(db, before)


def test_eight_concurrent_loads(db, connect):
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b text UNIQUE)")
    loads = []
    for n in range(8):
        session = connect()
        use_threads(session, 1 + n % 3)
        data = b"".join(pairs(1, a) for a in range(n, 32000, 8)) + (b"x,y\n" if n == 5 else b"")
        loads.append(in_background(session.copy_from, "t", gzip.compress(data) if n % 2 else data,
                                   "FORMAT simd_csv", via="file"))
    assert [load.result().count for load in loads] == [4000] * 5 + [None] + [4000] * 2
    assert db.rows("TABLE t ORDER BY a") == [(a, f"v{a}") for a in range(32000) if a % 8 != 5]
    amcheck(db)


@pytest.mark.parametrize("scan", ["enable_seqscan", "enable_indexscan"])
@pytest.mark.parametrize("options", ["", ", on_conflict nothing"])
def test_serializable_sees_write_skew(db, connect, scan, options):
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b text); INSERT INTO t VALUES (0)")
    sessions = (db, connect())
    for session in sessions:
        session.execute("SET enable_seqscan = off; SET enable_indexscan = off;"
                        f"SET enable_bitmapscan = off; SET {scan} = on")
        session.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT * FROM t WHERE a > 0")
    outcomes = [session.copy_from("t", pairs(5, 1 + 5 * n), "FORMAT simd_csv" + options)
                for n, session in enumerate(sessions)]
    outcomes += [session.attempt("COMMIT") for session in sessions]
    assert [outcome.error.sqlstate for outcome in outcomes if outcome.error] == ["40001"]
    assert db.value("SELECT count(*) FROM t") == 6


@pytest.mark.parametrize("count, threads", [
    (1000, 1), (200, 2), pytest.param(10000, 1, marks=pytest.mark.once)])
def test_many_small_and_failing_loads(db, count, threads):
    db.execute(TRIGGERS + "CREATE TABLE t (a int, b text); CREATE TABLE u (LIKE t);"
               + trigger("BEFORE", "pass", "u") + "SET synchronous_commit = off")
    db.set("simdcopy.parallel", threads)
    db.set("simdcopy.debug_chunk_size", 8 if threads > 1 else 0)
    good = pairs(30)
    inputs = [good, good + b"x,y\n", good + b'1,"open', good + b"1,\xff\n", gzip.compress(good),
              gzip.compress(good)[:-3], good.decode().encode("utf-16")]
    statements = [f"COPY {table} FROM '{db.file(data)}' (FORMAT simd_csv{options})"
                  for data in inputs for table, options in (
                      ("t", ""), ("u", ""), ("t", ", rejects_table r, LOG_VERBOSITY silent"))]

    def run(times):
        failures = sum(bool(db.attempt(statements[i % len(statements)]).error)
                       for i in range(times))
        assert times // 3 < failures < times * 2 // 3
        return db.value("SELECT sum(used_bytes) FROM pg_backend_memory_contexts"), private_kb(db)

    before = holdings(db)
    run(100)
    warm, after = run(100), run(count)
    assert after[0] - warm[0] < 8 * count + 16384
    if not KEEPS_FREED_MEMORY:
        assert after[1] - warm[1] < 1024
    assert db.last_copy().threads == threads
    wait_for(lambda: holdings(db) == before, 5)


@pytest.mark.once
@with_threads
@pytest.mark.parametrize("options", ["", ", rejects_table r"])
@pytest.mark.parametrize("endless", [
    "yes x | tr -d '\\n'", "printf '1,\"'; yes",
    "printf '1,\"' | gzip; yes | head -c 9000000 | gzip"], ids=range(3))
def test_max_line_size_stops_an_endless_line(db, threads, options, endless):
    db.execute(T + "SET simdcopy.max_line_size = '100kB'")
    use_threads(db, threads)
    path, before = db.file(gzip.compress(DATA) if "gzip" in endless else DATA), holdings(db)
    error = db.attempt(from_program(f"cat {path}; {endless}", options)).error
    assert (error.sqlstate, error.detail) == ("54000", "It begins at line 3001.")
    assert "simdcopy.max_line_size" in error.message and error.hint
    assert_clean(db, before)


@pytest.mark.parametrize("chunk", [0, 16])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b""])
def test_max_line_size_is_exact(db, chunk, ending):
    db.execute(T + f"SET simdcopy.max_line_size = 100; SET simdcopy.debug_chunk_size = {chunk}")
    line = b"1," + b"x" * 98 + ending
    assert db.copy_from("t", line, "FORMAT simd_csv").count == 1
    assert db.copy_from("t", b"1" + line, "FORMAT simd_csv").error.sqlstate == "54000"


@pytest.mark.large
@with_threads
def test_500_megabyte_value(db, threads):
    db.execute("CREATE UNLOGGED TABLE t (a int, b text);"
               "ALTER TABLE t ALTER b SET STORAGE EXTERNAL")
    db.set("simdcopy.parallel", threads)
    before, peak, size = holdings(db), private_kb(db, peak=True), 500 * 2**20
    command = ("yes 1,a | head -n 500000; printf '2,\"';"
               f" yes 'abcde\"\"f' | head -c {size // 8 * 9}; printf '\"\\n3,c\\n'")
    assert db.attempt(from_program(command)).count == 500002
    assert db.last_copy().threads == threads
    assert private_kb(db, peak=True) - peak < 8 * size // 1024
    assert private_kb(db) < 64 * 1024
    assert db.value("SELECT md5(b) FROM t WHERE a = 2") == \
        hashlib.md5(b'abcde"f\n' * (size // 8)).hexdigest()
    db.execute("TRUNCATE t")
    assert_clean(db, before)


@pytest.mark.large
@with_threads
def test_stream_over_4_gigabytes(db, threads):
    db.execute(T)
    db.set("simdcopy.parallel", threads)
    count, peak = 4_400_000, private_kb(db, peak=True)
    command = f"yes 0,{'x' * 997} | head -n {count}; echo x,bad; echo 1,last"
    outcome = db.attempt(from_program(command, ", rejects_table r") + " WHERE a > 0")
    report = db.last_copy()
    assert (outcome.count, report.skipped, report.bytes) == (1, count, count * 1000 + 13)
    assert db.rows("SELECT a, b, line FROM t, r") == [(1, "last", count + 1)]
    assert private_kb(db) < 64 * 1024
    if threads == 1:  # each thread reserves address space that it never uses
        assert private_kb(db, peak=True) - peak < 64 * 1024
