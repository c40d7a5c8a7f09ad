"""The judgements and the writing that the graph asks of models."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from agent import phrases, prompts
from agent.answers import Stop
from agent.draft import Draft
from agent.knowledge.search import Hit
from agent.models import ModelFailure, Models
from agent.policies import ASKS_OF_POLICY, GeneralPage, StatesPolicy
from agent.run import Run

_GROUNDED_TOKENS = 600
_GENERAL_TOKENS = 8192


class Checks:
    """The verdicts that a draft waits for. One refusal ends it, and two passes release it."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.stop = Stop()
        self._grading = Stop()
        self.on_topic = asyncio.Future[bool]()
        self.relevant = asyncio.Future[bool]()

    async def grade(self, models: Models, run: Run, hits: Sequence[Hit]) -> None:
        """An off-topic question neither waits for the grader nor fails with it."""
        try:
            with suppress(TimeoutError):
                async with self._grading.cutting():
                    self.report(self.relevant, await is_any_relevant(models, run, hits))
        except ModelFailure:
            if await self.on_topic:
                raise

    def report(self, check: asyncio.Future[bool], has_passed: bool) -> None:
        check.set_result(has_passed)
        if not has_passed:
            self.stop.ask()
            if check is self.on_topic:
                self._grading.ask()
        elif self.on_topic.done() and self.relevant.done() and not self.stop.is_asked:
            self.draft.release()

    async def have_passed(self) -> bool:
        return await self.on_topic and await self.relevant


async def is_on_topic(models: Models, run: Run, hits: Sequence[Hit]) -> bool:
    prompt = prompts.classify(run, [hit.chunk for hit in hits])
    verdict = await models.choose("classify", prompt, ("on_topic", "off_topic"), run.usage)
    # In doubt, the grounded path is the one that cannot invent a policy.
    return verdict != "off_topic" or ASKS_OF_POLICY.is_in(run.question)


async def is_any_relevant(models: Models, run: Run, hits: Sequence[Hit]) -> bool:
    prompt = prompts.grade(run, [hit.chunk for hit in hits])
    verdict = await models.choose("grade", prompt, ("relevant", "irrelevant"), run.usage)
    if verdict is None:
        raise ModelFailure(phrases.MODEL_ERROR, "the grader gave no verdict")
    return verdict == "relevant"


async def keep_relevant(models: Models, run: Run, hits: Sequence[Hit]) -> list[Hit]:
    """With a call for each passage."""
    verdicts = await asyncio.gather(
        *(is_any_relevant(models, run, [hit]) for hit in hits), return_exceptions=True
    )
    kept = [hit for hit, verdict in zip(hits, verdicts, strict=True) if verdict is True]
    for verdict in verdicts:
        # "I don't know" would be untrue while a passage went unread.
        if isinstance(verdict, BaseException) and not kept:
            raise verdict
    return kept


async def answer_from(models: Models, run: Run, hits: list[Hit], checks: Checks | None) -> bool:
    """Returns whether the answer was shown."""
    draft = checks.draft if checks else Draft(run, hits, is_held=False)
    prompt = prompts.generate(run, [hit.chunk for hit in hits])
    stop = checks.stop if checks else Stop()
    try:
        with suppress(TimeoutError):
            async with stop.cutting():
                await models.write(prompt, _GROUNDED_TOKENS, draft, run.usage, run.bot.model)
        if checks and not await checks.have_passed():
            return False
    except ModelFailure:
        if checks and not await checks.have_passed():
            return False
        raise
    finally:
        if run.has_text:
            run.sources, run.citations = hits, draft.citations()
            run.shown = draft.cited_hits()
    return True


async def answer_generally(models: Models, run: Run) -> None:
    page = GeneralPage(run.write)
    try:
        await models.write(prompts.general(run), _GENERAL_TOKENS, page, run.usage, run.bot.model)
        page.write("", is_last=True)
    except StatesPolicy:
        run.interrupt(phrases.NOT_FOR_POLICIES, run.bot.next_step)
