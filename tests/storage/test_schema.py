"""The migrations against the tables that the code uses."""

import re

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from storage.database import Database
from storage.errors import OperatorError
from storage.new_schema import every_table
from storage.schema import migrate, upgrade
from storage.tables import metadata

every_table()
# MySQL spells these out only once it has altered a table.
DEFAULTS = re.compile(r"CHARACTER SET utf8mb4 (?=COLLATE)|/\*!\d+ TABLESPACE `innodb_system` \*/ ")


async def run(database, *statements):
    async with database.engine.connect() as connection:
        for statement in statements:
            await connection.exec_driver_sql(statement)


async def differences(database):
    async with database.engine.connect() as connection:
        return await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )


def described(connection):
    """Every table's rows, and its definition with the indexes in any order."""
    run, tables = connection.exec_driver_sql, {}
    for name in inspect(connection).get_table_names():
        if connection.dialect.name == "sqlite":
            made = run("SELECT sql FROM sqlite_master WHERE tbl_name = ?", (name,)).scalars().all()
            indexes = sorted(filter(None, made[1:]))
            lines = [*run(f"PRAGMA table_xinfo('{name}')"), *run(f"PRAGMA table_list('{name}')")]
        else:
            shown = run(f"SHOW CREATE TABLE `{name}`").one()[1]
            made = re.split(r",?\n", DEFAULTS.sub("", shown))
            indexes = sorted(line for line in made if "KEY" in line)
            lines = [line for line in made if "KEY" not in line]
        tables[name] = lines, indexes, run(f"SELECT * FROM `{name}`").all()
    return tables


async def test_a_new_database_is_just_what_the_migrations_make(database, new_database, tmp_path):
    url = new_database().get("FEIDA_DATABASE_URL")
    migrated = Database.mysql(url) if url else Database.sqlite(tmp_path / "migrated.db")
    async with migrated.engine.connect() as old, database.engine.connect() as new:
        await old.run_sync(upgrade)
        assert await new.run_sync(described) == await old.run_sync(described)
    assert await differences(migrated) == []
    await migrated.close()


async def test_a_migration_that_was_cut_short_is_finished(database):
    await run(database, "DELETE FROM alembic_version", "DROP TABLE uploads", "DROP TABLE turns")
    assert await differences(database) != []
    await migrate(database)
    assert await differences(database) == []


async def test_a_newer_schema_is_refused(database):
    await run(database, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(OperatorError, match="newer Feida"):
        await migrate(database)
