"""What the tests of foreign keys share: kinds of key, and a comparison with built-in COPY."""

import hashlib
import re
import threading
from typing import Callable, NamedTuple

from harness import wait_for
from harness.tables import in_background, trial

PARENT = ("CREATE TABLE p (id int PRIMARY KEY, note text);"
          "INSERT INTO p SELECT generate_series(1, 1000);")

LONG_ROWS = (b"0" * 100 + b",7\n") * 5000  # more than the buffers on the way can hold back

COUNTS = re.compile(r'foreign key "(.*)": keys looked up: (\d+), rounds: \d+, rows queued: (\d+)')


def checks(outcome):
    """For each key that was checked in sets, (keys looked up, rows left to core's queue).

    The load must have run with client_min_messages at debug1.
    """
    found = (COUNTS.fullmatch(notice.message) for notice in outcome.notices)
    return {match[1]: (int(match[2]), int(match[3])) for match in found if match}


def rows_of_t(db):
    return db.rows("SELECT t::text FROM t ORDER BY 1")


def same_as_core(db, setup, data, *, orphan=None, error=None, target="t", look=rows_of_t):
    """Assert that simdcopy does what core does, and return its checks().

    orphan is the line that must violate a key, which only simdcopy's error names; error is the
    SQLSTATE of an error that must be the same in every part.
    """
    setup += "; SET LOCAL client_min_messages = debug1"
    expected = trial(db, setup, target, data, "FORMAT csv", look=look)
    actual = trial(db, setup, target, data, "FORMAT simd_csv", look=look)
    assert actual.report.handled and actual.report.insert_method != "core"
    assert (expected.error and expected.error.sqlstate) == ("23503" if orphan else error)
    if orphan:
        expected.error = expected.error._replace(context=f"COPY t, line {orphan}")

    counts = checks(actual)
    for outcome in (expected, actual):
        outcome.notices = [note for note in outcome.notices if "PL/pgSQL" in (note.context or "")]
    assert actual == expected
    return counts


def paused_load(db, before, after, options, table="t"):
    """Start a load that stops between two pieces of data until the Event is set."""
    resume = threading.Event()

    def pieces():
        yield before
        while db.conn.pgconn.flush():
            pass
        assert resume.wait(60)
        yield after

    return in_background(db.copy_from, table, pieces(), options), resume


def wait_for_rows(other, db, count):
    wait_for(lambda: other.rows("SELECT FROM pg_stat_progress_copy"
                                f" WHERE pid = {db.pid} AND tuples_processed >= {count}"))


class Kind(NamedTuple):
    """Tables p and t (a, key columns), with a constraint f."""

    setup: str
    key: Callable  # for each of NUMBERS, the fields of a key that has a parent
    orphans: list


NUMBERS = range(-400, 400, 2)


def kind(parent, values, child, key, *orphans, index=None, layout="", before=""):
    """values are SQL for the parent's columns x, y, ... in the row of the number n."""
    def names(columns):
        return ", ".join(sorted(re.findall(r"\b[xy]\b", columns)))

    return Kind(f"""{before}; CREATE TABLE p ({parent}) {layout};
        INSERT INTO p SELECT {values} FROM generate_series(-400, 398, 2) n ORDER BY md5(n::text);
        CREATE UNIQUE INDEX ON p ({index or names(parent)});
        CREATE TABLE t (a int, {child},
            CONSTRAINT f FOREIGN KEY ({names(child)}) REFERENCES p ({names(parent)}))""",
                key, orphans)


def md5(n):
    return hashlib.md5(str(n).encode()).hexdigest()


def itself(n):
    return (n,)


def partitions(by, *bounds):
    return f"PARTITION BY {by};" + "".join(
        f"CREATE TABLE p{i} PARTITION OF p {bound};" for i, bound in enumerate(bounds))


NOISE = "".join(map(md5, range(70)))
HASHED = [f"FOR VALUES WITH (MODULUS 3, REMAINDER {i})" for i in range(3)]

KINDS = {
    "int2 to int8": kind("x int8", "n", "x int2", itself, (1,), (-401,), (400,)),
    "int8 to int2": kind("x int2", "n", "x int8", itself, (65538,), (2 ** 32 + 2,)),
    "int to numeric": kind("x numeric", "n * 1.00", "x int", itself, (1,)),
    "numeric": kind("x numeric", "n", "x numeric", lambda n: (f"{n}.0",), ("2.01",)),
    "float4 to float8": kind("x float8", "n", "x float4", itself, ("NaN",)),
    "date to timestamp": kind("x timestamp", "make_date(2000 + n, 1, 1)", "x date",
                              lambda n: (f"{2000 + n}-01-01",), ("2000-01-02",)),
    "uuid": kind("x uuid", "md5(n::text)::uuid", "x uuid", lambda n: (md5(n),), (md5(1),)),
    "varchar to text": kind("x text", "'customer number ' || n", "x varchar(30)",
                            lambda n: (f"customer number {n}",), ("customer number 2 ",), ('""',)),
    "char to text": kind("x text", "n", "x char(8)", itself, (1,)),
    "text to char": kind("x char(8)", "n", "x text", lambda n: (f"{n} ",), (1,)),
    "long text": kind("x text", "repeat('ab', 1500) || n", "x text",
                      lambda n: ("ab" * 1500 + str(n),), ("ab" * 1500,)),
    "text out of line": kind("x text", f"'{NOISE}' || n", "x text", lambda n: (f"{NOISE}{n}",),
                             (NOISE,)),
    "other collation": kind('x text COLLATE "C"', "n", 'x text COLLATE "POSIX"', itself, (1,)),
    "citext": kind("x citext", "'k' || n", "x citext", lambda n: (f"K{n}",), ("k1",),
                   before="CREATE EXTENSION IF NOT EXISTS citext SCHEMA public"),
    "domain": kind("x int8", "n", "x d", itself, (1,), before="CREATE DOMAIN d AS int"),
    "enum": kind("x e", "n::text::e", "x e", itself, (1,), before="CREATE TYPE e AS ENUM ('1', "
                 + ", ".join(f"'{n}'" for n in NUMBERS) + ")"),
    "array": kind("x int[]", "ARRAY[n]", "x int[]", lambda n: (f"{{{n}}}",), ("{}",)),
    "descending": kind("x int", "n", "x int", itself, (1,), index="x DESC NULLS LAST"),
    "composite": kind("x int8, y text", "n % 7, n", "x int, y text",
                      lambda n: (abs(n) % 7 * (-1 if n < 0 else 1), n), (3, 2), (2, 9)),
    "columns in other orders": kind("y int, x text", "n, -n", "y int8, x text",
                                    lambda n: (n, -n), (2, 2), index="y, x DESC"),
    "range partitions": kind(
        "x int8", "n", "x int", itself, (1,), (400,), (-500,),
        layout=partitions("RANGE (x)", "FOR VALUES FROM (-400) TO (0)",
                          "FOR VALUES FROM (0) TO (100)", "FOR VALUES FROM (100) TO (400)")),
    "list partitions": kind("x text", "n", "x varchar", itself, (1,), (3,),
                            layout=partitions("LIST (x)", "FOR VALUES IN ('0', '1', '2')",
                                              "FOR VALUES IN (NULL, '4')", "DEFAULT")),
    "hash partitions": kind("x int2", "n", "x int8", itself, (1,), (65538,),
                            layout=partitions("HASH (x)", *HASHED)),
    "partitions of partitions": kind(
        "x int, y numeric", "n, n + 1", "x int, y int", lambda n: (n, n + 1), (2, 2), (-2, -2),
        layout=partitions("RANGE (y, x)", "FOR VALUES FROM (0, 0) TO (MAXVALUE, MAXVALUE)",
                          "DEFAULT PARTITION BY HASH (x)")
        + "".join(f"CREATE TABLE q{i} (y numeric, x int);"
                  f"ALTER TABLE p1 ATTACH PARTITION q{i} {bound};"
                  for i, bound in enumerate(HASHED))),
}
