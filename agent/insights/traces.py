"""One turn, told in full: what was said, how it was answered and what that took."""

from msgspec import Struct
from sqlalchemy import select

from agent.insights.exchanges import StoredTurn, read_exchanges
from agent.insights.passages import TracedPassage, traced_passages
from agent.service import Agent
from messaging.clock import time_of
from storage.database import Database
from storage.tables import users


class TurnTrace(Struct, rename="camel"):
    id: str
    bot: str
    customer: str | None
    """Null in a group. Then the name, the question and the answer are null too."""
    customer_name: str | None
    asked_at: int
    state: str
    question: str | None
    """Null once it is recalled."""
    answer: str | None
    route: str
    path: str
    """Empty if the turn has no trace."""
    passages: list[TracedPassage]
    waited_ms: int | None
    """From the question to the stored answer, less `totalMs`."""
    first_text_ms: int | None
    total_ms: int | None
    calls: int
    input_tokens: int
    output_tokens: int


async def trace_of(database: Database, agent: Agent, turn: StoredTurn) -> TurnTrace:
    question, answer = (await read_exchanges(database, [turn]))[turn.id]
    trace, words = turn.trace, await agent.registry.library(turn.bot_id).words()
    citations = answer.notes.citations if answer and answer.notes else ()
    waited = None
    if trace.path and turn.answer_id:
        waited = max(time_of(turn.answer_id) - time_of(turn.id) - trace.total_ms, 0)
    return TurnTrace(
        str(turn.id),
        turn.bot_id,
        turn.customer or None,
        await database.value(select(users.c.display_name).filter_by(id=turn.customer)),
        time_of(turn.id),
        turn.state,
        question,
        answer.text if answer else None,
        trace.route,
        trace.path,
        await traced_passages(database, turn.bot_id, trace, citations, words),
        waited,
        trace.first_text_ms,
        trace.total_ms if trace.path else None,
        trace.calls,
        turn.input_tokens,
        turn.output_tokens,
    )
