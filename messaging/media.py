"""Uploads: who may store how much, and the life of one from ticket to stored file.

Inserting its row in `uploads` claims a file id and reserves quota. The row gets a content type
once the store has the whole file, and only then can the file be found.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterable, AsyncIterator
from http import HTTPStatus

from msgspec import Struct
from sqlalchemy import ColumnElement, Executable, case, delete, func, insert, select, update

from messaging import media_kinds
from messaging.clock import now_ms
from messaging.logins import Login
from messaging.upload_tickets import Ticket, Tickets
from messaging.users import Role
from protocol.errors import Refused, Status
from protocol.model import IMAGE_MEDIA
from protocol.replies import UploadUrl
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.files import FileStore, Spool, StoreError
from storage.media_tables import uploads
from storage.tables import users

log = logging.getLogger(__name__)

MB = 2**20
_TICKET_MS = 10 * 60_000
_DAY_MS = 24 * 3_600_000
_UPLOAD_SECONDS = 3600
_ABANDONED_MS = 2 * _UPLOAD_SECONDS * 1000
# Or tiny files would be free.
_LEAST_CHARGE = 64 * 1024
_CHARGE = case((uploads.c.size < _LEAST_CHARGE, _LEAST_CHARGE), else_=uploads.c.size)
_ONLY_IMAGES = "Guests may upload only PNG, JPEG, GIF, WebP, AVIF or HEIC images."
_QUOTA_SPENT = "That is over the daily upload quota. Try again later."


class UploadRefused(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Limits(Struct, frozen=True):
    """In bytes. A day is the last 24 hours."""

    file: int
    guest_file: int
    member_day: int
    guest_day: int
    all_guests_day: int


class StoredFile(Struct, frozen=True):
    id: str
    name: str
    content_type: str
    size: int


class Media:
    def __init__(
        self, database: Database, tickets: Tickets, spool: Spool, store: FileStore, limits: Limits
    ) -> None:
        self.store = store
        self.max_bytes = limits.file
        self.max_guest_bytes = min(limits.guest_file, limits.file)
        self._database = database
        self._tickets = tickets
        self._spool = spool
        self._limits = limits

    async def grant(self, login: Login, media_type: int, key: str, base_url: str) -> UploadUrl:
        """Raises Refused. What can be told now is, since most clients ignore a PUT's status."""
        by_guest = login.role is Role.GUEST
        name = media_kinds.file_name(key, login.user_id)
        ticket = Ticket(secrets.token_hex(16), login.user_id, by_guest, name, now_ms() + _TICKET_MS)
        if not self._max_size(ticket):
            raise Refused(Status.NO_PERMISSION, "Uploads are switched off.")
        if by_guest and media_type != IMAGE_MEDIA:
            raise Refused(Status.NO_PERMISSION, _ONLY_IMAGES)
        if await self._quota_left(ticket) < _LEAST_CHARGE:
            raise Refused(Status.RATE_LIMITED, _QUOTA_SPENT)
        domain = f"{base_url.rstrip('/')}/media/{ticket.file_id}"
        return UploadUrl(f"{domain}?ticket={self._tickets.write(ticket)}", domain)

    async def receive(
        self, file_id: str, signed: str, declared_size: int | None, chunks: AsyncIterable[bytes]
    ) -> StoredFile:
        """Raises UploadRefused, StoreError, TimeoutError, or whatever `chunks` does."""
        ticket = self._tickets.read(signed)
        if ticket is None or ticket.file_id != file_id:
            raise UploadRefused(HTTPStatus.FORBIDDEN, "This upload address is not valid.")
        if ticket.expires_at < now_ms():
            raise UploadRefused(HTTPStatus.FORBIDDEN, "This upload address has expired.")
        is_usable = select(users.c.id).where(users.c.id == ticket.owner, ~users.c.is_disabled)
        if not await self._database.value(is_usable):
            raise UploadRefused(HTTPStatus.FORBIDDEN, "This account is disabled.")
        room = declared_size
        if room is None:
            room = max(min(self._max_size(ticket), await self._quota_left(ticket)), 0)
        if room > self._max_size(ticket):
            raise self._over_limit(ticket, room)
        await self._claim(ticket, room)
        return await self._store(ticket, self._capped(ticket, room, chunks))

    async def find(self, file_id: str) -> StoredFile | None:
        query = select(uploads.c.id, uploads.c.name, uploads.c.content_type, uploads.c.size).where(
            uploads.c.id == file_id, uploads.c.content_type.is_not(None)
        )
        return next((StoredFile(*row) for row in await self._database.rows(query)), None)

    async def sweep(self, older_than_ms: int = _ABANDONED_MS) -> None:
        """Remove what a stop, a crash or a failing store left of uploads."""
        query = select(uploads.c.id).where(
            uploads.c.content_type.is_(None), uploads.c.started_at <= now_ms() - older_than_ms
        )
        for row in await self._database.rows(query):
            try:
                await self.store.remove(row.id)
            except StoreError as error:
                log.warning("Broken uploads will be removed later: %s", error)
                return
            await self._write(delete(uploads).where(uploads.c.id == row.id))

    async def _claim(self, ticket: Ticket, room: int) -> None:
        row = insert(uploads).values(
            id=ticket.file_id,
            owner=ticket.owner,
            by_guest=ticket.by_guest,
            name=ticket.name,
            size=room,
            started_at=now_ms(),
        )
        try:
            await self._write(row)
        except DATABASE_ERRORS as error:
            if is_conflict(error):
                raise UploadRefused(
                    HTTPStatus.CONFLICT, "This upload address has been used. Ask for a new one."
                ) from None
            raise

    async def _store(self, ticket: Ticket, chunks: AsyncIterable[bytes]) -> StoredFile:
        its_row = uploads.c.id == ticket.file_id
        undo: Executable = delete(uploads).where(its_row)
        try:
            # Asked after the claim, so that uploads side by side count each other.
            if await self._quota_left(ticket) < 0:
                raise UploadRefused(HTTPStatus.TOO_MANY_REQUESTS, _QUOTA_SPENT)
            async with (
                asyncio.timeout(_UPLOAD_SECONDS),
                self._spool.holding(ticket.file_id, chunks) as path,
            ):
                kind = await asyncio.to_thread(media_kinds.content_type, path)
                if ticket.by_guest and kind not in media_kinds.IMAGE_TYPES:
                    raise UploadRefused(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, _ONLY_IMAGES)
                size = (await asyncio.to_thread(path.stat)).st_size
                # A store that seems to fail may yet keep the file, so the id stays claimed.
                undo = update(uploads).where(its_row).values(content_type=None, size=0)
                await self.store.keep(ticket.file_id, path)
            still_theirs = update(uploads).where(its_row, uploads.c.owner == ticket.owner)
            if not await self._write(still_theirs.values(content_type=kind, size=size)):
                await self.store.remove(ticket.file_id)
                raise UploadRefused(HTTPStatus.FORBIDDEN, "This account has been erased.")
        except Exception:
            await self._write(undo)
            raise
        return StoredFile(ticket.file_id, ticket.name, kind, size)

    async def _capped(
        self, ticket: Ticket, room: int, chunks: AsyncIterable[bytes]
    ) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in chunks:
            size += len(chunk)
            if size > room:
                raise self._over_limit(ticket, size)
            yield chunk

    def _max_size(self, ticket: Ticket) -> int:
        return self.max_guest_bytes if ticket.by_guest else self.max_bytes

    def _over_limit(self, ticket: Ticket, size: int) -> UploadRefused:
        if size <= (most := self._max_size(ticket)):
            return UploadRefused(HTTPStatus.TOO_MANY_REQUESTS, _QUOTA_SPENT)
        return UploadRefused(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The file is over the limit of {most // MB} MB."
        )

    async def _quota_left(self, ticket: Ticket) -> int:
        own = await self._used_today(uploads.c.owner == ticket.owner)
        if not ticket.by_guest:
            return self._limits.member_day - own
        # Anyone can become a new guest, so they also share one quota.
        shared = await self._used_today(uploads.c.by_guest == ticket.by_guest)
        return min(self._limits.guest_day - own, self._limits.all_guests_day - shared)

    async def _used_today(self, whose: ColumnElement[bool]) -> int:
        query = select(func.sum(_CHARGE)).where(whose, uploads.c.started_at > now_ms() - _DAY_MS)
        return int(await self._database.value(query) or 0)

    async def _write(self, statement: Executable) -> int:
        async with self._database.transaction() as connection:
            return (await connection.execute(statement)).rowcount
