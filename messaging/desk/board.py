"""The desk's live streams. An open one is also what makes its member of staff online.

Changes are read from SQL once for all the streams, and a stream keeps only the latest of each
conversation, so a slow reader holds little. With no stream open, a change costs nothing.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import suppress
from time import monotonic

from messaging.clock import now_ms
from messaging.desk.reading import Reading
from messaging.desk.rows import chat_key
from messaging.desk.standings import Name
from messaging.desk.team import HEARTBEAT_MS, note_gone, note_seen
from messaging.desk.views import DeskChat, DeskChatName, DeskCounts, DeskEvent, DeskTeam
from messaging.logins import Login
from storage.database import Database

# Writes to a laptop that went to sleep succeed for many minutes. Only a new request shows life.
_STREAM_SECONDS = 120
_TICK_SECONDS = 1
_PAUSE_SECONDS = 0.05
_PAUSE_PER_CHAT_SECONDS = 0.002
_MAX_CHANGES = 500


class _Watcher:
    def __init__(self, login: Login | None, has_left: Callable[[], bool]) -> None:
        self.login = login
        self.staff_id = login.user_id if login else ""
        self.has_left = has_left
        self.ends_at = monotonic() + _STREAM_SECONDS
        self.is_over = False
        self.has_news = asyncio.Event()
        self.counts: DeskCounts | None = None
        self.team: DeskTeam | None = None
        self.chats: dict[Name, DeskChat | None] = {}
        self.typing: set[Name] = set()
        self.must_reset = True
        self._told_team: DeskTeam | None = None

    def end(self) -> None:
        self.is_over = True
        self.has_news.set()

    def take_event(self, counts: DeskCounts) -> DeskEvent:
        event = DeskEvent(
            counts,
            self.must_reset,
            [chat for chat in self.chats.values() if chat],
            [DeskChatName(*name) for name, chat in self.chats.items() if not chat],
            [DeskChatName(*name) for name in self.typing],
            self.team if self.team != self._told_team else None,
        )
        self.chats, self.typing, self.must_reset, self._told_team = {}, set(), False, self.team
        return event


class Board:
    def __init__(self, database: Database, reading: Reading) -> None:
        self._database = database
        self._reading = reading
        self._watchers: set[_Watcher] = set()
        self._changed: set[Name] = set()
        self._has_news = asyncio.Event()
        self._connected: set[str] = set()
        """Whom SQL has as connected here."""
        self._beat_at = 0

    @property
    def _is_in_use(self) -> bool:
        return bool(self._watchers or self._connected)

    async def watch(
        self, login: Login | None, has_left: Callable[[], bool]
    ) -> AsyncGenerator[DeskEvent, None]:
        self._watchers.add(watcher := _Watcher(login, has_left))
        self.wake()
        try:
            while await watcher.has_news.wait() and not watcher.is_over:
                watcher.has_news.clear()
                if watcher.counts:
                    yield watcher.take_event(watcher.counts)
        finally:
            self._watchers.discard(watcher)
            self.wake()

    def wake(self) -> None:
        self._has_news.set()

    def note(self, names: Iterable[Name]) -> None:
        if self._watchers and len(self._changed) <= _MAX_CHANGES:
            self._changed.update(names)
            self.wake()

    def note_typing(self, name: Name) -> None:
        for watcher in self._watchers:
            if len(watcher.typing) < _MAX_CHANGES:
                watcher.typing.add(name)
                watcher.has_news.set()

    def revoke(self, user_id: str, issued_until: int) -> None:
        for watcher in self._watchers:
            if (who := watcher.login) and who.user_id == user_id and who.issued_at <= issued_until:
                watcher.end()

    def close(self) -> None:
        for watcher in self._watchers:
            watcher.end()

    async def publish(self) -> None:
        """Waits for a change, or while a stream is open for the next look at the team."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_TICK_SECONDS if self._is_in_use else None):
                await self._has_news.wait()
        self._has_news.clear()
        changed, self._changed = self._changed, set()
        self._end_old_streams()
        watchers = [watcher for watcher in self._watchers if not watcher.is_over]
        try:
            await self._save_presence({watcher.staff_id for watcher in watchers} - {""})
            if watchers:
                await self._tell(watchers, changed)
        except Exception:
            self._changed |= changed
            raise
        await asyncio.sleep(_PAUSE_SECONDS + _PAUSE_PER_CHAT_SECONDS * len(changed))

    def _end_old_streams(self) -> None:
        for watcher in self._watchers:
            if watcher.has_left():
                watcher.end()
            elif monotonic() > watcher.ends_at:
                watcher.end()
                # They stay online while they reconnect. If they do not, their lease runs out.
                self._connected.discard(watcher.staff_id)

    async def _save_presence(self, here: set[str]) -> None:
        now = now_ms()
        if here == self._connected and not (here and now - self._beat_at > HEARTBEAT_MS):
            return
        async with self._database.transaction() as connection:
            await note_seen(connection, here, now, connected=True)
            await note_gone(connection, self._connected - here, now)
        self._connected, self._beat_at = here, now

    async def _tell(self, watchers: list[_Watcher], changed: set[Name]) -> None:
        chats: dict[Name, DeskChat | None] = dict.fromkeys(changed)
        if len(changed) <= _MAX_CHANGES:
            found = await self._reading.chats([chat_key(*name) for name in changed])
            chats |= {(chat.bot, chat.customer.id): chat for chat in found}
        team = await self._reading.team(load := await self._reading.load())
        for watcher in watchers:
            counts = load.counts_for(watcher.staff_id)
            if chats or (counts, team) != (watcher.counts, watcher.team):
                watcher.counts, watcher.team = counts, team
                watcher.chats |= chats
                if len(watcher.chats) > _MAX_CHANGES:
                    watcher.chats, watcher.must_reset = {}, True
                watcher.has_news.set()
