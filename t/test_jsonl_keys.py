"""Which column or transform a JSON key goes to, and what becomes of the others."""

import json
import re

import pytest

from harness.tables import ways
from json_cases import load, rows

pytestmark = pytest.mark.once


def each_way(db, data):
    for settings in ways(data):
        for name, value in settings.items():
            db.set(name, value)
        yield settings


def test_keys_match_as_a_header_does(db):
    db.execute('CREATE TABLE t (id int, user_id int, "Größe" int, xmin_2 int, a_b int, ab int)')
    for key in "ID", " id", "userId", "USER-ID", "user.id", "gRöße", "xmin", "A-B", "AB", "other":
        expected = db.load("t", f'"{key}",a_b\n7,1\n'.encode(), "FORMAT simd_csv, match_by 'name'")
        outcome = load(db, json.dumps({key: 7, "a_b": 1}))
        assert (outcome.error, outcome.rows) == (None, expected.rows), key
        assert len(outcome.notices) == (key in ("A-B", "other")), key


def test_the_best_key_counts_wherever_it_is(db):
    db.execute("CREATE TABLE t (id int, user_id int)")
    data = ('{"ID":1,"userId":7}\n{"_id":9,"id":2,"ID":9}\n{"ID":9,"Id":9,"id":3}\n'
            '{"userId":9,"USER_ID":8}\n{"ID":9,"ID":4}\n{"_id":9,"id":null}\n') * 100
    for _ in each_way(db, data):
        outcome = load(db, data, via="file")
        assert rows(outcome) == ["(1,7)", "(2,)", "(3,)", "(,8)", "(4,)", "(,)"] * 100
        assert outcome.notices[0].message == (
            'ignored keys that match no column: "_id", "ID", "Id", "userId"')


def test_inexact_keys_take_the_fast_path(db):
    db.execute("CREATE TABLE t (id serial, user_id int, full_name text)")
    data = "".join(json.dumps({"userId": n, f"x{n % 50}": 0, "FullName" if n > 300 else "y": "a"})
                   + "\n" for n in range(600))
    for _ in each_way(db, data):
        outcome = load(db, data, via="file", query="SELECT sum(user_id), count(full_name) FROM t")
        assert (outcome.rows, outcome.report.slow_values) == ([(179700, 299)], 0)


def test_more_keys_than_are_remembered(db):
    db.execute("CREATE TABLE t (a int, user_id int)")
    data = "".join(f'{{"a":1,"k{n}":0}}\n' for n in range(5000))
    data += '{"A":9,"a":2,"userId":3}\n{"%s":0,"A":4}\n' % ("k" * 2000)
    assert rows(load(db, data))[-3:] == ["(1,)", "(2,3)", "(4,)"]
    assert load(db, data + '{"new":1}').error.context.startswith("COPY t, line 5003")


def test_ambiguous_keys(db):
    db.execute('CREATE TABLE t (id int, "Ab" int, "aB" int)')
    for line, message in (('{"ID":1,"Id":2}', 'keys "ID" and "Id" are ambiguous'),
                          ('{"id":1,"ab":2}', 'key "ab" is ambiguous')):
        error = load(db, '{"ID":1}\n{"Id":1}\n' + line).error
        assert (error.sqlstate, error.message) == ("22P04", message)
        assert "line 3" in error.context


def test_strict_takes_only_exact_keys(db):
    db.execute("CREATE TABLE t (id int, user_id int)")
    assert rows(load(db, '{"id":1,"userId":7}', "strict")) == ["(1,)"]


@pytest.mark.parametrize("options, bad", [
    ("", [3, 5]), (", require_columns", [2, 3, 4, 5]),
    (", require_columns, transform 'b = _line'", [2, 3, 5]),
    (", require_columns, transform 'b = x'", [1, 2, 4])])
def test_lines_that_lack_keys_are_rejected(db, options, bad):
    db.execute("CREATE TABLE t (a int, b int DEFAULT 5)")
    data = '{"a":1,"b":null}\n{}\n{"x":1}\n{"A":1}\n{"x":2}\n'
    if "b = x" in options:
        data = data.replace('{"x"', '{"a":0,"x"')
    outcome = load(db, data, "rejects_table 'bad'" + options, query="SELECT line FROM bad")
    assert rows(outcome) == bad


def test_unknown_keys_are_named_once(db):
    db.execute("CREATE TABLE t (id int)")
    data = '{"id":1,"x":[1],"\\n":0}\n{"id":2,"y":2,"\\u0078":{}}\n' * 200
    for _ in each_way(db, data):
        outcome = load(db, data, via="file")
        assert rows(outcome) == ["(1)", "(2)"] * 200
        (notice,) = outcome.notices
        assert notice.message == 'ignored keys that match no column: "x", "\\n", "y"'

    (notice,) = load(db, "".join(f'{{"id":1,"{n}{"é" * 99}":0}}\n' for n in range(500))).notices
    assert notice.message.count("é...") == 20 and notice.message.endswith(", and others")


def test_a_transform_reads_any_key(db):
    db.execute("CREATE TABLE t (user_id int, twice int, note text DEFAULT 'none')")
    transform = """transform $$twice = 2 * "userId"::int, note = concat(TAG, '/', "Tag")$$"""
    data = '{"userId":2,"tag":"a\\tb"}\n{"Tag":1e2,"tag":[1, 2]}\n{"TAG":null}\n' * 100
    for _ in each_way(db, data):
        outcome = load(db, data, transform, via="file", query="TABLE t")
        assert outcome.rows == [
            (2, 4, "a\tb/a\tb"), (None, None, "[1, 2]/1e2"), (None, None, "/")] * 100
        assert outcome.notices == []


def test_a_key_that_no_line_has(db):
    db.execute("CREATE TABLE t (id int, city text)")
    outcome = load(db, '{"id":1,"address":"x"}', "transform 'city = adress'")
    assert rows(outcome) == ["(1,)"]
    assert '"address"' in outcome.notices[0].message and '"adress"' in outcome.notices[1].message


def test_a_transform_reaches_no_further_than_its_targets(db, connect):
    role = f"reader{db.pid}"
    db.execute(f"""CREATE ROLE {role} LOGIN; CREATE TABLE t (a text, admin bool DEFAULT false);
        GRANT INSERT (a) ON t TO {role}""")
    user = connect(user=role)
    user.last_copy()
    data = b'{"admin":true,"ADMIN":true}'
    assert user.copy_from("t (a)", data, "FORMAT simd_jsonl, transform 'a = admin'").count == 1
    assert db.rows("TABLE t") == [("true", False)]


def test_a_table_for_keys_that_cannot_name_columns(db):
    long = "é" * 40
    record = {"xmin": 1, "ctid": 2, "ctid_2": 3, "": 4, long + "a": 5, long + "b": 6, "x" * 70: 7,
              "id": 8, "ID": 9}
    data = json.dumps(record).encode()
    outcome = db.copy_from("t", data, "FORMAT simd_jsonl, create_table")
    assert outcome.error is None
    names = [column.name for column in db.execute("TABLE t").description]
    assert [re.sub("_[0-9a-f]{8}$", "#", name) for name in names] == [
        "xmin_2", "ctid#", "ctid_2", "column#", "é" * 27 + "#", "é" * 27 + "#", "x" * 63,
        "id", "ID"]

    # Users' tables have these names, so the digest can never change.
    assert names[1] == "ctid_36ed517b"

    # Another file may have the keys in any order.
    data = json.dumps(dict(reversed(record.items()))).encode()
    assert db.copy_from("t", data, "FORMAT simd_jsonl").notices == []
    assert db.rows("TABLE t") == [tuple(range(1, 10))] * 2


def test_listed_columns_get_their_types_from_inexact_keys(db):
    db.copy_from("t (user_id)", b'{"userId":1,"x":0}', "FORMAT simd_jsonl, create_table")
    assert db.rows("TABLE t") == [(1,)]


@pytest.mark.large
def test_sniffing_a_line_of_many_repeated_keys(db):
    """This takes under a second, but a search through all the keys for each takes far longer."""
    members = ",".join(f'"key{n}":1' for n in range(1600))
    backwards = ",".join(f'"key{n}":1' for n in reversed(range(1600)))
    path = db.file(("{" + ",".join([members] + [backwards] * 2000) + "}").encode())
    db.execute("SET statement_timeout = '20s'")
    assert "key1599 integer" in db.value(f"SELECT s::text FROM simdcopy_sniff('{path}') s")
