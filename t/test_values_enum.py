"""Enums against built-in COPY, also while their labels change."""

import random

import pytest

from harness import literal
from value_cases import create_table, csv_rows
from value_checks import agree_on, both_ways, compare, fill, load, mutations, slow_values

# Many labels differ only in their length, or only in their last byte.
LABELS = ["", " ", "NULL", "\\.", "\\N", "a,b", 'a"b', "é東", "A", *("a" * n for n in range(1, 64)),
          *("a" * n + "b" for n in range(63)), *(f"label {n}" for n in range(300))]


def create_enum(db, labels):
    db.execute(f"CREATE TYPE mood AS ENUM ({', '.join(map(literal, labels))})")


@pytest.mark.parametrize("labels", [LABELS, ["only"]], ids=["many", "one"])
def test_labels_take_the_fast_paths(db, labels):
    create_enum(db, labels)
    both_ways(db, "mood", labels)


@pytest.mark.parametrize("labels", [LABELS, ["one", "two"], ["null", "x"]])
def test_arrays_of_labels(db, labels):
    create_enum(db, labels)
    both_ways(db, "mood[]", ['{"' + label.replace("\\", "\\\\").replace('"', '\\"') + '",NULL}'
                             for label in labels])


def test_other_texts_are_refused(db):
    create_enum(db, LABELS)
    create_table(db, "mood")
    spoilt = mutations(random.Random(1), LABELS, "abA ", 1500)
    agree_on(db, "mood", ["a" * 64, "a" * 100000, *spoilt])


def test_enum_without_labels(db):
    create_enum(db, [])
    create_table(db, "mood")
    assert compare(db, [""]).error.sqlstate == "22P02"


@pytest.mark.parametrize("label", ["", "\\.", "a,b", 'a"b', "a\nb", "x", "é"])
def test_labels_that_look_like_syntax(db, label):
    create_enum(db, [label, "plain"])
    fill(db, "mood", [label, "plain"])
    for format, options in [("csv", ""), ("csv", "NULL 'x'"), ("text", ""),
                            ("csv", "ENCODING latin1")]:
        assert slow_values(db, format, options, "t (v)") == 0


def test_label_added_in_this_transaction(db):
    create_enum(db, ["old"])
    create_table(db, "mood")
    with db.conn.transaction():
        db.execute("ALTER TYPE mood ADD VALUE 'new'")
        for format in "csv", "simd_csv":
            outcome = db.load("t", csv_rows(["old", "new"]), f"FORMAT {format}")
            assert outcome.error.sqlstate == "55P04"
    assert load(db, ["old", "new"]).slow_values == 0


def test_enum_created_in_this_transaction(db):
    with db.conn.transaction():
        create_enum(db, ["new"])
        create_table(db, "mood")
        assert db.compare_from("t", csv_rows(["new"]), "csv").report.slow_values == 0


def alter_in_trigger(db, statement):
    db.execute(f"""
        CREATE FUNCTION change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN {statement}; RETURN NEW; END $$;
        CREATE TRIGGER change BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 1)
        EXECUTE FUNCTION change()""")


@pytest.mark.parametrize("type_name, shape", [("mood", "%s"), ("mood[]", "{%s}")])
def test_label_renamed_during_a_load(db, type_name, shape):
    create_enum(db, ["a", "b"])
    create_table(db, type_name)
    alter_in_trigger(db, "ALTER TYPE mood RENAME VALUE 'a' TO 'c'")
    assert db.compare_from("t", csv_rows([shape % x for x in "aacb"]), "csv").count == 4
    error = compare(db, [shape % x for x in "aaa"]).error
    assert error.sqlstate == "22P02" and "line 3" in error.context


def test_change_to_another_enum_keeps_the_fast_path(db):
    create_enum(db, ["a"])
    create_table(db, "mood")
    db.execute("CREATE TYPE other AS ENUM ('a')")
    alter_in_trigger(db, "ALTER TYPE other RENAME VALUE 'a' TO 'c'")
    assert load(db, ["a"] * 5).slow_values == 0


def test_label_renamed_during_an_export(db):
    create_enum(db, ["a"])
    fill(db, "mood", ["a"] * 4)
    db.execute("""CREATE FUNCTION change(id int) RETURNS int LANGUAGE plpgsql AS $$
                  BEGIN IF id = 2 THEN ALTER TYPE mood RENAME VALUE 'a' TO 'c'; END IF;
                  RETURN id; END $$""")
    for format in "csv", "simd_csv":
        with db.conn.transaction(force_rollback=True):
            outcome = db.copy_to("(SELECT change(id), v FROM t)", f"FORMAT {format}")
        assert outcome.data == b"0,a\n1,a\n2,c\n3,c\n"
