"""Migrations that start together, are killed, or meet an older server."""

import asyncio
import os
import random
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from storage import schema, schema_watch
from storage.cluster.membership import Cluster
from storage.database import Database
from storage.errors import OperatorError
from storage.schema import REVISIONS, migrate, upgrade
from storage.schema_copies import sweep_copies
from storage.schema_watch import SchemaWatch
from tests.storage.test_schema import differences, run


class Killed(Exception):
    pass


async def test_nodes_that_start_together_and_are_killed_make_the_schema_once(mysql):
    url, seeded, made = mysql.new_database(), random.Random(8), []
    cuts = set(seeded.sample(range(1, 100), 6))

    def kill_sometimes(_connection, _cursor, statement, *_):
        if statement.lstrip().startswith(("CREATE", "ALTER", "DROP")):
            made.append(statement)
            if len(made) in cuts:
                raise Killed

    async def start():
        database = Database.mysql(url)
        event.listen(database.engine.sync_engine, "after_cursor_execute", kill_sometimes)
        try:
            await migrate(database)
        finally:
            await database.close()

    ends = await asyncio.gather(*(start() for _ in range(len(cuts) + 2)), return_exceptions=True)
    assert sorted(map(repr, ends)) == ["Killed()"] * len(cuts) + ["None"] * 2
    assert len(made) == len(set(made))
    database = Database.mysql(url)
    assert await differences(database) == []
    await database.close()


async def test_a_migration_is_refused_under_an_older_node(migrated, mysql, monkeypatch):
    monkeypatch.setattr(schema, "_PATIENCE_SECONDS", 0)
    database, older = await migrated.mysql(mysql), Cluster()
    await older.join(database, "tea:8083", "", 10)
    await run(database, f"UPDATE alembic_version SET version_num = '{REVISIONS[-2]}'")
    with pytest.raises(OperatorError, match=r"older one is running on it \(tea:8083\)"):
        await migrate(database)
    await older.leave()
    monkeypatch.undo()
    await migrate(database)
    await database.close()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "now has schema 9999"),
        ("""INSERT INTO team_settings VALUES ('restored', '{"id": "a"}')""", "was restored"),
    ],
)
async def test_a_server_that_wakes_gets_no_connection_to_a_changed_database(
    migrated, tmp_path, monkeypatch, change, reason
):
    def stop(why):
        raise Killed(why)

    database = await migrated.sqlite(tmp_path / "feida.db")
    await SchemaWatch(database, "", stop).start()
    await run(database, change)
    monkeypatch.setattr(schema_watch, "CHECK_SECONDS", 0)
    with pytest.raises(Killed, match=reason):
        await run(database, "DELETE FROM messages")
    await database.close()


async def test_sqlite_is_copied_first_and_the_copies_are_few_and_do_not_last(tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "_PATIENCE_SECONDS", 0)
    database, copies = Database.sqlite(tmp_path / "feida.db"), tmp_path / "copies"
    async with database.transaction() as connection:
        await connection.run_sync(upgrade, "0003")
    await run(database, "INSERT INTO inboxes VALUES ('only in the log', 1)")
    with pytest.raises(OperatorError, match="a server on this folder"):
        await migrate(database, lambda: ["a server on this folder"])
    copies.touch()
    with pytest.raises(OperatorError, match=r"Cannot copy .* Nothing was changed"):
        await migrate(database)
    copies.unlink()
    copies.mkdir()
    for days, name in enumerate(("schema-0002.db", "schema-0001.db", "mine.db"), 1):
        (copies / name).touch()
        make_older(copies / name, days)

    await migrate(database)
    assert sorted(os.listdir(copies)) == ["mine.db", "schema-0002.db", "schema-0003.db"]
    with closing(sqlite3.connect(copies / "schema-0003.db")) as copy:
        held = copy.execute("SELECT version_num, user_id FROM alembic_version, inboxes").fetchall()
    assert held == [("0003", "only in the log")]
    make_older(copies / "schema-0002.db", 13)
    sweep_copies(copies.parent)
    assert sorted(os.listdir(copies)) == ["mine.db", "schema-0003.db"]
    await database.close()


def make_older(file, days):
    os.utime(file, (0, file.stat().st_mtime - days * 86_400))
