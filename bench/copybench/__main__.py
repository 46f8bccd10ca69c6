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
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from pgsandbox import ROOT, Cluster, SandboxError, Server, staged

from . import chart, machine, report, runner
from .console import progress, run_main
from .data import DIRECTIONS, generate
from .history import staged_commit
from .lab import Lab, settings_for
from .model import Experiment, Suite
from .results import Measurement, Results, series_name
from .suites import SUITES

PROFILE_SECONDS = 5
EXPERIMENTS = [each for suite in SUITES.values() for each in suite.experiments]


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in known:
                raise argparse.ArgumentTypeError(f'"{name}" is not one of {", ".join(known)}')
        return text.split(",")
    return parse


def assignment(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def parse_arguments() -> argparse.Namespace:
    cores = os.sched_getaffinity(0)
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    workloads = dict.fromkeys(each.workload for each in EXPERIMENTS)
    cases = dict.fromkeys(case for each in EXPERIMENTS for case in each.key.split("/")[3:]
                          if case.isidentifier())
    for option, known in (("--suite", list(SUITES)), ("--workload", list(workloads)),
                          ("--direction", list(DIRECTIONS)), ("--case", list(cases))):
        add(option, type=names_from(known), action="extend", metavar="NAME,...",
            help=f"only these of: {', '.join(known)}")
    add("--without", type=names_from(dict.fromkeys(
        name for each in EXPERIMENTS for name in each.contenders if "," not in name)),
        action="extend", default=[], metavar="CONTENDER,...",
        help='leave these out, such as "binary" or "two threads"')
    add("--against", metavar="COMMIT",
        help="build this commit too, and compare with it (the suite named against)")
    add("--set", type=assignment, action="append", default=[], metavar="NAME=VALUE",
        help="a server setting that overrides the suites' own")
    add("--runs", type=int, help="timed runs of each case (default: 3 to 9, by suite)")
    add("--scale", type=float, default=1, help="size of the workloads, from 0.001 (default: 1)")
    add("--pin", default=str(max(cores)), choices=[*map(str, sorted(cores)), "none"],
        metavar="CORE", help='the core for the server, or "none" (default: the last)')
    add("--duckdb", metavar="PROGRAM", help="DuckDB's command line (default: duckdb, if on PATH)")
    add("--results", type=Path, default=ROOT / "build" / "bench.json", metavar="FILE",
        help="where raw timings are kept (default: build/bench.json)")
    add("--report", action="store_true", help="run nothing; use the timings that are kept")
    add("--chart", type=Path, nargs="?", const=ROOT / "docs" / "speedup.svg", metavar="FILE",
        help="draw the timings of this server version and scale (default: docs/speedup.svg)")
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
    if "against" in (arguments.suite or []) and not (arguments.against or arguments.report):
        parser.error("the suite named against needs --against COMMIT")
    arguments.set = dict(arguments.set)
    arguments.duckdb = shutil.which(arguments.duckdb or "duckdb") or ""
    return arguments


def select(suites: list[Suite], arguments: argparse.Namespace) -> list[Experiment]:
    if not arguments.duckdb and SUITES["duckdb"] in suites:
        progress("DuckDB is not on PATH or named by --duckdb, so that suite is left out.")
        suites = [suite for suite in suites if suite.name != "duckdb"]
    if not arguments.against:
        suites = [suite for suite in suites if suite.name != "against"]
    experiments = [
        replace(each, runs=arguments.runs or each.runs, settings={**each.settings, **arguments.set},
                contenders={name: contender for name, contender in each.contenders.items()
                            if name not in arguments.without})
        for suite in suites for each in suite.experiments
        if each.workload in (arguments.workload or [each.workload])
        and each.direction in (arguments.direction or [each.direction])
        and (not arguments.case or set(arguments.case) & set(each.key.split("/")))]
    if not experiments:
        raise SandboxError("No experiment matches these filters.")
    return experiments


def describe(lab: Lab, against: str | None) -> str:
    kernel = next(filter(lab.has_kernel, ("avx512", "avx2", "sse2", "neon", "portable")))
    version = lab.admin.value("SHOW server_version").split()[0]
    return (f"{machine.describe()}, {machine.file_system(lab.cluster.directory)}; "
            f"PostgreSQL {version}, kernel {kernel}, scale {lab.scale:g}, "
            f"{'not pinned' if lab.core is None else 'pinned'}"
            + (f", against {against}" if against else ""))


def measure_all(lab: Lab, experiments: list[Experiment], arguments: argparse.Namespace,
                results: Results) -> list[str]:
    """Returns the keys of the experiments that failed."""
    setting, failed, start = describe(lab, arguments.against), [], time.monotonic()
    series = series_name(lab.cluster.server.version, lab.scale, arguments.set)
    for number, experiment in enumerate(experiments, 1):
        minutes, seconds = divmod(int(time.monotonic() - start), 60)
        progress(f"{minutes:2}:{seconds:02} [{number}/{len(experiments)}] {experiment.key} ", "")
        try:
            rounds = runner.measure(lab, experiment)
        except SandboxError as error:
            progress(f"FAILED\n{error}", "")
            failed.append(experiment.key)
            rounds = []
        measurement = Measurement(setting=setting, rounds=rounds)
        results.record(series, experiment.key, measurement)
        progress("")
        suite = SUITES[experiment.key.split("/")[0]]
        for line in report.render_lines(suite, {experiment.key: measurement}):
            progress(f"      {line}")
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


def open_lab(stack: ExitStack, server: Server, experiments: list[Experiment],
             arguments: argparse.Namespace) -> Lab:
    cluster = stack.enter_context(Cluster(server, settings_for(server)))
    progress("Generating the workloads")
    generate(cluster, {each.workload for each in experiments}, arguments.scale)
    core = None if arguments.pin == "none" else int(arguments.pin)
    return Lab(cluster, core, arguments.scale, arguments.duckdb)


def work(experiments: list[Experiment], arguments: argparse.Namespace,
         results: Results) -> list[str]:
    failed = []
    progress("Building, and starting a server")
    with ExitStack() as stack:
        server, earlier = stack.enter_context(staged()), None
        if compared := [each for each in experiments if each.key.startswith("against/")]:
            earlier = open_lab(stack, stack.enter_context(staged_commit(arguments.against)),
                               compared, arguments)
        lab = open_lab(stack, server, experiments, arguments)
        lab.earlier = earlier
        if arguments.profile:
            profile_all(lab, experiments, arguments.profile)
        else:
            failed = measure_all(lab, experiments, arguments, results)
        if arguments.keep:
            psql = [str(server.bindir / "psql"), "-h", str(lab.cluster.directory),
                    "-U", "postgres"]
            progress(f"{shlex.join(psql)}\nPress Enter to remove the cluster.")
            sys.stdin.readline()
    return failed


def write_chart(arguments: argparse.Namespace, results: Results) -> None:
    version = Server().version
    series = series_name(version, arguments.scale, arguments.set)
    if not (svg := chart.draw(version, results.series.get(series, {}))):
        raise SandboxError(f"{results.path} has nothing to draw for {series}.")
    arguments.chart.write_text(svg, encoding="utf-8")


def main() -> None:
    arguments = parse_arguments()
    default = ["against"] if arguments.against else ["headline"] if arguments.profile else SUITES
    suites = [SUITES[name] for name in dict.fromkeys(arguments.suite or default)]
    results, failed = Results(arguments.results), []
    if not arguments.report:
        failed = work(select(suites, arguments), arguments, results)
    if arguments.profile:
        return
    if not results.series:
        raise SandboxError(f"There are no timings in {results.path}.")
    print(report.render_settings(results))
    for suite in suites:
        if text := report.render_suite(suite, results):
            print(f"\n## {suite.name}\n\n{text}")
    if arguments.chart:
        write_chart(arguments, results)
    if failed:
        raise SandboxError(f"These failed, and have no figures: {', '.join(failed)}")


if __name__ == "__main__":
    run_main(main)
