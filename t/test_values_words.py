"""tsvector and citext, against built-in COPY."""

import random

import pytest

from value_cases import create_table, csv_rows
from value_checks import agree_on, both_ways, compare, fill, load, mutations, slow_values


def quoted(word):
    return "'" + word.replace("\\", "\\\\").replace("'", "''") + "'"


def documents(count, alphabet, spell=quoted, ordered=False):
    """Words with their positions.  Many are equal, or differ only after their eighth byte."""
    rng = random.Random(count)
    for n in range(count):
        words = [rng.choice(["", "", "a" * 7, "b" * 15]) +
                 "".join(rng.choices(alphabet, k=rng.choice([1, 2, 2, 9]))) for _ in range(n % 24)]
        position, parts = 0, []
        for word in sorted(set(words), key=str.encode) if ordered else words:
            positions = []
            for _ in range(rng.choice([0, 1, 1, 3])):
                position += rng.choice([1, 1, 9, 200])
                positions.append(str(position) + rng.choice(["", "", *"ABCDad"]))
            parts.append(spell(word) + (":" + ",".join(positions) if positions else ""))
        yield rng.choice([" ", " ", "  "]).join(parts)


def test_usual_tsvectors_take_the_fast_paths(db):
    both_ways(db, "tsvector", [*documents(300, "ab :,'\\é東", ordered=True),
                               *documents(300, "ab'é"), *documents(300, "ab,1-", spell=str)])


def test_plain_storage_and_arrays(db):
    both_ways(db, "tsvector[]", ['{"b:1 a:2",NULL,"",c}'])
    db.execute("DROP TABLE t")
    create_table(db, "tsvector")
    db.execute("ALTER TABLE t ALTER v SET STORAGE plain")
    assert load(db, list(documents(50, "ab"))).slow_values == 0


def test_spoilt_tsvectors(db):
    create_table(db, "tsvector")
    texts = [text for text in (*documents(6, "ab'"), *documents(6, "ab", spell=str)) if text]
    pieces = [*"'':,, \t\\0019A*e", "é", "\u2003", "16383", "16384", "''"]
    agree_on(db, "tsvector", mutations(random.Random(1), texts, pieces, 2500))


def positions(count):
    return ",".join(map(str, range(1, count + 1)))


def lexemes(size):
    """A tsvector with exactly so many bytes of data."""
    return " ".join([f"{n:01000}" for n in range(size // 1000)] + ["x" * (size % 1000)])


@pytest.mark.parametrize("within, beyond", [
    ("a:16383", "a:16384"), ("a:" + positions(256), "a:" + positions(257)),
    (f"a:{positions(255)} a:300", f"a:{positions(256)} a:300"), ("x" * 2046, "x" * 2048),
    (lexemes(2**20 - 1), lexemes(2**20)), ("a:1 a:2", "a:1 a:1A")], ids=range(6))
def test_limits(db, within, beyond):
    create_table(db, "tsvector")
    for text, slow in (within, 0), (beyond, 1):
        outcome = db.compare_from("t", csv_rows([text]), "csv", "ENCODING 'UTF8'")
        assert outcome.error.sqlstate == "54000" and slow if outcome.error else (
            outcome.report.slow_values == slow)


def test_tsvector_that_may_be_badly_encoded(db):
    create_table(db, "tsvector")
    assert load(db, ["'a'", "'é'"], "SQL_ASCII").slow_values == 1
    compare(db, ["'\xe6' 'b'"], "SQL_ASCII", "latin-1")


def test_citext(db):
    db.execute("CREATE EXTENSION IF NOT EXISTS citext SCHEMA public")
    both_ways(db, "public.citext", ["", "Ann@Example.org", "Größe", 'a,"b"\\', "x" * 200])
    db.execute("DROP TABLE t")
    both_ways(db, "public.citext[]", ['{Ann,NULL,"b c"}'])


def test_type_that_shares_only_the_input_of_text(db):
    db.execute("""
        CREATE TYPE raw;
        CREATE FUNCTION raw_in(cstring) RETURNS raw STRICT LANGUAGE internal AS 'textin';
        CREATE FUNCTION raw_out(raw) RETURNS cstring STRICT LANGUAGE internal AS 'byteaout';
        CREATE TYPE raw (INPUT = raw_in, OUTPUT = raw_out, LIKE = text)""")
    fill(db, "raw", ["a"])
    assert slow_values(db) == 1
