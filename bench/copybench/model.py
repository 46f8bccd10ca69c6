"""How a suite is declared: experiments to run, and tables of figures to draw from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from .contenders import Contender
from .results import Measurements, Round


@dataclass(frozen=True)
class Experiment:
    """Contenders that take turns, so that their times can be compared round by round."""

    key: str
    workload: str
    direction: str
    contenders: Mapping[str, Contender]
    runs: int
    settings: Mapping[str, object] = field(default_factory=dict)  # on top of the usual ones


@dataclass(frozen=True)
class Figure:
    """A number worked out for each round of an experiment."""

    key: str
    formula: Callable[[Round], float]
    digits: int = 2
    spread: bool = True

    def values(self, measurements: Measurements) -> list[float]:
        """Empty if the experiment, or a contender that the figure needs, has not run."""
        try:
            return [self.formula(each) for each in measurements[self.key]["rounds"]]
        except KeyError:
            return []


@dataclass
class Table:
    caption: str
    corner: str = "workload"
    rows: dict[str, dict[str, Figure]] = field(default_factory=dict)

    def put(self, row: str, column: str, figure: Figure) -> None:
        self.rows.setdefault(row, {})[column] = figure


@dataclass
class Suite:
    name: str
    runs: int = 3
    settings: Mapping[str, object] = field(default_factory=dict)
    experiments: list[Experiment] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)

    def table(self, caption: str, corner: str = "workload") -> Table:
        self.tables.append(Table(caption, corner))
        return self.tables[-1]

    def experiment(self, workload: str, direction: str, contenders: Mapping[str, Contender],
                   detail: Sequence[str] = (), runs: int = 0,
                   settings: Mapping[str, object] | None = None) -> str:
        """Add an experiment, and return its key."""
        key = "/".join([self.name, workload, direction, *detail])
        self.experiments.append(
            Experiment(key, workload, direction, contenders, runs or self.runs,
                       {**self.settings, **(settings or {})}))
        return key


def time_ratio(each: Round, over: str, under: str) -> float:
    return each[over]["seconds"] / each[under]["seconds"]


def ratio(key: str, over: str = "built-in", under: str = "simdcopy") -> Figure:
    """One contender's time over another's: by default, simdcopy's speed-up."""
    return Figure(key, lambda each: time_ratio(each, over, under))


def milliseconds(key: str, contender: str) -> Figure:
    return Figure(key, lambda each: each[contender]["seconds"] * 1000, digits=0, spread=False)


def microseconds_each(key: str, contender: str) -> Figure:
    """The time of one statement, for a contender that runs many."""
    return Figure(key, lambda each: each[contender]["seconds"] / each[contender]["statements"]
                  * 1e6, digits=0, spread=False)
