"""Load and export generated data, or a file of yours, with built-in COPY and with simdcopy.

It runs on a throwaway cluster of the server that PG_CONFIG names.
"""

import argparse
from pathlib import Path

from copybench.console import progress, run_main
from copybench.data import NEW_SALES, generate, shaped
from copybench.lab import settings_for
from copybench.wire import Connection, literal
from pgsandbox import Cluster, staged

from .race import AGREED, print_times, race_exports, race_loads
from .userfile import check_readable, demo_file

WORKLOADS = {"orders": "numbers, dates, short text", "events": "uuids, timestamps, floats",
             "prose": "text with quotes and newlines", "wide": "4 kB values"}
LIVE = "logged, half full; a key, 2 indexes, 2 foreign keys"


def demo_generated(cluster: Cluster, session: Connection, scale: float) -> None:
    progress("Generating data")
    generate(cluster, ["sales", *WORKLOADS], scale)
    path, races = cluster.directory / "input.csv", {}

    def label(name: str, about: str) -> str:
        return f"{name}, {path.stat().st_size / 1e6:.0f} MB: {about}"

    progress("Loading sales")
    session.query(f"COPY ({NEW_SALES.format('workload.sales')}) TO {literal(path)} (format csv)")
    races[label("sales", LIVE)] = [
        race_loads(session, path, before=f"{shaped('everything').definition}; CHECKPOINT")]
    for name, about in WORKLOADS.items():
        progress(f"Loading and exporting {name}")
        session.query(f"COPY workload.{name} TO {literal(path)} (format csv);"
                      "DROP TABLE IF EXISTS target;"
                      f"CREATE UNLOGGED TABLE target (LIKE workload.{name} INCLUDING ALL)")
        races[label(name, about)] = [race_loads(session, path),
                                     race_exports(session, cluster.directory)]
    print_times(races)
    print(AGREED)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="CSV or JSON lines, plain or compressed")
    parser.add_argument("--scale", type=float, default=0.25,
                        help="size of the generated data, from 0.001 (default: 0.25)")
    arguments = parser.parse_args()
    if not 0.001 <= arguments.scale <= 100:
        parser.error("--scale must be between 0.001 and 100")
    if arguments.file:
        check_readable(arguments.file)

    progress("Building simdcopy, and starting a throwaway server")
    with staged() as server, Cluster(server, settings_for(server)) as cluster:
        session = Connection(cluster)
        session.query("CREATE EXTENSION simdcopy")
        if arguments.file:
            demo_file(session, cluster.directory, arguments.file)
        else:
            demo_generated(cluster, session, arguments.scale)
        # The last COPY so far may have been a built-in one, which names no kernel.
        session.query("COPY (SELECT 1) TO '/dev/null' (format simd_csv)")
        kernel = session.value("SELECT kernel FROM simdcopy_last_copy()")
        print(f"PostgreSQL {server.version}, kernel {kernel}, one thread; unlogged unless stated.")


if __name__ == "__main__":
    run_main(main)
