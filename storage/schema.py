"""Brings a database's schema up to date at start.

SQLite is copied, and then migrates in one transaction. MySQL commits each statement, so every
revision passes over what an interrupted run of it has made.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from sqlalchemy import Connection, inspect

import migrations
from storage import new_schema
from storage.cluster.seats import LIVE_NODES
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.errors import OperatorError
from storage.locks import Lock
from storage.node_tables import nodes
from storage.restores import unfinished
from storage.schema_copies import copy_before_migrating

_FOLDER = Path(migrations.__file__).parent
# File names start with their revision, so the usual start need not load Alembic.
REVISIONS = sorted(path.name[:4] for path in _FOLDER.glob("versions/[0-9]*.py"))
VERSION_TABLE = new_schema.versions.name
_PATIENCE_SECONDS = 3
_RETRY_SECONDS = 0.25


async def migrate(database: Database, local_servers: Callable[[], list[str]] = list) -> None:
    """Safe to run from several processes at once. Raises OperatorError.

    `local_servers` names any that hold no lease, and that this process can tell are running.
    """
    deadline = monotonic() + _PATIENCE_SECONDS
    with database_errors(database):
        # One may be just leaving, or be a new one that is about to migrate.
        while running := await _migrate_unless_running(database, local_servers):
            if monotonic() > deadline:
                raise OperatorError(
                    f"This Feida must upgrade {database.label} to schema {REVISIONS[-1]}, but an "
                    f"older one is running on it ({', '.join(running)}). "
                    "Stop every older server, then start this one again."
                )
            await asyncio.sleep(_RETRY_SECONDS)


async def _migrate_unless_running(
    database: Database, local_servers: Callable[[], list[str]]
) -> list[str]:
    async with Lock(database, "schema").held() as holder:
        async with database.engine.connect() as connection:
            found = await connection.run_sync(usable_revision)
            if found == REVISIONS[-1]:
                return []
            if found and (running := await connection.run_sync(live_servers) or local_servers()):
                return running
        if holder:
            # On the lock's connection: MySQL goes on with a statement whose client was killed.
            await holder.run_sync(_bring_up_to_date)
        else:
            if found:
                await copy_before_migrating(database, found)
            async with database.transaction() as connection:
                await connection.run_sync(_bring_up_to_date)
    return []


def _bring_up_to_date(connection: Connection) -> None:
    if inspect(connection).get_table_names():
        upgrade(connection)
    else:
        new_schema.create(connection, REVISIONS[-1])


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


def usable_revision(connection: Connection) -> str | None:
    """Raises OperatorError for a newer one, and for a database that is half restored."""
    if (way_back := unfinished(connection)) is not None:
        raise OperatorError(
            "A restore into this database has not finished. Wait for it, or run it again."
            + (f" What it replaced is in {way_back}." if way_back else "")
        )
    found = revision_of(connection)
    if found is not None and found not in REVISIONS:
        raise OperatorError(
            f"The database has schema {found}, from a newer Feida, and this one knows up to "
            f"{REVISIONS[-1]}. Upgrade Feida, or restore a backup from before the upgrade."
        )
    return found


def live_servers(connection: Connection) -> list[str]:
    if connection.dialect.name == "sqlite" or not inspect(connection).has_table(nodes.name):
        return []
    return list(connection.scalars(LIVE_NODES.with_only_columns(nodes.c.label)))


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)


@contextmanager
def database_errors(database: Database) -> Iterator[None]:
    try:
        yield
    except (*DATABASE_ERRORS, OSError) as error:
        hint = "" if database.is_sqlite else " Check the server and FEIDA_DATABASE_URL."
        raise OperatorError(f"Cannot use {database.label}: {reason_of(error)}.{hint}") from error


def reason_of(error: BaseException) -> str:
    cause = driver_error(error)
    return str(cause.args[-1]) if cause.args else type(cause).__name__
