"""Formats of other extensions: examples/fixed_width, and t/modules/formats for the corners.

Both are built with nothing of simdcopy but its installed headers.
"""

import gzip
import shutil

import pytest

from harness import Session
from harness.session import literal
from pgsandbox import ROOT

FIXED = "FORMAT fixed_width, widths '3,6'"
TOWNS = "  1Köln  \n  2      \r\n  3  Bonn".encode()


@pytest.fixture(scope="module")
def modules(server):
    headers = f"{server.root}{server.origin.config['INCLUDEDIR-SERVER']}"
    for source in (ROOT / "examples/fixed_width", ROOT / "t/modules/formats"):
        shutil.rmtree(server.build_directory(source.name))  # make does not know the headers
        server.install(source, source.name, f"VPATH={source}", f"COPT=-Werror -I{headers}")


@pytest.fixture
def db(modules, db):
    db.execute("LOAD 'fixed_width'; LOAD 'simdcopy_formats';"
               "CREATE TABLE t (id int PRIMARY KEY, name text)")
    return db


def rows(db, table="t"):
    return db.rows(f"SELECT * FROM {table} ORDER BY 1")


def trace(outcome):
    return ", ".join(notice.message for notice in outcome.notices)


@pytest.mark.parametrize("libraries", ["fixed_width", "fixed_width,simdcopy",
                                       "simdcopy,fixed_width"])
def test_either_order_of_loading(db, connect, libraries):
    session = connect(options=f"-c session_preload_libraries={libraries}")
    assert session.copy_from("t", TOWNS, FIXED).count == 3


def test_psqls_end_marker_is_no_row(db):
    db.execute("CREATE TABLE two (a text)")
    for via, count in (("stdin", 2), ("file", 3)):
        assert db.copy_from("two", b"\\.\nab\n\\.\n", "FORMAT fixed_width, widths '2'",
                            via=via).count == count


@pytest.mark.once
def test_preloaded_and_created(modules, new_cluster):
    with Session(new_cluster({"shared_preload_libraries": "fixed_width"})) as session:
        session.execute("CREATE EXTENSION fixed_width CASCADE")
        assert session.copy_to("(SELECT 1, 'a')", FIXED).data == b"1  a     \n"


@pytest.mark.parametrize("arguments, sqlstate", [
    ("'csv', 1, true", "42939"), ("'simd_csv', 1, true", "42710"), ("'traced', 1, true", "42710"),
    ("'', 1, true", "42602"), ("'new', 2, true", "0A000"), ("'new', 1, false", "42P17")])
def test_refused_registration(db, arguments, sqlstate):
    db.execute("CREATE FUNCTION try_registering(text, int, bool) RETURNS void "
               "AS 'simdcopy_formats' LANGUAGE c")
    assert db.attempt(f"SELECT try_registering({arguments})").error.sqlstate == sqlstate
    assert "new" not in db.copy_to("t", "FORMAT new").error.hint


def test_unknown_format_hints_at_the_known(db):
    for error in (db.copy_from("t", b"", "FORMAT fixed").error,
                  db.attempt("SELECT simdcopy_read(NULL::t, ''::bytea, 'format fixed')").error):
        assert error.message == 'COPY format "fixed" not recognized'
        assert "simd_jsonl, simd_binary, fixed_width, traced, blocks." in error.hint


def test_all_eight_callbacks(db, server_dir):
    (server_dir / "a").write_bytes(b"12")
    (server_dir / "b").write_bytes(b"3.ignored")
    assert trace(db.attempt(f"COPY t FROM {literal(server_dir / '*')} (FORMAT traced)")) == (
        "InFunc integer, InFunc text, Start 2, OneRow, OneRow, OneRow, End, "
        "Start 2, OneRow, OneRow, End")
    assert rows(db) == [(1, "1"), (2, "2"), (3, "3")]

    outcome = db.copy_to("t (id)", "FORMAT traced")
    assert trace(outcome) == "OutFunc integer, Start 2, OneRow, OneRow, OneRow, End"
    assert outcome.messages == [b"<1", b"2", b"3", b"."]


@pytest.mark.parametrize("way, options, words", [
    ("FROM STDIN", "traced, colour 'red'", "cannot be used with COPY FROM"),
    ("TO STDOUT", "traced, colour 'red', colour 'blue'", "conflicting or redundant"),
    ("TO STDOUT", "traced, shade 'red'", "not recognized"),
    ("TO STDOUT", "blocks", "cannot be used with COPY TO"),
    ("FROM STDIN", "blocks, encoding 'UTF8'", "cannot be used with format blocks"),
    ("FROM STDIN", "fixed_width", "requires the option widths"),
    ("FROM STDIN", "fixed_width, widths '1'", "1 widths for 2 columns"),
    *(("FROM STDIN", f"traced, {option}", "cannot be used with format traced")
      for option in ("delimiter ','", "on_error ignore", "header", "\"null\" ''", "create_table",
                     "transform 'id = 1'", "match_by name"))])
def test_no_option_is_ignored(db, way, options, words):
    assert words in db.attempt(f"COPY t {way} (FORMAT {options})").error.message


@pytest.mark.parametrize("chunk", [0, 1])
@pytest.mark.parametrize("into, out", [("stdin", "stdout"), ("file",) * 2, ("program",) * 2])
def test_round_trip(db, into, out, chunk):
    db.set("simdcopy.debug_chunk_size", chunk)
    assert db.copy_from("t", TOWNS, FIXED, via=into).count == 3
    assert rows(db) == [(1, "Köln"), (2, None), (3, "Bonn")]
    assert (db.last_copy().insert_method, db.last_copy().slow_values) == ("batch", 0)

    options = FIXED + ", header, encoding 'LATIN1'"
    data = db.copy_to("t", options, via=out).data
    assert data == b"id name  \n1  K\xf6ln  \n2        \n3  Bonn  \n"
    db.execute("CREATE TABLE again (LIKE t)")
    assert db.copy_from("again", data, options, via=into).count == 3
    assert rows(db, "again") == rows(db)


def test_gzip_pattern_with_rejects_and_upsert(db, server_dir):
    db.execute("CREATE TABLE known (name text PRIMARY KEY); INSERT INTO known VALUES ('a'), ('b');"
               "ALTER TABLE t ADD FOREIGN KEY (name) REFERENCES known; CREATE INDEX ON t (name);"
               "INSERT INTO t VALUES (1, 'a')")
    (server_dir / "1.gz").write_bytes(gzip.compress(b"id\n  1b     \nshort\r\n  xa     \n"))
    (server_dir / "2.gz").write_bytes(gzip.compress(b"id\n  2a     \n  3\xff     \n  4z     \n"))
    db.execute(f"COPY t FROM {literal(server_dir / '*.gz')} "
               f"({FIXED}, header, on_conflict update, rejects_table bad)")
    assert rows(db) == [(1, "b"), (2, "a")]
    assert db.rows("SELECT right(file, 4), line, column_name, sqlstate, raw FROM bad "
                   "ORDER BY 1, 2") == [
        ("1.gz", 3, None, "22P04", b"short"), ("1.gz", 4, "id", "22P02", b"  xa     "),
        ("2.gz", 3, None, "22021", b"  3\xff     "), ("2.gz", 4, None, "23503", b"  4z     ")]


@pytest.mark.parametrize("line, context", [
    (b"short", 'line 3: "short"'), (b"  xa     ", 'line 3, column id: "x"'),
    (b"  2\xff     ", "line 3"), (b"   a     ", 'line 3: "   a     "'), (b"  1a     ", "line 3")])
def test_errors_name_the_line(db, line, context):
    error = db.copy_from("t", b"id\n  1a     \n" + line + b"\n", FIXED + ", header").error
    assert error.context == "COPY t, " + context
    assert rows(db) == []


def test_own_error_is_no_rejected_row(db):
    assert db.copy_from("t", b"1!2", "FORMAT traced, rejects_table bad").error.message == "lost"


def test_long_line(db):
    db.set("simdcopy.max_line_size", 9)
    assert db.copy_from("t", b"  1a     \r\n", FIXED).count == 1
    assert db.copy_from("t", b"x" * 10, FIXED).error.sqlstate == "54000"


def test_reading_ahead(db):
    db.execute("CREATE TABLE digits (d int)")
    data = b"1234567890" * 3000 + b"x\xff"
    assert db.copy_from("digits", data, "FORMAT blocks, rejects_table bad").count == 30000
    assert db.rows("SELECT line, sqlstate, raw FROM bad ORDER BY 1") == [
        (30001, "22P02", b""), (30002, "22021", b"")]


def test_defaults_where_and_triggers(db):
    db.execute("CREATE TABLE u (n serial, id int, name text);"
               "CREATE VIEW v AS SELECT id, name FROM u;"
               "CREATE FUNCTION put() RETURNS trigger LANGUAGE plpgsql AS "
               "'BEGIN INSERT INTO u (id, name) SELECT NEW.*; RETURN NEW; END';"
               "CREATE TRIGGER put INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION put()")
    assert db.copy_from("u (id, name)", TOWNS, FIXED, where="id <> 2").count == 2
    assert db.copy_from("v", TOWNS, FIXED, where="id = 3").count == 1
    assert db.last_copy().insert_method == "core"
    assert rows(db, "u") == [(1, 1, "Köln"), (3, 3, "Bonn"), (4, 3, "Bonn")]


def test_progress(db):
    db.execute("CREATE FUNCTION show() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE "
               "'%', (SELECT (bytes_processed, bytes_total, tuples_processed) "
               "FROM pg_stat_progress_copy WHERE pid = pg_backend_pid()); RETURN NULL; END$$;"
               "CREATE TRIGGER show AFTER INSERT ON t EXECUTE FUNCTION show()")
    assert trace(db.copy_from("t", TOWNS, FIXED, via="file")) == f"({len(TOWNS)},{len(TOWNS)},3)"


def test_privileges(db, connect):
    role = db.value("SELECT current_schema()") + "_role"
    db.execute(f"CREATE ROLE {role} LOGIN; CREATE TABLE u (secret int, open int);"
               f"GRANT INSERT (open), SELECT (open) ON u TO {role};"
               f"ALTER ROLE {role} SET session_preload_libraries = simdcopy_formats")
    user = connect(user=role)
    for outcome in (user.copy_from("u", b"1", "FORMAT traced"), user.copy_to("u", "FORMAT traced"),
                    user.copy_from("u (open)", b"1", "FORMAT traced", via="file")):
        assert outcome.error.sqlstate == "42501"
    assert user.copy_from("u (open)", b"1", "FORMAT traced").count == 1
    assert rows(db, "u") == [(None, 1)]


def test_read_function(db):
    assert db.rows("SELECT * FROM simdcopy_read(NULL::t, %s, %s)",
                   (gzip.compress(TOWNS), FIXED)) == [(1, "Köln"), (2, None), (3, "Bonn")]


def test_export_of_partitions_and_queries(db):
    db.execute("CREATE TABLE p (id int, name text) PARTITION BY LIST (id);"
               "CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);"
               "CREATE TABLE p2 (name text, id int); ALTER TABLE p ATTACH PARTITION p2 DEFAULT;"
               "INSERT INTO p VALUES (1, 'a'), (2, 'b')")
    for source in ("p", "(SELECT * FROM p)"):
        data = db.copy_to(source, FIXED + ", compression gzip", via="file").data
        assert gzip.decompress(data) == b"1  a     \n2  b     \n"


def test_failed_export_keeps_the_old_file(db, server_dir):
    statement = f"COPY t TO {literal(server_dir / 'towns')} ({FIXED})"
    db.execute("INSERT INTO t VALUES (1, 'a');" + statement)
    db.execute("INSERT INTO t VALUES (2, 'b'), (3, 'too long')")
    assert db.attempt(statement).error.sqlstate == "22001"
    assert [path.read_bytes() for path in server_dir.iterdir()] == [b"1  a     \n"]


def test_files_table_and_retry(db, server_dir):
    db.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 3)")
    (server_dir / "1").write_bytes(b"id\n" + TOWNS + b"\nshort")
    options = FIXED + ", header, on_conflict update, update_where 'excluded.name > t.name'"
    statement = (f"COPY t FROM {literal(server_dir / '*')} "
                 f"({options}, rejects_table bad, files_table loaded)")
    assert [db.attempt(statement).count for _ in range(2)] == [2, 0]

    db.execute("ALTER TABLE t DROP CONSTRAINT small")
    db.execute("SELECT simdcopy_retry('t', 'bad', %s)", (options,))
    assert rows(db) == [(1, "Köln"), (2, None), (3, "Bonn")]
    assert db.rows("SELECT line, raw FROM bad") == [(5, b"short")]


def test_file_size(db, server_dir):
    db.execute("INSERT INTO t SELECT g, 'a' FROM generate_series(1, 3) g")
    db.execute(f"COPY t TO {literal(server_dir / '*')} (FORMAT traced, file_size 3)")
    assert [path.read_bytes() for path in sorted(server_dir.iterdir())] == [b"<12.", b"<3."]
