"""Fixtures for the server tests.  Run them with "scripts/test server [pytest arguments]".

    def test_quotes(db):
        db.execute("CREATE TABLE t (a int, b text)")
        outcome = db.compare_from("t", b'1,"x""y"\\n', "csv", via="file")
        assert outcome.report.slow_values == 0

harness/session.py has Session, the type of db, with its COPY helpers.  Building, staging and
Cluster are in scripts/pgsandbox, which the benchmark and the demo also use.

db           a Session on the shared cluster, with simdcopy loaded, in a schema of its own
connect      connect(user=...) opens another Session like db
database     database("ENCODING 'LATIN1'") makes a database with simdcopy; returns a Session
new_cluster  new_cluster({"wal_level": "logical"}) starts another Cluster, without the extension
             created; Session(cluster) connects to it
cluster      the shared Cluster
server       the staged Server
bare_server  the same without simdcopy, for new_cluster(server=...)
pg_version   15 to 19
kernels      the names of the kernels that this CPU runs, best first
kernel       runs the test once for each of them, with simdcopy.kernel set in db
server_dir   an empty directory that the server can read and write

A crash, failed assertion, leak warning or sanitizer report in any cluster's log fails the test.
The markers are described in pytest.ini.
"""

import itertools
import os
import re
import shutil
import time
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("harness")

from harness import KERNELS, Session  # noqa: E402
from harness.logwatch import LogWatch  # noqa: E402
from pgsandbox import Cluster, SandboxError, server_directory, staged  # noqa: E402

SETTINGS = {"max_prepared_transactions": 2, "autovacuum": "off", "jit": "off"}

# The files whose tests get these markers, by how their names go on after "test_"
SUBSETS = {
    "storage": "index|foreign_keys|conflicts|upsert|toast|tables_storage|tables_blind",
    "hooks": "hooks|neighbours|autoload|routed|security|formats",
    "versions": r"autoload|binary|conflicts|differential|export\.|foreign_keys(\.|_locks|_catalogs)"
                r"|forgiving|hooks|index_(deferrable|kinds\.|replication)|protocol|rejects"
                r"|row_faults|security|tables(\.|_blind)|upsert(\.|_options|_replication)"
                r"|values_(datetime|interval|in\.)",
}

_numbers = itertools.count()


def pytest_addoption(parser):
    parser.addoption("--large", action="store_true", help="also run the tests marked large")
    parser.addoption("--preload", metavar="LIBRARIES",
                     help="shared_preload_libraries, for every cluster that does not set its own")


def pytest_configure(config):
    if libraries := config.getoption("--preload"):
        SETTINGS["shared_preload_libraries"] = libraries


def pytest_itemcollected(item):
    for marker, files in SUBSETS.items():
        if re.match(f"test_({files})", item.path.name):
            item.add_marker(marker)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--large") and "large" not in config.getoption("-m"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("large")])
        items[:] = [i for i in items if not i.get_closest_marker("large")]


def pytest_terminal_summary(terminalreporter):
    """Add to the count that scripts/checks.sh keeps."""
    if path := os.environ.get("SIMDCOPY_TALLY"):
        with open(path, "a", buffering=1) as tally:
            for kind, word in (("passed", "passed"), ("failed", "failed"), ("error", "failed")):
                for report in terminalreporter.stats.get(kind, []):
                    tally.write(f"{word} {report.nodeid}\n")


@pytest.fixture(scope="session")
def server():
    with ExitStack() as stack:
        try:
            checker = os.environ.get("SIMDCOPY_CHECKER", "")
            copy = stack.enter_context(staged(checker=checker, strict=True))
        except SandboxError as error:
            pytest.exit(str(error), returncode=2)
        yield copy


@pytest.fixture(scope="session")
def bare_server():
    with staged(simdcopy=False) as copy:
        yield copy


@pytest.fixture(scope="session")
def pg_version(server):
    return server.version


@pytest.fixture(scope="session")
def _shared(server):
    with Cluster(server, SETTINGS) as shared:
        shared.psql("CREATE EXTENSION simdcopy")
        yield LogWatch(shared)


def _check_log(watch, request):
    if trouble := watch.trouble(allow_kill=request.node.get_closest_marker("kills")):
        if watch.cluster.postmaster:
            watch.cluster.wait_until_ready()
        pytest.fail(f"trouble in the server's log:\n{trouble}", pytrace=False)


@pytest.fixture
def cluster(_shared, request):
    yield _shared.cluster
    _check_log(_shared, request)


@pytest.fixture
def cleanup():
    """An ExitStack that unwinds after the test."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def new_cluster(server, cleanup, request):
    def start(settings=None, *, server=server, primary=None):
        started = cleanup.enter_context(
            Cluster(server, {**SETTINGS, **(settings or {})}, primary=primary))
        cleanup.callback(_check_log, LogWatch(started), request)
        return started

    return start


@pytest.fixture
def connect(cluster):
    schema = f"test{next(_numbers)}"
    sessions = []

    def open_session(user="postgres", **parameters):
        options = f"-c search_path={schema},public {parameters.pop('options', '')}"
        sessions.append(Session(cluster, user=user, options=options, **parameters))
        if len(sessions) == 1:
            sessions[0].execute(f"CREATE SCHEMA {schema}; GRANT ALL ON SCHEMA {schema} TO PUBLIC")
        return sessions[-1]

    open_session.first = open_session()
    yield open_session
    if any(session.conn.broken for session in sessions):
        time.sleep(0.2)  # a client learns of a crash before the postmaster logs it
    for session in sessions:
        session.close()


@pytest.fixture
def db(connect):
    connect.first.execute("LOAD 'simdcopy'")
    return connect.first


@pytest.fixture
def database(cluster, cleanup):
    def create(clauses="", *, extension=True, template="template0"):
        name = f"db{next(_numbers)}"
        with Session(cluster) as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} {clauses}")
        session = cleanup.enter_context(Session(cluster, name, client_encoding="UTF8"))
        if extension:
            session.execute("CREATE EXTENSION simdcopy")
        return session

    return create


@pytest.fixture(scope="session")
def kernels(_shared):
    with Session(_shared.cluster) as session:
        session.execute("LOAD 'simdcopy'")
        usable = [k for k in KERNELS if not session.attempt(f"SET simdcopy.kernel = {k}").error]
    assert "portable" in usable
    return usable


@pytest.fixture(params=KERNELS)
def kernel(request, kernels):
    if request.param not in kernels:
        pytest.skip(f"this CPU cannot run {request.param}")
    request.getfixturevalue("db").set("simdcopy.kernel", request.param)
    return request.param


@pytest.fixture
def server_dir(cluster):
    path = server_directory("files-", cluster.directory)
    yield path
    shutil.rmtree(path)
