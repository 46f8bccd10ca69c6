"""What earlier releases stored opens whole with this library.  Each is built from git history."""

import sys

import pytest

from harness import Session, literal
from pgsandbox import ROOT, server_directory

sys.path.append(str(ROOT / "bench"))

from copybench.history import staged_commit  # noqa: E402

pytestmark = pytest.mark.large

# Each release's commit, and the columns of its rejects tables
RELEASES = {"1.0": ("2292116", 5), "1.1": ("6cd8082", 7)}
FILES = [(f"{threads}.csv.{suffix}", threads) for suffix in ("lz4", "zst", "gz")
         for threads in (1, 2)]
DIGEST = "SELECT count(*), sum(hashtext(t::text)) FROM {} t"
REJECTING = "FORMAT simd_csv, rejects_table 'bad'"


def check(db, directory):
    for name, threads in FILES:
        db.execute(f"TRUNCATE copy; COPY copy FROM {literal(str(directory / name))}"
                   f" (FORMAT simd_csv, parallel {threads})")
        assert db.last_copy().handled
        assert db.rows(DIGEST.format("copy")) == db.rows(DIGEST.format("original"))

    rejects = db.rows("TABLE bad")
    assert db.copy_from("copy", b"y,new\n2,good\n", REJECTING).count == 1
    assert db.rows("TABLE bad")[:-1] == rejects


@pytest.mark.parametrize("release", RELEASES)
def test_files_rejects_and_extension(release, pg_version, new_cluster, cleanup):
    commit, columns = RELEASES[release]
    if release == "1.0" and pg_version > 18:
        pytest.skip("release 1.0 does not build on this server")
    released = cleanup.enter_context(staged_commit(commit))
    cluster = new_cluster(server=released)
    directory = server_directory("files-", cluster.directory)
    with Session(cluster) as db:
        db.execute("""CREATE EXTENSION simdcopy;
                      CREATE TABLE original AS
                          SELECT n, md5(n::text) FROM generate_series(1, 500000) n;
                      CREATE TABLE copy (LIKE original)""")
        for name, threads in FILES:
            db.execute(f"COPY original TO {literal(str(directory / name))}"
                       f" (FORMAT simd_csv, parallel {threads})")
        assert db.copy_from("copy", b"#-1,old\n", REJECTING).count == 0
        assert [len(row) for row in db.rows("TABLE bad")] == [columns]
        if release != "1.0":
            db.execute(f"COPY original TO '{directory}/lines' (FORMAT simd_jsonl)")

    released.install(ROOT, "module", "COPT=-g")
    with Session(cluster) as db:
        assert db.value("SHOW simdcopy.batch_indexes") == "on"
        assert db.value("SELECT extversion FROM pg_extension WHERE extname = 'simdcopy'") == release
        check(db, directory)
        db.execute("ALTER EXTENSION simdcopy UPDATE")
        check(db, directory)

        assert db.rows("SELECT rows, rejected FROM simdcopy_retry('copy', 'bad', %s)",
                       (f"{REJECTING}, transform $$n = ltrim(n, '#')$$",)) == [(1, 2)]
        assert db.rows("TABLE copy ORDER BY n LIMIT 1") == [(-1, "old")]
        if release != "1.0":
            db.execute(f"TRUNCATE copy; COPY copy FROM '{directory}/lines' (FORMAT simd_jsonl)")
            assert db.rows(DIGEST.format("copy")) == db.rows(DIGEST.format("original"))
