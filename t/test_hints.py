"""Hints name only options under which the file then loads, and loads right."""

import random
import re
from datetime import date, timedelta
from decimal import Decimal

import pytest

T = "id int, v text"
NUMBER = "id int, v numeric"
FOUR = "id int, name text, city text, note text"


def fail(db, data, options="", table=T):
    """The hint, after checking that the error is otherwise core's."""
    db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t ({table})")
    core, ours = (db.load("t", data, f"FORMAT {name}, {options}".rstrip(", "), via="file").error
                  for name in ("csv", "simd_csv"))
    # Core lacks some options, stops at a blank line that we pass over, and lets quotes join lines.
    if core.sqlstate != "42601" and b"\n\n" not in data and "stray" not in ours.message:
        assert ours._replace(hint=None) == core._replace(hint=None)
    return ours.hint or ""


def advised(hint):
    """The options that a hint says to use."""
    match = re.match(r"Use the options? ((?:'(?:[^']|'')*'|[^.'])*)\.", hint)
    return match and match[1]


@pytest.mark.parametrize("data, options, table, advice", [
    (b"1;a\n", "", T, "DELIMITER ';'"),
    (b"x\ty\n", "", "a text, b text", "DELIMITER E'\\t'"),
    (b"1,a\n", "DELIMITER ';'", T, "DELIMITER ','"),
    (b"sep=;\n1;a\n", "DELIMITER ';'", T, "DELIMITER 'auto'"),
    (b"sep=;\nid;v\n1;a\n", "DELIMITER ';', HEADER", T, "DELIMITER 'auto'"),
    (b"id,v\n1,a\n", "", T, "HEADER true"),
    (b"key,word\n1,a\n2,b\n", "", T, "HEADER true"),
    (b"Sales\nQ3\nid,v\n1,a\n", "", T, "HEADER 3"),
    (b"Sales, by region, 2024\n\n1,a\n2,b\n", "", T, "HEADER 2"),
    (b"Sales,\nid,v\n1,a\n", "HEADER", T, "HEADER 2"),
    (b"v,id\na,1\n", "HEADER", T, "match_by 'name'"),
    (b"v,id\na,1\n", "HEADER match", T, "match_by 'name', HEADER true"),
    (b"id,city\n1,Oslo\n", "HEADER", FOUR, "match_by 'name'"),
    (b"1,a,\n2,b,\n", "", T, "ignore_extra"),
    (b"1,a\n2\n", "", T, "null_padding"),
    (b"1,a\n2,b\nTotal: 2\n", "", T, "skip_footer 1"),
    (b"1,2\n2,3\n\nTotal,5\nSource: us\n", "", NUMBER, "skip_footer 2"),
    (b"1,a\n# note\n2,b\n", "", T, "comment '#'"),
    (b"id,v\n1,a\nid,v\n2,b\n", "HEADER", T, "skip_repeated_header"),
    (b'1,"2,5"\n', "", NUMBER, "decimal_separator ','"),
    (b'1,"1,234,567.5"\n', "", NUMBER, "thousands_separator ','"),
    (b'1,"1.234,5"\n', "", NUMBER, "thousands_separator '.', decimal_separator ','"),
    (b"3.000,a\n", "", T, "thousands_separator '.', decimal_separator ','"),
    (b'"1",""\n', "", NUMBER, "force_null (v)"),
    (b'1,"n/a"\n', "", NUMBER, "null_values ('n/a'), force_null (v)"),
    (b"1,0000-00-00\n", "", "id int, v date", "null_values ('0000-00-00')"),
    (b"1,0000-00-00 00:00:00\n", "", "id int, v timestamp", "null_values ('0000-00-00 00:00:00')"),
    (b"1,NA\n", "", "id int, v int4range", "null_values ('NA')"),
    (b"1\n2\n(2 rows)\n", "", "id int", "skip_footer 1"),
    (b"1,31.12.2024\n", "", "id int, v date", "date_format 'DD.MM.YYYY'"),
    (b"1,31/12/2024 23:59\n", "", "id int, v timestamp", "timestamp_format 'DD/MM/YYYY HH24:MI'"),
    (b"1,$2.50\n", "", NUMBER, "transform 'v = replace(v, ''$'', '''')'"),
    (b"1,1700000000\n", "", "id int, v timestamptz", "transform 'v = to_timestamp(v::int8)'"),
    (b'1,"a \\"b,\\" c"\n', "", T, "ESCAPE E'\\\\'"),
    (b"1,a\\,b\n", "", T, "backslash_escapes"),
    (b'1,3" nail\n2,nut\n', "", T, "stray_quotes 'literal'"),
    (b"a;b\nx;y\n", "", "a text, b text", "DELIMITER ';', HEADER true"),
    (b"Stock\n\n1,a,\n2,b,\nTotal\n", "", T, "HEADER 2, ignore_extra, skip_footer 1"),
    (b"```\na,b\nx,y\n```\n", "", "a text, b text", "HEADER 2, skip_footer 1"),
    (b"Title\nv;id\n2,5;1\nTotal\n", "", NUMBER,
     "DELIMITER ';', HEADER 2, match_by 'name', decimal_separator ',', skip_footer 1"),
], ids=lambda value: repr(value)[:24])
def test_advice_works(db, data, options, table, advice):
    hint = fail(db, data, options, table)
    assert advised(hint) == advice, hint
    kept = [o for o in options.split(", ") if o and o.split()[0] not in advice]
    assert db.load("t", data, ", ".join(["FORMAT simd_csv", *kept, advice])).count > 0


@pytest.mark.parametrize("data, options, table, says, never", [
    (b"1,Ann,Oslo,\n2,Reed, Tom,Leeds,\n", "", FOUR, "not protected", "ignore_extra"),
    (b'0,a,b\n1,"x,p\n2,y,"q"\n3,z,"r"\n', "", "a int, b text, c text", "on line 2 ", "stray"),
    (b'1,a\n2,"b\n3,c\n', "stray_quotes 'literal', QUOTE '\"'", T, "QUOTE ''", "ESCAPE"),
    (b"1,a\n1,b\n", "", "id int UNIQUE, v text", "on_conflict", "rejects_table"),
    (b"1,Oslo\n2,Leeds\n", "", FOUR, "only 2 of the 4", "null_padding"),
    (b"1,a\n2,b\nx,c\n", "", T, "rejects_table", "skip_footer"),
    (b"1,a,x\n2,b,y\n", "", T, "dropped", "trailing"),
    (b"1,13/01/2024\n2,01/13/2024\n", "", "id int, v date", "", "date_format"),
    (b"1,a\n2,b\nid,v\n3,c\n", "", T, "rejects_table", "HEADER"),
    (b"1,Reed, Tom\n2,b\n3,c\n", "", T, "not protected", "HEADER"),
    (b"1,unknown\n2,3\n3,4\n", "", NUMBER, "rejects_table", "HEADER"),
    (b"1\n2\n3\nx\n", "", "id int", "rejects_table", "skip_footer"),
    (b"1\n2\nTotal\n3\n4\n", "", "id int", "rejects_table", "skip_footer"),
    (b"1,a\n2,b\nTotal,x\n3,\n", "", T, "rejects_table", "skip_footer"),
    (b"1\n" * 996 + b"x\n2\n3\n4\n", "", "id int", "rejects_table", "skip_footer"),
    (b"Ann,1\nSumit,x\n", "", "v text, n int", "rejects_table", "skip_footer"),
    (b"#f00,1\n#0f0,2,3\nblue,4\n", "", "v text, n int", "rejects_table", "comment"),
    ("1,5½\n".encode(), "", NUMBER, "rejects_table", "replace"),
    (b"1,1 000\n", "", NUMBER, "thousands_separator ' '", "other values"),
    (b"x,y\n" * 3, "", T, "None of the first rows", "skip_repeated_header"),
    (b'1,"1,234"\n', "", NUMBER, "check which is meant", "transform"),
], ids=lambda value: repr(value)[:24])
def test_hint_does_no_harm(db, data, options, table, says, never):
    hint = fail(db, data, options, table)
    assert says in hint and never not in hint, hint


@pytest.mark.parametrize("field, type, value", [
    ("−0.75", "numeric", "-0.75"), ("(0.75)", "numeric", "-0.75"), ("0.75-", "numeric", "-0.75"),
    ("£5", "int", "5"), ("5 €", "int", "5"), ('"[""a"", null]"', "text[]", "{a,NULL}"),
    ('"[""\\u00e9""]"', "text[]", None), ('"[[1,2],[3,4]]"', "text[]", None)])
def test_advised_transform_keeps_the_value(db, field, type, value):
    data = f"1,{field}\n".encode()
    advice = advised(fail(db, data, table=f"id int, v {type}"))
    if value is None:
        assert advice == "rejects_table to set bad rows aside and load the rest"
    else:
        outcome = db.load("t", data, f"FORMAT simd_csv, {advice}", query="SELECT v::text FROM t")
        assert outcome.rows == [(value,)]


def test_fault_far_into_a_stream(db):
    db.execute(f"CREATE TABLE t ({NUMBER})")
    data = b"".join(b"%d,1\n" % i for i in range(300000)) + b"1,NA\n2,3\n"
    for threads in (1, 3):
        error = db.copy_from("t", data, f"FORMAT simd_csv, parallel {threads}").error
        assert advised(error.hint) == "null_values ('NA')"


def test_reading_on_for_a_hint_starts_no_threads(db):
    """The fault comes before the input has proved long enough for them, but the sample does not."""
    db.execute(f"CREATE TABLE t ({NUMBER}); SET simdcopy.debug_chunk_size = 64")
    lines = [b"1,NA\n"] + [b"%d,1\n" % i for i in range(2000)]
    for _ in range(20):
        error = db.copy_from("t", lines, "FORMAT simd_csv, parallel 3").error
        assert advised(error.hint) == "null_values ('NA')"
    assert db.copy_from("t", lines[1:], "FORMAT simd_csv, parallel 3").count == 2000
    assert db.last_copy().threads == 3


def test_trial_runs_no_code_of_the_users(db):
    db.execute("CREATE SEQUENCE s; CREATE DOMAIN d AS int CHECK (nextval('s') > 0);"
               "CREATE TABLE t (a d, b int8, c int)")
    error = db.copy_from("t", b"1,2,NA\n3,4,5\n",
                         "FORMAT simd_csv, transform $$b = nextval('s')$$").error
    assert advised(error.hint) == "null_values ('NA')"
    assert db.value("SELECT last_value FROM s") == 1


def test_trial_reads_no_catalog(db):
    """With no caches, every lookup is a scan, and a hint adds none to those of a bare error."""
    if db.attempt("SET debug_discard_caches = 1").error:
        pytest.skip("the server has no assertions")
    db.execute("RESET ALL; CREATE DOMAIN d AS numeric; CREATE TABLE t (a d, b date, c int[])")
    count = "SELECT sum(pg_stat_get_xact_numscans(oid)) FROM unnest(%s::oid[]) oid"
    indexes = db.value("SELECT array_agg(indexrelid)::text FROM pg_index"
                       " WHERE indrelid IN ('pg_type'::regclass, 'pg_proc'::regclass)")

    def scans(data):
        with db.conn.transaction(force_rollback=True):
            db.execute("SAVEPOINT s")
            before = db.value(count, (indexes,))
            db.execute("SET debug_discard_caches = 1")
            error = db.copy_from("t", data, "FORMAT simd_csv").error
            db.execute("ROLLBACK TO s")
            return db.value(count, (indexes,)) - before, advised(error.hint)

    scans(b"x,,\n")
    few, _ = scans(b"x,,\n")
    many, advice = scans(b'"$1,5",31.12.2024,[1]\n')
    assert "date_format" in advice and "decimal_separator" in advice and "transform" in advice
    assert 0 < few and many <= few


def test_duplicate_hint_is_only_for_our_own_rows(db):
    db.execute("""
        CREATE TABLE t (id int); CREATE TABLE log (id int UNIQUE);
        CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN INSERT INTO log VALUES (NEW.id); RETURN NEW; END';
        CREATE TRIGGER log BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION log()""")
    error = db.copy_from("t", b"1\n1\n", "FORMAT simd_csv").error
    assert (error.sqlstate, error.hint) == ("23505", None)
    db.execute("ALTER TABLE log DROP CONSTRAINT log_id_key; ALTER TABLE t ADD UNIQUE (id)")
    assert "on_conflict" in db.copy_from("t", b"1\n1\n", "FORMAT simd_csv").error.hint


FAULTS = ["delimiter", "header", "titles", "footer", "comments", "order", "decimal", "dates",
          "missing", "quote_all", "trailing", "escape", "repeat"]


def spoil(rows, faults, rng):
    names = ["id", "name", "price", "day"]
    delimiter = rng.choice(";|\t") if "delimiter" in faults else ","
    order = [2, 0, 3, 1] if "order" in faults else range(4)

    def write(fields):
        def quote(text):
            if "quote_all" not in faults and not set(text) & {delimiter, '"', "\n"}:
                return text
            return '"' + text.replace('"', '\\"' if "escape" in faults else '""') + '"'
        return delimiter.join(quote(fields[i]) for i in order) + delimiter * ("trailing" in faults)

    lines = []
    for id, name, price, day in rows:
        price = ("NA" * ("missing" in faults) if price is None else
                 str(price).replace(".", "," if "decimal" in faults else "."))
        day = day.strftime("%d.%m.%Y" if "dates" in faults else "%F")
        lines.append(write([str(id), name, price, day]))
    if "comments" in faults:
        lines.insert(rng.randrange(1, len(lines)), "# checked by hand")
    if "repeat" in faults:
        lines.insert(rng.randrange(1, len(lines)), write(names))
    if faults & {"header", "order", "repeat"}:
        lines.insert(0, write(names))
    return "\n".join(["Stock list", ""] * ("titles" in faults) + lines
                     + ["Total: 40 rows"] * ("footer" in faults) + [""]).encode()


@pytest.mark.once
@pytest.mark.parametrize("seed", range(60))
def test_following_the_hint_gives_the_original_rows(db, seed):
    rng = random.Random(seed)
    rows = [(i, rng.choice(["nut", "bolt, long", 'a "b," c', "two\nlines", "x;y"]),
             None if i % 7 == 3 else Decimal(rng.randrange(100000)).scaleb(-2),
             date(2024, 1, 13) + timedelta(i * 31)) for i in range(40)]
    faults = {FAULTS[seed % len(FAULTS)], *rng.sample(FAULTS, seed // len(FAULTS) % 4)}
    data = spoil(rows, faults, rng)
    hint = fail(db, data, table="id int, name text, price numeric, day date")
    assert advised(hint), (faults, hint)
    outcome = db.load("t", data, f"FORMAT simd_csv, {advised(hint)}", query="TABLE t ORDER BY 1")
    assert outcome.rows == rows, (faults, hint, outcome.error)
