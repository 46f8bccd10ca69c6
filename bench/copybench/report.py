"""Markdown tables of the results."""

from collections.abc import Iterator, Sequence
from statistics import median

from .model import Figure, Suite, Table
from .results import Measurements, Results


def with_spread(values: Sequence[float], digits: int) -> str:
    """The median, and half the range as a share of it."""
    middle = median(values)
    text = f"{middle:.{digits}f}"
    if len(values) > 1:
        text += f" ±{(max(values) - min(values)) / 2 / middle:.0%}"
    return text


def cell(figure: Figure, values: Sequence[float]) -> str:
    if figure.spread:
        return with_spread(values, figure.digits)
    return f"{median(values):.{figure.digits}f}"


def markdown(lines: Sequence[Sequence[str]]) -> str:
    """A table whose first line is its heading, aligned so that it reads well unrendered."""
    widths = [max(map(len, column)) for column in zip(*lines)]
    ruled = [lines[0], ["-" * width for width in widths], *lines[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in ruled)


def cells_of(table: Table, measurements: Measurements) -> dict[str, dict[str, str]]:
    return {row: {column: cell(figure, values) for column, figure in figures.items()
                  if (values := figure.values(measurements))}
            for row, figures in table.rows.items()}


def render_lines(suite: Suite, measurements: Measurements) -> Iterator[str]:
    """A line for each row that has figures, to show while the other experiments still run."""
    for table in suite.tables:
        for row, found in cells_of(table, measurements).items():
            if found:
                yield f"{row} | " + " | ".join(f"{name}: {text}" for name, text in found.items())


def render_table(table: Table, measurements: Measurements) -> str:
    """Rows and columns without figures are left out."""
    cells = cells_of(table, measurements)
    columns = list(dict.fromkeys(column for row in cells.values() for column in row))
    if not columns:
        return ""
    return markdown([[table.corner, *columns],
                     *([row, *(found.get(column, "") for column in columns)]
                       for row, found in cells.items() if found)])


def render_suite(suite: Suite, results: Results) -> str:
    return "\n\n".join(f"{table.caption} ({series}):\n\n{text}"
                       for series, measurements in results.series.items() for table in suite.tables
                       if (text := render_table(table, measurements)))


def render_settings(results: Results) -> str:
    settings = (each["setting"] for measurements in results.series.values()
                for each in measurements.values())
    return "\n".join(f"- {setting}" for setting in dict.fromkeys(settings))
