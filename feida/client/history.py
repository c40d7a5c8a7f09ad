"""Reading a chat's history, and through it the messages that a pull left out."""

import asyncio
from collections import deque
from heapq import heapify, heappop, heapreplace

from feida.client.connection import Connection, pauses
from feida.client.errors import RequestRefused, Unreachable
from feida.client.messages import Chat, Message, read_messages, write_chat

PAGE = 200


async def read_page(connection: Connection, chat: Chat, before: int, count: int) -> list[Message]:
    """Newest first. Only an empty page means the end."""
    asked = {"conversation": write_chat(chat), "beforeUid": str(before), "count": count}
    reply = await connection.request("LRM", asked, is_repeatable=True)
    return read_messages(reply, connection.user_id)


async def read_page_patiently(connection: Connection, chat: Chat, before: int) -> list[Message]:
    """Waits out an outage or a rate limit, which must not pass for the start of the chat."""
    waits = pauses()
    while True:
        try:
            return await read_page(connection, chat, before, PAGE)
        except RequestRefused as refusal:
            if not refusal.is_temporary:
                return []  # A group that the user has since left.
        except Unreachable:
            pass
        await asyncio.sleep(next(waits))


class _Run:
    """Messages in id order: those at hand, then pages of a chat that are still to be read."""

    def __init__(self, messages: list[Message], chat: Chat | None = None, before: int = 0) -> None:
        self.at_hand = deque(messages)
        self.chat = chat
        self.unexplored_before = before
        self.page_starts: list[int] = []

    def __lt__(self, other: "_Run") -> bool:
        return self.at_hand[0].id < other.at_hand[0].id


class Batch:
    """One pull's messages with its gaps filled, oldest first.

    History pages backwards. So a gap is walked back to its start, noting where the pages lie, and
    then read forwards, which holds one page a chat however long the gap is.
    """

    def __init__(
        self, connection: Connection, messages: list[Message], gaps: dict[Chat, int], through: int
    ) -> None:
        self.through = through
        self.last_id = max((message.id for message in messages), default=0)
        self._connection = connection
        self._unexplored = [_Run([], chat, before) for chat, before in gaps.items()]
        self._runs = [_Run(messages)] if messages else []

    async def next(self, after_id: int) -> Message | None:
        """Gaps are filled back to `after_id`. Cancelling loses nothing."""
        while self._unexplored:
            await self._explore(self._unexplored[-1], after_id)
            if (run := self._unexplored.pop()).at_hand:
                self._runs.append(run)
            if not self._unexplored:
                heapify(self._runs)
        if not self._runs:
            return None
        run = self._runs[0]
        while run.chat and len(run.at_hand) == 1 and run.page_starts:
            last_id, before = run.at_hand[0].id, run.page_starts[-1]
            page = await read_page_patiently(self._connection, run.chat, before)
            run.at_hand.extend(message for message in reversed(page) if message.id > last_id)
            run.page_starts.pop()
        message = run.at_hand.popleft()
        if run.at_hand:
            heapreplace(self._runs, run)
        else:
            heappop(self._runs)
        return message

    async def _explore(self, run: _Run, after_id: int) -> None:
        while run.chat and run.unexplored_before:
            page = await read_page_patiently(self._connection, run.chat, run.unexplored_before)
            missed = [message for message in page if message.id > after_id]
            if missed:
                if run.at_hand:
                    run.page_starts.append(run.at_hand[-1].id + 1)
                run.at_hand = deque(reversed(missed))
            run.unexplored_before = page[-1].id if page and len(missed) == len(page) else 0
