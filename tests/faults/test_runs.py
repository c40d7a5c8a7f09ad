"""Short seeded runs of the fault harness. `python -m bench faults` is the long one."""

import sys
from dataclasses import replace

import pytest

from bench.faults.catalogue import possible
from bench.faults.plan import Plan
from bench.faults.run import run

SHORT = Plan(minutes=0.02, messages=24, kills=1, rounds=1, users=6, crowd=30, lease_seconds=2)
ON_SQLITE = replace(SHORT, database="sqlite", nodes=1)


def assert_passed(result, plan):
    assert result.verdict.examples == {}
    assert {episode.fault for episode in result.history.episodes} == set(plan.faults)


@pytest.mark.long
@pytest.mark.timeout(400)
async def test_a_cluster_loses_nothing_to_its_faults(mysql, shared_redis, tmp_path):
    left_out = ("disk", "mysql-stop", "model-stall")  # One needs root, and two are mostly waiting.
    faults = tuple(name for name in possible("mysql", 2) if name not in left_out)
    plan = replace(SHORT, nodes=2, faults=faults)
    assert_passed(await run(plan, tmp_path, mysql, tell=print), plan)


async def test_sqlite_loses_nothing_to_a_kill_or_to_writes_that_fail(tmp_path):
    plan = replace(ON_SQLITE, faults=("kill", "file-limit"))
    assert_passed(await run(plan, tmp_path, tell=print), plan)


async def test_the_checker_catches_a_server_that_acknowledges_before_it_commits(tmp_path):
    command = (sys.executable, "-m", "tests.faults.planted", "early-ack")
    plan = replace(ON_SQLITE, faults=("kill",), command=command, patience=1)
    assert (await run(plan, tmp_path)).verdict.problems["acknowledged, but lost"]
