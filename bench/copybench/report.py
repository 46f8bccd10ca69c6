"""Markdown tables of the results, for the terminal and for docs/performance.md."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from pgsandbox import SandboxError

from .model import Figure, Suite, Table
from .results import Measurements, Results


def cell(figure: Figure, values: Sequence[float]) -> str:
    middle = median(values)
    text = f"{middle:.{figure.digits}f}"
    if figure.spread and len(values) > 1:
        text += f" ±{(max(values) - min(values)) / 2 / middle:.0%}"
    if figure.at_least is not None:
        text += f" (≥ {figure.at_least:g}{', **missed**' if middle < figure.at_least else ''})"
    if figure.at_most is not None:
        text += f" (≤ {figure.at_most:g}{', **missed**' if middle > figure.at_most else ''})"
    return text


def markdown(lines: Sequence[Sequence[str]]) -> str:
    """A table whose first line is its heading, aligned so that it reads well unrendered."""
    widths = [max(map(len, column)) for column in zip(*lines)]
    ruled = [lines[0], ["-" * width for width in widths], *lines[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in ruled)


def render_table(table: Table, measurements: Measurements) -> str:
    """Rows and columns without figures are left out."""
    cells = {row: {column: cell(figure, values) for column, figure in figures.items()
                   if (values := figure.values(measurements))}
             for row, figures in table.rows.items()}
    columns = list(dict.fromkeys(column for row in cells.values() for column in row))
    if not columns:
        return ""
    return markdown([[table.corner, *columns],
                     *([row, *(found.get(column, "") for column in columns)]
                       for row, found in cells.items() if found)])


def render_suite(suite: Suite, servers: Iterable[tuple[str, Measurements]]) -> str:
    return "\n\n".join(f"{table.caption}, PostgreSQL {version}:\n\n{text}"
                       for version, measurements in servers for table in suite.tables
                       if (text := render_table(table, measurements)))


def render_settings(results: Results) -> str:
    settings = (each["setting"] for _, measurements in results.newest_first()
                for each in measurements.values())
    return "\n".join(f"- {setting}" for setting in dict.fromkeys(settings))


def rewrite_page(page: Path, suites: Iterable[Suite], results: Results) -> None:
    """Replace what stands between each pair of markers, if there are results for it."""
    blocks = {suite.name: render_suite(suite, results.newest_first()) for suite in suites}
    text = page.read_text(encoding="utf-8")
    for name, block in {"machine": render_settings(results), **blocks}.items():
        if not block:
            continue
        found = re.search(rf"<!-- bench:{name} -->\n(.*?)<!-- /bench -->", text, re.DOTALL)
        if not found:
            raise SandboxError(f"{page} lacks <!-- bench:{name} --> and <!-- /bench -->")
        text = f"{text[:found.start(1)]}\n{block}\n\n{text[found.end(1):]}"
    page.write_text(text, encoding="utf-8")
