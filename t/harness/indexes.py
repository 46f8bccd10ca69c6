"""What the tests of batched index insertion share."""

import re
from collections import Counter

from .tables import extension, in_background, wait_until_blocked

BTREES = """
SELECT i.indexrelid::regclass::text, i.indrelid::regclass::text,
       coalesce(pg_get_expr(i.indpred, i.indrelid), 'true')
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am am ON am.oid = c.relam
WHERE c.relkind = 'i' AND am.amname = 'btree' AND i.indisvalid
  AND c.relnamespace IN (current_schema()::regnamespace, pg_my_temp_schema())
"""

# Every heap TID on the leaves.  Only the rightmost page lacks a high key.
LEAF_TIDS = """
SELECT unnest(coalesce(item.tids, ARRAY[item.htid]))
FROM generate_series(1, pg_relation_size(%(index)s::text) / 8192 - 1) n,
     get_raw_page(%(index)s::text, n::int) raw,
     LATERAL (SELECT (bt_page_stats(%(index)s::text, n::int)).*
              WHERE (page_header(raw)).upper > 0 OFFSET 0) page,
     LATERAL (SELECT (bt_page_items(raw)).* WHERE page.type = 'l' OFFSET 0) item
WHERE page.btpo_next = 0 OR item.itemoffset > 1
"""


def counted(session, copy, *arguments, **keywords):
    """Run a COPY; its Outcome gains "batched", which has the counts of each batched index."""
    session.execute("SET client_min_messages = debug1")
    outcome = copy(*arguments, **keywords)
    if session.conn.info.transaction_status.name in ("IDLE", "INTRANS"):
        session.execute("RESET client_min_messages")
    outcome.batched = {}
    for notice in outcome.notices:
        if found := re.fullmatch('simdcopy batched the entries of index "(.*)"', notice.message):
            counts = Counter({k: int(v) for k, v in re.findall(r"(\w+): (\d+)", notice.detail)})
            counts["entries"] = counts["merged"] + counts["in_place"] + counts["by_core"]
            outcome.batched[found[1]] = counts
    return outcome


def load(db, data, options="", *, table="t"):
    """Load CSV that must be good, and return the counts of each batched index."""
    outcome = counted(db, db.copy_from, table, data, "FORMAT simd_csv" + options, via="file")
    assert not outcome.error
    return outcome.batched


def csv(db, query):
    return db.copy_to(f"({query})", "FORMAT csv", via="file").data


def verify(db, *, standby=False):
    """Put the B-trees of the current schema through all the checks that amcheck has."""
    if not standby:
        extension(db, "amcheck")
    unique = ", checkunique => true" if db.conn.info.server_version >= 170000 else ""
    check = ("bt_index_check(%s::regclass, heapallindexed => true" if standby else
             "bt_index_parent_check(%s::regclass, heapallindexed => true, rootdescend => true")
    indexes = db.rows(BTREES)
    assert indexes
    for index, _, _ in indexes:
        db.execute(f"SELECT {check}{unique})", (index,))


def verify_tids(db):
    """Each row has exactly one entry, which amcheck's Bloom filter cannot show.

    The tables must have no dead rows and no HOT chains.
    """
    extension(db, "pageinspect")
    for index, table, predicate in db.rows(BTREES):
        rows = f"SELECT ctid FROM {table} WHERE {predicate}".replace("%", "%%")
        assert db.rows(f"WITH a AS ({LEAF_TIDS}), b AS ({rows}) (TABLE a EXCEPT ALL TABLE b)"
                       " UNION ALL (TABLE b EXCEPT ALL TABLE a)", {"index": index}) == [], index


# Two unique indexes whose keys come in no order, and one with many duplicates.
LIVE_TABLE = """
CREATE TABLE t (a int CONSTRAINT ta UNIQUE, b text CONSTRAINT tb UNIQUE, c int);
CREATE INDEX tc ON t (c);
"""


def live_rows(db, first, last):
    """CSV for LIVE_TABLE.  Rows 1 to 100002 have each a from 1 to 100002 once."""
    return csv(db, "SELECT n * 7919 % 100003, md5(n::text), n % 97"
               f" FROM generate_series({first}::int8, {last}) n")


def held_load(db, loader, holder, data):
    """Start a load into LIVE_TABLE that stops half way through the entries of index ta.

    By then all its rows are in the heap, and the other indexes have none of them.  It waits for
    the holder's transaction, which has inserted the same key.  Returns a Future of its Outcome.
    """
    keys = sorted(int(line.split(b",")[0]) for line in data.splitlines())
    holder.execute(f"BEGIN; INSERT INTO t VALUES ({keys[len(keys) // 2]}, 'held')")
    sizes = "SELECT pg_relation_size('ta'), pg_relation_size('tb')"
    before, = db.rows(sizes)
    future = in_background(loader.copy_from, "t", data, "FORMAT simd_csv", via="file")
    wait_until_blocked(db, loader)
    after, = db.rows(sizes)
    assert after[0] > before[0] and after[1] == before[1], "the load is not in mid-batch"
    return future
