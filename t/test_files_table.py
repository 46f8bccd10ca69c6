"""files_table: a statement that can run every night."""

import gzip
import os

import pytest

from harness.tables import (TRIGGERS, function, in_background, pairs, trigger,
                            wait_until_blocked)

COUNTS = "SELECT substring(path FROM '[^/]*$'), rows, updated, rejected, skipped FROM f ORDER BY 1"


@pytest.fixture
def feed(db, server_dir):
    """feed({name: bytes}) writes files; feed.load(options) loads them."""
    def write(files):
        for name, data in files.items():
            (server_dir / name).write_bytes(data)

    def statement(options="", table="t", pattern="*", format="simd_csv"):
        return (f"COPY {table} FROM '{server_dir}/{pattern}' (FORMAT {format}, files_table f"
                + (f", {options})" if options else ")"))

    def load(options="", session=db, **rest):
        return session.attempt(statement(options, **rest))

    db.execute(TRIGGERS + "CREATE TABLE t (a int PRIMARY KEY, b text)")
    write.load, write.statement = load, statement
    return write


def test_each_file_loads_once(db, feed, server_dir):
    assert feed.load().count == 0
    feed({"1": pairs(2), "2": pairs(3, 10), "empty": b""})
    assert [feed.load().count, feed.load().count] == [5, 0]
    feed({"3": pairs(1, 20)})
    assert feed.load().count == 1 and db.last_copy().bytes == len(pairs(1, 20))
    assert db.rows(COUNTS) == [("1", 2, 0, 0, 0), ("2", 3, 0, 0, 0), ("3", 1, 0, 0, 0),
                               ("empty", 0, 0, 0, 0)]
    status = (server_dir / "3").stat()
    assert db.rows("""SELECT target::text, size, (extract(epoch FROM modified_at) * 1e6)::bigint,
                             loaded_at BETWEEN now() - interval '1 hour' AND now()
                      FROM f WHERE path = %s""", (os.path.realpath(server_dir / "3"),)) == [
        ("t", status.st_size, status.st_mtime_ns // 1000, True)]

    db.execute("CREATE TABLE other (LIKE t); ALTER TABLE t RENAME TO renamed")
    assert [feed.load(table="other").count, feed.load(table="renamed").count] == [6, 0]


def test_failure_records_nothing(db, feed):
    feed({"1": pairs(2), "2": b"x,y\n"})
    assert feed.load(pattern="1").count == 2
    feed({"0": pairs(1, 5)})
    assert feed.load().error.sqlstate == "22P02"
    feed({"2": pairs(1, 9)})
    with db.conn.transaction(force_rollback=True):
        assert feed.load().count == 2
    assert feed.load().count == 2


@pytest.mark.parametrize("format, options", [
    ("simd_csv", "HEADER match"),
    ("simd_csv", "match_by name, require_columns, on_conflict update"),
    ("simd_csv", "compression gzip, DELIMITER 'auto', rejects_table r, parallel 2"),
    ("simd_text", "transform 'b = _file'"), ("simd_jsonl", "on_conflict update"),
    ("simd_binary", "")])
def test_nothing_new_is_an_empty_load(db, feed, format, options):
    db.execute(trigger("AFTER", "tell", each="STATEMENT"))
    outcome = feed.load(options, format=format)
    assert (outcome.error, outcome.count, len(outcome.notices)) == (None, 0, 1)


@pytest.mark.parametrize("change", ["size", "time"])
def test_changed_file(db, feed, server_dir, change):
    feed({"1": b"1,a\n"})
    feed.load()
    then = (server_dir / "1").stat().st_mtime_ns
    feed({"1": b"1,bb\n" if change == "size" else b"1,b\n"})
    os.utime(server_dir / "1", ns=(then, then + 1000 * (change == "time")))
    error = feed.load().error
    assert error.sqlstate == "55000" and "on_conflict" in error.hint
    assert [feed.load("on_conflict update").count, feed.load().count] == [1, 0]
    assert db.rows(COUNTS) == [("1", 1, 1, 0, 0)]


def test_file_under_another_name_is_known(db, feed, server_dir):
    feed({"a.csv": pairs(2)})
    feed.load()
    (server_dir / "latest").symlink_to("a.csv")
    assert feed.load(pattern="latest").count == feed.load(pattern="./a*").count == 0

    then = (server_dir / "a.csv").stat().st_mtime_ns
    feed({"a.csv.gz": gzip.compress(pairs(2))})
    os.utime(server_dir / "a.csv.gz", ns=(then, then))
    (server_dir / "a.csv").unlink()
    assert feed.load(pattern="a*").count == 0


@pytest.mark.parametrize("name", ["1", "2"], ids=["being read", "yet to be read"])
def test_file_that_changes_during_the_load(db, connect, feed, server_dir, name):
    db.execute(function("wait", "PERFORM pg_advisory_xact_lock(1); RETURN NEW;")
               + trigger("BEFORE", "wait"))
    feed({"1": pairs(2), "2": pairs(2, 10)})
    other = connect()
    other.execute("SELECT pg_advisory_lock(1)")
    load = in_background(db.attempt, feed.statement())
    wait_until_blocked(other, db)
    with open(server_dir / name, "ab") as file:
        file.write(b"99,late\n")
    other.execute("SELECT pg_advisory_unlock(1)")
    assert load.result().error[:2] == (
        "55006", f'file "{server_dir}/{name}" changed while it was being loaded')
    assert feed.load().count == 5


@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("ending, count", [("COMMIT", 0), ("ROLLBACK", 2)])
def test_two_loads_at_once(db, connect, feed, level, exists, ending, count):
    db.execute("ALTER TABLE t DROP CONSTRAINT t_pkey")
    if exists:
        feed.load()
    feed({"1": pairs(2)})
    other = connect()
    other.execute(f"BEGIN ISOLATION LEVEL {level}; SELECT")
    db.execute("BEGIN")
    assert feed.load().count == 2
    load = in_background(other.attempt, feed.statement())
    wait_until_blocked(connect(), other)
    db.execute(ending)
    assert load.result().count == count
    other.execute("COMMIT")
    assert db.value("SELECT count(*) FROM t") == 2


@pytest.mark.parametrize("setup", [
    "SELECT", trigger("BEFORE", "tell"),
    "DROP TABLE t; CREATE TABLE t (a int PRIMARY KEY, b text) PARTITION BY LIST (a);"
    "CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE t2 PARTITION OF t DEFAULT"],
    ids=["batch", "row", "partitioned"])
def test_counts_are_each_files_own(db, feed, setup):
    db.execute(setup)
    feed({"1": b"1,a\n2,b\nx,c\n", "2": b"1,new\n\n2,b\n3,c\n9,no\n", "3": b"y,d\nz,e\n1,last\n"})
    assert feed.load("on_conflict update, rejects_table r) WHERE (a < 9").count == 5
    assert db.rows(COUNTS) == [("1", 2, 0, 1, 0), ("2", 2, 1, 0, 3), ("3", 1, 1, 2, 0)]


def test_counts_of_a_view(db, feed):
    db.execute("CREATE VIEW v AS TABLE t;"
               + trigger("INSTEAD OF", "pass", "v"))
    for files in ({"1": pairs(1), "2": pairs(2)}, {"3": pairs(3, 98)},
                  {"4": pairs(3, 98), "5": pairs(1)}):
        feed(files)
        assert feed.load("HEADER false) WHERE (a < 100", table="v").error is None
    assert db.rows(COUNTS) == [("1", 1, 0, 0, 0), ("2", 2, 0, 0, 0), ("3", 2, 0, 0, 1),
                               ("4", None, None, 0, None), ("5", None, None, 0, None)]


def test_header_must_agree_with_an_earlier_nights(db, feed, server_dir):
    feed({"1": b"a,b\n1,2\n"})
    assert feed.load("HEADER").count == 1
    (server_dir / "1").unlink()
    feed({"2": b"b,a\n4,3\n"})
    for pattern in ("*", "2"):
        error = feed.load("HEADER", pattern=pattern).error
        assert error.sqlstate == "22P04" and error.message.endswith('/1"')
    assert feed.load("HEADER, match_by position").count == 1
    feed({"3": b"B,A\r\n5,6\r\n"})
    assert feed.load("HEADER").count == 1


def test_with_create_table(db, feed):
    feed({"1": b"x,y\n1,2\n", "2": b"x,y\n3,4\n"})
    assert feed.load("create_table", table="fresh").count == 2
    assert feed.load("HEADER", table="fresh").count == 0


def test_refusals(db, feed, server_dir):
    os.mkfifo(server_dir / "pipe")
    for via in ("stdin", "program"):
        assert db.copy_from("t", b"", "FORMAT simd_csv, files_table f", via=via).error[0] == "0A000"
    assert feed.load().error.sqlstate == "0A000"
    assert feed.load(pattern="missing").error.sqlstate == "58P01"
    assert db.copy_from("t", b"", "FORMAT simd_csv, files_table t", via="file").error[0] == "22023"
    assert db.attempt("SELECT simdcopy_read(NULL::t, ''::bytea, 'files_table f')").error[0] == \
        "0A000"


def test_odd_names_stay_text(db, feed):
    feed({"'); DROP TABLE t; --": pairs(1), os.fsdecode(b"caf\xe9"): pairs(1, 2)})
    assert [feed.load().count, feed.load().count] == [2, 0]


def test_tables_that_we_create_are_their_owners_alone(db, connect, feed):
    schema = db.value("SELECT current_schema()")
    db.execute(f"""CREATE ROLE {schema}_a LOGIN IN ROLE pg_read_server_files;
                   CREATE ROLE "{schema} b" LOGIN IN ROLE pg_read_server_files;
                   GRANT INSERT ON t TO PUBLIC;
                   ALTER DEFAULT PRIVILEGES FOR ROLE {schema}_a GRANT SELECT ON TABLES TO PUBLIC;
                   ALTER DEFAULT PRIVILEGES FOR ROLE {schema}_a
                       GRANT ALL ON TABLES TO "{schema} b" WITH GRANT OPTION""")
    owner, other = connect(user=f"{schema}_a"), connect(user=f"{schema} b")
    feed({"1": b"1,a\nx,secret\n"})
    assert feed.load("rejects_table r", owner).count == 1
    for table in ("f", "r"):
        assert len(owner.rows(f"TABLE {table}")) == 1
        assert other.attempt(f"TABLE {table}").error.sqlstate == "42501"
    assert feed.load("", other).error.sqlstate == "42501"
