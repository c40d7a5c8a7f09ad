"""The wide benchmark keeps up with the product."""

import pytest

from bench.wide.coverage import uncovered
from bench.wide.timing import scripts


@pytest.fixture
def web_client(tmp_path):
    (tmp_path / "assets").mkdir()
    return tmp_path


def steps(without=()):
    return [(via, step) for via, own in scripts() for step in own if step.call not in without]


def test_its_scripts_call_every_sub_signal_and_route(web_client):
    assert uncovered(steps(), web_client) == []


def test_what_no_script_calls_is_named(web_client):
    left = uncovered(steps(without=("FP", "DELETE /api/bots/bot-{n}")), web_client)
    assert left == ["DELETE /api/bots/{id}", "TCP FP", "WebSocket FP"]
