"""simdcopy_retry() loads rejected rows as their load would have, had its options been right."""

import gzip

import pytest

from harness import literal
from harness.tables import function, in_background, wait_until_blocked

T = "CREATE TABLE t (id int PRIMARY KEY, name text, price numeric, note text DEFAULT 'none');"
MEND = "transform $$price = ltrim(price, '$')$$"
OLD_TABLES = {
    "1.0": "line bigint, column_name text, sqlstate text, message text, raw bytea",
    "1.1": "line bigint, column_name text, sqlstate text, message text, raw bytea, file text,"
           " rejected_at timestamptz DEFAULT statement_timestamp()"}


def retry(db, options, target="t"):
    return db.rows("SELECT * FROM simdcopy_retry(%s, 'r', %s)", (target, options))[0]


def refusal(db, options):
    return db.attempt(f"SELECT simdcopy_retry('t', 'r', {literal(options)})").error


@pytest.mark.parametrize("columns, options, data", [
    ("", "FORMAT simd_csv", b'1,a,1,x\n2,"b\nc",$2,\n3,"",$3,""'),
    ("", "FORMAT simd_text", b"1\ta\\tb\t$1\t\\N\r\n2\tb\t2\tx\r\n"),
    ("(price, id)", "FORMAT simd_csv, HEADER", b"p,i\n$1,1\n2,2\n$3,3\n"),
    ("", "FORMAT simd_csv, HEADER match", b"id,name,price,note\r\n1,a,$1,x\r\n"),
    ("", "FORMAT simd_csv, match_by name, HEADER 2", b"Title\nPrice,Shelf,ID\n$1,7,1\n$2,8,2\n"),
    ("", "FORMAT simd_csv, match_by name, DELIMITER 'auto'", b"name;id;price\na,b;1;$1\n"),
    ("", "FORMAT simd_csv, ENCODING 'WIN1252', match_by name",
     "id,price,é,name\n1,$1,x,Müller €\n".encode("cp1252")),
    ("", "FORMAT simd_csv", "\ufeff1,é東,$1,x\n".encode("utf-16-le")),
    ("", "FORMAT simd_csv, compression gzip, skip_footer 1, comment '#', REJECT_LIMIT 5",
     gzip.compress(b"#\n1,a,$1,x\n2,b,$2,y\nthe end\n")),
    ("", "FORMAT simd_csv, DEFAULT 'D', null_padding, newline '|', parallel 2",
     b"1,a,$1,D|2,b,$2|"),
    ("", "FORMAT simd_jsonl", b'{"id":1,"price":"$1"}\n{"price":"$2","id":2,"note":null}\n'),
    ("", "FORMAT simd_jsonl", b'[{"id":1,\n"price":"$1"}, {"id":2,"price":"$2"}]'),
], ids=range(12))
def test_result_is_that_of_the_mended_load(db, columns, options, data):
    db.execute(T)
    options += ", rejects_table r"
    with db.conn.transaction(force_rollback=True):
        assert db.copy_from(f"t {columns}", data, f"{options}, {MEND}").error is None
        expected = db.rows("TABLE t ORDER BY id")
    loaded = db.copy_from(f"t {columns}", data, options).count
    assert loaded < len(expected)

    rejects = db.rows("TABLE r ORDER BY line, raw")
    assert retry(db, options) == (0, 0, len(rejects), 0)
    assert db.rows("TABLE r ORDER BY line, raw") == rejects
    assert retry(db, f"{options}, {MEND}") == (len(expected) - loaded, 0, 0, 0)
    assert db.rows("TABLE t ORDER BY id") == expected and db.rows("TABLE r") == []


def test_open_quote_does_not_swallow_the_next_row(db):
    db.execute(T)
    db.copy_from("t", b'1,"a,$1,\n2,b,$2,\n', "FORMAT simd_csv, rejects_table r")
    assert retry(db, f"FORMAT simd_csv, {MEND}") == (1, 0, 1, 0)


def test_bad_json_line_is_not_read_as_a_file_of_another_form(db):
    db.execute(T)
    bad = [b'[{"id":2},{"id":3}]', b'[{"id":4', b'{"id":5', b"[]", b'{"id":', b"{", b"7"]
    db.copy_from("t", b"\n".join([b'{"id":1}', *bad]), "FORMAT simd_jsonl, rejects_table r")
    assert retry(db, "FORMAT simd_jsonl") == (0, 0, len(bad), 0)
    assert db.rows("SELECT raw FROM r ORDER BY line") == [(raw,) for raw in bad]


def test_each_row_has_its_own_target_header_columns_file_and_line(db, server_dir):
    db.execute(T + "CREATE TABLE other (LIKE t)")
    (server_dir / "f9").write_bytes(b'id,price,name\n\n1,$9,"two\nlines"\n')
    (server_dir / "f10").write_bytes(b"price,id\n$10,1\n$10,2\n")
    options = "FORMAT simd_csv, match_by name, rejects_table r, on_conflict update"
    db.execute(f"COPY t FROM '{server_dir}/f*' ({options})")
    db.copy_from("t (id, price, note)", b"name,id,price\nunlisted,3,$3\n", options)
    db.copy_from("other", b"id,price\n4,$4\n", "FORMAT simd_csv, match_by name, rejects_table r")
    retry(db, f"{options}, transform $$price = ltrim(price, '$'),"
              " note = concat(_file, ':', _line)$$")
    assert db.rows("TABLE t ORDER BY id") == [
        (1, "two\nlines", 10, f"{server_dir}/f10:2"), (2, None, 10, f"{server_dir}/f10:3"),
        (3, None, 3, ":2")]
    assert db.rows("SELECT target::text FROM r") == [("other",)]


def test_encoding_applies_only_to_bytes_that_were_never_converted(db):
    db.execute(T)
    db.copy_from("t", b"1,M\xfcller,1,\n2,M\xc3\xbcller,$2,\n3,\x81,3,\n",
                 "FORMAT simd_csv, rejects_table r")
    assert retry(db, f"FORMAT simd_csv, ENCODING 'WIN1252', {MEND}") == (2, 0, 1, 0)
    assert db.rows("SELECT name FROM t") == [("Müller",), ("Müller",)]


def test_untranslatable_bytes_are_not_stored_as_other_letters(database):
    db = database("ENCODING 'LATIN1' LOCALE 'C'")
    db.execute(T)
    db.copy_from("t", "1,é東,1,\n2,é,$2,\n".encode(), "FORMAT simd_csv, rejects_table r")
    assert retry(db, f"FORMAT simd_csv, ENCODING 'UTF8', {MEND}") == (1, 0, 1, 0)
    assert db.rows("SELECT id, name FROM t") == [(2, "é")]


def test_empty_line_is_a_row(db):
    db.execute("CREATE TABLE t (a text NOT NULL)")
    db.copy_from("t", b"\n", "FORMAT simd_csv, rejects_table r")
    assert retry(db, "FORMAT simd_csv, FORCE_NOT_NULL (a)") == (1, 0, 0, 0)


def test_binary(db):
    db.execute(T + "INSERT INTO t VALUES (1, 'é', 1), (2, NULL, -2)")
    rows, data = db.rows("TABLE t"), db.copy_to("t", "FORMAT binary").data
    db.execute("TRUNCATE t; ALTER TABLE t ADD CONSTRAINT positive CHECK (price > 0)")
    assert db.copy_from("t", data, "FORMAT simd_binary, rejects_table r").count == 1
    assert retry(db, "FORMAT simd_binary") == (0, 0, 1, 0)
    db.execute("ALTER TABLE t DROP CONSTRAINT positive")
    assert retry(db, "FORMAT simd_binary") == (1, 0, 0, 0) and db.rows("TABLE t") == rows


@pytest.mark.parametrize("release", OLD_TABLES)
def test_tables_of_earlier_releases(db, release):
    db.execute(T + f"CREATE TABLE r ({OLD_TABLES[release]})")
    db.copy_from("t", b"id,name,price,note\n1,a,$1,x\n", "FORMAT simd_csv, HEADER, rejects_table r")
    error = refusal(db, f"FORMAT simd_csv, match_by name, {MEND}")
    assert error.sqlstate == "55000" and "keep no headers" in error.detail
    assert "Name the delimiter" in refusal(db, "FORMAT simd_csv, DELIMITER 'auto'").hint

    # Those releases took all that followed an open quote for one row.
    db.execute("INSERT INTO r VALUES (9, NULL, '22P04', 'unterminated', %s)",
               (b'2,3" nail,2,\n3,b,bad,\n4,c,4,',))
    options = f"FORMAT simd_csv, HEADER, skip_repeated_header, stray_quotes literal, {MEND}"
    assert retry(db, options) == (1, 0, 1, 0) and db.rows("SELECT line FROM r") == [(9,)]


def test_content_of_the_table_stays_data(db):
    db.execute(T)
    db.copy_from("t (id, price)", b"1,$1\n", "FORMAT simd_csv, rejects_table r")
    db.execute("UPDATE r SET column_list = ARRAY['id) FROM PROGRAM ''true'' --']")
    assert refusal(db, "FORMAT simd_csv").sqlstate == "42703"
    assert refusal(db, "FORMAT simd_csv) WHERE (false").sqlstate == "42601"


def test_rights(db, connect):
    role = db.value("SELECT current_schema()") + "_user"
    db.execute(T + f"CREATE ROLE {role} LOGIN")
    db.copy_from("t", b"id,price\n1,$1\n", "FORMAT simd_csv, match_by name, rejects_table r")
    user, options = connect(user=role), f"FORMAT simd_csv, match_by name, {MEND}"
    for grant in ("SELECT, UPDATE ON r", "INSERT (id) ON t", "INSERT (price) ON t", "DELETE ON r"):
        assert refusal(user, options).sqlstate == "42501", grant
        db.execute(f"GRANT {grant} TO {role}")

    db.execute(f"GRANT INSERT ON t TO {role}; ALTER TABLE t ENABLE ROW LEVEL SECURITY")
    assert refusal(user, options).sqlstate == "0A000"
    db.execute("""ALTER TABLE t DISABLE ROW LEVEL SECURITY; ALTER TABLE r ENABLE ROW LEVEL SECURITY;
                  CREATE POLICY every ON r USING (true);
                  CREATE POLICY keep ON r AS RESTRICTIVE FOR DELETE USING (false)""")
    assert refusal(user, options).sqlstate == "09000"
    db.execute("DROP POLICY keep ON r")
    assert retry(user, options) == (1, 0, 0, 0)


def test_two_retries_at_once_load_a_row_once(db, connect):
    db.execute("CREATE TABLE t (price numeric)")
    db.copy_from("t", b"$1\nbad\n", "rejects_table r, FORMAT simd_text")
    other = connect()
    with db.conn.transaction():
        assert retry(db, MEND) == (1, 0, 1, 0)
        second = in_background(other.rows, "SELECT * FROM simdcopy_retry('t', 'r', %s)", (MEND,))
        wait_until_blocked(connect(), other)
    assert second.result() == [(0, 0, 1, 0)]


def test_copy_in_a_trigger_has_its_own_input(db):
    db.execute(T + "CREATE TABLE side (a int)")
    db.copy_from("t", b"1,a,$1,\n", "FORMAT simd_csv, rejects_table r")
    path = db.file(b"7\n")
    db.execute(function("f", f"COPY side FROM '{path}' (FORMAT simd_csv); RETURN NEW;")
               + "CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()")
    assert retry(db, f"FORMAT simd_csv, {MEND}") == (1, 0, 0, 0)
    assert db.rows("TABLE side") == [(7,)]


@pytest.mark.once
def test_many_rows(db):
    db.execute(T)
    db.copy_from("t", b"".join(b"%d,a,$%s,\n" % (n, b"1x"[n % 2:][:1]) for n in range(5000)),
                 "FORMAT simd_csv, rejects_table r")
    assert retry(db, f"FORMAT simd_csv, {MEND}") == (2500, 0, 2500, 0)
    assert db.value("SELECT count(*) FROM r WHERE line % 2 = 0") == 2500


@pytest.mark.parametrize("options, data", [
    ("transform 'note = _line'", b"1,a,1\n2,b,2,extra\n"),
    ("transform 'note = _line'", b"1,a,1,x\n2,short,2\n"),
    ("DELIMITER 'auto'", b"1;a;1;x\n3;c;3;x\n4;d;4;x\n2,b,2,x\n5;e;5;x\n"),
    ("DELIMITER 'auto', HEADER", b"sep=;\ni;n;p;n\n1;a;1;x\n2,b,2,x\n"),
    ("null_padding", b"1,a,1,x\n2,first\r3,second\n"),
    ("null_padding", b"1,a,1,x\n" + "\ufeff2,b".encode("utf-16-le") + b"\n")])
def test_a_bad_row_does_not_decide_what_its_file_was_like(db, options, data):
    db.execute(T)
    options = f"FORMAT simd_csv, rejects_table r, {options}"
    assert db.copy_from("t", data, options).error is None
    assert retry(db, options) == (0, 0, 1, 0)
