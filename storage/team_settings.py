"""Settings that admins change while the server runs. Each is one struct, stored as JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
from sqlalchemy import Select, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.bulk import Bulk
from storage.database import Database
from storage.team_tables import team_settings

_S = TypeVar("_S", bound=msgspec.Struct)


@dataclass(frozen=True)
class TeamSetting(Generic[_S]):
    name: str
    shape: type[_S]
    """Every field needs a default, which holds until the setting is written."""

    @property
    def query(self) -> Select[str]:
        return select(team_settings.c.value).filter_by(name=self.name)

    async def read(self, database: Database) -> _S:
        async with database.engine.connect() as connection:
            return await self.read_on(connection)

    async def read_on(self, connection: AsyncConnection) -> _S:
        stored = await connection.scalar(self.query)
        return msgspec.json.decode(stored or "{}", type=self.shape)

    async def write(self, database: Database, value: _S) -> None:
        row = (self.name, msgspec.json.encode(value).decode())
        async with database.transaction() as connection:
            await Bulk(connection).insert(team_settings, [row], replace=True)

    async def change(self, database: Database, changed: Callable[[_S], _S]) -> _S:
        """Under a lock, so that of two changes at once the second sees the first."""
        async with database.transaction() as connection:
            await Bulk(connection).merge(team_settings, [(self.name, "")])
            value = changed(await self.read_on(connection))
            text = msgspec.json.encode(value).decode()
            await connection.execute(
                update(team_settings).filter_by(name=self.name).values(value=text)
            )
        return value

    async def clear(self, database: Database) -> None:
        async with database.transaction() as connection:
            await connection.execute(delete(team_settings).filter_by(name=self.name))
