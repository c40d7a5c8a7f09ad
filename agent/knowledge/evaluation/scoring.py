"""Runs labelled questions through the search that chat uses."""

from collections.abc import Callable, Sequence
from time import perf_counter

from agent.knowledge.chunk_rows import pages
from agent.knowledge.chunks import Chunk
from agent.knowledge.evaluation.labelled import Labelled
from agent.knowledge.evaluation.metrics import DEPTH, Outcome
from agent.knowledge.library import Library
from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.store import KnowledgeStore
from storage.errors import OperatorError


async def all_chunks(store: KnowledgeStore, bot_id: str) -> list[Chunk]:
    chunks: list[Chunk] = []
    for page in pages(await LiveChunks(store, bot_id).read()):
        found = await store.read(page)
        chunks += [found[chunk_id] for chunk_id in page if chunk_id in found]
    return chunks


async def search_all(
    library: Library, questions: Sequence[Labelled], on_done: Callable[[int], None]
) -> list[Outcome]:
    """Raises OperatorError, rather than pass the results of keywords off as hybrid ones."""
    outcomes: list[Outcome] = []
    method = library.status.method
    while len(outcomes) < len(questions):
        question, started = questions[len(outcomes)], perf_counter()
        found = await library.search(question.query, question.earlier, DEPTH, per_document=True)
        if library.status.method != method:
            await library.settle()
            if library.status.method != method:
                raise OperatorError(f"The encoder stopped: {library.status.vectors.reason}.")
            continue
        outcomes.append(Outcome.of(found, perf_counter() - started))
        on_done(len(outcomes))
    return outcomes
