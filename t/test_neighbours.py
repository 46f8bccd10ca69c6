"""Other extensions see every COPY, whether their hooks are outside ours or inside it."""

import re

import pytest

from harness import Session
from pgsandbox import ROOT

DATA = b"1,one\n2,two\n3,three\n"
REMEDY = "shared_preload_libraries"

either_order = pytest.mark.parametrize("first", [True, False], ids=["first", "last"])


@pytest.fixture(scope="module")
def watch_module(server):
    server.install(ROOT / "t/modules/watch", "watch", "COPT=-Werror")


@pytest.fixture
def beside(server, new_cluster, cleanup):
    """Connect to a server that preloads a neighbour, with simdcopy first, last or not at all."""
    def start(library, first, settings=None):
        if not server.has_library(library):
            pytest.skip(f"{library} is not installed")
        order = {True: f"simdcopy,{library}", False: f"{library},simdcopy", None: library}[first]
        cluster = new_cluster({"shared_preload_libraries": order, **(settings or {})})
        if library == "citus":  # it connects to itself, by default over TCP
            cluster.restart({"citus.local_hostname": cluster.directory})
        if library != "simdcopy_watch":
            cluster.psql(f"CREATE EXTENSION {library}")
        cluster.psql("CREATE EXTENSION simdcopy; CREATE TABLE t (a int NOT NULL, b text)")
        return cleanup.enter_context(Session(cluster))

    return start


def copy_every_way(db, format):
    """Four COPYs of three rows each.  Returns, for each, whether simdcopy ran it."""
    options, handled = f"FORMAT {format}", []
    for output, copy in ((None, lambda: db.copy_from("t", DATA, options)),
                         (DATA, lambda: db.copy_to("t", options)),
                         (DATA, lambda: db.copy_to("(SELECT * FROM t)", options)),
                         (None, lambda: db.copy_from("t (a, b)", DATA, options, via="file"))):
        outcome = copy()
        assert (outcome.error, outcome.count, outcome.data) == (None, 3, output)
        handled.append(format != "csv" and db.last_copy().handled)
    db.execute("TRUNCATE t")
    return handled


def anonymous(text):
    """The text without what must differ between two runs of copy_every_way()."""
    return re.sub(r"simd_(?=csv)|(?<=/file)\d+|(?<=SESSION,)\d+", "", text)


@pytest.mark.parametrize("first", [True, False, None], ids=["first", "last", "autoloaded"])
def test_routing_hook(watch_module, beside, first):
    db = beside("simdcopy_watch", first)
    db.execute("CREATE TABLE front (LIKE t); CREATE TABLE shard (LIKE t)")
    assert db.copy_from("front", DATA, "FORMAT simd_csv").count == 3
    assert db.value("SELECT count(*) FROM front") == 0
    assert db.copy_to("front", "FORMAT simd_csv").data == DATA
    report = db.last_copy()
    assert (report.handled, report.reason is None) == (bool(first), bool(first))
    assert [n.message for n in db.notices].count("watched 3 rows") == 2

    def advice():
        return [n for n in db.notices if REMEDY in (n.hint or "")]

    assert len(advice()) == (0 if first else 1)  # once per connection
    db.notices.clear()
    db.execute("DROP EXTENSION simdcopy; CREATE EXTENSION simdcopy")
    assert len(advice()) == (0 if first else 1)


@either_order
def test_pg_stat_statements(beside, first):
    db = beside("pg_stat_statements", first, {"pg_stat_statements.track": "all"})

    def counted(format):
        db.execute("SELECT pg_stat_statements_reset()")
        assert copy_every_way(db, format) == [first and format != "csv"] * 4
        return sorted((anonymous(query), *rest) for query, *rest in db.rows(
            "SELECT query, toplevel, calls, rows FROM pg_stat_statements"
            " WHERE query ~ '^COPY|FROM t$'"))

    expected = counted("csv")
    assert len(expected) >= 4
    assert counted("simd_csv") == expected


@either_order
def test_pgaudit(beside, first):
    db = beside("pgaudit", first, {"pgaudit.log_client": "on", "pgaudit.log_level": "notice",
                                   "pgaudit.log_relation": "on", "pgaudit.role": "auditor"})
    db.execute("CREATE ROLE auditor; GRANT SELECT, INSERT (b) ON t TO auditor")
    db.execute("SET pgaudit.log = 'read, write'")

    def audited(format):
        db.notices.clear()
        assert copy_every_way(db, format) == [first and format != "csv"] * 4
        return [re.sub(r"(?<=OBJECT,)\d+", "", anonymous(n.message))
                for n in db.notices if n.message.startswith("AUDIT") and "COPY " in n.message]

    expected = audited("csv")
    assert len(expected) >= 8  # by session and by object
    assert audited("simd_csv") == expected


def check_routed(db, hidden_rows):
    """Rows go to a neighbour's own tables, and not to the one that stands for them."""
    for count, format in ((3, "simd_csv"), (6, "csv")):
        db.set("simdcopy.accelerate", format == "csv")
        outcome = db.copy_from("t", DATA, f"FORMAT {format}")
        assert (outcome.error, outcome.count) == (None, 3)
        assert db.value("SELECT count(*) FROM t") == db.value(hidden_rows) == count
        assert db.value("SELECT pg_relation_size('t')") == 0
    db.set("simdcopy.accelerate", False)
    for source in ("t", "(SELECT * FROM t ORDER BY a)"):
        expected, actual = (db.copy_to(source, f"FORMAT {f}") for f in ("csv", "simd_csv"))
        assert (actual.error, actual.data) == (None, expected.data)
    assert len(actual.messages) == 6


@pytest.mark.parametrize("first", [False, None], ids=["last", "autoloaded"])  # it must be first
def test_citus(beside, first):
    db = beside("citus", first, {"citus.shard_count": 4, "citus.enable_statistics_collection": 0,
                                 "max_prepared_transactions": 20})
    db.execute("SELECT create_distributed_table('t', 'a')")
    check_routed(db, "SELECT sum(result::int) FROM run_command_on_shards('t',"
                     " 'SELECT count(*) FROM %s')")


@pytest.mark.parametrize("first", [True, False, None], ids=["first", "last", "autoloaded"])
def test_timescaledb(beside, first):
    db = beside("timescaledb", first, {"timescaledb.telemetry_level": "off"})
    db.execute("SELECT create_hypertable('t', 'a', chunk_time_interval => 2)")
    check_routed(db, "SELECT count(*) FROM t WHERE tableoid <> 't'::regclass")
