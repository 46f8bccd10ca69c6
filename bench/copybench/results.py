"""Raw timings, kept in a JSON file by server version and experiment."""

import json
from pathlib import Path
from typing import TypedDict

Sample = dict[str, float]  # "seconds", and whatever else the contender measures
Round = dict[str, Sample]  # one run of each contender, by name


class Measurement(TypedDict):
    setting: str  # the machine, the server and the scale
    rounds: list[Round]


Measurements = dict[str, Measurement]  # by experiment


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.servers: dict[str, Measurements] = (
            json.loads(path.read_text()) if path.exists() else {})

    def newest_first(self) -> list[tuple[str, Measurements]]:
        return sorted(self.servers.items(), key=lambda item: -int(item[0]))

    def record(self, version: int, key: str, measurement: Measurement) -> None:
        """Replace one experiment's timings, and save."""
        self.servers.setdefault(str(version), {})[key] = measurement
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(self.path.name + ".new")
        draft.write_text(json.dumps(self.servers, indent=1))
        draft.replace(self.path)
