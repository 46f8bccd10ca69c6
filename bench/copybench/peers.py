"""Contenders that are other programs."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pgsandbox import run

from .contenders import Contender, Trial
from .data import File
from .lab import CheckFailed, Lab
from .results import Sample
from .wire import literal


@dataclass(frozen=True)
class Pgbench(Contender):
    """One client, on the other core, with or without the library in its backend."""

    script: str
    transactions: int  # at scale 1
    library: bool

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        count = max(10, round(self.transactions * lab.scale))
        env = {"PGOPTIONS": "-c session_preload_libraries=simdcopy"} if self.library else {}

        def measure() -> Sample:
            lab.pin_new_backends(1)
            report = lab.cluster.run("pgbench", "-b", self.script, "-t", str(count), env=env)
            return {"seconds": count / float(re.findall(r"tps = ([\d.]+)", report.stdout)[0])}

        lab.cluster.run("pgbench", "--initialize", "--quiet")
        measure()
        yield Trial(measure)


@dataclass(frozen=True)
class DuckDB(Contender):
    """A load into a table in memory, on one thread, by DuckDB's own clock."""

    file: File
    options: str = "FORMAT csv, HEADER false, AUTO_DETECT false, QUOTE '\"', ESCAPE '\"'"

    def is_usable(self, lab: Lab) -> bool:
        return bool(lab.duckdb)

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        table = lab.table(self.file.data)
        rows = lab.expected_digest(f"TABLE {table}")[0]
        columns = lab.admin.value(
            "SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', '"
            f" ORDER BY attnum) FROM pg_attribute WHERE attrelid = '{table}'::regclass"
            " AND attnum > 0")
        script = (
            "SET autoinstall_known_extensions = false; SET threads = 1;\n"
            f"CREATE TABLE target ({columns});\n.timer on\n"
            f"COPY target FROM {literal(lab.file(self.file))} ({self.options});\n"
            ".timer off\nSELECT count(*) FROM target;\n")
        cores = ",".join(map(str, lab.server_cores(1)))

        def measure() -> Sample:
            output = run(["taskset", "-c", cores, lab.duckdb, "-init", os.devnull, "-bail", "-list",
                          "-noheader"], stdin=script).stdout
            if output.split()[-1] != rows:
                raise CheckFailed(f"DuckDB did not load {rows} rows:\n{output}")
            return {"seconds": max(0.001, float(re.findall(r"real ([\d.]+)", output)[0]))}

        measure()
        yield Trial(measure)
