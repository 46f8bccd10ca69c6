"""An exported file appears whole or not at all."""

import os
import signal
import stat
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Session, wait_for

GOOD = "(SELECT generate_series(1, 3))"
BAD = "(SELECT g / (90000 - g) FROM generate_series(1, 90000) g)"
SLOW = "(SELECT g, pg_sleep(CASE g WHEN 90000 THEN 600 END) FROM generate_series(1, 90000) g)"
OLD = b"yesterday\n"
NEW = b"1\n2\n3\n"


def export(db, source, path, options=""):
    return db.attempt(f"COPY {source} TO '{path}' (FORMAT simd_csv{options})")


def servers_file(path, mode=0o644):
    path.write_bytes(OLD)
    owner = path.parent.stat()
    os.chown(path, owner.st_uid, owner.st_gid)
    path.chmod(mode)
    return path


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
@pytest.mark.parametrize("source, options", [
    (BAD, ""), (BAD, ", PARALLEL 2"), (GOOD, ", date_format 'DDD Q'"),
    ("(SELECT 'a,b')", ", QUOTE ''"), ("(INSERT INTO child VALUES (1) RETURNING a)", ""),
    ("(SELECT pg_cancel_backend(pg_backend_pid()))", "")])
def test_failure_leaves_things_as_they_were(db, server_dir, name, source, options):
    db.execute("CREATE TABLE p (a int PRIMARY KEY); CREATE TABLE child (a int REFERENCES p)")
    assert export(db, source, server_dir / name, options).error
    assert contents(server_dir) == {}
    servers_file(server_dir / name)
    assert export(db, source, server_dir / name, options).error
    assert contents(server_dir) == {name: OLD}


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_replacement_keeps_the_mode_and_spares_a_reader(db, server_dir, mode):
    path = servers_file(server_dir / "a.csv", mode)
    with open(path, "rb") as reader:
        assert export(db, GOOD, path).count == 3
        assert reader.read() == OLD
    assert contents(server_dir) == {"a.csv": NEW} and stat.S_IMODE(path.stat().st_mode) == mode


def test_new_file_has_the_mode_that_core_gives(db, server_dir):
    db.execute(f"COPY {GOOD} TO '{server_dir}/core'")
    export(db, GOOD, server_dir / "ours")
    assert (server_dir / "ours").stat().st_mode == (server_dir / "core").stat().st_mode


def test_access_list_is_kept(db, server_dir):
    path, attribute = servers_file(server_dir / "a.csv"), "system.posix_acl_access"
    entries = [(1, 6, -1), (2, 4, 12345), (4, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(path, attribute, acl)
    except OSError:
        pytest.skip("this file system has no access lists")
    assert export(db, GOOD, path).count == 3
    assert os.getxattr(path, attribute) == acl


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("mode, directory_mode", [(0o660, 0o777), (0o666, 0o1777)])
def test_file_of_another_user_stays_theirs(db, server_dir, mode, directory_mode):
    path = servers_file(server_dir / "a.csv", mode)
    os.chown(path, 12345, -1)
    os.chown(server_dir, 0, 0)
    server_dir.chmod(directory_mode)
    assert export(db, BAD, path).error and contents(server_dir) == {"a.csv": OLD}
    assert export(db, GOOD, path).count == 3 and contents(server_dir) == {"a.csv": NEW}
    assert (path.stat().st_uid, stat.S_IMODE(path.stat().st_mode)) == (12345, mode)


def test_errors_of_opening_are_cores(db, server_dir):
    servers_file(server_dir / "read-only", 0o444)
    (server_dir / "loop").symlink_to("loop")
    for path in (server_dir / "read-only", server_dir / "no/such", server_dir, "relative",
                 server_dir / "loop", server_dir / "read-only/a", f"{server_dir}/new/"):
        error = export(db, GOOD, path).error
        assert error and error == db.attempt(f"COPY {GOOD} TO '{path}'").error
    assert sorted(os.listdir(server_dir)) == ["loop", "read-only"]


def test_links_are_followed(db, server_dir):
    (server_dir / "first").symlink_to("second")
    (server_dir / "second").symlink_to(server_dir / "real")
    for _ in ("dangling", "existing"):
        assert export(db, GOOD, server_dir / "first").count == 3
        assert export(db, BAD, server_dir / "first").error
        assert contents(server_dir) == {"first": NEW, "second": NEW, "real": NEW}
        assert (server_dir / "first").is_symlink() and (server_dir / "second").is_symlink()


def test_directory_that_refuses_new_files(db, server_dir, cleanup):
    path = servers_file(server_dir / "a.csv")
    server_dir.chmod(0o555)
    cleanup.callback(server_dir.chmod, 0o755)
    assert export(db, GOOD, path).count == 3 and path.read_bytes() == NEW
    assert export(db, BAD, path).error and path.read_bytes() == b""
    server_dir.chmod(0o755)


@pytest.mark.parametrize("options", ["FORMAT simd_csv, strict", "FORMAT csv"])
def test_strict_and_accelerate_write_in_place(db, server_dir, options):
    db.set("simdcopy.accelerate", "on")
    path = servers_file(server_dir / "a.xz")
    with open(path, "rb") as reader:
        assert db.attempt(f"COPY {BAD} TO '{path}' ({options})").error
        assert db.last_copy().handled and reader.read(4) == b"0\n0\n"


def test_terminated_backend_leaves_nothing(db, connect, server_dir):
    path = servers_file(server_dir / "a.csv")
    db.conn.pgconn.send_query(f"COPY {SLOW} TO '{path}' (FORMAT simd_csv)".encode())
    wait_for(lambda: len(os.listdir(server_dir)) == 2)
    assert connect().value(f"SELECT pg_terminate_backend({db.pid}, 20000)")
    assert contents(server_dir) == {"a.csv": OLD}


@pytest.mark.once
@pytest.mark.kills
def test_what_a_crash_leaves_matches_no_pattern(new_cluster, server_dir):
    path = servers_file(server_dir / "a.csv")
    with Session(new_cluster()) as victim, ThreadPoolExecutor() as pool:
        victim.execute("LOAD 'simdcopy'")
        pool.submit(export, victim, SLOW, path)
        wait_for(lambda: len(os.listdir(server_dir)) == 2)
        os.kill(victim.pid, signal.SIGKILL)
    assert subprocess.check_output("cat *", shell=True, cwd=server_dir) == OLD
    assert list(server_dir.glob("*.csv*")) == [path]


@pytest.mark.parametrize("ending", ["bz2", "ZIP"])
def test_name_of_an_archive_that_we_cannot_write(db, server_dir, ending):
    path = server_dir / f"a.csv.{ending}"
    assert export(db, GOOD, path).error.sqlstate == "0A000" and contents(server_dir) == {}
