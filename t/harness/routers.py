"""Servers on which Citus or TimescaleDB, or a stand-in for one, keeps a table's rows elsewhere."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from pgsandbox import ROOT, Cluster, citus_cluster


@dataclass
class Router:
    cluster: Cluster
    kind: str  # "citus" or "timescaledb"
    routing: str  # SQL that makes {t} a routed table, by its integer column a
    stand_in: bool = False
    password: str = "unused"
    workers: tuple = ()

    def alter(self, db, sql, table="t"):
        """Run SQL on the table {t}.  Unlike the real extensions, a stand-in does not repeat it."""
        for name in [table] + [f"{table}_shard"] * self.stand_in:
            db.execute(sql.format(t=name))

    def create(self, db, definition, table="t"):
        """Run SQL that makes the table {t}, and have its rows routed."""
        self.alter(db, definition, table)
        db.execute(self.routing.format(t=table))


def _need(server, library):
    if not server.has_library(library):
        pytest.skip(f"{library} is not installed")


@contextmanager
def citus(server, settings):
    _need(server, "citus")
    preload = "citus,pg_stat_statements"
    with citus_cluster(server, {**settings, "shared_preload_libraries": preload,
                                "max_prepared_transactions": 50, "citus.shard_count": 4}) as nodes:
        yield Router(nodes.coordinator, "citus", "SELECT create_distributed_table('{t}', 'a')",
                     password=nodes.password, workers=tuple(nodes.workers))


@contextmanager
def timescaledb(server, settings, *, beneath):
    """Its hook is installed by a connection's first statement, so after any preloaded one."""
    _need(server, "timescaledb")
    preload = "timescaledb,pg_stat_statements" + ("" if beneath else ",simdcopy")
    with Cluster(server, {**settings, "shared_preload_libraries": preload,
                          "timescaledb.max_background_workers": 0,
                          "timescaledb.license": "apache",
                          "timescaledb.telemetry_level": "off"}) as cluster:
        cluster.psql("CREATE EXTENSION timescaledb")
        yield Router(cluster, "timescaledb",
                     "SELECT public.create_hypertable('{t}', 'a', chunk_time_interval => 5000)")


def _stand_in_as(server, name):
    """Install t/modules/router under another library's name, but not in that one's place."""
    server.install(ROOT / "t/modules/router", "router", "COPT=-Werror")
    directory = server.pkglibdir / "simdcopy_stand_ins"
    directory.mkdir(exist_ok=True)
    directory.chmod(0o755)
    shutil.copy(server.pkglibdir / "simdcopy_router.so", directory / f"{name}.so")
    return f"$libdir/{directory.name}/{name}"


@contextmanager
def citus_stand_in(server, settings):
    library = _stand_in_as(server, "citus")
    with Cluster(server, {**settings, "allow_system_table_mods": "on",
                          "shared_preload_libraries": f"{library},pg_stat_statements"}) as cluster:
        cluster.psql('CREATE TABLE pg_catalog.pg_dist_partition'
                     ' (logicalrelid regclass, partmethod "char")')
        yield Router(cluster, "citus", "INSERT INTO pg_dist_partition VALUES ('{t}', 'h')",
                     stand_in=True)


@contextmanager
def timescaledb_stand_in(server, settings, *, beneath):
    library = _stand_in_as(server, "timescaledb-0.0")
    preload = "pg_stat_statements," + (library if beneath else f"simdcopy,{library}")
    with Cluster(server, {**settings, "shared_preload_libraries": preload,
                          "simdcopy_router.like_citus": "off"}) as cluster:
        cluster.psql("CREATE SCHEMA _timescaledb_catalog;"
                     "CREATE TABLE _timescaledb_catalog.hypertable"
                     " (schema_name name, table_name name)")
        yield Router(cluster, "timescaledb", "INSERT INTO _timescaledb_catalog.hypertable"
                     " VALUES (current_schema, '{t}')", stand_in=True)
