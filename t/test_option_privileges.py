"""No option gets a role past the privilege check.

The cases are generated from the option table in the source, so a new option is tried here as
soon as it is added: at each value that the table lists, its default included, in each format and
direction that takes it.
"""

import gzip
import re
import subprocess
from pathlib import Path

import pytest

TABLE = Path(__file__).parent.parent / "src/options/table.c"
ENTRY = re.compile(r'^\t\{"(\w+)", ([A-Z |]+), AS\((\w+), [\w.]+\), (NULL|".*"), \w+\},$', re.M)
TEXTUAL = ("text", "csv", "jsonl")
ANY = (*TEXTUAL, "binary")
FORMATS = {"ANY": ANY, "ENCODED": ANY, "TEXTUAL": TEXTUAL, "SPELLED": TEXTUAL,
           "DELIMITED": ("text", "csv"), "CSV": ("csv",), "JSONL": ("jsonl",)}


def read_table():
    """Each option's name, directions, formats, and spellings."""
    source = TABLE.read_text()
    entries = ENTRY.findall(source)
    assert len(entries) == source.count('\n\t{"') > 30, "an entry has another shape"
    for name, uses, kind, values in entries:
        direction, formats = uses.split(" | ")
        words = (["", "true", "false"] if kind == "bool" else
                 re.sub(r"\\(.)", r"\1", values[1:-1]).split(", "))
        if kind in ("choice", "switch"):
            words = [f"'{word}'" for word in words]
        for way in ("FROM", "TO") if direction == "BOTH" else (direction,):
            yield pytest.param(name, way, FORMATS[formats], words, id=f"{name}-{way}")


# Without these, the option would be refused before it could do anything.
COMPANIONS = {"reject_limit": ", rejects_table bad_rows", "conflict_key": ", on_conflict nothing",
              "compression_level": ", compression gzip", "require_columns": ", match_by name",
              "skip_repeated_header": ", header", "update_where": ", on_conflict update"}


def sample(format, name, word):
    """Input in which a row sets both columns, if the option lets it."""
    if format == "jsonl":
        lines = ['{"a": "x", "body": "1"}']
    else:
        delimiter = "\t" if format == "text" else ","
        if name == "delimiter" and word != "'auto'":
            delimiter = word.strip("'")
        titles = 2 if (name, word) == ("header", "2") else 1
        header = (name in ("require_columns", "skip_repeated_header")
                  or (name in ("header", "match_by") and word not in ("false", "'position'")))
        lines = [delimiter.join(row) for row in [("a", "body")] * (titles * header) + [("x", "1")]]
        lines += ["the end"] * (name == "skip_footer" and word != "0")
    ending = "\x02" if (name, word) == ("newline", r"E'\x02'") else "\n"
    data = "".join(line + ending for line in lines).encode()
    if format == "binary":
        data = b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"\0\2\0\0\0\1x\0\0\0\2\x011\xff\xff"
    if name == "compression" and word == "'gzip'":
        return gzip.compress(data)
    if name == "compression" and word in ("'lz4'", "'zstd'"):
        return subprocess.run([word.strip("'")], input=data, capture_output=True, check=True).stdout
    return data


@pytest.fixture
def roles(db, connect):
    """Sessions with no rights on t, with rights on its column a, and with all."""
    db.execute("CREATE TABLE t (a text UNIQUE, body jsonb); INSERT INTO t VALUES ('old', '7')")
    sessions = {}
    for kind, rights in (("none", None), ("partial", "ALL (a)"), ("full", "ALL")):
        role = f"{db.value('SELECT current_schema()')}_{kind}"
        db.execute(f"CREATE ROLE {role} LOGIN IN ROLE pg_read_server_files, pg_write_server_files")
        if rights:
            db.execute(f"GRANT {rights} ON t TO {role}")
        sessions[kind] = connect(user=role)
    return sessions


def run(session, directory, name, way, target, data, options):
    if name == "file_size":
        return session.attempt(f"COPY {target} TO '{directory}/*' ({options})")
    if way == "TO":
        return session.copy_to(target, options)
    return session.copy_from(target, data, options,
                             via="file" if name == "files_table" else "stdin")


@pytest.mark.parametrize("name, way, formats, words", list(read_table()))
def test_option(roles, server_dir, name, way, formats, words):
    worked = 0
    for format in formats:
        for word in words:
            options = f'FORMAT simd_{format}, "{name}" {word}{COMPANIONS.get(name, "")}'
            for target in ("t", "t (a, body)"):
                outcomes = {}
                for kind, session in roles.items():
                    with session.conn.transaction(force_rollback=True):
                        outcomes[kind] = run(session, server_dir, name, way, target,
                                             sample(format, name, word), options)

                # What fails with every right may fail in any way with fewer.
                for kind in ("none", "partial"):
                    error = outcomes[kind].error
                    assert error and not outcomes[kind].data, (kind, options)
                    if not outcomes["full"].error:
                        assert error.sqlstate == "42501", (kind, options, error)
                worked += outcomes["full"].count == 1
    assert worked, "the option never got as far as a row, so this proves nothing"
