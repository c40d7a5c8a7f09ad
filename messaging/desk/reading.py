"""Reads conversations for the desk: its lists, their counts, and the team."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, func, select

from messaging.clock import now_ms
from messaging.desk import views
from messaging.desk.row_views import AnyRow, People, customer_view, hand_off_view, preview
from messaging.desk.rows import Chat, chat_key
from messaging.desk.rules import RULES
from messaging.desk.team import TEAM, is_connected
from messaging.users import filter_ids
from protocol.errors import Refused, Status
from protocol.hand_off import State
from storage.database import Database
from storage.desk_tables import desk_chats, desk_staff, hand_offs
from storage.tables import messages, users
from storage.widget_tables import widget_visitors

_MAX_PREVIEWED_BYTES = 300_000
_MAX_HAND_OFFS = 50
_CHAT = desk_chats.c
_COUNTED = [state.value for state in (State.QUEUED, State.FOLLOW_UP, State.WITH_PERSON)]


def no_such_chat() -> Refused:
    return Refused(Status.NOT_FOUND, "There is no such conversation.")


class Load(Counter[tuple[str, str]]):
    """How many conversations there are, by state and by who has them."""

    def held_by(self, staff_id: str) -> int:
        return self[State.WITH_PERSON, staff_id]

    def counts_for(self, staff_id: str) -> views.DeskCounts:
        queue, follow_ups = self[State.QUEUED, ""], self[State.FOLLOW_UP, ""]
        mine = self.held_by(staff_id)
        return views.DeskCounts(queue, mine, follow_ups, self.total() - queue - follow_ups - mine)


class Reading:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(
        self, listing: views.Listing, staff_id: str, bot_id: str, after: int | None, limit: int
    ) -> views.DeskChats:
        is_oldest_first = listing in ("queue", "followUps")
        order = {"closed": _CHAT.closed_id}.get(
            listing, _CHAT.place if is_oldest_first else _CHAT.last_id
        )
        query = select(desk_chats).order_by(order if is_oldest_first else order.desc())
        if after is not None:
            query = query.where(order > after if is_oldest_first else order < after)
        if bot_id:
            query = query.where(_CHAT.bot_id.in_(filter_ids([bot_id])))
        rows: list[AnyRow] = []
        for part in _parts_of(listing, staff_id):
            rows += await self._database.rows(query.where(part).limit(limit + 1))
        rows.sort(key=lambda row: row._mapping[order], reverse=not is_oldest_first)
        return views.DeskChats(
            await self._views(list(map(Chat.of, rows[:limit]))),
            str(rows[limit - 1]._mapping[order]) if len(rows) > limit else None,
            (await self.load()).counts_for(staff_id),
        )

    async def row(self, bot_id: str, customer_id: str) -> Chat:
        if len(filter_ids([bot_id, customer_id])) == 2:
            key = chat_key(bot_id, customer_id)
            query = select(desk_chats).filter_by(conversation=key, bot_id=bot_id)
            for row in await self._database.rows(query):
                return Chat.of(row)
        raise no_such_chat()

    async def chat(self, bot_id: str, customer_id: str) -> views.DeskChat:
        return (await self._views([await self.row(bot_id, customer_id)]))[0]

    async def chats(self, keys: Collection[str]) -> list[views.DeskChat]:
        rows = await self._where_in(_CHAT.conversation, keys)
        return await self._views(list(map(Chat.of, rows)))

    async def detail(self, bot_id: str, customer_id: str) -> views.DeskChatDetail:
        chat = await self.chat(bot_id, customer_id)
        rows = await self._database.rows(
            select(hand_offs)
            .filter_by(conversation=chat_key(bot_id, customer_id))
            .order_by(hand_offs.c.id.desc())
            .limit(_MAX_HAND_OFFS)
        )
        people = await self.people(_staff_of(rows))
        return views.DeskChatDetail(chat, [hand_off_view(row, people) for row in rows])

    async def load(self) -> Load:
        by = (_CHAT.state, _CHAT.staff_id)
        query = select(*by, func.count()).where(_CHAT.state.in_(_COUNTED)).group_by(*by)
        return Load({(state, who): n for state, who, n in await self._database.rows(query)})

    async def team(self, load: Load | None = None) -> views.DeskTeam:
        now, load = now_ms(), await self.load() if load is None else load
        rows = await self._database.rows(
            TEAM.add_columns(
                users.c.display_name, desk_staff.c.is_away, is_connected(now)
            ).order_by(users.c.display_name, users.c.id)
        )
        staff = [
            views.DeskMember(user_id, name, _presence(is_here, is_away), load.held_by(user_id))
            for user_id, name, is_away, is_here in rows
        ]
        return views.DeskTeam(staff, (await RULES.read(self._database)).is_open(now))

    async def people(self, user_ids: Iterable[str]) -> People:
        query = select(users.c.id, users.c.display_name, users.c.role)
        rows = await self._database.rows(query.where(users.c.id.in_(set(user_ids))))
        return People({row.id: row for row in rows})

    async def _views(self, chats: Sequence[Chat]) -> list[views.DeskChat]:
        if not chats:
            return []
        latest = await self._where_in(hand_offs.c.id, {c.hand_off_id for c in chats} - {0})
        last = await self._where_in(
            messages.c.id, [c.last_id for c in chats], messages.c.size < _MAX_PREVIEWED_BYTES
        )
        named = [*_staff_of(latest), *(row.author for row in last)]
        people = await self.people([*named, *(chat.customer_id for chat in chats)])
        visitor = widget_visitors.c
        given = await self._database.rows(
            select(visitor.bot_id, visitor.user_id, visitor.name).where(
                visitor.user_id.in_([chat.customer_id for chat in chats])
            )
        )
        name_of = {chat_key(row.bot_id, row.user_id): row.name for row in given}
        hand_off_of = {row.id: hand_off_view(row, people) for row in latest}
        last_of = {row.id: row for row in last}
        return [
            views.DeskChat(
                chat.bot_id,
                customer_view(chat.customer_id, people, name_of.get(chat.conversation)),
                chat.state,
                people.if_any(chat.staff_id),
                bool(chat.closed_id),
                chat.active_at,
                chat.awaiting_since or None,
                chat.unread,
                preview(last_of.get(chat.last_id), chat, people),
                hand_off_of.get(chat.hand_off_id),
            )
            for chat in chats
        ]

    async def _where_in(
        self, key: Any, values: Collection[object], *more: ColumnElement[bool]
    ) -> Sequence[AnyRow]:
        query = select(key.table).where(key.in_(values), *more)
        return await self._database.rows(query) if values else ()


def _parts_of(listing: views.Listing, staff_id: str) -> list[ColumnElement[bool]]:
    """Each is a stretch of one index, so a page costs the same however long the list is."""
    is_held = _CHAT.state == State.WITH_PERSON.value
    parts: dict[str, list[ColumnElement[bool]]] = {
        "queue": [_CHAT.state == State.QUEUED.value],
        "followUps": [_CHAT.state == State.FOLLOW_UP.value],
        "mine": [is_held & (_CHAT.staff_id == staff_id)],
        "others": [is_held & (_CHAT.staff_id != staff_id)],
        "bot": [_CHAT.state == State.BOT.value, _CHAT.state == State.OFFERED.value],
        "closed": [_CHAT.closed_id > 0],
    }
    return parts[listing]


def _presence(is_here: bool | None, is_away: bool | None) -> views.Presence:
    if not is_here:
        return "offline"
    return "away" if is_away else "online"


def _staff_of(rows: Iterable[AnyRow]) -> list[str]:
    return [user_id for row in rows for user_id in (row.staff_id, row.closed_by) if user_id]
