"""Bots as SQL holds them. The commands and the HTTP API both change them here.

A bot is a row in `bots` and a user with the same id. Removal deletes the row and keeps the user,
so that old chats keep their names and the id can never stand for another bot.
"""

import asyncio
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.bots import BUILT_IN, Bot
from agent.bots.profile import Change, Profile, View, apply, default_bot, resolve, view_of
from messaging.clock import now_ms
from messaging.fields import cut_to_fit
from messaging.users import Role, create_user
from protocol.errors import Refused, Status
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.tables import bots, users

MAX_BOTS = 200
# An id names folders, on file systems that may ignore case.
_ID = re.compile(r"(?!guest-)[a-z0-9][a-z0-9_-]{0,31}")
VERSIONS = select(bots.c.id, bots.c.knowledge_version, bots.c.profile_version)


class Versions(NamedTuple):
    knowledge: int
    profile: int | None


class BotStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def register_built_in(self) -> None:
        for bot_id in sorted(BUILT_IN.keys() - await self.versions()):
            try:
                await self._insert(bot_id, {})
            except DATABASE_ERRORS as error:
                # Another process may have started at the same moment.
                if not is_conflict(error):
                    raise

    async def versions(self) -> dict[str, Versions]:
        """Of every bot, the built-in ones first, in one small query."""
        rows = sorted(await self._database.rows(VERSIONS), key=lambda row: _place(row.id))
        return {bot_id: Versions(knowledge, profile) for bot_id, knowledge, profile in rows}

    async def profile(self, bot_id: str) -> Profile | None:
        rows = await self._database.rows(select(bots.c.profile).where(bots.c.id == bot_id))
        return _decode(rows[0].profile) if rows and _ID.fullmatch(bot_id) else None

    async def view(self, bot_id: str) -> View:
        if (profile := await self.profile(bot_id)) is None:
            raise no_such_bot(await self.versions())
        return view_of(bot_id, profile)

    async def views(self) -> list[View]:
        """Without their sensitive words."""
        return [
            view_of(bot_id, profile, with_words=False)
            for bot_id in await self.versions()
            if (profile := await self.profile(bot_id)) is not None
        ]

    async def removed(self) -> Sequence[str]:
        query = select(users.c.id).where(users.c.role == Role.BOT.value, users.c.is_disabled)
        return [row.id for row in await self._database.rows(query)]

    async def add(self, bot_id: str, change: Change) -> View:
        if not _ID.fullmatch(bot_id):
            raise Refused(
                Status.INVALID_PARAMETER,
                "A bot's id is 1 to 32 of a-z, 0-9, - and _. It starts with a letter or digit, "
                'and not with "guest-". Its name can be anything.',
            )
        profile = await asyncio.to_thread(apply, {}, change)
        try:
            await self._insert(bot_id, profile)
        except DATABASE_ERRORS as error:
            if not is_conflict(error):
                raise
            raise Refused(Status.INVALID_PARAMETER, await self._why_taken(bot_id)) from error
        return view_of(bot_id, profile)

    async def change(self, bot_id: str, change: Change) -> View:
        is_it = bots.c.id == bot_id
        known = await self._known(bot_id)
        async with self._database.transaction() as connection:
            found = await connection.execute(select(bots).where(is_it).with_for_update())
            if (row := found.first()) is None:
                raise no_such_bot(known)
            profile = await asyncio.to_thread(apply, _decode(row.profile), change)
            await connection.execute(
                update(bots)
                .where(is_it)
                .values(profile=_encode(profile), profile_version=(row.profile_version or 0) + 1)
            )
            name = _display_name(resolve(default_bot(bot_id), profile))
            await connection.execute(
                update(users)
                .where(users.c.id == bot_id, users.c.display_name != name)
                .values(display_name=name, updated_at=now_ms())
            )
        return view_of(bot_id, profile)

    async def check_removable(self, bot_id: str) -> None:
        await self._known(bot_id)
        if bot_id in BUILT_IN:
            reason = f"{bot_id} is built in. It can be unpublished, but not removed."
            raise Refused(Status.INVALID_PARAMETER, reason)

    async def remove(self, bot_id: str) -> None:
        """From here on nothing can add to its knowledge. What it had is still to be erased."""
        await self.check_removable(bot_id)
        async with self._database.transaction() as connection:
            await connection.execute(delete(bots).where(bots.c.id == bot_id))
            await connection.execute(
                update(users).where(users.c.id == bot_id).values(is_disabled=True)
            )

    async def _known(self, bot_id: str) -> list[str]:
        """The other bots. Compared here, since MySQL would take "shop " for "shop"."""
        if bot_id not in (known := await self.versions()):
            raise no_such_bot(known)
        return [other for other in known if other != bot_id]

    async def _insert(self, bot_id: str, profile: Profile) -> None:
        name = _display_name(resolve(default_bot(bot_id), profile))
        async with self._database.transaction() as connection:
            await _check_room(connection)
            await create_user(connection, bot_id, Role.BOT, name)
            await connection.execute(
                insert(bots).values(
                    id=bot_id, knowledge_version=0, profile=_encode(profile), profile_version=0
                )
            )

    async def _why_taken(self, bot_id: str) -> str:
        if bot_id in await self.versions():
            return f"There is a bot {bot_id} already."
        if bot_id in await self.removed():
            return f"{bot_id} was a bot that people's old chats still name. Choose another id."
        return "That id belongs to a user."


def no_such_bot(known: Iterable[str]) -> Refused:
    listed = f" The bots are: {ids}." if (ids := ", ".join(known)) else ""
    return Refused(Status.NOT_FOUND, f"There is no such bot.{listed}")


async def _check_room(connection: AsyncConnection) -> None:
    if (await connection.scalar(select(func.count()).select_from(bots)) or 0) >= MAX_BOTS:
        raise Refused(Status.INVALID_PARAMETER, f"A server has at most {MAX_BOTS} bots.")


def _display_name(bot: Bot) -> str:
    """FshareIM's clients show one name to everybody."""
    if bot.language:
        return bot.name.say(bot.language)
    both = " ".join(dict.fromkeys(bot.name))
    return both if cut_to_fit(both) == both else bot.name.en


def _place(bot_id: str) -> tuple[bool, str]:
    return bot_id not in BUILT_IN, bot_id


def _decode(stored: str | None) -> Profile:
    return msgspec.json.decode(stored or "{}", type=Profile)


def _encode(profile: Profile) -> str:
    return msgspec.json.encode(profile).decode()
