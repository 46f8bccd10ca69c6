"""A table with a GIN, a GiST and a hash index, and an exact check of each."""

from .indexes import csv
from .tables import extension

KINDS_TABLE = """
CREATE TABLE t (id int CONSTRAINT key PRIMARY KEY, tags int[], at point, code int);
CREATE INDEX gin ON t USING gin (tags);
CREATE INDEX gist ON t USING gist (at);
CREATE INDEX hash ON t USING hash (code);
"""

# A few tags are common enough for posting trees, and the rest are not.
VALUES = """n, ARRAY[n % 2, 10 + n % 7, 100 + abs(hashint4(n) % 150)],
            point(hashint4(n) % 100000, hashint4(-n) % 100000), hashint4(n) % 20000"""

# For each index: a query that has to use it, and one that gives the same without it.
CHECKS = {
    "gin": ("""SELECT tag, found.* FROM (SELECT DISTINCT unnest(tags) tag FROM t) every,
               LATERAL (SELECT count(*), sum(id) FROM t WHERE tags @> ARRAY[tag]) found""",
            "SELECT tag, count(*), sum(id) FROM t, unnest(tags) tag GROUP BY tag"),
    "gist": ("""SELECT (SELECT count(*) FROM t WHERE at ~= sought.at) n, count(*)
                FROM t sought GROUP BY n""",
             """SELECT n, sum(n) FROM (SELECT count(*) n FROM t GROUP BY at[0], at[1]) x
                GROUP BY n"""),
    "hash": ("""SELECT (SELECT count(*) FROM t WHERE code = sought.code) n, count(*)
                FROM t sought GROUP BY n""",
             "SELECT n, sum(n) FROM (SELECT count(*) n FROM t GROUP BY code) x GROUP BY n"),
}


def kinds_rows(db, first, last):
    return csv(db, f"SELECT {VALUES} FROM generate_series({first}, {last}) n")


def check_gin_structure(db):
    """amcheck knows GIN from 18 on, and no other of these kinds."""
    if db.conn.info.server_version >= 180000:
        if not db.value("SELECT pg_is_in_recovery()"):
            extension(db, "amcheck")
        db.execute("SELECT gin_index_check(c.oid) FROM pg_class c JOIN pg_am am ON am.oid = relam"
                   " WHERE amname = 'gin' AND relkind = 'i'"
                   " AND relnamespace = current_schema()::regnamespace")


def verify_kinds(db, indexes=CHECKS):
    """Every row of KINDS_TABLE is found through each index, once, and nothing else is."""
    with db.conn.transaction():
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;"
                   "SET LOCAL enable_seqscan = off")

        # Beside VACUUM, the server's index-only scans of GiST can return dead rows.
        db.execute("SET LOCAL enable_indexonlyscan = off")
        for index in indexes:
            by_index, by_heap = CHECKS[index]

            # A bitmap would hide an entry that is there twice.
            db.execute(f"SET LOCAL enable_bitmapscan = {index == 'gin'}")
            assert f" {index} " in str(db.rows(f"EXPLAIN {by_index}"))
            assert sorted(db.rows(by_index)) == sorted(db.rows(by_heap)), index
