"""The passages that a trace names, as the knowledge holds them now."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from sqlalchemy import func, select

from agent.knowledge.chunks import Chunk
from agent.knowledge.graph.steps import Step
from agent.knowledge.keys import document_key, node_key
from agent.learning.votes import Shown
from agent.trace import Source, Trace, digest_of
from agent.words import Words
from protocol.model import Citation
from storage.database import Database
from storage.knowledge_tables import chunks

_MAX_COMPARED = 50


class TracedPassage(Struct):
    id: str
    title: str
    score: float
    via: tuple[Step, ...]
    """The path through the graph, if the walk brought it in."""
    use: Literal["cited", "given", "offered", "unused"]
    """`given` went to the model and was not cited. `offered` was a "did you mean" choice."""
    since: Literal["same", "changed", "deleted", "unknown"]
    """What has become of it."""
    text: str
    """As it is now. Empty if it was deleted, or cannot be told from the rest of its document."""
    quote: str
    """What the answer quoted from it then."""


async def traced_passages(
    database: Database, bot_id: str, trace: Trace, citations: Sequence[Citation], words: Words
) -> list[TracedPassage]:
    # A trace from before sources had titles and digests has them only for what was shown.
    offered = [Source(each.document_id, each.score) for each in trace.shown]
    passages = []
    for source in trace.sources or trace.unused or offered:
        shown = next((each for each in trace.shown if _is_of(each, source)), None)
        title = source.title or (shown.title if shown else "")
        alike = await _most_alike(database, bot_id, source, title)
        passage = TracedPassage(
            source.id, title, source.score, source.via, "unused", "deleted", "", ""
        )
        if trace.sources:
            passage.use = "cited" if shown else "given"
        elif shown:
            passage.use = "offered"
        if shown:
            own = (each for each in citations if each.id == source.id)
            quotes = (each.quote for each in own if each.title.startswith(title))
            passage.quote = next(quotes, "")
        if alike:
            same = next((each for each in alike if _is_same(each, source, shown, words)), None)
            is_known = source.words or (shown and len(alike) == 1)
            passage.since = "same" if same else "changed" if is_known else "unknown"
            if now := same or (alike[0] if len(alike) == 1 else None):
                passage.title, passage.text = title or now.title, now.text
        passages.append(passage)
    return passages


def _is_of(shown: Shown, source: Source) -> bool:
    return (shown.document_id, shown.score) == (source.id, source.score)


def _is_same(chunk: Chunk, source: Source, shown: Shown | None, words: Words) -> bool:
    if shown:
        return node_key(chunk) == shown.node
    masked = map(words.masked, (chunk.title, chunk.text))
    return source.words in (digest_of(chunk.title, chunk.text), digest_of(*masked))


async def _most_alike(database: Database, bot_id: str, source: Source, title: str) -> list[Chunk]:
    """The document's chunks with the very words, or else under that heading, or else any."""
    of_document = (
        select(*chunks.c["document_id", "title", "text"])
        .where(chunks.c.document == document_key(bot_id, source.id))
        .limit(_MAX_COMPARED)
    )
    for query in (
        of_document.where(chunks.c.wording == source.words),
        of_document.where(func.substr(chunks.c.title, 1, len(title)) == title),
        of_document,
    ):
        if rows := await database.rows(query):
            return [Chunk(*row) for row in rows]
    return []
