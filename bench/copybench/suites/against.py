"""This build beside the commit that --against names, each on a cluster of its own."""

from dataclasses import replace
from itertools import product

from ..contenders import COPIES, Contender, Earlier
from ..data import DIRECTIONS, WORKLOADS, Data, File
from ..model import Suite, microseconds_each, milliseconds, ratio
from .live import SMALL_LOADS, small_loads


def builds(contender: Contender) -> dict[str, Contender]:
    return {"earlier": Earlier(contender), "simdcopy": contender}


def against() -> Suite:
    suite = Suite("against", runs=7)
    table = suite.table("simd_csv, this build beside the earlier one")
    for workload, direction in product(WORKLOADS, DIRECTIONS):
        key = suite.experiment(workload, direction,
                               builds(COPIES[direction](File(Data(workload)), simd=True)))
        table.rows[f"{workload}, {direction.upper()}"] = {
            "earlier, ms": milliseconds(key, "earlier"), "now, ms": milliseconds(key, "simdcopy"),
            "speed-up": ratio(key, "earlier")}

    table = suite.table("Small loads of sales, this build beside the earlier one", "case")
    for shape, lines in product(("no_index", "everything"), SMALL_LOADS):
        key = suite.experiment("sales", "from",
                               builds(replace(small_loads(shape, lines), simd=True)),
                               [shape, f"rows_{lines}"])
        table.rows[f"{shape}, {lines} rows"] = {
            "earlier, µs": microseconds_each(key, "earlier"),
            "now, µs": microseconds_each(key, "simdcopy"), "speed-up": ratio(key, "earlier")}
    return suite
