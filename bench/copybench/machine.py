"""What Linux tells about the machine and about a backend."""

import os
import platform
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pgsandbox import run

POLL_SECONDS = 0.0005
CORES = os.sched_getaffinity(0)  # before this process pins itself


def _field(path: str, name: str) -> str:
    found = re.search(rf"^{name}\s*:\s*(.*)", Path(path).read_text(), re.MULTILINE)
    return found[1] if found else ""


def _megabytes(path: str, name: str) -> float:
    return int(_field(path, name).split()[0]) / 1024


def describe() -> str:
    cpu = _field("/proc/cpuinfo", "model name") or platform.machine()
    virtual = " virtual" if "hypervisor" in _field("/proc/cpuinfo", "flags") else ""
    memory = _megabytes("/proc/meminfo", "MemTotal") / 1024
    release = ".".join(platform.release().split(".")[:2])
    return f"{cpu}, {os.cpu_count()}{virtual} cores, {memory:.0f} GB, Linux {release}"


def file_system(path: Path) -> str:
    return run(["df", "--output=fstype", path]).stdout.split()[-1]


def private_megabytes(pid: int) -> float:
    return _megabytes(f"/proc/{pid}/status", "RssAnon")


def thread_count(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/task"))


def process_cpu_seconds(pid: int) -> float:
    """Of all threads, ended ones too.  The clock is the one clock_getcpuclockid(3) returns."""
    return time.clock_gettime(~pid << 3 | 2)


def main_thread_cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9


@contextmanager
def polling(look: Callable[[], bool]) -> Iterator[None]:
    """Keep calling look() in the background, while it returns true."""
    done = threading.Event()

    def poll() -> None:
        while look() and not done.wait(POLL_SECONDS):
            pass

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
