"""Comparisons with built-in COPY, on the table that value_cases.create_table() makes."""

from value_cases import create_table, csv_rows, stored_tuples


def compare(db, texts, encoding="UTF8", codec="utf-8"):
    """Load t both ways.  Under strict, simd_csv adds no hints of its own to errors."""
    data, query = csv_rows(texts, codec), stored_tuples(db)
    expected = db.load("t", data, f"FORMAT csv, ENCODING '{encoding}'", query=query)
    actual = db.load("t", data, f"FORMAT simd_csv, ENCODING '{encoding}', strict", query=query)
    assert actual == expected, texts[0]
    return actual


def load(db, texts, *encoding):
    outcome = compare(db, texts, *encoding)
    assert outcome.error is None and len(outcome.rows) == len(texts)
    return db.last_copy()


def fill(db, type_name, texts):
    create_table(db, type_name)
    assert db.copy_from("t", csv_rows(texts), "FORMAT csv").count == len(texts)


def slow_values(db, format="csv", options="", source="t"):
    outcome = db.compare_to(source, format, options, via="file")
    assert outcome.error is None
    return outcome.report.slow_values


def both_ways(db, type_name, texts):
    """Assert that the fast paths store and print all the texts as built-in COPY does."""
    create_table(db, type_name)
    assert load(db, texts).slow_values == 0
    assert db.copy_from("t", csv_rows(texts), "FORMAT csv").count == len(texts)
    assert slow_values(db, "csv") == 0
    assert slow_values(db, "text", source="(TABLE t)") == 0


def mutations(rng, texts, pieces, count):
    """Texts in which a few short stretches have been replaced by pieces, or removed."""
    for _ in range(count):
        text = rng.choice(texts)
        for _ in range(rng.choice([1, 1, 2, 3])):
            start = rng.randint(0, len(text))
            text = text[:start] + rng.choice(["", *pieces]) + text[start + rng.randrange(3):]
        yield text


def agree_on(db, type_name, texts):
    """Assert that the texts that the type accepts are stored alike, and the rest refused.

    Both kinds must occur, and a fast path must take some.
    """
    texts = sorted(set(texts))
    db.execute(f"""
        CREATE FUNCTION pg_temp.accepts(text) RETURNS bool LANGUAGE plpgsql AS $$
        BEGIN
            EXECUTE format('SELECT %L::{type_name}', $1);
            RETURN true;
        EXCEPTION WHEN data_exception OR program_limit_exceeded OR feature_not_supported
                OR syntax_error THEN
            RETURN false;
        END $$""")
    verdicts = db.value("SELECT array_agg(pg_temp.accepts(x)) FROM unnest(%s::text[]) x", (texts,))
    good = [text for text, verdict in zip(texts, verdicts) if verdict]
    bad = [text for text, verdict in zip(texts, verdicts) if not verdict]
    assert good and bad
    assert load(db, good).slow_values < len(good)
    refused = db.load("t", csv_rows(bad), "FORMAT simd_csv, rejects_table 'refused'")
    assert (refused.error, refused.rows) == (None, [])
