"""Loads in which several parts of the insert loop meet: conflicts, indexes, TOAST and keys."""

import base64
import random

import pytest

from harness.tables import BEFORE, TRIGGERS, amcheck, function, lines, trial, trigger
from harness.upserts import NOTHING, UPDATE, T, traced


def noise(seed, size=9000):
    """Text that does not compress, and so goes out of line."""
    return base64.b64encode(random.Random(seed).randbytes(size)).decode()[:size]


def prose(seed, size):
    """Text that compresses to about a half, with the many short matches of real writing."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("etaoinsh", k=rng.randrange(2, 8))) for _ in range(150)]
    return " ".join(rng.choices(words, k=size))[:size]


def test_updating_a_long_row_that_was_inserted_after_a_repeated_key(db):
    """The repeat starts a new command, under which the later row's chunks are written."""
    db.execute(T + TRIGGERS + BEFORE)
    rows = [(1, "a"), (1, "b"), (2, noise(1)), (2, noise(2))]
    assert not db.copy_from("t", lines(rows), UPDATE).error
    assert db.rows("SELECT * FROM t ORDER BY a") == [rows[1], rows[3]]
    amcheck(db)


@pytest.mark.parametrize("options, winner", [(NOTHING, "first"), (UPDATE, "last")],
                         ids=["nothing", "update"])
def test_equal_keys_with_different_bytes_keep_their_order(db, options, winner):
    db.execute("CREATE TABLE t (a bpchar PRIMARY KEY, b text)")
    data = lines([(f"k{i} ", "first") for i in range(100)]
                 + [(f"k{i}", "last") for i in range(100)])
    outcome = traced(db, "t", data, options)
    assert not outcome.error
    assert outcome.trace["batched"] == 100
    assert db.rows("SELECT b, count(*) FROM t GROUP BY b") == [(winner, 100)]


def test_the_server_toasts_the_rows_of_a_system_catalog(db):
    text = prose(1, 9000)

    def stored(format):
        outcome = trial(db, "SET LOCAL default_toast_compression = pglz", "pg_description",
                        lines([(1, 1, 1, text)]), f"FORMAT {format}", look=lambda db: db.rows(
                            "SELECT description, pg_column_size(description) FROM pg_description"
                            " WHERE classoid = 1"))
        assert not outcome.error
        return outcome.rows

    assert stored("simd_csv") == stored("csv")


def test_long_values_with_a_transform_on_threads(db):
    """Helpers compress ahead of time, in tuples whose transformed columns are not yet there."""
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b text, c text)")
    db.set("simdcopy.parallel", 3)
    db.set("simdcopy.debug_chunk_size", 20000)
    rows = [(i, prose(i, 5000), prose(-i, 7000)) for i in range(80)]
    outcome = db.copy_from("t", lines(rows), "FORMAT simd_csv, transform 'b = upper(b)'")
    assert not outcome.error
    assert db.last_copy().threads == 3
    assert db.rows("SELECT * FROM t ORDER BY a") == [(a, b.upper(), c) for a, b, c in rows]
    amcheck(db)


@pytest.mark.parametrize("seed", range(3))
def test_upserts_with_long_values_keys_partitions_and_rejects(db, seed):
    """Small windows make rows of this load the matches of later ones, across new commands."""
    db.execute("""
        CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent SELECT generate_series(0, 49);
        CREATE TABLE t (a int PRIMARY KEY, p int REFERENCES parent, b text CHECK (b <> 'bad'))
            PARTITION BY HASH (a);
        CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE t1 (b text, p int, a int NOT NULL, CONSTRAINT t_b_check CHECK (b <> 'bad'));
        ALTER TABLE t ATTACH PARTITION t1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE INDEX ON t (p); CREATE INDEX ON t (left(b, 9))""")
    db.set("maintenance_work_mem", "1MB")
    db.set("simdcopy.debug_chunk_size", 50000)
    rng = random.Random(seed)
    rows = [(rng.randrange(1200), rng.randrange(54),
             rng.choice(["bad", "same", f"v{i}", f"w{i}", noise(i, 3000), noise(-i, 5000)]))
            for i in range(3000)]
    outcome = traced(db, "t", lines(rows), UPDATE + ", rejects_table 'rejects'")
    assert not outcome.error
    assert outcome.trace["windows"] > 2 and outcome.trace["batched"] > 0

    good = {a: (a, p, b) for a, p, b in rows if p < 50 and b != "bad"}
    assert db.rows("SELECT * FROM t ORDER BY a") == sorted(good.values())
    amcheck(db)


@pytest.mark.parametrize("format", ["csv", "simd_csv"])
def test_an_orphan_is_found_though_a_later_row_turns_the_checks_off(db, format):
    setup = ("CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (2);"
             "CREATE TABLE t (p int REFERENCES parent);"
             + function("replicate", "IF NEW.p = 2 THEN"
                        " SET LOCAL session_replication_role = replica; END IF; RETURN NEW;")
             + trigger("BEFORE", "replicate"))
    outcome = trial(db, setup, "t", b"1\n2\n", f"FORMAT {format}")
    assert outcome.error and outcome.error.sqlstate == "23503"
