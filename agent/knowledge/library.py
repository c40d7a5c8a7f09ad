"""One bot's searchable knowledge: keywords always, and meaning when the encoder is at hand."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from agent.knowledge.keyword_follower import KeywordFollower
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.meaning.link import WorkerLink
from agent.knowledge.meaning.vectors import Meanings
from agent.knowledge.meaning.wire import VectorStatus
from agent.knowledge.ranking.scorer import Method
from agent.knowledge.search import Found, Search
from agent.knowledge.store import KnowledgeStore

DECISIVE = 0.95
"""Keywords this sure of their answer are not worth an encoder's time."""

_TINY_BACKLOG = 20
_LOAD_SECONDS = 30
_SHORT_BACKLOG = 500
_VECTOR_WAIT_SECONDS = 120
_POLL_SECONDS = 0.05


class SearchStatus(Struct):
    method: Method
    encoder: str
    vectors: VectorStatus
    chunks_to_index: int


class Library:
    def __init__(
        self, store: KnowledgeStore, bot_id: str, index_root: Path, worker: WorkerLink, encoder: str
    ) -> None:
        self.encoder = encoder
        self._bot_id = bot_id
        self._keywords = KeywordFollower(store, bot_id, index_root)
        self._worker = worker

    @property
    def is_loaded(self) -> bool:
        return self._keywords.snapshot is not None

    @property
    def status(self) -> SearchStatus:
        """As of the last check."""
        vectors = self._worker.last_status(self._bot_id, self.encoder)
        method: Method = "hybrid" if vectors.state == "serving" else "keywords"
        return SearchStatus(method, self.encoder, vectors, self._keywords.pending)

    async def is_empty(self) -> bool:
        return (await self._keywords.current()).size == 0

    async def search(
        self, question: str, earlier: Sequence[str], limit: int, *, per_document: bool = False
    ) -> Found:
        """`earlier` holds the customer's previous questions, oldest first."""

        def by_keywords(index: Snapshot) -> tuple[Search, Found]:
            search = Search(index, question, earlier)
            return search, search.rank(limit, per_document)

        search, found = await asyncio.to_thread(by_keywords, await self._keywords.current())
        if found.confidence >= DECISIVE or (meanings := await self.meanings(search)) is None:
            return found
        return await asyncio.to_thread(search.rank, limit, per_document, meanings)

    async def begin(self, question: str, earlier: Sequence[str]) -> Search:
        return await asyncio.to_thread(Search, await self._keywords.current(), question, earlier)

    async def meanings(self, search: Search) -> Meanings | None:
        """None unless every candidate has its vectors, or a new entry would lose to old ones."""
        if not search.query.boosts:
            return None
        views = [entry.id for entry in search.candidates]
        texts = [search.query.text, *search.context.texts]
        return await self._worker.find(
            self._bot_id, self.encoder, texts, search.context.weights, views
        )

    async def check(self) -> None:
        """Set both indexes catching up, if they are behind."""
        await self._keywords.check()
        await self._worker.status(self._bot_id, self.encoder)

    async def load(self) -> None:
        """Wait until search is as good as it can be without long work."""
        await self._keywords.refresh()
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOAD_SECONDS):
                await self.settle(lambda s: s.state != "fetching" and s.pending <= _TINY_BACKLOG)

    async def refresh(self) -> None:
        """Wait until keywords find all that SQL holds now, and for vectors if few are due."""
        await self._keywords.refresh()
        with suppress(TimeoutError):
            async with asyncio.timeout(_VECTOR_WAIT_SECONDS):
                await self.settle(lambda s: s.state == "serving" and s.pending <= _SHORT_BACKLOG)

    async def settle(
        self,
        is_worth_waiting: Callable[[VectorStatus], bool] = lambda _: True,
        on_progress: Callable[[SearchStatus], None] = lambda _: None,
    ) -> None:
        """Wait until both indexes have caught up, or the vectors cannot."""
        version = await self._keywords.check()
        while True:
            vectors = await self._worker.status(self._bot_id, self.encoder)
            on_progress(self.status)
            is_over = vectors.state in ("off", "unavailable") or not is_worth_waiting(vectors)
            if not self._keywords.is_reaching(version) and (is_over or vectors.version >= version):
                return
            await asyncio.sleep(_POLL_SECONDS)

    async def close(self) -> None:
        await self._keywords.close()
