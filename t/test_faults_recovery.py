"""Loads and crashes, standbys and subscribers."""

import gzip
import os
import random
import signal

import psycopg
import pytest

from harness import Session, wait_for
from harness.tables import amcheck, in_background, pairs

pytestmark = pytest.mark.once

TABLE = "CREATE TABLE {} (a int PRIMARY KEY, b text);"
DATA = pairs(5000) + b"0," + random.Random(1).randbytes(9000).hex().encode() + b"\n-1,\n"
SETTINGS = {"shared_preload_libraries": "simdcopy", "simdcopy.debug_chunk_size": 1024}

# The options and data of loads that must all give the same table.
LOADS = {"plain": ("", DATA), "threads": (", parallel 3", gzip.compress(DATA)),
         "frozen": (", FREEZE", DATA),
         "tolerant": (", on_conflict nothing, rejects_table r", DATA + b"1,twin\nx,y\n")}


def digest(db, table):
    return db.rows(f"SELECT count(*), md5(string_agg(_r::text, '' ORDER BY _r)) FROM {table} _r")


def load_all(db):
    """Each table is new or truncated in its load's transaction, which may spare it the WAL."""
    for name, (options, data) in LOADS.items():
        with db.conn.transaction():
            db.execute(f"TRUNCATE {name}")
            assert db.copy_from(name, data, "FORMAT simd_csv" + options, via="file").count == 5002
        assert db.last_copy().threads == (3 if name == "threads" else 1)


def prepare(db):
    """Returns the digest of DATA as built-in COPY loads it."""
    db.execute("CREATE EXTENSION simdcopy;"
               + "".join(map(TABLE.format, [*LOADS, "reference", "old", "cut"])))
    db.copy_from("reference", DATA, "FORMAT csv")
    return digest(db, "reference")


def reconnect(cluster):
    try:
        return Session(cluster)
    except psycopg.OperationalError:
        return None


@pytest.mark.kills
@pytest.mark.parametrize("wal_level", ["minimal", "replica", "logical"])
def test_kill_9(new_cluster, wal_level):
    cluster = new_cluster({**SETTINGS, "wal_level": wal_level, "max_wal_senders": 0,
                           "wal_skip_threshold": 0})
    with Session(cluster) as db, Session(cluster) as victim:
        expected = prepare(db)
        db.execute("CHECKPOINT")
        load = in_background(victim.attempt, f"COPY cut FROM PROGRAM 'cat {db.file(DATA)};"
                             " while sleep 0.1; do echo; done' (FORMAT simd_csv, parallel 3)")
        wait_for(lambda: db.rows("SELECT FROM pg_stat_progress_copy WHERE tuples_processed > 4000"))

        # These commits also flush the WAL of the unfinished load.
        load_all(db)
        assert db.copy_from("old", DATA, "FORMAT simd_csv").count == 5002
        os.kill(victim.pid, signal.SIGKILL)
        load.exception()

    wait_for(lambda: "redo done" in cluster.log())
    with wait_for(lambda: reconnect(cluster)) as db:
        for name in [*LOADS, "old"]:
            assert digest(db, name) == expected, name
        assert db.rows("SELECT count(*), pg_relation_size('cut') > 0 FROM cut") == [(0, True)]
        assert db.rows("SELECT line FROM r ORDER BY 1") == [(5003,), (5004,)]
        assert db.copy_from("cut", DATA, "FORMAT simd_csv").count == 5002
        amcheck(db)


def test_standby_and_subscriber(new_cluster, cleanup):
    primary = new_cluster({**SETTINGS, "wal_level": "logical", "wal_consistency_checking": "all"})
    db = cleanup.enter_context(Session(primary))
    expected = prepare(db)
    standby = cleanup.enter_context(Session(new_cluster(primary=primary)))
    subscriber = cleanup.enter_context(Session(new_cluster()))

    names = [*LOADS, "cut", "old"]
    db.execute(f"CREATE PUBLICATION p FOR TABLE {', '.join(names)}")
    subscriber.execute("".join(map(TABLE.format, names)))
    subscriber.execute(f"CREATE SUBSCRIPTION s CONNECTION $${primary.dsn()}$$ PUBLICATION p"
                       " WITH (copy_data = false)")

    load_all(db)
    assert db.copy_from("cut", DATA + b"x,y\n", "FORMAT simd_csv, parallel 3").error
    assert db.copy_from("old", DATA, "FORMAT simd_csv").count == 5002
    for follower in (standby, subscriber):
        wait_for(lambda: digest(follower, "old") == expected)
        for name in LOADS:
            assert digest(follower, name) == expected, name
        assert follower.rows("TABLE cut") == []
    assert standby.rows("SELECT ctid, * FROM plain") == db.rows("SELECT ctid, * FROM plain")
    amcheck(subscriber)
