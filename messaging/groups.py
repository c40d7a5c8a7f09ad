"""Groups. A change commits with its notice, so that it has one place among the messages."""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeAlias

from msgspec.json import encode
from msgspec.structs import astuple, replace
from sqlalchemy import insert, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.access import Act, allow
from messaging.clock import now_ms
from messaging.feed import Feed
from messaging.fields import check_name, check_text, check_web_address, cut_to_fit
from messaging.posts import Post, Scope
from messaging.records import encode_body
from messaging.rosters import Roster, Rosters, Seat, new_revision
from messaging.sending import Sending
from messaging.users import PEOPLE, Role, Users
from protocol import model, replies, requests
from protocol.errors import Refused, Status
from protocol.model import GROUP, MAX_INT64, Content, Conversation, Message
from protocol.people import Group, GroupField, GroupType, Member, MemberType
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import chat_groups, group_members

MAX_MEMBERS = 2000
MAX_EXTRA_LENGTH = 4000
_MAX_ASKED = 1000
_DEPARTURES = (Act.REMOVE, Act.LEAVE, Act.DISSOLVE)
_DEFAULT_PORTRAIT = "/portraits/group.png"

_Change: TypeAlias = Callable[[AsyncConnection, Roster, Post], Awaitable[None]]


class _NothingToDo(Refused):
    def __init__(self) -> None:
        super().__init__(Status.NOT_MODIFIED, "the group is like that already")


class Groups:
    def __init__(
        self, database: Database, users: Users, rosters: Rosters, sending: Sending
    ) -> None:
        self._database = database
        self._users = users
        self._rosters = rosters
        self._sending = sending

    async def create(self, origin: Feed, request: requests.CreateGroup) -> replies.GroupCreated:
        if request.type not in list(GroupType):
            raise Refused(Status.INVALID_PARAMETER, "no such type of group")
        owner = origin.login.user_id
        member_ids, people = await self._joiners([owner, *request.member_ids])
        name = check_name(cut_to_fit(request.name))
        portrait = check_web_address(request.portrait)
        extra = check_text(request.extra, MAX_EXTRA_LENGTH)
        # Always the server's own, or a group could take an id that a host site's user will need.
        group_id = f"group-{secrets.token_hex(10)}"

        async def found(scope: Scope, post: Post) -> None:
            row = (group_id, name, portrait, owner, request.type, extra, now_ms(), new_revision())
            await scope.connection.execute(insert(chat_groups).values(row))
            await _seat(scope.connection, post.message, member_ids, owner)
            _describe(post, n=name)

        await self._sending.post(_notice(owner, group_id, model.GROUP_CREATED), people, found)
        return replies.GroupCreated(group_id)

    async def describe(self, origin: Feed, request: requests.GetGroups) -> replies.Groups:
        if len(request.group_ids) > _MAX_ASKED:
            raise Refused(Status.INVALID_PARAMETER, "too many ids")
        found = []
        for group, seat in await self._rosters.seen_by(origin.login.user_id, request.group_ids):
            if seat.type == MemberType.REMOVED:
                # A former member's old messages need a title, but later changes are not theirs.
                group = Group(group.id, seat.last_name, updated_at=seat.updated_at)
            portrait = group.portrait or origin.device.base_url + _DEFAULT_PORTRAIT
            found.append(replace(group, portrait=portrait))
        return replies.Groups(found)

    async def members(self, origin: Feed, request: requests.GetMembers) -> replies.Members:
        user_id, roster = origin.login.user_id, await self._rosters.get(request.group_id)
        if roster and user_id in roster.seats and not roster.has(user_id):
            seats = [roster.seats[user_id]]  # Which tells their client that they are out.
        else:
            seats = list(allow(roster, user_id, Act.READ).seats.values())
        return replies.Members(
            [
                Member(seat.user_id, seat.type, seat.updated_at)
                for seat in sorted(
                    seats, key=lambda seat: (seat.type != MemberType.OWNER, seat.first_id)
                )
                if request.with_former or seat.type != MemberType.REMOVED
            ]
        )

    async def add(self, origin: Feed, request: requests.AddMembers) -> None:
        allow(await self._rosters.get(request.group_id), origin.login.user_id, Act.ADD)
        wanted, people = await self._joiners(request.member_ids)

        async def admit(connection: AsyncConnection, roster: Roster, post: Post) -> None:
            added = tuple(user_id for user_id in wanted if not roster.has(user_id))
            if not added:
                raise _NothingToDo
            post.recipients += tuple(user_id for user_id in people if not roster.has(user_id))
            _check_size(roster.group.member_count + len(added))
            await _seat(connection, post.message, added)
            _describe(post, ms=added)

        await self._change(origin, request.group_id, Act.ADD, model.MEMBERS_ADDED, admit, people)

    async def remove(self, origin: Feed, request: requests.RemoveMembers) -> None:
        _check_size(len(request.member_ids))
        if origin.login.user_id in request.member_ids:
            raise Refused(Status.NO_PERMISSION, "nobody removes themselves")

        async def expel(connection: AsyncConnection, roster: Roster, post: Post) -> None:
            removed = tuple(filter(roster.has, dict.fromkeys(request.member_ids)))
            if not removed:
                raise _NothingToDo
            await _unseat(connection, roster, post.message, removed)
            _describe(post, ms=removed)

        await self._change(origin, request.group_id, Act.REMOVE, model.MEMBERS_REMOVED, expel)

    async def leave(self, origin: Feed, request: requests.LeaveGroup) -> None:
        async def go(connection: AsyncConnection, roster: Roster, post: Post) -> None:
            await _unseat(connection, roster, post.message, (origin.login.user_id,))
            # The old Android app offers an owner no other way out.
            if origin.login.user_id == roster.group.owner:
                await hand_over(connection, roster, post.message.sender, post.message.sent_at)

        await self._change(origin, request.group_id, Act.LEAVE, model.MEMBER_LEFT, go)

    async def dissolve(self, origin: Feed, request: requests.DissolveGroup) -> None:
        async def empty(connection: AsyncConnection, roster: Roster, post: Post) -> None:
            await _unseat(connection, roster, post.message, roster.member_ids + roster.bot_ids)
            if not (origin.device.is_mobile or origin.device.is_native):
                # FshareIM's web client deletes the chat itself, and the notice would bring it back.
                post.origin, post.message.device = origin, origin.login.client_id
                _describe(post)

        await self._change(origin, request.group_id, Act.DISSOLVE, model.GROUP_DISSOLVED, empty)

    async def edit(self, origin: Feed, request: requests.EditGroup) -> None:
        match request.field:
            case GroupField.NAME:
                await self._rename(origin, request.group_id, check_name(request.value))
            case GroupField.PORTRAIT:
                await self._edit_quietly(
                    origin, request.group_id, portrait=check_web_address(request.value)
                )
            case GroupField.EXTRA:
                await self._edit_quietly(
                    origin, request.group_id, extra=check_text(request.value, MAX_EXTRA_LENGTH)
                )
            case _:
                raise Refused(Status.INVALID_PARAMETER, "no such field")

    async def _rename(self, origin: Feed, group_id: str, name: str) -> None:
        async def rename(connection: AsyncConnection, roster: Roster, post: Post) -> None:
            if name == roster.group.name:
                raise _NothingToDo
            await revise(connection, roster, name=name)
            _describe(post, n=name)

        await self._change(origin, group_id, Act.EDIT, model.GROUP_RENAMED, rename)

    async def _edit_quietly(self, origin: Feed, group_id: str, **values: str) -> None:
        """The web clients would draw the notices for these changes as blanks."""
        try:
            async with self._database.transaction() as connection:
                roster = await self._rosters.lock(connection, group_id)
                await revise(connection, allow(roster, origin.login.user_id, Act.EDIT), **values)
        finally:
            self._rosters.note_change(group_id)

    async def _change(
        self,
        origin: Feed,
        group_id: str,
        act: Act,
        notice_type: int,
        change: _Change,
        newcomers: tuple[str, ...] = (),
    ) -> None:
        actor = origin.login.user_id

        async def prepare(scope: Scope, post: Post) -> None:
            roster = allow(await scope.roster(group_id), actor, act)
            post.recipients = roster.member_ids
            _describe(post)
            await change(scope.connection, roster, post)
            await revise(scope.connection, roster)
            scope.note_change(group_id)

        members = allow(await self._rosters.get(group_id), actor, act).member_ids + newcomers
        try:
            with suppress(_NothingToDo):
                await self._sending.post(_notice(actor, group_id, notice_type), members, prepare)
        finally:
            self._rosters.note_change(group_id)
        if act in _DEPARTURES and (roster := await self._rosters.get(group_id)):
            gone = {user_id for user_id in roster.seats if not roster.has(user_id)}
            self._sending.turn_taker.note_departure(group_id, gone)

    async def _joiners(self, user_ids: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """All of them, and those who are people."""
        wanted = dict.fromkeys(user_ids)
        _check_size(len(wanted))
        roles = await self._users.roles(wanted)
        for user_id in wanted:
            role = roles.get(user_id)
            if role not in PEOPLE and not (role is Role.BOT and self._users.serves(user_id, False)):
                raise Refused(Status.NOT_FOUND, "no such user")
        return tuple(wanted), tuple(user_id for user_id in wanted if roles[user_id] in PEOPLE)


def _check_size(count: int) -> None:
    if count > MAX_MEMBERS:
        raise Refused(Status.INVALID_PARAMETER, f"a group has at most {MAX_MEMBERS} members")


def _notice(actor: str, group_id: str, notice_type: int) -> Message:
    return Message(actor, Conversation(group_id, GROUP), Content(notice_type))


def _describe(post: Post, **facts: object) -> None:
    notice = post.message
    notice.content.data = encode({"g": notice.conversation.target, "o": notice.sender, **facts})
    post.body = encode_body(notice)


async def revise(connection: AsyncConnection, roster: Roster, **values: str) -> None:
    await connection.execute(
        update(chat_groups)
        .where(chat_groups.c.id == roster.group.id)
        .values(
            updated_at=max(now_ms(), roster.group.updated_at + 1), revision=new_revision(), **values
        )
    )


async def _seat(
    connection: AsyncConnection, notice: Message, user_ids: tuple[str, ...], owner: str = ""
) -> None:
    """Their history starts at this notice."""
    seats = [
        Seat(
            notice.conversation.target,
            user_id,
            int(MemberType.OWNER if user_id == owner else MemberType.MEMBER),
            notice.sent_at,
            notice.id,
            MAX_INT64,
        )
        for user_id in user_ids
    ]
    await Bulk(connection).insert(group_members, list(map(astuple, seats)), replace=True)


async def _unseat(
    connection: AsyncConnection, roster: Roster, notice: Message, user_ids: tuple[str, ...]
) -> None:
    await connection.execute(
        update(group_members)
        .where(group_members.c.group_id == roster.group.id, group_members.c.user_id.in_(user_ids))
        .values(
            type=int(MemberType.REMOVED),
            updated_at=notice.sent_at,
            last_id=notice.id,
            last_name=roster.group.name,
        )
    )


async def hand_over(connection: AsyncConnection, roster: Roster, leaver: str, now: int) -> None:
    """To the longest-standing manager, or else member, never a bot. With none, the group ends."""
    heirs = [roster.seats[user_id] for user_id in roster.member_ids if user_id != leaver]
    if not heirs:
        return
    heir = min(
        heirs,
        key=lambda seat: (
            seat.type != MemberType.MANAGER,
            seat.type == MemberType.MUTED,
            seat.first_id,
            seat.user_id,
        ),
    )
    await connection.execute(
        update(group_members)
        .filter_by(group_id=heir.group_id, user_id=heir.user_id)
        .values(type=int(MemberType.OWNER), updated_at=now)
    )
    await revise(connection, roster, owner=heir.user_id)
