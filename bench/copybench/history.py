"""Another commit of simdcopy, built so that this one can be compared with it."""

from collections.abc import Iterator
from contextlib import contextmanager

from pgsandbox import ROOT, Server, run, staged


@contextmanager
def staged_commit(name: str) -> Iterator[Server]:
    """Like staged(), with the same compiler flags.  Sources and objects are kept in build/."""
    commit = run(["git", "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}"],
                 cwd=ROOT).stdout.strip()
    with staged(simdcopy=False) as server:
        source = server.build_directory(f"source-{commit}")
        archive = source / "commit.tar"
        run(["git", "archive", "--output", archive, commit], cwd=ROOT)
        run(["tar", "-xf", archive], cwd=source)
        server.install(source, f"module-{commit}", "COPT=-g")
        yield server
