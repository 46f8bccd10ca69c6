"""Feeds that built-in COPY cannot load in one statement: values to mend, and many files."""

from ..contenders import Load, ManyFiles
from ..data import Data, File
from ..model import Suite
from .forgiving import select
from .formats import pair_figures

ORDERS = Data("orders")


def feeds() -> Suite:
    suite = Suite("feeds")
    table = suite.table("Loading orders", "feed")

    with_currency = File(ORDERS, query=select({"price": "'$' || price"}))
    key = suite.experiment("orders", "from", {
        "built-in": Load(File(ORDERS)),
        "simdcopy": Load(with_currency, True, "transform $x$price = ltrim(price, '$')$x$")},
        ["transform"])
    table.rows["one transformed column, beside built-in on a clean file"] = pair_figures(key)

    for lines in (50, 500):
        key = suite.experiment("orders", "from", {
            "built-in": ManyFiles(File(ORDERS), lines=lines),
            "simdcopy": ManyFiles(File(ORDERS), simd=True, lines=lines)}, [f"files_of_{lines}"])
        table.rows[f"files of {lines} rows, beside a COPY for each"] = pair_figures(key)
    return suite
