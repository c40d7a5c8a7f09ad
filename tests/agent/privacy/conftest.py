import pytest

from tests.support.desk import Staffer


@pytest.fixture
def staff(server):
    return Staffer(server, server.team_login(name="Mei"))
