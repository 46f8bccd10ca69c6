"""Built-in COPY and simdcopy on the same job: the best time of each, and whether they agree."""

import filecmp
import os
from dataclasses import dataclass
from pathlib import Path

from copybench.contenders import timed
from copybench.lab import CheckFailed, require_handled
from copybench.report import markdown
from copybench.wire import Connection, literal

RUNS = 3
PATIENCE_SECONDS = 1.5  # no more runs of a statement after this much time in it
EMPTY = "TRUNCATE target; DROP TABLE IF EXISTS rejects"
HEADING = ["data", "COPY", "built-in", "simdcopy", "speed-up"]
AGREED = "Both loaded the same rows and exported the same bytes."
DIFFERENT_ROWS = "simdcopy loaded other rows than built-in COPY. Please report this."


@dataclass(frozen=True)
class Times:
    built_in: float
    simdcopy: float

    def cells(self) -> list[str]:
        return [f"{self.built_in * 1000:.1f} ms", f"{self.simdcopy * 1000:.1f} ms",
                f"{self.built_in / self.simdcopy:.1f}x"]


def print_times(races: dict[str, list[Times]]) -> None:
    """Each race has a load, and perhaps an export."""
    lines = [[label, direction, *times.cells()] for name, race in races.items()
             for label, direction, times in zip((name, ""), ("FROM", "TO"), race)]
    print(f"\n{markdown([HEADING, *lines])}\n")


def best_time(session: Connection, statement: str, before: str = "") -> float:
    times: list[float] = []
    while len(times) < RUNS and sum(times) < PATIENCE_SECONDS:
        session.query(before)
        times.append(timed(lambda: session.query(statement))["seconds"])
    return min(times)


def load_statement(path: Path, format: str) -> str:
    return f"COPY target FROM {literal(path)} (format {format})"


def time_load(session: Connection, statement: str, before: str = EMPTY) -> tuple[float, list[str]]:
    """The best time to fill the table "target", and a digest of the text of its rows."""
    seconds = best_time(session, statement, before)
    return seconds, session.query(
        "SELECT count(*), sum(hashtextextended(ROW(target.*)::text, 0)) FROM target")[0]


def race_loads(session: Connection, path: Path, before: str = EMPTY) -> Times:
    """Load a plain CSV file both ways, and require the same rows."""
    built_in, expected = time_load(session, load_statement(path, "csv"), before)
    simdcopy, found = time_load(session, load_statement(path, "simd_csv"), before)
    require_handled(session)
    if found != expected:
        raise CheckFailed(DIFFERENT_ROWS)
    return Times(built_in, simdcopy)


def race_exports(session: Connection, directory: Path) -> Times:
    """Export the table "target" both ways, and require the same bytes."""
    session.query("VACUUM (FREEZE) target")
    times, paths = [], []
    for format in ("csv", "simd_csv"):
        paths.append(directory / f"export.{format}")
        session.query(f"COPY target TO {literal(paths[-1])} (format {format})")
        times.append(best_time(session, f"COPY target TO '{os.devnull}' (format {format})"))
    require_handled(session)
    if not filecmp.cmp(paths[0], paths[1], shallow=False):
        raise CheckFailed("simdcopy's export differs from built-in COPY's. Please report this.")
    for path in paths:
        path.unlink()
    return Times(times[0], times[1])
