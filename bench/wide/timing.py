"""Every sub-signal and HTTP route, on a small and on a large installation, worst first.

A time is the client's, from the request to the whole reply. The installations take turns, so that
both see the same machine. The model is scripted and answers at once, and the encoder is off.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import TypeAlias

from aiohttp import ClientSession
from rich.markup import escape
from rich.table import Column, Table

from bench.measure import databases
from bench.timed_model import TimedModel
from bench.wide import chat, routes
from bench.wide.coverage import SUB_SIGNALS, uncovered
from bench.wide.site import LARGE, SMALL, Site, entry, installed
from bench.wide.steps import Scene, Step
from feida.wiring import WEB_CLIENT
from tests.support.receiver import ALLOWS_LOOPBACK, Receiver
from tests.support.tcp_client import TcpClient
from tests.support.ws_client import NativeClient

_ROUNDS = 3
_CLIENTS = {"WebSocket": NativeClient, "TCP": TcpClient}
_HELP_PAGE = {"text": "<title>Help</title><p>We ship every day.</p>", "content_type": "text/html"}
_Script: TypeAlias = tuple[str, Sequence[Step]]
_Times: TypeAlias = dict[str, list[float]]
_serial = count(1)


def scripts() -> Iterator[_Script]:
    """In the order that they are played, each with its transport."""
    yield "WebSocket", routes.COLD
    for _ in range(_ROUNDS):
        for transport, subs in SUB_SIGNALS.items():
            yield transport, [step for step in chat.MEMBERS if step.call in ("", *subs)]
        for script in (chat.SUPPORT, *routes.REPEATED):
            yield "WebSocket", script
    yield "WebSocket", routes.BULK


def missing() -> list[str]:
    return uncovered(((via, step) for via, steps in scripts() for step in steps), WEB_CLIENT)


async def run(folder: Path, _seconds: float) -> Table:
    if left := missing():
        raise RuntimeError(f"no script calls {', '.join(left)}")
    table = Table(Column("Call", overflow="fold"), title="Median ms, by size of installation")
    figures: dict[str, list[tuple[float, float]]] = defaultdict(list)
    async with (
        TimedModel(delay=0, gap=0).serving() as model,
        Receiver() as receiver,
        ClientSession() as http,
    ):
        receiver.replies["/help"] = _HELP_PAGE
        settings = {
            "FEIDA_CODE_HOOK_URL": f"{receiver.url}/code",
            "FEIDA_CRAWL_PRIVATE_NETWORKS": "127.0.0.1/32",
            **ALLOWS_LOOPBACK,
            **model.settings,
        }
        stage = Scene(http=http, receiver=receiver, model_url=model.settings["ANTHROPIC_BASE_URL"])
        stage.asset, stage.word = _an_asset(), entry(0).title.split()[-1]
        with databases(table) as kinds:
            for name, mysql in kinds.items():
                async with (
                    installed(folder / f"{name}-small", mysql, SMALL, **settings) as small,
                    installed(folder / f"{name}-large", mysql, LARGE, **settings) as large,
                ):
                    one, other = await _compare(stage, small, large)
                for call in one:
                    figures[call].append((median(one[call]) * 1000, median(other[call]) * 1000))
                for heading in (f"{name}\nsmall", "large", "ratio"):
                    table.add_column(heading, justify="right", no_wrap=True)
    for call in sorted(figures, key=lambda call: -max(large for _, large in figures[call])):
        cells = (f"{a:,.1f} {b:,.1f} {b / a:,.1f}×".split() for a, b in figures[call])
        table.add_row(escape(call), *(cell for own in cells for cell in own))
    return table


async def _compare(stage: Scene, *sites: Site) -> list[_Times]:
    times: list[_Times] = [defaultdict(list) for _ in sites]
    for script in scripts():
        for site, own in zip(sites, times, strict=True):
            await _play(stage, site, script, own)
    return times


async def _play(stage: Scene, site: Site, script: _Script, times: _Times) -> None:
    transport, steps = script
    async with AsyncExitStack() as ending:
        scene = Scene(**vars(stage), site=site, ending=ending, client=_CLIENTS[transport])
        scene.n = next(_serial)
        for step in steps:
            started = perf_counter()
            await step.take(scene)
            if step.call:
                name = step.call if " " in step.call else f"{transport} {step.call}"
                times[f"{name}, {step.note}" if step.note else name].append(
                    perf_counter() - started
                )


def _an_asset() -> str:
    """The web client's largest."""
    return max((WEB_CLIENT / "assets").iterdir(), key=lambda file: file.stat().st_size).name
