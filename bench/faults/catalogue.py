"""Every fault by name, and the order in which a run plays them."""

from collections.abc import Awaitable, Callable
from functools import partial
from random import Random
from signal import SIGKILL, SIGTERM
from typing import Literal, NamedTuple

from bench.faults.backend_faults import (
    cut_commit,
    fill_disk,
    limit_files,
    restart_mysql,
    restart_redis,
    trouble_model,
)
from bench.faults.client_faults import stop_reading, storm
from bench.faults.node_faults import freeze, kill, roll, step_clock
from bench.faults.plan import Plan
from bench.faults.stage import Stage


class Fault(NamedTuple):
    play: Callable[[Stage], Awaitable[None]]
    hits: str
    """What an episode's hits are."""
    needs: Literal["mysql", "sqlite", "cluster"] | None = None


FAULTS = {
    "kill": Fault(kill, "nodes killed"),
    "freeze": Fault(freeze, "leases lost", "mysql"),
    "rolling": Fault(roll, "nodes restarted"),
    "clock": Fault(step_clock, "acks an hour off"),
    "mysql-stop": Fault(partial(restart_mysql, SIGTERM), "sends refused", "mysql"),
    "mysql-kill": Fault(partial(restart_mysql, SIGKILL), "sends refused", "mysql"),
    "commit-before": Fault(partial(cut_commit, "before"), "commits cut", "mysql"),
    "commit-after": Fault(partial(cut_commit, "after"), "commits cut", "mysql"),
    "commit-late": Fault(partial(cut_commit, "late"), "commits cut", "mysql"),
    "redis": Fault(restart_redis, "outages with commits", "cluster"),
    "disk": Fault(fill_disk, "sends refused"),
    "file-limit": Fault(limit_files, "sends refused", "sqlite"),
    "model-stall": Fault(partial(trouble_model, "stall"), "calls stalled"),
    "model-cut": Fault(partial(trouble_model, "cut"), "calls cut off"),
    "model-429": Fault(partial(trouble_model, "429"), "calls refused"),
    "deaf": Fault(stop_reading, "readers cut off"),
    "storm": Fault(storm, "clients back"),
}


def possible(database: str, nodes: int) -> tuple[str, ...]:
    has = (None, database, "cluster" if nodes > 1 else None)
    return tuple(name for name, fault in FAULTS.items() if fault.needs in has)


def schedule(plan: Plan) -> list[str]:
    """Rounds are alike, so that the memory in one can be held against that in another."""
    random, order = Random(plan.seed), []
    for index in range(plan.rounds):
        names = [name for name in plan.faults if name not in ("kill", "redis")]
        if "kill" in plan.faults:
            names += ["kill"] * len(range(index, plan.kills, plan.rounds))
        if "redis" in plan.faults and index == 0:
            names += ["redis"] * plan.rounds  # A later restart would hide a leak in it.
        random.shuffle(names)
        order += names
    return order
