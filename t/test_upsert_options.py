"""What decides the columns and rows that on_conflict update changes: lines, and update_where."""

import pytest

from harness.tables import function, lines
from harness.upserts import PARTITIONED, T, UPDATE, counts, rolled_back, upsert

JSON = "FORMAT simd_jsonl, on_conflict update"
STOCK = ("CREATE TABLE t (id serial PRIMARY KEY, sku text UNIQUE, name text DEFAULT '?', qty int);"
         " INSERT INTO t (sku, name, qty) VALUES ('a', 'axe', 1);")
ROW_BY_ROW = function("pass", "PERFORM FROM t; RETURN NEW;") + \
    "CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION pass();"


@pytest.mark.parametrize("force", ["", ROW_BY_ROW], ids=["batch", "row"])
def test_lines_that_leave_columns_out(db, force):
    db.execute(STOCK + force)
    options = UPDATE + ", conflict_key (sku), null_padding"
    assert db.copy_from("t (sku, qty, name)", b"a,5\nb,1,bolt\nb\nb,2\n", options).count == 3
    assert db.rows("TABLE t ORDER BY id") == [(1, "a", "axe", 5), (3, "b", "bolt", 2)]

    assert db.copy_from("t", b'{"sku":"a","name":null}', JSON + ", conflict_key (sku)").count == 1
    assert db.rows("TABLE t ORDER BY id")[0] == (1, "a", None, 5)


def test_the_default_marker_sets_the_default_but_is_no_key(db, pg_version):
    if pg_version < 16:
        pytest.skip("the option DEFAULT is new in 16")
    db.execute(STOCK)
    options = UPDATE + ", DEFAULT '-', rejects_table r"
    assert db.copy_from("t", b"1,a,-,1\n-,b,bolt,2\n", options).count == 1
    assert db.rows("TABLE t") == [(1, "a", "?", 1)]
    assert db.rows("SELECT line, sqlstate FROM r") == [(2, "22P04")]


def test_a_line_locks_and_fires_for_its_own_columns(db, connect):
    db.execute(STOCK + function("tell", "RAISE NOTICE '%', NEW; RETURN NEW;")
               + "CREATE TRIGGER x AFTER UPDATE OF name ON t FOR EACH ROW EXECUTE FUNCTION tell()")
    with db.conn.transaction():
        data = b'{"id":1,"qty":2}\n{"id":1,"name":"n"}\n{"id":1,"qty":3}'
        outcome = db.copy_from("t", data, JSON)
        assert [notice.message for notice in outcome.notices] == ["(1,a,n,2)"]
        assert connect().rows("SELECT id FROM t FOR KEY SHARE SKIP LOCKED") == [(1,)]


def test_an_identity_column_is_refused_only_to_lines_that_have_it(db):
    db.execute(STOCK.replace("serial", "int GENERATED ALWAYS AS IDENTITY"))
    options = JSON + ", conflict_key (sku)"
    assert db.copy_from("t", b'{"sku":"a","qty":2}', options).count == 1
    assert db.copy_from("t", b'{"sku":"a","id":9}', options).error.sqlstate == "428C9"
    assert db.rows("TABLE t") == [(1, "a", "axe", 2)]


@pytest.mark.parametrize("key", ["(k)", "(b, k)", "((k + 1))", "(g)", "(b, k) WHERE b <> ''"])
def test_an_input_without_the_key_overwrites_nothing(db, key):
    db.execute("CREATE TABLE t (k int DEFAULT 1, b text, c text,"
               f" g int GENERATED ALWAYS AS (k * 2) STORED); CREATE UNIQUE INDEX ON t {key};"
               " INSERT INTO t (b, c) VALUES ('x', 'kept')")
    for target, data, options in [
            ("t (b, c)", b"x,lost\n", UPDATE + ", rejects_table r"),
            ("t", b"b,c\nx,lost\n", UPDATE + ", match_by 'name'")]:
        error = db.copy_from(target, data, options).error
        assert error.sqlstate == "42P10" and '"k"' in error.message and "transform" in error.hint

    data = b'{"k":2,"b":"y"}\n{"b":"x","c":"lost"}\n'
    error = db.copy_from("t", data, JSON).error
    assert error.sqlstate == "22P04" and error.context.startswith("COPY t, line 2")
    assert db.copy_from("t", data, JSON + ", rejects_table r").count == 1
    assert db.rows("SELECT line, raw FROM r") == [(2, data.splitlines()[1])]
    assert db.rows("SELECT k, c FROM t ORDER BY k") == [(1, "kept"), (2, None)]

    assert db.copy_from("t (b, c)", b"x,new\n", UPDATE + ", transform 'k = 1'").count == 1


def test_a_later_file_without_the_key(db, server_dir):
    db.execute(STOCK)
    for name, data in [("1", b""), ("2", b"id,qty\n1,2\n"), ("3", b"qty\n3\n")]:
        (server_dir / name).write_bytes(data)
    error = db.attempt(f"COPY t FROM '{server_dir}/*' ({UPDATE}, match_by 'name')").error
    assert error.sqlstate == "42P10" and f"{server_dir}/3" in error.context


CONDITIONS = [
    "excluded.b > t.b", "t.b IS NULL -- a comment", "excluded.g <> t.g + 1", "false", "NULL",
    "t <> excluded AND to_jsonb(excluded)->>'b' <> 'v1'", "t.tableoid = 'low'::regclass",
    "t.a IN (SELECT n FROM chosen WHERE n < excluded.g OR excluded IS NULL)", "seen(t.a) % 2 = 0",
    "b > 'v1'", "excluded.xmin IS NULL", "count(*) > 0", "t.a", "other.a = 1", "1 / (t.a - 8) = 0"]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_update_where_is_that_of_insert(db, condition):
    db.execute(PARTITIONED + "ALTER TABLE t ADD UNIQUE (a), ADD g int GENERATED ALWAYS AS"
               " (length(b) + a) STORED;"
               " CREATE INDEX ON t (b); CREATE VIEW chosen AS SELECT generate_series(1, 99, 3) n;"
               " INSERT INTO t SELECT g, nullif('v' || g % 5, 'v0')"
               " FROM generate_series(2, 99, 2) g;"
               + function("seen", "RETURN (SELECT count(*) FROM t WHERE b = 'v2');", "int", "int")
               + "SET enable_seqscan = off")
    rows = [(i, f"v{i % 3}") for i in range(200)]
    expected = rolled_back(db, lambda: db.attempt(upsert(rows, where=condition + "\n")))
    actual = rolled_back(db, lambda: db.copy_from("t", lines(rows),
                                                  f"{UPDATE}, update_where $${condition}$$"))
    assert (actual.count, actual.rows, actual.error and actual.error.sqlstate) == \
        (expected.count, expected.rows, expected.error and expected.error.sqlstate)


def test_update_where_reads_virtual_columns(db, pg_version):
    if pg_version < 18:
        pytest.skip("virtual columns are new in 18")
    db.execute(T + "ALTER TABLE t ADD g int GENERATED ALWAYS AS (length(b)) VIRTUAL")
    db.copy_from("t", b"1,a\n1,abc\n1,ab\n", UPDATE + ", update_where 'excluded.g > t.g'")
    assert db.rows("TABLE t") == [(1, "abc", 3)]


@pytest.mark.parametrize("text", ["", "true; DROP TABLE t", "true ORDER BY 1", "true) OR (true",
                                  "true UNION SELECT", "true RETURNING 1"])
def test_update_where_is_only_a_condition(db, text):
    db.execute(T)
    assert db.copy_from("t", b"", f"{UPDATE}, update_where '{text}'").error.sqlstate == "42601"


def test_a_row_that_update_where_spares_is_locked_and_skipped(db, connect):
    db.execute(T + "INSERT INTO t VALUES (1, 'old')")
    with db.conn.transaction():
        db.copy_from("t", b"1,new\n", UPDATE + ", update_where 'false', rejects_table r")
        assert counts(db) == {"rows": 0, "updated": 0, "skipped": 1, "rejected": 0}
        assert connect().rows("SELECT FROM t FOR SHARE SKIP LOCKED") == []


@pytest.mark.parametrize("condition, allowed", [
    ("t.b < excluded.b", True), ("t.c = 'guess'", False), ("excluded.c IS NULL", False),
    ("t IS NULL", False), ("t.xmin IS NULL", False), ("EXISTS (SELECT WHERE t.c = '')", False),
    ("EXISTS (TABLE secret)", False), ("hidden()", False), ("NOT EXISTS (TABLE guarded)", True)])
def test_privileges_of_update_where(db, connect, condition, allowed):
    role = db.value("SELECT current_schema") + "_role"
    db.execute(T + "ALTER TABLE t ADD c text; INSERT INTO t VALUES (1, 'a');"
               f" CREATE ROLE {role} LOGIN;"
               f" GRANT INSERT, UPDATE, SELECT (a, b) ON t TO {role}; CREATE TABLE secret ();"
               " CREATE TABLE guarded AS SELECT 1; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;"
               f" GRANT SELECT ON guarded TO {role};" + function("hidden", "RETURN true;", "bool")
               + "REVOKE ALL ON FUNCTION hidden FROM PUBLIC")
    user = connect(user=role)
    for action in (lambda: user.attempt(upsert([(1, "x")], where=condition)),
                   lambda: user.copy_from("t (a, b)", b"1,x\n",
                                          f"{UPDATE}, update_where $${condition}$$")):
        with user.conn.transaction(force_rollback=True):
            outcome = action()
        assert outcome.count == 1 if allowed else outcome.error.sqlstate == "42501"


@pytest.mark.parametrize("where", ["b >= t.b", "excluded.b > 'a'", "(t.*) IS NOT NULL"])
def test_a_qualified_name_in_where(db, where):
    db.execute(T)
    error = db.copy_from("t", b"1,a\n", UPDATE, where=where).error
    assert error.sqlstate == "42P10" and "update_where" in error.hint
    assert db.copy_from("t", b"1,a\n", "FORMAT simd_csv, on_conflict nothing",
                        where="t.a = 1").count == 1


@pytest.mark.parametrize("action", ["update", "nothing"])
def test_check_that_reads_the_table_sees_the_earlier_rows(db, action):
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text);"
               + function("room", "RETURN (SELECT count(*) FROM t WHERE v = $1) < 2;", "bool",
                          "text")
               + "ALTER TABLE t ADD CHECK (room(v))")
    error = db.copy_from("t", b"1,a\n2,a\n3,a\n", f"FORMAT simd_csv, on_conflict {action}").error
    assert error.sqlstate == "23514" and "line 3" in error.context


def test_stable_function_in_update_where_sees_the_earlier_rows(db):
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text);"
               "INSERT INTO t VALUES (1, 'a'), (2, 'b');"
               + function("free", "RETURN NOT EXISTS (SELECT FROM t WHERE v = $1);", "bool", "text",
                          "STABLE"))
    db.copy_from("t", b"1,c\n2,c\n", UPDATE + ", update_where 'free(excluded.v)'")
    assert db.rows("TABLE t ORDER BY id") == [(1, "c"), (2, "b")]


def test_replaced_row_still_meets_an_index_expression(db):
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text); CREATE INDEX ON t ((v::int))")
    assert db.copy_from("t", b"1,x\n1,2\n", UPDATE).error.sqlstate == "22P02"


def test_subquery_needs_its_privileges_even_without_a_conflict(db, connect):
    role = db.value("SELECT current_schema()") + "_user"
    db.execute(f"""CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE hidden ();
                   CREATE ROLE {role} LOGIN; GRANT ALL ON t TO {role}""")
    options = UPDATE + ", update_where 'EXISTS (TABLE hidden)'"
    assert connect(user=role).copy_from("t", b"1,a\n", options).error.sqlstate == "42501"


PARTS = ("CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY LIST (id);"
         "CREATE TABLE u PARTITION OF t FOR VALUES IN (1); CREATE TABLE i PARTITION OF t DEFAULT;")


@pytest.mark.parametrize("table, updated, inserted, when, options", [
    (PARTS, "u", "i", "", ""),
    ("CREATE TABLE t (id int PRIMARY KEY, v text);", "t", "t", "WHEN (NEW.id = 2)", ""),
    (PARTS, "i", "t", "", ", update_where 'pg_trigger_depth() = 0'")])
def test_update_does_not_run_beneath_another_rows_trigger(db, table, updated, inserted, when,
                                                          options):
    db.execute(table + "INSERT INTO t VALUES (1, 'old');"
               + function("depth", "NEW.v := NEW.v || pg_trigger_depth(); RETURN NEW;")
               + function("queries", "PERFORM 1; RETURN NEW;")
               + f"CREATE TRIGGER u BEFORE UPDATE ON {updated} FOR EACH ROW"
               " EXECUTE FUNCTION depth();"
               f"CREATE TRIGGER i BEFORE INSERT ON {inserted} FOR EACH ROW {when}"
               " EXECUTE FUNCTION queries()" + "; DROP TRIGGER u ON i" * bool(options))
    assert db.copy_from("t", b"0,z\n1,a\n2,b\n", UPDATE + options).count == 3
    assert db.value("SELECT v FROM t WHERE id = 1") == ("a" if options else "a1")
