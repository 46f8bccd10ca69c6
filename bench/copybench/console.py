"""Talking to the terminal, for the benchmark and the demo."""

import io
import signal
import sys
from collections.abc import Callable

from pgsandbox import SandboxError


def progress(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)


def run_main(main: Callable[[], None]) -> None:
    """Turn expected failures into messages, and signals into exits that remove the cluster."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        main()
    except (SandboxError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
