"""Plain loads and exports of server-side files, on one core."""

from dataclasses import replace
from itertools import product

from ..contenders import COPIES, Contender, Copy
from ..data import DIRECTIONS, FORMATS, WORKLOADS, Data, File
from ..model import Figure, Suite, milliseconds, ratio
from ..peers import Pgbench

KERNELS = ("avx512", "avx2", "sse2", "neon", "portable")


def pair(direction: str, file: File) -> dict[str, Contender]:
    return {"built-in": COPIES[direction](file), "simdcopy": COPIES[direction](file, simd=True)}


def pair_figures(key: str) -> dict[str, Figure]:
    return {"built-in, ms": milliseconds(key, "built-in"),
            "simdcopy, ms": milliseconds(key, "simdcopy"), "speed-up": ratio(key)}


def with_threads(built_in: Copy, simdcopy: Copy) -> dict[str, Contender]:
    options = ", ".join(filter(None, [simdcopy.options, "parallel 2"]))
    return {"built-in": built_in, "simdcopy": simdcopy,
            "two threads": replace(simdcopy, options=options, cores=2)}


def threaded_figures(key: str) -> dict[str, Figure]:
    return {**pair_figures(key), "with `parallel 2`": ratio(key, under="two threads")}


def headline_figure(workload: str, format: str, direction: str) -> Figure:
    return ratio(f"headline/{workload}/{direction}", f"built-in {format}", f"simdcopy {format}")


def headline() -> Suite:
    suite = Suite("headline", runs=5)
    tables = {direction: suite.table(f"COPY {direction.upper()}") for direction in DIRECTIONS}
    for workload, direction in product(WORKLOADS, DIRECTIONS):
        contenders = {f"{name} {format}": contender for format in FORMATS for name, contender
                      in pair(direction, File(Data(workload), format)).items()}
        contenders["binary"] = COPIES[direction](File(Data(workload), "binary"))
        key = suite.experiment(workload, direction, contenders)
        for format in FORMATS:
            tables[direction].rows[f"{workload}, {format}"] = {
                "built-in, ms": milliseconds(key, f"built-in {format}"),
                "simdcopy, ms": milliseconds(key, f"simdcopy {format}"),
                "speed-up": headline_figure(workload, format, direction),
                "built-in binary's speed-up": ratio(key, f"built-in {format}", "binary"),
            }
    return suite


def beneath() -> Suite:
    """The session loads simdcopy later, so the other library's hook gets each statement first."""
    suite = Suite("beneath", runs=5, settings={"shared_preload_libraries": "pg_stat_statements"})
    table = suite.table("With pg_stat_statements preloaded, csv")
    for workload, direction in product(("orders", "events"), DIRECTIONS):
        key = suite.experiment(workload, direction, pair(direction, File(Data(workload))))
        table.rows[f"{workload}, {direction.upper()}"] = pair_figures(key)
    return suite


def pglz() -> Suite:
    suite = Suite("pglz")
    table = suite.table("Speed-up with pglz TOAST")
    cases = (("wide", "csv"), ("wide", "text"), ("wide_quotes", "csv"), ("wide_escapes", "text"))
    for (workload, format), direction in product(cases, DIRECTIONS):
        # The concatenation makes a new value, which is then compressed afresh.
        data = Data(workload, "SELECT id, filler || '' FROM {} WHERE id % 2 = 0", toast="pglz")
        key = suite.experiment(workload, direction, pair(direction, File(data, format)), [format])
        table.put(f"{workload}, {format}", direction.upper(), ratio(key))
    return suite


def kernels() -> Suite:
    suite = Suite("kernels")
    for direction in DIRECTIONS:
        table = suite.table(f"Speed-up of COPY {direction.upper()} by kernel")
        for workload, format in product(WORKLOADS, FORMATS):
            copy, file = COPIES[direction], File(Data(workload).part(4), format)
            key = suite.experiment(workload, direction, {
                "built-in": copy(file),
                **{kernel: copy(file, simd=True, kernel=kernel) for kernel in KERNELS}}, [format])
            for kernel in KERNELS:
                table.put(f"{workload}, {format}", kernel, ratio(key, under=kernel))
    return suite


def specials() -> Suite:
    suite = Suite("specials")
    table = suite.table("Speed-up by share of special characters", "special characters")
    patterns = {"none": "AAA", "a third": "A*A", "two thirds": "*A*"}
    for (share, pattern), direction, format in product(patterns.items(), DIRECTIONS, FORMATS):
        unit = pattern.replace("*", '"' if format == "csv" else "\\")
        data = Data("wide", f"SELECT id, repeat('{unit}', 1365) FROM {{}} WHERE id % 2 = 0")
        key = suite.experiment("wide", direction, pair(direction, File(data, format)),
                               [format, share])
        table.put(share, f"{direction.upper()}, {format}", ratio(key))
    return suite


def bystanders() -> Suite:
    suite = Suite("bystanders", runs=7)
    table = suite.table("Time with the library loaded over time without", "statement")
    for direction, format in product(DIRECTIONS, (*FORMATS, "binary")):
        copy, file = COPIES[direction], File(Data("orders").part(4), format)
        key = suite.experiment("orders", direction,
                               {"without": copy(file), "with": copy(file, library=True)}, [format])
        table.put(f"COPY {direction.upper()}, {format}", "ratio", ratio(key, "with", "without"))
    for script, transactions in (("tpcb-like", 2000), ("select-only", 15000)):
        key = suite.experiment("pgbench", script, {
            "without": Pgbench(script, transactions, library=False),
            "with": Pgbench(script, transactions, library=True)})
        table.put(f"pgbench, {script}", "ratio", ratio(key, "with", "without"))
    return suite
