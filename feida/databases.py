"""Opens the database that the settings name. A command that needs no more loads no agent."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent.bots.store import BotStore
from feida.console import note
from feida.data_folder import DataFolder
from feida.settings import Settings
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.errors import OperatorError
from storage.restores import RESTORED
from storage.schema import migrate


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    """Migrated, and with the bots' ids taken before anyone else can have them."""
    database = database_of(settings, folder := DataFolder(settings.data))
    try:
        await migrate(database, folder.other_servers)
        await asyncio.to_thread(folder.follow_restore, (await RESTORED.read(database)).id)
        await BotStore(database).register_built_in()
        yield database
    finally:
        await database.close()


@asynccontextmanager
async def open_for_command(settings: Settings) -> AsyncIterator[Database]:
    """A failure ends in one line. Not for a server, whose log must not quote the driver."""
    async with open_database(settings) as database:
        try:
            yield database
        except DATABASE_ERRORS as error:
            raise OperatorError(f"{database.label} failed: {driver_error(error)}") from error


def note_if_new(settings: Settings) -> None:
    """For a command that is most likely meant for a server which has run before."""
    folder = DataFolder(settings.data)
    if settings.database_url is None and not folder.database.exists():
        note(f"Starting a new database in {folder.path}. For another server's, give its --data.")


def database_of(settings: Settings, folder: DataFolder) -> Database:
    if settings.database_url is None:
        return Database.sqlite(folder.database)
    file = settings.database_password_file
    password = file.read_text().strip() if file else None
    return Database.mysql(settings.database_url.get_secret_value(), password)
