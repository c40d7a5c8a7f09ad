"""Plays faults on servers under load, and checks that nothing was lost. It takes 21 minutes."""

import os
import shutil
import sys
import tempfile
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path

import uvloop
from rich.console import Console

from bench.faults.catalogue import FAULTS, possible
from bench.faults.plan import Plan
from bench.faults.report import describe
from bench.faults.run import run
from tests.support import processes
from tests.support.server import clean_environment

_MINUTES_A_ROUND = 5


def add_options(parser: ArgumentParser) -> None:
    plan, add = Plan(), parser.add_argument
    add("--seed", type=int, default=plan.seed, help="for the order of faults and the load")
    add("--database", choices=("mysql", "sqlite"), default=plan.database)
    add("--nodes", type=_at_least(1), help=f"{plan.nodes} on MySQL, and 1 on SQLite")
    add("--minutes", type=_at_least(0.01, float), default=plan.minutes)
    add("--messages", type=_at_least(1), default=plan.messages)
    add("--kills", type=_at_least(0), default=plan.kills)
    add("--faults", nargs="*", choices=FAULTS, help="by default, all that the site can have")
    add("--crowd", type=_at_least(1), default=plan.crowd, help="clients that reconnect at once")
    add("--lease", type=_at_least(2), default=plan.lease_seconds, help="FEIDA_LEASE_SECONDS")
    add("--patience", type=_at_least(1, float), default=plan.patience, help="seconds to recover")
    add("--plant", nargs="+", help="bugs from tests/faults/planted.py, for the checker to find")


def main(arguments: Namespace) -> int:
    plan, console = _plan(arguments), Console(width=140, markup=False, highlight=False)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As `feida` sets it, which is too late in a fork.
    folder = Path(tempfile.mkdtemp(prefix="feida-faults-"))
    console.print(f"Seed {plan.seed}, {plan.nodes} on {plan.database}, in {folder}")
    with processes.forking(clean_environment({})):
        result = uvloop.run(run(plan, folder, tell=partial(print, flush=True)))
    for part in describe(result):
        console.print(part)
    for each in filter(Path.is_dir, folder.iterdir()):
        shutil.rmtree(each)
    console.print(f"The nodes' logs are in {folder}")
    return int(bool(result.verdict.problems))


def _plan(arguments: Namespace) -> Plan:
    is_sqlite = arguments.database == "sqlite"
    nodes = arguments.nodes or (1 if is_sqlite else Plan.nodes)
    if is_sqlite and nodes > 1:
        raise SystemExit("Several nodes need --database mysql.")
    can_have = possible(arguments.database, nodes)
    faults = can_have if arguments.faults is None else tuple(arguments.faults)
    if impossible := [name for name in faults if name not in can_have]:
        raise SystemExit(f"{impossible[0]} needs {FAULTS[impossible[0]].needs}.")
    if "disk" in faults and os.geteuid():
        others = " ".join(name for name in faults if name != "disk")
        raise SystemExit(f"disk mounts a tmpfs. Run as root, or with --faults {others}")
    plan = Plan(
        arguments.seed,
        arguments.database,
        nodes,
        arguments.minutes,
        arguments.messages,
        arguments.kills,
        faults,
        ceil(arguments.minutes / _MINUTES_A_ROUND),
        crowd=arguments.crowd,
        lease_seconds=arguments.lease,
        patience=arguments.patience,
        follows_memory=nodes > 1,
    )
    if arguments.plant:
        planted = (sys.executable, "-m", "tests.faults.planted", ",".join(arguments.plant))
        return replace(plan, command=planted)
    return plan


def _at_least(least: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) < float("inf"):
            raise ArgumentTypeError(f"must be at least {least}")
        return value

    return number
