"""Logged tables that have rows, indexes and foreign keys, as live-workloads.sql shapes them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from ..contenders import LiveLoad, SmallLoads
from ..data import NEW_SALES, Data, File, Target, shaped
from ..model import Figure, Suite, microseconds_each, ratio
from .forgiving import every_100th_line
from .formats import threaded_figures, with_threads

SALES = Data("sales")
SHAPES = ("rising_key", "random_key", "text_index", "three_indexes", "foreign_keys",
          "distinct_keys", "everything", "first_load")

# The server's defaults, in place of what the other suites use.  Autovacuum and timed checkpoints
# stay off, since they would strike one contender and not the other.
DEFAULTS = {"fsync": "on", "bgwriter_lru_maxpages": 100, "checkpoint_flush_after": "256kB",
            "default_toast_compression": "pglz"}

# Of the upsert's rows, half are new, a quarter change a row, and a quarter repeat one as it is.
VALUES = ("ref", "customer", "product", "amount", "placed", "email", "note")
AFTER_UPSERT = (
    "SELECT id, ref, customer, product,"
    " (amount + (id <= workload.half() AND id % 4 = 0)::int)::numeric(10,2) AS amount,"
    " placed, email, note FROM {} WHERE id <= workload.half() * 3 / 2")
UPSERTED = f"{AFTER_UPSERT} AND (id > workload.half() OR id % 2 = 0)"


def row_of(table: str) -> str:
    return "(" + ", ".join(f"{table}.{name}" for name in VALUES) + ")"


# Like simdcopy, this leaves a row alone if nothing in it would change.
STAGED_UPSERT = (
    "CREATE TEMPORARY TABLE staging (LIKE workload.sales) ON COMMIT DROP; COPY staging {};"
    f"INSERT INTO target TABLE staging ON CONFLICT (id) DO UPDATE SET ({', '.join(VALUES)}) ="
    f" {row_of('excluded')} WHERE {row_of('target')} IS DISTINCT FROM {row_of('excluded')}")

# How many statements make one run, by the number of rows in each
SMALL_LOADS = {10: 500, 1000: 20}


def plain(shape: str) -> tuple[LiveLoad, LiveLoad]:
    file = File(SALES) if shape == "first_load" else File(SALES, query=NEW_SALES)
    built_in = LiveLoad(file, target=shaped(shape))
    return built_in, replace(built_in, simd=True)


def repeats() -> tuple[LiveLoad, LiveLoad]:
    """One row in a hundred comes twice.  Built-in COPY cannot load that, and gets a clean file."""
    built_in, simdcopy = plain("rising_key")
    file = replace(built_in.file, edit=every_100th_line(lambda line: line * 2))
    return built_in, replace(simdcopy, file=file, options="on_conflict nothing")


def upsert() -> tuple[LiveLoad, LiveLoad]:
    load = LiveLoad(File(SALES, query=UPSERTED), target=shaped("rising_key"), expected=AFTER_UPSERT)
    return (replace(load, recipe=STAGED_UPSERT),
            replace(load, simd=True, options="on_conflict update"))


def megabytes(key: str, contender: str, what: str) -> Figure:
    return Figure(key, lambda each: each[contender][what] / 1e6, digits=1, spread=False)


def compare(suite: Suite, caption: str, cases: Mapping[str, tuple[LiveLoad, LiveLoad]]) -> Suite:
    times = suite.table(caption, "case")
    sizes = suite.table("Megabytes of indexes after the load, and of WAL during it", "case")
    for case, (built_in, simdcopy) in cases.items():
        key = suite.experiment(built_in.file.data.workload, "from",
                               with_threads(built_in, simdcopy), [case])
        times.rows[case] = threaded_figures(key)
        for (label, what), name in product((("indexes", "index_bytes"), ("WAL", "wal_bytes")),
                                           ("built-in", "simdcopy")):
            sizes.put(case, f"{label}, {name}", megabytes(key, name, what))
    return suite


def published(load: LiveLoad) -> LiveLoad:
    return replace(load, target=replace(
        load.target, definition=f"{load.target.definition}; CREATE PUBLICATION p FOR TABLE target",
        undo=("DROP PUBLICATION p", *load.target.undo)))


def live() -> Suite:
    cases = {**{shape: plain(shape) for shape in SHAPES}, "repeats": repeats(), "upsert": upsert()}
    suite = compare(Suite("live", settings=DEFAULTS), "Loading sales into a logged table", cases)
    for case, (built_in, simdcopy) in cases.items():
        key = suite.experiment(
            "sales", "from", {"built-in": published(built_in), "simdcopy": published(simdcopy)},
            [case, "published"], settings={"wal_level": "logical"})
        suite.tables[0].put(case, "published", ratio(key))
    return suite


def uncached() -> Suite:
    """At scale 1, each of these indexes grows to more than twice the buffers."""
    return compare(Suite("uncached", settings={**DEFAULTS, "shared_buffers": "16MB"}),
                   "Loading sales with 16 MB of shared buffers",
                   {shape: plain(shape) for shape in ("random_key", "text_index")})


def small_loads(shape: str, lines: int) -> SmallLoads:
    """With neither a checkpoint nor a wait for the disk, which would hide the statement's cost."""
    last = f"workload.half() + {lines * SMALL_LOADS[lines]}"
    target = Target(shaped(shape).definition,
                    undo=("DELETE FROM target WHERE id > workload.half()", "VACUUM target"))
    return SmallLoads(File(SALES, query=f"{NEW_SALES} AND id <= {last}"), target=target,
                      expected=f"SELECT * FROM {{}} WHERE id <= {last}", lines=lines)


def small() -> Suite:
    suite = Suite("small", runs=7)
    table = suite.table("Small loads of sales, each in its own transaction", "case")
    for shape, lines in product(("no_index", "rising_key", "everything"), SMALL_LOADS):
        load = small_loads(shape, lines)
        key = suite.experiment("sales", "from", {
            "built-in": load, "simdcopy": replace(load, simd=True)}, [shape, f"rows_{lines}"])
        table.rows[f"{shape}, {lines} rows"] = {
            "built-in, µs": microseconds_each(key, "built-in"),
            "simdcopy, µs": microseconds_each(key, "simdcopy"), "speed-up": ratio(key)}
    return suite
