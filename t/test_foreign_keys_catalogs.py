"""Foreign keys in schemas that have a history, and not only a CREATE TABLE."""

import random

import pytest

from foreign_key_cases import checks, same_as_core
from harness.tables import lines, trial


@pytest.mark.parametrize("type", ["int", "text"])
@pytest.mark.parametrize("target", ["t", "c1"])
def test_an_adopted_key_that_names_another_index(db, type, target):
    db.execute(f"""
        CREATE TABLE p (a int, b {type}, UNIQUE (b, a)); INSERT INTO p VALUES (2, '1');
        CREATE TABLE c1 (a int, b {type}, FOREIGN KEY (a, b) REFERENCES p (a, b));
        ALTER TABLE p ADD PRIMARY KEY (a, b);
        CREATE TABLE t (a int, b {type}, FOREIGN KEY (a, b) REFERENCES p) PARTITION BY LIST (a);
        ALTER TABLE t ATTACH PARTITION c1 DEFAULT""")
    assert db.value("SELECT count(DISTINCT conindid) FROM pg_constraint"
                    " WHERE confrelid = 'p'::regclass") == 2
    assert same_as_core(db, "", b"2,1\n", target=target) == {"t_a_b_fkey": (1, 0)}
    assert db.copy_from(target, b"1,2\n", "FORMAT simd_csv").error.sqlstate == "23503"


class History:
    """A parent p and a child t, both with the columns x, y and z, that are built step by step."""

    def __init__(self, db, rng):
        self.db, self.rng = db, rng
        self.types = {name: rng.choice(["int2", "int8", "text", "numeric"]) for name in "xyz"}
        self.key = self.shuffled("xyz")[:rng.randint(2, 3)]

    def shuffled(self, items):
        return self.rng.sample(list(items), len(items))

    def create(self, name, partition_by=None):
        columns = [f"{column} {type} NOT NULL" for column, type in self.types.items()]
        layout = f"PARTITION BY HASH ({partition_by})" if partition_by else ""
        self.db.execute(f"CREATE TABLE {name} ({', '.join(self.shuffled(columns + ['gone int']))})"
                        f" {layout}; ALTER TABLE {name} DROP gone")

    def add_index(self, table, ordered=None):
        columns = [column + self.rng.choice(["", " DESC"])
                   for column in ordered or self.shuffled(self.key)]
        self.db.execute(f"CREATE UNIQUE INDEX ON {table} ({', '.join(columns)})")

    def add_key(self, table, columns):
        self.db.execute(f"ALTER TABLE {table} ADD FOREIGN KEY ({', '.join(columns)})"
                        f" REFERENCES p ({', '.join(columns)})")

    def attach(self, table, number):
        self.db.execute(f"ALTER TABLE {table} ATTACH PARTITION {table}{number}"
                        f" FOR VALUES WITH (MODULUS 2, REMAINDER {number})")

    def build_parent(self):
        partitioned = self.rng.random() < 0.5
        self.create("p", partitioned and self.key[0])
        self.add_index("p", self.key)
        for number in range(2 if partitioned else 0):
            self.create(f"p{number}")
            for _ in range(self.rng.randrange(3)):
                self.add_index(f"p{number}", self.rng.choice([self.key, None]))
            self.attach("p", number)

    def meddle(self):
        """Change something that no check may depend on."""
        choice = self.rng.randrange(4)
        if choice == 0:
            self.db.execute("REINDEX TABLE CONCURRENTLY p")
        elif choice == 1:
            self.db.execute(f"ALTER TABLE p RENAME {self.key[0]} TO w;"
                            f"ALTER TABLE p RENAME w TO {self.key[0]}")
        elif choice == 2:
            self.add_index("p")

    def build(self):
        self.build_parent()
        columns = self.shuffled(self.key)
        for number in range(2):
            self.create(f"t{number}")
            if self.rng.random() < 0.8:
                self.add_key(f"t{number}", self.rng.choice([columns] * 3 + [self.key]))
            self.meddle()

        # A key takes the oldest index that suits it, and a rebuilt index is a new one.
        self.add_index("p", self.key[::-1])
        oldest = self.db.value("SELECT min(indexrelid)::regclass::text FROM pg_index"
                               " WHERE indrelid = 'p'::regclass")
        self.db.execute(f"REINDEX INDEX CONCURRENTLY {oldest}")

        self.create("t", self.rng.choice("xyz"))
        steps = [lambda: self.add_key("t", columns), lambda: self.attach("t", 0),
                 lambda: self.attach("t", 1), self.meddle]
        for step in self.shuffled(steps):
            step()


@pytest.mark.parametrize("seed", range(12))
def test_random_histories(db, seed):
    rng = random.Random(seed)
    history = History(db, rng)
    history.build()

    def key_of(row):
        return tuple(row["xyz".index(column)] for column in history.key)

    rows = [(x, y, z) for x in range(5) for y in range(5) for z in range(5)]
    keys = set(rng.sample(sorted(set(map(key_of, rows))), 12))
    parents = {key_of(row): row for row in rows if key_of(row) in keys}
    assert db.copy_from("p (x, y, z)", lines(parents.values()), "FORMAT csv").count == 12

    good = [row for row in rows if key_of(row) in keys]
    counts = same_as_core(db, "", lines(good), target="t (x, y, z)")
    assert counts and all(queued == 0 for _, queued in counts.values())

    outcome = trial(db, "SET LOCAL client_min_messages = debug1", "t (x, y, z)", lines(rows),
                    "FORMAT simd_csv, rejects_table 'r'", look=lambda db: db.rows(
                        "SELECT x::int, y::int, z::int FROM t ORDER BY 1, 2, 3"))
    assert outcome.rows == good and checks(outcome)
