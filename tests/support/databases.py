"""Databases with the current schema. A migration is slow, so each is a copy of the first."""

import shutil
from pathlib import Path

import pytest

from storage.database import Database
from storage.schema import migrate
from tests.support.server import Server

SHOP = Path(__file__).with_name("shop")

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


class Prepared:
    """Gives a new server a copy of what a first command leaves, on either kind of database."""

    def __init__(self, folder):
        self.mysql = None
        self._folder = folder
        self._made = {}

    def fill(self, server, sources):
        url = server.settings.get("FEIDA_DATABASE_URL")
        if url and not (self.mysql and self.mysql.is_empty(url)):
            return False
        has_shop = sources == (SHOP,)
        first = self._first("mysql" if url else "sqlite", has_shop)
        shutil.copytree(first.data, server.data)
        if url:
            self.mysql.copy_of(first.settings["FEIDA_DATABASE_URL"], into=url)
        return has_shop

    def _first(self, kind, has_shop):
        name = f"{kind}-shop" if has_shop else kind
        if name not in self._made:
            settings = NewDatabase(self.mysql if kind == "mysql" else None)()
            first = Server(self._folder / name, settings)
            if has_shop:
                done = first.prepare().run("ingest", SHOP)
            else:
                done = first.run("knowledge", "status", "--bot", "guide")
            assert done.returncode == 0, done.stderr
            self._made[name] = first
        return self._made[name]


async def _migrate(database):
    await migrate(database)
    await database.close()
