"""One-dimensional arrays of every type that has a fast path, against built-in COPY."""

import random

import pytest

from value_cases import GENERATORS, create_table, csv_rows, quoted, strings, usual_texts
from value_checks import agree_on, both_ways, compare, fill, load, mutations, slow_values

ELEMENTS = {
    "date": ["2024-02-29", "0001-01-01"],
    "time(1)": ["23:59:59.96", "01:02:03"],
    "timestamp": ["2024-02-29 01:02:03.5", "1999-12-31T23:59:59"],
    "timestamptz(0)": ["2024-02-29 01:02:03.5+01", "1999-12-31 23:59:59"],
    "json": ['{"a": [1, "x\\"y"]}', "null", "1", " [] "],
    "jsonb": ['{"b": 1.50, "a": [true, "x\\"y"]}', "null", "1", '""', "[" + "1," * 400 + "1]"],
    "text": ["null", "NULL", "Null ", "nulls",
             *strings(random.Random(1), 40, 'a"\\{}, \t\n\v\f\ré')],
}


def element(rng, text):
    """The text in quotes, or without them where that means the same."""
    plain = text and text == text.strip() and text.lower() != "null"
    if not plain or set(text) & set('{},"\\\t\n\v\f\r') or rng.random() < 0.1:
        text = '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return rng.choice(["{}"] * 8 + [" {}", "{}  "]).format(text)


def arrays(texts, count=150):
    """Sizes lie around the limits of a short header and of a word of the null bitmap."""
    rng = random.Random(1)
    for _ in range(count):
        nulls = rng.choice([0, 0, 0.1, 0.9])
        size = rng.choice([rng.randrange(9), rng.randrange(30), rng.randrange(62, 67)])
        yield "{" + ",".join(rng.choice(["NULL", "null"]) if rng.random() < nulls else
                             element(rng, rng.choice(texts)) for _ in range(size)) + "}"


@pytest.mark.parametrize("type_name", [
    *(name for name in GENERATORS if "(" not in name and name not in ELEMENTS),
    "numeric(15,2)", "varchar(5)", "char(33)", *ELEMENTS])
def test_usual_arrays_take_the_fast_paths(db, type_name):
    texts = ELEMENTS.get(type_name) or [t for t in usual_texts(type_name) if len(t) < 80]
    if type_name == "jsonb":
        both_ways(db, "jsonb[]", [*arrays(texts[:-1]), "{" + f'"{texts[-1]}"' + "}"])
    else:
        both_ways(db, f"{type_name}[]", [text for text in arrays(texts) if len(text) < 900])


@pytest.mark.parametrize("type_name", ["int8[]", "text[]"])
def test_plain_storage_keeps_long_headers(db, type_name):
    create_table(db, type_name)
    db.execute("ALTER TABLE t ALTER v SET STORAGE plain")
    assert load(db, list(arrays(["1", "22"]))).slow_values == 0


@pytest.mark.parametrize("type_name, array_nulls", [
    ("text", "on"), ("text", "off"), ("int2", "on")])
def test_spoilt_arrays(db, type_name, array_nulls):
    create_table(db, f"{type_name}[]")
    db.set("array_nulls", array_nulls)
    texts = ["{}", "{1}", '{1,"2",NULL}', '{"\\1", 22 ,"3"}', "{{1},{2}}", "[0:1]={1,2}"]
    pieces = [*'{},"\\ \t\v1', "NULL", '""', "1234567890123456"]
    agree_on(db, f"{type_name}[]", mutations(random.Random(1), texts, pieces, 4000))


def test_other_shapes_are_left_to_the_server(db):
    texts = ["{{1,2},{3,4}}", "[0:1]={1,2}", "[2:2]={NULL}"]
    fill(db, "int[]", texts)
    assert slow_values(db) == load(db, texts).slow_values == 3


@pytest.mark.parametrize("type_name, text", [
    ("int2vector", "1 2"), ("oidvector", "1 2"), ("box[]", "{(1,1),(0,0);(2,2),(0,0)}"),
    ("money[]", "{1}"), ("checked[]", "{1}"), ("list[]", '{"{1}"}')])
def test_other_types_are_left_to_the_server(db, type_name, text):
    db.execute("CREATE DOMAIN checked AS int CHECK (VALUE > 0); CREATE DOMAIN list AS int[]")
    fill(db, type_name, [text])
    assert load(db, [text]).slow_values == 1
    assert slow_values(db) == (type_name != "checked[]")


@pytest.mark.parametrize("type_name", ["short[]", "shorts"])
def test_domains_keep_their_limits(db, type_name):
    db.execute("CREATE DOMAIN short AS varchar(2); CREATE DOMAIN shorts AS varchar(2)[]")
    both_ways(db, type_name, ['{a,"bc  ",NULL}'])
    assert compare(db, ["{a,bcd}"]).error.sqlstate == "22001"


@pytest.mark.parametrize("type_name, one, count", [
    ("int8", "1", 200000), ("char(1000)", "a", 3000), ("text", '"\\""', 100000),
    ("jsonb", '"[1,1,1,1,1,1,1,1]"', 5000), ("float8", "NULL", 100000)])
def test_arrays_that_outgrow_their_room(db, type_name, one, count):
    create_table(db, f"{type_name}[]")
    data = csv_rows(["{" + ",".join([one] * n) + "}" for n in (1, count, 2, count // 2)])
    outcome = db.compare_from("t", data, "csv", query="SELECT md5(v::text) FROM t ORDER BY id")
    assert (outcome.count, outcome.report.slow_values) == (4, 0)
    db.copy_from("t", data, "FORMAT csv")
    assert slow_values(db) == 0


def test_arrays_on_helper_threads(db):
    db.execute("CREATE TYPE mood AS ENUM ('1', '22'); CREATE TABLE t (a int8[], b mood[])")
    texts = [quoted(text) for text in arrays(["1", "22"], 300)] * 40
    data = "".join(f"{text},{text}\n" for text in texts).encode()
    query = "SELECT t::text FROM t ORDER BY a, b"
    expected = db.load("t", data, "FORMAT csv", query=query)
    assert db.load("t", data, "FORMAT simd_csv, parallel 2", via="file", query=query) == expected
    assert db.last_copy().slow_values == 0

    db.copy_from("t", data, "FORMAT csv")
    expected = db.copy_to("t", "FORMAT csv", via="file")
    assert db.copy_to("t", "FORMAT simd_csv, parallel 2", via="file") == expected
    assert db.last_copy().slow_values == 0


@pytest.mark.large
@pytest.mark.once
def test_array_beyond_the_servers_limit(db):
    create_table(db, "char(1000)[]")
    assert compare(db, ["{" + "a," * 1100000 + "a}"]).error.sqlstate == "54000"


def test_number_and_date_options_do_not_reach_elements(db):
    db.execute("CREATE TABLE t (n numeric[], d date[], i int[])")
    options = "FORMAT simd_csv, DELIMITER ';', decimal_separator ',', date_format 'DD.MM.YYYY'"
    outcome = db.load("t", b"{1.5,2};{2024-01-02};{1}\n", options)
    assert outcome.rows == [('("{1.5,2}",{2024-01-02},{1})',)]
    assert db.last_copy().slow_values == 0
    assert db.load("t", b"{};{};{1.0}\n", "FORMAT simd_csv, DELIMITER ';'").error


def test_array_nulls_changed_by_a_trigger(db):
    create_table(db, "text[]")
    db.execute("""
        CREATE FUNCTION flip() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN PERFORM set_config('array_nulls', (NEW.id % 2 = 1)::text, true); RETURN NEW; END $$;
        CREATE TRIGGER flip BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION flip()""")
    outcome = db.compare_from("t", csv_rows(["{NULL}"] * 4), "csv", query="SELECT v[1] FROM t")
    assert outcome.rows == [(None,), ("NULL",), (None,), ("NULL",)]


@pytest.mark.large
def test_arrays_that_together_outgrow_a_row(db):
    """Each is within the limits, and takes four times as much room as its text."""
    db.execute("CREATE TABLE t ({})".format(", ".join(f"c{i} int8[]" for i in range(9))))
    data = b"\t".join([b"{" + b"0," * (2 ** 24 - 2) + b"0}"] * 9) + b"\n"
    outcome = db.compare_from("t", data, "text", "", via="file", query="SELECT count(*) FROM t")
    assert outcome.error and outcome.report.slow_values > 0
