"""What the terminal commands do. They open the data themselves, so need no running server."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

import msgspec
import uvloop

from agent.answers import MEMORY_ROUNDS, OPERATOR
from agent.bots import Bot
from agent.bots.spread.placement import holders_in
from agent.service import Agent
from feida.console import excerpt, note, show, show_json
from feida.search_text import describe
from feida.settings import Settings
from feida.wiring import open_core
from messaging.turns import Round

_AS_MEANT = ("off", "serving")


async def search(settings: Settings, bot_id: str, query: str, count: int, *, as_json: bool) -> None:
    async with _open_bot(settings, bot_id) as (agent, bot):
        ranking = await agent.search(bot, query, "", count)
    if as_json:
        show_json(ranking)
        return
    for rank, passage in enumerate(ranking.results, 1):
        text = excerpt(passage.text)
        show(f"{rank}. {passage.title}  [{passage.id}, {passage.score:.0%}]\n   {text}\n")
    for passage in ranking.related:
        first, *steps = passage.via
        way = "".join(f" → {step.edge} {step.title}".rstrip() for step in steps)
        show(f"+  {passage.title}  [{passage.id}]\n   {excerpt(passage.text)}\n")
        show(f"   Reached from {first.title}{way}\n")
    show(f"Confidence: {ranking.confidence:.0%}\n" if ranking.results else "Nothing matches.\n")


async def show_status(settings: Settings, bot_id: str, *, as_json: bool) -> None:
    async with open_core(settings) as core:
        library = core.agent.libraries[core.agent.bot(bot_id).id]
        await library.load()
        status = library.status
        if holders := await holders_in(core.database, bot_id, settings.index_copies):
            status.holders = holders
    if as_json:
        show_json(status)
        return
    show(f"{bot_id} searches by {describe(status)}\n")
    for holder in holders:
        show(f"Held by node {holder.number}, {holder.label}\n")


def converse(settings: Settings, bot_id: str, questions: Iterable[str], *, as_json: bool) -> bool:
    """Answer each question, remembering the last ones. Returns whether none failed."""
    rounds: deque[Round] = deque(maxlen=MEMORY_ROUNDS)
    all_answered = True

    async def recall() -> Sequence[Round]:
        return rounds

    stack = AsyncExitStack()
    # The loop runs only while answering, so that typing and Ctrl-C work as in any prompt.
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        try:
            agent, bot = runner.run(stack.enter_async_context(_open_bot(settings, bot_id)))
            if not as_json:
                note(f"[{bot.id}, {agent.models.lineup.describe()}]")
            for question in questions:
                runner.run(agent.models.follow())
                emit = (lambda _: None) if as_json else show
                answer = runner.run(agent.answer(bot, OPERATOR, question, recall, emit))
                if as_json:
                    shown = msgspec.structs.replace(answer, basis=None)
                    show_json({**msgspec.to_builtins(shown), "mode": agent.mode})
                else:
                    show("\n")
                if answer.error:
                    all_answered = False
                else:
                    rounds.append(Round(question, answer.answer))
        finally:
            runner.run(stack.aclose())
    return all_answered


@asynccontextmanager
async def _open_bot(settings: Settings, bot_id: str) -> AsyncIterator[tuple[Agent, Bot]]:
    async with open_core(settings) as core:
        bot = core.agent.bot(bot_id)
        library = core.agent.libraries[bot.id]
        if await library.is_empty():
            note(f"{bot.id} knows nothing yet. Use `feida ingest`, or try --bot guide.")
        else:
            await library.load()
            if library.status.vectors.pending or library.status.vectors.state not in _AS_MEANT:
                note(f"[{bot.id} searches by {describe(library.status)}]")
            if pending := library.graph.follower.pending:
                note(f"[{pending:,} chunks are not in the graph yet. A running server adds them.]")
        yield core.agent, bot
