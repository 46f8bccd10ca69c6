"""Other kinds of table, larger loads, and another database."""

from datetime import date, timedelta

from ..contenders import Load
from ..data import KEYED_ORDERS, Data, File, Target
from ..model import Figure, Suite, milliseconds, ratio
from ..peers import DuckDB
from .formats import pair

BASE_ROWS = "(TABLE {0} LIMIT (SELECT count(*) / 5 FROM {0}))"


def orders(copies: int) -> Data:
    """A fifth of the workload, so many times over, with keys that stay unique and ascending."""
    return Data("orders", (
        "SELECT order_id + n * 1000000000::int8, part, supplier, line, quantity, price, discount,"
        " tax, returned, status, shipped, promised, received, handling, carrier, note"
        f" FROM generate_series(1, {copies}) n, LATERAL (SELECT *, n AS _ FROM {BASE_ROWS} o"
        " OFFSET 0) each_copy"))


def partitioned() -> Target:
    """Twelve ranges of the shipping date, which is random, so neighbouring rows part ways."""
    edges = [date(1992, 1, 1) + timedelta(days=209 * n) for n in range(13)]
    return Target("CREATE TABLE target (LIKE {}) PARTITION BY RANGE (shipped);" + "".join(
        f"CREATE UNLOGGED TABLE part{n} PARTITION OF target"
        f" FOR VALUES FROM ('{edges[n]}') TO ('{edges[n + 1]}');" for n in range(12)))


def growth_figures(key: str) -> dict[str, Figure]:
    return {
        "rows": Figure(key, lambda each: each["simdcopy"]["rows"], digits=0, spread=False),
        "speed-up": ratio(key),
        "ns per row": Figure(
            key, lambda each: each["simdcopy"]["seconds"] / each["simdcopy"]["rows"] * 1e9, 0),
        "peak private MB": Figure(key, lambda each: each["simdcopy"]["megabytes"], digits=1,
                                  spread=False),
        "built-in's MB": Figure(key, lambda each: each["built-in"]["megabytes"], 1, spread=False),
    }


def tables() -> Suite:
    suite = Suite("tables")
    table = suite.table("Loading csv", "table")
    for name, target in (
            ("orders, logged", Target("CREATE TABLE target (LIKE {})", logged=True)),
            ("orders, primary key", KEYED_ORDERS),
            ("orders, 12 partitions", partitioned())):
        for copies in (1, 10):
            file = File(orders(copies))
            row = name if copies == 1 else f"{name}, ×{copies}"
            key = suite.experiment(file.data.workload, "from", {
                "built-in": Load(file, target=target),
                "simdcopy": Load(file, simd=True, target=target)}, [row])
            table.rows[row] = growth_figures(key)
    return suite


def duckdb() -> Suite:
    suite = Suite("duckdb")
    table = suite.table("Loading csv on one thread")
    for workload in ("ints", "orders", "events", "prose"):
        file = File(Data(workload))
        contenders = pair("from", file)
        contenders["DuckDB"] = DuckDB(file)
        key = suite.experiment(workload, "from", contenders)
        table.rows[workload] = {**{f"{name}, ms": milliseconds(key, name) for name in contenders},
                                "simdcopy's speed-up over DuckDB": ratio(key, "DuckDB")}
    return suite
