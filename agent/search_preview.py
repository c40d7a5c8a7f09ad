"""What search finds for a question and what the bot would do with it, for an admin to look at."""

from collections.abc import Sequence

from msgspec import Struct

from agent.answers import MEMORY_ROUNDS, OPERATOR, Passage, Path
from agent.bots import Bot
from agent.chat_text import as_context
from agent.knowledge.ranking.scorer import Method
from agent.knowledge.search import Hit
from agent.knowledge.searchable import Searchable
from agent.plan import Plan, plan_for
from agent.run import Run
from messaging.turns import Round

_LISTED = 10


class TestedResult(Struct, rename="camel"):
    id: str
    title: str
    text: str
    score: float
    is_faq: bool
    is_exact: bool
    """The question is one of its phrasings or confirmed examples."""
    is_used: bool
    """The bot would give it, offer it, or hand it to the model."""

    @classmethod
    def of(cls, hit: Hit, *, is_used: bool) -> "TestedResult":
        chunk = hit.chunk
        content = (chunk.document_id, chunk.title, chunk.text, round(hit.score, 4))
        return cls(*content, bool(chunk.phrasings), hit.is_exact, is_used)


class SearchTest(Struct):
    path: Path
    """How the bot would begin to answer. A model may still find the passages wanting."""
    confidence: float
    method: Method
    results: list[TestedResult]
    related: list[Passage]


async def try_search(
    bot: Bot, library: Searchable, question: str, earlier: Sequence[str], *, has_model: bool
) -> SearchTest:
    words = await library.words()
    remembered = [past for past in earlier[-MEMORY_ROUNDS:] if not words.is_in(past)]
    history = [Round(past, "") for past in remembered]
    run = Run(bot, library, OPERATOR, question, lambda _: None, history=history)
    found = await run.search(question, history)
    plan = Plan("blocked") if words.is_in(question) else plan_for(run, found, may_call=has_model)
    # The right one may lie beyond the few that the bot reads.
    wider = await library.search(question, as_context(remembered), _LISTED, with_related=False)
    read = [hit.chunk for hit in found.hits]
    hits = [*found.hits, *(hit for hit in wider.hits if hit.chunk not in read)][:_LISTED]
    used = [hit.chunk for hit in plan.hits]
    return SearchTest(
        plan.path,
        round(found.confidence, 4),
        found.method,
        [TestedResult.of(hit, is_used=hit.chunk in used) for hit in hits],
        list(map(Passage.of, found.related)),
    )
