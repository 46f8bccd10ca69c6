"""pgvector's vector and halfvec, against built-in COPY, and types that only resemble them."""

import random
import struct

import pytest

from value_cases import create_table, csv_rows, usual_texts
from value_checks import agree_on, both_ways, compare, fill, load, mutations, slow_values


@pytest.fixture
def pgvector(db):
    if not db.rows("SELECT FROM pg_available_extensions WHERE name = 'vector'"):
        pytest.skip("pgvector is not installed")
    db.execute("CREATE EXTENSION vector")
    yield
    db.execute("DROP EXTENSION vector CASCADE")


def vectors(sizes):
    rng = random.Random(1)
    reals = [text for text in usual_texts("float4") if "n" not in text.lower()]
    return ["[" + rng.choice([",", ", "]).join(rng.choices(reals, k=n)) + "]" for n in sizes]


def test_usual_vectors_take_the_fast_paths(db, pgvector):
    db.set("extra_float_digits", 0)  # which pgvector ignores
    both_ways(db, "vector", vectors([*range(1, 40)] * 8 + [400]))


def test_plain_storage_keeps_long_headers(db, pgvector):
    create_table(db, "vector")
    db.execute("ALTER TABLE t ALTER v SET STORAGE plain")
    assert load(db, vectors(range(1, 40))).slow_values == 0


def test_arrays_of_vectors(db, pgvector):
    both_ways(db, "vector(1)[]", ['{"[1]",NULL,[2.5]}'])


def test_dimensions(db, pgvector):
    both_ways(db, "vector(3)", vectors([3] * 9))
    for text in vectors([2, 4]):
        assert compare(db, [text]).error.sqlstate == "22000"


def test_longest_vector(db, pgvector):
    texts = [*vectors([16000]), "[" + "1," * 15999 + "1]"]
    fill(db, "vector", texts)
    assert slow_values(db) == 0
    outcome = db.compare_from("t", csv_rows(texts), "csv")
    assert (outcome.count, outcome.report.slow_values) == (2, 0)
    assert compare(db, vectors([16001])).error.sqlstate == "54000"


def test_spoilt_vectors(db, pgvector):
    create_table(db, "vector")
    pieces = [*"[],  \t.e-+01", "NaN", "inf", "e39", "e-45", "e-50", "0x1"]
    agree_on(db, "vector", mutations(random.Random(1), ["[1]", *vectors([1, 2, 3])], pieces, 2500))


def test_every_half_and_the_ties_between(db, pgvector):
    halves = struct.unpack("<31744e", struct.pack("<31744H", *range(0x7C00)))
    ties = [(a + b) / 2 for a, b in zip(halves, halves[1:])]
    reals = [*halves, *(-tie for tie in ties), *(tie * (1 + 2**-23) for tie in ties[::7]),
             *(tie * (1 - 2**-23) for tie in ties[::7]), 65519.99, 1e-30]
    both_ways(db, "halfvec", ["[" + ",".join(map(repr, reals[i:i + 50])) + "]"
                              for i in range(0, len(reals), 50)])


def test_spoilt_halfvecs(db, pgvector):
    create_table(db, "halfvec(2)")
    pieces = [*"[],  .e-+01", "NaN", "inf", "e5", "e-8", "e-45", "65520"]
    agree_on(db, "halfvec(2)", mutations(random.Random(1), ["[1,-0.25]"], pieces, 1500))


def test_type_outside_the_extension(db, pgvector):
    fill(db, "vector", ["[1]"])
    with db.conn.transaction(force_rollback=True):
        db.execute("ALTER EXTENSION vector DROP TYPE vector")
        assert slow_values(db) == db.compare_from("t", csv_rows(["[1]"]), "csv").report.slow_values
        assert slow_values(db) == 1


def test_other_types_of_the_extension(db, pgvector):
    fill(db, "sparsevec", ["{1:1.1}/2"])
    assert slow_values(db) == load(db, ["{1:1.1}/2"]).slow_values == 1


def test_type_that_has_only_the_names(db):
    db.execute("""
        CREATE TYPE vector;
        CREATE FUNCTION vector_in(cstring) RETURNS vector STRICT LANGUAGE internal AS 'textin';
        CREATE FUNCTION vector_out(vector) RETURNS cstring STRICT LANGUAGE internal AS 'textout';
        CREATE TYPE vector (INPUT = vector_in, OUTPUT = vector_out, LIKE = text)""")
    fill(db, "vector", ["[1.0]"])
    assert slow_values(db) == load(db, ["[1.0]"]).slow_values == 1
