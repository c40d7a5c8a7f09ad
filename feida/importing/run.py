"""An import from start to end: check everything, then write it in one transaction."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import inspect

from feida.data_folder import DataFolder
from feida.databases import database_of, open_database
from feida.importing.groups import Groups
from feida.importing.history import History
from feida.importing.inboxes import fill_inboxes
from feida.importing.people import People
from feida.importing.report import Report
from feida.importing.source import Source
from feida.settings import Settings
from storage.cluster.membership import Cluster
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.errors import OperatorError
from storage.tables import messages


async def import_folder(
    settings: Settings, folder: Path, *, dry_run: bool, skip_invalid: bool
) -> Report:
    report = Report()
    source = Source(folder, report)
    try:
        async with _held_database(settings, dry_run=dry_run) as database:
            # With no name, it is a temporary file that goes even if the process is killed.
            with closing(sqlite3.connect("")) as scratch:
                people = People(report)
                groups = Groups(report, people)
                history = History(report, people, groups, scratch)
                for part in (people, groups, history):
                    await part.check(source, database)
                if dry_run or (report.problem_count and not skip_invalid):
                    return report
                async with database.transaction() as connection:
                    for part in (people, groups, history):
                        await part.write(connection)
                    if report.messages.new:
                        await fill_inboxes(connection, people.places, history)
    except DATABASE_ERRORS as error:
        raise OperatorError(
            f"The import stopped, and can be run again: {driver_error(error)}."
        ) from error
    report.imported = True
    return report


@asynccontextmanager
async def _held_database(settings: Settings, *, dry_run: bool) -> AsyncIterator[Database]:
    """A dry run creates and migrates nothing. Where there are no tables, it gets a stand-in."""
    async with AsyncExitStack() as stack:
        spare = Path(stack.enter_context(TemporaryDirectory())) if dry_run else None
        is_new = not settings.data.expanduser().exists()
        folder = DataFolder(spare if spare and is_new else settings.data)
        try:
            stack.enter_context(folder.held_by_server())
        except OperatorError:
            raise OperatorError(
                f"A Feida server or another import is using {folder.path}. Stop it first."
            ) from None
        if spare:
            database = database_of(settings, folder)
            stack.push_async_callback(database.close)
            if (not database.is_sqlite or folder.database.exists()) and await _has_tables(database):
                yield database
                return
            settings = settings.model_copy(update={"data": spare, "database_url": None})
        database = await stack.enter_async_context(open_database(settings))
        # As a node with no Redis, it cannot run beside any other, whatever their folders.
        stack.push_async_callback((alone := Cluster()).leave)
        try:
            await alone.join(database, "feida import", "", settings.lease_seconds)
        except OperatorError:
            raise OperatorError(
                f"A Feida server or another import is using {database.label}. Stop it first."
            ) from None
        yield database


async def _has_tables(database: Database) -> bool:
    async with database.engine.connect() as connection:
        return await connection.run_sync(lambda plain: inspect(plain).has_table(messages.name))
