"""Seeded random loads into B-trees with every kind of key, checked by amcheck.

SIMDCOPY_SEED chooses other data.
"""

import os
import random
from collections import Counter

import pytest

from harness.indexes import csv, load, verify, verify_tids

SEED = int(os.environ.get("SIMDCOPY_SEED", "1"))


def pick(count):
    return f"floor(random() * {count})::int"


def one_of(*values):
    return f"(ARRAY[{', '.join(values)}])[1 + {pick(len(values))}]"


def sometimes(value, special="NULL", share=0.05):
    return f"CASE WHEN random() < {share} THEN {special} ELSE {value} END"


def noise(length):
    """Text that pglz cannot compress."""
    return (f"(SELECT left(string_agg(encode(sha256((n || ' ' || g)::bytea), 'base64'), ''),"
            f" {length}) FROM generate_series(0, 62) g)")


WORD = f"left(md5(n::text), {pick(12)})"
MIXED_CASE = f"translate({WORD}, 'ace135', 'AÉB -é')"
SIGNED = "(random() - 0.5)"
FLOAT = sometimes(f"{SIGNED} * 10 ^ ({pick(30)} - 15)",
                  one_of("'NaN'::float8", "'-0'", "0", "'inf'", "'-inf'", "NULL"))

# For each table: its columns, with values made from the row's number n, and its indexes.
TABLES = {
    "integers": (
        {"a int2": f"{SIGNED} * 65000", "b int4": sometimes(f"{SIGNED} * 4e9"),
         "c int8": f"{SIGNED} * 1.8e19", "d oid": "(random() * 4e9)::int8"},
        ["(a)", "(b DESC)", "(b NULLS FIRST)", "UNIQUE (c)", "(d)"]),
    "sequences": (
        {"a int8": "n", "b timestamptz": f"to_timestamp(n * 3 + {pick(60)})", "c int": "n % 7",
         "d date": "date '2000-01-01' + n / 50 - 100"},
        ["UNIQUE (a)", "UNIQUE (a DESC)", "(b)", "UNIQUE (c, a)", "(d)"]),
    "duplicates": (
        {"a bool": sometimes("random() < 0.3"), "b int": pick(300), "c text": "'same'",
         "d int": sometimes("n", share=0.7)},
        ["(a)", "(b)", "(c)", "(b) WITH (deduplicate_items = off)", "UNIQUE (d)", "(a DESC, b)"]),
    "scalars": (
        {"a float8": FLOAT, "b float4": FLOAT, 'c "char"': f'({pick(255)} - 127)::"char"',
         "d money": f"({SIGNED} * 1000)::numeric",
         "e time": "time '0:0' + random() * '1d'::interval",
         "f uuid": sometimes("md5(n::text)", "repeat('0', 16) || left(md5(n::text), 16)", 0.3)},
        ["(a)", "(b DESC)", "(c, e)", "(d)", "UNIQUE (f)", "(f DESC)"]),
    "numerics": (
        {"a numeric": sometimes(f"round({SIGNED}::numeric * 10 ^ {pick(20)}::numeric, {pick(4)})",
                                one_of("'NaN'::numeric", "'inf'", "'-inf'", "0", "0.00", "1e300",
                                       "-1e-80", "1e-5", "-0.5", "NULL"), 0.2),
         "b numeric": "1e20 + n::int8 * 7919 % 1000003"},
        ["(a)", "(a DESC, b)", "UNIQUE (b)"]),
    "bytes": (
        {"a text": sometimes(f"'a common prefix, ' || {WORD}"), "b char(9)": f"left({WORD}, 9)",
         "c bytea": f"decode(repeat('00', {pick(17)}) || left(md5(n::text), 2 * {pick(3)}), 'hex')",
         "d varchar": sometimes(WORD, f"repeat({WORD}, 90)"), "e name": WORD},
        ["(a)", "(a text_pattern_ops DESC)", "(b)", "(c)", "(d)", "(e, d)"]),
    "others": (
        {"a mood": one_of("'sad'", "'fine'", "'glad'"), "b int[]": f"ARRAY[{pick(40)}, {pick(40)}]",
         "c interval": one_of("'1 day'", "'24 hours'", "n || ' s'"), "d int": pick(5000)},
        ["(a, d)", "(b)", "(c)", "(d backwards)"]),
    "columns": (
        {"a int2": sometimes(pick(5)), "b text": sometimes(f"left({WORD}, 1)"),
         "c int8": sometimes(pick(50)), "d int": "n::int8 * 7919 % 1000003"},
        ["(a, b DESC NULLS LAST, c NULLS FIRST)", "UNIQUE (b, c, d) NULLS NOT DISTINCT",
         "UNIQUE (a, d) INCLUDE (b, c)", "(c) INCLUDE (b)", "(b, a) WITH (fillfactor = 50)",
         "(d) WITH (fillfactor = 100)"]),
    "expressions": (
        {"a int": sometimes(pick(10000)), "b text": MIXED_CASE, "c int": "n"},
        ["(lower(b))", "((a % 100), b)", "(a) WHERE a % 3 = 0", "UNIQUE ((-c)) WHERE a > 100",
         "((ROW(a, b)::pair))"]),
    "collations": (
        {"a text": sometimes(MIXED_CASE), "b int": "n"},
        ["(a COLLATE german)", "UNIQUE (a COLLATE german DESC, b)", "(a COLLATE caseless)",
         '(a COLLATE "POSIX")']),
}

TYPES = """
CREATE TYPE mood AS ENUM ('glad');
ALTER TYPE mood ADD VALUE 'sad' BEFORE 'glad';
ALTER TYPE mood ADD VALUE 'fine' BEFORE 'glad';
CREATE TYPE pair AS (a int, b text);
CREATE FUNCTION backwards(a int, b int) RETURNS int IMMUTABLE RETURN btint4cmp(b, a);
CREATE OPERATOR CLASS backwards FOR TYPE int USING btree AS
    OPERATOR 1 >, OPERATOR 2 >=, OPERATOR 3 =, OPERATOR 4 <=, OPERATOR 5 <,
    FUNCTION 1 backwards(int, int);
"""

COLLATIONS = """
CREATE COLLATION german (provider = icu, locale = 'de');
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
"""


class Table:
    """The table t, with indexes i0, i1 and so on, and a supply of new rows."""

    def __init__(self, db, columns, indexes, kind=""):
        self.db, self.rows, self.counts = db, 0, Counter()
        self.names = [f"i{number}" for number in range(len(indexes))]
        self.values = ", ".join(f"({value})::{column.split(' ', 1)[1]}"
                                for column, value in columns.items())
        db.execute(f"SELECT setseed(1.0 / {SEED}); CREATE {kind} TABLE t ({', '.join(columns)})")
        for name, index in zip(self.names, indexes):
            unique, _, rest = index.partition("(")
            db.execute(f"CREATE {unique} INDEX {name} ON t ({rest}")

    def load(self, count):
        data = csv(self.db, f"SELECT {self.values} FROM generate_series({self.rows + 1},"
                   f" {self.rows + count}) n")
        self.rows += count
        batched = load(self.db, data)
        assert sorted(batched) == self.names
        self.counts += sum(batched.values(), Counter())
        return batched

    def delete(self, share):
        self.db.execute(f"DELETE FROM t WHERE random() < {share}")

    def vacuum(self):
        self.db.execute("VACUUM (INDEX_CLEANUP on) t")


def make_table(db, name):
    if name == "collations":
        if not db.rows("SELECT FROM pg_collation WHERE collprovider = 'i' AND collname ~ '^de'"):
            pytest.skip("this server lacks ICU")
        db.execute(COLLATIONS)
    db.execute(TYPES)
    return Table(db, *TABLES[name])


@pytest.mark.parametrize("name", TABLES)
def test_keys(db, name):
    table = make_table(db, name)

    # A wrong sort would do no damage, but would show as visits that add next to nothing.
    for index, counts in table.load(3000).items():
        pages = db.value("SELECT pg_relation_size(%s) / 8192", (index,))
        assert counts["visits"] <= pages + 3 and counts["by_core"] <= 3, (index, counts)

    table.load(4000)
    table.load(100)

    # The next rows fill holes, so their TIDs fall inside posting lists.
    table.delete(0.3)
    table.vacuum()
    db.set("maintenance_work_mem", "1MB")
    table.load(3000)
    assert all(table.counts[path] > 0 for path in ("merged", "in_place", "splits"))
    verify(db)
    verify_tids(db)


@pytest.mark.large
@pytest.mark.parametrize("name", TABLES)
def test_long_history(db, name):
    table, choose = make_table(db, name), random.Random(SEED)
    for _ in range(12):
        db.set("maintenance_work_mem", choose.choice(["1MB", "4MB", "64MB"]))
        table.load(choose.choice([100, 2000, 10000, 50000]))
        table.delete(choose.choice([0, 0.05, 0.5, 0.99]))
        db.execute(choose.choice(["CHECKPOINT", "VACUUM t", "SELECT", "REINDEX TABLE t"]))
    verify(db)
    table.vacuum()
    verify_tids(db)


@pytest.mark.parametrize("threads", [1, 3])
def test_batch_sorted_in_parts(db, threads):
    table = Table(db, {"a int": sometimes(pick(10 ** 6)), "b numeric": f"{SIGNED}::numeric(9, 5)",
                       "c text": sometimes(f"'https://example.com/' || {pick(10 ** 6)}")},
                  ["(a)", "(b)", "(c DESC)", "((ARRAY[a / 1000]))"])
    db.set("simdcopy.parallel", threads)
    for index, counts in table.load(50000).items():
        pages = db.value("SELECT pg_relation_size(%s) / 8192", (index,))
        assert counts["visits"] <= pages + 10, (index, counts)
        assert (counts["helpers"] > 0) == (threads > 1 and index != "i3"), index
    verify(db)


@pytest.mark.parametrize("longest", [300, 1400, 2692])
def test_long_entries(db, longest):
    """2692 characters make the largest entry that a B-tree takes."""
    length = sometimes(pick(longest), f"{longest} - {pick(50)}", 0.3)
    table = Table(db, {"a text": noise(length), "b text": f"repeat('x', {pick(3)} * 150)"},
                  ["(a)", "(a DESC) WITH (fillfactor = 100)", "(b)",
                   "(left(a, 0)) INCLUDE (b)", "(b DESC) WITH (fillfactor = 10)"])
    for count in (300, 600, 100):
        table.load(count)
    assert table.counts["merged"] > 0 and table.counts["splits"] > 0
    verify(db)
    verify_tids(db)


def test_short_entries_among_the_longest(db):
    length = sometimes("4", "2692", 0.03)
    table = Table(db, {"a text": noise(length)}, ["(a)", "(a DESC) WITH (fillfactor = 100)"])
    for _ in range(3):
        table.load(1000)
    assert table.counts["splits"] > 0 and table.counts["by_core"] > 0
    verify(db)
    verify_tids(db)


@pytest.mark.parametrize("kind", ["UNLOGGED", "TEMPORARY"])
def test_without_wal(db, kind):
    table = Table(db, *TABLES["duplicates"], kind)
    for count in (3000, 3000, 70):
        table.load(count)
    assert table.counts["splits"] > 0 and table.counts["in_place"] > 0
    verify(db)
    verify_tids(db)


@pytest.mark.parametrize("marked", [False, True], ids=["dead", "known dead"])
def test_dead_entries(db, marked):
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b int); CREATE INDEX ON t (b)")
    data = csv(db, "SELECT n * 2, n * 7919 % 10007 FROM generate_series(1, 5000) n")
    load(db, data)
    db.execute("DELETE FROM t")
    if marked:
        db.execute("SET enable_seqscan = off; SET enable_bitmapscan = off;"
                   "SELECT * FROM t WHERE a > 0; SELECT * FROM t WHERE b >= 0; RESET ALL")

    # Core has to judge each key that is there already, and gets to remove the known dead.
    batched = load(db, data + csv(db, "SELECT n * 2 + 1, n FROM generate_series(4000, 9000) n"))
    assert batched["t_pkey"]["by_core"] > 0 and batched["t_pkey"]["merged"] > 0
    verify(db)
    db.execute("VACUUM (INDEX_CLEANUP on) t")
    verify_tids(db)


def test_entries_that_are_fewer_than_leaves(db):
    """These go straight to their leaves, but for a key that equals a separator."""
    db.execute("CREATE TABLE t (a int, b int, c char(300) DEFAULT '');"
               "CREATE UNIQUE INDEX a ON t (a DESC) INCLUDE (c) WITH (fillfactor = 50);"
               "CREATE INDEX b ON t (b, c) WITH (fillfactor = 50, deduplicate_items = off)")
    rows = "SELECT n, n / 90 FROM generate_series({}, 60000, {}) n"
    load(db, csv(db, rows.format(0, 10)), table="t (a, b)")
    for first in range(1, 5):
        batched = load(db, csv(db, rows.format(first, 170)), table="t (a, b)")
        assert batched["a"]["straight"] > batched["a"]["visits"] / 2
        assert batched["b"]["straight"] > 0
    verify(db)
    verify_tids(db)

    # One of so many neighbours is the last of its leaf, and one the first.
    for twin in range(30000, 30160, 10):
        data = csv(db, rows.format(5, 170)) + b"%d,0\n" % twin
        assert db.load("t (a, b)", data, "FORMAT simd_csv").error.sqlstate == "23505"
        db.execute("VACUUM (INDEX_CLEANUP on, TRUNCATE off) t")


def test_emptied_index(db):
    """VACUUM leaves a tall, thin tree with a fast root, and pages to be used again."""
    table = Table(db, {"a text": noise(200)}, ["UNIQUE (a)"])
    table.load(3000)
    size = db.value("SELECT pg_relation_size('i0')")
    table.delete(1)
    for _ in range(2):
        table.vacuum()
        db.execute("SELECT pg_current_xact_id()")
    assert table.load(2500)["i0"]["splits"] > 20
    assert db.value("SELECT pg_relation_size('i0')") < 1.5 * size
    verify(db)
    verify_tids(db)
