"""A table under row-level security is exported as the query that it stands for."""

import gzip
import itertools

import pytest

from harness import Session

_numbers = itertools.count()


@pytest.fixture
def role(db):
    """An ordinary role that sees the even rows of t, and of the partitioned table p."""
    name = f"export_reader{next(_numbers)}"
    db.execute(f"""
        CREATE ROLE {name};
        CREATE TABLE t (k int, "Odd "" name" text, g int GENERATED ALWAYS AS (k * 2) STORED);
        CREATE TABLE heir () INHERITS (t);
        INSERT INTO t SELECT n, 'v,' || n FROM generate_series(1, 6) n;
        INSERT INTO heir VALUES (100, 'inherited');
        CREATE TABLE p (k int, v text) PARTITION BY RANGE (k);
        CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (4);
        CREATE TABLE high PARTITION OF p DEFAULT;
        INSERT INTO p SELECT n, '=' || n FROM generate_series(1, 6) n""")
    for table in ("t", "p"):
        db.execute(f"""ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;
                       CREATE POLICY even ON {table} USING (k % 2 = 0);
                       GRANT SELECT ON {table} TO {name}""")
    db.execute(f"SET ROLE {name}")
    return name


def test_plain_table(db, role):
    for source, options in [("t", "HEADER"), ('t ("Odd "" name", k)', "FORCE_QUOTE (k)")]:
        assert db.compare_to(source, "csv", options).count == 3
    for source, options in [("t (g)", ""), ("t (k, k)", ""), ("t (k)", "FORCE_QUOTE (g)"),
                            ("t", "QUOTE 'ab'")]:
        assert db.compare_to(source, "csv", options).error


def test_partitioned_table(db, role):
    outcome = db.copy_to("p", "FORMAT simd_csv, ESCAPE_FORMULAS, COMPRESSION 'gzip', PARALLEL 2")
    assert (outcome.count, gzip.decompress(outcome.data)) == (3, b"2,'=2\n4,'=4\n6,'=6\n")
    assert db.copy_to("p (v)", "FORMAT simd_text, HEADER").data == b"v\n=2\n=4\n=6\n"


def test_column_privileges(db, role):
    db.execute(f"""RESET ROLE; REVOKE SELECT ON t, p FROM {role};
                   GRANT SELECT (k, "Odd "" name") ON t TO {role}; GRANT SELECT (v) ON p TO {role};
                   SET ROLE {role}""")
    assert db.compare_to("t (k)", "csv").count == 3
    assert db.copy_to("p (v)", "FORMAT simd_csv").count == 3

    # The query reads the generated column too, which COPY itself would not.
    for source in ("t", "p", "p (k)"):
        assert db.compare_to(source, "csv").error.sqlstate == "42501"


def test_row_security_turned_off(db, role):
    db.set("row_security", "off")
    for table in ("t", "p"):
        assert db.compare_to(table, "csv").error.sqlstate == "42501"


def test_owner_is_bound_only_if_forced(db, role):
    db.execute(f"RESET ROLE; ALTER TABLE p OWNER TO {role}; SET ROLE {role}")
    assert db.copy_to("p", "FORMAT simd_csv").count == 6
    db.execute("ALTER TABLE p FORCE ROW LEVEL SECURITY")
    assert db.copy_to("p", "FORMAT simd_csv").count == 3


def test_policy_of_a_partition_binds_only_its_own_export(db, role):
    """So it is with SELECT."""
    db.execute(f"""RESET ROLE; ALTER TABLE p DISABLE ROW LEVEL SECURITY;
                   ALTER TABLE low ENABLE ROW LEVEL SECURITY; GRANT SELECT ON low TO {role};
                   SET ROLE {role}""")
    assert db.copy_to("p", "FORMAT simd_csv").count == db.value("SELECT count(*) FROM p") == 6
    assert db.compare_to("low", "csv").count == 0


def test_auditor_sees_what_it_sees_of_core(server, new_cluster, cleanup):
    if not server.has_library("pgaudit"):
        pytest.skip("this server lacks pgaudit")
    db = cleanup.enter_context(Session(new_cluster({
        "shared_preload_libraries": "simdcopy,pgaudit", "pgaudit.log_client": "on",
        "pgaudit.log_level": "notice", "pgaudit.log_relation": "on"})))
    db.execute("""
        CREATE EXTENSION simdcopy; CREATE ROLE reader; CREATE TABLE t AS SELECT 1 k UNION SELECT 2;
        ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY even ON t USING (k = 2);
        GRANT SELECT ON t TO reader; SET pgaudit.log = read; SET ROLE reader""")

    def audited(format):
        outcome = db.copy_to("t", f"FORMAT {format}")
        assert outcome.data == b"2\n"
        return [n.message.replace("simd_", "").split(",")[2:] for n in outcome.notices]

    expected = audited("csv")
    assert expected and audited("simd_csv") == expected and db.last_copy().handled
