"""pg_dump and pg_restore of a schema, with and without simdcopy.accelerate."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .contenders import Contender, Trial, timed
from .lab import CheckFailed, Lab
from .results import Sample

ACCELERATE = {"PGOPTIONS": "-c session_preload_libraries=simdcopy -c simdcopy.accelerate=on"}


@dataclass(frozen=True)
class Dump(Contender):
    definition: str  # statements that make and fill the tables
    arguments: tuple[str, ...] = ()
    simd: bool = False

    def run(self, lab: Lab, program: str, *arguments: str | Path) -> str:
        lab.pin_new_backends(1)
        return lab.cluster.run(program, *arguments, env=ACCELERATE if self.simd else {}).stdout

    def create(self, lab: Lab) -> tuple[str, list[str]]:
        """Returns a new schema, and its tables."""
        schema = lab.new_schema_name()
        lab.admin.query(f"CREATE SCHEMA {schema}; SET LOCAL search_path = {schema};"
                        + self.definition)
        if self.simd and self.run(lab, "psql", "-XAtq", "-c", "COPY (SELECT WHERE false) TO STDOUT",
                                  "-c", "SELECT handled FROM simdcopy_last_copy()") != "t\n":
            raise CheckFailed("a program's COPY would not be accelerated")
        return schema, [name for [name] in lab.admin.query(
            f"SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname = '{schema}'")]

    def check_restore(self, lab: Lab, archive: Path, tables: list[str]) -> None:
        expected = [lab.digest(f"TABLE {table}") for table in tables]
        self.run(lab, "pg_restore", "--clean", "-d", "postgres", archive)
        if [lab.digest(f"TABLE {table}") for table in tables] != expected:
            raise CheckFailed("the restored rows differ")

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        (schema, tables), archive = self.create(lab), lab.new_path()

        def dump() -> None:
            self.run(lab, "pg_dump", "-Fc", "-n", schema, "-f", archive, *self.arguments)

        dump()
        self.check_restore(lab, archive, tables)
        dump()  # The restored rows get their hint bits.
        yield Trial(lambda: timed(dump))
        lab.admin.query(f"DROP SCHEMA {schema} CASCADE")


@dataclass(frozen=True)
class Restore(Dump):
    """With --data-only, the tables have their indexes, keys and triggers while they are loaded."""

    def prepare(self, lab: Lab) -> Iterator[Trial]:
        (schema, tables), archive = self.create(lab), lab.new_path()
        self.run(lab, "pg_dump", "-Fc", "-Z0", "-n", schema, "-f", archive)
        self.check_restore(lab, archive, tables)

        def measure() -> Sample:
            lab.admin.query(f"TRUNCATE {', '.join(tables)}" if "--data-only" in self.arguments
                            else f"DROP SCHEMA {schema} CASCADE")
            lab.settle()
            return timed(lambda: self.run(lab, "pg_restore", "-d", "postgres", *self.arguments,
                                          archive))

        yield Trial(measure)
        lab.admin.query(f"DROP SCHEMA {schema} CASCADE")
