"""Beneath another utility hook, whatever that hook does with the statement.

The hook is t/modules/watch.  Connections load it themselves, so they can share a server.
"""

import gzip

import pytest

from pgsandbox import ROOT

DATA = b"1,one\n2,two\n3,three\n"
PASSES_ON = ["pass", "peek", "nest"]
COPIES = ["copy", "run"]
EDITS = ["reroute", "substitute", "scribble"]
TAKES_OVER = [*COPIES, *EDITS, "swallow"]


@pytest.fixture(scope="module")
def watch_module(server):
    server.install(ROOT / "t/modules/watch", "watch", "COPT=-Werror")


@pytest.fixture
def watched(watch_module, connect):
    """watched(mode) connects with the hook beneath simdcopy's, or else outside it."""
    connect.first.execute("CREATE TABLE t (a int, b text); CREATE TABLE shard (LIKE t);"
                          "CREATE TABLE aside (a int)")

    def start(mode, beneath=True):
        order = "simdcopy_watch,simdcopy" if beneath else "simdcopy,simdcopy_watch"
        return connect(options=f"-c session_preload_libraries={order} "
                               f"-c simdcopy_watch.mode={mode}")

    return start


def count(db, table):
    return db.value(f"SELECT count(*) FROM {table}")


def watch_lines(outcome):
    return [n.message for n in outcome.notices if n.message.startswith("watched")]


def losses(db):
    return [n for n in db.notices if " runs as built-in " in n.message]


@pytest.mark.parametrize("mode", PASSES_ON)
def test_full_speed_beneath_a_hook(watched, mode):
    db = watched(mode)
    loaded = db.copy_from("t", gzip.compress(DATA), "FORMAT simd_csv, parallel 2")
    assert (loaded.error, loaded.count, db.last_copy().handled) == (None, 3, True)
    assert watch_lines(loaded)[-1] == "watched COPY of 3 rows for t"
    for source in ("t", "(TABLE t)"):
        exported = db.copy_to(source, "FORMAT simd_csv, compression 'gzip'")
        assert (gzip.decompress(exported.data), exported.count) == (DATA, 3)
    assert count(db, "aside") == (3 if mode == "nest" else 0)
    assert losses(db) == []


def test_as_builtin_beneath_a_hook(watched):
    """Rows, errors, notices and triggers, for what simdcopy runs and what it declines."""
    db = watched("pass")
    db.execute("""
        CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE NOTICE ''% fired'', TG_WHEN; RETURN NULL; END';
        CREATE TRIGGER b BEFORE INSERT ON t EXECUTE FUNCTION tell();
        CREATE TRIGGER a AFTER INSERT ON t EXECUTE FUNCTION tell()""")
    assert [n.message for n in db.compare_from("t", DATA, "csv").notices] == [
        "BEFORE fired", "AFTER fired", "watched COPY of 3 rows for t"]
    assert db.copy_from("t", b"x,one\n", "FORMAT simd_csv").error.sqlstate == "22P02"
    assert db.compare_from("missing", DATA, "csv").error.sqlstate == "42P01"
    assert db.compare_from("t", DATA, "csv", "nonsense 1").error.sqlstate == "42601"
    db.compare_from("t", DATA, "csv", "convert_selectively (a)", handled=False)

    db.execute("INSERT INTO t VALUES (1, 'one'); SET default_transaction_read_only = on")
    assert db.compare_to("t", "csv").data == b"1,one\n"
    assert db.compare_from("t", DATA, "csv").error.sqlstate == "25006"
    assert db.copy_from("t", DATA, "FORMAT simd_csv, parallel 2").error.sqlstate == "25006"


@pytest.mark.parametrize("mode", ["pass", "peek", "copy"])
def test_in_a_function(watched, mode):
    """The enclosing statement is on the stack too, and the plan is used again."""
    db = watched(mode)
    db.execute(f"""DO $$ BEGIN FOR i IN 1..3 LOOP
                       COPY t FROM '{db.file(DATA)}' (FORMAT simd_csv);
                   END LOOP; END $$""")
    assert (count(db, "t"), db.last_copy().handled) == (9, mode != "copy")


def test_in_parallel_mode(watched, pg_version):
    db = watched("pass")
    path = db.file()
    db.execute(f"""
        CREATE FUNCTION export() RETURNS int LANGUAGE plpgsql PARALLEL SAFE
            AS $$ BEGIN COPY (SELECT 1) TO '{path}' (FORMAT simd_csv); RETURN 1; END $$;
        SET {"debug_parallel_query" if pg_version >= 16 else "force_parallel_mode"} = on;
        SET max_parallel_workers = 0""")
    assert db.value("SELECT export()") == 1
    assert (path.read_bytes(), db.last_copy().handled) == (b"1\n", False)


@pytest.mark.parametrize("mode", TAKES_OVER)
def test_a_hook_that_takes_over(watched, mode):
    """Its own way is followed, and the user is told once what that costs."""
    db = watched(mode)
    for _ in range(2):
        outcome = db.copy_from("t", DATA, "FORMAT simd_csv, parallel 1, compression 'none'")
        assert (outcome.error, outcome.count) == (None, 0 if mode == "swallow" else 3)
        assert len(watch_lines(outcome)) == 1
    assert (count(db, "t"), count(db, "shard")) == (6 * (mode in COPIES), 6 * (mode in EDITS))

    report = db.last_copy()
    assert (report.handled, report.rows) == (False, outcome.count)
    (notice,) = losses(db)
    assert report.reason in notice.detail and "byte-order mark" in notice.detail
    assert "shared_preload_libraries" in notice.hint


@pytest.mark.parametrize("mode", TAKES_OVER)
def test_no_option_is_dropped(watched, server_dir, mode):
    db = watched(mode)
    outcomes = {
        "null_padding": db.copy_from("t", DATA, "FORMAT simd_csv, null_padding"),
        "bom": db.copy_to("t", "FORMAT simd_csv, bom"),
        "compression": db.attempt(f"COPY t TO '{server_dir}/out.gz' (FORMAT simd_csv)"),
    }
    for option, outcome in outcomes.items():
        assert (outcome.error.sqlstate, outcome.data) == ("0A000", None)
        assert f'"{option}" needs simdcopy' in outcome.error.message
        assert "utility hook" in outcome.error.detail
    assert (count(db, "t"), count(db, "shard"), list(server_dir.iterdir())) == (0, 0, [])


def test_a_hook_that_refuses(watched):
    db = watched("refuse")
    for options in ("FORMAT simd_csv", "FORMAT simd_csv, parallel 2"):
        assert db.copy_from("t", DATA, options).error.message == "COPY is forbidden here"
        assert db.copy_to("t", options).error.message == "COPY is forbidden here"
    db.set("simdcopy_watch.mode", "pass")
    assert (db.copy_from("t", DATA, "FORMAT simd_csv").count, count(db, "t")) == (3, 3)
    assert db.last_copy().handled


@pytest.mark.parametrize("mode", ["copy", "reroute", "substitute"])
def test_listed_first(watched, mode):
    """The direct path takes whatever statement reaches it."""
    db = watched(mode, beneath=False)
    db.set("simdcopy.beneath_hooks", db.value("SHOW shared_preload_libraries") != "")
    assert db.copy_from("t", DATA, "FORMAT simd_csv, parallel 2").count == 3
    assert db.last_copy().handled
    assert count(db, "t" if mode == "copy" else "shard") == 3


def test_an_outer_hook_drops_no_option(watched, server_dir):
    db = watched("run", beneath=False)
    assert db.copy_from("t", DATA, "FORMAT simd_csv").count == 3
    assert db.copy_to("t", "FORMAT simd_csv, bom").error.message == 'option "bom" not recognized'
    error = db.attempt(f"COPY t TO '{server_dir}/out.gz' (FORMAT simd_csv)").error
    assert ("not recognized" in error.message, list(server_dir.iterdir())) == (True, [])


def test_turned_off(watched):
    db = watched("pass")
    db.set("simdcopy.beneath_hooks", False)
    assert db.copy_from("t", DATA, "FORMAT simd_csv").count == 3
    assert db.copy_to("t", "FORMAT simd_csv").data == DATA
    assert "lies between simdcopy and core" in db.last_copy().reason
    (notice,) = losses(db)
    assert "simdcopy.beneath_hooks" in notice.hint

    error = db.copy_from("t", DATA, "FORMAT simd_csv, parallel 2").error
    assert (error.sqlstate, error.hint) == ("0A000", notice.hint)
    assert db.copy_from("missing", DATA, "FORMAT simd_csv, parallel 2").error.sqlstate == "42P01"

    with db.conn.transaction(force_rollback=True):
        db.execute("SET LOCAL ROLE pg_monitor")
        assert db.attempt("SET simdcopy.beneath_hooks = on").error.sqlstate == "42501"


@pytest.mark.parametrize("via", ["stdin", "file"])
@pytest.mark.parametrize("data", [gzip.compress(DATA, mtime=0), DATA.decode().encode("utf-16")],
                         ids=["gzip", "utf-16"])
def test_hint_for_input_that_only_simdcopy_reads(watched, data, via):
    db = watched("copy")
    expected = db.copy_from("t", data, "FORMAT csv", via=via).error
    actual = db.copy_from("t", data, "FORMAT simd_csv", via=via).error
    assert actual._replace(hint=None) == expected
    assert "cannot read compressed or UTF-16" in actual.hint and "utility hook" in actual.hint
    assert db.copy_from("t", data, "FORMAT simd_csv, strict", via=via).error == expected


def test_hint_for_a_pattern(watched, server_dir):
    (server_dir / "one.csv").write_bytes(DATA)
    error = watched("copy").attempt(f"COPY t FROM '{server_dir}/*.csv' (FORMAT simd_csv)").error
    assert error.sqlstate == "58P01" and "cannot expand wildcards" in error.hint


def test_accelerate_says_nothing(watched):
    db = watched("pass")
    db.set("simdcopy.accelerate", True)
    for mode in ("pass", "copy"):
        db.set("simdcopy_watch.mode", mode)
        assert db.copy_from("t", DATA, "FORMAT csv").count == 3
        assert db.last_copy().handled == (mode == "pass")
    assert losses(db) == []
