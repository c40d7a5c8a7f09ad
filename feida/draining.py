"""What a server does between its signal and its exit: take nothing new, and finish the rest."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from aiohttp import web

from agent.turn_runner import TurnRunner
from gateway.in_flight import InFlight
from gateway.services import Services
from gateway.session import Session

log = logging.getLogger(__name__)

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_LOOK_SECONDS = 0.02
# For a load balancer to read /ready, before the port closes.
_NOTICE_SECONDS = 2
_LAST_PULL_SECONDS = 1
_LAST_WORDS_SECONDS = 2


class Signals:
    """The first asks for a drain and the second ends it. A third kills the process."""

    def __init__(self) -> None:
        self.first, self.second = asyncio.Event(), asyncio.Event()
        for number in _SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, self._hear)

    def _hear(self) -> None:
        if self.first.is_set():
            self.second.set()
            for number in _SIGNALS:
                signal.signal(number, signal.SIG_DFL)
        self.first.set()


@dataclass(frozen=True)
class Doors:
    http: web.BaseSite
    tcp: asyncio.Server
    requests: InFlight


class Drain:
    def __init__(self, services: Services, runner: TurnRunner, doors: Doors) -> None:
        self._services = services
        self._runner = runner
        self._doors = doors
        self._settled_at: dict[Session, float] = {}

    async def run(self, seconds: float, hurry: asyncio.Event) -> None:
        """Turns that are unfinished afterwards are taken over once this node has left."""
        self._doors.tcp.close()
        finishing = asyncio.create_task(self._finish(seconds))
        hurried = asyncio.create_task(hurry.wait())
        done, _ = await asyncio.wait(
            [finishing, hurried], timeout=seconds, return_when=asyncio.FIRST_COMPLETED
        )
        finishing.cancel()
        hurried.cancel()
        if finishing in done:
            finishing.result()
            return
        log.warning(
            "Stopping now, and cutting short %d questions, %d requests and %d connections",
            len(self._runner.held),
            self._doors.requests.count,
            len(self._services.sessions),
            extra={"event": "drain_cut"},
        )
        self._doors.requests.cut_short()
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_WORDS_SECONDS):
                await _until(lambda: self._close_sessions(at_once=True))

    async def _finish(self, seconds: float) -> None:
        await self._services.cluster.begin_leaving()
        if not self._has_finished():
            log.warning(
                "Finishing what is under way, for up to %g s. Signal again to stop now.", seconds
            )
        closes_at = monotonic() + _NOTICE_SECONDS
        await _until(lambda: self._has_finished() or monotonic() > closes_at)
        await self._doors.http.stop()
        # With no other node to go to, people can chat here until the last answer has ended.
        await _until(lambda: self._has_finished() or self._runner.leases.has_heir)
        self._services.messaging.desk.board.close()
        await _until(lambda: self._close_sessions(at_once=False) and self._has_finished())
        await _until(lambda: self._runner.leases.has_handed_on)

    def _has_finished(self) -> bool:
        return self._runner.is_idle and not self._doors.requests.count

    def _close_sessions(self, *, at_once: bool) -> bool:
        """Returns whether all have closed."""
        sessions = [session for session in self._services.sessions if session.is_open]
        for session in sessions:
            if at_once or not (session.takes_frames and self._is_showing_answer(session)):
                session.wind_up()
        return not any(session.is_open for session in sessions)

    def _is_showing_answer(self, session: Session) -> bool:
        """One that another node is writing, or one that is stored and about to be pulled."""
        if not (session.is_connected and (streams := session.feed.streams.streams)):
            return False
        if any(stream.audience for stream in streams):
            self._settled_at.pop(session, None)
            return True
        return monotonic() < self._settled_at.setdefault(session, monotonic()) + _LAST_PULL_SECONDS


async def _until(holds: Callable[[], bool]) -> None:
    while not holds():  # noqa: ASYNC110
        await asyncio.sleep(_LOOK_SECONDS)
