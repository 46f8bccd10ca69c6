"""Load a file into a distributed table or a hypertable, with the extension's COPY and with ours.

The figure is the CPU time of the backend that runs the COPY, with all its threads.  On Citus that
is the coordinator's, which limits a load when there are enough workers.  The extension must be
installed for the server that PG_CONFIG names.
"""

import argparse
import sys
from contextlib import ExitStack, closing
from statistics import median

from copybench import machine
from copybench.data import WORKLOADS, generate
from copybench.lab import CheckFailed, require_handled, settings_for
from copybench.report import with_spread
from copybench.wire import Connection, literal
from pgsandbox import Cluster, SandboxError, Server, citus_cluster, staged

# Any option of simdcopy's own makes it load a hypertable itself.
CONTENDERS = ("FORMAT csv", "FORMAT simd_csv, compression 'auto'")
ROUTING = {
    "citus": "SELECT create_distributed_table('target', '{key}')",
    "timescaledb": "SELECT create_hypertable('target', '{key}', chunk_time_interval => {width},"
                   " create_default_indexes => false)",
}
# A hypertable needs a key that is a number or a time.  Each gets a handful of chunks.
CHUNKING = {"ints": ("a", "250000000"), "orders": ("order_id", "50000"),
            "events": ("seen", "interval '90 days'"), "narrow": ("id", "500000"),
            "prose": ("id", "50000"), "wide": ("id", "10000")}


def start(stack: ExitStack, server: Server, extension: str, tls: bool) -> Cluster:
    settings: dict[str, object] = {**settings_for(server), "shared_buffers": "256MB"}
    if extension == "citus":
        if not tls:
            settings["citus.node_conninfo"] = "sslmode=disable"
        return stack.enter_context(citus_cluster(server, settings)).coordinator
    if not server.has_library(extension):
        raise SandboxError(f"TimescaleDB is not installed for {server.origin.pg_config}")
    cluster = stack.enter_context(Cluster(server, {
        **settings, "shared_preload_libraries": extension, "timescaledb.telemetry_level": "off",
        "timescaledb.max_background_workers": 0}))
    cluster.psql("CREATE EXTENSION timescaledb")
    return cluster


def digest(session: Connection, table: str) -> list[str]:
    return session.query(f"SELECT count(*), sum(hashtext(t::text)) FROM {table} t")[0]


def measure(cluster: Cluster, session: Connection, extension: str, workload: str,
            runs: int) -> list[list[float]]:
    """Each contender's CPU seconds by round.  They take turns, and the first round is unused."""
    source, path = f"workload.{workload}", literal(cluster.directory / "input.csv")
    key, width = CHUNKING[workload]
    pid = int(session.value("SELECT pg_backend_pid()"))
    session.query(f"COPY {source} TO {path} (FORMAT csv)")
    session.query(f"CREATE TABLE target (LIKE {source})")
    session.query(ROUTING[extension].format(key=key, width=width))

    seconds: list[list[float]] = [[] for _ in CONTENDERS]
    for run in range(1 + runs):
        for options, taken in zip(CONTENDERS, seconds):
            session.query("TRUNCATE target")
            before = machine.process_cpu_seconds(pid)
            session.query(f"COPY target FROM {path} ({options})")
            taken.append(machine.process_cpu_seconds(pid) - before)
            if "simd_" in options:
                require_handled(session)
            if run == 0 and digest(session, "target") != digest(session, source):
                raise CheckFailed(f"{options} loaded other rows than those of {workload}")
    session.query("DROP TABLE target")
    return [taken[1:] for taken in seconds]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/routed", description=__doc__)
    parser.add_argument("extension", choices=ROUTING)
    parser.add_argument("--workloads", nargs="+", choices=CHUNKING,
                        default=[name for name in WORKLOADS if name in CHUNKING])
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-tls", action="store_true",
                        help="do not encrypt between Citus's nodes, as it does by default")
    arguments = parser.parse_args()

    with ExitStack() as stack:
        server = stack.enter_context(staged())
        cluster = start(stack, server, arguments.extension, not arguments.no_tls)
        cluster.psql("CREATE EXTENSION simdcopy")
        generate(cluster, arguments.workloads, arguments.scale)
        session = stack.enter_context(closing(Connection(cluster)))
        version = session.value("SELECT extversion FROM pg_extension"
                                f" WHERE extname = '{arguments.extension}'")
        print(f"{server.config['VERSION']}, {arguments.extension} {version}; {machine.describe()}")
        print("\n| Workload | Its own COPY, CPU ms | simdcopy, CPU ms | Ratio |\n|---|--:|--:|--:|")
        for workload in arguments.workloads:
            theirs, ours = measure(cluster, session, arguments.extension, workload, arguments.runs)
            ratios = [their / our for their, our in zip(theirs, ours)]
            print(f"| {workload} | {median(theirs) * 1000:.0f} | {median(ours) * 1000:.0f}"
                  f" | {with_spread(ratios, 2)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except SandboxError as error:
        sys.exit(str(error))
