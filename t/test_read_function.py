"""simdcopy_read(), and the upgrade that brings it."""

import gzip

import psycopg
import pytest

from harness.tables import lines

T = "CREATE TABLE t (a int, gone int, b varchar(3), c numeric(5,2)); ALTER TABLE t DROP gone;"


def read(db, data, options="format simd_csv", type="t"):
    return db.rows(f"SELECT * FROM simdcopy_read(NULL::{type}, %s, %s)", (data, options))


def failure(db, *arguments, **keywords):
    with pytest.raises(psycopg.Error) as caught:
        read(db, *arguments, **keywords)
    return caught.value.diag


@pytest.mark.parametrize("options", ["", ", parallel 3", ", force_null (b)", ", header"])
def test_gives_the_rows_that_copy_loads(db, options):
    db.execute(T + "SET simdcopy.debug_chunk_size = 300")
    data = lines((i, ['""', "x", None][i % 3], i / 8) for i in range(2000))
    db.copy_from("t", data, "FORMAT csv" + options.replace(", parallel 3", ""))
    for source in (data, gzip.compress(data), str(db.file(data))):
        assert read(db, source, "format simd_csv" + options) == db.rows("TABLE t")
        report = db.last_copy()
        assert (report.slow_values, report.threads) == (0, 3 if "parallel" in options else 1)


def test_bad_rows(db):
    db.execute(T)
    error = failure(db, b"1,a,1\n2,long,1\n")
    assert (error.sqlstate, error.context) == ("22001", 'COPY t, line 2, column b: "long"')
    assert "DELIMITER ';'" in failure(db, b"1;a;1\n").message_hint
    assert read(db, b"1,a,\nx,b,\n", "format csv, rejects_table r") == [(1, "a", None)]
    assert db.rows("SELECT a, b FROM r, simdcopy_read(NULL::t, overlay(raw PLACING '2' FROM 1),"
                   " 'format csv')") == [(2, "b")]


@pytest.mark.parametrize("options, type, sqlstate", [
    ("format nonsense", "t", "22023"), ("nonsense", "t", "42601"), ("bom", "t", "22023"),
    ("on_conflict nothing", "t", "0A000"), ("freeze", "t", "0A000"),
    ("format csv, quote E'\\n'", "t", "0A000"), ("format csv, force_null (z)", "t", "42703"),
    ("header) WHERE (true", "t", "42601"), ("header); DROP TABLE t; SELECT (1", "t", "42601"),
    ("", "int", "42804")])
def test_refusals(db, options, type, sqlstate):
    db.execute(T)
    assert failure(db, b"", options, type).sqlstate == sqlstate
    assert db.rows("TABLE t") == []


def test_only_a_path_needs_rights(db, connect):
    role = db.value("SELECT current_schema()") + "_user"
    db.execute(T + f"CREATE ROLE {role} LOGIN")
    user, path = connect(user=role), str(db.file(b"1,a,\n"))
    assert read(user, b"1,a,\n") == [(1, "a", None)]
    for name in (path, path + "*", "/no/such/file"):
        assert failure(user, name).sqlstate == "42501"
    db.execute(f"GRANT pg_read_server_files TO {role}")
    assert read(user, path) == [(1, "a", None)]


@pytest.mark.parametrize("with_view", [False, True])
def test_upgrade_from_the_first_release(database, with_view):
    db = database(extension=False)
    role = f"{db.dbname}_user"
    db.execute(f"""CREATE EXTENSION simdcopy VERSION '1.0';
        CREATE TABLE t (a int PRIMARY KEY, b text);
        CREATE ROLE {role}; REVOKE ALL ON FUNCTION simdcopy_last_copy FROM PUBLIC;
        GRANT EXECUTE ON FUNCTION simdcopy_last_copy TO {role}""")
    if with_view:
        db.execute("CREATE VIEW v AS SELECT * FROM simdcopy_last_copy()")
    rights = "SELECT proacl::text FROM pg_proc WHERE proname = 'simdcopy_last_copy'"
    granted = db.value(rights)

    assert db.copy_from("t", b"1,a\n", "FORMAT simd_csv, transform 'b = upper(b)'").count == 1
    before = db.last_copy()
    assert len(before) == 10 and before.rows == 1

    db.execute("ALTER EXTENSION simdcopy UPDATE")
    assert db.last_copy() == (*before, 0) and db.last_copy()._fields[-1] == "updated"
    assert db.value(rights) == granted
    functions = db.value("SELECT count(*) FROM pg_proc WHERE proname LIKE 'simdcopy_last%'")
    assert functions == 1 + with_view
    if with_view:
        assert db.rows("TABLE v") == [tuple(before)]
    assert read(db, b"2,b") == [(2, "b")]


@pytest.mark.parametrize("data, options", [
    (b"a\n1\n", "format simd_csv, match_by name"), (b'{"a": 1}\n', "format simd_jsonl"),
    (b"1\n", "format simd_csv, null_padding"), (b"1,\n", "format simd_csv")])
def test_no_null_in_a_domain_that_forbids_it(db, data, options):
    db.execute("""CREATE DOMAIN needed AS int NOT NULL;
                  CREATE DOMAIN small AS int CHECK (VALUE < 9);
                  CREATE TYPE strict_row AS (a int, b needed);
                  CREATE TYPE lax_row AS (a int, b small)""")
    read = "SELECT * FROM simdcopy_read(NULL::{}, '\\x" + data.hex() + "'::bytea, '{}')"
    assert db.rows(read.format("lax_row", options)) == [(1, None)]
    assert db.attempt(read.format("strict_row", options)).error.sqlstate == "23502"
    assert db.rows(read.format("strict_row", f"{options}, rejects_table r")) == []
    assert db.rows("SELECT sqlstate FROM r") == [("23502",)]
