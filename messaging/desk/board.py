"""The desk's live streams. An open one is also what makes its member of staff online.

Changes are read from SQL once for all the streams, and a stream keeps only the latest of each
conversation, so a slow reader holds little. With no stream open, a change costs nothing.
Other nodes with a stream open are told which conversations changed, and read for themselves.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection, Iterable
from time import monotonic

from msgspec import Struct

from messaging.desk.presence import Presence
from messaging.desk.reading import Reading
from messaging.desk.rows import chat_key
from messaging.desk.standings import Name
from messaging.desk.views import DeskChat, DeskChatName, DeskCounts, DeskEvent, DeskTeam
from messaging.logins import Login
from messaging.periodic import rest
from storage.cluster.bus import Bus

# Writes to a laptop that went to sleep succeed for many minutes. Only a new request shows life.
_STREAM_SECONDS = 120
_TICK_SECONDS = 1
_PAUSE_SECONDS = 0.05
_PAUSE_PER_CHAT_SECONDS = 0.002
_MAX_CHANGES = 500
_DESK = " desk"  # Attached to the bus like a user, whose id cannot hold a space.


class _DeskNews(Struct):
    changed: set[Name] = set()
    typing: set[Name] = set()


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
    def __init__(self, bus: Bus, reading: Reading, presence: Presence) -> None:
        self._bus = bus
        self._reading = reading
        self._presence = presence
        self._watchers: set[_Watcher] = set()
        self._changed: set[Name] = set()
        self._has_news = asyncio.Event()
        self._returning: set[str] = set()
        """Staff whose stream this node has ended, and who will open another."""
        self._is_attached = False
        self._unshared: _DeskNews | None = None
        bus.on(_DeskNews, self._hear)

    @property
    def _is_in_use(self) -> bool:
        return bool(self._watchers or self._presence.saved)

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
        if self._bus.is_open:
            names = list(names)
            _add(self._news_to_share().changed, names)
        self._note_here(names)

    def note_typing(self, name: Name) -> None:
        if self._bus.is_open:
            _add(self._news_to_share().typing, [name])
        self._note_typing_here([name])

    def reset(self) -> None:
        """Has every stream's reader fetch its lists again."""
        for watcher in self._watchers:
            watcher.must_reset = True
            watcher.has_news.set()

    def revoke(self, user_id: str, issued_until: int) -> None:
        for watcher in self._watchers:
            if (who := watcher.login) and who.user_id == user_id and who.issued_at <= issued_until:
                watcher.end()

    def close(self) -> None:
        for watcher in self._watchers:
            self._send_back(watcher)

    async def publish(self) -> None:
        """Waits for a change, or while a stream is open for the next look at the team."""
        await rest(self._has_news, _TICK_SECONDS if self._is_in_use else None)
        changed, self._changed = self._changed, set()
        self._end_old_streams()
        watchers = [watcher for watcher in self._watchers if not watcher.is_over]
        returning, self._returning = self._returning, set()
        try:
            await self._attach(is_wanted=bool(watchers))
            await self._presence.save({watcher.staff_id for watcher in watchers} - {""}, returning)
            if watchers:
                await self._tell(watchers, changed)
        except Exception:
            self._changed |= changed
            self._returning |= returning
            raise
        await asyncio.sleep(_PAUSE_SECONDS + _PAUSE_PER_CHAT_SECONDS * len(changed))

    def _note_here(self, names: Iterable[Name]) -> None:
        if self._watchers:
            _add(self._changed, names)
            self.wake()

    def _note_typing_here(self, names: Collection[Name]) -> None:
        for watcher in self._watchers if names else ():
            _add(watcher.typing, names)
            watcher.has_news.set()

    def _hear(self, news: _DeskNews, _sender: int) -> None:
        self._note_here(news.changed)
        self._note_typing_here(news.typing)

    def _news_to_share(self) -> _DeskNews:
        if self._unshared is None:
            self._unshared = _DeskNews()
            asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._share, self._unshared)
        return self._unshared

    def _share(self, news: _DeskNews) -> None:
        self._unshared = None
        self._bus.send_to_users([_DESK], news)

    async def _attach(self, *, is_wanted: bool) -> None:
        """Before a stream's first event, so that its reader's lists miss nothing."""
        if is_wanted and not self._is_attached:
            await self._bus.attach(_DESK)
        elif self._is_attached and not is_wanted:
            self._bus.detach(_DESK)
        self._is_attached = is_wanted

    def _end_old_streams(self) -> None:
        for watcher in self._watchers:
            if watcher.has_left():
                watcher.end()
            elif monotonic() > watcher.ends_at:
                self._send_back(watcher)

    def _send_back(self, watcher: _Watcher) -> None:
        watcher.end()
        self._returning.add(watcher.staff_id)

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


def _add(known: set[Name], names: Iterable[Name]) -> None:
    """One past the limit is enough to cause a reset."""
    if len(known) <= _MAX_CHANGES:
        known.update(names)
