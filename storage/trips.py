"""Several statements in one trip to the database, past SQLAlchemy.

A trip wakes another process or thread, which costs more than a small statement does.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

from sqlalchemy.ext.asyncio import AsyncConnection

Statement: TypeAlias = tuple[str, Sequence[Any]]
Rows: TypeAlias = Sequence[Sequence[Any]]


class Driver(ABC):
    """What Feida adds to each driver's connection."""

    mark: str
    """Stands for a parameter."""
    held: list[Statement] | None = None
    """While this is a list, writes wait in it for the next trip, whoever makes that."""

    async def write(self, *statements: Statement) -> None:
        if self.held is None:
            await self._run(statements)
        else:
            self.held += statements

    async def read(self, *statements: Statement) -> list[Rows]:
        """The rows of each."""
        held = self.held or []
        if held:
            self.held = []
        return (await self._run([*held, *statements]))[len(held) :]

    @abstractmethod
    async def _run(self, statements: Sequence[Statement]) -> list[Rows]:
        """In order. The first that fails raises the driver's own error, and ends the trip."""

    @abstractmethod
    async def rollback(self) -> None:
        """Harmless outside a transaction."""


def driver_of(connection: AsyncConnection) -> Driver:
    assert connection.sync_connection
    return cast(Driver, connection.sync_connection.connection.driver_connection)
