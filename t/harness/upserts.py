"""What the tests of on_conflict share."""

import random
import re
from types import MethodType

from .session import literal
from .tables import amcheck, in_background, lines, wait_until_blocked

NOTHING = "FORMAT simd_csv, on_conflict nothing"
UPDATE = "FORMAT simd_csv, on_conflict update"
T = "CREATE TABLE t (a int PRIMARY KEY, b text);"
PLAIN = "CREATE TABLE t (a int, b text);"
PARTITIONED = """CREATE TABLE t (a int, b text) PARTITION BY RANGE (a);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (20);
    CREATE TABLE rest (b text, a int); ALTER TABLE t ATTACH PARTITION rest DEFAULT;"""


def values(rows):
    return "VALUES " + ", ".join(
        "(" + ", ".join("NULL" if v is None else literal(v) for v in row) + ")" for row in rows)


def upsert(rows, columns="a, b", key="(a)", sets="b", where="true"):
    """The INSERT that on_conflict update stands for.  No key may be repeated."""
    names = sets.split(", ")
    old, new = (", ".join(f"{side}.{name}" for name in names) for side in ("t", "excluded"))
    return (f"INSERT INTO t ({columns}) {values(rows)} ON CONFLICT {key} DO UPDATE"
            f" SET ({sets}) = ROW({new}) WHERE ROW({old})::text <> ROW({new})::text"
            f" AND ({where})")


def one_by_one(db, statements):
    """Run INSERTs in a transaction.  Return the rows that they count, and those that fail.

    The latter are (line, sqlstate), and leave no trace.
    """
    db.execute("""CREATE OR REPLACE FUNCTION one_by_one(statements text[], OUT count int,
                                                        OUT failures text[]) AS $$
        DECLARE changed int;
        BEGIN
            count := 0; failures := '{}';
            FOR line IN 1..cardinality(statements) LOOP
                BEGIN
                    EXECUTE statements[line];
                    GET DIAGNOSTICS changed = ROW_COUNT;
                    count := count + changed;
                EXCEPTION WHEN integrity_constraint_violation OR data_exception THEN
                    failures := failures || (line || ' ' || sqlstate);
                END;
            END LOOP;
        END $$ LANGUAGE plpgsql""")
    count, failures = db.rows("SELECT * FROM one_by_one(%s)", (list(statements),))[0]
    return count, [(int(line), sqlstate) for line, sqlstate in map(str.split, failures)]


def last_of_each(rows, key=lambda row: row[0]):
    """Drop the rows whose key comes again.  A key of None is like no other."""
    last = {key(row): i for i, row in enumerate(rows)}
    return [row for i, row in enumerate(rows) if key(row) is None or last[key(row)] == i]


def counts(db):
    report = db.last_copy()
    return {"rows": report.rows, "updated": report.updated, "skipped": report.skipped,
            "rejected": report.rejected}


def versions(db):
    return db.rows("SELECT tableoid, ctid::text, xmin::text FROM t ORDER BY 1, 2")


def traced(db, target, data, options, **how):
    """copy_from(), with the figures of the load's DEBUG1 message on conflicts as .trace.

    Of the notices, only those of triggers are kept.
    """
    db.set("client_min_messages", "debug1")
    outcome = db.copy_from(target, data, options, **how)
    if not outcome.error:
        db.set("client_min_messages", "notice")
    outcome.trace = {name: int(number) for notice in outcome.notices
                     if notice.message == "simdcopy resolved conflicts"
                     for name, number in re.findall(r"(\w+): (\d+)", notice.detail)}
    outcome.notices = [n for n in outcome.notices if "RAISE" in (n.context or "")]
    return outcome


def rolled_back(db, action):
    """The Outcome of action(), with the rows that it left in t, which must be sound.

    Notices lose their context, in which only a COPY names a line.
    """
    with db.conn.transaction(force_rollback=True):
        outcome = action()
        if not outcome.error:
            db.execute("SET CONSTRAINTS ALL IMMEDIATE")
            amcheck(db)
            outcome.rows = db.rows("SELECT tableoid::regclass::text, (t.*)::text FROM t ORDER BY 2")
    outcome.notices = [notice.message for notice in outcome.notices]
    return outcome


LONG = random.Random(0).randbytes(3000).hex()
RACE = ("CREATE TABLE p (b text PRIMARY KEY); INSERT INTO p VALUES ('mine'), ('theirs');"
        "CREATE TABLE t (a int PRIMARY KEY, b text REFERENCES p, c text); CREATE INDEX ON t (b);"
        "CREATE TABLE r (line bigint PRIMARY KEY, column_name text, sqlstate text, message text,"
        " raw bytea)")


def lose_the_race(db, other, options):
    """In the tables of RACE, another session inserts key 150 after the load has looked for it.

    A lock on a parent row stalls the load, which has to know if it has orphans.
    """
    other.execute("BEGIN; SELECT FROM p WHERE b = 'mine' FOR UPDATE")
    data = lines((i, "mine", LONG if i % 50 == 0 else "short") for i in range(300))
    load = in_background(MethodType(traced, db), "t", data, options + ", rejects_table r")
    wait_until_blocked(other, db)
    other.execute("INSERT INTO t VALUES (150, 'theirs'); COMMIT")
    return load.result()
