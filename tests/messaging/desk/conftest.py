"""A server with a team, apart from the shared ones, whose bots have nobody behind them."""

import pytest

from tests.conftest import SHOP, _serving
from tests.support.desk import Staffer, close_chats, set_rules
from tests.support.server import Server


@pytest.fixture(scope="session")
def team_server(new_database, model_process, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("desk"), new_database() | model_process.settings)
    server.ingest(SHOP)
    yield from _serving(server)


@pytest.fixture(scope="session")
def team_logins(team_server):
    return [team_server.team_login(name=name) for name in ("Ann", "Bob")]


@pytest.fixture
async def team(team_server, team_logins, model):
    """Ann and Bob, who are not at the desk yet. Nothing is waiting."""
    staff = [Staffer(team_server, login) for login in team_logins]
    yield staff
    set_rules(team_server)
    close_chats(team_server)
    for each in staff:
        await each.set_away()
        await each.vanish()


@pytest.fixture
async def ann(team):
    return await team[0].sit_down()


@pytest.fixture
async def bob(team):
    return await team[1].sit_down()
