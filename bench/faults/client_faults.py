"""Faults of the clients' making."""

import asyncio
from functools import partial

from bench.faults.crowd import EMPTY_HEAD, enrol
from bench.faults.device import Device
from bench.faults.stage import Stage
from protocol.model import Conversation
from storage.paging import pages

_LONG_TEXT = "x" * 60_000
_LONG_TEXTS = 4
_GREETED_AT_ONCE = 250


async def stop_reading(stage: Stage) -> None:
    """A device on each transport asks for history and reads nothing, until it is cut off."""
    talkers = stage.load.talkers
    on_tcp = stage.random.choice([device for device in talkers if device.kind == "tcp"])
    on_web = stage.random.choice([device for device in talkers if device.kind != "tcp"])
    stage.strike(on_tcp.node)
    await asyncio.gather(_go_deaf(stage, on_tcp), _go_deaf(stage, on_web))


async def _go_deaf(stage: Stage, device: Device) -> None:
    notes = Conversation(device.login.user_id)
    for _ in range(_LONG_TEXTS):
        last = stage.load.say(device, notes, _LONG_TEXT)
    await stage.until(lambda: last not in device.outbox and device.is_online, "long messages")
    if (link := device.link) is None:
        return
    device.is_deaf = True
    link.transport.pause_reading()

    def is_cut_off() -> bool:
        for _ in range(2):
            if not link.transport.is_closing():
                link.ask_history(notes, _LONG_TEXTS)
        return link.ended.is_set()

    if await stage.until(is_cut_off, "cutting off a reader"):
        stage.episode.hits += 1
    link.hang_up()
    device.is_deaf = False


async def storm(stage: Stage) -> None:
    """A crowd reconnects in one instant, and each of them has a message waiting."""
    load, crowd = stage.load, stage.load.crowd
    senders = load.talkers[:: len(load.talkers) // 4]
    if not crowd:
        logins = await asyncio.to_thread(enrol, stage.site.engine, stage.plan.crowd)
        crowd += [load.add_device(login, n, EMPTY_HEAD) for n, login in enumerate(logins)]
    for some in pages(crowd, _GREETED_AT_ONCE):
        for device in some:
            load.say(stage.random.choice(senders), Conversation(device.login.user_id), "hello")
        is_stored = partial(stage.has_acks_below, len(stage.history.sends))
        await stage.until(is_stored, "the crowd's messages")
    stage.strike(await stage.aim())
    stage.note_end()
    for device in crowd:
        device.start()
    await stage.until(lambda: all(device.is_online for device in crowd), "the crowd's return")
    stage.episode.hits = sum(device.is_online for device in crowd)
    await stage.catch_up()
    for device in crowd:
        device.stop()
