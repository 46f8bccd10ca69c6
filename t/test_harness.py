"""The harness sees what the other tests rely on it to see."""

import os
import signal

import pytest

from harness import Session, wait_for
from harness.logwatch import LogWatch

pytestmark = pytest.mark.once


@pytest.mark.parametrize("via", ["stdin", "file", "program"])
def test_load_records_rows_and_errors(db, via):
    db.execute("CREATE TABLE t (a int, b text)")
    good = db.load("t", [b"1,", b"x\n"], "FORMAT csv", via=via)
    assert (good.count, good.rows, good.error) == (1, [("(1,x)",)], None)
    bad = db.load("t", b"x,y\n", "FORMAT csv", via=via)
    assert (bad.error.sqlstate, bad.error.context) == ("22P02", 'COPY t, line 1, column a: "x"')
    assert db.value("SELECT count(*) FROM t") == 0


@pytest.mark.parametrize("via", ["stdout", "file", "program"])
def test_copy_to_records_bytes(db, via):
    assert db.copy_to("(VALUES (1), (2))", via=via).data == b"1\n2\n"


def test_notices_are_recorded(db):
    assert [n.message for n in db.attempt("DO 'BEGIN RAISE NOTICE ''hi''; END'").notices] == ["hi"]


@pytest.mark.kills
def test_a_dead_backend_is_noticed(new_cluster):
    cluster = new_cluster()
    with Session(cluster) as victim:
        os.kill(victim.pid, signal.SIGKILL)
    assert "signal 9" in wait_for(lambda: LogWatch(cluster).trouble(allow_kill=False))
    cluster.wait_until_ready()
