"""COPY FROM at the level of protocol messages, and sources that keep it waiting."""

import os
import random
import shutil
import socket
import ssl
import struct
import subprocess
import threading
import time

import pytest

from harness import Session, literal, wait_for

DONE = b"c\0\0\0\4"
SYNC = b"S\0\0\0\4"
FLUSH = b"H\0\0\0\4"
SSL_REQUEST = 80877103
PROTOCOL_3 = 3 << 16


def message(kind, body):
    return kind + struct.pack("!I", len(body) + 4) + body


def data(body):
    return message(b"d", body)


def query(sql):
    return message(b"Q", sql.encode() + b"\0")


def copy(format="simd_text", options=""):
    return query(f"COPY t FROM STDIN (FORMAT {format}{options})")


class Client:
    """Talks to the test's own server in bytes.  With a port it uses SSL over loopback."""

    def __init__(self, db, port=None):
        if port:
            plain = socket.create_connection(("127.0.0.1", port))
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            plain.sendall(struct.pack("!II", 8, SSL_REQUEST))
            assert plain.recv(1) == b"S"
            context = ssl.create_default_context(cafile=db.cluster.datadir / "server.crt")
            self.socket = context.wrap_socket(plain, server_hostname="localhost")
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(f"{db.cluster.directory}/.s.PGSQL.{db.cluster.port}")
        self.socket.settimeout(30)
        self.reader = self.socket.makefile("rb")
        self.send = self.socket.sendall
        startup = f"user\0postgres\0search_path\0{db.value('SELECT current_schema')}\0\0"
        self.send(message(b"", struct.pack("!I", PROTOCOL_3) + startup.encode()))
        self.replies()
        self.send(query("LOAD 'simdcopy'"))
        self.replies()

    def close(self):
        self.reader.close()
        self.socket.close()

    def next_header(self):
        try:
            return self.reader.read(5)
        except ConnectionResetError:  # the server closed with bytes unread
            return b""

    def replies(self, until=b"Z"):
        """Command tags and errors, up to a type of message or the connection's end."""
        seen = []
        while header := self.next_header():
            kind, length = struct.unpack("!cI", header)
            body = self.reader.read(length - 4)
            if kind == b"C":
                seen.append(body[:-1].decode())
            elif kind == b"K":
                self.pid = struct.unpack_from("!I", body)[0]
            elif kind == b"E":
                fields = {part[:1]: part[1:].decode() for part in body.split(b"\0")}
                seen.append((fields[b"C"], fields[b"M"], fields.get(b"W")))
            if kind == until:
                return seen
        return [*seen, "closed"]

    def begin(self, *how):
        self.send(copy(*how))
        assert self.replies(b"G") == []

    def assert_in_sync(self):
        self.send(query("SELECT"))
        assert self.replies() == ["SELECT 1"]


@pytest.fixture
def open_client(db, cleanup):
    db.execute("CREATE TABLE t (id int, v text)")

    def open_one():
        client = Client(db)
        cleanup.callback(client.close)
        return client

    return open_one


@pytest.fixture
def client(open_client):
    return open_client()


ROW = data(b"1\ta\n")
MARKER = data(b"\\.\n")
FAIL = message(b"f", b"changed my mind\0")
CONVERSATIONS = {
    "nothing": DONE,
    "empty messages": data(b"") * 5000 + ROW + data(b"") + DONE,
    "flush and sync": SYNC + data(b"1\t") + FLUSH + SYNC + data(b"a\n") + FLUSH + DONE,
    "done with a body": ROW + message(b"c", b"extra"),
    "fail": ROW + FAIL,
    "fail first": FAIL,
    "fail in a line": ROW + data(b"x") + FAIL,
    "fail without a terminator": ROW + message(b"f", b"oops"),
    "bad row, then fail": data(b"x\ta\n") + FAIL,
    "bad row, then more": data(b"x\ta\n") + ROW * 3000 + DONE,
    "marker, then fail": ROW + MARKER + ROW + FAIL,
    "marker, then anything": ROW + MARKER + data(b"\xff\0" * 20000) + DONE,
    "wrong type": ROW + query("SELECT"),
    "wrong type after a marker": MARKER + b"X\0\0\0\4",
    "length too small": ROW + b"d\0\0\0\3",
    "length too large": ROW + b"d\x7f\0\0\0",
    "long fail": ROW + b"f\0\1\0\0",
}


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_conversation_goes_as_with_core(open_client, name):
    def converse(format, pipelined):
        client = open_client()
        if not pipelined:
            client.begin(format)
        client.send(copy(format) * pipelined + CONVERSATIONS[name] + query("SELECT"))
        replies = client.replies()
        return replies if "closed" in replies else replies + client.replies()

    expected = converse("text", False)
    assert converse("simd_text", False) == expected
    assert converse("simd_text", True) == expected


def test_extended_protocol(client):
    start = (message(b"P", b"\0COPY t FROM STDIN (FORMAT simd_text)\0\0\0")
             + message(b"B", bytes(8)) + message(b"E", bytes(5)) + SYNC)
    for cut in (3, 7):
        client.send(start)
        client.replies(b"G")
        client.send(data(b"x\ta\n") + ROW[:cut])
        client.send(ROW[cut:])
        assert client.replies(b"E")[0][0] == "22P02"
        client.send(DONE + SYNC)
        assert client.replies() == []
    client.send(start + ROW + DONE + SYNC)
    assert client.replies() == ["COPY 1"]
    client.send(start)
    client.replies(b"G")
    client.send(data(b"x\ta\n") + ROW + DONE + SYNC)
    assert client.replies()[0][0] == "22P02"
    client.assert_in_sync()


def check_any_framing(db, client):
    rng = random.Random(5)
    rows = [(i, "v" * rng.choice([1, 30, 400])) for i in range(5000)]
    text = "".join(f"{i}\t{v}\n" for i, v in rows).encode()
    for sizes, threads in [([0, 1, 9, 300], 1), ([len(text)], 1), ([3, 8192, 70000], 2)]:
        wire, at = [], 0
        while at < len(text):
            size = rng.choice(sizes)
            wire.append(data(text[at:at + size]))
            at += size
        wire = b"".join(wire) + DONE + query("SELECT")

        db.execute("TRUNCATE t")
        client.begin("simd_text", f", PARALLEL {threads}")
        while wire:
            size = rng.choice([1, 2, 7, 5000, 90000])
            client.send(wire[:size])
            wire = wire[size:]
        assert client.replies() + client.replies() == ["COPY 5000", "SELECT 1"]
        assert db.rows("TABLE t ORDER BY id") == rows


def check_error_before_the_end(db, client):
    following = data(b"Q\tnot a query\n" * 30000)
    for cut in (1, 4, 5, 6, 20000):
        client.begin()
        client.send(data(b"1\ta\nx\tb\n") + following[:cut])
        client.send(following[cut:])
        assert client.replies()[0][2] == 'COPY t, line 2, column id: "x"'
        db.execute("TRUNCATE t")  # the lock is not held while the client dawdles
        client.send(following + DONE)
        client.assert_in_sync()


def test_any_framing(db, client):
    check_any_framing(db, client)


def test_error_before_the_end(db, client):
    check_error_before_the_end(db, client)


@pytest.mark.once
def test_ssl(db, new_cluster, cleanup):
    if not db.value("SHOW ssl_library"):
        pytest.skip("this server was built without SSL")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    cluster = new_cluster()
    key = cluster.datadir / "server.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                    "/CN=localhost", "-keyout", key, "-out", cluster.datadir / "server.crt"],
                   check=True, capture_output=True)
    shutil.chown(key, cluster.datadir.stat().st_uid)
    cluster.port = port
    cluster.env["PGPORT"] = str(port)
    cluster.restart({"ssl": "on", "listen_addresses": "127.0.0.1", "port": port})

    observer = cleanup.enter_context(Session(cluster))
    observer.execute("CREATE TABLE t (id int, v text)")
    client = Client(observer, port)
    cleanup.callback(client.close)
    check_any_framing(observer, client)
    check_error_before_the_end(observer, client)


@pytest.mark.parametrize("threads", [1, 2])
def test_rows_do_not_wait_for_an_idle_client(db, client, threads):
    db.execute("CREATE SEQUENCE s; ALTER TABLE t ADD n int DEFAULT nextval('s')")
    client.send(query("SET simdcopy.debug_chunk_size = 8"))
    client.replies()
    client.send(query(f"COPY t (v) FROM STDIN (FORMAT simd_text, PARALLEL {threads})"))
    client.replies(b"G")
    sent = 0
    for rows in (b"P\n", b"row\n" * 50, b"last\n"):
        sent += rows.count(b"\n")
        client.send(data(rows))
        wait_for(lambda: db.value("SELECT last_value = %s AND is_called FROM s", (sent,)))
    client.send(DONE)
    assert client.replies() == [f"COPY {sent}"]


def wait_for_client_read(db, client):
    wait_for(lambda: db.value("SELECT wait_event = 'ClientRead' FROM pg_stat_activity"
                              " WHERE pid = %s", (client.pid,)))


@pytest.mark.parametrize("cut", [0, 7], ids=["between messages", "in a message"])
def test_cancel(db, client, cut):
    client.begin()
    client.send(ROW + ROW[:cut])
    wait_for_client_read(db, client)
    db.execute("SELECT pg_cancel_backend(%s)", (client.pid,))
    client.send(ROW[cut:] if cut else b"")
    assert client.replies()[0][:2] == ("57014", "canceling statement due to user request")
    client.send(ROW + DONE)
    client.assert_in_sync()


def test_terminate_in_mid_message(db, client):
    client.begin()
    client.send(ROW + ROW[:7])
    wait_for_client_read(db, client)
    db.execute("SELECT pg_terminate_backend(%s)", (client.pid,))
    assert client.replies(b"E")[0][0] == "57P01"


@pytest.mark.parametrize("cut", [0, 3, 7])
def test_vanishing_client(db, client, cut):
    client.begin()
    client.send(ROW + ROW[:cut])
    client.socket.shutdown(socket.SHUT_WR)
    replies = client.replies()
    assert replies[0] == ("08006", "unexpected EOF on client connection with an open transaction",
                          "COPY t, line 2")
    assert replies[-1] == "closed" and db.value("SELECT count(*) FROM t") == 0


def from_program(db, command):
    started = time.monotonic()
    outcome = db.attempt(f"COPY t FROM PROGRAM {literal(command)} (FORMAT simd_csv)")
    assert time.monotonic() - started < 15, "the COPY waited for the program"
    return outcome


@pytest.mark.usefixtures("open_client")
class TestFilesAndPrograms:
    STALL = "exec sleep 30"

    def test_error_does_not_wait_for_the_program(self, db):
        assert from_program(db, f"echo x,a; {self.STALL}").error.sqlstate == "22P02"

    @pytest.mark.once
    def test_timeout_stops_a_program_that_ignores_signals(self, db):
        db.set("statement_timeout", 200)
        outcome = from_program(db, f"trap '' INT TERM; echo 1,a; {self.STALL}")
        assert outcome.error.message == "canceling statement due to statement timeout"

    def test_program_may_clean_up_after_an_error(self, db):
        witness = db.file()
        assert from_program(db, f"yes x,a; touch {witness}").error.sqlstate == "22P02"
        assert witness.exists()

    @pytest.mark.parametrize("command", [
        "echo 1; exit 3", "echo 1; kill -PIPE $$", r"printf '1\n\\.\n'; exec yes",
        r"printf '1\n\\.\n'; exec >&-; sleep 0.05; exit 4"])
    def test_exit_status_counts_as_in_core(self, db, command):
        core, ours = (db.attempt(f"COPY t (id) FROM PROGRAM {literal(command)} (FORMAT {format})")
                      for format in ("text", "simd_text"))
        assert ours == core

    def test_end_marker_in_a_pipe_that_stays_open(self, db):
        path, finished = db.file(), threading.Event()
        os.mkfifo(path, 0o644)

        def write():
            with open(path, "wb", buffering=0) as pipe:
                pipe.write(b"1\ta\n\\.\n")
                finished.wait()

        threading.Thread(target=write, daemon=True).start()
        db.set("statement_timeout", "15s")
        outcome = db.attempt(f"COPY t FROM {literal(path)} (FORMAT simd_text)")
        finished.set()
        assert outcome.count == 1

    def test_read_error(self, db):
        """A process's own memory opens as a file, but its first page cannot be read."""
        core, ours = (db.attempt(f"COPY t FROM '/proc/self/mem' (FORMAT {format})")
                      for format in ("text", "simd_text"))
        assert ours == core and ours.error.message.startswith("could not read from COPY file")
