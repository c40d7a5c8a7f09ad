"""Answers committed questions, off the message path: one at a time in each chat, in order.

A fragment is answered together with the message after it, if that comes before the fragment's own
answer has any text. Their turns all stay pending until that one answer commits, so after a crash
they are joined again. `messaging/turn_leases.py` decides which turns come here.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Collection, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agent.chat_text import is_fragment, is_question
from agent.desk.questions import says_something
from agent.learning.votes_chat import ChatVotes
from agent.phrases import Language, language_of
from agent.reply import Reply
from agent.service import Agent
from messaging.periodic import repeat
from messaging.service import Messaging
from messaging.turn_leases import TurnLeases
from messaging.turns import Purport, Turn, check_asker
from protocol.errors import Refused
from protocol.model import RECALLED
from storage.database import DATABASE_ERRORS, driver_error

log = logging.getLogger(__name__)

_CHECK_GROUPS_SECONDS = 1
_READ_FOR_PURPORT = 1000


@dataclass
class _Chat:
    group: str
    bot_id: str
    waiting: deque[Turn]
    reply: Reply


class TurnRunner:
    def __init__(
        self, agent: Agent, messaging: Messaging, votes: ChatVotes, lease_seconds: float
    ) -> None:
        self.held: dict[int, Turn] = {}
        self._votes = votes
        self._agent = agent
        self._messaging = messaging
        self._chats: dict[str, _Chat] = {}
        self._workers: set[asyncio.Task[None]] = set()
        self.leases = TurnLeases(
            messaging.cluster, messaging.turns, messaging.hub.streams, self, lease_seconds
        )

    @property
    def is_idle(self) -> bool:
        return not self._chats

    def has_room_for(self, turn: Turn) -> bool:
        chat = self._chats.get(turn.conversation)
        in_line = len(chat.waiting) + len(chat.reply.turns) if chat else 0
        return self.leases.has_room_in(turn.conversation, in_line)

    def take(self, turn: Turn) -> None:
        self.leases.offer(turn)

    def line_up(self, turn: Turn) -> None:
        self.held[turn.question.id] = turn
        turn.is_stopped |= turn.question.content.type == RECALLED
        if chat := self._chats.get(turn.conversation):
            chat.waiting.append(turn)
            if chat.reply.turns and self._is_continued(chat):
                chat.reply.supersede()
            return
        self._chats[turn.conversation] = _Chat(
            turn.group, turn.bot_id, deque([turn]), Reply(self._agent, self._messaging)
        )
        self._start(self._work_through(turn.conversation))

    def stop(self, turn_id: int, asker: str) -> None:
        self._stop_here(turn_id, asker)
        self._pass_on(self.leases.pass_on_stop(turn_id, asker))

    async def request_stop(self, turn_id: int, user_id: str) -> None:
        self._stop_here(turn_id, user_id)
        await self.leases.pass_on_stop(turn_id, user_id)

    def halt(self, turn: Turn) -> None:
        """A turn that is waiting keeps its place, and then ends with no model call."""
        turn.is_stopped = True
        if turn in (reply := self._chats[turn.conversation].reply).turns:
            reply.stop()

    def note_departure(self, group_id: str, user_ids: Collection[str]) -> None:
        self.depart(group_id, user_ids)
        if self._messaging.cluster.is_shared:
            self._pass_on(self.leases.pass_on_departure(group_id, user_ids))

    def depart(self, group_id: str, user_ids: Collection[str]) -> None:
        for chat in self._chats.values():
            if chat.group == group_id:
                chat.reply.note_departure(chat.bot_id, set(user_ids))

    def hand_off(self, turn_ids: Collection[int]) -> None:
        if elsewhere := [turn_id for turn_id in turn_ids if turn_id not in self.held]:
            self._pass_on(self.leases.pass_on_hand_off(elsewhere))
        for turn in filter(None, map(self.held.get, turn_ids)):
            self._cut(turn)

    def lose(self, turn: Turn) -> None:
        # The outcome may be its own answer's, which only that commit can tell.
        reply = self._chats[turn.conversation].reply
        if not (reply.is_storing and turn in reply.turns):
            self._cut(turn)

    def note_hand_off(self, bot_id: str, customer_id: str, address: str) -> None:
        self._start(self._votes.note_hand_off_by(customer_id, address, bot_id))

    def language_of(self, bot_id: str, text: str, default: Language) -> Language:
        bot = self._agent.bots.get(bot_id)
        return (bot and bot.language) or language_of(text, default=default)

    def purport_of(self, text: str) -> Purport:
        if not says_something(text := text.strip()[:_READ_FOR_PURPORT]):
            return "chatter"
        return "question" if is_question(text) else "statement"

    async def run(self) -> None:
        """Until cancelled."""
        await asyncio.gather(self.leases.run(), repeat(self._check_groups, _CHECK_GROUPS_SECONDS))

    async def close(self) -> None:
        """Unfinished turns stay pending, and another node or the next start answers them."""
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._workers.add(worker := asyncio.create_task(work))
        worker.add_done_callback(self._workers.discard)

    def _pass_on(self, telling: Coroutine[Any, Any, None]) -> None:
        async def tell() -> None:
            with suppress(Refused, *DATABASE_ERRORS):
                await telling

        self._start(tell())

    def _stop_here(self, turn_id: int, user_id: str) -> None:
        if turn := self.held.get(turn_id):
            check_asker(turn.question.sender, user_id)
            self.halt(turn)

    def _cut(self, turn: Turn) -> None:
        turn.is_handed_off = True
        chat = self._chats[turn.conversation]
        if turn in chat.waiting:
            chat.waiting.remove(turn)
            self._release(turn)
        else:
            chat.reply.cut()

    async def _check_groups(self) -> None:
        """In case word of a departure was lost on its way here."""
        if not self._messaging.cluster.is_shared:
            return
        for chat in [chat for chat in self._chats.values() if chat.group]:
            if roster := await self._messaging.rosters.get(chat.group):
                gone = {user_id for user_id in roster.seats if not roster.has(user_id)}
                chat.reply.note_departure(chat.bot_id, gone)

    async def _work_through(self, conversation: str) -> None:
        chat, unanswered = self._chats[conversation], []
        while chat.waiting and not self.leases.is_leaving:
            reply = chat.reply
            try:
                await self._answer_next(chat)
            except Exception as error:
                _note_failure(reply.turns, error)
                unanswered = reply.turns
            reply.end()
            chat.reply = Reply(self._agent, self._messaging)
            if unanswered:
                break
            for turn in reply.turns:
                self._release(turn)
            if reply.is_handed_off:
                break  # Those behind it may have gone the same way.
        del self._chats[conversation]
        for turn in (left := [*unanswered, *chat.waiting]):
            del self.held[turn.question.id]
        self.leases.give_back(left, at_once=not unanswered)

    async def _answer_next(self, chat: _Chat) -> None:
        reply = chat.reply
        self._gather(chat)
        stream = await reply.open()
        answer = await reply.write(stream)
        while reply.is_superseded and not reply.is_handed_off:
            self._gather(chat)
            answer = await reply.write(stream)
        await reply.store(stream, answer)
        if reply.is_handed_off:
            await self._messaging.turns.record_spent(reply.turns[-1])
        elif reply.picker:
            await self._votes.note_pick(reply.picker, reply.turns[-1].question.id)

    def _gather(self, chat: _Chat) -> None:
        """Give the reply its question, and each waiting message that continues it."""
        reply = chat.reply
        while chat.waiting and (not reply.turns or self._is_continued(chat)):
            reply.turns.append(turn := chat.waiting.popleft())
            if turn.is_stopped:
                reply.stop()

    def _is_continued(self, chat: _Chat) -> bool:
        """In a group each message is a question of its own, since each mentions the bot."""
        return (
            not (chat.group or chat.reply.is_stopped or chat.reply.is_handed_off)
            and not chat.waiting[0].is_stopped
            and is_fragment(chat.reply.turns[-1].question.content.text)
        )

    def _release(self, turn: Turn) -> None:
        del self.held[turn.question.id]
        self.leases.note_end(turn)


def _note_failure(turns: list[Turn], error: Exception) -> None:
    """A database that is away is waited for, however long."""
    is_fault = not isinstance(error, DATABASE_ERRORS)
    log.error("A turn will be begun again: %s", driver_error(error), exc_info=is_fault)
    for turn in turns:
        turn.is_interrupted = True
        turn.failures += is_fault
