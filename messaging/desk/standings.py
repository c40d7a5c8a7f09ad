"""Tells customers' native clients where they stand, and their place as the queue moves."""

import asyncio
from collections.abc import Collection, Iterable

from sqlalchemy import select

from messaging.clock import now_ms
from messaging.desk.rows import chat_key
from messaging.desk.rules import RULES
from messaging.desk.team import team_offer
from messaging.hub import Hub
from messaging.users import Users
from protocol.hand_off import Offer, Standing, State
from storage.database import Database
from storage.desk_tables import desk_chats, hand_offs
from storage.tables import users

_KEYS_A_QUERY = 500
_PAUSE_PER_PLACE_SECONDS = 0.0005
_CHAT = desk_chats.c
_QUEUE = select(_CHAT.bot_id, _CHAT.customer_id).filter_by(state=State.QUEUED.value)
_CHATS = (
    select(desk_chats, users.c.display_name, hand_offs.c.contact)
    .outerjoin(users, users.c.id == _CHAT.staff_id)
    .outerjoin(hand_offs, hand_offs.c.id == _CHAT.hand_off_id)
)

Name = tuple[str, str]
"""A bot and a customer."""


class Standings:
    def __init__(self, database: Database, hub: Hub, directory: Users) -> None:
        self._database = database
        self._hub = hub
        self._users = directory
        self._changed: set[Name] = set()
        self._positions: dict[Name, int] = {}
        self._rounds = 0
        self._has_news = asyncio.Event()

    def note(self, names: Iterable[Name]) -> None:
        self._changed.update(names)
        self._has_news.set()

    async def of(self, name: Name) -> Standing:
        rounds = self._rounds
        standing = (await self._read([name]))[name]
        if rounds != self._rounds:
            self.note([name])  # A newer push may have overtaken this reply.
        return standing

    async def push_changes(self) -> None:
        """Waits for some."""
        await self._has_news.wait()
        self._has_news.clear()
        changed, self._changed = self._changed, set()
        try:
            positions = await self._read_positions()
            changed.update(n for n, at in positions.items() if self._positions.get(n) != at)
            online = [name for name in changed if self._hub.feeds_of(name[1])]
            for start in range(0, len(online), _KEYS_A_QUERY):
                some = await self._read(online[start : start + _KEYS_A_QUERY], positions)
                self._rounds += 1
                for (_, customer_id), standing in some.items():
                    self._hub.push_native(customer_id, standing)
        except Exception:
            self.note(changed)
            await asyncio.sleep(1)
            raise
        self._positions = positions
        # One claim moves everyone behind it, so a long queue is told less often.
        await asyncio.sleep(_PAUSE_PER_PLACE_SECONDS * len(positions))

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
