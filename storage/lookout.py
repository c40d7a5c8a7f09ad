"""One small query that tells every polling job whether it has anything to do.

Other processes leave word only in SQL. On SQLite the query runs only after a commit.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import cycle
from operator import add
from time import monotonic
from typing import Any, TypeAlias

from sqlalchemy import Select, String, cast, exc, func, literal_column, or_, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Database
from storage.trips import driver_of

LOOK_SECONDS = 0.25
# Then every job runs, for what no look can see: a change undone at once, and time passing.
RENEW_SECONDS = 60
_REPLY_SECONDS = 5

Query: TypeAlias = Select[*tuple[Any, ...]]
_SPACE = literal_column("' '", String)
_NULL = literal_column("NULL", String)


class Watch:
    """The rows that a job waits for. They are only a hint, and the job reads SQL for itself."""

    def __init__(
        self,
        *,
        on_change: Query | None = None,
        while_any: Sequence[Query] = (),
        is_urgent: bool = False,
    ) -> None:
        """`on_change` should select few rows. Only one that is not urgent may bind the time."""
        self.is_urgent = is_urgent
        """MySQL is asked about it at every look, and about the others once a second."""
        self._on_change, self._while_any = on_change, while_any
        self._seen: set[str | None] | None = set()
        self._is_due = asyncio.Event()
        self._is_due.set()

    def wake(self) -> None:
        self._is_due.set()

    def forget(self) -> None:
        """Call when the job has acted on other rows, which may return to those last seen."""
        self._seen = None

    def take(self) -> bool:
        """Whether the job is due. It then is not, until a later look."""
        is_due = self._is_due.is_set()
        self._is_due.clear()
        return is_due

    async def wait(self) -> None:
        await self._is_due.wait()
        self._is_due.clear()

    def selects(self, number: int) -> Iterator[Query]:
        """Of that number and a text, which is NULL for `while_any`."""
        label = literal_column(str(number), String)
        if (query := self._on_change) is not None:
            words = (
                func.coalesce(cast(c, String), _SPACE) + _SPACE for c in query.selected_columns
            )
            yield query.with_only_columns(label, reduce(add, words), maintain_column_froms=True)
        if self._while_any:
            yield select(label, _NULL).where(or_(*(query.exists() for query in self._while_any)))

    def show(self, rows: set[str | None]) -> None:
        if None in rows or rows != self._seen:
            self.wake()
        self._seen = rows


class _Round:
    def __init__(self, watches: list[Watch]) -> None:
        self.watches = watches
        self.query = union_all(*(q for n, watch in enumerate(watches) for q in watch.selects(n)))
        self.sql = ""


class Lookout:
    def __init__(self, database: Database, watches: Iterable[Watch]) -> None:
        self._database = database
        self._all = _Round(list(watches))
        urgent = _Round([watch for watch in self._all.watches if watch.is_urgent])
        self._rounds = cycle([self._all] if database.is_sqlite else [self._all, *[urgent] * 3])
        self._found: dict[int, set[str | None]] = {}
        self._mark: int | None = None
        self._renew_at = 0.0
        self._own_database = Database(database.engine.url)
        self._connection: AsyncConnection | None = None

    async def look(self) -> None:
        """A server repeats this every LOOK_SECONDS. Call `close` afterwards."""
        if monotonic() >= self._renew_at:
            self._renew_at, self._mark = monotonic() + RENEW_SECONDS, None
            self._all.sql = ""
            self._wake_all()
        asked, mark = next(self._rounds), self._database.commit_mark()
        if mark is None or mark != self._mark:
            found = defaultdict(set)
            for number, text in await self._read(asked):
                found[number].add(text)
            self._found, self._mark = found, mark
        for number, watch in enumerate(asked.watches):
            watch.show(self._found[number])

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.invalidate()
            await connection.close()

    async def _read(self, asked: _Round) -> Sequence[Any]:
        if self._database.is_sqlite:
            return await self._database.rows(asked.query)
        # The pool, its ping and SQLAlchemy would cost five times what the query does.
        asked.sql = asked.sql or str(
            asked.query.compile(self._database.engine, compile_kwargs={"literal_binds": True})
        )
        try:
            async with asyncio.timeout(_REPLY_SECONDS):
                self._connection = self._connection or await self._own_database.engine.connect()
                (rows,) = await driver_of(self._connection).read((asked.sql, ()))
                return rows
        except Exception as error:
            self._wake_all()
            await self.close()
            if isinstance(error, TimeoutError):
                raise exc.TimeoutError("the database did not answer") from None
            raise

    def _wake_all(self) -> None:
        for watch in self._all.watches:
            watch.wake()
