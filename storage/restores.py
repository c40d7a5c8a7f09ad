"""What a restore leaves in a database: a mark while it lasts, and a record once it is done."""

from msgspec import Struct
from sqlalchemy import Column, Connection, Integer, MetaData, Table, Text, inspect, select

from storage.team_settings import TeamSetting

# No migration makes it, so that it can stand in a database with any schema, or none.
mark = Table(
    "unfinished_restore",
    MetaData(),
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("way_back", Text, nullable=False),
    mysql_charset="utf8mb4",
)


class Restored(Struct):
    id: str = ""
    """New with each restore. Whatever was derived under another id is void."""
    last_message_id: int = 0
    """Inbox sequences of later messages may have been given out before, for other messages."""


RESTORED = TeamSetting("restored", Restored)


def unfinished(connection: Connection) -> str | None:
    """None unless a restore was cut short. Else the file with what it replaced, if anything."""
    if not inspect(connection).has_table(mark.name):
        return None
    # A mark with no row yet was cut short before anything had changed.
    way_back: str | None = connection.scalar(select(mark.c.way_back))
    return way_back


def set_mark(connection: Connection, way_back: str) -> None:
    mark.create(connection, checkfirst=True)
    connection.execute(mark.insert().values(id=0, way_back=way_back))
