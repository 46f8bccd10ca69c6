"""Finding a table and options with which a user's file loads, and saying what it took."""

from pathlib import Path

from copybench.wire import Connection, ServerError, identifier
from pgsandbox import SandboxError

from .race import load_statement
from .sniff import Layout

BAD_ENCODING = "22021"
BAD_FORMAT = "22P04"
# Tried in turn when the file's shape is refused.  The last gives up rows, which are then shown.
REMEDIES: list[list[str]] = [
    [], ["stray_quotes 'literal'"], ["null_padding"], ["rejects_table 'rejects'"]]
SHOWN = 3


def create_table(session: Connection, layout: Layout) -> None:
    columns = ", ".join(f"{identifier(name)} {kind}" for name, kind in layout.columns.items())
    session.query(f"DROP TABLE IF EXISTS target; CREATE UNLOGGED TABLE target ({columns})")


def revise(layout: Layout, error: ServerError) -> bool:
    """Take back a guess that the rest of the file has proved wrong, if the error shows one."""
    if error.fields["C"] == BAD_ENCODING and not layout.encoding and not layout.has_bom:
        layout.encoding = "WIN1252"
        return True
    for name, kind in layout.columns.items():
        if kind != "text" and f", column {name}: " in error.fields.get("W", ""):
            layout.columns[name] = "numeric" if kind == "bigint" else "text"
            return True
    return False


def try_load(session: Connection, path: Path, layout: Layout, remedy: list[str]) -> None:
    while True:
        create_table(session, layout)
        try:
            session.query(load_statement(path, "simd_csv", layout.options() + remedy))
            return
        except ServerError as error:
            if not revise(layout, error):
                raise


def find_options(session: Connection, path: Path, layout: Layout) -> list[str]:
    """Leaves the table "target" made, and the layout corrected."""
    errors = []
    for remedy in REMEDIES:
        try:
            try_load(session, path, layout, remedy)
        except ServerError as error:
            errors.append(error)
            if error.fields["C"] not in (BAD_FORMAT, BAD_ENCODING):
                break
        else:
            return layout.options() + remedy
    raise SandboxError(f"simdcopy cannot load this file:\n{errors[0]}")


def warnings(session: Connection) -> list[str]:
    """What the last load warned of, and the rows that it set aside."""
    notes = [str(notice) for notice in session.notices if notice.fields["S"] == "WARNING"][:SHOWN]
    if session.value("SELECT to_regclass('rejects')"):
        rows = session.query(
            f"SELECT count(*) OVER (), line, message FROM rejects ORDER BY line LIMIT {SHOWN}")
        if rows:
            notes.append(f"Rows that simdcopy set aside in its rejects table: {rows[0][0]}\n"
                         + "\n".join(f"  line {line}: {message}" for _, line, message in rows))
    return notes
