"""Data that comes from a client or through a codec, and work that is spread over threads."""

from itertools import product

from ..contenders import COPIES, Contender, Load
from ..data import DIRECTIONS, WORKLOADS, Data, File
from ..model import Figure, Suite, milliseconds, ratio, time_ratio


def share_of_file_speedup(key: str, via: str) -> Figure:
    return Figure(key, lambda each: time_ratio(each, f"built-in {via}", f"simdcopy {via}")
                  / time_ratio(each, "built-in file", "simdcopy file"))


def clients() -> Suite:
    suite = Suite("clients")
    loads, exports = suite.table("Speed-up from STDIN"), suite.table("Speed-up to STDOUT")
    routes = {"from": {"file": "file", "blocks": "64 kB messages", "rows": "a message per row"},
              "to": {"rows": "a message per row"}}
    cases = [(workload, "csv") for workload in WORKLOADS if not workload.startswith("wide_")]
    for (workload, format), direction in product([*cases, ("orders", "text")], DIRECTIONS):
        file, row = File(Data(workload).part(2), format), f"{workload}, {format}"
        key = suite.experiment(workload, direction, {
            f"{name} {via}": COPIES[direction](file, simd=name == "simdcopy", via=via)
            for via in routes[direction] for name in ("built-in", "simdcopy")}, [format])
        for via, column in routes[direction].items():
            table = loads if direction == "from" else exports
            table.put(row, column, ratio(key, f"built-in {via}", f"simdcopy {via}"))
            if direction == "from" and via != "file":
                table.put(row, f"{column}, over file", share_of_file_speedup(key, via))
    return suite


def compression() -> Suite:
    suite = Suite("compression")
    table = suite.table("Loading compressed orders", "codec")
    for codec in ("lz4", "zstd", "gzip"):
        file = File(Data("orders"), codec=codec)
        key = suite.experiment("orders", "from", {
            "plain": Load(File(Data("orders")), simd=True),
            "simdcopy": Load(file, simd=True),
            "program": Load(file, via="program"),
            "program, two cores": Load(file, via="program", cores=2)}, [codec])
        table.rows[codec] = {
            "ms": milliseconds(key, "simdcopy"),
            "time over the plain file's": ratio(key, "simdcopy", "plain"),
            "speed-up over PROGRAM": ratio(key, "program"),
            "over PROGRAM with a second core": ratio(key, "program, two cores"),
        }
    return suite


def threaded(direction: str, file: File) -> dict[str, Contender]:
    copy = COPIES[direction]
    codec = f"compression '{file.codec}', " if file.codec else ""
    return {
        "one thread": copy(file, simd=True, options=f"{codec}parallel 1", cores=2),
        "two threads": copy(file, simd=True, options=f"{codec}parallel 2", cores=2),
        "helpers first": copy(file, simd=True, options=f"{codec}parallel 2", helpers_first=True),
    }


def thread_figures(key: str) -> dict[str, Figure]:
    return {
        "threads used": Figure(key, lambda each: each["two threads"]["threads"], 0, spread=False),
        "over built-in": ratio(key, "built-in", "two threads"),
        "over one thread": ratio(key, "one thread", "two threads"),
        "backend's share of CPU, %": Figure(
            key, lambda each: 100 * each["helpers first"]["own_cpu"]
            / each["helpers first"]["total_cpu"], digits=0, spread=False),
        "ceiling over one thread": Figure(
            key, lambda each: each["one thread"]["seconds"] / each["helpers first"]["own_cpu"],
            digits=1, spread=False),
    }


def parallel() -> Suite:
    suite = Suite("parallel", runs=5)
    tables = {direction: suite.table(f"Speed-up of COPY {direction.upper()} with `parallel 2`")
              for direction in DIRECTIONS}
    for direction, workload in product(DIRECTIONS, WORKLOADS):
        file = File(Data(workload))
        key = suite.experiment(workload, direction, {
            "built-in": COPIES[direction](file, cores=2), **threaded(direction, file)})
        tables[direction].rows[workload] = thread_figures(key)
    for workload in ("orders", "events"):
        key = suite.experiment(workload, "to", threaded("to", File(Data(workload), codec="zstd")),
                               ["zstd"], runs=3)
        tables["to"].rows[f"{workload}, to zstd"] = thread_figures(key)
    return suite
