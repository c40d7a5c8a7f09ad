"""Answers committed questions, off the message path: one at a time in each chat, in order.

A fragment is answered together with the message after it, if that comes before the fragment's own
answer has any text. Their turns all stay pending until that one answer commits, so after a crash
they are joined again.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Collection, Coroutine
from dataclasses import dataclass
from typing import Any

from agent.chat_text import is_fragment, is_question
from agent.desk.questions import says_something
from agent.learning.votes_chat import ChatVotes
from agent.phrases import Language, language_of
from agent.reply import Reply
from agent.service import Agent
from messaging.service import Messaging
from messaging.turns import Purport, Turn
from protocol.errors import Refused, Status
from protocol.model import RECALLED

log = logging.getLogger(__name__)

MAX_WAITING_IN_CHAT = 50
_MAX_WAITING = 10_000
_READ_FOR_PURPORT = 1000


@dataclass
class _Chat:
    group: str
    bot_id: str
    waiting: deque[Turn]
    reply: Reply


class TurnRunner:
    def __init__(self, agent: Agent, messaging: Messaging, votes: ChatVotes) -> None:
        self._votes = votes
        self._agent = agent
        self._messaging = messaging
        self._chats: dict[str, _Chat] = {}
        self._held: dict[int, Turn] = {}
        self._stopped: set[int] = set()
        self._workers: set[asyncio.Task[None]] = set()

    def has_room_for(self, turn: Turn) -> bool:
        chat = self._chats.get(turn.conversation)
        in_chat = len(chat.waiting) + len(chat.reply.turns) if chat else 0
        return in_chat < MAX_WAITING_IN_CHAT and len(self._held) < _MAX_WAITING

    def take(self, turn: Turn) -> None:
        if turn.question.id in self._held:
            return
        self._held[turn.question.id] = turn
        if turn.question.content.type == RECALLED:
            self._stopped.add(turn.question.id)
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
        """A turn that is waiting keeps its place, and then ends with no model call."""
        if (turn := self._held.get(turn_id)) is None:
            return
        if turn.question.sender != asker:
            raise Refused(Status.NO_PERMISSION, "only the asker stops an answer")
        self._stopped.add(turn_id)
        reply = self._chats[turn.conversation].reply
        if turn in reply.turns:
            reply.stop()

    def note_departure(self, group_id: str, user_ids: Collection[str]) -> None:
        for chat in self._chats.values():
            if chat.group != group_id:
                continue
            chat.reply.withdraw_from(set(user_ids))
            if chat.bot_id in user_ids:
                chat.reply.stop()
                chat.reply.end()

    def hand_off(self, turn_ids: Collection[int]) -> None:
        for turn in filter(None, map(self._held.get, turn_ids)):
            turn.is_handed_off = True
            chat = self._chats[turn.conversation]
            if turn in chat.waiting:
                chat.waiting.remove(turn)
                self._release(turn)
            else:
                chat.reply.cut()

    def note_hand_off(self, bot_id: str, customer_id: str, address: str) -> None:
        self._start(self._votes.note_hand_off_by(customer_id, address, bot_id))

    def language_of(self, bot_id: str, text: str, default: Language) -> Language:
        bot = self._agent.bots.get(bot_id)
        return (bot and bot.language) or language_of(text, default=default)

    def purport_of(self, text: str) -> Purport:
        if not says_something(text := text.strip()[:_READ_FOR_PURPORT]):
            return "chatter"
        return "question" if is_question(text) else "statement"

    async def resume(self) -> None:
        """Take up pending turns that nobody is running: those a crash or a lost commit left."""
        for turn in await self._messaging.turns.pending(_MAX_WAITING, skip=self._held):
            self.take(turn)

    async def close(self) -> None:
        """Unfinished turns stay pending, and the next start answers them."""
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._workers.add(worker := asyncio.create_task(work))
        worker.add_done_callback(self._workers.discard)

    async def _work_through(self, conversation: str) -> None:
        chat = self._chats[conversation]
        while chat.waiting:
            try:
                await self._answer_next(chat)
            except Exception:
                log.exception("A turn was left pending, to be resumed")
            chat.reply.end()
            for turn in chat.reply.turns:
                self._release(turn)
            chat.reply = Reply(self._agent, self._messaging)
        del self._chats[conversation]

    async def _answer_next(self, chat: _Chat) -> None:
        reply = chat.reply
        await self._gather(chat)
        if not reply.turns or reply.is_handed_off:
            return
        stream = await reply.open()
        answer = await reply.write(stream)
        while reply.is_superseded and not reply.is_handed_off:
            await self._gather(chat)
            answer = await reply.write(stream)
        await reply.store(stream, answer)
        if reply.is_handed_off:
            await self._messaging.turns.record_spent(reply.turns[-1])
        elif reply.picker:
            await self._votes.note_pick(reply.picker, reply.turns[-1].question.id)

    async def _gather(self, chat: _Chat) -> None:
        """Give the reply its question, and each waiting message that continues it."""
        reply = chat.reply
        while chat.waiting and (not reply.turns or self._is_continued(chat)):
            reply.turns.append(turn := chat.waiting.popleft())
            if turn.is_abandoned and not await self._messaging.turns.take_over(turn):
                self._release(reply.turns.pop())
            elif turn.question.id in self._stopped:
                reply.stop()

    def _is_continued(self, chat: _Chat) -> bool:
        """In a group each message is a question of its own, since each mentions the bot."""
        return (
            not (chat.group or chat.reply.is_stopped or chat.reply.is_handed_off)
            and chat.waiting[0].question.id not in self._stopped
            and is_fragment(chat.reply.turns[-1].question.content.text)
        )

    def _release(self, turn: Turn) -> None:
        del self._held[turn.question.id]
        self._stopped.discard(turn.question.id)
