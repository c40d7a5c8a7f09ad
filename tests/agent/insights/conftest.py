import secrets

import pytest


@pytest.fixture
def staff(server):
    return server.team_login()


@pytest.fixture
def bot(server):
    """An empty bot of the test's own, so that its figures are the test's alone."""
    name = f"bot-{secrets.token_hex(4)}"
    assert server.request("/api/bots", {"id": name})[0] == 201
    yield name
    server.request(f"/api/bots/{name}", method="DELETE")
