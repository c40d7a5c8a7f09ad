"""What became of questions: on a client's wire, and in the server's database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import select

from agent.learning.votes import VoteLog
from storage.database import Database
from storage.tables import turns
from tests.support.server import Server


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


@asynccontextmanager
async def database_of(server: Server) -> AsyncIterator[Database]:
    url = server.settings.get("FEIDA_DATABASE_URL")
    database = Database.mysql(url) if url else Database.sqlite(server.data / "feida.db")
    try:
        yield database
    finally:
        await database.close()


async def stored_turns(server, *ids):
    async with database_of(server) as database:
        return await database.rows(select(turns).where(turns.c.id.in_(ids)).order_by(turns.c.id))


async def lessons(server, voter_id, bot="assistant"):
    """What the learner reads of one voter: the kind, the questions and the documents of each."""
    async with database_of(server) as database:
        own = [v for v in await VoteLog(database).newest(bot, 1000) if v.voter.id == voter_id]
    return [
        (v.kind, [*v.lesson.earlier, v.lesson.question], [s.document_id for s in v.lesson.shown])
        for v in own
    ]
