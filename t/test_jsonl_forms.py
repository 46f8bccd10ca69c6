"""simd_jsonl reads arrays, and objects that span lines or share one, as it reads lines."""

import gzip
import json
import random

import pytest

from harness.tables import ways
from json_cases import load, rows

pytestmark = pytest.mark.once

TABLE = "CREATE TABLE t (id int, s text, b jsonb, line int)"

# Each has what goes before the objects, between them and after them, and their indentation.
FORMS = {
    "lines": ("", "\n", "\n", None),
    "minified": ("[", ",", "]", None),
    "element a line": ("[\r\n  ", ",\r\n  ", "\r\n]\r\n", None),
    "commas first": (" [ ", "\n, ", "\n]", None),
    "pretty array": ("[", ", ", "]\n\n", 2),
    "arrays joined": ("[", "]\n[][", "]", None),
    "pretty": ("", "\n", "\n", 4),
    "pretty, flush": ("\ufeff", "\n\n", "", 0),
    "pretty, touching": ("", "", "", "\t"),
    "touching": ("", "", "", None),
    "old Macintosh": ("", "\r", "\r", None),
}


def objects(count, seed=0):
    rng = random.Random(seed)

    def text():
        return "".join(rng.choices('ab "\\{}[],:\né', k=rng.choice([0, 3, 70])))

    return [{"id": n, "s": text(), "b": [{"id": -1}, {text(): [[], {}]}]} for n in range(count)]


def lay_out(form, values):
    """The text, and the line on which each value starts."""
    text, between, after, indent = FORMS[form]
    lines = []
    for value in values:
        text += between if lines else ""
        lines.append(text.count("\n") + 1)
        text += json.dumps(value, indent=indent, ensure_ascii=False)
    return text + after, lines


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(db, form):
    db.execute(TABLE)
    values = objects(40)
    data, lines = lay_out(form, values)
    for settings in [*ways(data), {"simdcopy.debug_chunk_size": 1, "simdcopy.parallel": 1}]:
        for name, value in settings.items():
            db.set(name, value)
        outcome = load(db, data, via="file", query="SELECT id, s, b FROM t")
        assert (outcome.error, outcome.notices) == (None, [])
        assert outcome.rows == [tuple(value.values()) for value in values]
        assert (outcome.report.slow_values, outcome.report.skipped) == (0, 0)
        assert outcome.report.threads == settings["simdcopy.parallel"]
    assert rows(load(db, data, "transform 'line = _line'", query="SELECT line FROM t")) == lines


@pytest.mark.parametrize("form", FORMS)
def test_errors_and_rejects_name_the_line_where_an_object_starts(db, form):
    db.execute(f"{TABLE}; CREATE UNIQUE INDEX ON t (id)")
    db.set("simdcopy.debug_chunk_size", 300)
    values = objects(30)
    values[20]["id"] = 3
    data, lines = lay_out(form, values)
    assert f"line {lines[20]}" == load(db, data).error.context.split(", ")[1].split(":")[0]

    values[10]["id"], values[15]["s"] = "x", "BYTE"
    data, lines = lay_out(form, values)
    assert f"line {lines[10]}, column id" in load(db, data).error.context
    outcome = load(db, data.encode().replace(b"BYTE", b"\xff"),
                   "rejects_table 'bad', on_conflict nothing", query="SELECT line, raw FROM bad")
    assert outcome.count == 27
    assert sorted((json.loads(raw.replace(b"\xff", b"BYTE"))["s"], line)
                  for line, raw in outcome.rows) == sorted(
        (values[n]["s"], lines[n]) for n in (10, 15, 20))


@pytest.mark.parametrize("form", ["minified", "pretty array", "pretty", "touching"])
def test_create_table_and_upserts(db, form):
    data = gzip.compress(lay_out(form, [{"id": n % 7, "n": n} for n in range(700)])[0].encode())
    assert db.copy_from("t", data, "FORMAT simd_jsonl, create_table").count == 700
    db.execute("TRUNCATE t; ALTER TABLE t ADD PRIMARY KEY (id)")
    assert db.copy_from("t", data, "FORMAT simd_jsonl, on_conflict update").error is None
    assert db.rows("TABLE t ORDER BY id") == [(n, 693 + n) for n in range(7)]


@pytest.mark.parametrize("form", ["minified", "pretty array", "pretty"])
def test_rejected_objects_can_be_retried(db, form):
    db.execute(TABLE)
    data, lines = lay_out(form, [{"id": 1}, {"id": "#2"}, {"id": "#3"}])
    assert db.copy_from("t", data.encode(), "FORMAT simd_jsonl, rejects_table 'bad'").count == 1
    db.execute("SELECT simdcopy_retry('t', 'bad', %s)",
               ("FORMAT simd_jsonl, transform $$id = ltrim(id, '#'), line = _line$$",))
    assert db.rows("SELECT id, line FROM t WHERE id > 1") == [(2, lines[1]), (3, lines[2])]


def test_lines_of_many_files(db, server_dir):
    db.execute("CREATE TABLE t (id int PRIMARY KEY)")
    for name, text in (("1", '[{"id":1},{"id":2},\n{"id":1}]'), ("2", '{"id":3}\n{"id":2}\n'),
                       ("3", '\n{"id":4}{"id":5}\n{"id":6}\n{"id":7}{"id":5}\n{"id":4}')):
        (server_dir / name).write_text(text)
    db.execute(f"COPY t FROM '{server_dir}/*' (FORMAT simd_jsonl, rejects_table 'bad',"
               " on_conflict nothing)")
    assert db.rows("SELECT right(file, 1), line FROM bad ORDER BY 1, 2") == [
        ("1", 2), ("2", 2), ("3", 4), ("3", 5)]


@pytest.mark.parametrize("options", ["", "rejects_table 'bad'", "on_error ignore"])
def test_an_array_that_is_cut_off_loads_nothing(db, options):
    db.execute(TABLE)
    data = '[\n {"id": 1, "s": "a]"},\n {\n  "b": [1]\n }\n]'
    for length in range(1, len(data)):
        error = load(db, data[:length], options).error
        assert (error.sqlstate, error.message) == ("22P04", "input ends within a JSON array")
        assert error.context == f"COPY t, line {data[:length].count(chr(10)) + 1}"


@pytest.mark.parametrize("chunk_size", [0, 1])
@pytest.mark.parametrize("data, line, message", [
    ('[{"id":1},\n{"id":2,\n{"id":3}]', 3, "misplaced bracket"),
    ('[{"id":1},\n"id":2},\n{"id":3}]', 2, "misplaced bracket"),
    ('[{"id":1},\n{"id":2]', 2, "misplaced bracket"),
    ('[{"id":1},\n{"s":"a},\n{"id":3}]', 2, "within a JSON string"),
    ('[{"id":1}\n{"id":2}]', 2, "missing comma"),
    ('[{"id":1},\n,{"id":2}]', 2, "missing element"),
    ('[{"id":1},\n]', 2, "missing element"),
    ('[{"id":1}]\n\n]', 3, "unexpected text"),
    ('{\n"id":1\n},\n{\n"id":2\n}', 3, "unexpected text"),
    ('{\n "id":1,\n "b":[\n  {"id":2}\n ]\n{\n "id":3\n}', 6, "misplaced bracket"),
    ('{"id":1}\n{\n "b":[\n  {"id":2}\n', 5, "within a JSON object")])
def test_damage_that_hides_where_objects_start(db, chunk_size, data, line, message):
    db.execute(TABLE)
    db.set("simdcopy.debug_chunk_size", chunk_size)
    error = load(db, data, "rejects_table 'bad'").error
    assert (error.sqlstate, error.context) == ("22P04", f"COPY t, line {line}")
    assert message in error.message and error.hint


def test_bad_elements_are_rejected_one_by_one(db):
    db.execute(TABLE)
    bad = ["null", '"a, \\"b]"', '[{"id":9}]', '{"id":2,}', '{\n"id":tru\n}', "1"]
    outcome = load(db, '[{"id":1},' + " , ".join(bad) + "]", "rejects_table 'bad'",
                   query="SELECT convert_from(raw, 'UTF8') FROM bad")
    assert (outcome.count, rows(outcome)) == (1, bad)


@pytest.mark.parametrize("options", ["", ", document_column 'b'"])
@pytest.mark.parametrize("chunk_size", [0, 3])
def test_a_damaged_line_never_affects_the_next(db, options, chunk_size):
    db.execute(TABLE)
    db.set("simdcopy.debug_chunk_size", chunk_size)
    whole = b'{"s":"}{","b":[{"x":{}},[]],"id":1}'
    damaged = [whole[:n] for n in range(1, len(whole))] + [whole + b"}", b"[INFO] up", b"\xff"]
    for line in damaged:
        lines = [line, b'{"id":2}', b'{"s":"\xff"}', b' {"id":4}', line, b'{"id":6}', line]
        outcome = load(db, b"\n".join(lines), "rejects_table 'bad'" + options,
                       query="SELECT line, raw FROM bad")
        assert (outcome.count, outcome.rows) == (3, [(n, lines[n - 1]) for n in (1, 3, 5, 7)])


def test_forms_that_follow_lines(db):
    db.execute("CREATE TABLE t (id int)")
    data = '{}\n{\n  "id": 2\n}\n{"id":3}\n{"id":4}{"id":5}\n{"id":6,\n "x":0}\n{"id":7}'
    assert rows(load(db, data, query="TABLE t")) == [None, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("data, documents", [
    ('[{"a":1},{"a":2}]\n[]\n', [[{"a": 1}, {"a": 2}], []]),
    ('[{"a":1},\n{"a":2}, 3]', [{"a": 1}, {"a": 2}, 3]),
    ('[\n  1,\n  2\n]\n3\n{\n  "a": 1\n}{}', [[1, 2], 3, {"a": 1}, {}])])
def test_document_column(db, data, documents):
    db.execute("CREATE TABLE t (b jsonb)")
    for chunk_size in 0, 1:
        db.set("simdcopy.debug_chunk_size", chunk_size)
        assert rows(load(db, data, "document_column 'b'", query="TABLE t")) == documents


@pytest.mark.parametrize("form", ["minified", "touching", "pretty"])
def test_only_an_object_has_to_fit_in_memory(db, form):
    """The limit is on what is buffered without a whole record."""
    db.execute(TABLE)
    db.set("simdcopy.max_line_size", "1kB")
    db.set("simdcopy.debug_chunk_size", 100)
    values = objects(100)
    assert load(db, '{"id":0}\n' * (form != "minified") + lay_out(form, values)[0]).error is None
    values[50]["s"] = "x" * 2000
    data, lines = lay_out(form, values)
    error = load(db, data).error
    assert (error.sqlstate, error.context) == ("54000", f"COPY t, line {lines[50]}")


def test_the_marker_that_psql_sends_after_an_array(db):
    db.execute(TABLE)
    assert load(db, '[\n{"id":1}\n]\n\\.\n').count == 1
    assert db.copy_from("u", b'[{"id":1}]\n\\.\n', "FORMAT simd_jsonl, create_table").count == 1
