"""A throwaway cluster, reachable only through a socket in its own temporary directory."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

from .command import SandboxError, run, server_directory, spawn
from .server import Server

DEFAULTS = {
    "listen_addresses": "",
    "fsync": "off",
    "timezone": "UTC",
    "lc_messages": "C",
    # Segments in the data directory go away with it, even after kill -9.
    "dynamic_shared_memory_type": "mmap",
}
START_SECONDS = 120
STOP_SIGNALS = {"fast": signal.SIGINT, "immediate": signal.SIGQUIT}


class Cluster:
    """A UTF8 cluster whose superuser is "postgres".  "with" starts it, and then removes it.

    With primary, it is a streaming standby of that cluster.
    """

    def __init__(
        self,
        server: Server,
        settings: Mapping[str, object] | None = None,
        *,
        primary: "Cluster | None" = None,
        port: int = 5432,  # only names the socket, unless listen_addresses is set
    ) -> None:
        self.server = server
        self.port = port
        self.directory = server_directory("simdcopy-")  # also holds the socket
        self.datadir = self.directory / "data"
        self.log_path = self.directory / "log"
        self.env = {"PGHOST": str(self.directory), "PGPORT": str(self.port),
                    "PGUSER": "postgres", "PGDATABASE": "postgres"}
        self.server_env: dict[str, str] = {}  # for the postmaster, from its next start
        self.postmaster: subprocess.Popen[str] | None = None
        try:
            self._create(primary)
            self.configure({**DEFAULTS, "port": self.port,
                            "unix_socket_directories": self.directory, **(settings or {})})
        except BaseException:
            self.destroy()
            raise

    def _create(self, primary: "Cluster | None") -> None:
        self.log_path.touch()
        if primary:
            self.run("pg_basebackup", "-d", primary.dsn(), "-D", self.datadir, "--no-sync",
                     "--checkpoint=fast", "--write-recovery-conf", as_server=True)
            return
        # A staged server runs initdb once, and its clusters are copies.
        pristine = self.server.root / "initdb" if self.server.root else self.datadir
        if not pristine.exists():
            self.run("initdb", "-D", pristine, "-U", "postgres", "--auth=trust",
                     "--encoding=UTF8", "--locale=C", "--no-sync", as_server=True)
        if pristine != self.datadir:
            run(["cp", "-a", pristine, self.datadir])

    def __enter__(self) -> "Cluster":
        try:
            self.start()
        except BaseException:
            self.destroy()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.destroy()

    def configure(self, settings: Mapping[str, object]) -> None:
        """Add to postgresql.conf, for the next start or reload."""
        with open(self.datadir / "postgresql.conf", "a") as conf:
            for name, value in settings.items():
                quoted = str(value).replace("\\", "\\\\").replace("'", "''")
                conf.write(f"{name} = '{quoted}'\n")

    def start(self) -> None:
        """Start the server, and wait until it takes connections."""
        # Even if this process is killed outright, the server does not outlive it.
        tether = ["setpriv", "--pdeathsig", "QUIT"] if shutil.which("setpriv") else []
        postgres = self.server.bindir / "postgres"
        with open(self.log_path, "a") as log:
            self.postmaster = spawn(
                [*tether, *self.server.wrapper, postgres, "-D", self.datadir],
                env={**self.server.env, **self.server_env}, cwd=self.directory, as_server=True,
                output=log.fileno())
        self.wait_until_ready()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.run("pg_isready", check=False).returncode != 0:
            exited = not self.postmaster or self.postmaster.poll() is not None
            if exited or time.monotonic() > deadline:
                raise SandboxError(f"the server did not start:\n{self.log()[-4000:]}")
            time.sleep(0.02)

    def stop(self, mode: str = "fast") -> None:
        """Stop the server, if it runs.  After "immediate", the next start runs recovery."""
        if self.postmaster:
            self.postmaster.send_signal(STOP_SIGNALS[mode])
            self.postmaster.wait()
            self.postmaster = None

    def restart(self, settings: Mapping[str, object] | None = None) -> None:
        self.stop()
        self.configure(settings or {})
        self.start()

    def destroy(self) -> None:
        self.stop("immediate")
        shutil.rmtree(self.directory)

    def log(self, offset: int = 0) -> str:
        """The server's log, from a byte offset on."""
        with open(self.log_path, "rb") as log:
            log.seek(offset, os.SEEK_SET)
            return log.read().decode(errors="replace")

    def dsn(self, dbname: str = "postgres", user: str = "postgres") -> str:
        """A libpq connection string."""
        parts = {"host": str(self.directory), "port": str(self.port),
                 "dbname": dbname, "user": user}
        return " ".join(
            "{}='{}'".format(key, value.replace("\\", "\\\\").replace("'", "\\'"))
            for key, value in parts.items())

    def run(
        self,
        program: str,
        *arguments: str | Path,
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        as_server: bool = False,
        check: bool = True,
    ) -> "subprocess.CompletedProcess[str]":
        """Run one of the installation's programs, aimed at this cluster."""
        return run([self.server.bindir / program, *arguments], env={**self.env, **(env or {})},
                   cwd=self.directory, as_server=as_server, stdin=stdin, check=check)

    def psql(self, script: str, dbname: str = "postgres") -> str:
        """Run a script, which stops at an error.  Returns its rows, with | between columns."""
        return self.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", self.dsn(dbname),
                        stdin=script).stdout.removesuffix("\n")
