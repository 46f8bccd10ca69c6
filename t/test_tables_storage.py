"""What COPY FROM leaves in pages, indexes, WAL and statistics, compared with built-in COPY."""

import random
import re

import pytest

from harness import Session, wait_for
from harness.tables import (TRIGGERS, agree, amcheck, contents, extension, function, in_background,
                            lines, pairs, trigger, wait_until_blocked)

T = "CREATE TABLE t (a int, b text);"


def stored(db):
    """The tuples of t, but for transaction numbers."""
    return db.rows("""
        SELECT page, lp, lp_off, lp_len, t_ctid, t_infomask2, t_infomask, t_hoff, t_bits, t_data
        FROM generate_series(0, pg_relation_size('t') / 8192 - 1) page,
            heap_page_items(get_raw_page('t', page::int))""")


VALUES = {
    "bool": ["t", "off"], "int8": ["1", "-9223372036854775808", " 7"], "int2": ["3"],
    "text": ["a", "x" * 126, "x" * 127, "é" * 70, '""'], "float8": ["1.5", "-0", "NaN"],
    "char(3)": ["a", "abc  "], "numeric": ["0", "1.50", "1e70", "9" * 300], "float4": ["1e-3"],
    "uuid": ["0" * 32], "bytea": ["\\x00ff", "abc"], "timestamptz": ["2024-01-02 03:04:05+06"],
    "name": ["n"], "jsonb": ["[1]"], "date": ["2024-02-29", "infinity"], "int[]": ["{1}"],
    "varchar(200)": ["v", "v" * 150], "time": ["24:00:00"], '"char"': ["c"], "timetz": ["1:02+3"],
}


@pytest.mark.parametrize("seed", range(6))
def test_stored_tuples(db, seed):
    extension(db, "pageinspect")
    rng = random.Random(seed)
    types = rng.choices(list(VALUES), k=[1, 7, 8, 9, 25, 73][seed])
    setup = "CREATE TABLE t ({});".format(", ".join(f"c{i} {t}" for i, t in enumerate(types)))
    setup += "".join(f"ALTER TABLE t ALTER c{i} SET STORAGE PLAIN;"
                     for i, t in enumerate(types) if t in ("text", "numeric") and i % 2)
    rows = [[None if rng.random() < nulls else rng.choice(VALUES[t]) for t in types]
            for nulls in (0, 0.02, 0.5, 1) * 40]
    assert len(agree(db, setup, lines(rows), "batch", look=stored).rows) == 160


def test_1600_columns(db):
    extension(db, "pageinspect")
    db.execute(TRIGGERS)
    setup = "CREATE TABLE t ({});".format(", ".join(f"c{i} int" for i in range(1600)))
    data = lines([range(1600), [None] * 1600, [None] * 1599 + [" 1"]])
    db.execute(setup)
    agree(db, "TRUNCATE t", data, "batch", look=stored)
    agree(db, "TRUNCATE t;" + trigger("BEFORE", "pass"), data, "core", look=stored)


def test_free_space_is_used_as_core_uses_it(db):
    for name, format in (("t", "csv"), ("u", "simd_csv")):
        db.execute(f"CREATE TABLE {name} (a int, b text);"
                   f"INSERT INTO {name} SELECT i, 'old' FROM generate_series(1, 3000) i;"
                   f"UPDATE {name} SET b = NULL WHERE false")
        with db.conn.transaction(force_rollback=True):
            db.execute(f"INSERT INTO {name} SELECT i, 'dead' FROM generate_series(1, 900) i")
        db.execute(f"INSERT INTO {name} SELECT i, 'old' FROM generate_series(1, 300) i")
        db.execute(f"VACUUM {name}")
        assert db.copy_from(name, pairs(2500), f"FORMAT {format}").count == 2500
    assert db.last_copy().insert_method == "batch"
    assert db.rows("SELECT ctid, * FROM u") == db.rows("SELECT ctid, * FROM t")


def test_default_that_lies_in_another_tables_toast(db):
    setup = ("CREATE TABLE source (v text); ALTER TABLE source ALTER v SET STORAGE EXTERNAL;"
             "INSERT INTO source VALUES (repeat('x', 9000));"
             "CREATE FUNCTION f() RETURNS text STABLE LANGUAGE sql AS 'TABLE source';"
             "CREATE TABLE t (a int, b text DEFAULT f());")

    def look(db):
        db.execute("TRUNCATE source")
        return contents(db)

    agree(db, setup, b"1\n2\n", "batch", target="t (a)", look=look)


def test_indexes(db):
    indexes = {"btree (a) INCLUDE (b)": "a = 77", "btree (upper(b)) WHERE a > 9":
               "upper(b) = 'V77' AND a > 9", "hash (b)": "b = 'v77'", "gin (c)": "c @> '{77}'",
               "gist (r)": "r @> 77", "spgist (r)": "r && '[70,80)'", "brin (a)": "a > 1090"}
    setup = "CREATE TABLE t (a int, b text, c int[], r int4range);" + "".join(
        f"CREATE INDEX ON t USING {index};" for index in indexes)
    data = lines((i, f"v{i}", f"{{{i}}}", f'"[{i},{i + 2})"') for i in range(1100))

    def look(db):
        amcheck(db)
        db.execute("SET LOCAL enable_seqscan = off")
        found = [db.rows(f"SELECT a FROM t WHERE {q} ORDER BY a + 0") for q in indexes.values()]
        assert all(found)
        sizes = db.rows("SELECT pg_relation_size(indexrelid) FROM pg_index"
                        " WHERE indrelid = 't'::regclass ORDER BY indexrelid")

        # B-trees and GiST get their entries sorted, so their pages split elsewhere than core's.
        return found, [size for index, size in zip(indexes, sizes)
                       if not index.startswith(("btree", "gist"))]

    agree(db, setup, data, "batch", look=look)


KEYS = "CREATE TABLE k (a int PRIMARY KEY); INSERT INTO k SELECT generate_series(1, 40);"


@pytest.mark.parametrize("constraint, line, error", [
    ("UNIQUE (a)", b"7,x", "23505"),
    ("UNIQUE NULLS NOT DISTINCT (a)", b",x\n,y", "23505"),
    ("UNIQUE (a) DEFERRABLE", b"7,x", "23505"),
    ("EXCLUDE (a WITH =)", b"7,x", "23P01"),
    ("EXCLUDE (a WITH =) DEFERRABLE", b"7,x", "23P01"),
    ("UNIQUE (b)", b"41," + random.Random(1).randbytes(3000).hex().encode(), "54000"),
    ("CHECK (t.tableoid <> 0 AND t::text <> '(41,x)')", b"41,x", "23514"),
], ids=range(7))
def test_constraints(db, constraint, line, error):
    setup = KEYS + f"CREATE TABLE t (a int, b text, {constraint})"
    agree(db, setup, pairs(40), "batch")
    agree(db, setup, pairs(40) + line + b"\n", "batch", error=error)


@pytest.mark.parametrize("constraint, error", [
    ("UNIQUE (a)", "23505"), ("EXCLUDE (a WITH =)", "23P01"),
    ("FOREIGN KEY (a) REFERENCES k", "23503")])
def test_deferred_constraints(db, constraint, error):
    db.execute(KEYS + f"CREATE TABLE t (a int, b text, {constraint} INITIALLY DEFERRED)")
    for mend, expected in (("SELECT", error), ("DELETE FROM t WHERE a = 41", None)):
        db.execute("BEGIN")
        assert db.copy_from("t", pairs(41) + b"41,x\n", "FORMAT simd_csv").count == 42
        assert db.last_copy().insert_method == "batch"
        db.execute(mend)
        failure = db.attempt("COMMIT").error
        assert (failure and failure.sqlstate) == expected


def test_foreign_key_to_a_later_row(db):
    agree(db, "CREATE TABLE t (a int PRIMARY KEY, b int REFERENCES t)",
          lines((i, 1200 - i) for i in range(1201)), "batch")


def test_freeze(db):
    extension(db, "pageinspect")

    def look(db):
        return stored(db), db.rows("SELECT flags FROM page_header(get_raw_page('t', 0))")

    tuples, flags = agree(db, T, pairs(1500), "batch", "FREEZE", look=look).rows
    assert all(row[6] & 0x300 == 0x300 for row in tuples) and flags == [(4,)]
    db.execute(TRIGGERS + T)
    agree(db, "TRUNCATE t", pairs(40), "batch", "FREEZE", look=look)
    agree(db, "TRUNCATE t;" + trigger("BEFORE", "pass"), pairs(40), "core", "FREEZE", look=look)


@pytest.mark.parametrize("ours", ["rejects_table 'r'", "on_conflict nothing"])
def test_freeze_with_our_options(db, ours):
    extension(db, "pageinspect")
    with db.conn.transaction():
        db.execute("CREATE TABLE t (a int PRIMARY KEY, b text)")
        bad = b"x,y\n" if "rejects" in ours else b"1,y\n"
        assert db.copy_from("t", pairs(9) + bad, f"FORMAT simd_csv, FREEZE, {ours}").count == 9
        assert [row[6] & 0x300 for row in stored(db)] == [0x300] * 9


@pytest.mark.parametrize("ours", ["", "on_conflict nothing"])
@pytest.mark.parametrize("setup, error", [
    ("SELECT", "55000"),
    ("TRUNCATE t; SAVEPOINT s", "55000"),
    ("SAVEPOINT s; TRUNCATE t; RELEASE s; SAVEPOINT u", "55000"),
    ("TRUNCATE t; DECLARE c CURSOR FOR SELECT 1", "25000"),
    ("DROP TABLE t; CREATE TABLE t (a int, b text) PARTITION BY LIST (a)", "0A000"),
])
def test_freeze_refused(db, setup, error, ours):
    db.execute(T)
    agree(db, setup, pairs(2), "core", "FREEZE", error=error, ours=ours)


def test_table_statistics(db):
    db.execute("CREATE TABLE t (a int PRIMARY KEY, b text)")
    assert db.copy_from("t", pairs(1500), "FORMAT simd_csv").count == 1500
    assert db.copy_from("t", pairs(1200, 2000) + b"x,y\n", "FORMAT simd_csv").error
    db.execute("SELECT pg_stat_force_next_flush()")
    (inserted, live, dead), = db.rows("SELECT n_tup_ins, n_live_tup, n_dead_tup"
                                      " FROM pg_stat_user_tables WHERE relid = 't'::regclass")
    assert (inserted, live) == (1500 + dead, 1500) and 200 < dead <= 1200


@pytest.mark.parametrize("force", ["", trigger("BEFORE", "pass")], ids=["batch", "core"])
@pytest.mark.parametrize("via", ["stdin", "file", "program"])
def test_progress(db, connect, via, force):
    """Look while the last trigger waits for a lock."""
    db.execute(TRIGGERS + T + force + function("f", "PERFORM pg_advisory_xact_lock(1); RETURN NEW;")
               + trigger("AFTER", "f", each="STATEMENT"))
    observer, data, seen = connect(), pairs(3000), []
    for format in ("csv", "simd_csv"):
        observer.execute("SELECT pg_advisory_lock(1)")
        load = in_background(db.copy_from, "t", data, f"FORMAT {format}", via=via, where="a > 100")
        wait_until_blocked(observer, db)
        seen.append(observer.rows("SELECT bytes_processed, tuples_processed, tuples_excluded, *"
                                  " FROM pg_stat_progress_copy WHERE pid = %s", (db.pid,)))
        observer.execute("SELECT pg_advisory_unlock(1)")
        assert load.result().count == 2900
    assert seen[0] == seen[1] and seen[1][0][:3] == (len(data), 2900, 100)
    assert observer.rows("SELECT FROM pg_stat_progress_copy WHERE pid = %s", (db.pid,)) == []


def test_progress_moves_during_the_load(db, connect):
    db.execute(T)
    observer, data = connect(), pairs(2500)

    def messages():
        yield data
        db.conn.pgconn.flush()
        wait_for(lambda: observer.rows(
            "SELECT bytes_processed, tuples_processed FROM pg_stat_progress_copy WHERE pid = %s",
            (db.pid,)) == [(len(data), 2500)])

    assert db.copy_from("t", messages(), "FORMAT simd_csv").count == 2500


def test_wal_and_logical_decoding(new_cluster):
    cluster = new_cluster({"wal_level": "logical"})
    data = pairs(2500) + b"0," + random.Random(1).randbytes(9000).hex().encode() + b"\n-1,\n"
    seen = []
    with Session(cluster) as db:
        db.execute("CREATE EXTENSION simdcopy")
        db.execute("SELECT pg_create_logical_replication_slot('s', 'test_decoding')")
        for format in ("csv", "simd_csv"):
            db.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (a int PRIMARY KEY, b text)")
            with db.conn.transaction():
                start = db.value("SELECT pg_current_wal_insert_lsn()")
                assert db.copy_from("t", data, f"FORMAT {format}").count == 2502
                xid, end = db.rows("SELECT txid_current(), pg_current_wal_insert_lsn()")[0]
            dump = cluster.run("pg_waldump", "-p", cluster.datadir / "pg_wal", "-s", start,
                               "-e", end, "-x", str(xid), as_server=True).stdout
            seen.append((re.findall(r"rmgr: (\w+) +len \(rec/tot\): +(\d+).*?desc: (\S+)", dump),
                         db.rows("SELECT data FROM pg_logical_slot_get_changes('s', NULL, NULL,"
                                 " 'include-xids', '0', 'skip-empty-xacts', '1')")))
        assert db.last_copy().insert_method == "batch"
    assert seen[0][1] == seen[1][1] and len(seen[1][1]) == 2504
    assert any(record[2].startswith("MULTI_INSERT") for record in seen[1][0])


@pytest.mark.parametrize("seed", range(4))
def test_defaults_are_merged_into_the_tuple_as_core_forms_it(db, seed):
    rng = random.Random(seed)
    values = {"int2": "1", "int8": "2", "bool": "t", "text": "x" * rng.choice([1, 200]),
              "name": "n", "numeric": "1.5",
              "uuid": "0" * 32, "interval": "1 day", "float8[]": "{1}",
              "timetz": "01:02+03", "char(130)": "c"}
    types = [rng.choice(list(values)) for _ in range(20)]
    columns = ", ".join(f"c{i} {type} DEFAULT '{values[type]}'" for i, type in enumerate(types))
    supplied = [i for i in range(20) if rng.random() < 0.7]
    data = lines([values[types[i]] if n % 3 == 0 or rng.random() < 0.8 else None for i in supplied]
                 for n in range(12))
    extension(db, "pageinspect")
    agree(db, f"CREATE TABLE t ({columns})", data, "batch",
          target=f"t ({', '.join(f'c{i}' for i in supplied)})",
          look=lambda db: db.rows(
              "SELECT t_infomask, t_hoff, t_bits, t_data FROM generate_series(0,"
              " pg_relation_size('t') / 8192 - 1) n,"
              " heap_page_items(get_raw_page('t', n)) ORDER BY 4, 3"))
