"""Webhooks as admins set them."""

import secrets
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.json import Decoder, encode
from sqlalchemy import Row, delete, func, insert, select, update
from yarl import URL

from agent.knowledge.crawling.networks import Networks, may_reach
from messaging.clock import now_ms
from messaging.outbox import Topic
from protocol.errors import Refused, Status
from storage.database import Database
from storage.webhook_tables import webhooks

MAX_HOOKS = 20
SECRET_PREFIX = "whsec_"
_SHORTEST_WITH_A_HINT = 24

Format: TypeAlias = Literal["json", "wecom", "dingtalk", "feishu", "slack"]
Subject: TypeAlias = Literal["message", "hand_off", "rating"]


class Hook(Struct, frozen=True):
    """The field names are also the stored format."""

    id: str
    name: str
    format: Format
    url: str
    secret: str
    events: tuple[Subject, ...]
    language: Literal["en", "zh"]
    is_on: bool
    base_url: str
    """Where the admin reached this server, for links if there is no FEIDA_PUBLIC_URL."""
    old_secret: str = ""
    old_secret_until: int = 0

    def __repr__(self) -> str:
        return f"Hook({self.id})"  # The address may hold a token.

    @property
    def is_group(self) -> bool:
        return self.format != "json"

    @property
    def topics(self) -> tuple[Topic, ...]:
        return ("waiting",) if self.is_group else self.events

    @property
    def shown_url(self) -> str:
        """Enough to tell two apart."""
        url = URL(self.url)
        hint = self.url[-4:] if len(url.raw_path_qs) >= _SHORTEST_WITH_A_HINT else ""
        return f"{url.origin()}/…{hint}"


_decode = Decoder(Hook).decode


def hook_of(row: Row[*tuple[Any, ...]]) -> Hook:
    return _decode(row.settings)


def new_secret() -> str:
    return SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def check_url(text: str, allow_private: Networks) -> str:
    """A host name can lead anywhere later, so each connection is checked too."""
    text, host = text.strip(), None
    with suppress(ValueError):
        url = URL(text)
        if url.scheme in ("http", "https") and url.port and text.isprintable() and " " not in text:
            host = url.host
    if not host:
        raise Refused(Status.INVALID_PARAMETER, "The address must be an http:// or https:// URL.")
    with suppress(ValueError):
        if not may_reach(host, allow_private):
            reason = "That is a private address, which FEIDA_WEBHOOK_PRIVATE_NETWORKS must allow."
            raise Refused(Status.INVALID_PARAMETER, reason)
    return text


class HookStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, hook_id: str) -> Hook:
        for row in await self._database.rows(select(webhooks).filter_by(id=hook_id)):
            return hook_of(row)
        raise _unknown()

    async def add(self, hook: Hook) -> None:
        async with self._database.transaction() as connection:
            count = await connection.scalar(select(func.count(webhooks.c.id)).with_for_update())
            if (count or 0) >= MAX_HOOKS:
                raise Refused(Status.INVALID_PARAMETER, f"There can be {MAX_HOOKS} webhooks.")
            row = (hook.id, now_ms(), encode(hook).decode(), 0, 0)
            await connection.execute(insert(webhooks).values(row))

    async def change(self, hook_id: str, change: Callable[[Hook], Hook]) -> Hook:
        async with self._database.transaction() as connection:
            locked = select(webhooks).filter_by(id=hook_id).with_for_update()
            if (row := (await connection.execute(locked)).first()) is None:
                raise _unknown()
            hook = change(before := hook_of(row))
            await connection.execute(
                update(webhooks)
                .filter_by(id=hook_id)
                .values(
                    settings=encode(hook).decode(),
                    rests_until=row.rests_until if hook.url == before.url else 0,
                )
            )
        return hook

    async def remove(self, hook_id: str) -> None:
        """Its deliveries go with the next trim."""
        async with self._database.transaction() as connection:
            if not (await connection.execute(delete(webhooks).filter_by(id=hook_id))).rowcount:
                raise _unknown()


def _unknown() -> Refused:
    return Refused(Status.NOT_FOUND, "There is no such webhook.")
