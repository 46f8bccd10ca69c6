"""simd_binary beside built-in binary COPY, which is what many drivers send."""

from dataclasses import replace

from ..contenders import Load
from ..data import DIRECTIONS, Data, File
from ..model import Suite
from .formats import pair, pair_figures
from .live import DEFAULTS, plain

ORDERS = File(Data("orders"), "binary")


def binary() -> Suite:
    suite = Suite("binary", runs=5)
    table = suite.table("The binary format, with orders", "direction")
    for direction in DIRECTIONS:
        key = suite.experiment("orders", direction, pair(direction, ORDERS))
        table.rows[f"COPY {direction.upper()}"] = pair_figures(key)
    return suite


def binary_live() -> Suite:
    suite = Suite("binary_live", settings=DEFAULTS)
    table = suite.table("Loading sales into a logged table, in the binary format", "case")
    for shape in ("rising_key", "everything"):
        loads: list[Load] = [replace(load, file=replace(load.file, format="binary"))
                             for load in plain(shape)]
        key = suite.experiment("sales", "from", dict(zip(("built-in", "simdcopy"), loads)), [shape])
        table.rows[shape] = pair_figures(key)
    return suite
