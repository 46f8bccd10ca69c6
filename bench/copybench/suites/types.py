"""tsvector, ranges, citext and pgvector's halfvec, in CSV."""

from itertools import product

from ..contenders import COPIES
from ..data import DIRECTIONS, TYPE_WORKLOADS, Data, File
from ..model import Suite
from .formats import threaded_figures, with_threads


def types() -> Suite:
    suite = Suite("types")
    tables = {direction: suite.table(f"COPY {direction.upper()}, csv") for direction in DIRECTIONS}
    for workload, direction in product(TYPE_WORKLOADS, DIRECTIONS):
        copy, file = COPIES[direction], File(Data(workload))
        key = suite.experiment(workload, direction, with_threads(copy(file), copy(file, simd=True)))
        tables[direction].rows[workload] = threaded_figures(key)
    return suite
