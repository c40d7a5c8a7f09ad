"""Tells customers' native clients where they stand, and their place as the queue moves.

Each node reads for its own connections, so that an older standing never follows a newer one. The
node that made a move tells the nodes of its customer, and of everyone in the queue.
"""

import asyncio
from collections.abc import Collection, Iterable

from cachetools import LRUCache
from msgspec import Struct
from sqlalchemy import select

from messaging.clock import now_ms
from messaging.desk.moves import SETTLED
from messaging.desk.rows import chat_key
from messaging.desk.rules import RULES
from messaging.desk.team import team_offer
from messaging.hub import Hub
from messaging.users import Users
from protocol.hand_off import Offer, Standing, State
from storage.cluster.bus import Bus
from storage.database import Database
from storage.desk_tables import desk_chats, hand_offs
from storage.paging import pages
from storage.tables import users

_PAUSE_PER_PLACE_SECONDS = 0.0005
_MAX_TOLD = 10_000
_CHAT = desk_chats.c
_NAMES = select(_CHAT.bot_id, _CHAT.customer_id)
_QUEUE = _NAMES.filter_by(state=State.QUEUED.value)
_UNDER_WAY = _NAMES.where(_CHAT.state.in_([each.value for each in State if each not in SETTLED]))
_LATELY_CLOSED = _NAMES.where(_CHAT.closed_id > 0).order_by(_CHAT.closed_id.desc()).limit(1000)
_CHATS = (
    select(desk_chats, users.c.display_name, hand_offs.c.contact)
    .outerjoin(users, users.c.id == _CHAT.staff_id)
    .outerjoin(hand_offs, hand_offs.c.id == _CHAT.hand_off_id)
)

Name = tuple[str, str]
"""A bot and a customer."""


class _ChatsMoved(Struct):
    names: set[Name]


class Standings:
    def __init__(self, database: Database, bus: Bus, hub: Hub, directory: Users) -> None:
        self._database = database
        self._bus = bus
        self._hub = hub
        self._users = directory
        self._changed: set[Name] = set()
        self._unshared: set[Name] = set()
        self._positions: dict[Name, int] = {}
        self._told: LRUCache[Name, Standing] = LRUCache(_MAX_TOLD)
        """In a cluster, the last push about each chat."""
        self._is_in_doubt = False
        self._rounds = 0
        self._has_news = asyncio.Event()
        bus.on(_ChatsMoved, lambda note, sender: self._note_here(note.names))

    def note(self, names: Iterable[Name]) -> None:
        self._note_here(moved := set(names))
        if self._bus.is_open:
            self._unshared |= moved

    def doubt(self) -> None:
        """Word of a move may have been lost."""
        self._is_in_doubt = True
        self._has_news.set()

    async def of(self, name: Name) -> Standing:
        rounds = self._rounds
        standing = (await self._read([name]))[name]
        # A newer push may have overtaken this reply.
        if rounds != self._rounds or (self._bus.is_open and self._is_behind(name, standing)):
            self._note_here([name])
        return standing

    async def push_changes(self) -> None:
        """Waits for some."""
        await self._has_news.wait()
        self._has_news.clear()
        changed, self._changed = self._changed, set()
        unshared, self._unshared = self._unshared, set()
        is_in_doubt, self._is_in_doubt = self._is_in_doubt, False
        try:
            positions = await self._read_positions()
            if unshared:
                customers = {customer_id for _, customer_id in (*unshared, *positions)}
                self._bus.send_to_users(customers, _ChatsMoved(unshared))
            changed.update(n for n, at in positions.items() if self._positions.get(n) != at)
            doubted = await self._doubted() - changed if is_in_doubt else set()
            online = [name for name in changed | doubted if self._hub.feeds_of(name[1])]
            for page in pages(online):
                some = await self._read(list(page), positions)
                self._rounds += 1
                for name, standing in some.items():
                    if name in changed or standing != self._told.get(name):
                        self._push(name, standing)
        except Exception:
            self._note_here(changed)
            self._unshared |= unshared
            self._is_in_doubt |= is_in_doubt
            await asyncio.sleep(1)
            raise
        self._positions = positions
        # One claim moves everyone behind it, so a long queue is told less often.
        await asyncio.sleep(_PAUSE_PER_PLACE_SECONDS * len(positions))

    def _note_here(self, names: Iterable[Name]) -> None:
        self._changed.update(names)
        self._has_news.set()

    def _is_behind(self, name: Name, standing: Standing) -> bool:
        """A node hears nothing of a customer until they connect to it."""
        told = self._told.get(name, standing if standing.state is State.BOT else None)
        return told != standing or self._positions.get(name, 0) != standing.position

    async def _doubted(self) -> set[Name]:
        rows = [*await self._database.rows(_UNDER_WAY), *await self._database.rows(_LATELY_CLOSED)]
        return {(row.bot_id, row.customer_id) for row in rows}.union(self._told)

    def _push(self, name: Name, standing: Standing) -> None:
        self._hub.push_native_here(name[1], standing)
        if self._bus.is_open:
            self._told[name] = standing

    async def _read_positions(self) -> dict[Name, int]:
        rows = await self._database.rows(_QUEUE.order_by(_CHAT.place))
        return {(row.bot_id, row.customer_id): at for at, row in enumerate(rows, 1)}

    async def _read(
        self, names: Collection[Name], positions: dict[Name, int] | None = None
    ) -> dict[Name, Standing]:
        async with self._database.engine.connect() as connection:
            rules = await RULES.read_on(connection)
            offer = await team_offer(connection, rules, now_ms())
            keys = [chat_key(*name) for name in names]
            rows = (await connection.execute(_CHATS.where(_CHAT.conversation.in_(keys)))).all()

        def offer_of(bot_id: str) -> Offer:
            is_served = bot_id not in rules.excluded_bots and self._users.serves(bot_id, False)
            return offer if is_served else "none"

        found = {name: Standing(name[0], State.BOT, offer_of(name[0])) for name in names}
        for row in rows:
            standing = found[name := (row.bot_id, row.customer_id)]
            standing.state, standing.staff = State(row.state), row.display_name or ""
            standing.can_rate, standing.has_contact = row.expects == "rating", bool(row.contact)
            if standing.state is State.QUEUED:
                positions = positions or await self._read_positions()
                standing.position = positions.get(name, len(positions) + 1)
        return found
