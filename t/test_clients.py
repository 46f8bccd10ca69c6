"""Real clients and the server's own tools."""

import os
import secrets
import shutil
import socket
from pathlib import Path

import psycopg
import pytest

from harness import Session
from pgsandbox import ROOT, Cluster, run, staged

ROWS = [(i, f'é "{i}",\n\\' * (i % 7) or None) for i in range(5000)]
JDBC_DRIVER = Path("/usr/share/java/postgresql.jar")
HANDLED = "SELECT handled FROM simdcopy_last_copy()"
ACCELERATE = {"PGOPTIONS": "-c simdcopy.accelerate=on"}


def fill(db):
    """Make the table t with built-in COPY, and return it as CSV."""
    db.execute("CREATE TABLE t (a int, b text)")
    with db.conn.cursor().copy("COPY t FROM STDIN") as copy:
        for row in ROWS:
            copy.write_row(row)
    return db.copy_to("t", "FORMAT csv").data


def test_psql(database, server_dir):
    db = database()
    expected = fill(db)
    assert db.cluster.psql(f"""
        \\copy t TO '{server_dir}/out' (FORMAT simd_csv)
        {HANDLED};
        TRUNCATE t;
        \\copy t FROM '{server_dir}/out' (FORMAT simd_csv)
        {HANDLED};
        COPY t FROM STDIN (FORMAT simd_text);\n-1\tinline\n\\.
        {HANDLED};""", db.dbname).split() == ["t"] * 3
    assert (server_dir / "out").read_bytes() == expected
    assert db.rows("TABLE t ORDER BY a") == [(-1, "inline"), *ROWS]


def test_psycopg(db):
    db.execute("CREATE TABLE t (a int, b text)")
    cursor = db.conn.cursor()
    with cursor.copy("COPY t FROM STDIN (FORMAT simd_text)") as copy:
        for row in ROWS:
            copy.write_row(row)
    assert (cursor.rowcount, db.last_copy().handled) == (len(ROWS), True)

    with pytest.raises(psycopg.errors.QueryCanceled, match="second thoughts"):
        with cursor.copy("COPY t FROM STDIN (FORMAT simd_text)") as copy:
            copy.write_row(ROWS[0])
            raise RuntimeError("second thoughts")

    with cursor.copy("COPY t TO STDOUT (FORMAT simd_text)") as copy:
        copy.set_types(["int4", "text"])
        assert sorted(copy.rows()) == ROWS
    assert db.last_copy().handled


@pytest.mark.once
@pytest.mark.skipif(not (JDBC_DRIVER.exists() and shutil.which("javac")), reason="needs JDBC")
def test_jdbc(server, cleanup):
    # The driver speaks only TCP, which other users can reach: hence the password.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    password = secrets.token_hex()
    cluster = Cluster(server, {"listen_addresses": "127.0.0.1"}, port=port)
    (cluster.datadir / "pg_hba.conf").write_text(
        "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n")
    db = cleanup.enter_context(Session(cleanup.enter_context(cluster)))
    db.execute(f"CREATE EXTENSION simdcopy; ALTER ROLE postgres PASSWORD '{password}'")
    data = fill(db).decode()
    db.execute("TRUNCATE t")

    url = f"jdbc:postgresql://127.0.0.1:{port}/postgres?user=postgres&password={password}"
    java = run(["java", "-XX:TieredStopAtLevel=1", "-cp", JDBC_DRIVER,
                ROOT / "t/clients/RoundTrip.java"], env={"JDBC_URL": url}, stdin=data)
    assert java.stderr.splitlines()[-2:] == [f"rows {len(ROWS)}, handled true"] * 2
    assert java.stdout == db.copy_to("t", "FORMAT csv").data.decode()
    assert db.rows("TABLE t ORDER BY a") == ROWS


def assert_restored(cluster, dbname):
    with Session(cluster, dbname) as db:
        assert db.rows("TABLE t ORDER BY a") == ROWS
        assert db.compare_to("t", "csv").report.handled  # so it was loaded automatically


@pytest.mark.parametrize("accelerate", [False, True])
def test_dump_and_restore(database, server_dir, accelerate):
    source, target = database(), database(extension=False)
    cluster, env = source.cluster, ACCELERATE if accelerate else {}
    fill(source)
    cluster.run("pg_dump", "-Fc", "-f", server_dir / "dump", source.dbname, env=env)
    script = cluster.run("pg_restore", "-f", "-", server_dir / "dump").stdout
    plain = cluster.run("pg_dump", source.dbname).stdout
    assert script.partition("COPY public.t")[2].partition("\\.\n")[0] == (
        plain.partition("COPY public.t")[2].partition("\\.\n")[0]) != ""

    cluster.run("pg_restore", "--exit-on-error", "-d", target.dbname, server_dir / "dump", env=env)
    assert_restored(cluster, target.dbname)

    # Again with psql, which can be asked who ran the COPY.  This also drops the extension.
    script = cluster.run("pg_restore", "--clean", "-f", "-", server_dir / "dump").stdout
    script += "SELECT handled FROM public.simdcopy_last_copy();"
    output = cluster.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", target.dbname,
                         stdin=script, env=env).stdout
    assert output.endswith("t\n") == accelerate
    assert_restored(cluster, target.dbname)


@pytest.mark.parametrize("preload", [False, True])
def test_restore_without_the_extension(database, preload):
    """The setting alone does nothing there, because nothing loads the library."""
    source, target = database(extension=False), database(extension=False)
    cluster = source.cluster
    fill(source)
    script = cluster.run("pg_dump", source.dbname).stdout
    script += "CREATE EXTENSION simdcopy SCHEMA public; SET search_path = public;" + HANDLED
    options = "-c session_preload_libraries=simdcopy " * preload + ACCELERATE["PGOPTIONS"]
    assert not preload or f"PGOPTIONS='{options}'" in (ROOT / "docs/installing.md").read_text()
    output = cluster.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", target.dbname,
                         stdin=script, env={"PGOPTIONS": options}).stdout
    assert output.endswith("t\n") == preload
    assert_restored(cluster, target.dbname)


def test_pg_upgrade(server, new_cluster, cleanup):
    if not (pg_config := os.environ.get("SIMDCOPY_UPGRADE_TO")):
        pytest.skip("SIMDCOPY_UPGRADE_TO does not name a pg_config")
    if server.version not in (15, 17):
        pytest.skip("one version with login triggers and one without are enough")
    old = new_cluster()
    with Session(old) as db:
        db.execute("CREATE EXTENSION simdcopy")
        fill(db)
        # Debian's 15.20 gives every column an option, pg_attver, that 18.6 will not restore.
        db.execute("UPDATE pg_attribute SET attoptions = NULL WHERE attrelid = 't'::regclass")
    old.stop()

    new = new_cluster(server=cleanup.enter_context(staged(pg_config, strict=True)))
    checksums = new.psql("SHOW data_checksums") == "on"
    new.stop()
    if checksums:
        new.run("pg_checksums", "--disable", "--no-sync", new.datadir, as_server=True)
    upgrade = new.run("pg_upgrade", "--no-sync", "-b", server.bindir, "-d", old.datadir,
                      "-D", new.datadir, env=server.env, as_server=True, check=False)
    logs = new.datadir.glob("pg_upgrade_output.d/*/log/pg_upgrade_dump_*")
    assert upgrade.returncode == 0, "\n".join([upgrade.stdout, *map(Path.read_text, logs)])
    new.start()
    assert_restored(new, "postgres")

    new.psql("SELECT simdcopy_autoload(true)")
    assert new.psql("SELECT evtevent FROM pg_event_trigger") == "login"
    assert new.psql("SELECT count(*) FROM pg_db_role_setting") == "0"
    assert_restored(new, "postgres")
    assert new.psql("DROP EXTENSION simdcopy; SELECT count(*) FROM pg_event_trigger") == "0"
