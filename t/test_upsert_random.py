"""on_conflict on random tables, against one INSERT ... ON CONFLICT for each row."""

import json
import random

import pytest

from harness.tables import amcheck, function, lines
from harness.upserts import one_by_one, upsert, values

COLUMNS = "a int, b text DEFAULT 'none', c int, d int DEFAULT 7"
KEYS = ["ALTER TABLE {t} ADD UNIQUE (b)",
        "ALTER TABLE {t} ADD UNIQUE (c, d)",
        "ALTER TABLE {t} ADD UNIQUE NULLS NOT DISTINCT (b, c)",
        "CREATE UNIQUE INDEX ON {t} (upper(b)) WHERE d > 4",
        "CREATE UNIQUE INDEX ON {t} ((1000000 / c))",
        "ALTER TABLE {t} ADD EXCLUDE USING gist (int4range(c, c + d) WITH &&)"
        " WHERE (c + d IS NOT NULL)"]
EXTRAS = ["CREATE INDEX ON t (d, b)",
          "ALTER TABLE t ADD g int GENERATED ALWAYS AS (c + d) STORED",
          "ALTER TABLE t ADD CHECK ((c + d) % 23 <> 0)",
          "ALTER TABLE t ADD n int DEFAULT 0;" + function("bump", "NEW.n := OLD.n + 1; RETURN NEW;")
          + "CREATE TRIGGER x BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION bump()",
          "ALTER TABLE t ADD f int;" + function("first", "NEW.f := NEW.c; RETURN NEW;")
          + "CREATE TRIGGER y BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION first()"]
CONDITIONS = ["excluded.c > t.c", "excluded IS DISTINCT FROM t AND t.d <> 3",
              "excluded.d > (SELECT count(*) % 7 FROM t o WHERE o.a < excluded.a)"]


def make_table(db, rng):
    if rng.random() < 0.3:
        tables = ["even", "odd"]
        db.execute(f"CREATE TABLE t ({COLUMNS}, PRIMARY KEY (a)) PARTITION BY HASH (a);"
                   "CREATE TABLE even PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);"
                   "CREATE TABLE odd (d int, gone int, c int, b text, a int NOT NULL);"
                   "ALTER TABLE odd DROP gone;"
                   "ALTER TABLE t ATTACH PARTITION odd FOR VALUES WITH (MODULUS 2, REMAINDER 1)")
    else:
        tables = ["t"]
        db.execute(f"CREATE TABLE t ({COLUMNS}, PRIMARY KEY (a))")
    for key in rng.sample(KEYS, rng.choice([0, 0, 1, 2, 3])):
        db.execute(key.format(t=rng.choice(tables)))
    for extra in rng.sample(EXTRAS, rng.choice([0, 0, 1, 2])):
        db.execute(extra)


def make_rows(rng, count, partial):
    rows = [{"a": rng.randrange(400), "b": rng.choice("vV") + str(rng.randrange(300)),
             "c": rng.choice([None, 0] + rng.sample(range(3000), 30)), "d": rng.randrange(1, 9)}
            for _ in range(count)]
    if rng.random() < 0.5:
        rows.sort(key=lambda row: row["a"], reverse=rng.random() < 0.3)
    return [{name: value for name, value in row.items()
             if name == "a" or not partial or rng.random() < 0.7} for row in rows]


def statement(row, action, condition="true"):
    columns, sets = ", ".join(row), ", ".join(list(row)[1:])
    if action == "update" and sets:
        return upsert([row.values()], columns, sets=sets, where=condition)
    key = "" if action == "nothing" else "(a)"
    return f"INSERT INTO t ({columns}) {values([row.values()])} ON CONFLICT {key} DO NOTHING"


def check(db, seed):
    rng = random.Random(seed)
    make_table(db, rng)
    one_by_one(db, (statement(row, "nothing") for row in make_rows(rng, 200, False)))
    db.execute("DELETE FROM t WHERE a % 7 = 0")

    action = rng.choice(["update"] * 4 + ["nothing", "nothing, conflict_key (a)"])
    partial = rng.random() < 0.4
    condition = rng.choice(["true"] * 4 + CONDITIONS) if action == "update" else "true"
    options = f"FORMAT simd_{'jsonl' if partial else 'csv'}, on_conflict {action}"
    if condition != "true":
        options += f", update_where $${condition}$$"

    def contents():
        amcheck(db)
        return db.rows("SELECT t::text FROM t ORDER BY a")

    def compare(rows, rejects=""):
        """Return the lines that fail."""
        with db.conn.transaction(force_rollback=True):
            count, failures = one_by_one(db, (statement(row, action, condition) for row in rows))
            expected = contents()
        data = ("\n".join(map(json.dumps, rows)).encode() if partial
                else lines(row.values() for row in rows))
        with db.conn.transaction(force_rollback=True):
            outcome = db.copy_from("t (a, b, c, d)", data, options + rejects)
            if failures and not rejects:
                assert outcome.error, failures
                return failures
            assert not outcome.error
            assert contents() == expected
            assert outcome.count <= count
            if rejects:
                assert db.rows("SELECT line, sqlstate FROM r ORDER BY 1") == failures
        return failures

    # A row that fails leaves no trace, so the others do the same without it.
    rows = make_rows(rng, 400, partial)
    failures = dict(compare(rows))
    compare([row for line, row in enumerate(rows, 1) if line not in failures])
    compare([row for line, row in enumerate(rows, 1) if failures.get(line) != "22012"],
            ", rejects_table r, record_conflicts false")


@pytest.mark.parametrize("seed", range(16))
def test_same_as_one_insert_for_each_row(db, seed):
    check(db, seed)


@pytest.mark.large
@pytest.mark.parametrize("seed", range(16, 200))
def test_many_more_tables(db, seed):
    check(db, seed)
