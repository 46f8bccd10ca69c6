"""pg_stat_statements and pgaudit see a COPY as a built-in one, whatever the order of loading."""

import re

import pytest

from harness import Session

DATA = b"1,one\n2,two\n3,three\n"

any_order = pytest.mark.parametrize("order", ["simdcopy,{}", "{},simdcopy", "{}"],
                                    ids=["first", "last", "autoloaded"])


@pytest.fixture
def beside(server, new_cluster, cleanup):
    """Connect to a server that preloads some neighbours."""
    def start(libraries, order, settings):
        if missing := [name for name in libraries if not server.has_library(name)]:
            pytest.skip(f"{missing[0]} is not installed")
        cluster = new_cluster({"shared_preload_libraries": order.format(",".join(libraries)),
                               **settings})
        cluster.psql("".join(f"CREATE EXTENSION {name};" for name in [*libraries, "simdcopy"]) + """
            CREATE TABLE t (a int NOT NULL, b text);
            CREATE TABLE fired (n int);
            CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO fired DEFAULT VALUES; RETURN NULL; END';
            CREATE TRIGGER note AFTER INSERT ON t EXECUTE FUNCTION note()""")
        return cleanup.enter_context(Session(cluster))

    return start


def copy_every_way(db, format):
    """Run COPYs of three rows each, and one that fails.  simdcopy must run those of its format."""
    options = f"FORMAT {format}"
    path = db.file(DATA)
    for output, copy in ((None, lambda: db.copy_from("t", DATA, options)),
                         (DATA, lambda: db.copy_to("t", options)),
                         (DATA, lambda: db.copy_to("(SELECT * FROM t)", options)),
                         (None, lambda: db.copy_from("t (a, b)", DATA, options, via="file"))):
        outcome = copy()
        assert (outcome.error, outcome.count, outcome.data) == (None, 3, output)
        assert format == "csv" or db.last_copy().handled
    db.execute(f"DO $$ BEGIN COPY t FROM '{path}' ({options}); END $$")
    assert format == "csv" or db.last_copy().handled
    assert db.copy_from("t", b"x,bad\n", options).error.sqlstate == "22P02"
    db.execute("TRUNCATE t")


def anonymous(text):
    """The text without what must differ between two runs of copy_every_way()."""
    return re.sub(r"simd_(?=csv)|(?<=/file)\d+|(?<=SESSION,)\d+|(?<=OBJECT,)\d+", "", text)


@any_order
def test_pg_stat_statements(beside, order):
    db = beside(["pg_stat_statements"], order, {"pg_stat_statements.track": "all"})

    def counted(format):
        db.execute("SELECT pg_stat_statements_reset()")
        copy_every_way(db, format)
        return sorted((anonymous(query), *rest) for query, *rest in db.rows(
            "SELECT query, toplevel, calls, rows, wal_records > 0 FROM pg_stat_statements"
            " WHERE query !~ 'pg_stat_statements|last_copy'"))

    expected = counted("csv")
    assert [row[1:] for row in expected if row[0].startswith("COPY t FROM STDIN")] == [
        (True, 1, 3, True)]
    assert counted("simd_csv") == expected

    # The work is done while the neighbour's clock runs.
    db.copy_to("(SELECT pg_sleep(0.05))", "FORMAT simd_csv, bom")
    assert db.value("SELECT total_exec_time FROM pg_stat_statements"
                    " WHERE toplevel AND query LIKE 'COPY%pg_sleep%'") >= 50


@any_order
def test_pgaudit(beside, order):
    db = beside(["pg_stat_statements", "pgaudit"], order, {
        "pgaudit.log_client": "on", "pgaudit.log_level": "notice", "pgaudit.log_catalog": "off",
        "pgaudit.log_relation": "on", "pgaudit.role": "auditor"})
    db.execute("CREATE ROLE auditor; GRANT SELECT, INSERT (b) ON t TO auditor")
    db.execute("SET pgaudit.log = 'all'")

    def audited(format):
        db.notices.clear()
        copy_every_way(db, format)
        return [anonymous(n.message) for n in db.notices if "last_copy" not in n.message]

    expected = audited("csv")
    assert sum("COPY " in line for line in expected) >= 12  # by session and by object
    assert audited("simd_csv") == expected


def test_create_extension_is_enough(new_cluster):
    """That holds in the very connection, and nobody is told to restart."""
    cluster = new_cluster({"shared_preload_libraries": "pg_stat_statements"})
    for beneath in (False, True):
        with Session(cluster, options=f"-c simdcopy.beneath_hooks={beneath}") as db:
            db.execute("DROP EXTENSION IF EXISTS simdcopy; CREATE EXTENSION simdcopy")
            assert any("restart" in (n.hint or "") for n in db.notices) != beneath
            assert db.copy_to("(SELECT 1)", "FORMAT simd_csv").data == b"1\n"
            assert db.last_copy().handled == beneath
