"""The cluster under measurement, with the tables and files made for it so far."""

import itertools
import os
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pgsandbox import Cluster, SandboxError, Server, run

from . import machine
from .data import Data, File, Target
from .wire import Connection, ServerError, frame, literal

# docs/performance.md gives the reasons.
SETTINGS = {
    "shared_buffers": "1GB",
    "max_wal_size": "16GB",
    "checkpoint_timeout": "1d",
    "autovacuum": "off",
    "bgwriter_lru_maxpages": 0,
    "checkpoint_flush_after": 0,
    "synchronize_seqscans": "off",
    "max_parallel_workers_per_gather": 0,
    "jit": "off",
}
BIG_MESSAGE = 64 * 1024
WORTH_SYNCING = 1024 * 1024


class CheckFailed(SandboxError):
    """A contender gave a wrong result, or did not run the way it was meant to."""


def settings_for(server: Server) -> dict[str, object]:
    toast = "lz4" if "--with-lz4" in server.config["CONFIGURE"] else "pglz"
    return {**SETTINGS, "default_toast_compression": toast}


def copy_options(*options: str) -> str:
    return "(" + ", ".join(filter(None, options)) + ")"


def require_handled(session: Connection) -> None:
    [[handled, reason]] = session.query("SELECT handled, reason FROM simdcopy_last_copy()")
    if handled != "t":
        raise CheckFailed(f"simdcopy left the COPY to the server: {reason}")


class Lab:
    def __init__(self, cluster: Cluster, core: int | None, scale: float, duckdb: str) -> None:
        self.cluster = cluster
        self.scale = scale
        self.duckdb = duckdb
        self.earlier: Lab | None = None  # the same with another build of simdcopy
        self.cores = machine.CORES
        self.core = core
        if core is not None:
            os.sched_setaffinity(0, self.cores - {core} or self.cores)
        # Only the sessions that ask for the library get it.
        cluster.psql("CREATE EXTENSION simdcopy; SELECT simdcopy_autoload(false)")
        self.admin = self.connect()
        self._settled = 0.0
        self._serial = itertools.count()
        self._tables: dict[Data, str] = {}
        self._files: dict[tuple[File, str], Path] = {}
        self._pieces: dict[tuple[File, int], list[Path]] = {}
        self._digests: dict[str, list[str]] = {}
        self._settings: Mapping[str, object] = {}

    def use_settings(self, settings: Mapping[str, object]) -> None:
        """Restart with these on top of the usual ones, if need be.  The tables survive that."""
        if self.earlier:
            self.earlier.use_settings(settings)
        if settings == self._settings:
            return
        self.admin.close()
        self.cluster.stop()
        (self.cluster.datadir / "postgresql.auto.conf").write_text(
            "".join(f"{name} = {literal(value)}\n" for name, value in settings.items()))
        self.cluster.start()
        self.admin = self.connect()
        self._settings = settings

    def server_cores(self, count: int) -> set[int]:
        if self.core is None:
            return self.cores
        return {self.core, *sorted(self.cores - {self.core})[:count - 1]}

    def pin_new_backends(self, count: int) -> None:
        assert self.cluster.postmaster
        os.sched_setaffinity(self.cluster.postmaster.pid, self.server_cores(count))

    def connect(self, cores: int = 1) -> Connection:
        self.pin_new_backends(cores)
        return Connection(self.cluster)

    def has_kernel(self, name: str) -> bool:
        try:
            self.admin.query(f"LOAD 'simdcopy'; SET simdcopy.kernel = {name}; RESET ALL")
        except ServerError:
            return False
        return True

    def has_workload(self, name: str) -> bool:
        """The one that needs pgvector is left out where the server lacks it."""
        return name != "halfvecs" or self.admin.query(
            "SELECT to_regclass('workload.halfvecs') IS NOT NULL") == [["t"]]

    def new_path(self, suffix: str = "") -> Path:
        return self.cluster.directory / f"file{next(self._serial)}{suffix}"

    def table(self, data: Data) -> str:
        workload = f"workload.{data.workload}"
        if not data.query:
            return workload
        if data not in self._tables:
            name = f"workload.derived{next(self._serial)}"
            toast = f"SET LOCAL default_toast_compression = {data.toast};" if data.toast else ""
            self.admin.query(f"CREATE UNLOGGED TABLE {name} ({data.columns.format(workload)});"
                             f"{toast} INSERT INTO {name} {data.query.format(workload)}")
            self.admin.query(f"VACUUM (FREEZE) {name}")
            self._tables[data] = name
        return self._tables[data]

    def file(self, file: File, framing: str = "") -> Path:
        """framing "blocks" or "rows" gives the CopyData messages that carry the file."""
        if (file, framing) not in self._files:
            path = self.new_path()
            self._write(file, framing, path)
            path.chmod(0o644)
            self._files[file, framing] = path
        return self._files[file, framing]

    def pieces(self, file: File, lines: int) -> list[Path]:
        """The file, cut into files of so many lines that are alone in their directory."""
        if (file, lines) not in self._pieces:
            directory = self.new_path()
            directory.mkdir()
            run(["split", f"--lines={lines}", "--suffix-length=6", self.file(file),
                 f"{directory}/"])
            run(["chmod", "-R", "a+rX", directory])
            self._pieces[file, lines] = sorted(directory.iterdir())
        return self._pieces[file, lines]

    def _write(self, file: File, framing: str, path: Path) -> None:
        query = file.query.format(self.table(file.data))
        options = copy_options(f"FORMAT {file.format}", file.options)
        if framing == "rows":
            path.write_bytes(self.admin.copy_out(f"COPY ({query}) TO STDOUT {options}", keep=True))
        elif framing == "blocks":
            with open(self.file(file), "rb") as plain, open(path, "wb") as messages:
                while block := plain.read(BIG_MESSAGE):
                    messages.write(frame(b"d", block))
        elif file.codec:
            with open(path, "wb") as packed:
                subprocess.run([file.codec, "-c", self.file(replace(file, codec=""))],
                               stdout=packed, check=True)
        elif file.edit:
            path.write_bytes(file.edit(self.file(replace(file, edit=None)).read_bytes()))
        else:
            self.admin.query(f"COPY ({query}) TO {literal(path)} {options}")

    def create_target(self, schema: str, target: Target, data: Data) -> None:
        self.admin.query(f"CREATE SCHEMA {schema}; SET LOCAL search_path = {schema};"
                         + target.definition.format(self.table(data)))

    def digest(self, query: str) -> list[str]:
        """The number of a query's rows, and a hash of them that ignores their order."""
        return self.admin.query(
            f"SELECT count(*), sum(hashtextextended(t::text, 0)) FROM ({query}) t")[0]

    def expected_digest(self, query: str) -> list[str]:
        if query not in self._digests:
            self._digests[query] = self.digest(query)
        return self._digests[query]

    def new_schema_name(self) -> str:
        return f"trial{next(self._serial)}"

    def settle(self) -> None:
        """Write out what is dirty, so that nothing is written back during a timed run."""
        if self.earlier:
            self.earlier.settle()
        start = time.time()
        self.admin.query("CHECKPOINT")
        for directory, _, names in os.walk(self.cluster.directory):
            for path in (Path(directory, name) for name in names):
                # The checkpointer may still be removing files.
                with suppress(FileNotFoundError):
                    status = path.stat()
                    if status.st_size >= WORTH_SYNCING and status.st_mtime >= self._settled:
                        with open(path, "rb") as file:
                            os.fdatasync(file)
        self._settled = start
