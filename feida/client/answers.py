"""Bots' answers as they grow. Each ends as its stored message, whatever became of its stream."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct, json

from feida.client.connection import Connection
from feida.client.errors import ClientError, HandedOff, RequestRefused
from feida.client.messages import Chat, Message
from protocol.model import GROUP_DISSOLVED, MEMBER_LEFT, MEMBERS_REMOVED

_MAX_REMEMBERED = 1000


class Delta(Struct, frozen=True):
    text: str
    replaces: bool = False
    """The bot began again in other words, so `text` takes the place of all before it."""


class Answer:
    """Iterate it for deltas, or await it for the stored message."""

    def __init__(self, connection: Connection, bot: str, chat: Chat, question_id: int) -> None:
        self.bot = bot
        self.chat = chat
        self.question_id = question_id
        self.text = ""
        self._connection = connection
        self._has_opened = False
        self._outcome: Message | ClientError | None = None
        self._changed = asyncio.Event()

    async def __aiter__(self) -> AsyncIterator[Delta]:
        """A slow reader gets fewer, longer deltas, so nothing queues."""
        shown = ""
        while True:
            text, outcome, changed = self.text, self._outcome, self._changed
            if isinstance(outcome, ClientError):
                raise outcome.with_traceback(None)
            # A stream that began again is silent for as long as it repeats itself.
            if text != shown and (outcome or not shown.startswith(text)):
                yield Delta(text[len(shown) :]) if text.startswith(shown) else Delta(text, True)
                shown = text
            if outcome:
                return
            await changed.wait()

    def __await__(self) -> Generator[Any, None, Message]:
        return self._whole().__await__()

    async def stop(self) -> Message:
        """End it early. Returns the stored message, which keeps the text so far."""
        if self._outcome is None:
            asked = {"turn": str(self.question_id)}
            await self._connection.request("SAS", asked, is_repeatable=True)
        return await self

    async def _whole(self) -> Message:
        while self._outcome is None:
            await self._changed.wait()
        if isinstance(self._outcome, ClientError):
            raise self._outcome.with_traceback(None)
        return self._outcome

    def _update(self, text: str, outcome: Message | ClientError | None = None) -> None:
        self.text, self._outcome = text, outcome
        self._changed.set()
        self._changed = asyncio.Event()


class Answers:
    def __init__(self, connection: Connection) -> None:
        self.awaited: dict[int, Answer] = {}
        self._connection = connection
        self._given_up: deque[int] = deque(maxlen=_MAX_REMEMBERED)
        self._unacknowledged: set[asyncio.Event] = set()

    @property
    def are_awaited(self) -> bool:
        return bool(self.awaited or self._unacknowledged)

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Hold this from sending a question until calling `expect` with its id."""
        self._unacknowledged.add(done := asyncio.Event())
        try:
            yield
        finally:
            self._unacknowledged.remove(done)
            done.set()

    async def questions_known(self) -> None:
        """After a drop, an answer can be pulled before its question is acknowledged."""
        for done in list(self._unacknowledged):
            await done.wait()

    def expect(self, bot: str, chat: Chat, question_id: int) -> Answer:
        if question_id not in self.awaited:
            self.awaited[question_id] = Answer(self._connection, bot, chat, question_id)
        return self.awaited[question_id]

    def hear(self, piece: dict[str, Any]) -> Answer | None:
        """Apply an SAI frame. Returns the answer if this is the opening of its first stream."""
        question = int(piece["i"].partition(".")[0])
        if not (piece["d"] or piece["f"] or question in self._given_up):
            chat = Chat(piece.get("g", piece["t"]), is_group="g" in piece)
            opened = self.expect(piece["t"], chat, question)
            is_news, opened._has_opened = not opened._has_opened, True
            opened._update("")
            return opened if is_news else None
        if answer := self.awaited.get(question):
            answer._update(answer.text + piece["d"])
        return None

    def settle(self, message: Message) -> None:
        if message.notice:
            cut = range(message.question_id or message.id, message.id)
            for each in list(self.awaited.values()):
                if each.chat == message.chat and each.question_id in cut:
                    self.give_up(each, HandedOff())
            return
        for question_id in (*message.fragment_ids, message.question_id or 0):
            if answer := self.awaited.pop(question_id, None):
                answer._update(message.text, message)
        if message.type not in (MEMBERS_REMOVED, MEMBER_LEFT, GROUP_DISSOLVED):
            return
        for answer in [each for each in self.awaited.values() if self._cuts_off(message, each)]:
            self.give_up(answer, RequestRefused("You or the bot left the group."))

    def give_up(self, answer: Answer, reason: ClientError) -> None:
        del self.awaited[answer.question_id]
        self._given_up.append(answer.question_id)
        answer._update(answer.text, reason)

    def fail(self, failure: ClientError) -> None:
        while self.awaited:
            _, answer = self.awaited.popitem()
            answer._update(answer.text, failure)

    def _cuts_off(self, notice: Message, answer: Answer) -> bool:
        if notice.chat != answer.chat or notice.id < answer.question_id:
            return False
        gone = json.decode(notice.data).get("ms", [notice.sender])
        return (
            notice.type == GROUP_DISSOLVED or answer.bot in gone or self._connection.user_id in gone
        )
