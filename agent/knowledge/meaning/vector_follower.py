"""Keeps one bot's vectors in step with SQL, encoding only the texts that SQL has no vector for."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import TypeVar

from agent.knowledge.keys import digest
from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.meaning.embeddings import Embeddings
from agent.knowledge.meaning.encoder import Encoder
from agent.knowledge.meaning.vector_index import VectorIndex
from agent.knowledge.meaning.vectors import pack
from agent.knowledge.meaning.writing_turns import WritingTurns
from agent.knowledge.views import views_of

_T = TypeVar("_T")
# A step that encodes is short, so that an edit need not wait long behind an import.
_CHUNKS_TO_ENCODE = 16
_CHUNKS_TO_COPY = 256
_MAX_LINES = 3000  # With one more chunk's, within the 5,461 that ChromaDB takes at once.


class VectorFollower:
    def __init__(
        self,
        live: LiveChunks,
        encoder: Encoder,
        index: VectorIndex,
        background: Executor,
        turns: WritingTurns,
    ) -> None:
        self.encoder = encoder
        self.index = index
        self.version = -1
        self.pending: list[int] = []
        """Chunks without vectors, the newest change last."""
        self._live = live
        self._background = background
        self._turns = turns
        self._stored = Embeddings(live.store.database, live.bot_id, encoder.digest)
        self._dropped: set[int] = set()

    async def catch_up(self) -> None:
        step = _CHUNKS_TO_ENCODE
        while await self._live.store.version(self._live.bot_id) != self.version:
            async with self._turns.take(self._live.bot_id):
                if not self.pending or not await self._live.is_current():
                    await self._compare()
                if self.pending:
                    page = self.pending[-step:]
                    done, has_encoded = await self._add(page[::-1])
                    del self.pending[-done:]
                    step = _CHUNKS_TO_ENCODE if has_encoded else min(2 * step, _CHUNKS_TO_COPY)
                if not self.pending:
                    await self._erase_unused()
                    self.version = self._live.version

    async def has_lost_some(self) -> bool:
        """Another holder removes vectors too, but only after a change to the knowledge."""
        return not await self._aside(self.index.is_whole) and await self._live.is_current()

    async def _compare(self) -> None:
        def compare(wanted: list[int]) -> list[int]:
            kept, lines = set(wanted), self.index.lines
            stale = [view for view in lines if abs(view) not in kept]
            self._dropped.update(line for view in stale for line in lines[view])
            self.index.remove(stale)
            return [one for one in wanted if one not in lines and -one not in lines]

        self.pending = await self._aside(compare, await self._live.read())

    async def _add(self, chunk_ids: Sequence[int]) -> tuple[int, bool]:
        """How many of these it took, and whether any needed the encoder."""
        chunks = await self._live.store.read(chunk_ids)
        lines: dict[int, list[int]] = {}
        texts: dict[int, str] = {}
        card, taken, size = self.encoder.card, 0, 0
        for chunk_id in chunk_ids:
            if size > _MAX_LINES:
                break
            taken += 1
            for view in views_of(chunk_id, chunks[chunk_id]) if chunk_id in chunks else ():
                prefix = card.query_prefix if view.id < 0 else card.passage_prefix
                own = [prefix + line for line in view.encoded_lines]
                lines[view.id] = list(map(digest, own))
                texts.update(zip(lines[view.id], own, strict=True))
                size += len(own)
        vectors = await self._stored.read(list(texts))
        if new := [line for line in texts if line not in vectors]:
            encoded = await self._aside(self.encoder.encode, [texts[line] for line in new])
            fresh = dict(zip(new, map(pack, encoded), strict=True))
            await self._stored.write(fresh)
            vectors |= fresh
        if lines:
            await self._aside(self.index.add, lines, vectors)
        return taken, bool(new)

    async def _erase_unused(self) -> None:
        """Last, since a changed chunk shares most of its lines with the one it replaces."""
        if self.version < 0:
            await self._stored.erase_other_encoders()
            self._dropped = await self._stored.digests()
        if self._dropped:
            await self._stored.erase(list(self._dropped - await self._aside(self.index.digests)))
            self._dropped = set()

    async def _aside(self, work: Callable[..., _T], *arguments: object) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._background, work, *arguments)
