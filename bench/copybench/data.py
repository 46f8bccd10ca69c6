"""What is loaded and exported: the workloads, tables derived from them, and files of those."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from fractions import Fraction

from pgsandbox import ROOT, Cluster

WORKLOADS = ("wide", "wide_quotes", "wide_escapes", "narrow", "ints", "orders", "events", "prose",
             "tiny")
DOCUMENT_WORKLOADS = ("documents", "mixed", "articles")
TYPE_WORKLOADS = ("tsvectors", "ranges", "citexts", "halfvecs")
APP_WORKLOADS = ("app_sales", "app_documents", "posts", "places")

# In the order in which they run, since the first drops the schema
SCRIPTS = {"workloads.sql": WORKLOADS, "type-workloads.sql": TYPE_WORKLOADS,
           "live-workloads.sql": ("sales", *DOCUMENT_WORKLOADS), "app-workloads.sql": APP_WORKLOADS}

# What a workload is made from.  "app" is a schema with all of an application's tables.
NEEDS = {"app": (*APP_WORKLOADS, "sales", "documents"), "app_sales": ("sales",),
         "app_documents": ("documents",), "posts": ("sales",), "places": ("sales",)}
FORMATS = ("csv", "text")
DIRECTIONS = ("from", "to")


def generate(cluster: Cluster, workloads: Collection[str], scale: float) -> None:
    """Run the scripts, less the paragraphs that make only unwanted tables."""
    workloads = {*workloads, *(need for each in workloads for need in NEEDS.get(each, ()))}

    def wanted(paragraph: str) -> bool:
        tables = re.findall(r"CREATE UNLOGGED TABLE (\w+)", re.sub(r"--.*", "", paragraph))
        return not tables or any(table in workloads for table in tables)

    paragraphs = [paragraph for script, tables in SCRIPTS.items() if set(tables) & set(workloads)
                  for paragraph in (ROOT / "bench" / script).read_text("utf-8").split("\n\n")]
    # "1000 * 1/4" is an integer.  "1000 * 0.25" would turn the id columns into numeric.
    fraction = Fraction(scale).limit_denominator(1000 if scale < 1 else 10)
    cluster.psql(f"\\set scale {fraction}\n\\encoding UTF8\n"
                 + "\n\n".join(filter(wanted, paragraphs)))


@dataclass(frozen=True)
class Data:
    """A table of rows: a workload, or the result of a query in which {} stands for it."""

    workload: str
    query: str = ""
    columns: str = "LIKE {} INCLUDING ALL"
    toast: str = ""  # its compression method, if not the cluster's

    def part(self, divisor: int) -> "Data":
        return Data(self.workload, f"TABLE {{0}} LIMIT (SELECT count(*) / {divisor} FROM {{0}})")


@dataclass(frozen=True)
class File:
    """What built-in COPY writes for a query on some data, perhaps edited and compressed."""

    data: Data
    format: str = "csv"
    query: str = "TABLE {}"
    options: str = ""
    edit: Callable[[bytes], bytes] | None = None
    codec: str = ""  # the name of its program


@dataclass(frozen=True)
class Target:
    """How to make the table "target", in which {} stands for the source table."""

    definition: str = "CREATE UNLOGGED TABLE target (LIKE {} INCLUDING ALL)"
    logged: bool = False
    undo: tuple[str, ...] = ("TRUNCATE target", "DROP TABLE IF EXISTS rejects")  # after each load


def shaped(shape: str) -> Target:
    """A table for sales, in one of the shapes that live-workloads.sql lists."""
    return Target(f"CALL workload.set_up('{shape}')", logged=True, undo=("DROP TABLE target",))


NEW_SALES = "SELECT * FROM {} WHERE id > workload.half()"
KEYED_ORDERS = Target("CREATE UNLOGGED TABLE target (LIKE {}, PRIMARY KEY (order_id, line))")
