"""Keeps up with the user's inbox, and hands each message over once, in order.

The server's inbox is the real queue. When the buffer here is full, pulling stops. If an answer is
awaited it goes on without buffering, and returns to the skipped stretch once there is room.

Ids rise along an inbox, so one id tells the repeats that follow a reconnect from what is new.
"""

import asyncio
import re
from collections import deque
from typing import Any, TypeAlias

from msgspec import convert

from feida.client.answers import Answer, Answers
from feida.client.connection import Connection
from feida.client.errors import ClientError, Unreachable
from feida.client.history import Batch, read_page_patiently
from feida.client.messages import Chat, Message, Recall, read_chat, read_messages
from protocol.hand_off import Standing

Event: TypeAlias = Message | Answer | Recall | Standing

_CAPACITY = 1000
# A large message takes up several places.
_BYTES_A_PLACE = 16 * 1024
# Recalls cannot be pulled again, so they may overfill the buffer.
_MAX_RECALLS = 10_000


def read_position(position: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"0|([0-9]{1,19})-([0-9]{1,19})", position)):
        raise ValueError('`since` is "0" or the `position` of an earlier client.')
    return int(found[1] or 0), int(found[2] or 0)


class Inbox:
    def __init__(self, connection: Connection, since: tuple[int, int] | None) -> None:
        self.answers = Answers(connection)
        self._has_started = asyncio.Event()
        self._connection = connection
        self._skips_the_past = since is None
        self._first_head = 0
        # Three places in the inbox: handed over, buffered and pulled.
        self._handed, self._handed_id = since or (0, 0)
        self._buffered = self._pulled = self._handed
        self._handed_ahead: dict[Chat, int] = {}
        """A gap with no upper end can bring a chat's messages before their own pull does."""
        self._is_behind = self._must_seek = False
        self._buffer: deque[tuple[Batch | Event, int]] = deque()
        self._places_taken = 0
        self._recalled: dict[int, None] = {}
        self._may_pull = asyncio.Event()
        self._may_hand_over = asyncio.Event()
        self._reading = asyncio.Lock()
        self._failure: ClientError | None = None

    @property
    def position(self) -> str:
        return f"{self._handed}-{self._handed_id}"

    async def started(self, seconds: float) -> None:
        """Wait for the first pull, after which no message is taken for an old one."""
        try:
            async with asyncio.timeout(seconds):
                await self._has_started.wait()
        except TimeoutError:
            raise Unreachable(
                f"The server did not start a session in {seconds:g} seconds."
            ) from None
        if self._failure:
            raise self._failure

    def connected(self, head: int) -> None:
        self._first_head = self._first_head or head
        self._is_behind = self._must_seek = True
        self._may_pull.set()

    def pushed(self, sub: str, content: Any) -> None:
        if sub == "MN":
            self._is_behind = True
            self._may_pull.set()
        elif sub == "SAI" and (answer := self.answers.hear(content)):
            self._offer(answer)
            self._may_pull.set()
        elif sub == "MP":
            for unstored in read_messages(content, self._connection.user_id):
                self._offer(unstored, _places(unstored))
        elif sub == "HON":
            self._offer(convert(content, Standing))
        elif sub == "RMN":
            self._hear_recall(Recall(int(content["messageUid"]), content["fromUser"]))

    def stayed_away(self, error: Unreachable) -> None:
        self.answers.fail(error)

    def wake(self) -> None:
        """Call when an answer becomes awaited."""
        self._may_pull.set()

    def fail(self, failure: ClientError) -> None:
        self._failure = self._failure or failure
        self._has_started.set()
        self.answers.fail(failure)
        self._may_hand_over.set()

    async def run(self) -> None:
        """Until cancelled."""
        while True:
            if self._pulled != self._buffered and self._places_taken < _CAPACITY // 2:
                self._pulled = self._buffered
                self._is_behind = self._must_seek = True
            buffers = self._pulled == self._buffered and self._places_taken < _CAPACITY
            if self._is_behind and (buffers or self.answers.are_awaited):
                try:
                    await self._pull(buffers=buffers)
                except Unreachable:
                    self._is_behind = self._must_seek = True
            else:
                self._may_pull.clear()
                await self._may_pull.wait()

    async def next(self) -> Event:
        """Cancelling loses nothing."""
        async with self._reading:
            while True:
                if not self._buffer:
                    if self._failure:
                        raise self._failure.with_traceback(None)
                    self._may_hand_over.clear()
                    await self._may_hand_over.wait()
                elif not isinstance(front := self._buffer[0][0], Batch):
                    self._drop_front()
                    return front
                elif (message := await front.next(self._handed_id)) is None:
                    self._handed = front.through
                    self._drop_front()
                elif self._pass(message, front) and message.sender != self._connection.user_id:
                    return message

    async def _pull(self, *, buffers: bool) -> None:
        # Type 0 names the last sequence held, and type 1 the first one wanted.
        kind = 0 if self._must_seek else 1
        self._is_behind = self._must_seek = False
        asked = {"messageId": str(self._pulled + kind), "type": 0, "pullType": kind}
        reply = await self._connection.request("MP", asked)
        messages = read_messages(reply, self._connection.user_id)
        gaps = {read_chat(gap["conversation"]): int(gap["beforeUid"]) for gap in reply["gapList"]}
        batch = Batch(self._connection, messages, gaps, int(reply["current"]))
        await self._settle_answers(messages, gaps)
        self._pulled = batch.through
        if self._skips_the_past:
            self._handed = self._buffered = batch.through
            self._handed_id = max(self._handed_id, batch.last_id)
            self._skips_the_past = batch.through < self._first_head
        elif buffers:
            self._buffered = batch.through
            self._append(batch, sum(map(_places, messages)) or 1)
        if not self._skips_the_past:
            self._has_started.set()

    async def _settle_answers(self, messages: list[Message], gaps: dict[Chat, int]) -> None:
        if gaps or any(message.question_id for message in messages):
            await self.answers.questions_known()
        for message in messages:
            self.answers.settle(message)
        for chat, before in gaps.items():
            while any(
                answer.chat == chat and answer.question_id < before
                for answer in self.answers.awaited.values()
            ):
                page = await read_page_patiently(self._connection, chat, before)
                before = page[-1].id if page else 0
                for message in page:
                    self.answers.settle(message)

    def _pass(self, message: Message, batch: Batch) -> bool:
        """Move past a message, and return whether it is new."""
        ahead = self._handed_ahead.get(message.chat, 0)
        is_new = message.id > max(self._handed_id, ahead)
        if message.id > batch.last_id:
            self._handed_ahead[message.chat] = max(message.id, ahead)
        else:
            self._handed_id = max(message.id, self._handed_id)
        return is_new

    def _hear_recall(self, recall: Recall) -> None:
        # The server repeats recent recalls after a reconnect.
        if recall.message_id in self._recalled:
            return
        self._recalled[recall.message_id] = None
        if len(self._recalled) > _MAX_RECALLS:
            del self._recalled[next(iter(self._recalled))]
        if self._places_taken < _MAX_RECALLS:
            self._append(recall, 1)

    def _offer(self, passing: Event, places: int = 1) -> None:
        if self._places_taken < _CAPACITY:
            self._append(passing, places)

    def _append(self, item: Batch | Event, places: int) -> None:
        self._buffer.append((item, places))
        self._places_taken += places
        self._may_hand_over.set()

    def _drop_front(self) -> None:
        self._places_taken -= self._buffer.popleft()[1]
        self._may_pull.set()


def _places(message: Message) -> int:
    return 1 + (len(message.text) + len(message.detail) + len(message.data)) // _BYTES_A_PLACE
