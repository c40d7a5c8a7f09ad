"""Canned replies, which the whole team shares."""

import secrets
from typing import Annotated
from unicodedata import normalize

from msgspec import Meta, Struct
from msgspec.structs import asdict
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from messaging.clock import now_ms
from protocol.errors import Refused, Status
from storage.database import Database
from storage.desk_tool_tables import SHORTCUT_LENGTH, canned_replies

MAX_REPLIES = 2000
MAX_REPLY_LENGTH = 4000


class CannedText(Struct, forbid_unknown_fields=True):
    shortcut: Annotated[str, Meta(min_length=1, max_length=SHORTCUT_LENGTH)]
    text: Annotated[str, Meta(min_length=1, max_length=MAX_REPLY_LENGTH)]


class CannedReply(Struct, rename="camel"):
    id: str
    shortcut: str
    text: str
    updated_at: int


class CannedReplies:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> list[CannedReply]:
        rows = await self._database.rows(select(canned_replies).order_by("shortcut"))
        return [CannedReply(*row) for row in rows]

    async def add(self, wanted: CannedText) -> CannedReply:
        if await self._database.value(select(func.count(canned_replies.c.id))) >= MAX_REPLIES:
            raise Refused(Status.INVALID_PARAMETER, f"A team can keep {MAX_REPLIES:,} replies.")
        return await self._write(_checked(secrets.token_hex(8), wanted), is_new=True)

    async def change(self, id: str, wanted: CannedText) -> CannedReply:
        return await self._write(_checked(id, wanted), is_new=False)

    async def remove(self, id: str) -> None:
        async with self._database.transaction() as connection:
            if not (await connection.execute(delete(canned_replies).filter_by(id=id))).rowcount:
                raise _no_such_reply()

    async def _write(self, reply: CannedReply, *, is_new: bool) -> CannedReply:
        write = insert(canned_replies) if is_new else update(canned_replies).filter_by(id=reply.id)
        try:
            async with self._database.transaction() as connection:
                if not (await connection.execute(write.values(asdict(reply)))).rowcount:
                    raise _no_such_reply()
        except IntegrityError:
            reason = f"Another reply has the shortcut /{reply.shortcut}."
            raise Refused(Status.ALREADY_REQUESTED, reason) from None
        return reply


def _checked(id: str, wanted: CannedText) -> CannedReply:
    shortcut = normalize("NFKC", wanted.shortcut).strip().lstrip("/").lower()
    if not 0 < len(shortcut) <= SHORTCUT_LENGTH or " " in shortcut or not shortcut.isprintable():
        reason = f"A shortcut has 1 to {SHORTCUT_LENGTH} characters, and no spaces."
        raise Refused(Status.INVALID_PARAMETER, reason)
    if not (text := wanted.text.strip()) or "\0" in text:
        raise Refused(Status.INVALID_PARAMETER, "A reply needs some text, with no NUL character.")
    return CannedReply(id, shortcut, text, now_ms())


def _no_such_reply() -> Refused:
    return Refused(Status.NOT_FOUND, "There is no such reply.")
