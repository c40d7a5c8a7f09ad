"""What each part of learning buys on a labelled set: learning curves, and the ablation."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from agent.knowledge.evaluation.labelled import Labelled
from agent.knowledge.evaluation.metrics import Outcome, measure, percent, sureness
from agent.knowledge.evaluation.scoring import search_all, steady_search
from agent.knowledge.examples import Example, teach
from agent.knowledge.learned.sets import Summary
from agent.knowledge.library import Library
from agent.knowledge.search import Hit
from agent.knowledge.store import KnowledgeStore
from agent.learning import offline
from agent.learning.replay import Replay
from agent.learning.voters import read_ballots
from agent.learning.votes import VoteLog
from agent.run import PASSAGES

_FIRST_STEPS = (0, 100, 500, 2000, 5000)
_ROUNDS_A_POINT = 2


class Point(Struct):
    lines: int
    """Of feedback, so far."""
    hit_at_1: float | None


class Thumbs(Struct):
    curve: list[Point]
    errors_cut: float | None
    """The share of flat search's wrong first results that are gone at the end, net."""
    sets_live: int
    sets_refused: int


class Stage(Struct):
    """One row of the ablation. Each has the parts of those before it."""

    part: str
    hit_at_1: float | None
    mrr_at_10: float | None
    auroc: float | None
    calibration_error: float | None
    sure: float | None
    sure_right: float | None
    complete: float | None
    """Answerable questions whose passages, as a model gets them, hold all that is needed."""
    complete_if_flat: float | None
    """The same, had each question been given as many passages from the ranking alone."""
    related: float
    """How many passages the walk adds, on average."""
    note: str = ""


class Experiments:
    """They teach the bot, so it must be a set's own. Each can be run once."""

    def __init__(
        self,
        store: KnowledgeStore,
        bot_id: str,
        library: Library,
        questions: Sequence[Labelled],
        on_progress: Callable[[str, int, int], None],
    ) -> None:
        self._store = store
        self._bot_id = bot_id
        self._library = library
        self._questions = questions
        self._on_progress = on_progress
        self._log = VoteLog(store.database)

    async def confirmed(self, lines: Sequence[Labelled]) -> list[Point]:
        curve, taught = [], 0
        for step in (*(step for step in _FIRST_STEPS if step < len(lines)), len(lines)):
            self._on_progress("Confirming examples", taught, len(lines))
            await teach(self._store, self._bot_id, examples_in(lines[taught:step]))
            await self._library.settle()
            taught = step
            curve.append(self._point(step, await self._search()))
        return curve

    async def thumbs(self, lines: Sequence[Labelled], seed: int) -> Thumbs:
        replay = Replay(self._log, self._bot_id, self._library, seed)
        before = await replay.outcomes(self._questions)
        curve, made = [self._point(0, before)], []
        async for played, summary in replay.play(lines):
            self._on_progress("Replaying thumbs", played, len(lines))
            made.append(summary)
            if played < len(lines) and len(made) % _ROUNDS_A_POINT == 0:
                curve.append(self._point(played, await replay.outcomes(self._questions)))
        after = await self._search()  # The last point goes the whole way, as a customer's would.
        curve.append(self._point(len(lines), after))
        refused = [bool(summary.refusal) for summary in made if summary]
        cut = percent(self._errors(before) - self._errors(after), self._errors(before))
        return Thumbs(curve, cut, refused.count(False), refused.count(True))

    async def before_votes(self) -> list[Stage]:
        """The ablation's rows that need no feedback."""
        graph = self._library.graph
        await graph.settle()
        graph.is_on = False
        stages = [await self.stage("Flat search")]
        graph.is_on = True
        stages.append(await self.stage("+ walk"))
        return [*stages, await self.stage("+ GraphSAGE", await self.train())]

    async def train(self) -> str:
        """Says why, if it left the weights as they were."""
        self._on_progress("Training GraphSAGE", 0, 1)
        ballots = await read_ballots(self._log, self._bot_id)
        made: Summary | None = await offline.train(self._store, self._library, ballots)
        await self._library.weights.follow()
        return "no edges" if made is None else made.refusal and f"refused: {made.refusal}"

    async def stage(self, part: str, note: str = "") -> Stage:
        outcomes = await self._search()
        figures = measure(part, self._questions, outcomes, is_chance=True)
        answerable = [question for question in self._questions if question.relevant]
        search = await steady_search(self._library)
        complete = if_flat = related = 0
        for done, question in enumerate(answerable):
            self._on_progress("Walking", done, len(answerable))
            found = flat = await search(question.query, question.earlier, PASSAGES, False)
            passages = [*found.hits, *found.related]
            if found.related:
                flat = await search(question.query, question.earlier, len(passages), False)
            complete += _is_complete(question, passages)
            if_flat += _is_complete(question, flat.hits)
            related += len(found.related)
        return Stage(
            part,
            figures.hit_at_1,
            figures.mrr_at_10,
            figures.auroc,
            figures.calibration_error,
            *sureness(self._questions, outcomes),
            percent(complete, len(answerable)),
            percent(if_flat, len(answerable)),
            round(related / max(len(answerable), 1), 2),
            note,
        )

    async def _search(self) -> list[Outcome]:
        total = len(self._questions)
        return await search_all(
            self._library, self._questions, lambda done: self._on_progress("Searching", done, total)
        )

    def _point(self, lines: int, outcomes: Sequence[Outcome]) -> Point:
        return Point(lines, measure("", self._questions, outcomes, is_chance=False).hit_at_1)

    def _errors(self, outcomes: Sequence[Outcome]) -> int:
        return sum(
            not set(outcome.documents[:1]) & set(question.relevant)
            for question, outcome in zip(self._questions, outcomes, strict=True)
            if question.relevant
        )


def examples_in(lines: Sequence[Labelled]) -> list[Example]:
    return [Example(line.query, [*line.relevant]) for line in lines if line.relevant]


def _is_complete(question: Labelled, passages: Sequence[Hit]) -> bool:
    held = {hit.chunk.document_id for hit in passages}
    return (
        held.issuperset(question.needed) if question.needed else bool(held & {*question.relevant})
    )
