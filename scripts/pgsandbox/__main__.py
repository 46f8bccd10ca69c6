"""python3 -m pgsandbox [--bare|--strict|--citus] [command ...]

Run a command or a shell beside a throwaway server.  PGHOST and its kin lead to the server, and
PATH and PG_CONFIG to its private installation.

--bare    simdcopy is not installed there
--strict  simdcopy is built as for the tests, with assertions
--citus   the server is a Citus coordinator, with two workers
"""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack

from . import Cluster, SandboxError, citus_cluster, staged
from .command import environment

MODES = ("--bare", "--strict", "--citus")


def main(command: list[str]) -> int:
    checker = os.environ.get("SIMDCOPY_CHECKER", "")
    mode = command.pop(0) if command and command[0] in MODES else ""
    with ExitStack() as stack:
        server = stack.enter_context(
            staged(simdcopy=mode != "--bare", checker=checker, strict=mode == "--strict"))
        if mode == "--citus":
            cluster = stack.enter_context(citus_cluster(server)).coordinator
        else:
            cluster = stack.enter_context(Cluster(server))
        if mode != "--bare":
            cluster.psql("CREATE EXTENSION simdcopy")

        env = {**cluster.env, "PG_CONFIG": str(server.pg_config),
               "PATH": f"{server.bindir}{os.pathsep}{os.environ['PATH']}"}
        if not command:
            print(f"PostgreSQL {server.version} runs in $PGHOST ({cluster.directory}) until this "
                  "shell exits.\nIts log is $PGHOST/log, and it can use files in that directory.")
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command
        status = subprocess.call(command or [os.environ.get("SHELL", "sh")], env=environment(env))
    return status


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        sys.exit(main(sys.argv[1:]))
    except SandboxError as error:
        sys.exit(str(error))
