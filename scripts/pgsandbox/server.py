"""Building the extension for a PostgreSQL installation, and staging a private copy of that.

PostgreSQL finds its libraries and extensions relative to its own executable.  So a copy of the
programs, with symbolic links to everything else at the same relative places, is a complete
installation that we may add to.
"""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .command import ROOT, SandboxError, run, server_directory

# The programs that look for files, or for each other, relative to themselves.
RELOCATED = ("postgres", "initdb", "pg_ctl", "pg_config", "pg_upgrade")

SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"


class Server:
    """A PostgreSQL installation: the one that pg_config names, by default $PG_CONFIG's."""

    def __init__(self, pg_config: str | Path | None = None) -> None:
        name = pg_config or os.environ.get("PG_CONFIG") or "pg_config"
        if not (found := shutil.which(name)):
            raise SandboxError(f"{name} not found: install PostgreSQL, or set PG_CONFIG")
        self.pg_config = Path(found).absolute()
        lines = run([self.pg_config]).stdout.splitlines()
        self.config = {key: value for key, _, value in (s.partition(" = ") for s in lines)}
        self.bindir = Path(self.config["BINDIR"])
        self.pkglibdir = Path(self.config["PKGLIBDIR"])
        self.sharedir = Path(self.config["SHAREDIR"])
        self.version = int(re.findall(r"\d+", self.config["VERSION"])[0])
        self.origin = self  # of a staged copy, the real installation
        self.root: Path | None = None  # of a staged copy, the directory that holds it
        self.env: dict[str, str] = {}  # for the postmaster
        self.wrapper: list[str] = []  # the program that the postmaster runs under

    def has_library(self, name: str) -> bool:
        return (self.pkglibdir / f"{name}.so").exists()

    def build_directory(self, name: str) -> Path:
        """Where things built for this installation are kept between runs."""
        identity = hashlib.sha256(repr(self.origin.config).encode()).hexdigest()[:6]
        path = ROOT / "build" / f"pg{self.version}-{identity}" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def build_environment(self) -> dict[str, str]:
        """A conda installation keeps its compiler beside pg_config."""
        return {"PATH": f"{self.origin.bindir}{os.pathsep}{os.environ['PATH']}"}

    def make(self, source: Path, name: str, *arguments: str) -> None:
        """Run a PGXS makefile in the named build directory."""
        origin, directory = self.origin, self.build_directory(name)
        with open(directory / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            run(
                ["make", "-s", f"-j{len(os.sched_getaffinity(0))}", "-f", source / "Makefile",
                 f"PG_CONFIG={origin.pg_config}", "with_llvm=no", *arguments],
                cwd=directory,
                env=self.build_environment(),
            )

    def install(self, source: Path, name: str, *arguments: str) -> None:
        """Build a PGXS module and install it in this staged copy."""
        if not self.root:
            raise SandboxError("refusing to install into a real installation")
        self.make(source, name, f"DESTDIR={self.root}", *arguments, "install")

    def copy_to(self, root: Path) -> "Server":
        """Make a copy under root that lacks simdcopy, even if this installation has it."""
        def inside(path: Path) -> Path:
            return root / path.relative_to("/")

        headers = Path(self.config["INCLUDEDIR-SERVER"])
        for directory in (headers / "extension", headers,
                          self.sharedir / "extension", self.pkglibdir / "bitcode",
                          self.sharedir, self.pkglibdir, self.bindir):
            _link_entries(directory, inside(directory))
        for program in RELOCATED:
            inside(self.bindir / program).unlink()
            shutil.copy(self.bindir / program, inside(self.bindir))
        for key in ("LIBDIR", "INCLUDEDIR"):
            if inside(directory := Path(self.config[key])).exists():
                _link_entries(directory, inside(directory))
            else:
                inside(directory).parent.mkdir(parents=True, exist_ok=True)
                inside(directory).symlink_to(directory)
        if (self.bindir.parent / "conda-meta").is_dir():
            for program in RELOCATED:
                _rewrite_paths(inside(self.bindir / program), root, self.sharedir, self.pkglibdir)

        copy = Server(inside(self.bindir / "pg_config"))
        if (copy.pkglibdir, copy.sharedir) != (inside(self.pkglibdir), inside(self.sharedir)):
            raise SandboxError(f"the installation in {self.bindir} is not relocatable")
        copy.origin, copy.root = self, root
        return copy


def _link_entries(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.glob("*"):
        # Installing must never write through a link.
        if not entry.name.startswith("simdcopy") and not os.path.lexists(target / entry.name):
            (target / entry.name).symlink_to(entry)


def _rewrite_paths(program: Path, root: Path, *directories: Path) -> None:
    """Put root in front of directories that are compiled into a program from conda.

    Conda installs a program by overwriting a long placeholder prefix, padding with zero bytes.
    That defeats PostgreSQL's own relocation, but leaves room to move the program the same way.
    """
    image, prefix = program.read_bytes(), bytes(root)
    for directory in map(bytes, directories):
        image = image.replace(directory + bytes(len(prefix) + 1), prefix + directory + bytes(1))
    program.write_bytes(image)


def _asan_libraries(server: Server) -> str:
    """What to preload into a server that was not itself built with AddressSanitizer."""
    compiler, env = server.config["CC"].split(), server.build_environment()
    starter = server.pkglibdir / "simdcopy_asan_first.so"
    run([*compiler, "-shared", "-fPIC", "-Wl,-z,initfirst", "-o", starter,
         Path(__file__).with_name("asan_first.c")], env=env)
    runtime = run([*compiler, "-print-file-name=libasan.so"], env=env).stdout.strip()
    return f"{runtime} {starter}"


def _install_simdcopy(server: Server, checker: str, strict: bool) -> None:
    # make does not notice a change of flags, so each set of them has its own directory.
    # Line numbers are enough for the tests, and full debugging information is slow to compile.
    name, flags = ("strict", "-g1 -Werror -DSC_ASSERTIONS") if strict else ("module", "-g")
    if checker == "asan":
        server.install(ROOT, f"{name}-asan", f"COPT={flags} {SANITIZE}")
        server.env = {
            "LD_PRELOAD": _asan_libraries(server),
            # The server leaks by design, and its stack depth check needs a real stack.
            "ASAN_OPTIONS": "detect_leaks=0:abort_on_error=1:detect_stack_use_after_return=0",
            "UBSAN_OPTIONS": "print_stacktrace=1:abort_on_error=1",
        }
    else:
        server.install(ROOT, name, f"COPT={flags}")
    if checker == "valgrind":
        # A stock server writes padding bytes to disk, so only addresses are checked.
        server.wrapper = ["valgrind", "--quiet", "--leak-check=no", "--undef-value-errors=no",
                          "--vgdb=no", "--error-markers=VALGRIND-ERROR,VALGRIND-END"]


@contextmanager
def staged(
    pg_config: str | Path | None = None,
    *,
    simdcopy: bool = True,
    checker: str = "",
    strict: bool = False,
) -> Iterator[Server]:
    """A temporary copy of an installation, with simdcopy freshly built and installed.

    checker is "", "asan" or "valgrind".  strict is for tests: it makes compiler warnings
    errors, and turns our assertions on even if the server has none.
    """
    root = server_directory("simdcopy-server-")
    try:
        umask = os.umask(0o022)
        try:
            server = Server(pg_config).copy_to(root)
            if simdcopy:
                _install_simdcopy(server, checker, strict)
        finally:
            os.umask(umask)
        yield server
    finally:
        shutil.rmtree(root)
