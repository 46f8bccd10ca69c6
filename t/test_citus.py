"""What only a real Citus coordinator with workers can show.  test_routed.py has the rest."""

import os
import signal

import pytest

from harness import Session, routers, wait_for

T = "CREATE TABLE {t} (a int NOT NULL, b text DEFAULT 'none')"
BLOCK = b"".join(b"%d,%s\n" % (i, b"x" * 200) for i in range(5000))


@pytest.fixture(scope="module")
def citus(server):
    with routers.citus(server, {"autovacuum": "off", "jit": "off"}) as started:
        started.cluster.psql("CREATE EXTENSION simdcopy")
        yield started


@pytest.fixture
def db(citus):
    with Session(citus.cluster) as session:
        session.execute("DROP TABLE IF EXISTS t")
        yield session


@pytest.mark.parametrize("routing", ["create_reference_table('t')",
                                     "create_distributed_table('t', NULL)",
                                     "citus_add_local_table_to_metadata('t')"])
def test_other_kinds_of_table(db, routing):
    db.execute(T.format(t="t") + f"; SELECT {routing}")
    assert db.copy_from("t (a)", b"1\n2\n", "FORMAT simd_csv, parallel 2").count == 2
    assert db.last_copy().insert_method == "routed"
    placements = db.rows("SELECT result FROM run_command_on_placements('t',"
                         " 'SELECT string_agg(a || b, '','' ORDER BY a) FROM %s')")
    assert placements == [("1none,2none",)] * (3 if "reference" in routing else 1)


def test_partitioned_and_from_a_worker(citus, db):
    citus.create(db, T + " PARTITION BY RANGE (a); CREATE TABLE {t}_all PARTITION OF {t} DEFAULT")
    with Session(citus.workers[0]) as worker:
        worker.execute("LOAD 'simdcopy'")
        for session, table in ((db, "t"), (db, "t_all"), (worker, "t")):
            assert session.copy_from(table, BLOCK, "FORMAT simd_csv").count == 5000
            assert session.last_copy().insert_method == "routed"
    assert db.value("SELECT count(*) FROM t") == 15000


def test_append_distribution_is_left_to_citus(db):
    db.execute(T.format(t="t") + "; SELECT create_distributed_table('t', 'a', 'append')")
    shard = db.value("SELECT master_create_empty_shard('t')")
    assert db.copy_from("t", b"1,one\n", f"FORMAT simd_csv, append_to_shard {shard}").count == 1
    assert (db.last_copy().handled, db.rows("TABLE t")) == (False, [(1, "one")])


def test_worker_dies_in_mid_load(citus, db):
    citus.create(db, T)
    victim = citus.workers[1]

    def copying(worker):
        return worker.psql("SELECT pid FROM pg_stat_progress_copy WHERE tuples_processed > 0")

    def blocks():
        # Rows reaching the workers before the input has ended also shows that the load streams.
        for _ in range(200):
            yield BLOCK
            if all(map(copying, citus.workers)):
                break
        os.kill(int(wait_for(lambda: copying(victim)).split()[0]), signal.SIGKILL)
        yield BLOCK

    assert db.copy_from("t", blocks(), "FORMAT simd_csv").error
    assert db.last_copy().handled
    wait_for(lambda: "reinitializing" in victim.log())
    victim.wait_until_ready()
    with Session(citus.cluster) as later:
        assert later.value("SELECT count(*) FROM t") == 0
        assert later.copy_from("t", BLOCK, "FORMAT simd_csv").count == 5000
    assert [w.psql("SELECT count(*) FROM pg_prepared_xacts") for w in citus.workers] == ["0", "0"]
