"""A server path with wildcards."""

import gzip

import pytest

from harness.tables import (BEFORE, TRIGGERS, function, in_background, pairs, private_kb, trigger,
                            wait_until_blocked)

T = "CREATE TABLE t (a int UNIQUE, b text DEFAULT 'none');"


@pytest.fixture
def feed(db, server_dir):
    """feed({name: bytes}) writes files; feed.load(pattern, options) loads some."""
    def write(files):
        for name, data in files.items():
            (server_dir / name).write_bytes(data)

    def load(pattern, options="", session=db):
        return session.attempt(f"COPY t FROM '{server_dir}/{pattern}' (FORMAT simd_csv"
                               + (f", {options})" if options else ")"))

    db.execute(TRIGGERS + T)
    write.load = load
    return write


@pytest.mark.parametrize("force", ["", BEFORE], ids=["batch", "core"])
def test_each_file_stands_alone(db, feed, server_dir, force):
    db.execute(force or "SELECT")
    files = {"B.csv": gzip.compress(b"\xef\xbb\xbfb;a\r\nx;1\r\n"), "a2.csv": b"a\n2",
             "a10.csv": "\ufeffA|extra|B\n3|?|é\n".encode("utf-16-le"), "empty.csv": b""}
    feed({**files, "other.txt": b"junk"})
    (server_dir / "directory.csv").mkdir()
    assert feed.load("*.csv", "match_by 'name', DELIMITER 'auto'").count == 3
    assert db.rows("TABLE t") == [(1, "x"), (2, "none"), (3, "é")]
    assert db.last_copy().bytes == sum(map(len, files.values()))


@pytest.mark.parametrize("pattern, expected", [
    ("f?", [1, 2, 3]), ("f[13]", [1, 3]), ("f[!1]", [2, 3]), ("g[1]", [4]), ("*1", [1, 5])])
def test_patterns(db, feed, pattern, expected):
    feed({name: b"%d,\n" % n for n, name in enumerate(["f1", "f2", "f3", "g[1]", "g1", ".h1"], 1)})
    assert feed.load(pattern).error is None
    assert db.rows("SELECT a FROM t") == [(a,) for a in expected]


def test_numbers_in_names_order_as_numbers(db, feed):
    names = ["p", "p-0", "p-01", "p-1", "p-1.2", "p-1.10", "p-002", "p-9", "p-10", "p-10b",
             "p-" + "9" * 30, "p-1" + "0" * 30, "p-a", "q-1"]
    feed({name: b"%d,\n" % n for n, name in enumerate(names)})
    assert feed.load("*").count == len(names)
    assert db.rows("SELECT a FROM t") == [(n,) for n in range(len(names))]


@pytest.mark.parametrize("twin", ["symlink", "hardlink", "gzip", "directory"])
def test_file_that_matches_twice(db, feed, server_dir, twin):
    (server_dir / "d").mkdir()
    feed({"d/a.csv": b",x\n", "d/a.csv.b": b",y\n"})
    assert feed.load("*/*").count == 2
    if twin == "gzip":
        feed({"d/a.csv.gz": gzip.compress(b",x\n")})
    elif twin == "directory":
        (server_dir / "latest").symlink_to("d")
    else:
        getattr(server_dir / "d/z.csv", f"{twin}_to")(server_dir / "d/a.csv")
    error = feed.load("*/*").error
    assert error.sqlstate == "58P02" and error.message.count(f'"{server_dir}/') == 2


@pytest.mark.parametrize("name, content", [
    ("f.gz", b""), ("f.gz", b"\x1f"), ("f.ZST", b""), ("f.lz4", b"\x04\x22"), ("f.zip", b"")])
def test_stub_of_a_compressed_file(db, feed, name, content):
    feed({"f0": b"1,a\n", name: content})
    for pattern in ("f*", name):
        error = feed.load(pattern).error
        assert error.sqlstate == "22P04" and f'{name}" is ' in error.message
    feed({name: b"2,not compressed after all\n"})
    assert feed.load("f*").count == 2


@pytest.mark.parametrize("first, second", [
    (b"a,b\n", b"b,a\n"), (b"a,b\n", b"7,8\n"), (b"7,8\n", b"a,b\n"), (b"a,b\n", b"ab,\n")])
def test_headers_must_agree(db, feed, server_dir, first, second):
    feed({"f0": b"", "f1": first + b"1,2\n", "f2": first, "f3": second + b"3,4\n"})
    error = feed.load("f*", "HEADER").error
    assert error.sqlstate == "22P04" and "match_by" in error.hint
    assert f'"{server_dir}/f2"' in error.message and f'"{server_dir}/f3"' in error.message
    assert feed.load("f*", "HEADER, match_by 'position'").count == 2


def test_headers_may_be_saved_in_other_ways(db, feed):
    feed({"f1": b"Monday\nid,first_name\n1,x\n",
          "f2": b'\xef\xbb\xbfTuesday\r\n"ID", "First Name"\r\n2,y\r\n'})
    assert feed.load("f*", "HEADER 2").count == 2


def test_messages_about_a_header_name_its_file(db, feed, server_dir):
    feed({"f1": b"a,b\n1,x\n", "f2": b"a,c\n2,y\n", "g": b"d\n"})
    notices = feed.load("f*", "match_by name").notices
    assert len(notices) == 2 and all(f'"{server_dir}/f2"' in each.message for each in notices)
    db.execute("TRUNCATE t")
    for pattern, options, name in [("f*", "match_by name, require_columns", "f2"),
                                   ("f*", "HEADER match", "f2"), ("g*", "match_by name", "g")]:
        assert f'"{server_dir}/{name}"' in feed.load(pattern, options).error.message


def test_no_match(db, feed, server_dir):
    feed({"f1": b"1,a\n"})
    for pattern in ("*.csv", "missing/*"):
        error = feed.load(pattern).error
        assert error.sqlstate == "58P01" and error.message.startswith("no file matches")
    assert feed.load("f*", "strict").error == \
        db.attempt(f"COPY t FROM '{server_dir}/f*' (FORMAT csv)").error


def test_what_cannot_be_read_is_not_passed_over(db, feed, server_dir):
    for name in ("d1", "d2"):
        (server_dir / name).mkdir()
    feed({"d1/f": b"1,a\n", "d2/f": b"2,b\n", "d1/g": b"3,c\n"})
    (server_dir / "d1/g").chmod(0)
    assert feed.load("d1/*").error.sqlstate == "42501"
    (server_dir / "d2").chmod(0)
    for pattern in ("d?/f*", "d?/f", "*/f"):
        assert feed.load(pattern).error.sqlstate == "42501"
    (server_dir / "d2").chmod(0o444)
    assert feed.load("*/f").error.sqlstate == "42501"
    (server_dir / "d2").chmod(0o755)
    assert db.rows("TABLE t") == []


@pytest.mark.parametrize("force", ["", BEFORE], ids=["batch", "core"])
@pytest.mark.parametrize("bad, sqlstate, line", [
    (b"3,c\nx,d\n", "22P02", 2), (b"3,c\n4,c\n1,d\n", "23505", 3), (b"3,\xff\n", "22021", 1),
    (gzip.compress(b"3,c\n")[:-4], "22P04", 2)], ids=["value", "duplicate", "encoding", "gzip"])
def test_errors_name_the_file(db, feed, server_dir, force, bad, sqlstate, line):
    db.execute(force or "SELECT")
    feed({"f1": pairs(2), "f2": bad, "f3": pairs(2, 10)})
    error = feed.load("f*").error
    assert error.sqlstate == sqlstate
    assert error.context.startswith(f'COPY t, file "{server_dir}/f2", line {line}')
    assert db.rows("TABLE t") == []


def test_rejects_say_which_file(db, feed, server_dir):
    feed({"f1": b"1,a\nx,b\n", "f2": b"y,c\n2,d\n"})
    assert feed.load("f*", "rejects_table r, REJECT_LIMIT 1").error.sqlstate == "22P02"
    assert feed.load("f*", "rejects_table r").count == 2
    assert db.rows("SELECT file, line, raw, rejected_at > now() - interval '1 hour' FROM r") == \
        [(f"{server_dir}/f1", 2, b"x,b", True), (f"{server_dir}/f2", 1, b"y,c", True)]


def test_first_releases_rejects_table_is_left_as_it_is(db, feed):
    feed({"f1": b"x,b\n"})
    db.execute("CREATE TABLE r (line bigint, column_name text, sqlstate text, message text,"
               " raw bytea, file text DEFAULT 'mine')")
    assert feed.load("f*", "rejects_table r").count == 0
    assert db.rows("SELECT line, raw, file FROM r") == [(1, b"x,b", "mine")]


def test_each_header_is_checked_for_privileges(db, connect, feed):
    role = db.value("SELECT current_schema()") + "_user"
    db.execute(f"CREATE ROLE {role} LOGIN; GRANT INSERT (a) ON t TO {role}")
    user = connect(user=role)
    feed({"f1": b"a\n1\n", "f2": b"a,b\n2,x\n"})
    assert feed.load("f[1]", "match_by name", user).error.sqlstate == "42501"
    db.execute(f"GRANT pg_read_server_files TO {role}")
    assert feed.load("f*", "match_by name", user).error.sqlstate == "42501"
    assert db.rows("TABLE t") == []
    assert feed.load("f[1]", "match_by name", user).count == 1


def test_progress_covers_all_files(db, connect, feed, server_dir):
    db.execute(function("f", "PERFORM pg_advisory_xact_lock(NEW.a); RETURN NEW;")
               + trigger("BEFORE", "f"))
    feed({"f1": b"1,a\n", "f2": b"2,bb\n", "f3": b"3,ccc\n"})
    observer = connect()
    observer.execute("SELECT pg_advisory_lock(2)")
    load = in_background(db.attempt, f"COPY t FROM '{server_dir}/f*' (FORMAT simd_csv)")
    wait_until_blocked(observer, db)
    assert observer.rows("SELECT bytes_processed, bytes_total, tuples_processed"
                         " FROM pg_stat_progress_copy WHERE pid = %s", (db.pid,)) == [(9, 15, 1)]
    observer.execute("SELECT pg_advisory_unlock(2)")
    assert load.result().count == 3


def test_threads(db, feed):
    db.set("simdcopy.debug_chunk_size", 500)
    feed({f"f{n}": pairs(2000, 2000 * n) for n in range(3)})
    assert feed.load("f*", "parallel 3").count == 6000
    assert db.last_copy().threads == 3
    assert db.rows("TABLE t") == [(i, f"v{i}") for i in range(6000)]


@pytest.mark.once
def test_memory_is_flat(db, feed):
    feed({f"f{n:05}": gzip.compress(b"a,b\n%d,x\n" % n if n % 2 else b"b,a\nx,%d\n" % n)
          for n in range(10000)})
    options = "match_by name, transform 'b = _file', LOG_VERBOSITY silent"
    assert feed.load("f000*", options).count == 100
    before = private_kb(db, peak=True)
    db.execute("TRUNCATE t")
    assert feed.load("f*", options).count == 10000
    assert db.cluster.server.env or private_kb(db, peak=True) - before < 16000
