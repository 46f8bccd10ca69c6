"""A connection that runs COPY statements and records all that a client can see of them."""

import itertools
import re
import shlex
import time
from dataclasses import dataclass, field
from typing import NamedTuple

import psycopg
from psycopg.pq import DiagnosticField, ExecStatus
from psycopg.rows import namedtuple_row

_file_numbers = itertools.count()


def literal(value):
    """An SQL string literal."""
    return "'" + str(value).replace("'", "''") + "'"


def wait_for(condition, seconds=30):
    """Poll until condition() is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out waiting for a condition"
        time.sleep(0.005)
    return value


class Diagnostic(NamedTuple):
    """An error or a notice.  Absent parts are None."""

    sqlstate: str
    message: str
    detail: str
    hint: str
    context: str

    @classmethod
    def of(cls, result):
        parts = map(result.error_field, (
            DiagnosticField.SQLSTATE, DiagnosticField.MESSAGE_PRIMARY,
            DiagnosticField.MESSAGE_DETAIL, DiagnosticField.MESSAGE_HINT, DiagnosticField.CONTEXT))
        return cls(*(part and part.decode(errors="backslashreplace") for part in parts))


@dataclass
class Outcome:
    """What came of one COPY.  Two are equal if a user could not tell them apart."""

    error: Diagnostic = None
    count: int = None  # from the command tag
    notices: list = field(default_factory=list)
    rows: list = None  # load(): the table afterwards
    data: bytes = None  # COPY TO: all the output
    messages: list = None  # COPY TO STDOUT: the same, by CopyData message
    report: tuple = field(default=None, compare=False)  # compare_*(): simdcopy_last_copy()


class Session:
    """An autocommit connection.  conn is psycopg's; notices collects Diagnostics."""

    def __init__(self, cluster, dbname="postgres", user="postgres", **parameters):
        self.cluster = cluster
        self.dbname = dbname
        self.conn = psycopg.connect(cluster.dsn(dbname, user), autocommit=True,
                                    prepare_threshold=None, **parameters)
        self.pid = self.conn.info.backend_pid
        self.notices = []
        self.conn.pgconn.notice_handler = lambda note: self.notices.append(Diagnostic.of(note))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self.conn.close()

    def execute(self, sql, params=None):
        """Run SQL (several statements, if there are no params); errors raise."""
        return self.conn.execute(sql, params)

    def rows(self, sql, params=None):
        return self.execute(sql, params).fetchall()

    def value(self, sql, params=None):
        return self.execute(sql, params).fetchone()[0]

    def set(self, name, value):
        self.execute("SELECT set_config(%s, %s, false)", (name, str(value)))

    def last_copy(self):
        """simdcopy_last_copy(), as a named tuple."""
        with self.conn.cursor(row_factory=namedtuple_row) as cursor:
            return cursor.execute("SELECT * FROM public.simdcopy_last_copy()").fetchone()

    def attempt(self, sql, data=b""):
        """Run any one statement and return its Outcome; errors do not raise.

        COPY FROM STDIN gets data: bytes, or an iterable of them, one per CopyData message.
        """
        pgconn, outcome, seen = self.conn.pgconn, Outcome(), len(self.notices)
        pgconn.nonblocking = 0
        try:
            pgconn.send_query(sql if isinstance(sql, bytes) else sql.encode())
            while (result := pgconn.get_result()) is not None:
                if result.status == ExecStatus.COPY_IN:
                    self._send(data)
                elif result.status == ExecStatus.COPY_OUT:
                    outcome.messages = self._receive()
                    outcome.data = b"".join(outcome.messages)
                elif result.status == ExecStatus.FATAL_ERROR:
                    outcome.error = outcome.error or Diagnostic.of(result)
                else:
                    outcome.count = result.command_tuples
        finally:
            if not self.conn.closed:
                pgconn.nonblocking = 1
        outcome.notices = self.notices[seen:]
        return outcome

    def _send(self, data):
        for chunk in [data] if isinstance(data, bytes) else data:
            self.conn.pgconn.put_copy_data(chunk)
        self.conn.pgconn.put_copy_end()

    def _receive(self):
        messages = []
        while (message := self.conn.pgconn.get_copy_data(0))[0] >= 0:
            messages.append(bytes(message[1]))
        return messages

    def file(self, data=None):
        """A new path that the server can use, holding data if that is given."""
        path = self.cluster.directory / f"file{next(_file_numbers)}"
        if data is not None:
            path.write_bytes(data)
            path.chmod(0o644)
        return path

    def copy_from(self, target, data, options="", *, via="stdin", where=""):
        """COPY target FROM data, via "stdin", "file" or "program"."""
        tail = (f" ({options})" if options else "") + (f" WHERE {where}" if where else "")
        if via == "stdin":
            return self.attempt(f"COPY {target} FROM STDIN{tail}", data)
        path = self.file(data if isinstance(data, bytes) else b"".join(data))
        try:
            return self.attempt(f"COPY {target} FROM {_endpoint(via, 'cat', path)}{tail}")
        finally:
            path.unlink()

    def copy_to(self, source, options="", *, via="stdout"):
        """COPY source, a table or "(query)", via "stdout", "file" or "program"."""
        tail = f" ({options})" if options else ""
        if via == "stdout":
            return self.attempt(f"COPY {source} TO STDOUT{tail}")
        path = self.file()
        outcome = self.attempt(f"COPY {source} TO {_endpoint(via, 'cat >', path)}{tail}")
        if not outcome.error:
            outcome.data = path.read_bytes()
        path.unlink(missing_ok=True)
        return outcome

    def load(self, table, data, options="", *, columns="", query=None, **how):
        """copy_from() in a transaction that is rolled back, with the rows that it left.

        The rows are those of query; by default, the text of each row in physical order.
        Sequences are not rolled back.
        """
        with self.conn.transaction(force_rollback=True):
            target = f"{table} ({columns})" if columns else table
            outcome = self.copy_from(target, data, options, **how)
            if not outcome.error:
                outcome.rows = self.rows(query or f"SELECT (_r.*)::text FROM {table} _r")
        return outcome

    def compare_from(self, table, data, format, options="", *, handled=True, **how):
        """Assert that load() does the same under format ("text", "csv") and its simd_ twin."""
        data = data if isinstance(data, bytes) else list(data)
        return self._compare(lambda o: self.load(table, data, o, **how), format, options, handled)

    def compare_to(self, source, format, options="", *, handled=True, **how):
        """Assert that copy_to() does the same under format and its simd_ twin."""
        return self._compare(lambda o: self.copy_to(source, o, **how), format, options, handled)

    def _compare(self, copy, format, options, handled):
        """After a success, simdcopy_last_copy().handled must be as given, unless that is None."""
        rest = f", {options}" if options else ""
        expected = copy(f"FORMAT {format}{rest}")
        actual = copy(f"FORMAT simd_{format}{rest}")
        actual.report = self.last_copy()
        if not actual.report.handled:  # the user is told what a hand-over costs
            actual.notices = [n for n in actual.notices if " runs as built-in " not in n.message]
            if actual.error and "cannot read compressed" in (actual.error.hint or ""):
                actual.error = actual.error._replace(hint=None)
        if actual.error and "on_conflict" in (actual.error.hint or ""):
            actual.error = actual.error._replace(hint=None)  # for a duplicate key
        assert actual == expected, f"simd_{format}{rest}"
        if handled is not None and not actual.error:
            assert actual.report.handled == handled, actual.report
        return actual


def _endpoint(via, command, path):
    return {"file": literal(path),
            "program": "PROGRAM " + literal(f"{command} {shlex.quote(str(path))}")}[via]


def same_but_for_lookahead(db, actual, expected, data):
    """Is an outcome core's, allowing for where 19 reports a bad byte?

    Its vector code meets one up to 16 bytes early.  It then names an earlier line, hides an
    earlier row's error, and looks past an end marker.  simdcopy does as the other versions do.
    """
    if db.conn.info.server_version < 190000 or actual == expected:
        return actual == expected
    if not expected.error or expected.error.sqlstate not in ("22021", "22P05"):
        return False
    if not actual.error:
        return b"\\." in data
    ours, cores = (int(re.search(r"line (\d+)", o.error.context)[1]) for o in (actual, expected))
    return cores <= ours <= cores + 16
