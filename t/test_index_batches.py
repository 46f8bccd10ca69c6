"""What a user sees of batched index insertion: errors, triggers, memory, size and WAL."""

import pytest

from harness.indexes import LIVE_TABLE, counted, csv, live_rows, load, verify, verify_tids
from harness.tables import KEEPS_FREED_MEMORY, function, lines, private_kb, trigger

BY_INDEX = "SET enable_seqscan = off; SET enable_bitmapscan = off;"


def same_error(db, data, sqlstate):
    """Assert that built-in COPY and ours fail alike, but for our hint, and return the error."""
    # Dead entries from an earlier attempt would send all of ours to core's insertion.
    db.execute("VACUUM (INDEX_CLEANUP on, TRUNCATE off) t")
    actual = db.load("t", data, "FORMAT simd_csv", via="file").error
    expected = db.load("t", data, "FORMAT csv", via="file").error
    assert expected.sqlstate == sqlstate
    assert actual._replace(hint=None) == expected
    return actual


class TestDuplicates:
    @pytest.fixture(autouse=True)
    def table(self, db):
        db.execute(LIVE_TABLE)
        assert load(db, live_rows(db, 1, 3000))["ta"]["merged"] > 0
        yield
        verify(db)

    @pytest.mark.parametrize("line", [1, 2500, 5001])
    def test_of_an_old_row(self, db, line):
        rows = live_rows(db, 3001, 8000).splitlines(True)
        rows.insert(line - 1, live_rows(db, 77, 77).replace(b",", b",x", 1))
        assert same_error(db, b"".join(rows), "23505").context == f"COPY t, line {line}"

    @pytest.mark.parametrize("memory", ["1MB", "64MB"])
    def test_within_the_file(self, db, memory):
        db.set("maintenance_work_mem", memory)
        twin = b"0," + live_rows(db, 3005, 3005).split(b",", 1)[1]
        data = live_rows(db, 3001, 20000) + twin + live_rows(db, 20001, 21000)
        assert same_error(db, data, "23505").context == "COPY t, line 17001"

    @pytest.mark.parametrize("key", ["1", "1.0"], ids=["by radix", "by comparing"])
    def test_whose_later_row_has_the_lower_tid(self, db, key):
        """The first twin is too long for the holes that the second one fits in."""
        db.execute("ALTER TABLE t ADD d text;"
                   "DELETE FROM t WHERE c % 7 = 0")
        db.execute("VACUUM t")
        rows = live_rows(db, 3001, 3300).replace(b"\n", b",\n").splitlines(True)
        rows.insert(100, b"-1,x,-1," + b"d" * 1900 + b"\n")
        data = b"".join(rows) + b"-2,y,-1,\n"
        by_tid = "SELECT a FROM t WHERE c = -1 ORDER BY ctid"
        assert db.load("t", data, "FORMAT simd_csv", query=by_tid).rows == [(-2,), (-1,)]

        db.execute("VACUUM t")
        db.execute(f"CREATE UNIQUE INDEX ON t ((CASE WHEN c = -1 THEN {key} END))")
        error = db.copy_from("t", data, "FORMAT simd_csv").error
        assert (error.sqlstate, error.context) == ("23505", "COPY t, line 302")

    def test_at_the_edges_of_leaves(self, db):
        """A key that equals a high key is on the next page, where a merge would not look."""
        db.execute("CREATE EXTENSION IF NOT EXISTS pageinspect SCHEMA public")
        edges = db.rows("SELECT a FROM bt_page_items('ta', 2) i JOIN t ON t.ctid = i.htid"
                        " WHERE itemoffset > 1 ORDER BY a")
        data = live_rows(db, 3001, 6000)
        for a, in (edges[0], edges[-1]):
            assert same_error(db, data + b"%d,x,0\n" % a, "23505").context == "COPY t, line 3001"

    def test_on_an_earlier_page(self, db):
        """Versions of a row spread its key over pages, and a high key outlives them."""
        db.execute("ALTER INDEX ta SET (deduplicate_items = off)")
        db.execute("BEGIN; DO $$ BEGIN FOR i IN 1..900 LOOP"
                   " UPDATE t SET c = c + 1 WHERE a = 7919; END LOOP; END $$; ROLLBACK")
        same_error(db, live_rows(db, 3001, 6000) + b"7919,x,0\n", "23505")

    def test_equal_but_not_identical(self, db):
        db.execute("ALTER TABLE t ADD d float8 UNIQUE")
        data = live_rows(db, 3001, 4000).replace(b"\n", b",\n")
        same_error(db, data + b"-1,x,0,0\n-2,y,0,-0\n", "23505")

    @pytest.mark.parametrize("holes", [False, True])
    def test_whose_later_row_has_the_lower_bytes(self, db, holes):
        db.execute("ALTER TABLE t ADD d bpchar UNIQUE")
        if holes:
            db.execute("DELETE FROM t WHERE c % 7 = 0")
        rows = live_rows(db, 3001, 3400).replace(b"\n", b",\n").splitlines(True)
        rows.insert(100, b"-1," + b"x" * 1900 + b",0,a \n")
        data = b"".join(rows) + b"-2,y,0,a\n"
        assert same_error(db, data, "23505").context == "COPY t, line 402"

    def test_key_is_hidden_from_who_may_not_read_it(self, db):
        role = db.value("SELECT current_schema()") + "_loader"
        data = live_rows(db, 3000, 4000).replace(b",", b",x", 1)
        db.execute(f"CREATE ROLE {role}; GRANT INSERT ON t TO {role}; SET ROLE {role}")
        outcomes = [db.copy_from("t", data, f"FORMAT {format}") for format in ("csv", "simd_csv")]
        db.execute("RESET ROLE")
        assert outcomes[1].error._replace(hint=None) == outcomes[0].error
        assert (outcomes[1].error.sqlstate, outcomes[1].error.detail) == ("23505", None)


def test_oversized_entry(db):
    db.execute("CREATE TABLE t (a text); CREATE INDEX ON t (a)")
    long = db.value("SELECT string_agg(md5(n::text), '') FROM generate_series(1, 300) n")
    for length in (2693, 9000):
        data = lines([n] for n in range(500)) + lines([[long[:length]], ["z"]])
        expected, actual = (db.load("t", data, f"FORMAT {format}", via="file").error
                            for format in ("csv", "simd_csv"))
        assert (expected.sqlstate, expected.context) == ("54000", "COPY t, line 501")
        assert actual._replace(detail=None) == expected._replace(detail=None)


def test_error_while_a_leaf_is_locked(db):
    db.execute("CREATE TABLE t (a int);"
               + function("picky", "IF a = 0 AND b = 1 THEN RAISE 'no'; END IF;"
                          " RETURN btint4cmp(a, b);", "int", "a int, b int", "IMMUTABLE")
               + "CREATE OPERATOR CLASS picky FOR TYPE int USING btree AS OPERATOR 1 <,"
               " OPERATOR 3 =, FUNCTION 1 picky(int, int); CREATE INDEX i ON t (a picky);"
               "INSERT INTO t VALUES (1)")
    error = db.copy_from("t", lines([n * 2] for n in range(-1000, 1000)), "FORMAT simd_csv").error
    assert error.message == "no"
    assert load(db, lines([n] for n in range(2, 1000)))["i"]["entries"] > 900
    verify(db)


def test_beside_indexes_that_take_no_batches(db):
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b int UNIQUE DEFERRABLE, c int[], d int4range,"
               " e int, EXCLUDE USING gist (d WITH &&), EXCLUDE USING btree (e WITH =));"
               "CREATE INDEX ON t USING gin (c); CREATE INDEX ON t USING hash (b);"
               "CREATE INDEX ON t USING brin (a);")
    data = csv(db, "SELECT n, n, ARRAY[n], int4range(n, n + 1), n FROM generate_series(1, 2000) n")
    for last, sqlstate in ((b"0,5,,,\n", "23505"), (b'0,,,"[5,6)",\n', "23P01"),
                           (b"0,,,,5\n", "23P01")):
        same_error(db, data + last, sqlstate)

    assert list(load(db, data)) == ["t_pkey", "t_b_key", "t_c_idx", "t_b_idx"]
    db.execute("SET enable_seqscan = off")
    for condition in ("b = 7", "c @> '{7}'", "d @> 7", "e = 7"):
        assert db.rows(f"SELECT a FROM t WHERE {condition}") == [(7,)]
    verify(db)


@pytest.mark.parametrize("each", ["ROW", "STATEMENT"])
def test_after_triggers_find_every_entry(db, each):
    look = ("IF NEW IS NULL OR NEW.a = 7919 THEN RAISE NOTICE '% found',"
            " (SELECT count(*) FROM t WHERE b > ''); END IF; RETURN NULL;")
    db.execute(LIVE_TABLE + BY_INDEX + function("look", look) + trigger("AFTER", "look", each=each))
    outcome = counted(db, db.copy_from, "t", live_rows(db, 1, 3000), "FORMAT simd_csv")
    assert outcome.batched["tb"]["merged"] > 0
    assert "3000 found" in [notice.message for notice in outcome.notices]


def test_foreign_key_to_later_rows(db):
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b int REFERENCES t);" + BY_INDEX)
    assert load(db, lines((n, 2999 - n) for n in range(3000)))["t_pkey"]["merged"] > 0


LOOK = """
SET enable_bitmapscan = off;
CREATE FUNCTION look(a int) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE in_heap int; in_index int;
BEGIN
    IF a % 500 = 0 THEN
        SET LOCAL enable_indexscan = off; SET LOCAL enable_seqscan = on;
        EXECUTE 'SELECT count(*) FROM t' INTO in_heap;
        SET LOCAL enable_indexscan = on; SET LOCAL enable_seqscan = off;
        EXECUTE 'SELECT count(*) FROM t WHERE t.a > -1' INTO in_index;
        RAISE NOTICE 'missing: %', in_heap - in_index;
    END IF;
    RETURN true;
END $$;
"""


@pytest.mark.parametrize("setup, options", [
    ("ALTER TABLE t ADD CHECK (look(a))", ""),
    ("CREATE DOMAIN d AS int CHECK (look(VALUE)); ALTER TABLE t ALTER b TYPE d", ""),
    ("ALTER TABLE t ADD c bool DEFAULT look(0)", ""),
    ("CREATE TRIGGER x AFTER INSERT ON t FOR EACH ROW WHEN (NOT look(NEW.a))"
     " EXECUTE FUNCTION looks()", ""),
    ("ALTER TABLE t ADD CHECK (a % 4 = 0); CREATE TRIGGER x BEFORE INSERT ON r FOR EACH ROW"
     " EXECUTE FUNCTION looks()", ", rejects_table r"),
], ids=["check", "domain", "default", "when", "rejects trigger"])
def test_user_code_finds_an_entry_for_each_row_that_it_sees(db, setup, options):
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b int);" + LOOK
               + function("looks", "PERFORM look(0); RETURN NEW;"))
    db.copy_from("t", b"x,y\n", "FORMAT simd_csv, rejects_table r")
    db.execute(setup)
    db.set("simdcopy.debug_chunk_size", 2048)
    count = 300 if "DEFAULT" in setup else 3000
    outcome = db.copy_from("t (a, b)", lines((n, n) for n in range(1, count)),
                           "FORMAT simd_csv" + options, via="file")
    assert not outcome.error
    assert {n.message for n in outcome.notices if "missing" in n.message} == {"missing: 0"}
    verify(db)


def test_check_of_a_later_partition_finds_every_entry(db):
    db.execute("CREATE TABLE t (a int PRIMARY KEY) PARTITION BY RANGE (a);" + LOOK +
               "CREATE TABLE early PARTITION OF t FOR VALUES FROM (0) TO (3000);"
               "CREATE TABLE late PARTITION OF t (CHECK (NOT look(a))) DEFAULT")
    outcome = db.compare_from("t", lines([n] for n in range(1, 3001)), "csv", via="file")
    assert [notice.message for notice in outcome.notices] == ["missing: 0"]
    assert outcome.error.context == 'COPY t, line 3000: "3000"'


def test_no_messages_while_pages_are_locked(db):
    db.execute(LIVE_TABLE)
    outcome = counted(db, db.copy_from, "t", live_rows(db, 1, 3000), "FORMAT simd_csv")
    assert outcome.batched["tb"]["splits"] > 0
    assert not [notice for notice in outcome.notices if "split" in notice.message]


@pytest.mark.parametrize("options", [", rejects_table r", ", parallel 3", ", FREEZE"])
def test_with_other_options(db, options):
    data = live_rows(db, 1, 5000) + b"x,y,z\n" * ("rejects" in options) + live_rows(db, 5001, 9000)
    with db.conn.transaction():
        db.execute(LIVE_TABLE)
        assert load(db, data, options)["tb"]["merged"] > 8000
    verify(db)
    verify_tids(db)


@pytest.mark.parametrize("action", ["nothing", "update"])
def test_with_on_conflict(db, action):
    """Rows whose entries in the other index are still waiting are skipped, or updated."""
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b int); CREATE INDEX i ON t (b)")
    data = csv(db, "SELECT n * 7919 % 5003, n % 97 FROM generate_series(1, 7000) n")
    assert load(db, data, f", on_conflict {action}")["i"]["merged"] > 0
    db.execute(BY_INDEX)
    assert db.value("SELECT count(*) FROM t WHERE b >= 0") == 5003
    verify(db)


def test_setting(db):
    db.execute(LIVE_TABLE + "SET simdcopy.batch_indexes = off")
    assert load(db, live_rows(db, 1, 2000)) == {}
    db.execute("RESET simdcopy.batch_indexes")
    assert load(db, live_rows(db, 2001, 2010)) == {}, "a few rows are not worth a batch"
    assert load(db, live_rows(db, 2011, 4010))["ta"]["entries"] > 1900
    verify(db)
    verify_tids(db)


def test_partitions_share_the_memory(db):
    db.execute("CREATE TABLE t (a int, b text, c int, UNIQUE (a, c)) PARTITION BY LIST (c);"
               "CREATE INDEX ON t (b); CREATE TABLE p0 (c int, x int, b text, a int);"
               "ALTER TABLE p0 DROP x; ALTER TABLE t ATTACH PARTITION p0 DEFAULT;"
               + "".join(f"CREATE TABLE p{n} PARTITION OF t FOR VALUES IN ({n});"
                         for n in range(1, 40)))
    db.set("maintenance_work_mem", "1MB")
    batched = load(db, live_rows(db, 1, 40000))
    assert len(batched) == 80
    assert all(counts["entries"] > 300 for counts in batched.values())
    assert batched["p0_b_idx"]["batches"] > batched["p1_b_idx"]["batches"] > 1
    verify(db)
    verify_tids(db)

    twin = live_rows(db, 40001, 50000) + live_rows(db, 40007, 40007)
    assert same_error(db, twin, "23505").context == "COPY t, line 10001"


def test_indexes_that_were_attached_altered_and_rebuilt(db):
    """Nothing about a partition's indexes can be told from its parent's, or from CREATE TABLE."""
    db.execute("""
        CREATE TABLE t (a int, b varchar(40), c int, UNIQUE (a, c)) PARTITION BY LIST (c);
        CREATE INDEX ON t (lower(b)) WHERE a > 100;
        CREATE TABLE p (x int, c int, b varchar(40), a int, UNIQUE (c, a), UNIQUE (a, c));
        CREATE UNIQUE INDEX later ON p (b);
        CREATE INDEX ON p USING hash (b);
        INSERT INTO p VALUES (0, 0, 'one', -1), (0, 0, 'two', -2);
        ALTER TABLE p DROP x, ADD UNIQUE USING INDEX later DEFERRABLE;
        ALTER TABLE t ATTACH PARTITION p DEFAULT;
        ALTER TABLE t ALTER a TYPE int8, ALTER b TYPE text, ADD d int DEFAULT 7;
        CREATE INDEX ON t (d, a DESC);
    """)
    db.execute("REINDEX TABLE CONCURRENTLY t")
    assert db.attempt("CREATE UNIQUE INDEX CONCURRENTLY unready ON p (c)").error.sqlstate == "23505"

    data = live_rows(db, 1, 3000)
    for twin in (b"7919,x,1\n", b"0,one,0\n"):
        assert db.compare_from("t (a, b, c)", data + twin, "csv").error.sqlstate == "23505"
    batched = load(db, data, table="t (a, b, c)")
    assert len(batched) == 6 and "unready" not in batched
    db.execute("VACUUM (INDEX_CLEANUP on) t")
    verify(db)
    verify_tids(db)


def test_memory_stays_within_the_limit(db):
    db.execute("CREATE TABLE t (a text); CREATE INDEX i ON t (a); SET maintenance_work_mem = '2MB'")
    query = "SELECT repeat(md5(n::text), 3) FROM generate_series({}, {}) n"
    small, large = csv(db, query.format(1, 30000)), csv(db, query.format(30001, 180000))
    load(db, small)
    before = private_kb(db, peak=True)
    assert load(db, large)["i"]["batches"] >= 9
    if not KEEPS_FREED_MEMORY:
        assert private_kb(db, peak=True) - before < 4000


def test_a_sequence_is_not_kept_waiting(db):
    db.execute("CREATE TABLE t (a int, b int); CREATE INDEX a ON t (a); CREATE INDEX b ON t (b)")
    batched = load(db, csv(db, "SELECT n + n % 10 * 3, n * 7919 % 100003"
                           " FROM generate_series(1, 60000) n"))
    assert batched["a"]["batches"] > 2 and batched["b"]["batches"] == 1


@pytest.mark.parametrize("key", ["n", "-n", "hashint4(n)", "hashint4(n) % 500", "n % 3",
                                 "n % 20 * 1000000 + n"])
def test_size_and_wal_beside_core(db, key):
    db.execute("CREATE TABLE t (a int); CREATE INDEX ON t (a);"
               "CREATE TABLE u (LIKE t INCLUDING ALL)")
    wal = {"t": 0, "u": 0}
    for first, last in ((1, 15000), (15001, 18000), (18001, 40000)):
        data = csv(db, f"SELECT {key} FROM generate_series({first}, {last}) n")
        for table, format in (("t", "simd_csv"), ("u", "csv")):
            start = db.value("SELECT pg_current_wal_insert_lsn()")
            db.copy_from(table, data, f"FORMAT {format}", via="file")
            wal[table] += db.value("SELECT pg_current_wal_insert_lsn() - %s::pg_lsn", (start,))
    ours, cores = db.rows("SELECT pg_indexes_size('t'), pg_indexes_size('u')")[0]
    assert ours <= 1.5 * cores
    assert wal["t"] < wal["u"] * 3 / 4
