import pytest

from tests.support.desk import Staffer, new_staff


@pytest.fixture
def staff(server):
    return Staffer(server, new_staff(server, "Mei"))
