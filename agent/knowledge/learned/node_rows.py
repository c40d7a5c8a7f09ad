"""Voted questions in SQL: their words in rows of their own, and their edges in a set's body."""

import asyncio
from base64 import b64decode, b64encode

import numpy as np
from sqlalchemy import delete, exists, select

from agent.knowledge.learned.nodes import EDGES, NODE, WORDS, Nodes
from agent.knowledge.learned.sets import restamp
from storage.bulk import Bulk
from storage.database import Database
from storage.learning_tables import voted_questions as questions
from storage.paging import pages, rows_among
from storage.vote_tables import votes

_MAX_ROWS = 30_000
_IS_IN_LOG = exists().where(votes.c.bot_id == questions.c.bot_id, votes.c.id == questions.c.vote)


def body_of(nodes: Nodes) -> bytes:
    return nodes["edges"].tobytes()


class NodeRows:
    def __init__(self, database: Database, bot_id: str) -> None:
        self._database = database
        self._bot_id = bot_id
        self._is_own = questions.c.bot_id == bot_id
        self._transaction = database.brief_transaction

    async def read(self, body: bytes) -> Nodes:
        """A set's nodes, but for those whose votes have left the log."""
        edges = np.frombuffer(body, EDGES)
        query = select(questions.c.vote, questions.c.body).where(self._is_own, _IS_IN_LOG)
        rows = await rows_among(self._database, query, questions.c.vote, edges["vote"].tolist())

        def join() -> Nodes:
            stored = {vote: b64decode(text) for vote, text in rows}
            kept = edges[np.isin(edges["vote"], list(stored))]
            bodies = [stored[vote] for vote in kept["vote"].tolist()]
            nodes = np.zeros(len(kept), NODE)
            nodes["edges"] = kept
            nodes["words"] = np.frombuffer(b"".join(b[: WORDS.itemsize] for b in bodies), WORDS)
            nodes["vector"] = [each[WORDS.itemsize :] for each in bodies]
            return nodes

        return await asyncio.to_thread(join)

    async def write(self, nodes: Nodes) -> None:
        rows = [
            (self._bot_id, int(edges["vote"]), b64encode(words.tobytes() + vector).decode())
            for words, edges, vector in nodes
        ]
        for page in pages(rows):
            async with self._transaction() as connection:
                await Bulk(connection).insert(questions, page, replace=True)

    async def prune(self) -> None:
        """Erase the words of votes that were withdrawn, changed or erased, from every set."""
        own = select(questions.c.vote).where(self._is_own)
        oldest = own.order_by(questions.c.vote.desc()).offset(_MAX_ROWS).limit(_MAX_ROWS)
        gone = [
            *await self._database.rows(own.where(~_IS_IN_LOG)),
            *await self._database.rows(oldest),
        ]
        for page in pages([vote for (vote,) in gone]):
            async with self._transaction() as connection:
                await connection.execute(
                    delete(questions).where(self._is_own, questions.c.vote.in_(page))
                )
                await restamp(connection, self._bot_id)
