"""Throwaway PostgreSQL servers with simdcopy installed, for tests, benchmarks and the demo.

    with staged() as server, Cluster(server, {"shared_buffers": "1GB"}) as cluster:
        cluster.psql("CREATE EXTENSION simdcopy")

Needs only the standard library.  The real installation and its clusters are never written to.
"""

from .citus import citus_cluster
from .cluster import Cluster
from .command import ROOT, SandboxError, run, server_directory
from .server import Server, staged

__all__ = ["ROOT", "Cluster", "SandboxError", "Server", "citus_cluster", "run",
           "server_directory", "staged"]
