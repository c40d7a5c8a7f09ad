"""Makes the current schema in an empty database, in a fraction of the time that migrating takes.

The tests compare it with the migrated one. If this is cut short, the migrations finish it.
"""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import Column, Connection, Index, MetaData, PrimaryKeyConstraint, String, Table
from sqlalchemy.schema import CreateTable

import storage
from storage.report_tables import report_marks
from storage.tables import metadata

# As Alembic makes it.
versions = Table(
    "alembic_version",
    MetaData(),
    Column("version_num", String(32), nullable=False),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)
# Whatever the server's defaults, all of Unicode fits and ids keep their case.
_MYSQL_OPTIONS = "ENGINE=InnoDB CHARSET=utf8mb4 COLLATE utf8mb4_bin"


def every_table() -> list[Table]:
    for module in iter_modules(storage.__path__, "storage."):
        if module.name.endswith("_tables"):
            import_module(module.name)  # Its tables join the metadata.
    return list(metadata.tables.values())


def create(connection: Connection, revision: str) -> None:
    versions.create(connection)
    for table in every_table():
        if connection.dialect.name == "sqlite":
            connection.execute(CreateTable(table))
            for index in _indexes(table):
                index.create(connection)
            continue
        # Each statement waits for the disk, so the indexes go inside their table's.
        head = str(CreateTable(table).compile(connection)).rpartition(")")[0]
        quote = connection.dialect.identifier_preparer.quote
        keys = "".join(
            f", {'UNIQUE ' if index.unique else ''}KEY {index.name}"
            f" ({', '.join(quote(column.name) for column in index.columns)})"
            for index in _indexes(table)
        )
        connection.exec_driver_sql(f"{head}{keys}) {_MYSQL_OPTIONS}")
    connection.execute(report_marks.insert().values(id=0, revision=0, marks="{}"))
    connection.execute(versions.insert().values(version_num=revision))


def _indexes(table: Table) -> list[Index]:
    """In a fixed order, by which a query planner breaks ties."""
    return sorted(table.indexes, key=lambda index: str(index.name))
