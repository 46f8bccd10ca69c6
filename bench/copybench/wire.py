"""Just enough of the PostgreSQL protocol to run COPY without the client being what is measured.

Data going in is framed beforehand and sent by the kernel.  Data coming out is not parsed.
"""

import socket
import struct
from pathlib import Path

from pgsandbox import Cluster, SandboxError

PROTOCOL_3_0 = 3 << 16
HEADER = struct.Struct("!cI")
READY = b"Z\0\0\0\5I"
COPY_DONE = b"c\0\0\0\4"
BLOCK = 1 << 20
TAIL = 8192  # enough for what follows the last row of a COPY TO

Row = list[str]


class ServerError(SandboxError):
    """An error or notice from the server.  fields is keyed by the protocol's letters."""

    def __init__(self, body: bytes) -> None:
        parts = body.decode(errors="replace").split("\0")
        self.fields = {part[0]: part[1:] for part in parts if part}
        labels = {"M": self.fields.get("S"), "D": "DETAIL", "H": "HINT", "W": "CONTEXT"}
        super().__init__("\n".join(f"{label}:  {self.fields[letter]}"
                                   for letter, label in labels.items() if letter in self.fields))


def frame(kind: bytes, body: bytes) -> bytes:
    return HEADER.pack(kind, len(body) + 4) + body


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def _parse_row(body: bytes) -> Row:
    """The values of a DataRow message, with NULL as the empty string."""
    row, at = [], 2
    while at < len(body):
        size = max(0, int.from_bytes(body[at:at + 4], "big", signed=True))
        row.append(body[at + 4:at + 4 + size].decode())
        at += 4 + size
    return row


class Connection:
    """A superuser's session on a throwaway cluster."""

    def __init__(self, cluster: Cluster) -> None:
        self.notices: list[ServerError] = []  # of the last statement
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BLOCK)
        self.socket.connect(str(cluster.directory / f".s.PGSQL.{cluster.port}"))
        self.reader = self.socket.makefile("rb")
        startup = b"user\0postgres\0client_encoding\0UTF8\0\0"
        self.socket.sendall(struct.pack("!II", len(startup) + 8, PROTOCOL_3_0) + startup)
        self._finish()
        self.pid = int(self.value("SELECT pg_backend_pid()"))

    def close(self) -> None:
        self.reader.close()
        self.socket.close()

    def query(self, sql: str) -> list[Row]:
        self._send(sql)
        return self._finish()

    def value(self, sql: str) -> str:
        return self.query(sql)[0][0]

    def copy_in(self, sql: str, messages: Path) -> None:
        """Run COPY FROM STDIN on a file of CopyData messages."""
        self._start_copy(sql, b"G")
        with open(messages, "rb") as file:
            self.socket.sendfile(file)
        self.socket.sendall(COPY_DONE)
        self._finish()

    def copy_out(self, sql: str, *, keep: bool = False) -> bytes:
        """Run COPY TO STDOUT in text or CSV.  With keep, returns its CopyData messages.

        Such rows hold no zero byte, so they cannot be taken for the messages that end them.
        """
        self._start_copy(sql, b"H")
        blocks, tail = [], b""
        while not tail.endswith(READY):
            if not (block := self.reader.read1(BLOCK // 16)):
                raise SandboxError("the server closed the connection")
            tail = (tail + block[-TAIL:])[-TAIL:]
            if keep:
                blocks.append(block)
        if COPY_DONE + b"C" not in tail:
            raise ServerError(tail[tail.rfind(b"SERROR\0"):-len(READY)])
        return b"".join(blocks).rpartition(COPY_DONE)[0]

    def _send(self, sql: str) -> None:
        self.notices = []
        self.socket.sendall(frame(b"Q", sql.encode() + b"\0"))

    def _start_copy(self, sql: str, response: bytes) -> None:
        self._send(sql)
        self._finish(until=response)

    def _receive(self) -> tuple[bytes, bytes]:
        header = self.reader.read(HEADER.size)
        if len(header) < HEADER.size:
            raise SandboxError("the server closed the connection")
        kind, size = HEADER.unpack(header)
        return kind, self.reader.read(size - 4)

    def _finish(self, until: bytes = b"Z") -> list[Row]:
        rows, error = [], None
        while True:
            kind, body = self._receive()
            if kind == b"D":
                rows.append(_parse_row(body))
            elif kind == b"N":
                self.notices.append(ServerError(body))
            elif kind == b"E":
                error = ServerError(body)
            elif kind in (until, b"Z"):
                break
        if error:
            raise error
        return rows
