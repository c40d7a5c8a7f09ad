"""The migrations against the tables that the code uses."""

from importlib import import_module
from pkgutil import iter_modules

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import storage
from storage.errors import OperatorError
from storage.schema import migrate
from storage.tables import metadata

for module in iter_modules(storage.__path__, "storage."):
    if module.name.endswith("_tables"):
        import_module(module.name)  # Its tables join the metadata.


async def run(database, *statements):
    async with database.engine.connect() as connection:
        for statement in statements:
            await connection.exec_driver_sql(statement)


async def differences(database):
    async with database.engine.connect() as connection:
        return await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )


async def test_the_migrations_make_exactly_the_tables_in_use(database):
    assert await differences(database) == []


async def test_a_migration_that_was_cut_short_is_finished(database):
    await run(database, "DELETE FROM alembic_version", "DROP TABLE uploads", "DROP TABLE turns")
    assert await differences(database) != []
    await migrate(database)
    assert await differences(database) == []


async def test_a_newer_schema_is_refused(database):
    await run(database, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(OperatorError, match="newer Feida"):
        await migrate(database)
