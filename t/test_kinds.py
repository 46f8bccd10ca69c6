"""Kinds of file that people bring: footers, comments, other line endings and escapes."""

import gzip
import random

import pytest

T = "CREATE TABLE t (id int, v text);"
TWO = [(1, "a"), (2, "b")]


def load(db, data, options="", format="csv", **how):
    """Load in whole, in tiny batches, and on threads, which must all do the same."""
    outcomes = []
    options = f"FORMAT simd_{format}" + (f", {options}" if options else "")
    for size, threads in ((0, 1), (1, 1), (3, 3), (61, 2)):
        db.execute(f"SET simdcopy.debug_chunk_size = {size}; SET simdcopy.parallel = {threads}")
        outcomes.append(db.load("t", data, options, query=how.get("query", "TABLE t"), via="file"))
        if outcomes[-1].error:  # a hint goes by as much of the input as has been read
            outcomes[-1].error = outcomes[-1].error._replace(hint=None)
        assert outcomes[-1] == outcomes[0], (size, threads)
    return outcomes[0]


@pytest.mark.parametrize("data, options, rows", [
    (b"1,a\r2,b\n", "", TWO),
    (b"1,a\r2,b\r\n", "", TWO),
    (b'1,a\r2,"b\n"\n', "", [(1, "a"), (2, "b\n")]),
    (b"1,a\r\n\032", "", TWO[:1]),
    (b"1,a\r\n\032\r\n2,b\r\n", "", TWO),
    (b"# note\n1,a\n# 9,z\n2,b\n", "comment '#'", TWO),
    (b'# a "quote\r\nid,v\r\n#"\r\n1,a\r\n2,b\r\n# "', "comment '#', HEADER match", TWO),
    (b'1,"a\n# b"\n2,#\n', "comment '#'", [(1, "a\n# b"), (2, "#")]),
    (b"-- x\r-1,a\r--\r", "comment '--'", [(-1, "a")]),
    (b"# a, b, c, d\n# e,f\n# g,h\n1;a\n2;b\n", "comment '#', DELIMITER 'auto'", TWO),
    (b"1,a\nTotal: 1\n", "skip_footer 1", TWO[:1]),
    (b'1,a\r\n2,b\r\n\r\n5" sum\r\nend\r\n\r\n\032', "skip_footer 2", TWO),
    (gzip.compress(b"1,a\n2,b\nend"), "skip_footer 1", TWO),
    (b"only\n", "skip_footer 3", []),
    (b"id,v\n1,a\nid,v\n\xef\xbb\xbfid,v\r\n2,b\n", "HEADER, skip_repeated_header", TWO),
    (b'1,a\\,b \\"c\\"\n', "backslash_escapes", [(1, 'a,b "c"')]),
    (b'1,"a\\"\\\\""\\n"\n2,\\N\n3,x\\\ny\\\\\n4,\\.\n', "backslash_escapes",
     [(1, 'a"\\"\n'), (2, None), (3, "x\ny\\"), (4, ".")]),
    (b"1, a\\  \n", "backslash_escapes, trim", [(1, "a ")]),
    (b'1,5" \\,\n2,"\\""x"\n', "backslash_escapes, stray_quotes 'literal'",
     [(1, '5" ,'), (2, '"x"')]),
    (b"# c:\\\n1,a\n2,b\n", "backslash_escapes, comment '#'", TWO),
    (b"1\001a\0022\001b\002", r"DELIMITER E'\x01', newline E'\x02'", TWO),
    (b'1,a\r\n|b|~|2,"|~|"|~|3,|', "newline '|~|'", [(1, "a\r\n|b"), (2, "|~|"), (3, "|")]),
    (b"1,a\n\r\n2,b\r\n", "newline 'crlf'", [(1, "a\n"), (2, "b")]),
    (b"1,a;;2,b;;\n", "newline ';;'", TWO),
    (b'#"\\;;1|a;;2|b;;end', "newline ';;', comment '#', skip_footer 1, backslash_escapes,"
     " DELIMITER 'auto'", TWO),
    (b"1,a\000\n2,b\377\n", "invalid_bytes 'replace'", [(1, "a"), (2, "b\ufffd")]),
], ids=lambda value: repr(value)[:30])
def test_loads(db, data, options, rows):
    db.execute(T)
    outcome = load(db, data, options)
    assert (outcome.error, outcome.rows) == (None, rows)
    assert [n for n in outcome.notices if "invalid byte" not in n.message] == []


def test_text_format(db):
    db.execute(T)
    assert load(db, b"1\ta\r2\tb\n", format="text").rows == TWO
    assert load(db, b"# c:\\\n1\ta\\\n#\n", "comment '#'", "text").rows == [(1, "a\n#")]
    assert load(db, b"1\ta\n\\||2\tb\\\\||", "newline '||'", "text").error.sqlstate == "22P04"
    assert load(db, b"1\ta\n\\|||2\tb\\\\||", "newline '||'", "text").rows \
        == [(1, "a\n|"), (2, "b\\")]


@pytest.mark.parametrize("data, options, sqlstate, line", [
    (b"1,a\r2,b\n3,c\r", "", "22P04", 2), (b"1,a\r2,b\n", "strict", "22P04", 2),
    (b"1,a\n\032", "strict", "22P02", 2), (b"#\n#\nx,a\n", "comment '#'", "22P02", 3),
    (b"1,a\n\n;;x,b;;", "newline ';;'", "22P02", 2), (b"1,\\0\n", "backslash_escapes", "22021", 1),
    (b"1,a,b\n2,c,d\n", "DELIMITER 'auto'", "22P04", 1)])
def test_errors(db, data, options, sqlstate, line):
    db.execute(T)
    error = load(db, data, options).error
    assert error.sqlstate == sqlstate and error.context.startswith(f"COPY t, line {line}")


def test_one_column_keeps_what_core_loads(db):
    db.execute("CREATE TABLE t (v text)")
    assert db.compare_from("t", b"a\n\032", "csv").count == 2


@pytest.mark.parametrize("options", [
    "comment ''", "comment '123456789'", "comment '\"'", "comment ','", "comment E'\\n'",
    "newline ''", "newline ','", "newline '\"'", "newline '123456789'", "skip_footer -1",
    "skip_footer 1001", "skip_repeated_header", "require_columns",
    "backslash_escapes, ESCAPE '!'", "backslash_escapes, DELIMITER '\\'"])
def test_refused_options(db, options):
    db.execute(T)
    assert db.copy_from("t", b"", f"FORMAT simd_csv, {options}").error.sqlstate == "22023"


@pytest.mark.parametrize("seed", range(6))
def test_combinations_give_the_rows_back(db, seed):
    rng = random.Random(seed)
    newline, escapes = ["\n", "\x02", "|~|"][seed % 3], seed >= 3

    def write(value):
        if escapes and rng.random() < 0.7:
            return "".join("\\" + c if c in ',"\\\r\n|\x02' else c for c in value) or '""'
        return '"' + (value.replace("\\", "\\\\") if escapes else value).replace('"', '""') + '"'

    def noise():
        return "".join(rng.choices('ab ,"\\\n\r#|~\x02é', k=rng.randrange(12)))

    rows, text = [(i, noise()) for i in range(300)], ""
    for id, value in rows:
        while rng.random() < 0.3:
            text += "#" + noise().translate(dict.fromkeys(map(ord, "\r\n|\x02"))) + newline
        text += f"{id},{write(value)}{newline}"
    db.execute(T)
    options = "comment '#', skip_footer 1, rejects_table r" + ", backslash_escapes" * escapes
    if newline != "\n":
        options += f", newline '{newline}'"
    outcome = load(db, f'{text}x,bad{newline}a "footer{newline}'.encode(), options,
                   query="TABLE t UNION ALL SELECT NULL, encode(raw, 'escape') FROM r ORDER BY 1")
    assert outcome.rows == rows + [(None, "x,bad")]


@pytest.mark.parametrize("data, options, severity, option", [
    (b'1, a\n2, "b"\n3, \n', "", "00000", "trim"),
    (b'1, a\n2,"b"\n', "", "00000", "trim"),
    (b"1,a\n,\n,\n", "", "00000", "skip_empty_rows")])
def test_cores_rows_with_one_remark(db, data, options, severity, option):
    db.execute("CREATE TABLE t (id text, v text)")
    outcome = load(db, data, options)
    core = db.load("t", data, f"FORMAT csv, {options}".strip(", "), query="TABLE t")
    assert outcome.rows == core.rows
    (notice,) = outcome.notices
    assert notice.sqlstate == severity and option in notice.hint
    for quiet in ("strict", option):
        assert load(db, data, f"{options}, {quiet}".strip(", ")).notices == []


def test_no_remark_on_a_few_spaces(db):
    db.execute(T)
    assert load(db, b"1, a\n2,b\n").notices == []


@pytest.mark.parametrize("columns, header, expected", [
    ("year_of_birth", "yearOfBirth", (1, 2)), ("year_of_birth", "Year of Birth", (1, 2)),
    ("year_of_birth", "yearOfBirth,year-of-birth", (1, None)),
    ("a_b text, ab_", "aB", (1, None, None)), ("price", "price%", (1, None)),
    ("year_of_birth", "yearOfBirth,year_of_birth", (1, 3))])
def test_names_are_matched_loosely_where_that_is_safe(db, columns, header, expected):
    db.execute(f"CREATE TABLE t (id int, {columns} int)")
    row = ",".join("123"[:header.count(",") + 2])
    assert load(db, f"id,{header}\n{row}\n".encode(), "match_by 'name'").rows == [expected]


def test_header_that_lacks_a_column(db):
    db.execute(T)
    (notice,) = load(db, b"id\n1\n", "match_by 'name'").notices
    assert notice.message == 'header line has no field for column "v"'
    error = load(db, b"id\n1\n", "match_by 'name', require_columns").error
    assert (error.sqlstate, error.message) == ("22P04", notice.message)
    computed = load(db, b"id\n1\n", "match_by 'name', require_columns, transform 'v = id'")
    assert computed.notices == []


@pytest.mark.parametrize("data, message", [
    (b"1,a,x\n2,b,y\n", "extra data"), (b"1,a,\n2,b,\n", "extra data")])
def test_delimiter_is_found_for_the_wrong_width(db, data, message):
    db.execute(T)
    assert load(db, data, "DELIMITER 'auto'").error.message.startswith(message)
    db.execute("ALTER TABLE t ADD c text, ADD d text")
    assert load(db, data, "DELIMITER 'auto'").error.message == 'missing data for column "d"'


@pytest.mark.parametrize("ending", [b"", b"\\.", b"\\.\n"])
@pytest.mark.parametrize("rows", [0, 1, 30000])
def test_end_marker_is_no_footer(db, ending, rows):
    db.execute("CREATE TABLE t (a text)")
    data = b"row\n" * rows + b"Total\n" + ending
    assert db.copy_from("t", data, "FORMAT simd_text, skip_footer 1").error is None
    assert db.value("SELECT count(*) FROM t") == rows
    assert db.value("SELECT count(*) FROM t WHERE a <> 'row'") == 0
