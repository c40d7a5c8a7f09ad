"""Memory for questions asked over HTTP, kept apart from chat."""

import hashlib
import logging
from typing import Any

from sqlalchemy import Select, delete, insert, select

from agent.answers import MEMORY_ROUNDS
from agent.learning.votes_http import Caller
from agent.privacy.fence import is_erased_since
from messaging.turns import Round
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.tables import api_rounds

log = logging.getLogger(__name__)


def memory_key(caller: Caller) -> str:
    name = f"{caller.owner.id} {caller.userid}"
    return hashlib.sha256(name.encode()).hexdigest() if caller.userid else ""


class ApiMemory:
    """The last rounds between one caller and one bot. With no `userid` it keeps nothing."""

    def __init__(self, database: Database, bot_id: str, caller: Caller) -> None:
        self._database = database
        self._bot_id = bot_id
        self._caller = caller
        self.key = memory_key(caller)

    @property
    def _newest_first(self) -> Select[*tuple[Any, ...]]:
        return (
            select(api_rounds)
            .where(api_rounds.c.bot_id == self._bot_id, api_rounds.c.caller == self.key)
            .order_by(api_rounds.c.id.desc())
        )

    async def recall(self) -> list[Round]:
        if not self.key:
            return []
        rows = await self._database.rows(self._newest_first.limit(MEMORY_ROUNDS))
        return [Round(row.question, row.answer) for row in reversed(rows)]

    async def remember(self, latest: Round) -> None:
        if not self.key:
            return
        try:
            await self._append(latest)
        except DATABASE_ERRORS as error:
            # The caller already has the answer, and should keep it.
            log.error("A round could not be remembered: %s", driver_error(error))

    async def _append(self, latest: Round) -> None:
        person, asked_at = self._caller.person, self._caller.asked_at
        row = {"bot_id": self._bot_id, "caller": self.key, "person": person, "asked_at": asked_at}
        async with self._database.transaction() as connection:
            if await is_erased_since(connection, person, asked_at):
                return
            await connection.execute(insert(api_rounds), row | latest._asdict())
            older = await connection.execute(self._newest_first.offset(MEMORY_ROUNDS))
            if old_ids := [row.id for row in older]:
                await connection.execute(delete(api_rounds).where(api_rounds.c.id.in_(old_ids)))
