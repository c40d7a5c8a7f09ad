import secrets

import pytest

from tests.conftest import _serving
from tests.support.desk import new_staff
from tests.support.server import Server


@pytest.fixture(scope="session")
def server(new_database, tmp_path_factory):
    """Not the shared one, whose bots would start to offer a person once it had staff."""
    yield from _serving(Server(tmp_path_factory.mktemp("reports"), new_database()))


@pytest.fixture(scope="session")
def staff(server):
    return new_staff(server)


@pytest.fixture
def bot(server):
    """An empty bot of the test's own, so that its figures are the test's alone."""
    name = f"bot-{secrets.token_hex(4)}"
    assert server.request("/api/bots", {"id": name})[0] == 201
    yield name
    server.request(f"/api/bots/{name}", method="DELETE")
