"""Running programs, as ourselves or as the user that owns the server."""

import os
import pwd
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class SandboxError(Exception):
    """A program failed, or something that the sandbox needs is missing."""


def server_user() -> pwd.struct_passwd | None:
    """Who runs the server in place of root, which PostgreSQL refuses; None if we are not root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def server_directory(prefix: str, parent: Path | None = None) -> Path:
    """Make a private temporary directory that the server can use.  The caller removes it."""
    path = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    if user := server_user():
        os.chown(path, user.pw_uid, user.pw_gid)
    return path


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Our environment, without the variables that could lead a program to a real cluster."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    return {**kept, **(extra or {})}


def spawn(
    command: Sequence[str | Path],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    as_server: bool = False,
    output: int = subprocess.PIPE,
) -> "subprocess.Popen[str]":
    """Start a program, with pipes or with both of its outputs on the given descriptor."""
    user = server_user() if as_server else None
    return subprocess.Popen(
        command,
        env=environment(env),
        cwd=cwd,
        stdin=subprocess.PIPE if output == subprocess.PIPE else subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        encoding="utf-8",
        errors="surrogateescape",
        user=user.pw_uid if user else None,
        group=user.pw_gid if user else None,
        extra_groups=[] if user else None,
        start_new_session=output != subprocess.PIPE,  # Ctrl-C must not reach a server
    )


def run(
    command: Sequence[str | Path],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    as_server: bool = False,
    stdin: str = "",
    check: bool = True,
) -> "subprocess.CompletedProcess[str]":
    """Run a program to its end.  With check, a failure raises SandboxError with its output."""
    with spawn(command, env=env, cwd=cwd, as_server=as_server) as process:
        out, err = process.communicate(stdin)
    if check and process.returncode != 0:
        raise SandboxError(f"{shlex.join(map(str, command))} failed:\n{out}{err}")
    return subprocess.CompletedProcess(command, process.returncode, out, err)
