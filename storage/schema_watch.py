"""Notices that a running server's database is being restored, or was migrated or replaced.

The check sits where connections are handed out, so that a server which was frozen meanwhile runs
it before anything else.
"""

from collections.abc import Callable
from math import inf
from time import monotonic
from typing import Any, NoReturn

import msgspec
from sqlalchemy import event, literal_column, select, table

from storage.database import Database
from storage.locks import Lock
from storage.lookout import Query, Watch
from storage.restores import RESTORED, Restored, mark
from storage.schema import REVISIONS, VERSION_TABLE

CHECK_SECONDS = 0.5
_MARK = (
    "SELECT 1 FROM information_schema.tables"
    f" WHERE table_schema = DATABASE() AND table_name = '{mark.name}'"
)
_STATE = (
    f"SELECT version_num, (SELECT value FROM team_settings WHERE name = '{RESTORED.name}')"
    f" FROM {VERSION_TABLE}"
)


class SchemaWatch:
    def __init__(
        self, database: Database, restore_id: str, on_change: Callable[[str], NoReturn]
    ) -> None:
        self._database = database
        self._pause = Lock(database, "pause")
        self._restore_id = restore_id
        self._on_change = on_change
        self._checked_at = -inf
        state: Query = select(literal_column("version_num"), RESTORED.query.scalar_subquery())
        if not database.is_sqlite:
            state = state.add_columns(literal_column(self._pause.holder))
        self.watch = Watch(on_change=state.select_from(table(VERSION_TABLE)))
        event.listen(database.engine.sync_engine, "checkout", self._check_if_due)

    async def start(self) -> None:
        """Call with the node's lease held: a migration then either came first or is refused."""
        async with Lock(self._database, "schema").held():
            await self._check_now()

    async def check(self) -> None:
        """For a server that has nothing else to ask of its database."""
        if self.watch.take() or (self._database.is_sqlite and self._pause.is_held(None)):
            await self._check_now()

    async def _check_now(self) -> None:
        self._checked_at = -inf
        async with self._database.engine.connect():
            pass

    def _check_if_due(self, connection: Any, _record: object, _proxy: object) -> None:
        if (now := monotonic()) - self._checked_at > CHECK_SECONDS:
            if change := self._change(connection.cursor()):
                self._on_change(change)
            self._checked_at = now

    def _change(self, cursor: Any) -> str:
        if self._pause.is_held(cursor):
            return "A backup is being restored"
        if not self._database.is_sqlite:
            cursor.execute(_MARK)
            if cursor.fetchall() and cursor.execute(f"SELECT 1 FROM {mark.name}"):
                return "A restore was cut short"
        cursor.execute(_STATE)
        for revision, restored in cursor.fetchall():
            if revision != REVISIONS[-1]:
                return f"The database now has schema {revision}"
            if msgspec.json.decode(restored or "{}", type=Restored).id != self._restore_id:
                return "A backup was restored"
        return ""
