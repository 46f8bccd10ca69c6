"""The option file_size, which cuts an export into numbered files."""

import gzip
import subprocess

import pytest

from harness.session import literal

KB = 1024


@pytest.fixture
def db(db):
    db.execute("CREATE TABLE t AS SELECT g a, md5(g::text) || E'\\n' b "
               "FROM generate_series(1, 2000) g")
    return db


def export(db, pattern, options, source="t"):
    return db.attempt(f"COPY {source} TO {literal(pattern)} ({options})")


def contents(directory):
    return {path.name: path.read_bytes() for path in sorted(directory.iterdir())}


def assert_loads_back(db, pattern, options):
    db.execute(f"CREATE TABLE back (LIKE t); COPY back FROM {literal(pattern)} ({options})")
    assert db.rows("TABLE back") == db.rows("TABLE t")


@pytest.mark.parametrize("source", ["t", "(TABLE t)"])
@pytest.mark.parametrize("format, start", [
    ("simd_csv, header", b"a,b\n"), ("simd_text", b""), ("simd_jsonl", b'{"a":'),
    ("simd_binary", b"PGCOPY")])
def test_files_are_whole_and_load_back(db, server_dir, format, start, source):
    pattern = server_dir / "t-*.data"
    assert export(db, pattern, f"FORMAT {format}, file_size '16kB'", source).count == 2000
    files = contents(server_dir)
    assert list(files) == [f"t-{n:04}.data" for n in range(1, len(files) + 1)]
    assert all(data.startswith(start) for data in files.values())
    assert len(files) > 3 and all(0 <= len(data) - 16 * KB < 99 for data in [*files.values()][:-1])
    assert db.last_copy().bytes == sum(map(len, files.values()))
    assert_loads_back(db, pattern, f"FORMAT {format}")


@pytest.mark.parametrize("ending, tool", [("gz", "gzip"), ("zst", "zstd"), ("lz4", "lz4")])
def test_each_has_its_own_frame(db, server_dir, ending, tool):
    db.execute("INSERT INTO t SELECT g, md5(g::text) FROM generate_series(1, 30000) g")
    export(db, server_dir / f"*.{ending}", "FORMAT simd_csv, header, bom, file_size '200kB'")
    files = [*contents(server_dir).values()]
    texts = [subprocess.run([tool, "-dc"], input=data, capture_output=True, check=True).stdout
             for data in files]
    head = b"\xef\xbb\xbfa,b\n"
    assert len(files) > 2 and all(200 * KB <= len(data) < 300 * KB for data in files[:-1])
    assert all(text.startswith(head) for text in texts)
    assert b"".join(text[len(head):] for text in texts) == db.copy_to("t", "FORMAT csv").data


@pytest.mark.once
@pytest.mark.parametrize("ending", ["", ".gz", pytest.param(".zst", marks=pytest.mark.large)])
def test_pages_and_threads(db, server_dir, ending):
    db.execute("INSERT INTO t SELECT g, sha512(g::text::bytea) FROM generate_series(1, 70000) g")
    pattern = server_dir / f"*{ending}"
    export(db, pattern, "FORMAT simd_csv, header, file_size '2MB', parallel 2")
    sizes = [len(data) / KB for data in contents(server_dir).values()]
    assert len(sizes) > 2 and all(2048 <= size < 2560 for size in sizes[:-1])
    assert db.last_copy().threads == (1 if ending == ".zst" else 2)
    assert_loads_back(db, pattern, "FORMAT simd_csv, header")


def test_long_values_of_one_page(db, server_dir):
    db.execute("TRUNCATE t; ALTER TABLE t ALTER b SET STORAGE EXTERNAL;"
               "INSERT INTO t SELECT g, repeat('x', 400000) FROM generate_series(1, 9) g")
    export(db, server_dir / "*", "FORMAT simd_csv, file_size '1MB'")
    assert [data.count(b"\n") for data in contents(server_dir).values()] == [3, 3, 3]


def test_no_rows_and_one_row_each(db, server_dir):
    options = "FORMAT simd_csv, header, file_size 1"
    export(db, server_dir / "*1", options, "(SELECT 1 a WHERE false)")
    assert contents(server_dir) == {"00011": b"a\n"}
    export(db, server_dir / "*1", options, "(SELECT generate_series(1, 2) a)")
    assert contents(server_dir) == {"00011": b"a\n1\n", "00021": b"a\n2\n"}


def test_partitions_of_another_shape(db, server_dir):
    db.execute("CREATE TABLE p (a int, b text) PARTITION BY LIST (a);"
               "CREATE TABLE p1 (b text, a int); ALTER TABLE p ATTACH PARTITION p1 DEFAULT;"
               "INSERT INTO p VALUES (1, 'x'), (2, 'y')")
    export(db, server_dir / "*.gz", "FORMAT simd_csv, header, force_quote (b), file_size 1", "p")
    assert [*map(gzip.decompress, contents(server_dir).values())] == [
        b'a,b\n1,"x"\n', b'a,b\n2,"y"\n']


@pytest.mark.parametrize("more", ["", ", strict"])
def test_failure_changes_nothing(db, server_dir, more):
    options = f"FORMAT simd_csv, file_size '40kB'{more}"
    export(db, server_dir / "*", options)
    before = contents(server_dir)
    failing = "(SELECT 1 / (2000 - a), b, b FROM t)"
    assert export(db, server_dir / "*", options, failing).error.sqlstate == "22012"
    assert contents(server_dir) == before and len(before) == 2


@pytest.mark.parametrize("stranger", ["t-old", "t-1", "t-00001", "t-0003", "t-"])
def test_other_files_that_match(db, server_dir, stranger):
    (server_dir / "unrelated").write_bytes(b"")
    for _ in range(2):
        assert export(db, server_dir / "t-*", "FORMAT simd_csv, file_size '40kB'").count == 2000
    (server_dir / stranger).write_bytes(b"")
    before = contents(server_dir)
    error = export(db, server_dir / "t-*", "FORMAT simd_csv, header, file_size '40kB'").error
    assert error.sqlstate == "58P02" and f'{stranger}" matches' in error.message
    assert contents(server_dir) == before


@pytest.mark.parametrize("target, size", [
    ("STDOUT", "1"), ("PROGRAM 'cat > {}/*'", "1"), ("'{}/plain'", "1"), ("'{}/*-*'", "1"),
    ("'{}/*/a'", "1"), ("'{}/?-*'", "1"), ("'{}/*'", "0"), ("'{}/*'", "'-1MB'"),
    ("'{}/*'", "'big'"), ("'{}/*'", "'Infinity'")])
def test_refused(db, server_dir, target, size):
    statement = f"COPY t TO {target.format(server_dir)} (FORMAT simd_csv, file_size {size})"
    error = db.attempt(statement).error
    assert error.sqlstate == "22023" and "file_size" in error.message and error.hint
    assert contents(server_dir) == {}


def test_needs_the_right_to_write_files(db, connect, server_dir):
    role = db.value("SELECT current_schema()") + "_role"
    db.execute(f"CREATE ROLE {role} LOGIN; GRANT SELECT ON t TO {role}")
    user, options = connect(user=role), "FORMAT simd_csv, file_size '40kB'"
    assert export(user, server_dir / "*", options).error.sqlstate == "42501"
    db.execute(f"GRANT pg_write_server_files TO {role}")
    assert export(user, server_dir / "*", options).count == 2000
