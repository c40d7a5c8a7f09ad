"""Databases with the current schema. A migration is slow, so each is a copy of the first."""

import shutil

import pytest

from storage.database import Database
from storage.schema import migrate

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
"""For a test whose subject is not SQL, and whose queries other tests run on both databases."""


class NewDatabase:
    def __init__(self, mysql):
        self.mysql = mysql

    def __call__(self):
        return {"FEIDA_DATABASE_URL": self.mysql.new_database()} if self.mysql else {}


class Migrated:
    def __init__(self, folder):
        self._file = folder / "feida.db"
        self._url = None

    async def sqlite(self, path):
        """Opens `path`, which is made if it is not there."""
        if not self._file.exists():
            await _migrate(Database.sqlite(self._file))
        if not path.exists():
            shutil.copy(self._file, path)
        return Database.sqlite(path)

    async def mysql(self, server):
        if self._url is None:
            await _migrate(Database.mysql(url := server.new_database()))
            self._url = url
        return Database.mysql(server.copy_of(self._url))


async def _migrate(database):
    await migrate(database)
    await database.close()
