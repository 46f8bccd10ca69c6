"""The things that are timed: one way each of loading or exporting some data."""

import filecmp
import os
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from . import machine
from .data import File, Target
from .lab import CheckFailed, Lab, copy_options, require_handled
from .results import Sample
from .wire import Connection, literal


@dataclass(frozen=True)
class Trial:
    """A contender that is checked, warm and ready to be timed."""

    measure: Callable[[], Sample]
    pid: int | None = None  # of its backend


class Contender(ABC):
    def is_usable(self, lab: Lab) -> bool:
        return True

    @abstractmethod
    def prepare(self, lab: Lab) -> Iterator[Trial]:
        """Set up and check, yield once, and clean up."""

    @contextmanager
    def trial(self, lab: Lab) -> Iterator[Trial]:
        yield from self.prepare(lab)


def timed(action: Callable[[], object]) -> Sample:
    start = time.perf_counter()
    action()
    return {"seconds": time.perf_counter() - start}


def timed_with_helpers_first(pid: int, action: Callable[[], object]) -> Sample:
    """Once helper threads exist, let the backend's own run only when they have nothing to do."""
    def give_way() -> bool:
        if machine.thread_count(pid) == 1:
            return True
        os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))
        return False

    own, total = machine.main_thread_cpu_seconds(pid), machine.process_cpu_seconds(pid)
    with machine.polling(give_way):
        sample = timed(action)
    try:
        os.sched_setscheduler(pid, os.SCHED_OTHER, os.sched_param(0))
    except PermissionError:
        return sample  # the next helpers will inherit the idle policy, so there is no figure
    return {**sample, "own_cpu": machine.main_thread_cpu_seconds(pid) - own,
            "total_cpu": machine.process_cpu_seconds(pid) - total}


@dataclass(frozen=True)
class Copy(Contender):
    """What loads and exports have in common.  Each contender has a backend of its own."""

    file: File
    simd: bool = False
    options: str = ""
    via: str = "file"  # or "program", or the client's messages: "blocks" or "rows"
    kernel: str = ""
    cores: int = 1
    library: bool = False  # load the library even for a built-in format
    helpers_first: bool = False
    format: str = ""  # if not the file's

    def is_usable(self, lab: Lab) -> bool:
        return (self.cores <= len(lab.cores) and lab.has_workload(self.file.data.workload)
                and (not self.kernel or lab.has_kernel(self.kernel)))

    def connect(self, lab: Lab) -> Connection:
        session = lab.connect(self.cores)
        if self.simd or self.library:
            session.query("LOAD 'simdcopy'")
        if self.kernel:
            session.query(f"SET simdcopy.kernel = {self.kernel}")
        if self.file.data.toast:
            session.query(f"SET default_toast_compression = {self.file.data.toast}")
        return session

    def with_clause(self) -> str:
        prefix = "simd_" if self.simd else ""
        return copy_options(f"FORMAT {prefix}{self.format or self.file.format}", self.options)

    def time(self, session: Connection, action: Callable[[], object]) -> Sample:
        if self.helpers_first:
            sample = timed_with_helpers_first(session.pid, action)
        else:
            sample = timed(action)
        if self.simd:
            require_handled(session)
            sample["threads"] = int(session.value("SELECT threads FROM simdcopy_last_copy()"))
        return sample


@dataclass(frozen=True)
class Load(Copy):
    target: Target = Target()
    columns: str = ""  # those that are loaded and checked, if not all
    expected: str = "TABLE {}"  # the rows that must arrive
    recipe: str = ""  # statements in place of the plain COPY; {} stands for its FROM and options

    def action(self, lab: Lab, session: Connection) -> Callable[[], object]:
        options = self.with_clause()
        if self.via in ("blocks", "rows"):
            messages = lab.file(self.file, self.via)
            return lambda: session.copy_in(f"COPY target FROM STDIN {options}", messages)
        source = literal(lab.file(self.file))
        if self.via == "program":
            source = "PROGRAM " + literal(f"{self.file.codec} -dc < {source}")
        columns = f"({self.columns})" if self.columns else ""
        recipe = self.recipe or f"COPY target {columns} {{}}"
        statements = recipe.format(f"FROM {source} {options}")
        return lambda: session.query(statements)

    def check(self, lab: Lab, schema: str) -> int:
        """Returns the number of rows.  Built-in COPY is trusted to read what it wrote."""
        expected = lab.expected_digest(self.expected.format(lab.table(self.file.data)))
        if self.simd or self.recipe:
            found = lab.digest(f"SELECT {self.columns or '*'} FROM {schema}.target")
            if found != expected:
                raise CheckFailed(f"loaded rows and hash {found}, expected {expected}")
        return int(expected[0])

    def undo(self, session: Connection) -> None:
        for statement in self.target.undo:
            session.query(statement)

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        schema = lab.new_schema_name()
        lab.create_target(schema, self.target, self.file.data)
        with closing(self.connect(lab)) as session:
            session.query(f"SET search_path = {schema}, public")
            action = self.action(lab, session)
            memory: list[float] = []

            def note_memory() -> bool:
                memory.append(machine.private_megabytes(session.pid))
                return True

            def empty() -> None:
                self.undo(session)
                if self.target.logged:
                    lab.settle()

            def measure() -> Sample:
                sample = self.time(session, action)
                empty()
                return {**sample, "rows": rows, "megabytes": max(memory)}

            with machine.polling(note_memory):
                action()
            rows = self.check(lab, schema)
            empty()
            yield Trial(measure, session.pid)
        lab.admin.query(f"DROP SCHEMA {schema} CASCADE")


@dataclass(frozen=True)
class LiveLoad(Load):
    """A load into a table that is made anew each time, and checkpointed.

    Such runs are too long to spend one on warming up.  So the first is timed like the others, and
    is checked before its time is handed in.
    """

    def check(self, lab: Lab, schema: str) -> int:
        if self.simd:
            lab.admin.query(
                "CREATE EXTENSION IF NOT EXISTS amcheck;"
                "SELECT bt_index_check(c.oid, heapallindexed => true) FROM pg_class c"
                " JOIN pg_am ON relam = pg_am.oid AND amname = 'btree' AND relkind = 'i'"
                f" WHERE relnamespace = '{schema}'::regnamespace")
        return super().check(lab, schema)

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        schema, checked = lab.new_schema_name(), False
        with closing(self.connect(lab)) as session:
            session.query(f"CREATE SCHEMA {schema}; SET search_path = {schema}, public")
            action = self.action(lab, session)

            def measure() -> Sample:
                nonlocal checked
                session.query(self.target.definition)
                lab.settle()
                start = session.value("SELECT pg_current_wal_insert_lsn()")
                sample = self.time(session, action)
                [[wal, indexes]] = session.query(
                    f"SELECT pg_current_wal_insert_lsn() - '{start}', sum(pg_indexes_size(oid))"
                    f" FROM pg_class WHERE relnamespace = '{schema}'::regnamespace")
                if not checked:
                    self.check(lab, schema)
                    checked = True
                self.undo(session)
                return {**sample, "wal_bytes": float(wal), "index_bytes": float(indexes)}

            yield Trial(measure, session.pid)
        lab.admin.query(f"DROP SCHEMA {schema} CASCADE")


@dataclass(frozen=True)
class SmallLoads(Load):
    """The file in pieces, each with a COPY and a transaction of its own."""

    lines: int = 1

    def action(self, lab: Lab, session: Connection) -> Callable[[], object]:
        statements = [f"COPY target FROM {literal(path)} {self.with_clause()}"
                      for path in lab.pieces(self.file, self.lines)]
        return lambda: [session.query(statement) for statement in statements]

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        count = float(len(lab.pieces(self.file, self.lines)))
        for trial in super().prepare(lab):
            yield replace(trial, measure=lambda: {**trial.measure(), "statements": count})


@dataclass(frozen=True)
class ManyFiles(Load):
    """The file in pieces, all in one transaction: by a pattern, or by a built-in COPY for each."""

    lines: int = 1

    def action(self, lab: Lab, session: Connection) -> Callable[[], object]:
        pieces = lab.pieces(self.file, self.lines)
        statements = ";".join(f"COPY target FROM {literal(path)} {self.with_clause()}"
                              for path in ([pieces[0].with_name("*")] if self.simd else pieces))
        return lambda: session.query(statements)


@dataclass(frozen=True)
class Earlier(Contender):
    """A contender on the cluster that has the other build of simdcopy."""

    contender: Contender

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        assert lab.earlier
        return self.contender.prepare(lab.earlier)


@dataclass(frozen=True)
class Export(Copy):
    """Its file is what must come out."""

    source: str = "{}"  # what to export, in which {} stands for the table

    def run(self, session: Connection, table: str, path: Path) -> None:
        if self.via == "rows":
            session.copy_out(f"COPY {table} TO STDOUT {self.with_clause()}")
        else:
            session.query(f"COPY {table} TO {literal(path)} {self.with_clause()}")

    def is_right(self, lab: Lab, session: Connection, table: str) -> bool:
        if self.via == "rows":
            found = session.copy_out(f"COPY {table} TO STDOUT {self.with_clause()}", keep=True)
            return found == lab.file(self.file, "rows").read_bytes()
        path, expected = lab.new_path(), lab.file(replace(self.file, codec=""))
        self.run(session, table, path)
        try:
            if self.file.codec:
                unpacked = subprocess.check_output([self.file.codec, "-dc", path])
                return unpacked == expected.read_bytes()
            return filecmp.cmp(path, expected, shallow=False)
        finally:
            path.unlink()

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        table = self.source.format(lab.table(self.file.data))
        with closing(self.connect(lab)) as session:
            def measure() -> Sample:
                return self.time(session, lambda: self.run(session, table, Path(os.devnull)))

            if not self.simd:
                measure()
            elif not self.is_right(lab, session, table):
                raise CheckFailed("the output differs from built-in COPY's")
            yield Trial(measure, session.pid)


COPIES: dict[str, type[Copy]] = {"from": Load, "to": Export}
