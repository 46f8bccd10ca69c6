"""The README's chart: simd_csv's speed-up per workload, as SVG."""

import math
from collections.abc import Iterator
from statistics import median

from .data import DIRECTIONS, WORKLOADS
from .results import Measurements
from .suites.formats import headline_figure

# Mid-tones and no background, so that it reads on a light page and on a dark one.
INK = "#768390"
COLOURS = {"from": "#2f81f7", "to": "#d9770b"}
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 720, 116, 52, 62, 30
BAR, GROUP = 14, 40


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{words}</text>'


def _bar(x: float, y: float, width: float, direction: str) -> str:
    return (f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR}" rx="2" '
            f'fill="{COLOURS[direction]}"/>')


def _legend() -> Iterator[str]:
    for place, direction in enumerate(DIRECTIONS):
        yield _bar(LEFT + 130 * place, 34, BAR, direction)
        yield _text(LEFT + 130 * place + 20, 46, f"COPY {direction.upper()}")


def _grid(largest: int, unit: float, bottom: int) -> Iterator[str]:
    step = math.ceil(largest / 12)
    for tick in [1, *range(step + 1, largest + 1, step)]:
        x = LEFT + tick * unit
        style = 'stroke-dasharray="4 3"' if tick == 1 else 'opacity="0.2"'
        yield f'<path d="M{x:.1f} {TOP - 4}V{bottom}" stroke="{INK}" {style}/>'
        yield _text(x, bottom + 18, "built-in" if tick == 1 else f"{tick}×", 'text-anchor="middle"')


def draw(version: str, measurements: Measurements) -> str:
    """Empty if there are no headline figures."""
    speedups = {(workload, direction): median(values)
                for workload in WORKLOADS for direction in DIRECTIONS
                if (values := headline_figure(workload, "csv", direction).values(measurements))}
    if not speedups:
        return ""
    workloads = list(dict.fromkeys(workload for workload, _ in speedups))
    largest = math.ceil(max(speedups.values()))
    unit = (WIDTH - LEFT - RIGHT) / largest
    bottom = TOP + GROUP * len(workloads)
    title = f"Speed-up of simd_csv over built-in csv (PostgreSQL {version}, one core)"

    parts = [f"<title>{title}</title>", _text(LEFT, 20, title, 'font-size="15" font-weight="bold"'),
             *_legend(), *_grid(largest, unit, bottom)]
    for place, workload in enumerate(workloads):
        parts.append(_text(LEFT - 10, TOP + GROUP * place + BAR + 5, workload, 'text-anchor="end"'))
    for (workload, direction), speedup in speedups.items():
        y = TOP + GROUP * workloads.index(workload) + (BAR + 2) * DIRECTIONS.index(direction)
        parts.append(_bar(LEFT, y, speedup * unit, direction))
        parts.append(_text(LEFT + speedup * unit + 5, y + BAR - 2, f"{speedup:.1f}×",
                           f'fill="{COLOURS[direction]}" font-weight="bold"'))
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" '
        f'height="{bottom + BOTTOM}" viewBox="0 0 {WIDTH} {bottom + BOTTOM}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">',
        *parts, "</svg>\n"])
