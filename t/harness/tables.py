"""What the tests of COPY FROM against tables share."""

import dataclasses
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from .session import wait_for

# The sanitizers and Valgrind do, so a process's size says nothing under them.
KEEPS_FREED_MEMORY = bool(os.environ.get("SIMDCOPY_CHECKER"))

# Trigger functions that tell all they can see, so that comparing notices compares that.
TRIGGERS = """
CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE seen bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM %s', TG_RELID::regclass) INTO seen;
    RAISE NOTICE '% % % %: %, after % rows', TG_NAME, TG_WHEN, TG_LEVEL, TG_TABLE_NAME, NEW, seen;
    RETURN NEW;
END $$;
CREATE FUNCTION tell_new() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '%: %', TG_NAME, (SELECT array_agg(n::text) FROM new_rows n);
    RETURN NULL;
END $$;
-- A function with a setting of its own is never watched, so before a row this one ends batches.
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql SET jit = off AS 'BEGIN RETURN NEW; END';
"""


def trigger(when, function, table="t", each="ROW", clauses=""):
    name = f"{when}_{each}_{function}".replace(" ", "_")
    return (f"CREATE TRIGGER {name} {when} INSERT ON {table} {clauses}"
            f" FOR EACH {each} EXECUTE FUNCTION {function}();")


BEFORE = trigger("BEFORE", "pass")

# Runs a test through our insert loop, and through core's: "force" is the set-up that decides it.
both_loops = pytest.mark.parametrize("force, method", [("", "batch"), (BEFORE, "core")],
                                     ids=["batch", "core"])


def function(name, body, returns="trigger", arguments="", traits=""):
    return (f"CREATE FUNCTION {name}({arguments}) RETURNS {returns} LANGUAGE plpgsql {traits}"
            f" AS $f$ BEGIN {body} END $f$;")


def lines(rows):
    """CSV for rows whose values need no quotes."""
    return "".join(",".join("" if v is None else str(v) for v in row) + "\n"
                   for row in rows).encode()


def pairs(count, start=1):
    """CSV for (a int, b text)."""
    return lines((i, f"v{i}") for i in range(start, start + count))


def contents(db):
    """Every table of the current schema: its rows, and where they lie."""
    names = db.rows("SELECT relname FROM pg_class WHERE relkind = 'r'"
                    " AND relnamespace = current_schema()::regnamespace")
    if not names:
        return []
    return db.rows(" UNION ALL ".join(
        f"""SELECT '{name}', ctid::text, (_r.*)::text FROM ONLY "{name}" _r"""
        for name, in sorted(names)))


def ways(data):
    """Settings for batches of the usual size, for many small ones, and for those on threads."""
    small = max(4, len(data) // 30)
    return [{"simdcopy.debug_chunk_size": size, "simdcopy.parallel": threads}
            for size, threads in ((0, 1), (small, 1), (small, 3))]


def trial(db, setup, target, data, options, *, settings=None, look=contents, **how):
    """Make tables, load one, look at the result, and roll it all back."""
    with db.conn.transaction(force_rollback=True):
        local = "".join(f"SET LOCAL {k} = {v};" for k, v in (settings or {}).items())
        db.execute(local + setup)
        outcome = db.copy_from(target, data, options, **how)
        if not outcome.error:
            outcome.rows = look(db)
    outcome.report = db.last_copy()
    return outcome


def agree(db, setup, data, method, options="", *, target="t", format="csv", error=None,
          ours="", any_order=False, **how):
    """Assert that simdcopy, by that insert method and in all ways(), does what core does.

    error is the SQLSTATE that both must raise; ours are options for simdcopy alone.  any_order lets
    notices come in another order, as those of partitions do when rows are flushed elsewhere.
    """
    rest = f", {options}" if options else ""
    expected = trial(db, setup, target, data, f"FORMAT {format}{rest}", **how)
    assert (expected.error and expected.error.sqlstate) == error, expected.error

    rest += f", {ours}" if ours else ""
    for settings in ways(data):
        actual = trial(db, setup, target, data, f"FORMAT simd_{format}{rest}",
                       settings=settings, **how)
        if actual.error and expected.error and not expected.error.hint:
            actual.error = actual.error._replace(hint=None)
        actual.notices = [n for n in actual.notices if "nothing but delimiters" not in n.message]
        if any_order:
            actual.notices.sort()
            expected.notices.sort()
        for part in dataclasses.fields(actual):
            if part.compare:
                assert getattr(actual, part.name) == getattr(expected, part.name), settings
        assert (actual.report.handled, actual.report.insert_method) == (True, method)
        if not error and data.count(b"\n") >= 30:
            assert actual.report.threads == settings["simdcopy.parallel"]
    return actual


def extension(db, name):
    db.execute(f"CREATE EXTENSION IF NOT EXISTS {name} SCHEMA public")


def amcheck(db):
    """Verify the heaps and B-trees of the current schema."""
    extension(db, "amcheck")
    mine = "relnamespace = current_schema()::regnamespace"
    assert db.rows(f"SELECT v.* FROM (SELECT oid FROM pg_class WHERE relkind = 'r' AND {mine}"
                   " OFFSET 0) c, verify_heapam(c.oid, check_toast => true) v") == []
    db.execute("SELECT bt_index_check(oid, true) FROM pg_class WHERE relkind = 'i'"
               f" AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree') AND {mine}")


def in_background(method, *arguments, **keywords):
    """A Future for a call of a Session's method on a thread of its own."""
    session, pool = method.__self__, ThreadPoolExecutor(1)
    future, close = pool.submit(method, *arguments, **keywords), session.close

    def end_and_close():
        """After a failed test the thread may still be inside libpq."""
        if not future.done():
            session.cluster.psql(f"SELECT pg_terminate_backend({session.pid})")
        pool.shutdown()
        close()

    session.close = end_and_close
    return future


def wait_until_blocked(observer, session):
    wait_for(lambda: observer.value("SELECT pg_blocking_pids(%s) <> '{}'", (session.pid,)))


def private_kb(session, peak=False):
    """A backend's private memory now, or the most address space that it ever had."""
    wanted = "VmPeak:" if peak else "RssAnon:"
    with open(f"/proc/{session.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(wanted))
