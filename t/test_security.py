"""simdcopy weakens no check, and says when and why it leaves a statement to core."""

import pytest

from harness import Session, wait_for
from harness.tables import function, pairs

T = "CREATE TABLE t (a int, b text DEFAULT 'none');"


@pytest.fixture
def user(db, connect):
    """A Session of a new role without privileges, which is user.name."""
    name = db.value("SELECT current_schema()") + "_user"
    db.execute(T + f"CREATE ROLE {name} LOGIN")
    session = connect(user=name)
    session.name = name
    return session


def refused(outcome, sqlstate, reason):
    assert outcome.error.sqlstate == sqlstate
    assert (outcome.report.handled, outcome.report.reason) == (False, reason)


NO_FILES = "the role may not use the server's files or programs"
NO_PRIVILEGE = "the role lacks a privilege on the table"
ROLES = {"file": "pg_read_server_files", "program": "pg_execute_server_program"}


@pytest.mark.parametrize("via", ROLES)
def test_files_and_programs_need_their_role(db, user, via):
    others = {*ROLES.values(), "pg_write_server_files"} - {ROLES[via]}
    db.execute(f"GRANT ALL ON t TO {user.name}; GRANT {', '.join(others)} TO {user.name}")
    refused(user.compare_from("t", b"1,a\n", "csv", via=via), "42501", NO_FILES)
    refused(user.compare_from("missing", b"1,a\n", "csv", via=via), "42501", NO_FILES)
    db.execute(f"GRANT {ROLES[via]} TO {user.name}")
    assert user.compare_from("t", b"1,a\n", "csv", via=via).count == 1


def test_role_must_be_inherited(db, user):
    db.execute(f"ALTER ROLE {user.name} NOINHERIT; GRANT ALL ON t TO {user.name};"
               f"GRANT pg_read_server_files TO {user.name}")
    refused(user.compare_from("t", b"1,a\n", "csv", via="file"), "42501", NO_FILES)


def test_refused_program_is_not_started(db, user, server_dir):
    db.execute(f"GRANT pg_execute_server_program TO {user.name}")
    sql = f"COPY t FROM PROGRAM 'touch {server_dir}/ran' (FORMAT simd_csv, trim)"
    assert user.attempt(sql).error.sqlstate == "42501"
    assert not (server_dir / "ran").exists()


@pytest.mark.parametrize("grant, columns, allowed", [
    ("SELECT, UPDATE, DELETE", "", False), ("INSERT", "", True), ("INSERT (a, b)", "", True),
    ("INSERT (a)", "", False), ("INSERT (a)", "a", True), ("INSERT (a)", "b", False)])
def test_privileges(db, user, grant, columns, allowed):
    db.execute(f"GRANT {grant} ON t TO {user.name}")
    outcome = user.compare_from("t", b"1\n" if columns else b"1,a\n", "csv", columns=columns,
                                query="SELECT 1")
    if allowed:
        assert outcome.count == 1
    else:
        refused(outcome, "42501", NO_PRIVILEGE)


@pytest.mark.parametrize("grant, where, allowed", [
    ("UPDATE", "true", True), ("UPDATE", "a > 0", False), ("UPDATE", "true OR a > 0", False),
    ("SELECT (a)", "a > 0", True), ("SELECT (a)", "b > ''", False),
    ("SELECT (a)", "t IS NOT NULL", False), ("SELECT (a, b)", "t IS NOT NULL", True)])
def test_where_needs_select(db, user, grant, where, allowed):
    """Otherwise the row count would tell of defaults that the user may not read."""
    db.execute(f"GRANT INSERT, {grant} ON t TO {user.name}")
    outcome = user.compare_from("t", b"1\n", "csv", columns="a", where=where, query="SELECT 1")
    by_name = user.copy_from("t", b"a\n1\n", "FORMAT simd_csv, match_by 'name'", where=where)
    assert by_name.error == outcome.error
    if allowed:
        assert outcome.count == 1
    else:
        refused(outcome, "42501", NO_PRIVILEGE)


@pytest.mark.parametrize("data, allowed", [
    (b"a\n1\n", True), (b"A,other\n1,2\n", True), (b"a,b\n1,x\n", False), (b" B \nx\n", False),
    (b"a,b\n", False)])
def test_privileges_follow_the_header(db, user, data, allowed):
    options = "FORMAT simd_csv, match_by 'name'"
    assert user.copy_from("t", data, options).error.sqlstate == "42501"
    db.execute(f"GRANT INSERT (a) ON t TO {user.name}")
    error = user.copy_from("t", data, options).error
    assert (error and error.sqlstate) == (None if allowed else "42501")
    assert db.rows("TABLE t") == ([(1, "none")] if allowed else [])


def test_errors_show_no_more_of_a_row_than_cores(db, user):
    db.execute("ALTER TABLE t ADD CHECK (a > 0), ADD UNIQUE (a, b), ALTER b SET DEFAULT 'secret';"
               f"GRANT INSERT (a) ON t TO {user.name}")
    for data in (b"0\n", b"1\n1\n"):
        assert "secret" not in repr(user.compare_from("t", data, "csv", columns="a").error)

    options = "FORMAT simd_csv, match_by 'name'"
    assert user.copy_from("t", b"a\n0\n", options).error.detail == "Failing row contains (a) = (0)."
    user.copy_from("t (a)", b"0\n1\n1\n", "FORMAT simd_csv, rejects_table r, on_conflict nothing")
    assert [("secret" in m) for m, in user.rows("SELECT message FROM r")] == [False, False]


def test_defaults_need_their_own_privileges(db, user):
    db.execute(f"ALTER TABLE t ADD c serial; GRANT INSERT ON t TO {user.name}")
    assert user.compare_from("t", b"1\n", "csv", columns="a").error.sqlstate == "42501"
    error = user.copy_from("t (a)", b"1\n", "FORMAT simd_csv, rejects_table r").error
    assert error.sqlstate == "42501"


def test_partitions_need_only_the_parents_privilege(db, user):
    db.execute("CREATE TABLE p (a int) PARTITION BY LIST (a);"
               f"CREATE TABLE d PARTITION OF p DEFAULT; GRANT ALL ON p TO {user.name}")
    assert user.compare_from("p", b"1\n", "csv").count == 1
    refused(user.compare_from("d", b"1\n", "csv"), "42501", NO_PRIVILEGE)


def test_the_current_role_counts(db, user):
    db.execute(function("f", f"COPY t FROM '{db.file(pairs(2))}' (FORMAT simd_csv);", "void",
                        traits="SECURITY DEFINER"))
    user.execute("SELECT f()")
    assert user.last_copy()[:1] == (True,)
    db.execute(f"SET ROLE {user.name}")
    refused(db.compare_from("t", b"1,a\n", "csv"), "42501", NO_PRIVILEGE)


def test_rejects_table_takes_the_users_privileges(db, user):
    schema = f"{user.name}_closed"
    db.execute(f"""GRANT INSERT ON t TO {user.name};
        CREATE SCHEMA {schema}; GRANT USAGE ON SCHEMA {schema} TO {user.name};
        CREATE TABLE r (line int8, column_name text, sqlstate text, message text, raw bytea)""")

    def load(name, data):
        return user.copy_from("t", data, f"FORMAT simd_csv, rejects_table '{name}'").error

    assert load(f"{schema}.r", b"1,a\n").sqlstate == "42501"
    assert load("r", b"1,a\n").sqlstate == "42501"
    db.execute(f"GRANT INSERT ON r TO {user.name}")
    assert load("r", b"x,a\n") is None
    db.execute("ALTER TABLE r ENABLE ROW LEVEL SECURITY")
    assert load("r", b"x,a\n").sqlstate == "42501"
    assert load("mine", b"x,a\n") is None
    assert db.value("SELECT relowner::regrole::text FROM pg_class WHERE oid = 'mine'::regclass") \
        == user.name
    assert db.rows("SELECT (SELECT count(*) FROM r), count(*) FROM t") == [(1, 0)]


@pytest.mark.parametrize("ours", ["", ", trim, rejects_table 'r'"])
def test_read_only(db, ours):
    db.execute(T + "SET default_transaction_read_only = on")
    expected = db.copy_from("t", b"1,a\n", "FORMAT csv").error
    assert expected.sqlstate == "25006"
    assert db.copy_from("t", b"1,a\n", "FORMAT simd_csv" + ours).error == expected
    assert db.last_copy().reason == "the transaction is read-only"


def test_read_only_allows_temporary_tables(db):
    db.execute("CREATE TEMP TABLE t (a int, b text); SET default_transaction_read_only = on")
    assert db.compare_from("t", b"1,a\n", "csv").count == 1
    assert db.copy_from("t", b"", "FORMAT simd_csv, rejects_table r").error.sqlstate == "25006"


def test_parallel_mode(db, pg_version):
    db.execute(T + function("f", f"EXECUTE $$COPY t FROM '{db.file(pairs(1))}' (FORMAT simd_csv)$$;"
                            " RETURN 1;", "int", traits="PARALLEL SAFE"))
    db.set("debug_parallel_query" if pg_version >= 16 else "force_parallel_mode", "on")
    db.set("max_parallel_workers", 0)
    assert db.attempt("SELECT f()").error.message == \
        "cannot execute COPY during a parallel operation"


@pytest.mark.once
def test_standby(new_cluster):
    primary = new_cluster()
    primary.psql("CREATE EXTENSION simdcopy;" + T)
    with Session(new_cluster(primary=primary)) as db:
        wait_for(lambda: db.value("SELECT to_regclass('t') IS NOT NULL"))
        refused(db.compare_from("t", b"1,a\n", "csv"), "25006", "the server cannot write now")
        assert db.compare_to("t", "csv").count == 0


def test_row_level_security(db, user):
    db.execute(f"""GRANT ALL ON t TO {user.name}; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
        CREATE POLICY odd ON t USING (a % 2 = 1); INSERT INTO t VALUES (1), (2)""")
    reason = "row-level security applies"
    outcome = user.compare_from("t", b"1,a\n", "csv")
    refused(outcome, "0A000", reason)
    for ours in ("on_conflict nothing", "match_by 'name'"):
        assert user.copy_from("t", b"a\n1\n", f"FORMAT simd_csv, {ours}").error == outcome.error

    assert user.compare_to("t", "csv").data == b"1,none\n"

    user.set("row_security", "off")
    assert user.compare_from("t", b"1,a\n", "csv").error.sqlstate == "42501"


@pytest.mark.parametrize("change, allowed", [
    ("ALTER ROLE {} BYPASSRLS", True), ("ALTER TABLE t OWNER TO {}", True),
    ("ALTER TABLE t OWNER TO {}, FORCE ROW LEVEL SECURITY", False)])
def test_who_is_exempt_from_row_level_security(db, user, change, allowed):
    db.execute(f"GRANT ALL ON t TO {user.name}; ALTER TABLE t ENABLE ROW LEVEL SECURITY;"
               + change.format(user.name))
    assert (user.compare_from("t", b"1,a\n", "csv").error is None) == allowed


TANGLED = "the quote or escape is a line ending or the delimiter"


@pytest.mark.parametrize("options, data, reason", [
    ("QUOTE E'\\r'", b"1,a\n", TANGLED),
    ("ESCAPE ','", b'1,"a,"b"\n', TANGLED),
    ("ESCAPE ';', DELIMITER ';'", b"1;a\n", TANGLED),
    ("convert_selectively (a)", b"1,a\n", "the option convert_selectively is used"),
])
def test_options_left_to_core(db, options, data, reason):
    db.execute(T)
    report = db.compare_from("t", data, "csv", options, handled=False).report
    assert (report.reason, report.rows, report.kernel, report.insert_method) == \
        (reason, 1, None, None)
    assert db.load("t", data, f"FORMAT simd_csv, strict, {options}").count == 1

    error = db.copy_from("t", data, f"FORMAT simd_csv, null_padding, {options}").error
    assert error.sqlstate == "0A000" and '"null_padding"' in error.message
    assert reason in error.detail and error.hint
    assert db.rows("TABLE t") == []


def test_backslash_as_the_quote(db, pg_version):
    db.execute("CREATE TABLE t (b text)")
    db.compare_from("t", b"a\n\\.\nb\\\n", "csv", "QUOTE '\\'", handled=pg_version >= 18)


def test_cores_error_comes_before_ours(user):
    expected = user.copy_from("t", b"", "FORMAT csv").error
    assert user.copy_from("t", b"", "FORMAT simd_csv, QUOTE E'\\n', trim").error == expected
    assert user.copy_from("t", b"", "FORMAT simd_csv, parallel nonsense").error == expected


def test_last_copy(db, connect):
    assert set(connect().last_copy()) == {None}
    db.execute(T + "BEGIN")
    db.copy_from("t", pairs(3), "FORMAT simd_csv")
    report = db.last_copy()
    assert (report.handled, report.reason, report.rows, report.bytes) == (True, None, 3, 15)
    db.execute("ROLLBACK")
    assert db.last_copy() == report

    db.copy_from("t", pairs(5), "FORMAT csv")
    assert db.last_copy() == report
    assert db.copy_from("t", pairs(5) + b"x,y\n", "FORMAT simd_csv").error
    assert db.last_copy().rows == 0


def test_settings(db, user):
    for name, value in (("kernel", "portable"), ("accelerate", "on"), ("parallel", "8"),
                        ("max_line_size", "1MB"), ("debug_chunk_size", "16")):
        user.set(f"simdcopy.{name}", value)
    assert user.attempt("SET simdcopy.nothing = 1").error.sqlstate == "42602"
    assert user.attempt("SELECT simdcopy_autoload(false)").error.sqlstate == "42501"

    db.execute(f"GRANT INSERT ON t TO {user.name}")
    for options in ("FORMAT csv", "FORMAT simd_csv, parallel 64"):
        assert user.copy_from("t", pairs(100), options).count == 100
        assert user.last_copy().threads == 4
