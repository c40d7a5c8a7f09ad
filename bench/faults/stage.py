"""What every fault does around its own work: aim load at it, wait on it, and see it mended."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from random import Random
from time import monotonic

from bench.faults.device import Device
from bench.faults.history import Episode, History
from bench.faults.load import LISTENER, Load
from bench.faults.site import Site
from protocol.model import Conversation
from tests.support.server import Server

_SET_UP_SECONDS = 90
_AIM_SECONDS = 30
_SLOW_SECONDS = 5
_POLL_SECONDS = 0.03
_BURST_DEVICES = 6


class Stage:
    def __init__(self, site: Site, load: Load, history: History) -> None:
        self.site = site
        self.plan = site.plan
        self.load = load
        self.history = history
        self.random = Random(site.plan.seed)
        self.episode = Episode("")
        self._ended_at: float | None = None

    @property
    def victims(self) -> list[Server]:
        return self.site.nodes[self.plan.follows_memory :]

    @asynccontextmanager
    async def playing(self, fault: str) -> AsyncIterator[None]:
        history = self.history
        await self.go_home()
        self.episode, self._ended_at, history.in_fault = Episode(fault), None, True
        first, refusals, drops = len(history.sends), history.refusals, history.drops
        yield
        ended_at = self._ended_at or monotonic()
        await self.catch_up()
        episode, history.in_fault = self.episode, False
        episode.recovery = episode.recovery or monotonic() - ended_at
        episode.sends = range(first, len(history.sends))
        episode.refusals, episode.drops = history.refusals - refusals, history.drops - drops
        history.episodes.append(episode)

    def note_end(self) -> None:
        """Recovery is timed from here, or else from the fault's return."""
        self._ended_at = monotonic()

    def note_recovery(self) -> None:
        """For a fault that is recovered from before it has been mended."""
        self.episode.recovery = monotonic() - (self._ended_at or 0)

    def has_acks_below(self, number: int) -> bool:
        return all(next(iter(device.outbox), number) >= number for device in self.load.talkers)

    async def go_home(self) -> None:
        """Or a node that was killed would have no clients to lose the next time."""
        regulars = self.load.regulars
        for device in regulars:
            if device.node is not device.home:
                device.move(device.home)
        await self.until(lambda: all(d.is_online for d in regulars), "connecting", _SET_UP_SECONDS)

    async def aim(self, node: Server | None = None) -> Server:
        """Returns a node on which a question has been asked, once the model is answering it."""
        node = node or self.random.choice(self.victims)
        question = self.load.ask(await self.talker_on(node))
        await self.until(lambda: question in self.site.model.drafts, "an answer's start")
        await asyncio.sleep(self.random.uniform(0, 0.2))
        await self.talker_on(node)
        return node

    async def talker_on(self, node: Server) -> Device:
        if not self._talkers_on(node):
            device = self.random.choice(self.load.talkers)
            device.move(node)
            await self.until(lambda: device.is_online, "connecting", _SET_UP_SECONDS)
        return self.random.choice(self._talkers_on(node) or self.load.talkers)

    def burst(self, node: Server) -> int:
        """Sends from that node's clients, and returns the number of one send to the listener."""
        devices = self.chatter(node)
        return self.load.say(devices[0], Conversation(LISTENER), "and then silence")

    async def first_ack(self, node: Server) -> None:
        acked = asyncio.Event()
        for device in (devices := self._talkers_on(node)):
            device.on_ack = acked.set
        with suppress(TimeoutError):
            await asyncio.wait_for(acked.wait(), 5)
        for device in devices:
            device.on_ack = None

    def strike(self, node: Server) -> None:
        """Call as the fault begins. It makes sure that sends are in flight, and counts them."""
        self.chatter(node)
        self.episode.unacknowledged += sum(len(device.outbox) for device in self.load.talkers)
        self.episode.streaming += self.site.model.writing.total()

    async def catch_up(self) -> None:
        """Until all that has been sent is acknowledged, answered and on every device."""
        sent, devices = len(self.history.sends), self.load.regulars + self.load.crowd
        due = {device: device.answers_due for device in devices}

        def is_behind(device: Device) -> bool:
            oldest = min(next(iter(each), sent) for each in (device.outbox, device.awaited))
            return oldest < sent or len(device.answers) < due[device]

        def is_done() -> bool:
            devices[:] = filter(is_behind, devices)
            return not devices

        def stragglers() -> str:
            return "; ".join(
                f"{d.login.user_id}/{d.login.client_id} on {d.node.folder.name} awaits acks "
                f"{list(d.outbox)[:1]}, sends {list(d.awaited)[:1]} "
                f"and {max(due[d] - len(d.answers), 0)} answers"
                for d in devices[:3]
            )

        if await _wait(is_done, soon := min(_SLOW_SECONDS, self.plan.patience / 2)):
            return
        self.episode.stragglers = stragglers()
        if not await _wait(is_done, self.plan.patience - soon):
            self._give_up(f"catching up: {stragglers()}")
            for device in devices:  # Or each later fault would be blamed for it too.
                device.awaited = {number: None for number in device.awaited if number >= sent}
                device.answers_due -= max(due[device] - len(device.answers), 0)

    async def until(self, holds: Callable[[], object], what: str, seconds: float = 0) -> bool:
        """Running out of patience fails the run, but does not end it."""
        if not (has_come := await _wait(holds, seconds or max(self.plan.patience, _AIM_SECONDS))):
            self._give_up(what)
        return has_come

    def _give_up(self, what: str) -> None:
        self.history.mishaps.append(("too slow", f"{self.episode.fault}: {what}"))

    def _talkers_on(self, node: Server) -> list[Device]:
        return [d for d in self.load.talkers if d.node is node and d.is_online and not d.is_deaf]

    def chatter(self, node: Server) -> list[Device]:
        there = self._talkers_on(node) or self.load.talkers
        devices = self.random.sample(there, min(len(there), _BURST_DEVICES))
        for device in devices:
            self.load.chat(device, 2)
        return devices


async def _wait(holds: Callable[[], object], seconds: float) -> bool:
    deadline = monotonic() + seconds
    while not holds():
        if monotonic() > deadline:
            return False
        await asyncio.sleep(_POLL_SECONDS)
    return True
