"""Domains with constraints are parsed by their base type's fast path, and then checked."""

import pytest

from value_cases import create_table, csv_rows
from value_checks import both_ways, compare, load


@pytest.mark.parametrize("base, check, good, bad", [
    ("int", "VALUE > 0", "1", "0"),
    ("numeric(4,1)", "VALUE < 2", "1.94", "1.96"),
    ("text", "VALUE ~ '^a'", "a" * 200, "b"),
    ("char(3)", "octet_length(VALUE) = 3", "a", "é"),
    ("timestamptz", "VALUE > '2000-01-01'", "2024-01-01 00:00+01", "1999-01-01"),
    ("interval", "VALUE < '1 day'", "01:00:00", "2 days"),
    ("inet", "family(VALUE) = 4", "1.2.3.4", "::1"),
    ("int8[]", "VALUE[2] = 2", "{1,2}", "{1,3}"),
    ("jsonb", "VALUE ? 'a'", '{"a": 1}', '{"b": 1}'),
    ("mood", "VALUE <> 'sad'", "glad", "sad"),
])
def test_checks_see_the_stored_value(db, base, check, good, bad):
    db.execute(f"""CREATE TYPE mood AS ENUM ('glad', 'sad');
                   CREATE DOMAIN checked AS {base} CHECK ({check});
                   CREATE DOMAIN nested AS checked""")
    both_ways(db, "nested", [good] * 9)
    error = compare(db, [good, bad]).error
    assert error.sqlstate == "23514" and "line 2, column v" in error.context


def test_constraint_added_later(db):
    db.execute("CREATE DOMAIN base AS int; CREATE DOMAIN nested AS base")
    create_table(db, "nested")
    assert load(db, ["0", "1"]).slow_values == 0
    db.execute("ALTER DOMAIN base ADD CHECK (VALUE > 0)")
    assert load(db, ["1", "2", " 3"]).slow_values == 1
    assert compare(db, ["1", "0"]).error.sqlstate == "23514"


@pytest.mark.parametrize("constraint, sqlstate", [
    ("NOT NULL", "23502"), ("CHECK (VALUE IS NOT NULL)", "23514"), ("CHECK (VALUE > 0)", None)])
def test_nulls_are_checked(db, constraint, sqlstate):
    db.execute(f"CREATE DOMAIN checked AS int {constraint}; CREATE TABLE t (a int, v checked)")
    error = db.compare_from("t", b"1,1\n2,\n", "csv").error
    assert (error and error.sqlstate) == sqlstate

    # A column that the file does not supply is not checked, as in built-in COPY.
    db.compare_from("t", b"1\n", "csv", columns="a")


@pytest.mark.parametrize("columns", ["a, v, b", "b, v, a", "v, b, a"])
@pytest.mark.parametrize("line", [b"x,0,1", b"1,0,x", b"0,x,0", b"0,0", b"0,0,0,0"])
def test_first_error_in_a_row_is_the_servers(db, columns, line):
    db.execute("CREATE DOMAIN checked AS int CHECK (VALUE > 0)")
    db.execute("CREATE TABLE t (a int, v checked, b checked)")
    expected = db.load("t", line, "FORMAT csv", columns=columns)
    assert expected.error
    assert db.load("t", line, "FORMAT simd_csv, strict", columns=columns) == expected


def test_each_value_is_checked_once(db):
    db.execute("""CREATE FUNCTION tell(int) RETURNS bool LANGUAGE plpgsql AS $$
                  BEGIN RAISE NOTICE 'checking %', $1; RETURN true; END $$;
                  CREATE DOMAIN checked AS int CHECK (tell(VALUE));
                  CREATE TABLE t (a checked, b checked)""")
    assert len(db.compare_from("t", b"1, 2\n,4\n", "csv").notices) == 4


def test_check_that_changes_a_setting_for_later_rows(db):
    db.execute("""CREATE DOMAIN zone AS text CHECK (set_config('TimeZone', VALUE, true) <> '');
                  CREATE TABLE t (at timestamptz, z zone)""")
    data = b"2024-01-01,Asia/Tokyo\n2024-01-01,UTC\n2024-01-01,UTC\n"
    rows = db.compare_from("t", data, "csv", query="SELECT at FROM t").rows
    assert rows[1] != rows[2]


@pytest.mark.parametrize("options", ["on_error ignore", "rejects_table 'bad'"])
def test_violations_can_be_skipped(db, options):
    db.execute("CREATE DOMAIN checked AS int CHECK (VALUE > 0)")
    create_table(db, "checked")
    outcome = db.load("t", csv_rows("102"), f"FORMAT simd_csv, {options}", query="SELECT v FROM t")
    assert outcome.rows == [(1,), (2,)]
