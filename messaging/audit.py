"""The audit log: what admins, keys and commands changed or exported."""

import logging
import re
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from msgspec import Meta, Struct
from sqlalchemy import ColumnElement, Select, and_, delete, func, insert, select

from messaging.clock import now_ms
from storage.access_tables import NOTE_LENGTH, audit_log
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.matching import holds_text
from storage.tables import ID_LENGTH, users

log = logging.getLogger(__name__)

KEPT_ENTRIES = 100_000
_PAGE = 1000
# An address can hold a secret before its host and after its path.
_ADDRESS = re.compile(r"(?<=://)(?:\S*@)?([^?#\s]*)\S*")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WITH_NAMES = audit_log.outerjoin(
    users, and_(audit_log.c.actor_kind == "user", users.c.id == audit_log.c.actor)
)

ActorKind: TypeAlias = Literal["user", "key", "command"]
_Short: TypeAlias = Annotated[str, Meta(max_length=NOTE_LENGTH)]


class Actor(NamedTuple):
    kind: ActorKind
    id: str
    """A user's id, a key's name or a system account. Empty for the server's own key."""


class AuditEntry(Struct, rename="camel"):
    """`actor` is a user's id, a key's name (empty for the server's own) or a system account.
    `action` is the id of an operation, or of a command."""

    id: int
    at: int
    actor_kind: ActorKind
    actor: str
    address: str
    action: str
    bot: str
    target: str
    detail: str
    actor_name: str


class AuditFilter(Struct, forbid_unknown_fields=True):
    action: _Short = ""
    contains: Annotated[_Short, Meta(description="In who, from where, or on what.")] = ""
    since: Annotated[int, Meta(ge=0)] = 0
    until: Annotated[int, Meta(ge=0, description="Entries before this time.")] | None = None


class AuditLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def record(
        self, actor: Actor, address: str, action: str, bot: str, target: str, detail: str
    ) -> None:
        """Never raises for the database: the change is made, and its caller must hear so."""
        row = {
            "at": now_ms(),
            "actor_kind": actor.kind,
            "actor": _fit(actor.id, ID_LENGTH),
            "address": address,
            "action": action,
            "bot": _fit(bot, ID_LENGTH),
            "target": _fit(target, NOTE_LENGTH),
            "detail": _fit(detail, NOTE_LENGTH),
        }
        try:
            async with self._database.transaction() as connection:
                newest = (await connection.execute(insert(audit_log), row)).lastrowid
                if (last_dropped := newest - KEPT_ENTRIES) > 0:
                    await connection.execute(
                        delete(audit_log).where(audit_log.c.id <= last_dropped)
                    )
        except DATABASE_ERRORS as error:
            log.error("The audit log missed %s by %s: %s", action, actor, driver_error(error))

    async def page(self, wanted: AuditFilter, offset: int, limit: int) -> list[AuditEntry]:
        return await self._entries(
            _newest_first(self._database, wanted).offset(offset).limit(limit)
        )

    async def count(self, wanted: AuditFilter) -> int:
        query = select(func.count()).select_from(_WITH_NAMES if wanted.contains else audit_log)
        return int(await self._database.value(query.where(*_conditions(self._database, wanted))))

    async def pages(self, wanted: AuditFilter) -> AsyncIterator[list[AuditEntry]]:
        query = rest = _newest_first(self._database, wanted).limit(_PAGE)
        while entries := await self._entries(rest):
            yield entries
            rest = query.where(audit_log.c.id < entries[-1].id)

    async def actions(self) -> list[str]:
        rows = await self._database.rows(select(audit_log.c.action).distinct())
        return sorted(row.action for row in rows)

    async def _entries(self, query: Select[*tuple[Any, ...]]) -> list[AuditEntry]:
        return [AuditEntry(*row) for row in await self._database.rows(query)]


def _newest_first(database: Database, wanted: AuditFilter) -> Select[*tuple[Any, ...]]:
    name = func.coalesce(users.c.display_name, audit_log.c.actor)
    query = select(audit_log, name).select_from(_WITH_NAMES)
    return query.where(*_conditions(database, wanted)).order_by(audit_log.c.id.desc())


def _conditions(database: Database, wanted: AuditFilter) -> list[ColumnElement[bool]]:
    conditions = [audit_log.c.at >= wanted.since]
    if wanted.until is not None:
        conditions.append(audit_log.c.at < wanted.until)
    if wanted.action:
        conditions.append(audit_log.c.action == wanted.action)
    if wanted.contains:
        texts = (users.c.display_name, *audit_log.c["actor", "address", "bot", "target", "detail"])
        conditions.append(holds_text(database, wanted.contains, *texts))
    return conditions


def _fit(text: str, length: int) -> str:
    text = _UNPRINTABLE.sub("\ufffd", _ADDRESS.sub(r"\1", text))
    return text if len(text) <= length else f"{text[: length - 1]}…"
