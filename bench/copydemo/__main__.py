"""Load and export generated data, or a CSV file, with built-in COPY and with simdcopy.

It runs on a throwaway cluster of the server that PG_CONFIG names.
"""

import argparse
import shutil
import textwrap
from pathlib import Path

from copybench.console import progress, run_main
from copybench.data import NEW_SALES, generate, shaped
from copybench.lab import CheckFailed, require_handled, settings_for
from copybench.report import markdown
from copybench.wire import Connection, ServerError, identifier, literal
from pgsandbox import Cluster, staged

from . import userfile
from .race import DIFFERENT_ROWS, Times, load_statement, race_exports, race_loads, time_load
from .sniff import Layout, sniff

WORKLOADS = {"orders": "numbers, dates, short text", "events": "uuids, timestamps, floats",
             "prose": "text with quotes and newlines", "wide": "4 kB values"}
HEADING = ["data", "COPY", "built-in csv", "simd_csv", "speed-up"]
AGREED = "Both loaded the same rows and exported the same bytes."
LIVE = "logged, half full; a key, 2 indexes, 2 foreign keys"
SMALL_BYTES = 1 << 20


def print_times(races: dict[str, list[Times]]) -> None:
    """Each race has a load, and perhaps an export."""
    lines = [[label, direction, *times.cells()] for name, race in races.items()
             for label, direction, times in zip((name, ""), ("FROM", "TO"), race)]
    print(f"\n{markdown([HEADING, *lines])}\n")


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


def demo_file(cluster: Cluster, session: Connection, original: Path, layout: Layout) -> None:
    path = cluster.directory / "input"  # where the server's user can read it
    shutil.copyfile(original, path)
    path.chmod(0o644)
    options = userfile.find_options(session, path, layout)
    notes = userfile.warnings(session)
    columns = ", ".join(f"{identifier(name)} {kind}" for name, kind in layout.columns.items())
    print("\n" + textwrap.fill(f"Columns: {columns}", 100, subsequent_indent="  ", max_lines=6))
    print(f"Options: {', '.join(['format simd_csv', *options])}")

    built_in, expected, verdict = None, None, AGREED
    try:
        built_in, expected = time_load(session, load_statement(path, "csv", layout.options()))
    except ServerError as error:
        verdict = (f"Built-in COPY refuses this file, which simdcopy loads:\n"
                   f"{textwrap.indent(str(error), '  ')}\nBoth exported the same bytes.")
    simdcopy, found = time_load(session, load_statement(path, "simd_csv", options))
    require_handled(session)
    if expected and found != expected:
        if not layout.has_bom or layout.skipped or found[0] != expected[0]:
            raise CheckFailed(DIFFERENT_ROWS)
        verdict = ("The rows differ: built-in COPY keeps the file's byte-order mark in the first "
                   "value, and simdcopy drops it.\nBoth exported the same bytes.")
    print_times({f"rows: {found[0]}": [Times(built_in, simdcopy),
                                       race_exports(session, cluster.directory)]})
    print(*notes, verdict, sep="\n")
    if path.stat().st_size < SMALL_BYTES:
        print("With a file this small, the times are mostly the cost of starting a statement.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="a CSV file, plain or gzipped")
    parser.add_argument("--scale", type=float, default=0.25,
                        help="size of the generated data, from 0.001 (default: 0.25)")
    arguments = parser.parse_args()
    if not 0.001 <= arguments.scale <= 100:
        parser.error("--scale must be between 0.001 and 100")
    layout = sniff(arguments.file) if arguments.file else None

    progress("Building simdcopy, and starting a throwaway server")
    with staged() as server, Cluster(server, settings_for(server)) as cluster:
        session = Connection(cluster)
        session.query("CREATE EXTENSION simdcopy")
        if layout:
            demo_file(cluster, session, arguments.file, layout)
        else:
            demo_generated(cluster, session, arguments.scale)
        kernel = session.value("SELECT kernel FROM simdcopy_last_copy()")
        print(f"PostgreSQL {server.version}, kernel {kernel}, one thread; unlogged unless stated.")


if __name__ == "__main__":
    run_main(main)
