"""Brings a database's schema up to date at start."""

from pathlib import Path

from sqlalchemy import Connection, inspect

import migrations
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.errors import OperatorError

_FOLDER = Path(migrations.__file__).parent
_LOCK = "CONCAT('feida-', LEFT(DATABASE(), 58))"


async def migrate(database: Database) -> None:
    """Safe to run from several processes at once. Raises OperatorError."""
    try:
        async with database.engine.connect() as connection:
            if await connection.run_sync(_is_current):
                return
        async with database.transaction() as connection:
            await connection.run_sync(_upgrade)
    except (*DATABASE_ERRORS, OSError) as error:
        cause = driver_error(error)
        reason = cause.args[-1] if cause.args else type(cause).__name__
        hint = "" if database.is_sqlite else " Check the server and FEIDA_DATABASE_URL."
        raise OperatorError(f"Cannot use {database.label}: {reason}.{hint}") from error


def _is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    found = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    # File names start with their revision, so the usual start need not load Alembic.
    known = sorted(path.name[:4] for path in _FOLDER.glob("versions/[0-9]*.py"))
    if found is not None and found not in known:
        raise OperatorError(f"The database has schema {found}, from a newer Feida. Upgrade Feida.")
    return found == known[-1]


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    # MySQL commits each DDL statement, so the transaction alone keeps nobody out.
    needs_lock = connection.dialect.name == "mysql"
    if needs_lock and not connection.exec_driver_sql(f"SELECT GET_LOCK({_LOCK}, 600)").scalar():
        raise OperatorError("Another Feida has been migrating the database for ten minutes.")
    command.upgrade(config, "head")
    if needs_lock:
        connection.exec_driver_sql(f"DO RELEASE_LOCK({_LOCK})")
