"""What an event says. It is read when it is sent, so nothing recalled or erased goes out later."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Final, TypeAlias

from msgspec.json import encode
from sqlalchemy import Row, Select, select

from agent.bots import Bot
from agent.phrases import Language
from gateway.webhooks.deliveries import Leased
from gateway.webhooks.notices import Waiter, desk_link
from messaging.outbox import AnswerRated, Event, HandOffChanged, HandOffRated, MessageStored, Trial
from messaging.records import VISIBLE_MESSAGES, content_of
from messaging.users import Role
from protocol import model
from protocol.hand_off import State
from storage.database import Database
from storage.desk_tables import desk_chats, hand_offs
from storage.tables import users

_Rows: TypeAlias = dict[Any, Row[*tuple[Any, ...]]]
_KINDS: Final = {
    model.TEXT: "text",
    model.VOICE: "voice",
    model.IMAGE: "image",
    model.LOCATION: "location",
    model.FILE: "file",
    model.VIDEO: "video",
    model.RECALLED: "recalled",
    model.TIP: "notice",
}
_WAITING: Final = (State.QUEUED.value, State.FOLLOW_UP.value)


def type_of(event: Event) -> str:
    match event:
        case MessageStored():
            return "message.created"
        case HandOffChanged():
            return f"hand_off.{event.change}"
        case HandOffRated():
            return "rating.hand_off"
        case AnswerRated():
            return "rating.answer"
        case Trial():
            return "test"


class Payloads:
    def __init__(self, database: Database, bots: Mapping[str, Bot]) -> None:
        self._database = database
        self._bots = bots

    async def bodies(self, leased: Sequence[Leased], base_url: str) -> dict[Leased, bytes]:
        """An event is left out if what it is about has been deleted."""
        events = [each.event for each in leased]
        said = await self._by_id(
            VISIBLE_MESSAGES,
            [each.message_id for each in events if isinstance(each, MessageStored | AnswerRated)],
        )
        episodes = await self._by_id(
            select(hand_offs),
            [e.hand_off_id for e in events if isinstance(e, HandOffChanged | HandOffRated)],
        )
        staff = [each.staff for each in events if isinstance(each, HandOffChanged)]
        staff += [row.author for row in said.values()]
        staff += [row.staff_id for row in episodes.values() if row.staff_id]
        people = await self._people([*staff, *(each.customer for each in events)])
        bodies = {}
        for each in leased:
            if (data := _data(each.event, said, episodes, people, base_url)) is not None:
                at = datetime.fromtimestamp(each.created_at / 1000, UTC)
                head = {"id": each.event_id, "type": type_of(each.event), "timestamp": at}
                bodies[each] = encode(head | {"data": data})
        return bodies

    async def still_waiting(
        self, leased: Sequence[Leased], language: Language
    ) -> dict[Leased, Waiter]:
        """Someone may have taken the conversation since."""
        events = {each: each.event for each in leased if isinstance(each.event, HandOffChanged)}
        waiting = await self._database.rows(
            select(hand_offs.c.id, desk_chats.c.state)
            .join(desk_chats, desk_chats.c.conversation == hand_offs.c.conversation)
            .where(hand_offs.c.id.in_([event.hand_off_id for event in events.values()]))
            .where(desk_chats.c.hand_off_id == hand_offs.c.id)
        )
        states = {row.id: row.state for row in waiting if row.state in _WAITING}
        people = await self._people([event.customer for event in events.values()])
        return {
            each: Waiter(
                event.bot,
                bot.name.say(language) if (bot := self._bots.get(event.bot)) else event.bot,
                event.customer,
                people[event.customer].display_name,
                states[event.hand_off_id] == State.FOLLOW_UP,
            )
            for each, event in events.items()
            if event.hand_off_id in states and event.customer in people
        }

    async def _people(self, user_ids: Collection[str]) -> _Rows:
        return await self._by_id(select(*users.c["id", "display_name", "role"]), user_ids)

    async def _by_id(self, query: Select[*tuple[Any, ...]], ids: Collection[object]) -> _Rows:
        if not ids:
            return {}
        rows = await self._database.rows(query.where(query.selected_columns.id.in_(set(ids))))
        return {row.id: row for row in rows}


def _data(
    event: Event, said: _Rows, episodes: _Rows, people: _Rows, base_url: str
) -> dict[str, object] | None:
    if isinstance(event, Trial):
        return {}
    if (customer := people.get(event.customer)) is None:
        return None
    data: dict[str, object] = {
        "bot": event.bot,
        "customer": _person(customer.id, people) | {"isGuest": customer.role == Role.GUEST},
        "deskUrl": desk_link(base_url, event.bot, event.customer),
    }
    if isinstance(event, MessageStored | AnswerRated):
        if (row := said.get(event.message_id)) is None:
            return None
        data["message"] = _message(row, event, people)
        return data | {"thumb": event.thumb} if isinstance(event, AnswerRated) else data
    if (row := episodes.get(event.hand_off_id)) is None:
        return None
    staff_id = event.staff if isinstance(event, HandOffChanged) else row.staff_id
    data["handOff"] = {
        "id": str(row.id),
        "reason": row.reason,
        "queuedAt": row.queued_at,
        "staff": _person(staff_id, people) if staff_id else None,
        "contact": row.contact or "",
    }
    if isinstance(event, HandOffRated):
        data |= {"rating": event.rating, "comment": row.comment or ""}
    return data


def _message(row: Row[*tuple[Any, ...]], event: Event, people: _Rows) -> dict[str, object]:
    content = content_of(row.body)
    side = "bot" if row.author == event.bot or content.type == model.TIP else "staff"
    return {
        "id": str(row.id),
        "from": "customer" if row.sender == event.customer else side,
        "author": _person(row.author, people),
        "kind": _KINDS.get(content.type, "other"),
        "text": content.text,
        "mediaUrl": content.media_url,
        "sentAt": row.sent_at,
    }


def _person(user_id: str, people: _Rows) -> dict[str, object]:
    return {"id": user_id, "name": people[user_id].display_name if user_id in people else user_id}
