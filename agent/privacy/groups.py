"""Taking a member out of their groups, which go on without them."""

from typing import Any

from msgspec.json import decode, encode
from sqlalchemy import ColumnElement, Row, delete, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.privacy.chats import PAGE_MESSAGES, delete_messages, groups_of
from messaging.clock import now_ms
from messaging.groups import hand_over, revise
from messaging.records import encode_body, from_row
from messaging.rosters import Rosters
from protocol import model
from protocol.model import Content, Message
from protocol.people import MemberType
from storage.database import Database
from storage.tables import group_members, messages, turns

UNNAMED = "群聊 · Group"
_NAMINGS = (model.GROUP_CREATED, model.GROUP_RENAMED)
_LISTINGS = (model.MEMBERS_ADDED, model.MEMBERS_REMOVED)


class GroupEraser:
    def __init__(self, database: Database, rosters: Rosters, user_id: str) -> None:
        self._database = database
        self._rosters = rosters
        self._user_id = user_id
        self._transaction = database.brief_transaction

    async def erase(self) -> set[str]:
        """Returns who else is or was in those groups."""
        others: set[str] = set()
        for group_id in await groups_of(self._database, self._user_id):
            async with self._transaction() as connection:
                others |= await self._unseat(connection, group_id)
            self._rosters.note_change(group_id)
            after = 0
            while rows := await self._naming_them(group_id, after):
                async with self._transaction() as connection:
                    await self._clean(connection, group_id, rows)
                after = rows[-1].id
            # Last, since the seat is how a run after a crash finds the group.
            async with self._transaction() as connection:
                if roster := await self._rosters.lock(connection, group_id):
                    await revise(connection, roster)
                await connection.execute(delete(group_members).where(self._is_seat(group_id)))
            self._rosters.note_change(group_id)
        return others

    def _is_seat(self, group_id: str) -> ColumnElement[bool]:
        return (group_members.c.group_id == group_id) & (group_members.c.user_id == self._user_id)

    async def _naming_them(self, group_id: str, after: int) -> list[Row[*tuple[Any, ...]]]:
        """Those that may, at least. A notice's list of members is in Base64."""
        marks = [encode(self._user_id).decode(), *(f'"type":{kind},' for kind in _LISTINGS)]
        may_name = [messages.c.body.contains(mark, autoescape=True) for mark in marks]
        query = (
            select(messages.c.id)
            .where(messages.c.conversation == group_id, messages.c.id > after)
            .where(or_(messages.c.author == self._user_id, *may_name))
        )
        return [*await self._database.rows(query.order_by(messages.c.id).limit(PAGE_MESSAGES))]

    async def _clean(
        self, connection: AsyncConnection, group_id: str, listed: list[Row[*tuple[Any, ...]]]
    ) -> None:
        await self._rosters.lock(connection, group_id)
        # Locked, so that a message recalled meanwhile is not written back.
        page = select(messages).where(messages.c.id.in_([row.id for row in listed]))
        gone = []
        for row in await connection.execute(page.with_for_update()):
            message = from_row(row)
            if row.author == self._user_id:
                gone.append(row.id)
                if message.content.type in _NAMINGS:
                    await self._unname(connection, group_id, _facts(message.content).get("n"))
            elif not self._strike_out(message):
                gone.append(row.id)
            elif (body := encode_body(message)).decode() != row.body:
                values = {"body": body.decode(), "size": len(body)}
                await connection.execute(update(messages).filter_by(id=row.id).values(values))
        # A bot's answer can repeat its question.
        answers = await connection.scalars(select(turns.c.answer_id).where(turns.c.id.in_(gone)))
        await delete_messages(connection, [*gone, *filter(None, answers)])

    def _strike_out(self, message: Message) -> bool:
        """Takes their id out of someone else's message. False if it was about nobody else."""
        content, user_id = message.content, self._user_id
        content.mentions = tuple(each for each in content.mentions if each != user_id)
        if user_id in message.tos:
            message.tos = tuple(each for each in message.tos if each != user_id) or (
                message.sender,
            )
        if content.type == model.RECALLED and content.detail == user_id:
            content.detail = message.sender
        if content.type in _LISTINGS and user_id in (facts := _facts(content)).get("ms", ()):
            facts["ms"].remove(user_id)
            content.data = encode(facts)
            return bool(facts["ms"])
        return True

    async def _unname(self, connection: AsyncConnection, group_id: str, name: str | None) -> None:
        """A name that they gave it is their words."""
        await connection.execute(
            update(group_members)
            .filter_by(group_id=group_id, last_name=name)
            .values(last_name=UNNAMED)
        )
        if roster := await self._rosters.lock(connection, group_id):
            await revise(
                connection, roster, **{"name": UNNAMED} if roster.group.name == name else {}
            )

    async def _unseat(self, connection: AsyncConnection, group_id: str) -> set[str]:
        """With no notice, which would name them."""
        if (roster := await self._rosters.lock(connection, group_id)) is None:
            return set()
        seat = update(group_members).where(self._is_seat(group_id))
        await connection.execute(seat.values(type=int(MemberType.REMOVED)))
        await revise(connection, roster)
        if roster.group.owner == self._user_id:
            await revise(connection, roster, owner="", portrait="", extra="")
            await hand_over(connection, roster, self._user_id, now_ms())
        return set(roster.seats)


def _facts(notice: Content) -> dict[str, Any]:
    """An imported notice can hold anything."""
    try:
        facts = decode(notice.data, type=dict[str, Any])
    except ValueError:
        return {}
    return facts if isinstance(facts.get("ms", []), list) else {}
