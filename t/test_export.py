"""COPY TO gives the bytes, the messages and the errors of built-in COPY."""

import random

import pytest

from harness import literal

FORMATS = ("text", "csv")
PIECES = ["a", "bc", " ", ",", '"', "'", "\\", "\n", "\r", "\t", "\b", "\f", "\v", "\x01", "\x7f",
          "|", "-", ".", "\\.", "\\N", "N", "é", "東", "plain words " * 3]
DIALECTS = [
    ("text", ""), ("text", "HEADER, DELIMITER '|', NULL 'a'"), ("text", "DELIMITER e'\\x01'"),
    ("text", "DELIMITER '-', NULL 'a rather long marker for null'"),
    ("csv", ""), ("csv", "HEADER, NULL 'bc', QUOTE '''', DELIMITER '|'"),
    ("csv", "ESCAPE '\\'"), ("csv", "FORCE_QUOTE *, HEADER"), ("csv", "QUOTE 'a', DELIMITER ' '"),
]
TYPED = """
    SELECT (n * 7919 % 30011 - 15000)::int2 a, n * 104729 - 1000000 b, n::int8 * -982451653987 c,
           n % 2 = 0 d, (n / 7.0)::float4 e, n * 1e17::float8 / -3 f,
           (n / -13.0)::numeric(12, 3) g, date '1999-12-01' + n * 11 h,
           time '00:00' + n * interval '1 min 0.25 s' i,
           timestamp '1970-01-01' + n * interval '1000 h 7 s' j,
           timestamptz '2001-03-01 00:00+00' + n * interval '333 h 0.5 s' k, md5(n::text)::uuid l,
           repeat('x-', n % 90) m, left(md5(n::text), n % 9)::char(10) o, n::text::varchar(8) p,
           decode(left(md5(n::text), n % 16 * 2), 'hex') q
    FROM generate_series(0, 299) n"""


def random_text(rng):
    if rng.random() < 0.1:
        return None
    return "".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 1, 2, 3, 8, 12, 30, 100])))


def insert(db, table, *columns):
    arrays = ", ".join(["%s::text[]"] * len(columns))
    db.execute(f"INSERT INTO {table} SELECT * FROM unnest({arrays})", columns)


def both_ways(db, table, format, options="", **how):
    """Compare the table and a query on it, which take different paths."""
    db.compare_to(f"(TABLE {table})", format, options, **how)
    return db.compare_to(table, format, options, **how)


def test_random_text(db, kernel):
    rng = random.Random(kernel)
    db.execute('CREATE TABLE t (a text, "b,""\t" text, "\\." text)')
    insert(db, "t", *([random_text(rng) for _ in range(250)] for _ in range(3)))
    for format, options in DIALECTS:
        report = both_ways(db, "t", format, options).report
        assert (report.kernel, report.slow_values, report.rows) == (kernel, 0, 250)
        db.compare_to('t ("\\.")', format, options, via="file")


@pytest.mark.parametrize("via", ["stdout", "file", "program"])
def test_sinks_and_batch_sizes(db, via):
    db.execute(f"CREATE TABLE t AS {TYPED}")
    for chunk in (0, 1, 1000):
        db.set("simdcopy.debug_chunk_size", chunk)
        outcome = both_ways(db, "t", "csv", "HEADER", via=via)
        report = outcome.report
        assert (report.bytes, report.slow_values, report.threads) == (len(outcome.data), 0, 1)


def test_special_bytes_in_the_alphabet_of_a_type(db):
    db.execute(f"CREATE TABLE t AS {TYPED} LIMIT 40; INSERT INTO t (a) VALUES (NULL), (1)")
    for byte in "-:. +01etfx":
        db.compare_to("t", "csv", f"DELIMITER '{byte}'")
        db.compare_to("t", "csv", f"QUOTE '{byte}', ESCAPE '2'")
        db.compare_to("t", "text", f"DELIMITER '{byte}'")
    for null in ("1", "t", "0.000", "1999-12-12", "\\x", "00:00:00", "x-"):
        for format in FORMATS:
            both_ways(db, "t", format, f"NULL {literal(null)}")


def test_settings_and_declined_values(db):
    db.execute(f"""
        CREATE TYPE mood AS ENUM ('so,so'); CREATE DOMAIN positive AS int CHECK (VALUE > 0);
        CREATE TABLE t AS SELECT *, jsonb_build_object('a', m) r, ARRAY[m, NULL] s, 'so,so'::mood u,
            1::positive v, m::name w, '"'::"char" x, point(a, b) y, '1.2.3.4'::inet z,
            '0:0:0:0:0:1'::macaddr mac FROM ({TYPED} LIMIT 30) _;
        INSERT INTO t (e, g, h, j, k)
            VALUES ('NaN', 'NaN', 'infinity', '1000-01-01 BC', 'epoch')""")
    for setting in ("TimeZone = 'Asia/Kathmandu'", "DateStyle = German", "DateStyle = Postgres",
                    "extra_float_digits = -2", "bytea_output = escape"):
        db.execute(f"SET {setting}")
        for format in FORMATS:
            assert both_ways(db, "t", format).report.slow_values >= 2 * 30


@pytest.mark.parametrize("name, value", [
    ("TimeZone", "Asia/Tokyo"), ("DateStyle", "SQL"), ("extra_float_digits", "-5"),
    ("bytea_output", "escape")])
def test_setting_changed_by_the_query(db, name, value):
    db.execute(f"CREATE TABLE t AS {TYPED} LIMIT 20")
    db.compare_to(f"(SELECT *, CASE WHEN p = '9' THEN set_config('{name}', '{value}', true) END "
                  "FROM t)", "csv")


def test_dropped_missing_and_generated_columns(db):
    db.execute("""
        CREATE TABLE t (a int2, gone text, b int8, c text,
                        g int GENERATED ALWAYS AS (a * 2) STORED);
        INSERT INTO t SELECT n, repeat('g', n * 5), nullif(n % 3, 0), n
            FROM generate_series(1, 40) n;
        ALTER TABLE t DROP gone, ADD d int DEFAULT 7, ADD e text DEFAULT 'x,y', ADD f date,
            ADD h uuid DEFAULT md5('')::uuid, ADD i jsonb DEFAULT '[1, 2]';
        INSERT INTO t (a, d, e) SELECT n, nullif(n % 2, 0), 'new' FROM generate_series(1, 40) n;
        DELETE FROM t WHERE a % 7 = 0; UPDATE t SET c = NULL WHERE a % 5 = 0;
        CREATE TABLE heir () INHERITS (t); INSERT INTO heir (a) VALUES (1)""")
    for columns in ("", "(a)", "(c)", "(b, e)", "(i, h, a)", "(e, d, c, b, a)", "(g)"):
        for format in FORMATS:
            db.compare_to(f"t {columns}", format, "HEADER")
    db.compare_to("t (e, a, c)", "csv", "FORCE_QUOTE (a, c)")


def test_no_columns_no_rows_and_many_columns(db):
    columns = ", ".join(f"nullif(n % {c + 2}, 0)::int2 c{c}" for c in range(1600))
    db.execute(f"""
        CREATE TABLE bare AS SELECT FROM generate_series(1, 3); CREATE TABLE empty (a int);
        CREATE TABLE broad AS SELECT {columns} FROM generate_series(1, 5) n""")
    for table in ("bare", "empty", "broad"):
        both_ways(db, table, "csv", "HEADER")
        both_ways(db, table, "text", via="file")


@pytest.mark.parametrize("method", ["pglz", "lz4"])
def test_toast(db, method):
    if db.attempt(f"SET default_toast_compression = {method}").error:
        pytest.skip(f"this server lacks {method}")
    rng = random.Random(method)
    db.execute("CREATE TABLE t (a text)")
    insert(db, "t", ["".join(rng.choices(PIECES, k=period)) * (size // period)
                     for period in (1, 2, 3, 5, 17, 400) for size in (900, 3000, 30000)])
    db.execute("""
        CREATE TABLE u (n int2, a text, b bytea, c text);
        ALTER TABLE u ALTER c SET STORAGE EXTERNAL;
        INSERT INTO u SELECT 1, a, convert_to(a, 'UTF8'), left(a, 5000) FROM t""")
    assert db.value(f"SELECT bool_or(pg_column_compression(a) = '{method}') FROM u")
    for format in FORMATS:
        assert both_ways(db, "u", format, via="file").report.slow_values == 0
    db.compare_to("u (c, n)", "csv")
    db.compare_to("u (n, c)", "csv")

    db.execute("SET simdcopy.parallel = 3; SET simdcopy.debug_chunk_size = 500")
    for source in ("u", "u (c, a)"):
        report = db.compare_to(source, "csv", via="file").report
        assert (report.threads, report.slow_values) == (3, 0)


def test_out_of_line_values_on_helper_threads(db):
    """Some values are too large for a helper, or are declined after they were fetched for one."""
    db.execute("""
        CREATE TABLE t (k int, v text, n numeric, e text) PARTITION BY RANGE (k);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (200);
        CREATE TABLE high PARTITION OF t DEFAULT;
        ALTER TABLE t ALTER e SET STORAGE EXTERNAL, ALTER n SET STORAGE EXTERNAL;
        INSERT INTO t SELECT k, v, CASE k % 97 WHEN 0 THEN repeat('7', 9000)::numeric END,
                             CASE k % 150 WHEN 0 THEN repeat('e', 70000) ELSE left(v, k * 9) END
        FROM generate_series(1, 400) k,
             LATERAL (SELECT string_agg(repeat(md5((k + w % 90)::text), 2), ',') v
                      FROM generate_series(1, k) w) _;
        SET simdcopy.parallel = 3; SET simdcopy.debug_chunk_size = 3000""")
    expected = db.copy_to("(SELECT * FROM t)", "FORMAT csv", via="file").data
    assert db.copy_to("t", "FORMAT simd_csv", via="file").data == expected
    assert db.last_copy().threads == 3


def test_expanded_values_and_those_of_other_tables(db):
    db.execute("""
        CREATE TABLE t (v text); ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
        INSERT INTO t SELECT repeat(n::text, 5000) FROM generate_series(1, 3) n""")
    outcome = db.compare_to("(SELECT v, array_append(ARRAY[1], length(v)) FROM t)", "csv")
    assert outcome.report.slow_values == 0


@pytest.mark.parametrize("threads", [1, 3])
def test_damaged_toast_table(db, threads):
    db.execute(f"""
        CREATE TABLE t (n int, v text); ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
        INSERT INTO t SELECT n, repeat(n::text, 3000) FROM generate_series(1, 60) n;
        SET simdcopy.parallel = {threads}; SET simdcopy.debug_chunk_size = 9000""")
    toast = db.value("SELECT reltoastrelid::regclass FROM pg_class WHERE oid = 't'::regclass")

    # INSERT refuses a TOAST table, so that passes for a plain one meanwhile.
    kind = f"UPDATE pg_class SET relkind = '{{}}' WHERE oid = '{toast}'::regclass"
    db.execute(kind.format("r"))
    db.execute(f"""INSERT INTO {toast} SELECT chunk_id, 99, '' FROM {toast}
                   WHERE chunk_seq = 0 AND substr(chunk_data, 1, 2) = '50'""")
    db.execute(kind.format("t"))
    outcome = db.compare_to("t", "csv")
    assert (outcome.error.sqlstate, len(outcome.messages)) == ("XX001", 49)


def test_encodings(db):
    db.execute("""CREATE TABLE t AS SELECT n, repeat('é,', n % 40) || n "é", ARRAY['ß'] b,
                  nullif(left('ü', n % 2), '') c FROM generate_series(1, 200) n""")
    for encoding in ("LATIN1", "WIN1252", "EUC_JP", "SQL_ASCII", "UTF8", "KOI8R", "MULE_INTERNAL"):
        for format in FORMATS:
            both_ways(db, "t", format, f"ENCODING '{encoding}', HEADER, NULL 'ü'")
            both_ways(db, "t", format, f"ENCODING '{encoding}'")
    db.compare_to("t (n)", "csv", "ENCODING 'MULE_INTERNAL'")
    db.compare_to("t", "csv", "ENCODING 'SJIS'", handled=False)
    db.set("client_encoding", "LATIN9")
    assert b"\xe9" in db.compare_to("t", "csv").data


@pytest.mark.once
@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_other_database_encodings(database, encoding):
    db = database(f"ENCODING '{encoding}' LOCALE 'C'")
    db.execute(r"CREATE TABLE t (a text); INSERT INTO t VALUES ('a'), (e'\xc3\xa9'), (e'b\xe9,')")
    for target in ("UTF8", "LATIN1", "KOI8R", "SQL_ASCII"):
        both_ways(db, "t", "csv", f"ENCODING '{target}'")


@pytest.mark.parametrize("source", ["t", "(SELECT 1 / (500 - n), a FROM t)", "(TABLE t)"])
def test_rows_before_an_error_are_delivered(db, source):
    db.execute("""CREATE TABLE t AS SELECT n, CASE n WHEN 500 THEN '東' ELSE 'é' END a
                  FROM generate_series(1, 900) n""")
    outcome = db.compare_to(source, "csv", "ENCODING 'LATIN1'")
    assert outcome.error and len(outcome.messages) == 499
    for target in ("'{}'", "PROGRAM 'cat > {}'"):
        path = db.file()
        db.attempt(f"COPY {source} TO {target.format(path)} (FORMAT simd_csv, strict,"
                   " ENCODING 'LATIN1')")
        assert path.read_bytes() == outcome.data


def test_refusals(db):
    db.execute("""
        CREATE TABLE t (a int, b int); CREATE TABLE idle (a int); CREATE TABLE echo (a int);
        CREATE RULE r AS ON INSERT TO idle DO INSTEAD NOTHING;
        CREATE RULE r AS ON INSERT TO echo DO ALSO INSERT INTO t VALUES (1)""")
    for source, options in [
            ("t (a)", "FORCE_QUOTE (b)"), ("t", "FORCE_QUOTE (z)"), ("t", "FORCE_QUOTE (a, a)"),
            ("(TABLE t)", "FORCE_QUOTE (z)"), ("t", "FORCE_NULL (a)"), ("t", "HEADER match"),
            ("(SELECT 1 INTO x)", ""), ("(DELETE FROM t)", ""),
            ("(INSERT INTO idle VALUES (1))", ""),
            ("(INSERT INTO echo VALUES (1) RETURNING a)", ""), ("(SELECT nothing)", "QUOTE 'ab'"),
            ("(MERGE INTO t USING idle ON true WHEN MATCHED THEN DELETE)", ""),
            ("(MERGE INTO t USING idle ON true WHEN MATCHED THEN DELETE)", "QUOTE 'ab'")]:
        assert db.compare_to(source, "csv", options).error
    for target in ("'relative'", "'/'", f"'{db.file()}/x'", "PROGRAM 'exit 3'",
                   "PROGRAM 'kill -9 $$'"):
        expected = db.attempt(f"COPY t TO {target} (FORMAT csv)")
        assert expected.error and db.attempt(f"COPY t TO {target} (FORMAT simd_csv)") == expected


def test_returning_fires_triggers_and_sees_earlier_commands(db):
    db.execute("""
        CREATE TABLE t (a int);
        CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS
            $$BEGIN RAISE NOTICE '% %', TG_WHEN, NEW.a; RETURN NEW; END$$;
        CREATE TRIGGER b BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION tell();
        CREATE TRIGGER a AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION tell()""")
    outcome = db.compare_to("(INSERT INTO t VALUES (1), (2) RETURNING a, 'x,')", "csv")
    assert len(outcome.notices) == 4
    with db.conn.transaction():
        db.execute("INSERT INTO t VALUES (3)")
        assert both_ways(db, "t", "text").count == 5


def test_nested_copy_and_cached_plans(db):
    inner = db.file()
    db.execute(f"""
        CREATE TABLE t AS SELECT generate_series(1, 3) a;
        CREATE FUNCTION nest(n int) RETURNS text LANGUAGE plpgsql AS $$BEGIN
            BEGIN
                COPY (SELECT 1 / (a - 2) FROM t) TO PROGRAM 'cat > /dev/null' (FORMAT simd_csv);
            EXCEPTION WHEN division_by_zero THEN NULL; END;
            COPY (SELECT * FROM t WHERE a IN (SELECT 2)) TO '{inner}' (FORMAT simd_csv, HEADER);
            RETURN n || pg_read_file('{inner}');
        END$$""")
    outcome = db.compare_to("(SELECT nest(a) FROM t)", "text", via="program")
    assert outcome.data == b"".join(b"%da\\n2\\n\n" % n for n in (1, 2, 3))


def test_query_that_adds_an_exit_callback(db):
    outcome = db.copy_to("(SELECT pg_backup_start('x', true) IS NOT NULL)", "FORMAT simd_csv")
    assert (outcome.error, outcome.data) == (None, b"t\n")


def test_parallel_plan(db):
    db.execute("""
        CREATE TABLE t WITH (parallel_workers = 2) AS SELECT generate_series(1, 5000) a;
        SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0""")
    query = "(SELECT a, a::text b FROM t ORDER BY a)"
    assert "Gather" in db.value(f"EXPLAIN {query}")
    db.compare_to(query, "csv", via="file")


def test_progress_and_statistics(db):
    db.execute("""
        CREATE TABLE t AS SELECT generate_series(1, 1000) a;
        CREATE FUNCTION progress() RETURNS text LANGUAGE sql AS $$
            SELECT pg_stat_clear_snapshot();
            SELECT concat_ws(' ', relid, command, type, bytes_processed, tuples_processed)
            FROM pg_stat_progress_copy WHERE pid = pg_backend_pid()$$""")
    for via in ("stdout", "file", "program"):
        outcome = db.compare_to("(SELECT progress() FROM t LIMIT 5)", "csv", "HEADER", via=via)
        assert outcome.data.endswith(b" 4\n")
    assert db.value("SELECT progress()") is None

    counters = """SELECT seq_scan, seq_tup_read FROM pg_stat_xact_all_tables
                  WHERE relid = 't'::regclass"""
    with db.conn.transaction():
        (scans, tuples), = db.rows(counters)
        db.copy_to("t", "FORMAT simd_csv")
        assert db.rows(counters) == [(scans + 1, tuples + 1000)]


def test_serializable_notices_the_read(db, connect):
    other = connect()
    db.execute("CREATE TABLE t AS SELECT generate_series(1, 500) a; CREATE TABLE u (a int)")
    for session in (db, other):
        session.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
    assert db.copy_to("t", "FORMAT simd_csv").count == 500
    other.execute("TABLE u; INSERT INTO t VALUES (0)")
    db.execute("INSERT INTO u VALUES (0); COMMIT")
    assert other.attempt("COMMIT").error.sqlstate == "40001"


def test_temporary_tables_and_materialized_views(db, pg_version):
    db.execute(f"CREATE TEMP TABLE t AS {TYPED}; CREATE MATERIALIZED VIEW v AS {TYPED}")
    db.compare_to("t", "csv")
    assert bool(db.compare_to("v", "csv").error) == (pg_version < 18)


@pytest.mark.large
def test_row_too_long_for_a_message(db):
    outcome = db.copy_to("(SELECT v, v, v FROM repeat('a', 400000000) v)", "FORMAT simd_csv")
    assert (outcome.error.sqlstate, outcome.data) == ("54000", b"")


@pytest.mark.large
def test_value_of_500_megabytes(db):
    db.execute("""CREATE TABLE t AS SELECT n, CASE n WHEN 2 THEN repeat('a"cde', 100000000) END v
                  FROM generate_series(1, 3) n""")
    digests = set()
    for options, unpack in [("csv", "cat"), ("simd_csv", "cat"),
                            ("simd_csv, COMPRESSION 'zstd', PARALLEL 2", "zstd -d")]:
        path = db.file()
        db.execute(f"COPY t TO PROGRAM '{unpack} | cksum > {path}' (FORMAT {options})")
        digests.add(path.read_text())
    assert len(digests) == 1
