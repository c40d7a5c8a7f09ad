"""The judgements and the writing that the graph's nodes ask for: by a model, or with none."""

import asyncio
import re
from typing import Protocol

from agent import phrases, prompts
from agent.knowledge.quoting import quote
from agent.knowledge.search import Hit
from agent.models import ModelFailure, Models, Prompt
from agent.run import Run

_GROUNDED_TOKENS = 600
_GENERAL_TOKENS = 8192
_MARKUP = re.compile(r"([*<\[\]\\]|(?<!\w)_|_(?!\w))")


class Responder(Protocol):
    async def is_on_topic(self, run: Run) -> bool: ...

    async def keep_relevant(self, run: Run, hits: list[Hit]) -> list[Hit]: ...

    async def answer_from(self, run: Run, hits: list[Hit]) -> None: ...

    async def answer_off_topic(self, run: Run) -> None: ...


class ModelResponder:
    def __init__(self, models: Models) -> None:
        self._models = models

    async def is_on_topic(self, run: Run) -> bool:
        prompt = prompts.classify(run, [hit.chunk for hit in await run.hits()])
        options = ("on_topic", "off_topic")
        # With no clear verdict, the grounded path is the one that cannot invent a policy.
        return await self._models.choose("classify", prompt, options, run.usage) != "off_topic"

    async def keep_relevant(self, run: Run, hits: list[Hit]) -> list[Hit]:
        verdicts = await asyncio.gather(
            *(self._is_relevant(run, hit) for hit in hits), return_exceptions=True
        )
        kept = [hit for hit, verdict in zip(hits, verdicts, strict=True) if verdict is True]
        for verdict in verdicts:
            # "I don't know" would be untrue while a passage went unread.
            if isinstance(verdict, BaseException) and not kept:
                raise verdict
        return kept

    async def answer_from(self, run: Run, hits: list[Hit]) -> None:
        await self._write(run, prompts.generate(run, [hit.chunk for hit in hits]), _GROUNDED_TOKENS)

    async def answer_off_topic(self, run: Run) -> None:
        await self._write(run, prompts.general(run), _GENERAL_TOKENS)

    async def _is_relevant(self, run: Run, hit: Hit) -> bool:
        prompt, options = prompts.grade(run, hit.chunk), ("relevant", "irrelevant")
        verdict = await self._models.choose("grade", prompt, options, run.usage)
        if verdict is None:
            raise ModelFailure(phrases.MODEL_ERROR, "the grader gave no verdict")
        return verdict == "relevant"

    async def _write(self, run: Run, prompt: Prompt, max_tokens: int) -> None:
        await self._models.write(prompt, max_tokens, run, run.usage, run.bot.model)
        if not run.text.strip():
            raise ModelFailure(phrases.MODEL_ERROR, "the model wrote nothing")


class QuotingResponder:
    """Says only what the knowledge says, word for word."""

    async def is_on_topic(self, run: Run) -> bool:
        if phrases.small_talk(run.question, run.bot.greeting) is None:
            return True
        # The operator's own entry for a greeting comes before ours.
        return any(hit.is_exact for hit in await run.hits())

    async def keep_relevant(self, run: Run, hits: list[Hit]) -> list[Hit]:
        return [hit for hit in hits[:1] if hit.score >= 0.5]

    async def answer_from(self, run: Run, hits: list[Hit]) -> None:
        best = hits[0]
        run.write(await asyncio.to_thread(quote, best.chunk, (await run.found()).weights))
        name = _MARKUP.sub(r"\\\1", best.chunk.title or best.chunk.document_id)
        run.write(f"\n\n{phrases.SOURCE.say(run.language)}{name}")

    async def answer_off_topic(self, run: Run) -> None:
        run.say(phrases.small_talk(run.question, run.bot.greeting) or run.bot.greeting)
