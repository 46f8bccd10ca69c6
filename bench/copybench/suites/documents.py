"""Documents, arrays and long text in CSV, and rows as JSON lines."""

from dataclasses import replace
from itertools import product

from ..contenders import COPIES, Export, Load
from ..data import DIRECTIONS, DOCUMENT_WORKLOADS, Data, File
from ..model import Suite, milliseconds, ratio
from ..peers import DuckDB
from .formats import threaded_figures, with_threads

AS_JSON = "SELECT row_to_json(t) FROM {} t"
STAGED_JSON = (
    "CREATE TEMPORARY TABLE staging (document jsonb) ON COMMIT DROP; COPY staging {};"
    "INSERT INTO target SELECT r.* FROM staging, jsonb_populate_record(NULL::target, document) r")


def as_array(lines: bytes) -> bytes:
    """JSON lines as one array on one line, as most programs save their objects."""
    return b"[" + b",".join(lines.splitlines()) + b"]"


def documents() -> Suite:
    suite = Suite("documents")
    tables = {direction: suite.table(f"COPY {direction.upper()}, csv, with pglz TOAST")
              for direction in DIRECTIONS}
    for workload, direction in product(DOCUMENT_WORKLOADS, DIRECTIONS):
        copy, file = COPIES[direction], File(Data(workload, toast="pglz"))
        key = suite.experiment(workload, direction, with_threads(copy(file), copy(file, simd=True)))
        tables[direction].rows[workload] = threaded_figures(key)
    return suite


def jsonl() -> Suite:
    suite = Suite("jsonl")
    loads = suite.table("simd_jsonl in, beside a jsonb staging table and jsonb_populate_record")
    exports = suite.table("simd_jsonl out, beside COPY (SELECT row_to_json(t) ...)")
    for workload in ("orders", "events"):
        # These workloads have no backslashes, so the text format leaves their JSON as it is.
        file = File(Data(workload), "text", AS_JSON)
        key = suite.experiment(workload, "from", {
            **with_threads(Load(file, recipe=STAGED_JSON), Load(file, simd=True, format="jsonl")),
            "array": Load(replace(file, edit=as_array), simd=True, format="jsonl"),
            "DuckDB": DuckDB(file, "FORMAT json")})
        loads.rows[workload] = {**threaded_figures(key), "as one array": ratio(key, under="array"),
                                "DuckDB, ms": milliseconds(key, "DuckDB"),
                                "speed-up over DuckDB": ratio(key, "DuckDB")}
        key = suite.experiment(workload, "to", with_threads(
            Export(file, source=f"({AS_JSON})"), Export(file, simd=True, format="jsonl")))
        exports.rows[workload] = threaded_figures(key)
    return suite
