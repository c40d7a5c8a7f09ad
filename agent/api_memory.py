"""Memory for questions asked over HTTP, kept apart from chat."""

import hashlib
import logging
from typing import Any

from sqlalchemy import Select, delete, insert, select

from agent.answers import MEMORY_ROUNDS
from messaging.turns import Round
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.tables import api_rounds

log = logging.getLogger(__name__)


class ApiMemory:
    """The last rounds between one caller and one bot. With no caller it keeps nothing."""

    def __init__(self, database: Database, bot_id: str, caller: str | None) -> None:
        self._database = database
        self._bot_id = bot_id
        self.key = hashlib.sha256(caller.encode()).hexdigest() if caller else ""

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
        async with self._database.transaction() as connection:
            await connection.execute(
                insert(api_rounds),
                {"bot_id": self._bot_id, "caller": self.key, **latest._asdict()},
            )
            older = await connection.execute(self._newest_first.offset(MEMORY_ROUNDS))
            if old_ids := [row.id for row in older]:
                await connection.execute(delete(api_rounds).where(api_rounds.c.id.in_(old_ids)))
