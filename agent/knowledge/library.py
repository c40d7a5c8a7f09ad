"""One bot's searchable knowledge: keywords always, and meaning when the encoder is at hand."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from agent.knowledge.cache.intent import as_searched
from agent.knowledge.cache.searches import Asked, CachedSearches, Counts, Source, Stamp
from agent.knowledge.cache.subgraphs import Subgraphs
from agent.knowledge.graph.knowledge_graph import KnowledgeGraph
from agent.knowledge.judgement import Judgement
from agent.knowledge.keys import digest
from agent.knowledge.keyword_follower import KeywordFollower
from agent.knowledge.keyword_index import IndexDamaged, Snapshot
from agent.knowledge.learned.live import LiveWeights
from agent.knowledge.meaning.embeddings import Embeddings
from agent.knowledge.meaning.link import NO_ENCODER, WorkerLink
from agent.knowledge.meaning.vectors import Meanings, pack
from agent.knowledge.meaning.wire import VectorStatus
from agent.knowledge.query import recent
from agent.knowledge.ranking.scorer import Method
from agent.knowledge.retrieval import Retrieval, wants_meaning
from agent.knowledge.search import Found, Search
from agent.knowledge.searchable import Encoded, SearchStatus
from agent.knowledge.store import KnowledgeStore
from agent.words import Words

_TINY_BACKLOG = 20
_LOAD_SECONDS = 30
_SHORT_BACKLOG = 500
_IMPORT_SECONDS = 15
_EDIT_SECONDS = 0.5
_POLL_SECONDS = 0.02
_JUDGE_ATTEMPTS = 3


class Library:
    def __init__(
        self,
        store: KnowledgeStore,
        bot_id: str,
        index_root: Path,
        worker: WorkerLink,
        encoder: str,
        subgraphs: Subgraphs,
    ) -> None:
        self.encoder = encoder
        """It may be changed at any time, and vectors follow from the next check."""
        self._store = store
        self._bot_id = bot_id
        self._keywords = KeywordFollower(store, bot_id, index_root)
        self._worker = worker
        self.graph = KnowledgeGraph(store, bot_id, self._keywords)
        self.weights = LiveWeights(store.database, bot_id, self.graph)
        self._cache = CachedSearches(subgraphs, bot_id)

    @property
    def counts(self) -> Counts:
        return self._cache.counts

    @counts.setter
    def counts(self, counts: Counts) -> None:
        self._cache.counts = counts

    @property
    def is_loaded(self) -> bool:
        return self._keywords.snapshot is not None

    @property
    def is_following(self) -> bool:
        """Not so on a full disk, for one."""
        return self.is_loaded and not self._keywords.is_stuck

    @property
    def is_whole(self) -> bool:
        """Whether keywords, graph and vectors each have some version, or the vectors cannot."""
        vectors = self.status.vectors
        has_vectors = vectors.version >= 0 or vectors.state in ("off", "unavailable")
        return self.is_loaded and self.graph.follower.version >= 0 and has_vectors

    @property
    def status(self) -> SearchStatus:
        """As of the last check."""
        vectors = self._worker.last_status(self._bot_id, self.encoder)
        method: Method = "hybrid" if vectors.state == "serving" else "keywords"
        return SearchStatus(method, self.encoder, vectors, self._keywords.pending)

    @property
    def basis(self) -> int:
        """Differs whenever flat search may judge a question anew."""
        return digest((self._keywords.version, self.status.method == "hybrid" and self.encoder))

    @property
    def is_pressed(self) -> bool:
        return self._worker.crowd.is_pressed

    @property
    def has_votes(self) -> bool:
        return self.weights.voted is not None

    def is_at(self, version: int) -> bool:
        """Whether both indexes have this version, so that a check has nothing to do."""
        vectors = self._worker.last_status(self._bot_id, self.encoder)
        return self._keywords.version == version and (
            vectors.state == "off" or vectors.version == version
        )

    async def words(self) -> Words:
        """The bot's sensitive ones."""
        return await self.graph.sensitive.words()

    async def report(self) -> SearchStatus:
        await self.check()
        return self.status

    async def is_empty(self) -> bool:
        return (await self._keywords.current()).size == 0

    async def search(
        self,
        question: str,
        earlier: Sequence[str],
        limit: int,
        *,
        per_document: bool = False,
        with_related: bool = True,
        turn: str = "",
    ) -> Found:
        """`earlier` holds the customer's previous questions, oldest first.

        A `turn` that is tried again finds what it found before.
        """
        asked = Asked(question, earlier, limit, per_document, with_related)
        return (await self.stamped_search(asked, turn))[1]

    async def stamped_search(self, asked: Asked, turn: str) -> tuple[Stamp, Found]:
        index, stamp = await self._stamped()
        source = Source(
            stamp, partial(self._search, index), partial(self.keeps, stamp), self.is_pressed
        )
        *before, text = map(as_searched, (*recent(asked.earlier), asked.question))
        asked = asked._replace(question=text, earlier=before)
        return stamp, await self._cache.find(source, asked, turn)

    async def stamp(self) -> Stamp:
        """That of a search which began now."""
        return (await self._stamped())[1]

    def keeps(self, stamp: Stamp) -> bool:
        """Whether its weights and vectors still hold. Unlike knowledge, they can come back."""
        return self._stamp_of(stamp.knowledge[:-1]) == stamp

    async def judge(self, question: str, earlier: Sequence[str]) -> Judgement:
        """Flat search's, past the cache and before any vote."""
        search = await self.begin(question, earlier)
        judged = await asyncio.to_thread(search.judge)
        # Nobody is waiting, so a worker that was slow once is asked again.
        for _ in range(_JUDGE_ATTEMPTS * wants_meaning(judged)):
            if meanings := await self.meanings(search):
                return await asyncio.to_thread(search.judge, meanings)
            await self._worker.status(self._bot_id, self.encoder)
        return judged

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

    async def meaning_of(self, question: str) -> Encoded | None:
        meanings = await self.meanings(await self.begin(question, []))
        return meanings and Encoded(pack(meanings.asked[0]), meanings.unrelated)

    async def check(self, version: int | None = None) -> None:
        """Set both indexes catching up if they are behind `version`, or else the one in SQL."""
        await self._keywords.check(version)
        await self._worker.status(self._bot_id, self.encoder)

    async def load_keywords(self) -> None:
        """Wait until keywords find all that SQL holds now. The encoder is not waited for."""
        await self._keywords.refresh()
        await self.weights.load()

    async def load(self) -> None:
        """Wait until search is as good as it can be without long work."""
        await self.load_keywords()
        await self.graph.follower.load()
        await self._settle_within(
            _LOAD_SECONDS, lambda s: s.state != "fetching" and s.pending <= _TINY_BACKLOG
        )

    async def refresh(self) -> None:
        """After an import: wait for keywords, and a little for vectors if few are due."""
        await self.load_keywords()
        await self._settle_within(
            _IMPORT_SECONDS, lambda s: s.state == "serving" and s.pending <= _SHORT_BACKLOG
        )

    async def follow_edit(self) -> None:
        """Wait a moment for a small change to be found, and never behind a large import."""
        await self._keywords.current()
        if not self._keywords.pending:
            await self._settle_within(
                _EDIT_SECONDS, lambda s: s.state == "serving" and s.pending <= _TINY_BACKLOG
            )

    async def follow_weights(self) -> None:
        await self.weights.follow()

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

    async def drop_copies(self, *, reindex: bool) -> None:
        """Of erased words: cached searches hold their terms, and tantivy keeps what it deletes."""
        if reindex:
            await self._keywords.rewrite()
        await self._cache.erase()

    async def close(self) -> None:
        await self.graph.follower.close()
        await self._keywords.close()
        await self._cache.close()

    async def release(self) -> None:
        """Close, and have the worker free this node's vectors. The keyword index stays on disk."""
        await self.close()
        await self._worker.drop(self._bot_id)

    async def erase(self) -> None:
        """Close, and drop the indexes and vectors of a bot that was removed."""
        await self.graph.follower.erase()
        await self._keywords.erase()
        await self._cache.erase()
        await self._worker.drop(self._bot_id)
        await Embeddings(self._store.database, self._bot_id, NO_ENCODER).erase_other_encoders()

    async def _stamped(self) -> tuple[Snapshot, Stamp]:
        index, knowledge = await self._keywords.stamped()
        await self.graph.follower.catch_up_briefly()
        await self.weights.load()
        return index, self._stamp_of(knowledge)

    def _stamp_of(self, knowledge: tuple[int, ...]) -> Stamp:
        vectors = self._worker.last_status(self._bot_id, self.encoder)
        return Stamp(
            (*knowledge, self.graph.sensitive.digest),
            (self.encoder, vectors.version, vectors.pending)
            if vectors.state == "serving"
            else None,
            (self.graph.stamp, self.weights.version),
        )

    async def _search(self, index: Snapshot, asked: Asked) -> Found:
        try:
            return await self._search_in(index, asked)
        except IndexDamaged as error:
            self._keywords.rebuild(index, error)
            return await self._search_in(await self._keywords.current(), asked)

    async def _search_in(self, index: Snapshot, asked: Asked) -> Found:
        has_vectors = self.status.method == "hybrid"
        retrieval = Retrieval(index, asked, self.weights, self.graph, has_vectors)
        with self._worker.crowd.joining(has_vectors) as may_encode:
            if isinstance(so_far := await retrieval.begin(may_encode), Found):
                return so_far
            return await retrieval.finish(so_far, await self.meanings(so_far.search))

    async def _settle_within(
        self, seconds: float, is_worth_waiting: Callable[[VectorStatus], bool]
    ) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.settle(is_worth_waiting)
