"""Which path the agent takes on labelled sets, and how often one with no check is right.

    python -m bench.routing SET...

Each set is a folder as `feida eval` takes it. The scripted model passes every check.
"""

import argparse
from pathlib import Path

import numpy as np
import uvloop
from rich.console import Console
from rich.table import Column, Table

from agent.answers import OPERATOR, Answer
from agent.knowledge.evaluation.labelled import Labelled, read_labelled
from agent.knowledge.evaluation.scoring import all_chunks
from bench.timed_model import TimedModel
from feida.evaluate import open_set
from feida.settings import load_settings
from feida.wiring import Core
from messaging.turns import Round

_COLUMNS = (
    "answerable: direct %", "confident %", "calls each", "direct and right %",
    "confident, given the right passage %", "unanswerable: direct %", "generated ungraded %",
)  # fmt: skip


async def run(folders: list[Path]) -> Table:
    table = Table("Set", *(Column(name, justify="right") for name in _COLUMNS), title="Paths")
    async with TimedModel(delay=0, tokens=1).serving() as model:
        chosen = {name.lower(): value for name, value in model.settings.items()}
        settings = load_settings(provider="anthropic", rate_limits=False, **chosen)
        for folder in folders:
            async with open_set(settings, "", folder) as (core, bot_id, queries):
                await core.agent.libraries[bot_id].settle()
                ids = {chunk.document_id for chunk in await all_chunks(core.knowledge, bot_id)}
                questions = read_labelled(queries, ids)
                answers = [await _answer(core, bot_id, question) for question in questions]
            table.add_row(folder.name, *_figures(questions, answers))
    return table


async def _answer(core: Core, bot_id: str, question: Labelled) -> Answer:
    async def recall() -> list[Round]:
        return [Round(earlier, "") for earlier in question.earlier]

    agent = core.agent
    answer = await agent.answer(agent.bot(bot_id), OPERATOR, question.query, recall, lambda _: None)
    if answer.error:
        raise RuntimeError(answer.error)
    return answer


def _figures(questions: list[Labelled], answers: list[Answer]) -> list[str]:
    answerable = np.array([bool(question.relevant) for question in questions])
    direct, confident = (np.array([a.path == p for a in answers]) for p in ("faq", "confident"))
    right = np.array(
        [
            any(s.id in q.relevant for s in a.sources)
            for q, a in zip(questions, answers, strict=True)
        ]
    )
    calls = np.array([answer.usage.calls for answer in answers])
    means = (
        (100 * direct[answerable], 1),
        (100 * confident[answerable], 1),
        (calls[answerable], 2),
        (100 * right[direct], 1),
        (100 * right[confident], 1),
        (100 * direct[~answerable], 1),
        (100 * confident[~answerable], 1),
    )
    return [f"{each.mean():.{digits}f}" if len(each) else "–" for each, digits in means]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.routing", description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    Console(width=140).print(uvloop.run(run(parser.parse_args().sets)))
