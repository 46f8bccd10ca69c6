"""What COPY FROM compresses and moves out of line, compared with built-in COPY."""

import base64
import random
import re

import pytest

from harness import Session, wait_for
from harness.tables import (BEFORE, TRIGGERS, agree, amcheck, extension, function, lines,
                            private_kb, trial, trigger)

T = "CREATE TABLE t (a int, b text);"
MODES = ["EXTENDED"] * 4 + ["EXTERNAL", "MAIN", "MAIN"]
WORDS = [base64.b32encode(random.Random(i).randbytes(5))[:2 + i % 7].decode() for i in range(400)]


def prose(rng, size):
    """Text that either method compresses to about half."""
    return " ".join(WORDS[int(400 ** rng.random()) - 1] for _ in range(size // 2))[:size]


def noise(rng, size):
    """Text that neither method compresses."""
    return base64.b64encode(rng.randbytes(size)).decode()[:size]


def run(rng, size):
    """Text that shrinks to almost nothing."""
    return (noise(rng, 3) * size)[:size]


def articles(count=40, kinds=(prose, noise, run)):
    rng = random.Random(count)
    return lines((i, kinds[i % len(kinds)](rng, rng.randrange(6000, 20000))) for i in range(count))


@pytest.fixture(params=["pglz", "lz4"])
def method(request, db):
    if db.attempt(f"SET default_toast_compression = {request.param}").error:
        pytest.skip("this server was built without lz4")
    return request.param


def compressions(db, setup, data, options="", *, target="t", threads=1, format="simd_csv"):
    """Load, and return how many values we tried to compress ahead of time, and how many later."""
    outcome = trial(db, setup + "; SET LOCAL client_min_messages = debug1", target, data,
                    f"FORMAT {format}" + (options and f", {options}"), look=lambda db: None,
                    settings={"simdcopy.parallel": threads, "simdcopy.debug_chunk_size": 10000})
    assert not outcome.error
    for notice in outcome.notices:
        if found := re.search(r"compress (\d+) values ahead of time and (\d+)", notice.message):
            return int(found[1]), int(found[2])
    return 0, 0


def nearly_all_ahead(counts, total=40):
    """Helpers are asked to compress once the first long rows have been stored."""
    return sum(counts) == total and counts[1] <= 3


def storage(db, table="t"):
    """Each row's content, and for each text value its method, its size and its place."""
    amcheck(db)
    extension(db, "pageinspect")
    columns = ", ".join(
        f"pg_column_compression({name}), pg_column_size({name}), "
        f"substr(t_attrs[{number}], 1, 1) = '\\x01'"
        for name, number in db.rows("SELECT attname, attnum FROM pg_attribute WHERE attlen = -1"
                                    " AND attrelid = %s::regclass AND NOT attisdropped", (table,)))
    return db.rows(f"""
        WITH raw AS MATERIALIZED (
            SELECT t_ctid, t_attrs, t_infomask & 7 AS flags
            FROM generate_series(0, pg_relation_size('{table}') / 8192 - 1) page,
                heap_page_item_attrs(get_raw_page('{table}', page::int), '{table}'))
        SELECT a, md5(_r::text), flags, {columns}
        FROM {table} _r JOIN raw ON t_ctid = _r.ctid ORDER BY a""")


def random_table(rng, methods):
    """The definition of a table, and the types of its columns after the first."""
    types = rng.choices(["text", "text", "text", "bytea", "int2", "float8"], k=rng.randrange(1, 12))
    types[0] = "text"
    setup = "CREATE TABLE t (a int, gone text, {}) WITH (toast_tuple_target = {});".format(
        ", ".join(f"c{i} {t}" for i, t in enumerate(types)),
        rng.choice([128, 900, 2032, 2032, 5000]))
    setup += "ALTER TABLE t DROP gone;" if rng.random() < 0.3 else ""
    for i, t in enumerate(types):
        if t in ("text", "bytea"):
            mode = rng.choice(MODES + ["PLAIN"] * (i == 2))
            setup += (f"ALTER TABLE t ALTER c{i} SET STORAGE {mode},"
                      f" ALTER c{i} SET COMPRESSION {rng.choice(methods)};")
    return setup, types


@pytest.mark.parametrize("seed", range(8))
def test_decisions(db, method, seed):
    rng = random.Random(seed)
    setup, types = random_table(rng, ["default", method])

    def value(i, type):
        if rng.random() < 0.1:
            return None
        if type not in ("text", "bytea"):
            return rng.randrange(100)
        size = rng.choice([5, 24, 33, 126, 127, 400, 700, 1000, 2000, 3000, 9000])
        size += rng.randrange(4)
        size = min(size, 3000) if i == 2 else size  # this column may be PLAIN
        return rng.choice([noise, run, prose])(rng, size)

    data = lines([n] + [value(i, t) for i, t in enumerate(types)] for n in range(60))
    target = "t (a, {})".format(", ".join(f"c{i}" for i in range(len(types))))
    agree(db, setup, data, "batch", target=target, look=storage)


@pytest.mark.parametrize("mode, limit", [("EXTENDED", 2032), ("MAIN", 8160)])
@pytest.mark.parametrize("make", [noise, run])
def test_sizes_around_the_limits(db, method, mode, limit, make):
    rng = random.Random(1)
    data = lines((size, make(rng, size)) for size in range(limit - 45, limit - 15))
    rows = agree(db, T + f"ALTER TABLE t ALTER b SET STORAGE {mode}", data, "batch",
                 look=storage).rows
    assert len({(row[3], row[5]) for row in rows}) == (1 if (mode, make) == ("MAIN", run) else 2)


def test_least_saving_that_is_kept(db, method):
    rng = random.Random(1)
    lengths = range(10, 50) if method == "lz4" else [*range(300, 400, 10), *range(1500, 1600, 10)]
    data = lines((n, "-" * n + noise(rng, 2400)) for n in lengths)
    rows = agree(db, T, data, "batch", look=storage).rows
    assert {row[3] for row in rows} == {None, method}


def test_table_without_a_toast_table(db, method):
    """Only a change to the catalog takes it from a table whose rows can be long."""
    setup = T + "UPDATE pg_class SET reltoastrelid = 0 WHERE oid = 't'::regclass"
    agree(db, setup, articles(30, [run]), "batch", look=storage)
    core, ours = (trial(db, setup, "t", articles(9, [noise]), f"FORMAT {format}")
                  for format in ("csv", "simd_csv"))
    assert core.error[:2] == ours.error[:2] and "too big" in ours.error.message


def test_who_compresses(db, method):
    data = articles()
    assert compressions(db, T, data) == (0, 40)
    assert nearly_all_ahead(compressions(db, T, data, threads=3))
    assert compressions(db, T + "SET LOCAL simdcopy.accelerate = on", data, format="csv") == (0, 40)
    assert nearly_all_ahead(compressions(db, T, data, "strict", threads=3))
    assert compressions(db, TRIGGERS + T + BEFORE, data, threads=3) == (0, 0)
    assert compressions(db, T + "ALTER TABLE t ALTER b SET STORAGE EXTERNAL", data) == (0, 0)
    with_default = "CREATE TABLE t (c point DEFAULT '1,2', a int, b text)"
    assert nearly_all_ahead(compressions(db, with_default, data, target="t (a, b)", threads=3))


@pytest.mark.parametrize("options", ["simd_csv", "simd_csv, parallel 2", "csv"])
def test_later_index_takes_the_rows_that_it_takes_from_core(db, options):
    """An index holds a value as the table has compressed it.  These lie around its limit."""
    db.execute("SET default_toast_compression = pglz; SET simdcopy.debug_chunk_size = 10000;" + T +
               "CREATE TABLE u (LIKE t); CREATE TABLE indexed (LIKE t);"
               "CREATE INDEX ON indexed (coalesce(b, ''))")
    rng = random.Random(1)
    data = lines((size, prose(rng, size)) for size in range(4000, 6500, 10))
    db.copy_from("u", data, "FORMAT csv")
    db.set("simdcopy.accelerate", "on")
    assert db.copy_from("t", data, f"FORMAT {options}").count == 250 and db.last_copy().handled
    assert storage(db) == storage(db, "u")

    def fitting(table):
        return [a for a, in db.rows("SELECT a FROM u ORDER BY a") if not db.attempt(
            f"INSERT INTO indexed SELECT * FROM {table} WHERE a = {a}").error]

    assert fitting("t") == (expected := fitting("u")) and 20 < len(expected) < 230


def test_partitions_that_differ(db, method):
    setup = f"""
        CREATE TABLE t (a int, b text, c text) PARTITION BY LIST ((a % 5));
        CREATE TABLE p0 PARTITION OF t FOR VALUES IN (0);
        CREATE TABLE p1 (c text, x int, b text, a int); ALTER TABLE p1 DROP x;
        ALTER TABLE t ATTACH PARTITION p1 FOR VALUES IN (1);
        CREATE TABLE p2 PARTITION OF t FOR VALUES IN (2);
        ALTER TABLE p2 ALTER b SET STORAGE EXTERNAL;
        CREATE TABLE p3 PARTITION OF t FOR VALUES IN (3);
        ALTER TABLE p3 ALTER b SET COMPRESSION pglz;
        CREATE TABLE p4 PARTITION OF t FOR VALUES IN (4) WITH (toast_tuple_target = 8000);
        ALTER TABLE t ALTER c SET COMPRESSION {method}"""
    rng = random.Random(1)
    data = lines((i, prose(rng, 7000), run(rng, 500)) for i in range(40))
    agree(db, setup, data, "batch", look=lambda db: [storage(db, f"p{i}") for i in range(5)])
    ahead, late = compressions(db, setup, data, threads=3)
    assert ahead + late == 24 and ahead >= 13 and (late >= 8) == (method == "lz4")


def test_others_see_the_value_uncompressed(db, method):
    setup = (function("f", "RAISE NOTICE '%', md5(NEW.b); RETURN NEW;") + """
        CREATE TABLE t (a int, b text CHECK (pg_column_size(b) > 6000),
                        c int GENERATED ALWAYS AS (length(b)) STORED);
        CREATE INDEX ON t (md5(b)); CREATE INDEX ON t USING hash (b);
        CREATE INDEX whole ON t (b) WHERE a % 3 = 2;""" + trigger("AFTER", "f"))

    def look(db):
        return storage(db), db.rows("SELECT data FROM bt_page_items('whole', 1)")

    agree(db, setup, articles(), "batch", look=look, where="pg_column_compression(b) IS NULL")
    assert nearly_all_ahead(compressions(db, setup, articles(), threads=3))


def test_setting_changed_by_user_code(db, method):
    if method == "pglz":
        pytest.skip("this needs both methods")
    setup = T + ("ALTER TABLE t ADD CHECK"
                 " (a < {} OR set_config('default_toast_compression', 'pglz', true) = 'pglz')")
    rows = agree(db, setup.format(0), articles(), "batch", look=storage).rows
    assert {row[3] for row in rows} == {"pglz", None}

    # What helpers compress with the old method is of no use from then on.
    ahead, late = compressions(db, setup.format(20), articles(), threads=3)
    assert ahead >= 15 and late >= 20


def test_default_that_is_compressed_already(db, method):
    setup = """CREATE TABLE source AS SELECT repeat('xy', 90000) AS v;
        ALTER TABLE source ALTER v SET STORAGE MAIN; UPDATE source SET v = v || 'z';
        CREATE FUNCTION f() RETURNS text STABLE LANGUAGE sql AS 'TABLE source';
        CREATE TABLE t (a int, b text, c text DEFAULT f());"""
    agree(db, setup, articles(), "batch", target="t (a, b)", look=storage)


def test_row_too_big_leaves_the_table_usable(db):
    """The error is raised while the table's columns are hidden from the server's toaster."""
    db.execute("CREATE TABLE t (a int, b text, c text); ALTER TABLE t ALTER c SET STORAGE PLAIN")
    rng = random.Random(1)
    good, bad = (lines([(1, prose(rng, 9000), "x" * size)]) for size in (10, 9000))
    assert db.copy_from("t", good + bad, "FORMAT simd_csv").error.sqlstate == "54000"
    assert db.copy_from("t", good, "FORMAT simd_csv").count == 1
    assert db.rows("SELECT a, length(b), length(c) FROM t") == [(1, 9000, 10)]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("options, key", [("rejects_table r", "x"), ("on_conflict nothing", 0)])
def test_skipped_rows_as_an_ordinary_role(db, options, key, threads):
    extra = lines([(key, "y" * 5000)])
    db.set("simdcopy.debug_chunk_size", 10000)
    role = f"toast_{db.pid}"
    db.execute(f"CREATE ROLE {role}; SET ROLE {role};"
               "CREATE TABLE t (a int PRIMARY KEY, b text); CREATE TABLE u (LIKE t)")
    rows = articles().splitlines(keepends=True)
    db.copy_from("u", b"".join(rows), "FORMAT csv")
    assert db.copy_from("t", extra.join(rows), f"FORMAT simd_csv, parallel {threads}, {options}"
                        ).count == 40
    db.execute("RESET ROLE")
    assert storage(db) == storage(db, "u")


def test_freeze_wastes_no_pages(db):
    extension(db, "pg_visibility")
    data = lines((i, noise(random.Random(i), size)) for i, size in enumerate([600000, 3000] * 4))

    def pages(db):
        amcheck(db)
        toast = db.value("SELECT reltoastrelid FROM pg_class WHERE oid = 't'::regclass")
        assert db.rows(f"SELECT * FROM pg_check_frozen({toast}), pg_check_visible({toast}) v") == []
        assert db.value(f"""SELECT bool_and(t_infomask & 768 = 768) FROM
            heap_page_items(get_raw_page({toast}::regclass::text, 0))""")
        return db.value(f"SELECT pg_relation_size({toast}) / 8192")

    extension(db, "pageinspect")
    agree(db, T, data, "batch", "FREEZE", look=storage)
    core, ours = (trial(db, T, "t", data, f"FORMAT {format}, FREEZE", look=pages).rows
                  for format in ("csv", "simd_csv"))
    assert ours <= core + 4


def test_standby_without_simdcopy(new_cluster, bare_server):
    primary = new_cluster({"wal_consistency_checking": "all", "default_toast_compression": "pglz"})
    standby = new_cluster(server=bare_server, primary=primary)
    query = "SELECT a, b, substr(b, 5000, 9) FROM {} ORDER BY a"
    with Session(primary) as db, Session(standby) as reader:
        db.execute("LOAD 'simdcopy';" + T + "CREATE TABLE u (LIKE t)")
        db.copy_from("u", articles(), "FORMAT csv")
        assert db.copy_from("t", articles(), "FORMAT simd_csv, parallel 2").count == 40
        with db.conn.transaction():
            db.execute("CREATE TABLE frozen (LIKE t)")
            assert db.copy_from("frozen", articles(), "FORMAT simd_csv, FREEZE").count == 40
        lsn = db.value("SELECT pg_current_wal_flush_lsn()")
        wait_for(lambda: reader.value("SELECT pg_last_wal_replay_lsn() >= %s", (lsn,)))
        for table in "t", "frozen":
            assert reader.rows(query.format(table)) == db.rows(query.format("u"))


@pytest.mark.parametrize("streaming", ["off", "on"])
def test_logical_decoding(new_cluster, streaming):
    """A row that streaming cut off from its chunks would be sent without its value."""
    cluster = new_cluster({"wal_level": "logical", "logical_decoding_work_mem": "64kB"})
    with Session(cluster) as db:
        db.execute("LOAD 'simdcopy'; CREATE TABLE t (a int PRIMARY KEY, b text);"
                   "CREATE PUBLICATION p FOR TABLE t")
        db.execute("SELECT pg_create_logical_replication_slot('s', 'pgoutput')")
        data = articles(90)
        assert db.copy_from("t", data, "FORMAT simd_csv").count == 90
        messages = [bytes(message) for message, in db.rows(
            "SELECT data FROM pg_logical_slot_get_binary_changes('s', NULL, NULL, 'proto_version',"
            f" '2', 'publication_names', 'p', 'streaming', '{streaming}')")]
    inserts = [message for message in messages if message.startswith(b"I")]
    assert len(inserts) == 90
    assert all(sent.endswith(line.split(b",")[1]) for sent, line in zip(inserts, data.splitlines()))
    assert any(message.startswith(b"S") for message in messages) == (streaming == "on")


@pytest.mark.once
@pytest.mark.parametrize("threads", [1, 2])
def test_memory_for_a_long_row(db, method, threads):
    size = 24 * 2**20
    db.execute("CREATE UNLOGGED TABLE t (a int, b text)")
    db.set("simdcopy.debug_chunk_size", 10000)
    text = prose(random.Random(1), 2**17)

    def high_water_kb():
        with open(f"/proc/{db.pid}/status") as status:
            kb = {line.split()[0]: line.split()[1:2] for line in status}
        return int(kb["VmHWM:"][0]) - int(kb["RssShmem:"][0])

    before = high_water_kb()
    assert db.copy_from("t", articles() + f"1,{text * (size // len(text))}\n".encode(),
                        f"FORMAT simd_csv, parallel {threads}", via="file").count == 41
    assert high_water_kb() - before < 4 * size // 1024
    assert private_kb(db) - before < size // 1024
