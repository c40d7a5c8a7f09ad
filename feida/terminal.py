"""What the terminal commands do. They open the data themselves, so need no running server."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

import msgspec
import uvloop

from agent.bots import Bot
from agent.service import MEMORY_ROUNDS, Agent
from feida.console import excerpt, note, show, show_json
from feida.settings import Settings
from feida.wiring import describe_mode, open_core
from messaging.turns import Round


async def search(settings: Settings, bot_id: str, query: str, count: int, *, as_json: bool) -> None:
    async with _open_bot(settings, bot_id) as (agent, bot):
        ranking = await agent.search(bot, query, "", count)
    if as_json:
        show_json(ranking)
        return
    for rank, passage in enumerate(ranking.results, 1):
        text = excerpt(passage.text)
        show(f"{rank}. {passage.title}  [{passage.id}, score {passage.score:.1f}]\n   {text}\n")
    show(f"Confidence: {ranking.confidence:.0%}\n" if ranking.results else "Nothing matches.\n")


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
                note(f"[{bot.id}, {describe_mode(settings)}]")
            for question in questions:
                emit = (lambda _: None) if as_json else show
                answer = runner.run(agent.answer(bot, question, recall, emit))
                if as_json:
                    show_json({**msgspec.to_builtins(answer), "mode": agent.mode})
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
        if await core.agent.libraries[bot.id].is_empty():
            note(f"{bot.id} knows nothing yet. Use `feida ingest`, or try --bot guide.")
        yield core.agent, bot
