"""Measure simdcopy beside built-in COPY, on a throwaway cluster of the server that PG_CONFIG names.

docs/performance.md describes the method and the suites.
"""

import argparse
import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Collection
from pathlib import Path

from pgsandbox import ROOT, Cluster, SandboxError, staged

from . import chart, machine, report, runner
from .console import progress, run_main
from .data import DIRECTIONS, WORKLOADS, generate
from .lab import Lab, settings_for
from .model import Experiment, Suite
from .results import Results
from .suites import SUITES

PROFILE_SECONDS = 5


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in known:
                raise argparse.ArgumentTypeError(f'"{name}" is not one of {", ".join(known)}')
        return text.split(",")
    return parse


def parse_arguments() -> argparse.Namespace:
    cores = os.sched_getaffinity(0)
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    for option, known in (("--suite", list(SUITES)), ("--workload", [*WORKLOADS, "pgbench"]),
                          ("--direction", list(DIRECTIONS))):
        add(option, type=names_from(known), action="extend", metavar="NAME,...",
            help=f"only these of: {', '.join(known)}")
    add("--runs", type=int, help="timed runs of each case (default: 3 to 9, by suite)")
    add("--scale", type=float, default=1, help="size of the workloads, from 0.001 (default: 1)")
    add("--pin", default=str(max(cores)), choices=[*map(str, sorted(cores)), "none"],
        metavar="CORE", help='the core for the server, or "none" (default: the last)')
    add("--duckdb", metavar="PROGRAM", help="DuckDB's command line (default: duckdb, if on PATH)")
    add("--results", type=Path, default=ROOT / "build" / "bench.json", metavar="FILE",
        help="where raw timings are kept (default: build/bench.json)")
    add("--report", action="store_true", help="run nothing; use the timings that are kept")
    add("--write-docs", type=Path, nargs="?", const=ROOT / "docs", metavar="DIRECTORY",
        help="rewrite the tables in performance.md, and speedup.svg (default: in docs)")
    add("--profile", nargs="?", const="simdcopy", metavar="CONTENDER",
        help="show perf's top symbols for the contenders whose names start so (default: simdcopy)")
    add("--keep", action="store_true", help="at the end, keep the cluster until Enter is pressed")
    arguments = parser.parse_args()
    if not 0.001 <= arguments.scale <= 100:
        parser.error("--scale must be between 0.001 and 100")
    if arguments.runs is not None and arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.duckdb and not shutil.which(arguments.duckdb):
        parser.error(f"--duckdb: {arguments.duckdb} is not a program")
    arguments.duckdb = shutil.which(arguments.duckdb or "duckdb") or ""
    return arguments


def select(suites: list[Suite], arguments: argparse.Namespace) -> list[Experiment]:
    if not arguments.duckdb and SUITES["duckdb"] in suites:
        progress("DuckDB is not on PATH or named by --duckdb, so that suite is left out.")
        suites = [suite for suite in suites if suite.name != "duckdb"]
    experiments = [each for suite in suites for each in suite.experiments
                   if each.workload in (arguments.workload or [each.workload])
                   and each.direction in (arguments.direction or [each.direction])]
    if not experiments:
        raise SandboxError("No experiment matches these filters.")
    return experiments


def describe(lab: Lab) -> str:
    toast = lab.admin.value("SHOW default_toast_compression")
    kernel = next(filter(lab.has_kernel, ("avx512", "avx2", "sse2", "neon", "portable")))
    version = lab.admin.value("SHOW server_version").split()[0]
    return (f"{machine.describe()}; PostgreSQL {version}, {toast} TOAST, kernel {kernel}, "
            f"scale {lab.scale:g}, {'not pinned' if lab.core is None else 'pinned'}")


def measure_all(lab: Lab, experiments: list[Experiment], runs: int | None,
                results: Results) -> list[str]:
    """Returns the keys of the experiments that failed."""
    setting, failed, start = describe(lab), [], time.monotonic()
    for number, experiment in enumerate(experiments, 1):
        minutes, seconds = divmod(int(time.monotonic() - start), 60)
        progress(f"{minutes:2}:{seconds:02} [{number}/{len(experiments)}] {experiment.key} ", "")
        try:
            rounds = runner.measure(lab, experiment, runs or experiment.runs)
        except SandboxError as error:
            progress(f"FAILED\n{error}", "")
            failed.append(experiment.key)
            rounds = []
        results.record(lab.cluster.server.version, experiment.key,
                       {"setting": setting, "rounds": rounds})
        progress("")
    return failed


def profile_all(lab: Lab, experiments: list[Experiment], prefix: str) -> None:
    chosen = [(experiment, name) for experiment in experiments
              for name, contender in experiment.contenders.items()
              if name.startswith(prefix) and contender.is_usable(lab)]
    if not chosen:
        names = dict.fromkeys(name for each in experiments for name in each.contenders)
        raise SandboxError(f"--profile: the contenders here are {', '.join(names)}")
    for experiment, name in chosen:
        print(runner.profile(lab, experiment, name, PROFILE_SECONDS), flush=True)


def work(experiments: list[Experiment], arguments: argparse.Namespace,
         results: Results) -> list[str]:
    failed = []
    progress("Building, and starting a server")
    with staged() as server, Cluster(server, settings_for(server)) as cluster:
        progress("Generating the workloads")
        generate(cluster, {each.workload for each in experiments}, arguments.scale)
        core = None if arguments.pin == "none" else int(arguments.pin)
        lab = Lab(cluster, core, arguments.scale, arguments.duckdb)
        if arguments.profile:
            profile_all(lab, experiments, arguments.profile)
        else:
            failed = measure_all(lab, experiments, arguments.runs, results)
        if arguments.keep:
            psql = [str(server.bindir / "psql"), "-h", str(cluster.directory), "-U", "postgres"]
            progress(f"{shlex.join(psql)}\nPress Enter to remove the cluster.")
            sys.stdin.readline()
    return failed


def write_docs(directory: Path, results: Results) -> None:
    report.rewrite_page(directory / "performance.md", SUITES.values(), results)
    if svg := next(filter(None, (chart.draw(*server) for server in results.newest_first())), ""):
        (directory / "speedup.svg").write_text(svg, encoding="utf-8")


def main() -> None:
    arguments = parse_arguments()
    suites = [SUITES[name] for name in dict.fromkeys(
        arguments.suite or (["headline"] if arguments.profile else SUITES))]
    results, failed = Results(arguments.results), []
    if not arguments.report:
        failed = work(select(suites, arguments), arguments, results)
    if arguments.profile:
        return
    if not results.servers:
        raise SandboxError(f"There are no timings in {results.path}.")
    print(report.render_settings(results))
    for suite in suites:
        if text := report.render_suite(suite, results.newest_first()):
            print(f"\n## {suite.name}\n\n{text}")
    if arguments.write_docs:
        write_docs(arguments.write_docs, results)
    if failed:
        raise SandboxError(f"These failed, and have no figures: {', '.join(failed)}")


if __name__ == "__main__":
    run_main(main)
