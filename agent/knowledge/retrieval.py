"""A new search's own work, off the event loop: keywords, meaning, the votes, then the walk."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from agent.knowledge.cache.searches import Asked
from agent.knowledge.graph.knowledge_graph import KnowledgeGraph
from agent.knowledge.judgement import Judgement
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.learned.live import LiveWeights
from agent.knowledge.meaning.vectors import Meanings
from agent.knowledge.search import Found, Search

DECISIVE = 0.9
"""Keywords this sure of their answer are not worth an encoder's time."""

# Search holds the interpreter's lock most of the time, so more threads would only fight for it.
_SEARCHER = ThreadPoolExecutor(1, "search")


def wants_meaning(judged: Judgement) -> bool:
    return judged.meanings is None and bool(judged.query.boosts) and judged.confidence < DECISIVE


class Unsure(NamedTuple):
    search: Search
    judged: Judgement


@dataclass(frozen=True)
class Retrieval:
    index: Snapshot
    asked: Asked
    weights: LiveWeights
    graph: KnowledgeGraph
    has_vectors: bool

    async def begin(self, may_encode: bool) -> Found | Unsure:
        return await asyncio.wrap_future(_SEARCHER.submit(self._begin, may_encode))

    async def finish(self, unsure: Unsure, meanings: Meanings | None) -> Found:
        return await asyncio.wrap_future(_SEARCHER.submit(self._finish, *unsure, meanings))

    def _begin(self, may_encode: bool) -> Found | Unsure:
        search = Search(self.index, self.asked.question, self.asked.earlier)
        judged = search.judge()
        if may_encode and wants_meaning(judged):
            return Unsure(search, judged)
        return self._finish(search, judged, None)

    def _finish(self, search: Search, judged: Judgement, meanings: Meanings | None) -> Found:
        if meanings is not None:
            judged = search.judge(meanings)
        asked, corrected = self.asked, judged.corrected(self.weights.voted)
        found = search.pick(corrected, asked.limit, asked.per_document)
        found = found._replace(is_partial=self.has_vectors and wants_meaning(judged))
        return self.graph.walk(self.index, found, asked.with_related)
