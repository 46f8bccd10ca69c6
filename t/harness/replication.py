"""A publisher, and those who follow it by logical decoding.

    def test_load(new_cluster, cleanup):
        pair = Replication(new_cluster, cleanup, "CREATE TABLE t (k int PRIMARY KEY, v text)")
        pair.db.copy_from("t", b"1,a\\n", "FORMAT simd_csv")
        pair.check("t")

logical_decoding_work_mem is small, so that a transaction of a few thousand rows is streamed
before it ends.
"""

import re

from .session import Session, literal, wait_for

PUBLISHER = {"wal_level": "logical", "logical_decoding_work_mem": "256kB", "wal_writer_delay": 10}
SUBSCRIBER = {"wal_retrieve_retry_interval": 20}


class Publisher:
    """A cluster with the tables of ddl, all of them published.  db is a Session on it."""

    def __init__(self, new_cluster, cleanup, ddl, settings=None):
        self.cleanup = cleanup
        self.cluster = new_cluster({**PUBLISHER, **(settings or {})})
        self.db = self.connect()
        self.db.execute(f"CREATE EXTENSION simdcopy; {ddl};"
                        "CREATE TABLE public.beacon (n serial PRIMARY KEY);"
                        "CREATE PUBLICATION everything FOR ALL TABLES")
        self.db.execute("SELECT pg_create_logical_replication_slot('plugin', 'test_decoding')")

    def connect(self):
        """Another Session on the publisher, with simdcopy loaded."""
        session = self.cleanup.enter_context(Session(self.cluster))
        session.execute("LOAD 'simdcopy'")
        return session

    def decoded(self, *, streaming=False):
        """The lines that test_decoding prints for all that has happened since the last call.

        With streaming, a large transaction shows as "streaming change for transaction" for each
        row, without its values, and a rollback as "aborting streamed (sub)transaction".
        """
        with Session(self.cluster) as session:
            # Only WAL that has been flushed is decoded, and only a commit flushes it.
            session.execute("CREATE TEMP TABLE flush ()")
            return [line for line, in session.rows(
                "SELECT data FROM pg_logical_slot_get_changes('plugin', NULL, NULL,"
                " 'include-xids', 'off', 'skip-empty-xacts', 'on', 'stream-changes', %s)",
                ("on" if streaming else "off",))]


class Replication(Publisher):
    """The same with a subscriber, which applies transactions as they stream in, from 16 on.

    subscriber is a Session on it.  Its tables start with the rows that ddl leaves in them.
    """

    def __init__(self, new_cluster, cleanup, ddl, settings=None):
        super().__init__(new_cluster, cleanup, ddl, settings)
        self.subscriber = cleanup.enter_context(Session(new_cluster(SUBSCRIBER)))
        streaming = "parallel" if self.cluster.server.version >= 16 else "on"
        self.subscriber.execute(f"{ddl}; CREATE TABLE public.beacon (n int PRIMARY KEY)")
        self.subscriber.execute(
            f"CREATE SUBSCRIPTION s CONNECTION {literal(self.cluster.dsn())}"
            f" PUBLICATION everything WITH (copy_data = false, streaming = {streaming})")
        self.catch_up()

    def enable(self, enabled=True):
        """Start the subscription, or stop it and wait until the publisher has noticed."""
        self.subscriber.execute(f"ALTER SUBSCRIPTION s {'ENABLE' if enabled else 'DISABLE'}")
        wait_for(lambda: enabled or not self.db.value(
            "SELECT active FROM pg_replication_slots WHERE slot_name = 's'"))

    def catch_up(self):
        """Wait until all that is committed has been applied.  An error in applying it fails."""
        with Session(self.cluster) as session:
            last = session.value("INSERT INTO public.beacon DEFAULT VALUES RETURNING n")

        def arrived():
            log = self.subscriber.cluster.log()
            assert not re.search(r"ERROR: |terminated by signal", log), log[-3000:]
            return self.subscriber.rows("SELECT FROM public.beacon WHERE n = %s", (last,))

        wait_for(arrived)

    def check(self, *tables):
        """Assert that the subscriber catches up without an error, and then has the same rows."""
        self.catch_up()
        for table in tables:
            digest = ("SELECT count(*), md5(string_agg(r::text, ',' ORDER BY r::text))"
                      f" FROM {table} r")
            assert self.subscriber.rows(digest) == self.db.rows(digest), table
