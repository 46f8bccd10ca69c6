"""Batched insertion into GIN, GiST and hash indexes: their contents, size, WAL and memory."""

import re

import pytest

from harness.index_kinds import KINDS_TABLE, check_gin_structure, kinds_rows, verify_kinds
from harness.indexes import counted, csv, load
from harness.tables import KEEPS_FREED_MEMORY, extension, lines, private_kb

WORD = "left(md5((hashint4(n + {}) % 40)::text), 5)"
WORDS = f"concat_ws(' ', {WORD.format(0)}, {WORD.format(1)}, {WORD.format(2)})"
POINT = "point(hashint4(n) % 1000, hashint4(-n) % 1000)"
NEAR = "t.a <@ circle(p.a, 40)"

# The extension, the type of column a, its value for row n, the index, and conditions on a row t
# that take their values from a row p.  Column b is n % 50, and every 23rd a is null.
CASES = {
    "gin array": (
        None, "int[]", "(ARRAY[n % 3, n % 41, NULLIF(n % 5, 0), n % 3, n])[1:n % 6]", "gin (a)",
        ["t.a @> p.a", "t.a && p.a", "t.a <@ p.a", "t.a = p.a"]),
    "gin without a list": (
        None, "text[]", f"string_to_array({WORDS}, ' ')", "gin (a) WITH (fastupdate = off)",
        ["t.a && p.a", "t.a @> p.a"]),
    "gin equal keys of other bytes": (
        None, "numeric[]", "ARRAY[n % 9, round(n % 9, n % 3), round(n % 4, 2)]", "gin (a)",
        ["t.a @> p.a", "t.a <@ p.a"]),
    "gin keys of fixed length": (
        None, "uuid[]", "ARRAY[md5((n % 30)::text), md5((n % 7)::text)]", "gin (a)",
        ["t.a @> p.a"]),
    "gin compressed keys": (
        None, "text[]", "ARRAY[repeat((n % 4)::text, CASE n % 99 WHEN 0 THEN 4000 ELSE 1 END)]",
        "gin (a)", ["t.a @> p.a", "t.a @> (SELECT ARRAY[repeat((p.b % 4)::text, 4000)])"]),
    "gin jsonb": (
        None, "jsonb", f"jsonb_build_object({WORD.format(0)}, n % 11, 'k', ARRAY[n % 2])",
        "gin (a)", ["t.a @> p.a", "t.a ? 'k'", "t.a @> '{}'"]),
    "gin jsonb paths": (
        None, "jsonb", f"jsonb_build_object({WORD.format(0)}, n % 11)", "gin (a jsonb_path_ops)",
        ["t.a @> p.a"]),
    "gin terms": (
        None, "text", WORDS, "gin (to_tsvector('simple', a)) WHERE b < 40",
        ["to_tsvector('simple', t.a) @@ (left(p.a, 2) || ':*')::tsquery AND t.b < 40"]),
    "gin trigrams": (
        "pg_trgm", "text", WORDS, "gin (a gin_trgm_ops)", ["t.a LIKE '%' || left(p.a, 4) || '%'"]),
    "gin two columns": (
        "btree_gin", "int[]", "(ARRAY[n % 50, n % 7])[1:n % 3]", "gin (a, b)",
        ["t.b = p.b", "t.a @> ARRAY[p.b]", "t.a @> p.a AND t.b < p.b"]),
    "gist points": (None, "point", POINT, "gist (a)", [NEAR, "t.a IS NULL"]),
    "gist partial": (
        None, "point", POINT, "gist (a) INCLUDE (b) WHERE b < 40", [f"{NEAR} AND t.b < 40"]),
    "gist odd points": (
        None, "point", "(ARRAY['0,0', 'inf,-inf', '1e300,1', '1,' || n])[1 + n % 4]",
        "gist (a)", ["t.a ~= p.a", "t.a << p.a"]),
    "gist two columns": (
        None, "point", POINT, "gist (a, point(b, NULLIF(b, 7)))",
        [NEAR, "point(t.b, NULLIF(t.b, 7)) ~= point(p.b, p.b)"]),
    "gist ranges": (
        None, "int4range", "int4range(n, n + n % 30)", "gist (a)", ["t.a && p.a", "t.a <@ p.a"]),
    "gist text": ("btree_gist", "text", WORDS, "gist (a, b)", ["t.a = p.a", "t.b = p.b"]),
    "gist PostGIS": (
        "postgis", "geometry", f"CASE n % 50 WHEN 0 THEN 'POINT EMPTY' ELSE {POINT}::geometry END",
        "gist (a)", ["t.a && ST_Expand(p.a, 40)"]),
    "hash text": (None, "text", f"{WORD.format(0)} || n % 99", "hash (a)", ["t.a = p.a"]),
    "hash few values": (None, "int8", "n % 3", "hash ((a + 1))", ["t.a + 1 = p.a + 1"]),
}


def answers(db, condition, *, by_index):
    query = (f"SELECT (SELECT (count(*), sum(t.id)) FROM t WHERE {condition})"
             " FROM (SELECT * FROM t WHERE id % 601 < 2 OFFSET 0) p ORDER BY p.id")
    with db.conn.transaction():
        db.execute("SET LOCAL enable_seqscan = off" if by_index else
                   "SET LOCAL enable_indexscan = off; SET LOCAL enable_indexonlyscan = off;"
                   "SET LOCAL enable_bitmapscan = off")
        assert (" i " in str(db.rows(f"EXPLAIN {query}"))) == by_index
        return db.rows(query)


@pytest.mark.parametrize("name", CASES)
def test_finds_what_a_sequential_scan_finds(db, pg_version, name):
    needs, type, value, index, conditions = CASES[name]
    if needs and not db.rows("SELECT FROM pg_available_extensions WHERE name = %s", (needs,)):
        pytest.skip(f"this server lacks {needs}")
    if name in ("gist ranges", "gist text") and pg_version < 18:
        pytest.skip("this operator class has no sort order before 18")
    if needs:
        extension(db, needs)
    db.execute(f"CREATE TABLE t (id int, a {type}, b int); CREATE INDEX i ON t USING {index}")

    def add(first, last):
        return load(db, csv(db, f"SELECT n, CASE WHEN n % 23 > 0 THEN ({value})::{type} END,"
                            f" n % 50 FROM generate_series({first}, {last}) n"))["i"]

    # The later rows fill holes, so their TIDs fall among the old ones and do not rise.
    counts = add(1, 4000)
    db.execute("DELETE FROM t WHERE id % 3 = 0")
    db.execute("VACUUM (INDEX_CLEANUP on) t")
    counts += add(4001, 7000) + add(7001, 7070)

    paths = {"gin": ["merged", "pending"], "gist": ["in_place", "by_core"], "hash": ["passes"]}
    for path in ["merged"] if "fastupdate" in index else paths[name.split()[0]]:
        assert counts[path] > 0, counts
    for condition in conditions:
        assert answers(db, condition, by_index=True) == answers(db, condition, by_index=False)
    if name.startswith("gin"):
        db.execute("SELECT gin_clean_pending_list('i')")
        check_gin_structure(db)


@pytest.mark.parametrize("setup, options", [
    ("SET maintenance_work_mem = '1MB'", "FORMAT simd_csv, parallel 2"),
    ("SET simdcopy.accelerate = on; ALTER TABLE t SET UNLOGGED", "FORMAT csv"),
    ("", "FORMAT simd_csv, on_conflict update, rejects_table r"),
], ids=["little memory", "accelerate, unlogged", "upsert"])
def test_with_other_options(db, setup, options):
    db.execute(KINDS_TABLE + setup)
    data = kinds_rows(db, 1, 8000)
    if "on_conflict" in options:
        data += b'bad,,,\n5,{3},"(1,1)",1\n'
    outcome = counted(db, db.copy_from, "t", data, options, via="file")
    assert not outcome.error
    assert all(outcome.batched[index]["entries"] > 7000 for index in ("gin", "gist", "hash"))
    verify_kinds(db)


def test_gist_without_a_sort_order_takes_no_batches(db):
    db.execute("CREATE TABLE t (a box); CREATE INDEX ON t USING gist (a)")
    assert load(db, csv(db, f"SELECT box({POINT}) FROM generate_series(1, 200) n")) == {}


@pytest.mark.parametrize("column, index, short, long", [
    ("text[]", "gin (a)", "{x}", "{%s}"), ("text", "gist (point(1, 1)) INCLUDE (a)", "x", "%s"),
], ids=["gin", "gist"])
def test_key_that_is_too_long(db, column, index, short, long):
    """The error is core's, and comes before that of a later line."""
    db.execute(f"CREATE TABLE t (a {column}); CREATE INDEX ON t USING {index}")
    noise = db.value("SELECT left(string_agg(md5(n::text), ''), 8140)"
                     " FROM generate_series(1, 300) n")
    data = lines([[short]] * 500 + [[long % noise]] + [[short]] * 3000 + [[1, 2]])
    error = db.compare_from("t", data, "csv", via="file").error
    assert (error.sqlstate, error.context) == ("54000", "COPY t, line 501")


def beside_core(db, index, value, loads):
    """Load table t through simdcopy and u through built-in COPY.  Yield counts and first LSN."""
    db.execute(f"CREATE TABLE t AS SELECT {value} a FROM generate_series(1, 0) n;"
               f"CREATE INDEX i ON t USING {index} (a); CREATE TABLE u (LIKE t INCLUDING ALL)")
    first = 1
    for count in loads:
        data = csv(db, f"SELECT {value} FROM generate_series({first}, {first + count - 1}) n")
        first += count
        db.execute("CHECKPOINT")
        start = db.value("SELECT pg_current_wal_insert_lsn()")
        counts = load(db, data)["i"]
        assert not db.copy_from("u", data, "FORMAT csv", via="file").error
        yield counts, start


def wal_since(db, start, index):
    """The bytes of the WAL records that have changed an index."""
    end, relation = db.rows("""
        SELECT pg_current_wal_flush_lsn(),
               concat_ws('/', dattablespace, oid, pg_relation_filenode(%s::regclass))
        FROM pg_database WHERE datname = current_database()""", (index,))[0]
    records = db.cluster.run("pg_waldump", "-p", db.cluster.datadir, "-s", start, "-e", end,
                             "--relation", relation, as_server=True).stdout
    return sum(map(int, re.findall(r"len \(rec/tot\): *\d+/ *(\d+)", records)))


@pytest.mark.parametrize("value, by_key", [
    ("ARRAY[n % 300, 300 + n % 701]", [False, False, True, False, False]),
    ("ARRAY[md5(n::text), md5((-n)::text)]", [False] * 5),
], ids=["common keys", "distinct keys"])
def test_gin_writes_no_more_wal_than_core(db, value, by_key):
    loads = beside_core(db, "gin", value, [100, 300, 10000, 100, 500])
    for (counts, start), expected in zip(loads, by_key):
        assert (counts["merged"] > 0) == expected
        ours, cores = wal_since(db, start, "i"), wal_since(db, start, "u_a_idx")
        assert 0 < ours <= (cores / 2 if expected else cores)


def pages_read(db, table):
    def index_pages(plan):
        if plan["Node Type"] == "Bitmap Index Scan":
            return plan["Shared Hit Blocks"] + plan["Shared Read Blocks"]
        return sum(map(index_pages, plan.get("Plans", [])))

    db.execute("SET enable_seqscan = off; SET enable_indexscan = off")
    return index_pages(db.value(
        f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT (SELECT count(*) FROM {table}"
        f" WHERE a <@ circle({POINT}, 30)) FROM generate_series(-300, -1) n")[0]["Plan"])


@pytest.mark.parametrize("index, value", [("gist", POINT), ("hash", "n")], ids=["gist", "hash"])
def test_as_good_an_index_as_cores(db, index, value):
    for counts, _ in beside_core(db, index, value, [15000, 10000]):
        ours, cores = db.rows("SELECT pg_indexes_size('t'), pg_indexes_size('u')")[0]
        assert ours <= 1.1 * cores
        if index == "gist":
            assert counts["in_place"] > 3 * counts["visits"]
            assert pages_read(db, "t") <= 1.1 * pages_read(db, "u")


@pytest.mark.parametrize("index, value, rows", [
    ("gin", "ARRAY[n % 10, n % 11, n % 12, n % 13]", 100000),
    ("gin", "ARRAY[md5(n::text)]", 40000),
    pytest.param("gist", POINT, 150000, marks=pytest.mark.large),
    ("hash", "n", 150000),
], ids=["gin, common keys", "gin, distinct keys", "gist", "hash"])
def test_memory_stays_within_the_limit(db, index, value, rows):
    db.execute(f"CREATE UNLOGGED TABLE t AS SELECT {value} a FROM generate_series(1, 0) n;"
               f"CREATE INDEX i ON t USING {index} (a);"
               "SET maintenance_work_mem = '1MB'; SET work_mem = '256kB'")
    query = f"SELECT {value} FROM generate_series(1, {{}}) n"
    small, large = csv(db, query.format(rows // 5)), csv(db, query.format(rows))
    load(db, small)
    before = private_kb(db, peak=True)
    assert load(db, large)["i"]["batches"] >= 6
    if not KEEPS_FREED_MEMORY:
        assert private_kb(db, peak=True) - before < 2000
