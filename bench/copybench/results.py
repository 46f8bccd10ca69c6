"""Raw timings, kept in a JSON file by series and experiment."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

Sample = dict[str, float]  # "seconds", and whatever else the contender measures
Round = dict[str, Sample]  # one run of each contender, by name


class Measurement(TypedDict):
    setting: str  # the machine, the server and the scale
    rounds: list[Round]


Measurements = dict[str, Measurement]  # by experiment


def series_name(version: int, scale: float, overrides: Mapping[str, str]) -> str:
    """A run replaces only timings of its own series."""
    return ", ".join([f"PostgreSQL {version}", f"scale {scale:g}",
                      *(f"{name} = {value}" for name, value in sorted(overrides.items()))])


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.series: dict[str, Measurements] = (
            json.loads(path.read_text()) if path.exists() else {})

    def record(self, series: str, key: str, measurement: Measurement) -> None:
        """Replace one experiment's timings, and save."""
        self.series.setdefault(series, {})[key] = measurement
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(self.path.name + ".new")
        draft.write_text(json.dumps(self.series, indent=1))
        draft.replace(self.path)
