"""Groups with their members, read through a cache."""

import asyncio
import secrets
from time import monotonic
from typing import Any, TypeAlias

from msgspec import Struct
from sqlalchemy import Row, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.fields import is_valid_id
from messaging.users import PEOPLE, has_role
from protocol.people import Group, MemberType
from storage.cluster.bus import Bus
from storage.database import Database
from storage.tables import chat_groups, group_members, users

_MAX_CACHED_SEATS = 200_000
_TRUST_SECONDS = 1
_SEATS_IN_GROUPS = select(chat_groups, group_members).join_from(
    group_members, chat_groups, chat_groups.c.id == group_members.c.group_id
)
_SIZES = (
    select(group_members.c.group_id, func.count().label("size"))
    .where(group_members.c.type != int(MemberType.REMOVED))
    .group_by(group_members.c.group_id)
)
_Row: TypeAlias = Row[*tuple[Any, ...]]


class Seat(Struct, gc=False):
    """A row of `group_members`, in the order of its columns."""

    group_id: str
    user_id: str
    type: int
    updated_at: int
    first_id: int
    last_id: int
    last_name: str = ""


class Roster(Struct):
    group: Group
    revision: int
    seats: dict[str, Seat]
    """Former members too. In a dissolved group all are former."""
    member_ids: tuple[str, ...]
    """The people, who have inboxes."""
    bot_ids: tuple[str, ...]
    trusted_until: float = 0

    def has(self, user_id: str) -> bool:
        seat = self.seats.get(user_id)
        return seat is not None and seat.type != MemberType.REMOVED


def new_revision() -> int:
    """Random, so that a roster cached from a transaction that rolled back never matches again."""
    return secrets.randbits(63)


class _RosterChanged(Struct):
    group_id: str


class Rosters:
    def __init__(self, database: Database, bus: Bus) -> None:
        self._database = database
        self._bus = bus
        bus.on(_RosterChanged, lambda note, _: self._distrust(note.group_id))
        self._cached: dict[str, Roster] = {}
        self._cached_seats = 0
        self._changes = 0
        # A whole group asks at once after a change, and one read serves them all.
        self._reading = asyncio.Lock()

    async def get(self, group_id: str) -> Roster | None:
        """Sees a change once it is noted, on any node, and otherwise within a second."""
        if roster := self._trusted(group_id):
            return roster
        async with self._reading:
            if roster := self._trusted(group_id):
                return roster
            changes = self._changes
            async with self._database.engine.connect() as connection:
                roster = await self._read(connection, group_id, lock=False)
            if roster and changes == self._changes:
                roster.trusted_until = monotonic() + _TRUST_SECONDS
            return roster

    async def seen_by(self, user_id: str, group_ids: list[str]) -> list[tuple[Group, Seat]]:
        """The groups in which this user has or had a seat, each with that seat."""
        wanted = list(dict.fromkeys(filter(is_valid_id, group_ids)))
        if len(wanted) == 1:
            roster = await self.get(*wanted)
            seat = roster and roster.seats.get(user_id)
            return [(roster.group, seat)] if roster and seat else []
        # A client asks for all its groups as it logs in, which needs none of their members.
        rows = await self._database.rows(
            _SEATS_IN_GROUPS.where(
                group_members.c.user_id == user_id, group_members.c.group_id.in_(wanted)
            )
        )
        sizes = {row.id: own.group.member_count for row in rows if (own := self._current(row))}
        if uncounted := [row.id for row in rows if row.id not in sizes]:
            counted = await self._database.rows(
                _SIZES.where(group_members.c.group_id.in_(uncounted))
            )
            sizes |= {row.group_id: row.size for row in counted}
        found = {
            row.id: (_group_of(row, sizes.get(row.id, 0)), Seat(*row[len(chat_groups.c) :]))
            for row in rows
        }
        return [found[group_id] for group_id in wanted if group_id in found]

    async def lock(self, connection: AsyncConnection, group_id: str) -> Roster | None:
        """As it is now, and stays until the transaction ends."""
        return await self._read(connection, group_id, lock=True)

    def note_change(self, group_id: str) -> None:
        """Call once the transaction has ended."""
        self._distrust(group_id)
        self._bus.broadcast(_RosterChanged(group_id))

    def forget_all(self) -> None:
        self._changes += 1
        self._cached, self._cached_seats = {}, 0

    def _distrust(self, group_id: str) -> None:
        self._changes += 1
        if roster := self._cached.get(group_id):
            roster.trusted_until = 0

    def _trusted(self, group_id: str) -> Roster | None:
        roster = self._cached.get(group_id)
        return roster if roster and roster.trusted_until > monotonic() else None

    def _current(self, group: _Row) -> Roster | None:
        cached = self._cached.get(group.id)
        return cached if cached and cached.revision == group.revision else None

    async def _read(
        self, connection: AsyncConnection, group_id: str, *, lock: bool
    ) -> Roster | None:
        if not is_valid_id(group_id):
            return None
        of_group = select(chat_groups).where(chat_groups.c.id == group_id)
        of_seats = select(group_members).where(group_members.c.group_id == group_id)
        if lock:
            of_group, of_seats = of_group.with_for_update(), of_seats.with_for_update()
        row = (await connection.execute(of_group)).first()
        if row is None:
            return None
        if cached := self._current(row):
            return cached
        seats = {seat.user_id: Seat(*seat) for seat in await connection.execute(of_seats)}
        present = [seat.user_id for seat in seats.values() if seat.type != MemberType.REMOVED]
        is_person = users.c.id.in_(present) & has_role(*PEOPLE)
        people = set(await connection.scalars(select(users.c.id).where(is_person)))
        member_ids = tuple(user_id for user_id in present if user_id in people)
        bot_ids = tuple(user_id for user_id in present if user_id not in people)
        group = _group_of(row, len(present))
        if self._cached_seats > _MAX_CACHED_SEATS:
            self._cached, self._cached_seats = {}, 0
        self._cached_seats += len(seats)
        self._cached[group_id] = roster = Roster(group, row.revision, seats, member_ids, bot_ids)
        return roster


def _group_of(row: _Row, size: int) -> Group:
    return Group(
        row.id, row.name, row.portrait, row.owner, row.type, row.extra, size, row.updated_at
    )
