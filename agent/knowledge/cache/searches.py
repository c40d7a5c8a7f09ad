"""One bot's searches through the cache: repeats, searches under way, and retried turns."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from agent.knowledge.cache.intent import intent_of
from agent.knowledge.cache.subgraphs import TURN_SECONDS, Subgraph, Subgraphs, key_of
from agent.knowledge.search import Found, Hit
from storage.telemetry import metrics

_WIDE_LIMIT = 50


class Stamp(NamedTuple):
    """All that a result rests on besides the question, as plain values."""

    knowledge: tuple[int, ...]
    """What may be shown."""
    vectors: tuple[str, int, int] | None
    learned: tuple[tuple[bool, int, int, int], int]


class Asked(NamedTuple):
    question: str
    earlier: Sequence[str]
    limit: int
    per_document: bool
    with_related: bool = True

    @property
    def intent(self) -> Hashable:
        texts = map(intent_of, (*self.earlier, self.question))
        return *texts, self.limit, self.per_document, self.with_related


class Source(NamedTuple):
    """The knowledge as it was when a question came."""

    stamp: Stamp
    search: Callable[[Asked], Awaitable[Found]]
    is_unchanged: Callable[[], bool]
    """Whether what has been learned, and the vectors, are still as stamped."""
    is_pressed: bool
    """The encoder has no time to search again for what it was too busy for."""


class Counts(Struct, rename="camel"):
    """Since the process started."""

    cached_answers: int = 0
    cached_searches: int = 0
    searches: int = 0
    without_encoder: int = 0
    """Of all three kinds, those that wanted it and found it busy or behind."""


class CachedSearches:
    def __init__(self, subgraphs: Subgraphs, bot_id: str) -> None:
        self.counts = Counts()
        self._subgraphs = subgraphs
        self._bot_id = bot_id
        self._under_way: dict[str, asyncio.Task[Found]] = {}

    async def find(self, source: Source, asked: Asked, turn: str) -> Found:
        if not turn:
            return await self._find(source, asked)
        key = key_of(self._bot_id, turn, asked.intent)
        if (first := await self._subgraphs.get(key)) and await self._holds(source, asked, first):
            return first.found._replace(is_retried=True)
        found = await self._find(source, asked)
        self._subgraphs.put(key, Subgraph(found, source.stamp.knowledge), TURN_SECONDS)
        return found

    async def close(self) -> None:
        if self._under_way:
            await asyncio.wait(self._under_way.values())
        self._subgraphs.forget(self._bot_id)

    async def erase(self) -> None:
        await self._subgraphs.erase(self._bot_id)

    async def _holds(self, source: Source, asked: Asked, first: Subgraph) -> bool:
        """Whether a search can still give all of it, so that none was deleted or blocked."""
        if first.knowledge == source.stamp.knowledge:
            return True
        wide = await source.search(asked._replace(limit=_WIDE_LIMIT, per_document=False))
        return set(_shown(first.found)) <= set(_shown(_without_learned(wide)))

    async def _find(self, source: Source, asked: Asked) -> Found:
        key = key_of(self._bot_id, source.stamp, asked.intent)
        kept = await self._subgraphs.get(key)
        if kept and (not kept.found.is_partial or source.is_pressed):
            self._count_hit()
            self.counts.without_encoder += kept.found.is_partial
            return kept.found
        if search := self._under_way.get(key):
            self._count_hit()
        else:
            search = self._under_way[key] = asyncio.create_task(self._fill(source, asked, key))
        return await asyncio.shield(search)

    def _count_hit(self) -> None:
        self.counts.cached_searches += 1
        metrics.search_cache.labels("hit").inc()

    async def _fill(self, source: Source, asked: Asked, key: str) -> Found:
        try:
            with metrics.search_seconds.time():
                found = _without_learned(await source.search(asked))
        finally:
            del self._under_way[key]
        self.counts.searches += 1
        metrics.search_cache.labels("miss").inc()
        self.counts.without_encoder += found.is_partial
        if source.is_unchanged():
            self._subgraphs.put(key, Subgraph(found, source.stamp.knowledge))
        return found


def _shown(found: Found) -> Iterator[Hashable]:
    for hit in chain(found.hits, found.related, filter(None, [found.sequel])):
        yield hit.chunk
        yield hit.chunk.document_id, hit.chunk.title
        yield from ((step.id, step.title) for step in hit.via if step.id)


def _without_learned(found: Found) -> Found:
    """They are other customers' words, and have done their work."""

    def bare(hit: Hit) -> Hit:
        return hit._replace(chunk=replace(hit.chunk, learned="")) if hit.chunk.learned else hit

    return found._replace(
        hits=list(map(bare, found.hits)),
        related=tuple(map(bare, found.related)),
        sequel=found.sequel and bare(found.sequel),
    )
