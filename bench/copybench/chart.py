"""The README's chart: simd_csv's speed-up per workload, as SVG."""

import math
from collections.abc import Iterator
from statistics import median

from .data import DIRECTIONS, DOCUMENT_WORKLOADS, WORKLOADS
from .model import Figure, ratio
from .results import Measurements
from .suites.formats import headline_figure

# Mid-tones and no background, so that it reads on a light page and on a dark one.
INK = "#768390"
COLOURS = {"from": "#2f81f7", "to": "#d9770b"}
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 760, 216, 52, 62, 30
BAR, LINE, GAP = 14, 16, 8
LIVE_CASES = {"everything": "key, 2 indexes, 2 foreign keys", "first_load": "the same, from empty",
              "rising_key": "rising key", "random_key": "random key", "upsert": "upsert"}
APP_CASES = {"generated_key": ("app_sales", "generated uuid key"),
             "before_trigger": ("app_sales", "BEFORE trigger"),
             "gin_jsonb": ("app_documents", "GIN on jsonb"), "gist": ("places", "GiST on points")}

Section = dict[str, dict[str, Figure]]  # by label and direction
SECTIONS: dict[str, Section] = {
    "Logged, with indexes": {label: {"from": ratio(f"live/sales/from/{case}")}
                             for case, label in LIVE_CASES.items()},
    "An application's tables": {label: {"from": ratio(f"app/{workload}/from/{case}")}
                                for case, (workload, label) in APP_CASES.items()},
    "jsonb, arrays, long text": {
        workload: {way: ratio(f"documents/{workload}/{way}") for way in DIRECTIONS}
        for workload in DOCUMENT_WORKLOADS},
    "Plain columns": {workload: {way: headline_figure(workload, "csv", way) for way in DIRECTIONS}
                      for workload in WORKLOADS},
}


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


def _speedups(section: Section, measurements: Measurements) -> dict[str, dict[str, float]]:
    found = {label: {direction: median(values) for direction, figure in figures.items()
                     if (values := figure.values(measurements))}
             for label, figures in section.items()}
    return {label: bars for label, bars in found.items() if bars}


def _group(y: int, label: str, bars: dict[str, float], unit: float) -> Iterator[str]:
    yield _text(LEFT - 10, y + LINE * len(bars) / 2 + 4, label, 'text-anchor="end"')
    for place, (direction, speedup) in enumerate(bars.items()):
        yield _bar(LEFT, y + LINE * place, speedup * unit, direction)
        yield _text(LEFT + speedup * unit + 5, y + LINE * place + BAR - 2, f"{speedup:.1f}×",
                    f'fill="{COLOURS[direction]}" font-weight="bold"')


def draw(version: int, measurements: Measurements) -> str:
    """Whatever has no figures is left out.  The result is empty if nothing has."""
    sections = {heading: groups for heading, section in SECTIONS.items()
                if (groups := _speedups(section, measurements))}
    if not sections:
        return ""
    largest = math.ceil(max(speedup for groups in sections.values() for bars in groups.values()
                            for speedup in bars.values()))
    unit = (WIDTH - LEFT - RIGHT) / largest

    body, bottom = [], TOP
    for heading, groups in sections.items():
        body.append(_text(LEFT - 10, bottom + BAR, heading, 'text-anchor="end" font-weight="bold"'))
        bottom += LINE + GAP
        for label, bars in groups.items():
            body += _group(bottom, label, bars, unit)
            bottom += LINE * len(bars) + GAP

    title = f"Speed-up of simd_csv over built-in csv (PostgreSQL {version}, one core)"
    parts = [f"<title>{title}</title>",
             _text(WIDTH / 2, 20, title, 'text-anchor="middle" font-size="15" font-weight="bold"'),
             *_legend(), *_grid(largest, unit, bottom), *body]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" '
        f'height="{bottom + BOTTOM}" viewBox="0 0 {WIDTH} {bottom + BOTTOM}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">',
        *parts, "</svg>\n"])
