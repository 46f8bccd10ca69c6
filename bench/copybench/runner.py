"""Running an experiment, for its timings or under the profiler."""

import shutil
import signal
import subprocess
import time
from contextlib import ExitStack

from pgsandbox import SandboxError, run

from .console import progress
from .contenders import Trial
from .lab import Lab
from .model import Experiment
from .results import Round

PROFILE_LINES = 40


def measure(lab: Lab, experiment: Experiment) -> list[Round]:
    """Check each contender, then time them in turn, reversing the order every round."""
    lab.use_settings(experiment.settings)
    with ExitStack() as stack:
        trials: dict[str, Trial] = {}
        for name, contender in experiment.contenders.items():
            if contender.is_usable(lab):
                try:
                    trials[name] = stack.enter_context(contender.trial(lab))
                except SandboxError as error:
                    raise SandboxError(f"{name}: {error}") from error
        lab.settle()
        rounds = []
        for number in range(experiment.runs):
            order = list(trials)[::-1 if number % 2 else 1]
            rounds.append({name: trials[name].measure() for name in order})
            progress(".", end="")
    return rounds


def profile(lab: Lab, experiment: Experiment, name: str, seconds: float) -> str:
    """Repeat one contender under perf, and return the symbols that took the most time."""
    if not shutil.which("perf"):
        raise SandboxError("--profile needs perf, which Debian has in linux-perf")
    lab.use_settings(experiment.settings)
    output = lab.new_path(".perf")
    with experiment.contenders[name].trial(lab) as trial:
        if trial.pid is None:
            raise SandboxError(f'"{name}" has no backend to profile')
        lab.settle()
        times: list[float] = []
        with subprocess.Popen(["perf", "record", "--quiet", "--no-buildid-cache", "-e", "cpu-clock",
                               "-p", str(trial.pid), "-o", output]) as perf:
            deadline = time.monotonic() + seconds
            try:
                while not times or time.monotonic() < deadline:
                    times.append(trial.measure()["seconds"])
            finally:
                perf.send_signal(signal.SIGINT)

    def top(key: str, count: int) -> str:
        report = run(["perf", "report", "--stdio", "--quiet", "--sort", key, "-i", output]).stdout
        return "\n".join(line.rstrip(" -") for line in report.strip("\n").splitlines()[:count])

    return (f"{experiment.key}, {name}: best of {len(times)} runs {min(times) * 1000:.1f} ms\n"
            f"The samples include the resetting of the table. With --keep they stay in {output}"
            f"\n\n{top('dso', 5)}\n\n{top('dso,symbol', PROFILE_LINES)}\n")
