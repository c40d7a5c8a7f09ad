"""Answers committed questions, off the message path: one at a time in each chat, in order."""

import asyncio
import logging
from collections import deque
from functools import partial

from agent.answers import MEMORY_ROUNDS, Asker
from agent.service import Agent
from messaging.service import Messaging
from messaging.streams import Stream
from messaging.turns import Turn, TurnState
from messaging.users import Role
from protocol.errors import Refused, Status

log = logging.getLogger(__name__)

MAX_WAITING_IN_CHAT = 50
_MAX_WAITING = 10_000
_MAX_RETRY_SECONDS = 5.0


class TurnRunner:
    def __init__(self, agent: Agent, messaging: Messaging) -> None:
        self._agent = agent
        self._messaging = messaging
        self._chats: dict[str, deque[Turn]] = {}
        self._held: set[int] = set()
        self._workers: set[asyncio.Task[None]] = set()

    def has_room_for(self, turn: Turn) -> bool:
        waiting = len(self._chats.get(turn.conversation, ()))
        return waiting < MAX_WAITING_IN_CHAT and len(self._held) < _MAX_WAITING

    def take(self, turn: Turn) -> None:
        if turn.question.id in self._held:
            return
        self._held.add(turn.question.id)
        if queue := self._chats.get(turn.conversation):
            queue.append(turn)
            return
        self._chats[turn.conversation] = deque([turn])
        worker = asyncio.create_task(self._work_through(turn.conversation))
        self._workers.add(worker)
        worker.add_done_callback(self._workers.discard)

    async def resume(self) -> None:
        """Take up pending turns that nobody is running: those a crash or a lost commit left."""
        for turn in await self._messaging.turns.pending(_MAX_WAITING, skip=self._held):
            self.take(turn)

    async def close(self) -> None:
        """Unfinished turns stay pending, and the next start answers them."""
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)

    async def _work_through(self, conversation: str) -> None:
        queue = self._chats[conversation]
        while queue:
            try:
                await self._run(queue[0])
            except Exception:
                log.exception("A turn was left pending, to be resumed")
            self._held.remove(queue.popleft().question.id)
        del self._chats[conversation]

    async def _run(self, turn: Turn) -> None:
        hub, turns, asker = self._messaging.hub, self._messaging.turns, turn.question.sender
        if turn.is_abandoned and not await turns.take_over(turn):
            return
        bot = self._agent.bot(turn.bot_id)
        stream = Stream(turn.question.id, turn.lease, bot.id)
        hub.open_stream(asker, stream)
        answer = await self._agent.answer(
            bot,
            Asker(asker, await self._messaging.users.role(asker) is Role.GUEST),
            turn.question.content.text,
            partial(turns.rounds_before, turn, MEMORY_ROUNDS),
            partial(hub.extend_stream, asker, stream),
        )
        hub.close_stream(asker, stream)
        state = TurnState.FAILED if answer.error else TurnState.ANSWERED
        await self._settle(turn, state, answer.answer)

    async def _settle(self, turn: Turn, state: TurnState, text: str) -> None:
        """The customer has seen this text, so keep trying while the database is away."""
        pause = 0.1
        while True:
            try:
                return await self._messaging.sending.settle(turn, state, text)
            except Refused as refusal:
                if refusal.status is Status.NO_PERMISSION:
                    return None
            await asyncio.sleep(pause)
            pause = min(pause * 2, _MAX_RETRY_SECONDS)
