"""Groups and their members."""

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from feida.importing.people import People
from feida.importing.report import BadLine, BadReference, Place, Report
from feida.importing.shapes import GroupLine, Id, MemberLine
from feida.importing.source import Source
from messaging.clock import first_id_at, now_ms
from messaging.fields import check_name, check_new_id, check_text, check_web_address, cut_to_fit
from messaging.groups import MAX_EXTRA_LENGTH, MAX_MEMBERS
from messaging.rosters import Seat, new_revision
from protocol.model import MAX_INT64
from protocol.people import Group, MemberType
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import chat_groups, group_members


class _NewGroup(Struct):
    group: Group
    seats: dict[str, Seat] = {}
    others: int = 0
    """Present members, the owner aside."""


class Groups:
    def __init__(self, report: Report, people: People) -> None:
        self._report = report
        self._people = people
        self._places: dict[str, Place] = {}
        self._stored_owners: dict[str, str] = {}
        self._stored_seats: set[tuple[str, str]] = set()
        self._new: dict[str, _NewGroup] = {}
        self._now = now_ms()

    async def check(self, source: Source, database: Database) -> None:
        stored = await database.rows(select(chat_groups.c.id, chat_groups.c.owner))
        self._stored_owners = {row.id: row.owner for row in stored}
        await source.read("groups", GroupLine, self._take_group)
        seats = await database.rows(select(group_members.c.group_id, group_members.c.user_id))
        self._stored_seats = {(row.group_id, row.user_id) for row in seats}
        await source.read("members", MemberLine, self._take_member)
        for new in self._new.values():
            # With nobody in it, a group is a dissolved one.
            if new.others and new.group.owner and new.group.owner not in new.seats:
                self._seat(new, new.group.owner, MemberLine(new.group.id, new.group.owner))

    def named(self, given: Id) -> str:
        if (group_id := str(given)) not in self._places:
            raise BadReference(f"the group {group_id!r:.80} is not in groups.jsonl, or was refused")
        return group_id

    async def write(self, connection: AsyncConnection) -> None:
        bulk = Bulk(connection)
        groups = [new.group for new in self._new.values()]
        await bulk.insert(
            chat_groups,
            [
                (g.id, g.name, g.portrait, g.owner, g.type, g.extra, self._now, new_revision())
                for g in groups
            ],
        )
        seats = [astuple(seat) for new in self._new.values() for seat in new.seats.values()]
        await bulk.insert(group_members, seats)

    def _take_group(self, line: GroupLine, place: Place) -> None:
        group_id = check_new_id(str(line.id))
        if group_id in self._places:
            raise BadLine(f"the id {group_id!r} is also at {self._places[group_id]}")
        if group_id in self._people.places or group_id in self._people.stored:
            raise BadLine(f"the id {group_id!r} belongs to a user")
        owner = self._people.named(line.owner) if line.owner != "" else ""
        if group_id not in self._stored_owners:
            name = check_name(cut_to_fit(str(line.name)), may_be_empty=True) or group_id
            portrait = check_web_address(line.portrait)
            extra = check_text(line.extra, MAX_EXTRA_LENGTH)
            group = Group(group_id, name, portrait, owner, int(line.type), extra)
            self._new[group_id] = _NewGroup(group)
            self._report.groups.new += 1
        elif self._stored_owners[group_id] == owner:
            self._report.groups.present += 1
        else:
            raise BadLine(f"Feida has a group {group_id!r} with another owner")
        self._places[group_id] = place

    def _take_member(self, line: MemberLine, _: Place) -> None:
        group_id, user_id = self.named(line.group), self._people.named(line.user)
        if new := self._new.get(group_id):
            self._seat(new, user_id, line)
        elif (group_id, user_id) in self._stored_seats:
            self._report.members.present += 1
        else:
            self._report.members.left_out += 1

    def _seat(self, new: _NewGroup, user_id: str, line: MemberLine) -> None:
        group = new.group
        if user_id in new.seats:
            raise BadLine(f"{user_id!r} is listed twice in the group {group.id!r}")
        first_id = first_id_at(min(line.joined_at or 0, self._now))
        seat = Seat(group.id, user_id, int(line.type), self._now, first_id, MAX_INT64)
        if line.type is MemberType.REMOVED or line.left_at:
            seat.type, seat.last_name = int(MemberType.REMOVED), group.name
            # Never past now, or they would be shown what is written after the import.
            seat.last_id = first_id_at(min((line.left_at or 0) + 1, self._now)) - 1
        elif user_id == group.owner:
            seat.type = int(MemberType.OWNER)
        elif new.others + bool(group.owner) >= MAX_MEMBERS:
            raise BadLine(f"a group has at most {MAX_MEMBERS} members")
        else:
            new.others += 1
            if line.type is MemberType.OWNER:
                seat.type = int(MemberType.MEMBER)
        new.seats[user_id] = seat
        self._report.members.new += 1
