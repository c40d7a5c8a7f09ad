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
    # An older trace has no titles or digests, but for what was shown.
    offered = [Source(each.document_id, each.score) for each in trace.shown]
    unmatched, passages = list(trace.shown), []
    for source in trace.sources or trace.unused or offered:
        twins = [s for s in unmatched if (s.document_id, s.score) == (source.id, source.score)]
        title = source.title or (twins[0].title if twins else "")
        alike = await _most_alike(database, bot_id, source, title)
        same = next((each for each in alike if _is_same(each, source, twins, words)), None)
        # Passages under one heading share a score, so only their words tell them apart.
        shown = next((s for s in twins if not same or s.node == node_key(same)), None)
        now = same or (alike[0] if len(alike) == 1 else None)
        passage = TracedPassage(
            source.id,
            title or (now.title if now else ""),
            source.score,
            source.via,
            "given" if trace.sources else "unused",
            "same" if same else "deleted",
            now.text if now else "",
            "",
        )
        if alike and not same:
            passage.since = "changed" if source.words or (shown and now) else "unknown"
        if shown:
            unmatched.remove(shown)
            passage.use = "cited" if trace.sources else "offered"
            quotes = [c.quote for c in citations if c.id == source.id and c.title.startswith(title)]
            passage.quote = max(quotes, key=passage.text.__contains__, default="")
        passages.append(passage)
    return passages


def _is_same(chunk: Chunk, source: Source, shown: Sequence[Shown], words: Words) -> bool:
    if not source.words:
        return any(each.node == node_key(chunk) for each in shown)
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
