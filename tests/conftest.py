"""Real servers for the tests. Shared ones start once; each test makes its own users."""

import gc
import itertools
import os
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from tests.support import processes
from tests.support.clients import TcpClient, WsClient
from tests.support.databases import SHOP, Migrated, NewDatabase, Prepared
from tests.support.desk import dismiss_team
from tests.support.model_server import ModelServer
from tests.support.mysql import MysqlServer, find_mysqld
from tests.support.nginx import BEHIND_NGINX
from tests.support.nodes import Nodes
from tests.support.receiver import ALLOWS_LOOPBACK
from tests.support.redis import RedisServer
from tests.support.server import Server, clean_environment

pytest_plugins = [
    f"tests.support.{name}" for name in ("knowledge", "libraries", "resting", "website")
]

# An encoder takes seconds to load, so a test that needs one names it in its server's settings.
os.environ["FEIDA_ENCODER"] = "off"
# As `feida` sets it, which is too late in a forked process. Idle BLAS threads spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# Importing makes millions of objects that all stay alive.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _forking():
    with processes.forking(clean_environment({})):
        yield


@pytest.fixture(autouse=True)
def _same_environment():
    """PyTorch sets variables as it loads, and every later start would then be cold."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(scope="session", autouse=True)
def _prepared(tmp_path_factory):
    prepared = Prepared(tmp_path_factory.mktemp("prepared"))
    Server.fill = prepared.fill
    return prepared


def _serving(server):
    yield server.start()
    assert not server.stop()  # None if it was resting.
    assert "Traceback" not in server.log


_shared_servers = []


def _sharing(server):
    """For a server on which each test starts with no staff, and so with no hand-off."""
    _shared_servers.append(server)
    yield from _serving(server)
    _shared_servers.remove(server)


@pytest.fixture(autouse=True)
def _no_team_left_behind(request):
    yield
    used = [*request.node.funcargs.values(), *request.node.funcargs.get("pair", ())]
    for server in _shared_servers:
        if any(server is each for each in used):
            dismiss_team(server)


@pytest.fixture(scope="session")
def mysql(_prepared):
    program = find_mysqld()
    if program is None:
        pytest.skip("needs a MariaDB or MySQL server program (mariadbd or mysqld) on PATH")
    _prepared.mysql = server = MysqlServer(program).start()
    yield server
    server.remove()


@pytest.fixture(scope="session", params=["sqlite", "mysql"])
def new_database(request):
    """Each call gives the settings for a new, empty database. Its tests run on both kinds."""
    return NewDatabase(request.getfixturevalue("mysql") if request.param == "mysql" else None)


@pytest.fixture(scope="session")
def server(new_database, tmp_path_factory):
    """Shared, with no model key, on each database. `assistant` knows the tea shop."""
    server = Server(tmp_path_factory.mktemp("server"), new_database() | ALLOWS_LOOPBACK)
    server.ingest(SHOP)
    yield from _sharing(server)


@pytest.fixture(scope="session")
def model_process():
    model = ModelServer().start()
    yield model
    model.stop()


@pytest.fixture
def model(model_process):
    """The scripted Messages API, back at its default script."""
    model_process.reset()
    return model_process


@pytest.fixture(scope="session")
def claude_server(model_process, tmp_path_factory):
    """Shared, on SQLite, using the scripted model. `assistant` knows the tea shop."""
    server = Server(tmp_path_factory.mktemp("claude"), model_process.settings)
    server.ingest(SHOP)
    yield from _sharing(server)


@pytest.fixture(scope="session")
def shared_redis():
    """Clusters on different databases do not hear each other on it."""
    yield (redis := RedisServer().start())
    redis.kill()


@pytest.fixture(scope="session")
def pair(mysql, shared_redis, model_process, tmp_path_factory):
    """Two shared nodes, using the scripted model. `assistant` knows the tea shop."""
    settings = model_process.settings | ALLOWS_LOOPBACK | BEHIND_NGINX
    nodes = Nodes(tmp_path_factory.mktemp("pair"), mysql.new_database(), shared_redis.url, settings)
    _shared_servers.extend(nodes.add(2))
    nodes[0].ingest(SHOP)
    yield nodes
    for node in nodes:
        _shared_servers.remove(node)
        assert not node.stop()
        assert "Traceback" not in node.log


@pytest.fixture
def new_nodes(mysql, shared_redis, tmp_path):
    """Makes clusters of the test's own, with no node yet and short leases, and kills them."""
    made = []

    def make(settings=None):
        settings = {"FEIDA_LEASE_SECONDS": "2", **(settings or {})}
        folder = tmp_path / f"cluster{len(made)}"
        made.append(Nodes(folder, mysql.new_database(), shared_redis.url, settings))
        return made[-1]

    yield make
    for nodes in made:
        nodes.kill()


@pytest.fixture
def new_server(tmp_path):
    """Makes servers of the test's own, not yet started, and kills them afterwards."""
    made, numbers = [], itertools.count()

    def make(settings=None, **more):
        made.append(Server(tmp_path / f"server{next(numbers)}", settings, **more))
        return made[-1]

    yield make
    for server in made:
        server.kill()


@pytest.fixture
def cold_children(_same_environment):
    """Each child process, here or in a new server, is a new interpreter and its parent's own."""
    os.environ.update(processes.COLD_CHILDREN)


@pytest.fixture(params=[WsClient, TcpClient], ids=["ws", "tcp"])
def transport(request):
    return request.param


@pytest.fixture
async def connect():
    """Connects a client, as a new user unless given a login, and closes it afterwards."""
    clients = []

    async def make(transport, server, login=None, cursor=0):
        clients.append(client := transport(server, login or server.login()))
        return await client.connect(cursor)

    yield make
    for client in clients:
        await client.close()


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    return Migrated(tmp_path_factory.mktemp("migrated"))


@pytest.fixture
async def database(new_database, migrated, tmp_path):
    """A new database with the current schema, opened in the test's own process."""
    mysql = new_database.mysql
    database = await (migrated.mysql(mysql) if mysql else migrated.sqlite(tmp_path / "feida.db"))
    yield database
    await database.close()


def pytest_addoption(parser):
    parser.addoption(
        "--forbid-skips", action="store_true", help="fail a test that would be skipped"
    )


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a lease or a timeout."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk every library's objects again.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips"):
        report.outcome = "failed"
    return report
