"""Tables whose rows Citus or TimescaleDB keeps elsewhere, and ordinary tables beside them.

Each test runs on the real extensions where they are installed, and always on stand-ins.
"""

import gzip
import itertools
from functools import partial

import pytest

from harness import Session, routers
from harness.logwatch import LogWatch

DATA = b"1,one\n2,two\n3,three\n"
ROWS = [(1, "one"), (2, "two"), (3, "three")]
MANY = b"".join(b"%d,row %d\n" % (i, i) for i in range(20000))
T = "CREATE TABLE {t} (a int NOT NULL, b text)"

# An option of our own is what makes simdcopy load a hypertable.
OURS = "FORMAT simd_csv, compression 'auto'"

ROUTERS = {
    "citus": routers.citus,
    "citus stand-in": routers.citus_stand_in,
    "timescaledb beneath": partial(routers.timescaledb, beneath=True),
    "timescaledb outside": partial(routers.timescaledb, beneath=False),
    "timescaledb stand-in beneath": partial(routers.timescaledb_stand_in, beneath=True),
    "timescaledb stand-in outside": partial(routers.timescaledb_stand_in, beneath=False),
}

_numbers = itertools.count()


@pytest.fixture(scope="module", params=ROUTERS)
def router(server, request):
    with ROUTERS[request.param](server, {"autovacuum": "off", "jit": "off"}) as started:
        started.cluster.psql("CREATE EXTENSION simdcopy; CREATE EXTENSION pg_stat_statements;"
                             f"CREATE ROLE loader LOGIN PASSWORD '{started.password}'")
        yield started


@pytest.fixture
def db(router):
    schema, watch = f"test{next(_numbers)}", LogWatch(router.cluster)
    with Session(router.cluster, options=f"-c search_path={schema},public") as session:
        session.execute(f"CREATE SCHEMA {schema}")
        session.execute(f"GRANT ALL ON SCHEMA {schema} TO loader")
        yield session
    assert not watch.trouble(allow_kill=False)


def rows(db, table="t"):
    """The table's rows, none of which may lie in its shell."""
    assert db.value("SELECT pg_relation_size(%s)", (table,)) == 0
    return db.rows(f"SELECT * FROM {table} ORDER BY a")


def load(db, data, options="", *, target="t", **how):
    """copy_from(), which simdcopy must feed to an INSERT."""
    outcome = db.copy_from(target, data, ", ".join(filter(None, [OURS, options])), **how)
    report = db.last_copy()
    assert outcome.error or (report.handled, report.insert_method) == (True, "routed")
    assert not [n for n in outcome.notices if "savepoint" in n.message]
    return outcome


def test_local_tables(db):
    """They are ours as on any server, and the hooks beneath the router still see them."""
    db.execute(T.format(t="local"))
    db.execute("SELECT pg_stat_statements_reset()")
    assert db.copy_from("local", gzip.compress(DATA), "FORMAT simd_csv, parallel 2").count == 3
    assert db.last_copy().insert_method == "batch"
    assert db.rows("SELECT calls, rows FROM pg_stat_statements WHERE query ~ '^COPY'") == [(1, 3)]
    assert db.compare_to("local", "csv").data == DATA
    assert db.copy_from("local", b"x,bad\n", "FORMAT simd_csv").error.sqlstate == "22P02"
    db.compare_from("local", DATA, "csv", "convert_selectively (a)", handled=False)


def test_foreign_key_to_a_hypertable(router, db):
    """The referenced rows are not in the table that the key names."""
    if router.stand_in or router.kind != "timescaledb":
        pytest.skip("only TimescaleDB lets an ordinary table refer to a routed one")
    router.create(db, "CREATE TABLE {t} (a int PRIMARY KEY, b text)")
    load(db, MANY)
    db.execute("CREATE TABLE local (a int REFERENCES t, b text)")
    assert db.compare_from("local", MANY[:MANY.index(b"2000,")], "csv").count == 2000
    assert db.copy_from("local", DATA + b"-1,x\n", "FORMAT simd_csv").error.sqlstate == "23503"


@pytest.mark.parametrize("via", ["stdin", "file", "program"])
def test_load(router, db, via):
    router.create(db, T)
    assert load(db, gzip.compress(MANY), "parallel 2", via=via).count == 20000
    assert rows(db) == [(i, f"row {i}") for i in range(20000)]


def test_without_options_of_our_own(router, db):
    router.create(db, T)
    assert db.copy_from("t", DATA, "FORMAT simd_csv").count == 3
    assert db.last_copy().handled == (router.kind == "citus")
    error = db.copy_from("t", gzip.compress(b"4,four\n"), "FORMAT simd_csv").error
    assert not error if router.kind == "citus" else "add COMPRESSION 'auto'" in error.hint
    assert rows(db)[:3] == ROWS

    db.set("simdcopy.accelerate", True)
    assert (db.copy_from("t", b"5,five\n", "FORMAT csv").count, rows(db)[-1]) == (1, (5, "five"))


@pytest.mark.parametrize("path, count", [("1.csv.gz", 3), ("[12].csv*", 6)])
def test_files_that_only_simdcopy_reads(router, db, path, count):
    router.create(db, T)
    prefix = db.file()
    for name, data in (("1.csv.gz", gzip.compress(DATA)), ("2.csv", DATA)):
        db.file(data).rename(f"{prefix}-{name}")
    assert db.attempt(f"COPY t FROM '{prefix}-{path}' (FORMAT simd_csv)").count == count
    assert len(rows(db)) == count


def test_values_are_the_routers_own(router, db):
    db.execute("CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN code AS varchar(3)")
    router.create(db, """
        CREATE TABLE {t} (gone int, a int NOT NULL, "odd "" name" text COLLATE "C", n numeric(6,2),
                          c char(4), at timestamptz, j jsonb, list int[], m mood, d code,
                          e text DEFAULT 'none', twice int GENERATED ALWAYS AS (a * 2) STORED);
        ALTER TABLE {t} DROP gone""")
    data = (b'1,"x,""y",1.005,ab,2024-02-29 12:00+03,"{""b"":1, ""a"":[]}","{1,NULL}",glad,abc\n'
            b'2,,,,,,,,\n3,' + b"long" * 50000 + b',-0,"",infinity,null,{},sad,""\n')
    how = {"columns": 'a, "odd "" name", n, c, at, j, list, m, d',
           "query": "SELECT t::text FROM t ORDER BY a"}
    expected = db.load("t", data, "FORMAT csv", **how)
    assert (expected.error, len(expected.rows)) == (None, 3)
    assert db.load("t", data, OURS, **how).rows == expected.rows
    assert db.last_copy().insert_method == "routed"


def test_jsonb_is_left_to_the_router(router, db):
    router.create(db, "CREATE TABLE {t} (a int NOT NULL, j jsonb)")
    assert db.copy_from("t", b"1,[]\n", "FORMAT simd_csv").count == 1
    assert "no option needs simdcopy" in db.last_copy().reason
    assert (load(db, b"2,[]\n").count, rows(db)) == (1, [(1, []), (2, [])])


def test_sequences(router, db):
    router.create(db, "CREATE TABLE {t} (a bigserial, b text,"
                      " c bigint GENERATED ALWAYS AS IDENTITY)")
    assert load(db, b"x\ny\n", target="t (b)").count == 2
    assert load(db, b"z,77\n", target="t (b, c)").count == 1
    assert rows(db) == [(1, "x", 1), (2, "y", 2), (3, "z", 77)]


def test_forgiving_options_and_where(router, db):
    router.create(db, T)
    data = "b;a\none;1\n\ntwo;2\nnine;9\n".encode("utf-16")
    outcome = load(db, data, "match_by 'name', delimiter 'auto', skip_empty_rows", where="a < 9")
    assert (outcome.error, outcome.count, db.last_copy().skipped) == (None, 2, 2)
    assert rows(db) == ROWS[:2]


@pytest.mark.parametrize("b_type", ["text", "checked"])
def test_rejects(router, db, b_type):
    """A check in PL/pgSQL needs a savepoint for each row, which must not come in mid-INSERT."""
    db.execute("CREATE FUNCTION fine(text) RETURNS bool LANGUAGE plpgsql"
               " AS 'BEGIN RETURN true; END';")
    db.execute("CREATE DOMAIN checked AS text CHECK (fine(VALUE))")
    router.create(db, T.replace("text", b_type))
    outcome = load(db, b"1,one\nx,bad\n2,two\n4,too,many\n3,three\n", "rejects_table 'bad'")
    assert (outcome.error, outcome.count, db.last_copy().rejected) == (None, 3, 2)
    assert rows(db) == ROWS
    assert db.rows("SELECT line FROM bad ORDER BY 1") == [(2,), (4,)]

    assert load(db, b"x,bad\n5,five\n", "on_error ignore").count == 1


def test_rejects_table_is_routed_too(router, db):
    """There are enough bad rows for some to be written while the good ones are being sent."""
    router.create(db, T)
    router.create(db, "CREATE TABLE {t} (a serial, line bigint, column_name text, sqlstate text,"
                      " message text, raw bytea)", "bad")
    outcome = load(db, MANY + b"x,bad\n" * 2500 + DATA, "rejects_table 'bad'")
    assert (outcome.error, len(rows(db)), len(rows(db, "bad"))) == (None, 20003, 2500)


def test_json_lines(router, db):
    router.create(db, T)
    data = b'{"a":1,"b":"one"}\n{"b":"two","a":2}\n'
    assert (db.copy_from("t", data, "FORMAT simd_jsonl").count, rows(db)) == (2, ROWS[:2])


def test_conflicts(router, db):
    router.create(db, "CREATE TABLE {t} (a int PRIMARY KEY, b text)")
    load(db, b"1,one\n")
    assert "duplicate key" in load(db, DATA).error.message
    outcome = load(db, b"1,other\n2,two\n2,again\n3,three\n", "on_conflict 'nothing'")
    assert (outcome.error, outcome.count, db.last_copy().skipped) == (None, 2, 2)
    assert rows(db) == ROWS


def test_upsert(router, db):
    router.create(db, 'CREATE TABLE {t} (a int PRIMARY KEY, b text, "C c" numeric DEFAULT 0)')
    load(db, b"1,one,1\n2,two,2\n3,three,3.0\n")
    data = b"1,one,1\n2,new,2\n4,four,4\n3,three,3.00\n4,again,4\n9000,far,9\n4,last,4\n"
    outcome, report = load(db, data, "on_conflict update"), db.last_copy()
    assert (outcome.error, outcome.count, report.updated, report.skipped) == (None, 6, 4, 1)
    assert db.rows("SELECT t::text FROM t ORDER BY a") == \
        [("(1,one,1)",), ("(2,new,2)",), ("(3,three,3.00)",), ("(4,last,4)",), ("(9000,far,9)",)]

    newer = 'on_conflict update, update_where $$excluded."C c" > t."C c"$$'
    assert load(db, b"1,stale,0\n2,newer,5\n2,older,4\n5,five,5\n", newer).count == 2
    data = b'{"a":1,"C c":7}\n{"a":2,"C c":8}\n{"b":"no key"}\n{"a":1,"b":null}\n{"a":6}\n{"a":5}\n'
    options = "FORMAT simd_jsonl, on_conflict update, rejects_table r"
    assert db.copy_from("t", data, options).count == 4
    assert [row for row in rows(db) if row[0] in (1, 2, 5, 6)] == \
        [(1, None, 7), (2, "newer", 8), (5, "five", 5), (6, None, 0)]
    assert db.rows("SELECT line FROM r") == [(3,)]

    assert load(db, b"", newer).count == 0
    assert load(db, b"x\n", newer, target="t (b)").error.sqlstate == "42P10"
    before = rows(db)
    assert "line 3" in load(db, b"1,a,10\n1,b,11\nx,c,12\n", newer).error.context
    assert rows(db) == before


@pytest.mark.parametrize("index", ["(a, lower(b))", "(b, a) WHERE c > 0", "(a, c)"])
def test_upsert_finds_repeats_by_the_index(router, db, index):
    """The domain makes Citus's rows wait in a spool."""
    db.execute("CREATE FUNCTION fine(text) RETURNS bool LANGUAGE plpgsql"
               " AS 'BEGIN RETURN true; END'; CREATE DOMAIN checked AS text CHECK (fine(VALUE))")
    definition = ("CREATE TABLE {t} (a int NOT NULL, b text, c numeric, d checked);"
                  " CREATE UNIQUE INDEX ON {t} " + index)
    router.create(db, definition)
    db.execute(definition.format(t="local"))
    data = b"1,ann,1.0,p\n1,ANN,1.00,q\n2,,,r\n2,,,s\n1,ann,0,t\n1,ann,2,u\n"
    options = "on_conflict update, rejects_table r"
    assert not load(db, data, options).error
    assert not db.copy_from("local", data, f"{OURS}, {options}").error
    assert db.rows("SELECT t::text FROM t ORDER BY d") == \
        db.rows("SELECT local::text FROM local ORDER BY d")


@pytest.mark.parametrize("action, second", [("nothing", (1, 0, 2)), ("update", (2, 1, 1))])
def test_each_file_has_its_own_counts(router, db, action, second):
    router.create(db, "CREATE TABLE {t} (a int PRIMARY KEY, b text)")
    prefix = db.file()
    for name, data in enumerate([b"", DATA, b"1,one\n2,new\n4,four\n"]):
        db.file(data).rename(f"{prefix}-{name}")
    db.execute(f"COPY t FROM '{prefix}-*' (FORMAT simd_csv, on_conflict {action}, files_table f)")
    assert db.rows("SELECT rows, updated, skipped FROM f ORDER BY path") == \
        [(0, 0, 0), (3, 0, 0), second]


def test_upsert_of_partitions(router, db, pg_version):
    if router.kind != "citus":
        pytest.skip("a hypertable has no partitions")
    router.create(db, "CREATE TABLE {t} (a int PRIMARY KEY, b text) PARTITION BY RANGE (a);"
                      " CREATE TABLE {t}_all PARTITION OF {t} DEFAULT")
    assert load(db, b"1,old\n" + DATA, "on_conflict update").count == 4
    assert (db.last_copy().updated, rows(db)) == (int(pg_version >= 18), ROWS)


def test_privileges_of_an_upsert(router, db):
    router.create(db, "CREATE TABLE {t} (a int PRIMARY KEY, b text, c text)")
    load(db, b"1,old,secret\n")

    def attempt(grant, condition="true"):
        router.alter(db, "GRANT " + grant + " ON {t} TO loader")
        db.execute("SET ROLE loader")
        outcome = load(db, DATA, f"on_conflict update, update_where '{condition}'",
                       target="t (a, b)")
        db.execute("RESET ROLE")
        return outcome.error.sqlstate if outcome.error else outcome.count

    assert attempt("INSERT") == attempt("UPDATE") == attempt("SELECT (a)") == "42501"
    assert attempt("SELECT (b)", "t.c IS NULL") == attempt("INSERT", "t.xmax IS NULL") == "42501"
    assert attempt("SELECT" if router.workers else "INSERT") == 3


@pytest.mark.parametrize("options, named", [
    ("on_conflict 'nothing', rejects_table 'bad'", "ON_CONFLICT"),
    ("parallel 2, freeze", "FREEZE"),
])
def test_options_that_cannot_work(router, db, options, named):
    router.create(db, "CREATE TABLE {t} (a int PRIMARY KEY, b text)")
    error = load(db, DATA, options).error
    assert error.sqlstate == "0A000" and named in error.detail
    assert rows(db) == []


@pytest.mark.parametrize("bad, sqlstate", [(b"x,bad\n", "22P02"), (b"1\n", "22P04"),
                                           (b",no key\n", None)])
def test_all_or_nothing(router, db, bad, sqlstate):
    router.create(db, T)
    error = load(db, MANY + bad + DATA).error
    assert error.sqlstate == (sqlstate or db.copy_from("t", bad, "FORMAT csv").error.sqlstate)
    assert "COPY t, line 20001" in error.context
    assert rows(db) == []

    with db.conn.transaction(force_rollback=True):
        assert (load(db, DATA).count, rows(db)) == (3, ROWS)
    assert (rows(db), load(db, b"").count) == ([], 0)


def test_cancel(router, db):
    """The timeout strikes with helper threads running and the INSERT under way."""
    router.create(db, T)
    endless = f"COPY t FROM PROGRAM 'yes 1,one' ({OURS}, parallel 2)"
    assert db.attempt(f"SET LOCAL statement_timeout = 200; {endless}").error.sqlstate == "57014"
    assert (load(db, DATA).count, rows(db)) == (3, ROWS)


def test_privileges(router, db):
    def become_loader_after(sql):
        db.execute("RESET ROLE")
        router.alter(db, sql)
        db.execute("SET ROLE loader")

    router.create(db, T)
    become_loader_after("GRANT pg_read_server_files TO loader")
    assert load(db, DATA).error.sqlstate == "42501"

    become_loader_after("GRANT INSERT (a) ON {t} TO loader")
    assert load(db, DATA).error.sqlstate == "42501"
    assert load(db, b"a,b\n" + DATA, "match_by 'name'").error.sqlstate == "42501"
    if router.kind == "timescaledb":  # Citus's workers want the privilege on every column
        assert db.load("t", b"7\n", OURS, columns="a", query="SELECT").count == 1

    become_loader_after("GRANT INSERT ON {t} TO loader")
    assert load(db, DATA).count == 3

    # The routers keep the server's files for superusers, so we must not open them.
    error = load(db, DATA, "parallel 2", via="file").error
    assert error.sqlstate == ("0A000" if router.stand_in else "42501")

    become_loader_after("ALTER TABLE {t} ENABLE ROW LEVEL SECURITY")
    assert load(db, DATA, "parallel 2").error.sqlstate == "0A000"
    db.execute("RESET ROLE")
    assert rows(db) == ROWS


def test_rules_are_not_fired(router, db):
    if not router.stand_in:
        pytest.skip("the real extensions restrict rules")
    router.create(db, T)
    db.execute("CREATE RULE ignore AS ON INSERT TO t DO INSTEAD NOTHING")
    assert db.copy_from("t", DATA, OURS).count == 3
    assert "rules" in db.last_copy().reason
    assert rows(db) == ROWS


def test_export(router, db):
    router.create(db, "CREATE TABLE {t} (a int NOT NULL, b text,"
                      " c int GENERATED ALWAYS AS (a) STORED)")
    load(db, DATA)
    lines = sorted(DATA.splitlines())

    outcome = db.copy_to("t", "FORMAT simd_csv, compression 'gzip', header")
    header, *rest = gzip.decompress(outcome.data).splitlines()
    assert (outcome.count, header, sorted(rest)) == (3, b"a,b", lines)
    assert db.attempt(f"COPY t TO '{db.file()}.gz' (FORMAT simd_csv)").count == 3
    assert db.last_copy().handled

    outcome = db.copy_to("t", "FORMAT simd_csv")
    assert (sorted(outcome.data.splitlines()), outcome.notices) == (lines, [])
    outcome = db.copy_to("t (b)", "FORMAT simd_csv, force_quote (b), newline 'crlf'")
    assert sorted(outcome.data.split(b"\r\n")) == [b"", b'"one"', b'"three"', b'"two"']

    # What a dump sees must not change: all of a Citus table, and nothing of a hypertable.
    db.set("simdcopy.accelerate", True)
    for options in ("FORMAT csv", "FORMAT simd_csv, strict"):
        assert sorted(db.copy_to("t", options).data.splitlines()) == \
            (lines if router.kind == "citus" else [])

    if router.kind == "timescaledb":
        assert "SELECT" in db.copy_to("t", "FORMAT simd_csv, ENCODING 'SJIS'").error.hint
    db.execute("SET ROLE loader")
    assert db.copy_to("t", "FORMAT simd_csv, bom").error.sqlstate == "42501"
