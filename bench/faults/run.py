"""One run: start the site, play the faults under load, let it settle, and check."""

import asyncio
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from bench.faults import memory, stored
from bench.faults.catalogue import FAULTS, schedule
from bench.faults.checker import check
from bench.faults.history import History
from bench.faults.load import Load
from bench.faults.memory import Series
from bench.faults.plan import Plan
from bench.faults.site import Site
from bench.faults.stage import Stage
from bench.faults.stored import Stored
from bench.faults.verdict import Verdict
from tests.support.mysql import MysqlServer


class Result(NamedTuple):
    history: History
    stored: Stored
    verdict: Verdict
    memory: dict[str, Series]
    seconds: float
    tracebacks: int


async def run(
    plan: Plan,
    folder: Path,
    mysql: MysqlServer | None = None,
    tell: Callable[[str], None] = lambda line: None,
) -> Result:
    """Each node's log is left in the folder."""
    site, history = Site(plan), History()
    history.drafts = site.model.drafts
    sizes: dict[str, Series] = {}
    async with site.running(folder, mysql):
        stage = Stage(site, load := Load(plan, site.nodes, history), history)
        try:
            await load.gather()
            await stage.go_home()
            started = monotonic()
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(load.run())]
                if plan.follows_memory:
                    tasks.append(group.create_task(memory.follow(site, sizes)))
                await _play(stage, sizes, tell)
                load.is_over = True
                await stage.catch_up()
                for task in tasks:
                    task.cancel()
            seconds = monotonic() - started
        finally:
            for device in load.regulars + load.crowd:
                device.stop()
            logs = [_keep_log(node.folder, folder) for node in site.nodes]
        for node in site.nodes:
            await asyncio.to_thread(node.kill)  # So that only what is in SQL is left.
        tell("Checking")
        final = stored.read(site.engine)
    verdict = check(history, final)
    for name, series in sizes.items():
        if (found := memory.flatness(series)) and not found.is_flat:
            verdict.fail("memory grew", f"{name}: {found.before:.1f} to {found.after:.1f} MiB")
    return Result(history, final, verdict, sizes, seconds, sum(map(_count_tracebacks, logs)))


async def _play(stage: Stage, sizes: dict[str, Series], tell: Callable[[str], None]) -> None:
    """A fault that runs late delays the next, and the load goes on until the last is over."""
    plan, history, started = stage.plan, stage.history, monotonic()
    names = schedule(plan)
    for index, name in enumerate(names):
        await asyncio.sleep(started + plan.minutes * 60 * index / len(names) - monotonic())
        mishaps = len(history.mishaps)
        async with stage.playing(name):
            await FAULTS[name].play(stage)
        await _restart_the_fallen(stage)
        minutes, seconds = divmod(int(monotonic() - started), 60)
        held = "".join(f", {who} {each[-1][1]:.1f} MiB" for who, each in sizes.items() if each)
        tell(
            f"{minutes:2}:{seconds:02} {index + 1:3}/{len(names)} {name:13} recovered in "
            f"{stage.episode.recovery:4.1f} s. {len(history.sends):,} messages{held}"
        )
        if stage.episode.stragglers:
            tell(f"      slow: {stage.episode.stragglers}")
        for kind, detail in history.mishaps[mishaps:]:
            tell(f"      {kind}: {detail}")
    ends_at = started + plan.minutes * 60
    await asyncio.sleep(ends_at - monotonic())
    while (sent := len(history.sends)) < plan.messages:
        if not await stage.until(partial(_has_grown, history, sent), "the rest of the load"):
            break


def _has_grown(history: History, sent: int) -> bool:
    return len(history.sends) > sent


async def _restart_the_fallen(stage: Stage) -> None:
    for node in stage.site.nodes:
        if node.process and (code := node.process.poll()) is not None:
            detail = f"{node.folder.name}, with code {code}, at {stage.episode.fault}"
            stage.history.mishaps.append(("a node ended by itself", detail))
            await asyncio.to_thread(node.start)


def _keep_log(node_folder: Path, folder: Path) -> Path:
    return Path(shutil.copy(node_folder / "server.log", folder / f"{node_folder.name}.log"))


def _count_tracebacks(log: Path) -> int:
    return log.read_bytes().count(b"Traceback (most recent call last)")
