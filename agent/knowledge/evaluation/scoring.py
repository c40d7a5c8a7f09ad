"""Runs labelled questions through the search that chat uses."""

from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter
from typing import TypeAlias

from agent.knowledge.chunks import Chunk
from agent.knowledge.evaluation.labelled import Labelled
from agent.knowledge.evaluation.metrics import DEPTH, Outcome
from agent.knowledge.library import Library
from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.search import Found
from agent.knowledge.store import KnowledgeStore
from storage.errors import OperatorError
from storage.paging import pages

SteadySearch: TypeAlias = Callable[[str, Sequence[str], int, bool], Awaitable[Found]]


async def all_chunks(store: KnowledgeStore, bot_id: str) -> list[Chunk]:
    chunks: list[Chunk] = []
    for page in pages(await LiveChunks(store, bot_id).read()):
        found = await store.read(page)
        chunks += [found[chunk_id] for chunk_id in page if chunk_id in found]
    return chunks


async def search_all(
    library: Library, questions: Sequence[Labelled], on_done: Callable[[int], None]
) -> list[Outcome]:
    outcomes: list[Outcome] = []
    search = await steady_search(library)
    for question in questions:
        started = perf_counter()
        found = await search(question.query, question.earlier, DEPTH, True)
        outcomes.append(Outcome.of(found, perf_counter() - started))
        on_done(len(outcomes))
    return outcomes


async def steady_search(library: Library) -> SteadySearch:
    """It raises OperatorError, rather than pass the results of keywords off as hybrid ones."""
    await library.settle()
    method = library.status.method

    async def search(
        question: str, earlier: Sequence[str], limit: int, per_document: bool
    ) -> Found:
        while True:
            found = await library.search(question, earlier, limit, per_document=per_document)
            if library.status.method == method:
                return found
            await library.settle()
            if library.status.method != method:
                raise OperatorError(f"The encoder stopped: {library.status.vectors.reason}.")

    return search
