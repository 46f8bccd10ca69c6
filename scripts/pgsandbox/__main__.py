"""python3 -m pgsandbox [--bare] [command ...]: run a command or shell beside a throwaway server.

PGHOST and its kin lead to the server, and PATH and PG_CONFIG to its private installation.
With --bare, simdcopy is not installed there.
"""

import os
import signal
import subprocess
import sys

from . import Cluster, SandboxError, staged
from .command import environment


def main(command: list[str]) -> int:
    checker = os.environ.get("SIMDCOPY_CHECKER", "")
    if bare := command[:1] == ["--bare"]:
        command = command[1:]
    with staged(simdcopy=not bare, checker=checker) as server, Cluster(server) as cluster:
        if not bare:
            cluster.psql("CREATE EXTENSION simdcopy")
        env = {**cluster.env, "PG_CONFIG": str(server.pg_config),
               "PATH": f"{server.bindir}{os.pathsep}{os.environ['PATH']}"}
        if not command:
            print(f"PostgreSQL {server.version} runs in $PGHOST ({cluster.directory}) until this "
                  "shell exits.\nIts log is $PGHOST/log, and it can use files in that directory.")
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command
        return subprocess.call(command or [os.environ.get("SHELL", "sh")], env=environment(env))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        sys.exit(main(sys.argv[1:]))
    except SandboxError as error:
        sys.exit(str(error))
