"""What one node holds of erased customers, in its memory and on its disk.

Each erasure raises counts in SQL, and a node keeps in its data folder those that it has acted on.
So one that was down or frozen finds out by itself, and is never told whom to forget.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.json import decode, encode
from sqlalchemy import exists, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.desk.tools import DeskTools
from agent.service import Agent
from messaging.service import Messaging
from storage.bulk import Bulk
from storage.database import Database
from storage.paging import delete_in_pages
from storage.privacy_tables import erasure_counts as counts
from storage.tables import reports, sync_marks, users

_ANY_BOT = ""
_CLOSING_SECONDS = 5
_SAVED_LATE = (sync_marks.c.user_id, reports.c.user_id, reports.c.reporter)


class _DropCopies(Struct):
    pass


async def count_erasure(connection: AsyncConnection, taught: Iterable[str]) -> None:
    """Call once it has left SQL, with the bots whose indexes hold the customer's words."""
    bot_ids = sorted({_ANY_BOT, *taught})
    await Bulk(connection).merge(counts, [(bot_id, 0) for bot_id in bot_ids])
    await connection.execute(
        update(counts).where(counts.c.bot_id.in_(bot_ids)).values(erasures=counts.c.erasures + 1)
    )


class Copies:
    def __init__(
        self,
        database: Database,
        messaging: Messaging,
        agent: Agent,
        desk_tools: DeskTools,
        data_folder: Path,
    ) -> None:
        self._database = database
        self._messaging = messaging
        self._agent = agent
        self._desk_tools = desk_tools
        self._file = data_folder / "erasures.json"
        self._dropped: dict[str, int] | None = None
        self._turn = asyncio.Lock()
        messaging.cluster.bus.answer(_DropCopies, lambda _: self.drop_here())

    async def drop_everywhere(self) -> None:
        """On every live node. Raises Unreachable."""
        await self.drop_here()
        await self._messaging.cluster.ask_all(_DropCopies(), bool)

    async def drop_here(self) -> bool:
        """Whether there was an erasure that this node had not acted on."""
        async with self._turn:
            if self._dropped is None:
                self._dropped = await asyncio.to_thread(_read, self._file)
            now = {row.bot_id: row.erasures for row in await self._database.rows(select(counts))}
            if not (moved := {key for key in now if now[key] != self._dropped.get(key)}):
                return False
            self._agent.forget_answers()
            await self._agent.registry.drop_copies(moved - {_ANY_BOT})
            await self._desk_tools.index.sweep()
            self._dropped = now
            with suppress(OSError):  # Then the next start does it all again.
                await asyncio.to_thread(self._file.write_bytes, encode(now))
            return True

    async def catch_up(self) -> None:
        """A server repeats this, for the erasures that went ahead without it."""
        was_running = self._dropped is not None
        if await self.drop_here() and was_running:
            self._messaging.forget_copies()
            self._messaging.cluster.bus.note_gap()  # So that each connection's login is checked.
            await asyncio.sleep(_CLOSING_SECONDS)
            await self._delete_saved_late()

    async def _delete_saved_late(self) -> None:
        """What the connections of an erased user left in this node's memory."""
        await self._messaging.flush()
        for column in _SAVED_LATE:
            await delete_in_pages(self._database, column, ~exists().where(users.c.id == column))


def _read(file: Path) -> dict[str, int]:
    try:
        return decode(file.read_bytes(), type=dict[str, int])
    except (OSError, ValueError):
        return {}
