"""The demo on a user's file, for which simdcopy_sniff() finds the table and the options."""

import shutil
import textwrap
from pathlib import Path

from copybench.lab import CheckFailed, require_handled
from copybench.wire import Connection, ServerError, literal
from pgsandbox import SandboxError

from .race import (AGREED, DIFFERENT_ROWS, Times, load_statement, print_times, race_exports,
                   time_load)

# What to add, by SQLSTATE, so that there is still a load to show.  The printed COPY has the option.
REMEDIES = {"22021": "encoding 'WIN1252'", "22P04": "rejects_table 'rejects'"}
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
SHOWN = 3
SMALL_BYTES = 1 << 20


def try_load(session: Connection, path: Path, options: str) -> tuple[str, str]:
    """Make and fill the table "target".  Returns the CREATE TABLE and the COPY that did it."""
    [[create, copy]] = session.query(
        "SELECT create_statement, copy_statement"
        f" FROM simdcopy_sniff({literal(path)}::text, {literal(options)}, 'target')")
    session.query(f"DROP TABLE IF EXISTS target, rejects; {create};"
                  f"ALTER TABLE target SET UNLOGGED; {copy}")
    return create, copy


def find_statements(session: Connection, path: Path) -> tuple[str, str]:
    """If a remedy does not help, the user sees the first error, which has simdcopy's hint."""
    try:
        return try_load(session, path, "")
    except ServerError as error:
        refusal = SandboxError(f"simdcopy cannot load this file:\n{error}")
        if not (remedy := REMEDIES.get(error.fields["C"])):
            raise refusal from None
    try:
        statements = try_load(session, path, remedy)
    except ServerError:
        raise refusal from None
    if session.value("SELECT EXISTS (TABLE target)") != "t":
        raise refusal
    print(f"\nThe file does not load as it is, so the demo adds {remedy}.")
    return statements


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


def time_built_in(session: Connection, path: Path, copy: str,
                  found: list[str]) -> tuple[float, str]:
    """Built-in COPY's time, and what it is a time of.  The table holds simdcopy's rows."""
    clean = path.with_name("clean.csv")
    session.query(f"COPY target TO {literal(clean)} (format csv)")
    try:
        seconds, expected = time_load(session, copy.replace(" (FORMAT simd_", " (FORMAT ", 1))
    except ServerError as error:
        reason = f"refuses this file or these options:\n{textwrap.indent(str(error), '  ')}"
    else:
        if expected == found:
            return seconds, AGREED
        with open(path, "rb") as file:
            if file.read(3) != BYTE_ORDER_MARK or expected[0] != found[0]:
                raise CheckFailed(DIFFERENT_ROWS)
        reason = "keeps the file's byte-order mark in the first value, and simdcopy drops it."
    seconds, _ = time_load(session, load_statement(clean, "csv"))
    return seconds, (f"Built-in COPY {reason}\nSo its time is for a plain CSV file of the rows that"
                     " simdcopy loaded. Both exported the same bytes.")


def check_readable(path: Path) -> None:
    if not path.is_file():
        raise SandboxError(f"{path} " + ("is not a file." if path.exists() else "does not exist."))


def demo_file(session: Connection, directory: Path, original: Path) -> None:
    path = directory / "input"  # where the server's user can read it
    shutil.copyfile(original, path)
    path.chmod(0o644)
    create, copy = find_statements(session, path)
    notes = warnings(session)
    print("\n" + textwrap.fill(f"{create};", 100, subsequent_indent="  ", max_lines=6))
    print(copy.replace(literal(path), literal(original.absolute()), 1) + ";")

    simdcopy, found = time_load(session, copy)
    require_handled(session)
    export = race_exports(session, directory)
    built_in, verdict = time_built_in(session, path, copy, found)
    print_times({f"rows: {found[0]}": [Times(built_in, simdcopy), export]})
    print(*notes, verdict, sep="\n")
    if path.stat().st_size < SMALL_BYTES:
        print("With a file this small, the times are mostly the cost of starting a statement.")
