"""Everything that is held of one customer, as files that they can read."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeAlias

from msgspec import json
from sqlalchemy import Column, ColumnElement, Row, select

from agent.insights.service import Insights
from agent.privacy.chats import PAGE_MESSAGES, chats_of, groups_of
from agent.privacy.files import file_id_in
from agent.privacy.holdings import has_id, rounds_of, voters_of
from agent.privacy.zipping import Member, file_name, zipped
from messaging.archive import within_budget
from messaging.fields import is_valid_id
from messaging.media import Media
from messaging.records import EVERYONE, content_of, conversation_of
from messaging.users import Role
from protocol import model
from storage import tables
from storage.database import Database
from storage.desk_tables import hand_offs
from storage.files import FileMissing
from storage.knowledge_tables import examples
from storage.media_tables import uploads
from storage.tables import api_rounds, messages, users
from storage.vote_tables import votes
from storage.widget_tables import widget_visitors

_Row: TypeAlias = Row[*tuple[Any, ...]]

_README = """\
Your data · 您的数据

profile.json       Your account, devices, settings, contacts, and what a website told us of you.
                   账号、设备、设置、联系人，以及网站提供的信息。
conversations/     Each one to read (.txt) and for programs (.jsonl). Of chats with other
                   people and of groups, only what you wrote.
                   每个会话各有一份 .txt 和 .jsonl。与其他人的私聊和群聊只含您发送的内容。
uploads/           The files that you uploaded, and those that support sent you.
                   您上传的文件，以及客服发给您的文件。
hand-offs.json     Each time you asked for a person, with the contact and rating that you left.
                   每次转人工的记录，以及您留下的联系方式和评价。
votes.json         Your thumbs up and down. · 您对回答的赞和踩。
http-memory.json   Your last questions through the HTTP API. · 通过 HTTP 接口提出的最近几个问题。
learned.json       Wordings of yours that a bot has learned. · 机器人从您的提问中学到的问法。

Times are in UTC. · 时间均为 UTC。
"""
_HOLD_JSON = ("details", "vouched", "lesson")
_HAND_OFF = ("queued_at", "bot_id", "reason", "contact", "closed_at", "rating", "comment")
_VOTE = ("cast_at", "bot_id", "answer", "kind", "lesson")
_ROUND = ("asked_at", "bot_id", "question", "answer")
_KINDS = {
    model.VOICE: "[voice · 语音] ",
    model.IMAGE: "[image · 图片] ",
    model.LOCATION: "[location · 位置] ",
    model.FILE: "[file · 文件] ",
    model.VIDEO: "[video · 视频] ",
    model.RECALLED: "[recalled · 已撤回]",
}


class Export:
    def __init__(
        self,
        database: Database,
        media: Media,
        insights: Insights,
        customer_id: str,
        *,
        with_notes: bool,
    ) -> None:
        self._database = database
        self._media = media
        self._insights = insights
        self._id = customer_id
        self._with_notes = with_notes
        self._received_files: set[str] = set()

    def pieces(self) -> AsyncGenerator[bytes, None]:
        """Of a ZIP file. No connection is held between them."""
        return zipped(self._members())

    async def _members(self) -> AsyncIterator[Member]:
        database, own_id = self._database, self._id
        yield Member("README.txt", _once(_README.encode("utf-8-sig")))
        yield _as_json("profile.json", await self._profile())
        yield _as_json("hand-offs.json", await self._own(hand_offs.c.customer_id, *_HAND_OFF))
        voted = votes.c.voter.in_(await voters_of(database, own_id))
        yield _as_json("votes.json", await self._list(voted, *votes.c[_VOTE]))
        rounds = await rounds_of(database, own_id)
        yield _as_json("http-memory.json", await self._list(rounds, *api_rounds.c[_ROUND]))
        learned = {
            "matches": await self._own(examples.c.teacher, "taught_at", "query"),
            "entries": await self._insights.eraser.learned_from(own_id)
            if is_valid_id(own_id)
            else [],
        }
        yield _as_json("learned.json", learned)
        keys = [*await chats_of(database, own_id), *await groups_of(database, own_id)]
        for number, key in enumerate(keys, 1):
            other = conversation_of(own_id, key).target
            name = f"conversations/{number}-{file_name(other)}"
            shown = await self._shown_of(key, other)
            yield Member(f"{name}.txt", self._transcript(shown))
            yield Member(f"{name}.jsonl", self._records(shown))
        own_files = await database.rows(select(uploads).where(has_id(uploads.c.owner, own_id)))
        for file_id in sorted({row.id for row in own_files} | self._received_files):
            if file := await self._media.find(file_id):
                path = f"uploads/{file.id[:8]}-{file_name(file.name)}"
                yield Member(path, self._bytes_of(file.id, file.size), is_text=False)

    async def _profile(self) -> dict[str, object]:
        account = ("id", "role", "display_name", "mobile", "email", "details", "updated_at")
        site = ("bot_id", "name", "page", "title", "vouched", "seen_at")
        asked = tables.friend_requests.c
        return {
            "id": self._id,
            "account": next(iter(await self._own(users.c.id, *account)), None),
            "devices": await self._own(
                tables.logins.c.user_id, "client_id", "created_at", "vouched"
            ),
            "websites": await self._own(widget_visitors.c.user_id, *site),
            "settings": await self._own(tables.user_settings.c.user_id, "scope", "name", "value"),
            "friends": await self._own(tables.friendships.c.user_id, "friend_id", "alias"),
            "friendRequests": await self._own(asked.from_id, "to_id", "reason", "updated_at"),
        }

    async def _own(self, column: Column[Any], *names: str) -> list[dict[str, Any]]:
        return await self._list(has_id(column, self._id), *column.table.c[names])

    async def _list(
        self, where: ColumnElement[bool], *columns: Column[Any]
    ) -> list[dict[str, Any]]:
        rows = await self._database.rows(select(*columns).where(where).order_by(columns[0]))
        return [dict(_readable(*pair) for pair in row._asdict().items()) for row in rows]

    async def _shown_of(self, key: str, other: str) -> ColumnElement[bool]:
        """Other people's words are their own data, except those of support."""
        in_chat = messages.c.conversation == key
        if await self._database.value(select(users.c.role).filter_by(id=other)) != Role.BOT:
            return in_chat & (messages.c.author == self._id)
        return in_chat if self._with_notes else in_chat & (messages.c.audience == EVERYONE)

    async def _pages(self, shown: ColumnElement[bool]) -> AsyncIterator[Sequence[_Row]]:
        page = oldest = select(*messages.c["id", "size"]).where(shown).order_by(messages.c.id)
        whole = select(messages, users.c.display_name).outerjoin(
            users, users.c.id == messages.c.author
        )
        while listed := within_budget(await self._database.rows(page.limit(PAGE_MESSAGES))):
            are_these = messages.c.id.in_([row.id for row in listed])
            yield await self._database.rows(whole.where(are_these).order_by(messages.c.id))
            page = oldest.where(messages.c.id > listed[-1].id)

    async def _transcript(self, shown: ColumnElement[bool]) -> AsyncIterator[bytes]:
        yield "\ufeff".encode()
        async for rows in self._pages(shown):
            yield "".join(map(self._entry, rows)).encode()

    def _entry(self, row: _Row) -> str:
        content = content_of(row.body)
        # Clients put a label of their own, such as "[图片]", in the text.
        label = "" if content.text.startswith("[") else _KINDS.get(content.type, "")
        text = label + content.text
        if file_id := file_id_in(content.media_url):
            text += f" (uploads/{file_id[:8]}-…)"
            if row.sender != self._id:
                self._received_files.add(file_id)
        if not text:
            return ""
        note = "" if row.audience == EVERYONE else " [private note · 内部备注]"
        head = f"{_time(row.sent_at):%Y-%m-%d %H:%M:%S}  {row.display_name or row.author}{note}"
        # Indented, so that no message can pass for the heading of another.
        return "\n    ".join([head, *text.splitlines()]) + "\n\n"

    async def _records(self, shown: ColumnElement[bool]) -> AsyncIterator[bytes]:
        async for rows in self._pages(shown):
            yield json.Encoder().encode_lines(
                {
                    "id": str(row.id),
                    "sentAt": _time(row.sent_at),
                    "from": row.sender,
                    "isNote": row.audience != EVERYONE,
                    "content": content_of(row.body),
                }
                for row in rows
            )

    async def _bytes_of(self, file_id: str, size: int) -> AsyncIterator[bytes]:
        with suppress(FileMissing):
            async for piece in self._media.store.read(file_id, range(size)):
                yield piece


def _time(ms: int) -> datetime:
    return datetime.fromtimestamp(ms // 1000, UTC)


def _readable(name: str, value: Any) -> tuple[str, object]:
    if name.endswith("_at"):
        value = _time(value) if value else None
    elif name in _HOLD_JSON:
        value = json.decode(value) if value else None
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest)), value


def _as_json(path: str, value: object) -> Member:
    return Member(path, _once(json.format(json.encode(value)) + b"\n"))


async def _once(piece: bytes) -> AsyncIterator[bytes]:
    yield piece
