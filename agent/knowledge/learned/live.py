"""The weights that one bot is served with, as they follow SQL."""

import asyncio

import numpy as np

from agent.knowledge.graph.knowledge_graph import KnowledgeGraph
from agent.knowledge.graph.weights import EdgeWeights
from agent.knowledge.learned.node_rows import NodeRows
from agent.knowledge.learned.sets import WeightSets, live
from agent.knowledge.learned.voted import VotedQuestions
from storage.database import Database

_EDGE = np.dtype([("edge", "<i8"), ("value", "<f2")])


def pack_edges(weights: EdgeWeights) -> bytes:
    rows = np.zeros(len(weights.edges), _EDGE)
    rows["edge"], rows["value"] = weights.edges, weights.values
    return rows.tobytes()


def unpack_edges(body: bytes) -> EdgeWeights:
    rows = np.frombuffer(body, _EDGE)
    return EdgeWeights(rows["edge"].copy(), rows["value"].astype(np.float32))


class LiveWeights:
    def __init__(self, database: Database, bot_id: str, graph: KnowledgeGraph) -> None:
        self.sets = WeightSets(database, bot_id)
        self.rows = NodeRows(database, bot_id)
        self.version = 0
        """Differs whenever the weights do, and is alike in every process. 0 before any."""
        self.voted: VotedQuestions | None = None
        self._graph = graph
        self._edges_version = 0
        self._is_loaded = False
        self._reading = asyncio.Lock()

    async def load(self) -> None:
        """Only the first call reads anything."""
        if not self._is_loaded:
            await self.follow()

    async def follow(self) -> None:
        """Put in force what SQL holds now."""
        async with self._reading:
            if (stamp := await self.sets.stamp()) != self.version:
                await self._read(stamp)
            self._is_loaded = True

    async def _read(self, stamp: int) -> None:
        history = await self.sets.history()
        nodes = await self.rows.read(await self.sets.body(live(history, "votes")))
        voted = await asyncio.to_thread(VotedQuestions, nodes) if len(nodes) else None
        if (edges := live(history, "graph")) and edges.version != self._edges_version:
            self._graph.weights = await asyncio.to_thread(unpack_edges, await self.sets.body(edges))
            self._edges_version = edges.version
        self.voted, self.version = voted, stamp
