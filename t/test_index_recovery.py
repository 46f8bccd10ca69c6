"""The WAL of batched index insertion: crash recovery and standbys."""

import os
import signal

import psycopg
import pytest

from harness import Session, wait_for
from harness.index_kinds import KINDS_TABLE, check_gin_structure, kinds_rows, verify_kinds
from harness.indexes import LIVE_TABLE, csv, held_load, live_rows, load, verify, verify_tids
from harness.tables import in_background, wait_until_blocked

SETTINGS = {"shared_preload_libraries": "simdcopy"}
DIGEST = "SELECT count(*), md5(string_agg(t::text, '' ORDER BY a)) FROM t"
RISING = "SELECT n, n, 0 FROM generate_series(200000, 205000) n"


def history(db):
    """Loads that write every kind of record, with and without a checkpoint's page images."""
    counts = [load(db, live_rows(db, 1, 3000))["tb"], load(db, live_rows(db, 3001, 9000))["tb"]]
    db.execute("DELETE FROM t WHERE a % 3 = 0")
    db.execute("VACUUM t")
    counts.append(load(db, live_rows(db, 9001, 9200))["tb"])
    db.execute("CHECKPOINT")
    counts.append(load(db, live_rows(db, 9201, 12000))["tb"])
    counts.append(load(db, csv(db, RISING))["ta"])
    assert counts[1]["splits"] > 0 and counts[2]["in_place"] > 0
    assert counts[3]["merged"] > 0 and counts[4]["splits"] > 10


def reconnect(cluster):
    try:
        return Session(cluster)
    except psycopg.OperationalError:
        return None


@pytest.mark.kills
@pytest.mark.parametrize("wal_level", ["minimal", "replica"])
def test_kill_9_in_mid_batch(new_cluster, wal_level):
    cluster = new_cluster({**SETTINGS, "wal_level": wal_level, "max_wal_senders": 0,
                           "wal_skip_threshold": 0})
    with Session(cluster) as db, Session(cluster) as victim, Session(cluster) as holder:
        db.execute(LIVE_TABLE)
        history(db)
        expected, data = db.rows(DIGEST), live_rows(db, 12001, 20000)
        future = held_load(db, victim, holder, data)

        # Under "minimal" this load writes no WAL.  Its commit flushes that of the held one.
        with db.conn.transaction():
            db.execute("CREATE TABLE new (LIKE t INCLUDING INDEXES)")
            assert load(db, data, table="new")["new_a_key"]["splits"] > 0
        os.kill(victim.pid, signal.SIGKILL)
        future.exception()

    wait_for(lambda: "redo done" in cluster.log())
    with wait_for(lambda: reconnect(cluster)) as db:
        assert db.rows(DIGEST) == expected
        assert db.value("SELECT count(*) FROM new") == 8000
        verify(db)
        assert load(db, data)["ta"]["by_core"] > 1000, "the dead entries were to be replayed"
        verify(db)
        db.execute("VACUUM (INDEX_CLEANUP on)")
        verify_tids(db)


def test_standby(new_cluster, cleanup, bare_server):
    """The standby compares each page that it replays with the primary's, and lacks simdcopy."""
    primary = new_cluster({"wal_keep_size": "1GB", "wal_consistency_checking": "btree"})
    db, loader, holder = (cleanup.enter_context(Session(primary)) for _ in range(3))
    db.execute(f"CREATE EXTENSION amcheck; {LIVE_TABLE}")
    for session in (db, loader):
        session.execute("LOAD 'simdcopy'")
    standby = cleanup.enter_context(Session(new_cluster(server=bare_server, primary=primary)))

    history(db)
    future = held_load(db, loader, holder, live_rows(db, 12001, 20000))
    holder.execute("COMMIT")
    assert future.result().error.sqlstate == "23505"
    load(db, live_rows(db, 20001, 22000))

    expected = db.rows(DIGEST)
    wait_for(lambda: standby.rows(DIGEST) == expected)
    verify(standby, standby=True)
    standby.execute("SELECT pg_promote()")
    verify(standby)


def kinds_history(db, count):
    """Loads into KINDS_TABLE by every path, with and without a checkpoint's page images."""
    counts = [load(db, kinds_rows(db, 1, count))]
    db.execute("DELETE FROM t WHERE id % 3 = 0")
    db.execute("VACUUM t")
    db.execute("CHECKPOINT")
    counts.append(load(db, kinds_rows(db, count + 1, 2 * count)))
    counts.append(load(db, kinds_rows(db, 2 * count + 1, 2 * count + 100)))
    assert counts[1]["gin"]["merged"] > 0 < counts[2]["gin"]["pending"]
    assert counts[1]["gist"]["in_place"] > 0 < counts[1]["hash"]["entries"]


@pytest.mark.kills
def test_kill_9_with_other_kinds_in_mid_load(new_cluster):
    cluster = new_cluster(SETTINGS)
    with Session(cluster) as db, Session(cluster) as victim, Session(cluster) as holder:
        db.execute(KINDS_TABLE)
        kinds_history(db, 4000)
        size = db.value("SELECT pg_relation_size('gist')")
        holder.execute("BEGIN; INSERT INTO t VALUES (29000)")
        victim.set("maintenance_work_mem", "1MB")
        future = in_background(victim.copy_from, "t", kinds_rows(db, 10001, 30000),
                               "FORMAT simd_csv", via="file")
        wait_until_blocked(db, victim)
        assert db.value("SELECT pg_relation_size('gist')") > size

        # This commit flushes the WAL of the load that is held.
        load(db, kinds_rows(db, 9001, 9500))
        expected = db.value("SELECT count(*) FROM t")
        os.kill(victim.pid, signal.SIGKILL)
        future.exception()

    wait_for(lambda: "redo done" in cluster.log())
    with wait_for(lambda: reconnect(cluster)) as db:
        assert db.value("SELECT count(*) FROM t") == expected
        db.execute("VACUUM t")
        load(db, kinds_rows(db, 10001, 13000))
        verify_kinds(db)
        check_gin_structure(db)


def test_standby_with_other_kinds(new_cluster, cleanup, bare_server):
    primary = new_cluster({"wal_keep_size": "1GB", "wal_consistency_checking": "gin,gist,hash"})
    db = cleanup.enter_context(Session(primary))
    db.execute(f"LOAD 'simdcopy'; CREATE EXTENSION amcheck; {KINDS_TABLE}")
    standby = cleanup.enter_context(Session(new_cluster(server=bare_server, primary=primary)))
    kinds_history(db, 1500)

    end = db.value("SELECT pg_current_wal_flush_lsn()")
    wait_for(lambda: standby.value("SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn", (end,)))
    verify_kinds(standby)
    check_gin_structure(standby)
