"""What COPY TO can do that built-in COPY cannot: partitions, codecs, threads, spreadsheets."""

import subprocess

import pytest

from harness import literal

BOM = "\ufeff".encode()
CODECS = [("lz4", ".lz4"), ("zstd", ".zst"), ("gzip", ".gz")]
ROWS = """SELECT n, md5(n::text)::uuid u, repeat('a"é', n % 50) t, nullif(n % 5, 0) / 3.0::float8 f
          FROM generate_series(1, 3000) n"""


def unpack(tool, data):
    return subprocess.run([tool, "-dc"], input=data, stdout=subprocess.PIPE, check=True).stdout


def export(db, source, options, **how):
    outcome = db.copy_to(source, f"FORMAT {options}", **how)
    assert not outcome.error
    return outcome.data


def values(db, *texts):
    """Make t (v text, n int) hold these, and return its name."""
    db.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (v text, n int)")
    db.execute("INSERT INTO t SELECT unnest(%s::text[]), -1", [list(texts)])
    return "t"


def test_partitions(db):
    db.execute("""
        CREATE TABLE t (k int, gone int, v text, d date) PARTITION BY RANGE (k);
        ALTER TABLE t DROP gone;
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (1000);
        CREATE TABLE mid (d date, junk text, v text, k int); ALTER TABLE mid DROP junk;
        ALTER TABLE t ATTACH PARTITION mid FOR VALUES FROM (1000) TO (2000);
        CREATE TABLE rest PARTITION OF t DEFAULT PARTITION BY RANGE (k);
        CREATE TABLE high PARTITION OF rest DEFAULT;
        INSERT INTO t SELECT n, 'v,' || n, date '2000-01-01' + n FROM generate_series(0, 2999) n;
        ALTER TABLE t ADD later text DEFAULT 'old';
        CREATE TABLE childless (k int) PARTITION BY LIST (k);
        SET simdcopy.debug_chunk_size = 200""")
    for columns in ("k, v, d, later", "d, k"):
        options = "HEADER, FORCE_QUOTE (k)"
        expected = export(db, f"(SELECT {columns} FROM t ORDER BY k)", f"csv, {options}")
        for threads in (1, 3):
            db.set("simdcopy.parallel", threads)
            assert export(db, f"t ({columns})", f"simd_csv, {options}") == expected
            assert (db.last_copy().rows, db.last_copy().threads) == (3000, threads)
    assert export(db, "childless", "simd_text, HEADER") == b"k\n"


def test_foreign_partition_is_refused_before_the_file_is_touched(db):
    path = db.file(b"kept")
    with db.conn.transaction(force_rollback=True):
        db.execute("""
            CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
            CREATE TABLE t (k int) PARTITION BY LIST (k);
            CREATE FOREIGN TABLE far PARTITION OF t DEFAULT SERVER nowhere""")
        error = db.attempt(f"COPY t TO '{path}' (FORMAT simd_csv)").error
    assert (error.sqlstate, error.message) == ("42809", 'cannot copy from foreign table "far"')
    assert path.read_bytes() == b"kept"


@pytest.mark.parametrize("tool, suffix", CODECS)
def test_compression(db, server_dir, tool, suffix):
    db.execute(f"CREATE TABLE t AS {ROWS}; SET simdcopy.debug_chunk_size = 20000")
    expected = export(db, "t", "csv, HEADER")
    options = f"simd_csv, HEADER, COMPRESSION '{tool}'"
    for source, via, threads in [("t", "stdout", 1), ("t", "program", 3), ("(TABLE t)", "file", 2)]:
        packed = export(db, source, f"{options}, PARALLEL {threads}", via=via)
        assert unpack(tool, packed) == expected
        assert (db.last_copy().bytes, db.last_copy().threads) == (len(packed), threads)

    fast, small = (export(db, "t", f"{options}, COMPRESSION_LEVEL {level}") for level in (1, 9))
    assert fast != small and unpack(tool, small) == expected

    path = server_dir / f"out{suffix}"
    db.execute(f"COPY t TO '{path}' (FORMAT simd_csv, HEADER)")
    assert unpack(tool, path.read_bytes()) == expected
    db.execute(f"COPY (SELECT WHERE false) TO '{path}' (FORMAT simd_text)")
    assert path.read_bytes() and unpack(tool, path.read_bytes()) == b""

    db.set("simdcopy.accelerate", "on")
    for target, options in [(f"'{path}'", "simd_csv, COMPRESSION 'none'"), (f"'{path}'", "csv"),
                            (f"'{path}'", "simd_csv, STRICT"),
                            (f"PROGRAM 'cat > {path}'", "simd_csv")]:
        db.execute(f"COPY t TO {target} (FORMAT {options}, HEADER)")
        assert db.last_copy().handled and path.read_bytes() == expected


def test_row_longer_than_a_frame(db):
    db.execute("""
        CREATE TABLE t AS SELECT repeat(n::text, CASE n % 100 WHEN 0 THEN 90000 ELSE 50 END)
        FROM generate_series(1, 450) n; SET simdcopy.debug_chunk_size = 500""")
    expected = export(db, "t", "text")
    assert unpack("lz4", export(db, "t", "simd_text, COMPRESSION 'lz4', PARALLEL 3")) == expected
    assert export(db, "t", "simd_text, PARALLEL 3") == expected


@pytest.mark.parametrize("options, message", [
    ("COMPRESSION_LEVEL 3", "requires compressed output"),
    ("COMPRESSION 'gzip', COMPRESSION_LEVEL 10", "10 is out of range for gzip"),
    ("COMPRESSION 'zstd', COMPRESSION_LEVEL 0", "0 is out of range for zstd"),
    ("BOM, ENCODING 'LATIN1'", 'cannot be used with encoding "LATIN1"')])
def test_bad_options(db, options, message):
    error = db.copy_to("(SELECT 1)", f"FORMAT simd_csv, {options}").error
    assert error.sqlstate == "22023" and message in error.message and error.hint


@pytest.mark.parametrize("chunk", [1, 3000])
def test_threads_change_nothing(db, chunk):
    db.execute(f"""
        CREATE TABLE t (n int, u uuid, t text, f float8, toasted text, big numeric, bad text);
        ALTER TABLE t ALTER toasted SET STORAGE EXTERNAL;
        INSERT INTO t SELECT *, CASE n % 900 WHEN 0 THEN repeat(u::text, 300) END,
            CASE n % 1100 WHEN 0 THEN 1e200 END, CASE n WHEN 2900 THEN '東' END FROM ({ROWS}) _;
        SET simdcopy.debug_chunk_size = {chunk}; SET simdcopy.parallel = 4""")
    for source in ("t", "t (f, t, n)"):
        assert db.compare_to(source, "text").report.threads == 4
        assert db.compare_to(source, "csv", via="file").report.threads == 4
    outcome = db.compare_to("t (n, u, bad)", "csv", "ENCODING 'LATIN1'")
    assert (len(outcome.messages), outcome.report.threads) == (2899, 4)


def test_threads_start_only_where_they_help(db):
    db.execute(f"CREATE TABLE t AS SELECT *, point(n, n) p FROM ({ROWS}) _")
    db.set("simdcopy.parallel", 4)
    assert db.compare_to("t (n, u, t)", "csv").report.threads == 1
    db.execute("CREATE TABLE big AS SELECT repeat('a', 1000) FROM generate_series(1, 5000)")
    assert db.compare_to("big", "csv", via="file").report.threads == 4
    db.set("simdcopy.debug_chunk_size", 100)
    assert db.compare_to("t", "csv").report.threads == 1


def test_bom_and_crlf(db):
    values(db, "a\nb", "c")
    outcome = db.copy_to("t", "FORMAT simd_csv, BOM, NEWLINE 'crlf', HEADER")
    assert outcome.messages == [BOM + b"v,n\r\n", b'"a\nb",-1\r\n', b"c,-1\r\n"]
    assert export(db, "t", "simd_text, BOM", via="file") == BOM + b"a\\nb\t-1\nc\t-1\n"
    for via in ("stdout", "file"):
        assert export(db, "(SELECT WHERE false)", "simd_csv, BOM", via=via) == BOM


def test_escape_formulas(db):
    values(db, "=1,2", "+a", "-1", "@a", "\ta", "\ra", "a=", "", None)
    assert export(db, "t", "simd_csv, ESCAPE_FORMULAS") == (
        b"\"'=1,2\",-1\n'+a,-1\n'-1,-1\n'@a,-1\n'\ta,-1\n\"'\ra\",-1\na=,-1\n\"\",-1\n,-1\n")
    query = """(SELECT '=a'::name "=h", -1.5 b, date '-infinity' c, interval '-1 day' d)"""
    assert export(db, query, "simd_csv, ESCAPE_FORMULAS, HEADER") == (
        b"'=h,b,c,d\n'=a,-1.5,-infinity,-1 days\n")


def test_formulas_after_a_line_feed_a_wide_sign_or_a_separator(db):
    values(db, "\n=1", "＝1", "＋1", "－1", "＠a", "＃a", "a;=1+1", "a\t＝1", "a;b", "a;", "=a;-b")
    assert export(db, "t (v)", "simd_csv, ESCAPE_FORMULAS").decode() == (
        "\"'\n=1\"\n'＝1\n'＋1\n'－1\n'＠a\n＃a\n\"a;=1+1\"\n\"a\t＝1\"\na;b\na;\n\"'=a;-b\"\n")

    # Without quotes, only an apostrophe can help.
    values(db, "a;=1+1", "=a;-b;c", "{1,-2}")
    for options in ("simd_text", "simd_csv, QUOTE '', DELIMITER '|'"):
        assert export(db, "t (v)", f"{options}, ESCAPE_FORMULAS") == (
            b"a;'=1+1\n'=a;'-b;c\n{1,-2}\n")
    assert export(db, "(SELECT 'a|=1')", "simd_text, DELIMITER '|', ESCAPE_FORMULAS") == (
        b"a\\|'=1\n")


def test_formulas_in_values_that_are_not_stored_as_text(db):
    db.execute("""CREATE TABLE t AS SELECT '=' || repeat('é', 9000) v, '-1'::jsonb j, '@é'::name n
                  FROM generate_series(1, 3)""")
    for source in ("t", "(TABLE t)"):
        assert export(db, source, "simd_csv, ESCAPE_FORMULAS, ENCODING 'LATIN1'") == (
            b"'=" + b"\xe9" * 9000 + b",'-1,'@\xe9\n") * 3


@pytest.mark.once
@pytest.mark.parametrize("encoding", ["EUC_KR", "SQL_ASCII"])
def test_wide_signs_in_other_database_encodings(database, encoding):
    db = database(f"ENCODING '{encoding}' LOCALE 'C'")
    assert export(db, "(SELECT '＝1', '＃1')", "simd_csv, ESCAPE_FORMULAS").decode() == "'＝1,＃1\n"


@pytest.mark.parametrize("start, encoding", [
    ("\ufeff", "UTF8"), ("ÿþ", "LATIN1"), ("(µ/ý", "LATIN1"), ("P*M\x18", "UTF8"),
    ("\x1f\x8b\x08", "LATIN1"), ("\x04\"M\x18", "UTF8")])
@pytest.mark.parametrize("format", ["text", "csv"])
def test_first_value_survives_a_round_trip(db, format, start, encoding):
    values(db, start + "abc", start + "def")
    options = f"{format}, ENCODING '{encoding}'"
    core = export(db, "t", options)
    data = export(db, "t", f"simd_{options}")
    assert data == export(db, "(TABLE t)", f"simd_{options}", via="file")
    assert data.split(b"\n")[1:] == core.split(b"\n")[1:]
    assert export(db, "t", f"simd_{options}, STRICT") == core
    for reader in (options, f"simd_{options}"):
        rows = db.load("t", data, f"FORMAT {reader}", query="SELECT v FROM t").rows
        assert rows == [(start + "abc",), (start + "def",)] * 2


@pytest.mark.parametrize("format", ["simd_text", "simd_csv"])
@pytest.mark.parametrize("delimiter, encoding", [("~|~", "UTF8"), ("§", "UTF8"), ("§", "LATIN1"),
                                                 ("--", "UTF8"), ("<<<<>>>>", "UTF8")])
def test_long_delimiters(db, format, delimiter, encoding):
    texts = ["a", delimiter, "a" + delimiter[:-1], delimiter[1:] + "©", None,
             "long " * 9 + delimiter]
    options = f"{format}, DELIMITER {literal(delimiter)}, ENCODING '{encoding}'"
    data = export(db, values(db, *texts), options)
    assert data.startswith(f"a{delimiter}".encode(encoding))
    rows = db.load("t", data, f"FORMAT {options}", query="TABLE t").rows
    assert rows == [(text, -1) for text in texts] * 2


def test_no_quote_character(db):
    values(db, 'King"s', "a~b|", "\\.", "", None)
    assert export(db, "t", "simd_csv, QUOTE '', DELIMITER '~||', NULL 'NA'") == (
        b'King"s~||-1\na~b|~||-1\n\\.~||-1\n~||-1\nNA~||-1\n')
    for text, source, why in [("a~|~b", "t", "delimiter"), ("a~|", "t", "delimiter"),
                              ("a\nb", "t", "line break"), ("\r", "t", "line break"),
                              ("", "t", "NULL string"), ("\\.", "t (v)", "end-of-data")]:
        values(db, "fine", text)
        outcome = db.copy_to(source, "FORMAT simd_csv, QUOTE '', DELIMITER '~|~'")
        assert outcome.error.sqlstate == "22P04" and 'column "v"' in outcome.error.message
        assert why in outcome.error.detail and len(outcome.messages) == 1
    outcome = db.copy_to(values(db, "\ufeffa"), "FORMAT simd_csv, QUOTE ''")
    assert "byte-order mark" in outcome.error.detail and outcome.data == b""
