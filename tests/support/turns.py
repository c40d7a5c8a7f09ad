"""What became of questions: on a client's wire, and in the server's database."""

from sqlalchemy import select

from storage.database import Database
from storage.tables import turns


def story(client):
    """The client's streams and others' stored texts, in wire order."""
    told = []
    for kind, value in client.events:
        if kind == "SAI":
            assert set(value) - {"g"} == {"i", "d", "f", "t"} and not (value["f"] and value["d"])
            told.append("done" if value["f"] else value["d"] or "start")
        elif kind == "message" and value.sender != client.user_id and value.type == 1:
            told.append(("stored", value.text))
    return told


async def stored_turns(server, *ids):
    url = server.settings.get("FEIDA_DATABASE_URL")
    database = Database.mysql(url) if url else Database.sqlite(server.data / "feida.db")
    try:
        return await database.rows(select(turns).where(turns.c.id.in_(ids)).order_by(turns.c.id))
    finally:
        await database.close()
