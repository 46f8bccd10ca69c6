"""json and jsonb are stored and printed as built-in COPY does it, or refused with its error."""

import functools
import random

import pytest

from json_cases import INVALID, NOT_JSONB, document
from value_cases import create_table, csv_rows, stored_tuples

both_types = pytest.mark.parametrize("type_name", ["json", "jsonb"])


@functools.cache
def usual_documents():
    rng = random.Random("json")
    texts = [document(rng, size) for size in (1, 3, 10, 40) for _ in range(150)]

    # The counts at which entries hold offsets, and at which the way of sorting changes.
    for count in 15, 16, 17, 31, 32, 33, 63, 64, 65, 100:
        texts.append("[" + ",".join(map(str, range(count))) + "]")
        for spread in count // 2, 10 ** 6:
            pairs = (f'"{rng.randrange(spread)}":{n}' for n in range(count))
            texts.append("{" + ",".join(pairs) + "}")

    # An escape at each place of a kernel's block, and of the stretch that it is given.
    texts += ['"' + "x" * n + '\\\\\\"\\ud83d\\ude00"' for n in [*range(70), *range(1005, 1030)]]
    texts += [" " * n + "[12345,true]" for n in [*range(50, 66), *range(1010, 1026)]]
    texts.append("{" + ",".join(f'"{"k" * n}{c}":0' for n in (256, 254, 255) for c in "ba") + "}")
    return texts + ["[" * 100 + "]" * 100, '{"a":' * 99 + "[1]" + "}" * 99, "1" * 300, "-0.0"]


def compare(db, texts, query=None):
    data, query = csv_rows(texts), query or stored_tuples(db)
    expected = db.load("t", data, "FORMAT csv", query=query)
    actual = db.load("t", data, "FORMAT simd_csv, strict", query=query)
    assert actual == expected, texts[0][:200]
    return actual


def slow_values(db, texts, query=None):
    outcome = compare(db, texts, query)
    assert outcome.error is None and len(outcome.rows) == len(texts)
    return db.last_copy().slow_values


def slow_printed(db, texts):
    assert db.copy_from("t", csv_rows(texts), "FORMAT csv").count == len(texts)
    outcomes = [db.compare_to("t", "csv", via="file"), db.compare_to("(TABLE t)", "text")]
    assert [outcome.error for outcome in outcomes] == [None, None]
    return max(outcome.report.slow_values for outcome in outcomes)


def create_inline_table(db, type_name):
    """A table whose tuples hold all of a value, so that comparing them compares that."""
    create_table(db, type_name)
    db.execute("ALTER TABLE t SET (toast_tuple_target = 8160)")


@both_types
def test_usual_documents_take_the_fast_path(db, kernel, type_name):
    create_inline_table(db, type_name)
    assert slow_values(db, usual_documents()) == 0


@both_types
def test_plain_storage_keeps_long_headers(db, type_name):
    create_table(db, type_name)
    db.execute("ALTER TABLE t ALTER v SET STORAGE plain")
    assert slow_values(db, usual_documents()) == 0


@both_types
def test_usual_documents_are_printed_by_the_fast_path(db, type_name):
    create_inline_table(db, type_name)
    assert slow_printed(db, usual_documents()[:-2]) == 0


@both_types
def test_invalid_texts(db, type_name):
    create_table(db, type_name)
    for text in INVALID:
        assert compare(db, [text], "TABLE t").error.sqlstate == "22P02", text
        compare(db, ['{"k":[0,' + text + "]}"], "SELECT v::text FROM t")


def test_texts_that_only_json_takes(db):
    create_table(db, "json")
    assert slow_values(db, NOT_JSONB) == 0
    db.execute("ALTER TABLE t ALTER v TYPE jsonb")
    for text in NOT_JSONB:
        assert compare(db, [text], "TABLE t").error, text


@both_types
def test_damaged_documents(db, type_name):
    rng, refused = random.Random(type_name), 0
    create_table(db, type_name)
    query = stored_tuples(db)
    for _ in range(200):
        text = document(rng, 4)
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(["", *'{}[]:,"\\ 0.e-u']) + text[at + rng.randrange(2):]
        refused += compare(db, [text], query).error is not None
    assert 50 < refused < 190


@both_types
def test_deep_documents_are_left_to_the_server(db, type_name):
    create_inline_table(db, type_name)
    assert slow_values(db, ["[" * 101 + "]" * 101]) == 1
    assert compare(db, ["[" * 10 ** 6 + "]" * 10 ** 6]).error.sqlstate == "54001"

    # Whatever the fast path takes, the server would take on its smallest stack.
    db.set("max_stack_depth", "100kB")
    assert slow_values(db, ['{"a":' * 100 + "1" + "}" * 100]) == 0


def test_what_the_jsonb_printer_declines(db):
    create_inline_table(db, "jsonb")
    assert slow_printed(db, ["[" * 101 + "]" * 101, "[1e500]", "1e-500", "1"]) == 3


@pytest.mark.parametrize("threads", [1, 3])
def test_documents_that_outgrow_their_room(db, threads):
    """The stored bytes are compared through a cast that leaves them as they are."""
    db.set("simdcopy.parallel", threads)
    db.set("simdcopy.debug_chunk_size", 1000)
    create_table(db, "jsonb")
    db.execute("ALTER TABLE t ALTER v SET STORAGE external;"
               "CREATE FUNCTION bytes(jsonb) RETURNS bytea LANGUAGE internal AS 'byteasend'")
    rng = random.Random(1)
    texts = ["[" + "0," * 30000 + "0]", "1", '"' + "\\u0001" * 20000 + '"', "[]",
             "[" * 90 + '"' + "x" * 50000 + '"' + "]" * 90, document(rng, 5000),
             "{" + ",".join(f'"{rng.randrange(3000)}":[{n}]' for n in range(5000)) + "}"]
    assert slow_values(db, texts, "SELECT md5(bytes(v)) FROM t") == 0
    slow_printed(db, texts)


@pytest.mark.large
def test_string_beyond_the_limit_of_jsonb(db):
    create_table(db, "jsonb")
    assert compare(db, ['"' + "x" * 2 ** 28 + '"']).error.sqlstate == "54000"


@pytest.mark.large
@pytest.mark.parametrize("form, member, limit",
                         [("{%s}", '"":0', 2 ** 23), ("[%s]", '""', 2 ** 24)],
                         ids=["pairs", "elements"])
def test_members_beyond_the_limit_of_jsonb(db, form, member, limit):
    """The server counts the pairs before it drops those that repeat a key."""
    create_table(db, "jsonb")
    error = compare(db, [form % ",".join([member] * (limit + 1))]).error
    assert "invalid memory alloc request size" in error.message


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_other_encodings_leave_escapes_beyond_ascii_to_the_server(database, encoding):
    db = database(f"ENCODING '{encoding}' LOCALE 'C'")
    create_table(db, "jsonb")
    assert slow_values(db, ['{"é":"\\u0041é\\n"}']) == 0
    assert compare(db, ['"\\u6771"']).error
    if encoding == "LATIN1":
        assert slow_values(db, ['"\\u00e9"']) == 1
