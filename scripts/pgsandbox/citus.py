"""A throwaway Citus coordinator with workers, from an installation that has Citus."""

import secrets
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from .cluster import Cluster
from .command import SandboxError
from .server import Server

LOOPBACK = "127.0.0.1"
SETTINGS = {
    "shared_preload_libraries": "citus",
    "listen_addresses": LOOPBACK,
    "citus.local_hostname": LOOPBACK,
    "citus.enable_statistics_collection": "off",
    "max_prepared_transactions": 200,
}
# The nodes talk over TCP, which other users of this machine can reach: hence a password.
ACCESS_RULES = f"local all all trust\nhost all all {LOOPBACK}/32 password\n"


@dataclass
class Citus:
    coordinator: Cluster
    workers: list[Cluster]
    password: str  # that any role needs in order to use the workers


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


def _start_node(stack: ExitStack, server: Server, settings: Mapping[str, object],
                password: str) -> Cluster:
    node = Cluster(server, {**SETTINGS, **settings}, port=_free_port())
    (node.datadir / "pg_hba.conf").write_text(ACCESS_RULES)
    # libpq looks for certificates in the home directory, which the server must be able to read.
    node.server_env.update(PGPASSWORD=password, HOME=str(node.directory))
    stack.enter_context(node)
    node.psql(f"ALTER ROLE postgres PASSWORD '{password}'; CREATE EXTENSION citus")
    return node


@contextmanager
def citus_cluster(server: Server, settings: Mapping[str, object] | None = None,
                  workers: int = 2) -> Iterator[Citus]:
    """Start the nodes on the loopback address, and join them.  simdcopy is not created."""
    if not server.has_library("citus"):
        raise SandboxError(f"Citus is not installed for {server.origin.pg_config}")
    password = secrets.token_hex()
    with ExitStack() as stack:
        coordinator, *others = (_start_node(stack, server, settings or {}, password)
                                for _ in range(1 + workers))
        coordinator.psql(f"SELECT citus_set_coordinator_host('{LOOPBACK}', {coordinator.port})")
        for worker in others:
            coordinator.psql(f"SELECT citus_add_node('{LOOPBACK}', {worker.port})")
        yield Citus(coordinator, others, password)
