"""What the tests of on_conflict share."""

import re

from .session import literal
from .tables import amcheck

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


def upsert(rows, columns="a, b", key="(a)", sets="b"):
    """The INSERT that on_conflict update stands for.  No key may be repeated."""
    names = sets.split(", ")
    old, new = (", ".join(f"{side}.{name}" for name in names) for side in ("t", "excluded"))
    return (f"INSERT INTO t ({columns}) {values(rows)} ON CONFLICT {key} DO UPDATE"
            f" SET ({sets}) = ROW({new}) WHERE ROW({old})::text <> ROW({new})::text")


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
