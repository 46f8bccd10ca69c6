"""on_conflict as a subscriber and an output plugin see it."""

import pytest

from harness.replication import Publisher, Replication
from harness.tables import lines, pairs
from harness.upserts import LONG, NOTHING, RACE, T, UPDATE, lose_the_race, traced, upsert, values


def test_a_subscriber_sees_nothing_of_a_lost_race(new_cluster, cleanup):
    pair = Replication(new_cluster, cleanup, RACE)
    for options, winner in [(NOTHING, "theirs"), (UPDATE, "mine")]:
        pair.db.execute("TRUNCATE t")
        pair.decoded()
        trace = lose_the_race(pair.db, pair.connect(), options).trace
        assert (trace["batched"], trace["speculative"]) == (0, 150)
        pair.check("t")
        assert pair.subscriber.value("SELECT b FROM t WHERE a = 150") == winner

        seen = [line.split()[2] for line in pair.decoded() if line.startswith("table public.t:")]
        assert sorted(seen) == ["INSERT:"] * 300 + ["UPDATE:"] * (winner == "mine")


def test_a_load_that_fails_while_the_subscriber_is_away(new_cluster, cleanup):
    """The abort of a subtransaction that was never streamed would crash the subscriber."""
    pair = Replication(new_cluster, cleanup, T, {"maintenance_work_mem": "1MB"})
    assert pair.db.copy_from("t", pairs(20000), UPDATE).count == 20000
    pair.check("t")
    pair.enable(False)
    data = lines((i + 20000 * (i % 50 == 0), "new") for i in range(20000))
    assert pair.db.copy_from("t", data + b"x,bad\n", UPDATE).error.sqlstate == "22P02"
    assert not [line for line in pair.decoded(streaming=True) if "aborting" in line][1:]
    pair.enable()
    assert pair.db.copy_from("t", data, UPDATE).count == 20000
    pair.check("t")


@pytest.mark.parametrize("second_key", ["", "CREATE UNIQUE INDEX ON t (a, length(b))"])
def test_a_plugin_sees_what_insert_shows_it(new_cluster, cleanup, second_key):
    publisher = Publisher(new_cluster, cleanup, T + "CREATE INDEX ON t (length(b));" + second_key)
    db = publisher.db
    rows = [(i * 7 % 300, LONG if i % 50 == 0 else f"v{i % 2}") for i in range(300)]

    def changes(action):
        db.execute("TRUNCATE t; INSERT INTO t SELECT g, 'v1' FROM generate_series(1, 300, 3) g")
        publisher.decoded()
        assert not action().error
        return publisher.decoded()

    for options, insert in [(UPDATE, upsert(rows)),
                            (NOTHING, f"INSERT INTO t {values(rows)} ON CONFLICT DO NOTHING")]:
        expected = changes(lambda: db.attempt(insert))
        assert changes(lambda: db.copy_from("t", lines(rows), options)) == expected
        assert len(expected) > 200


def test_an_unlogged_table_keeps_its_batches(new_cluster, cleanup):
    db = Publisher(new_cluster, cleanup, T.replace("TABLE", "UNLOGGED TABLE")).db
    assert traced(db, "t", pairs(100), UPDATE).trace["batched"] == 100
