"""A test of a provider: an answer and a verdict, asked for as a bot would."""

import asyncio
from dataclasses import replace
from time import monotonic

from msgspec import Struct

from agent import phrases
from agent.knowledge.chunks import Chunk
from agent.models import Models, Prompt, Usage
from agent.providers.faults import Fault, ProviderFailure
from agent.providers.settings import ProviderSettings

_MAX_SECONDS = 45
_TOKENS = 100
_PASSAGE = Chunk("hours", "Opening hours", "The shop opens at nine.")
_QUESTION = Prompt("Answer in one short sentence.", "When does the shop open?", (), [_PASSAGE])
_GRADING = Prompt(
    "Say whether the passage is relevant to the question.",
    f'{{"question": "{_QUESTION.text}", "passage": "{_PASSAGE.text}"}}',
)


class ModelTestResult(Struct, rename="camel"):
    """`fault` is null if it works. `detail` is the provider's or the network's own account."""

    fault: Fault | None
    detail: str = ""
    first_text_ms: int | None = None


class _TimedPage:
    def __init__(self) -> None:
        self._asked_at = monotonic()
        self.first_text_ms: int | None = None

    def write(self, text: str) -> None:
        if self.first_text_ms is None:
            self.first_text_ms = round((monotonic() - self._asked_at) * 1000)

    def cite(self, passage: int, quote: str = "") -> None:
        """An answer may do without."""


async def try_provider(settings: ProviderSettings) -> ModelTestResult:
    models = await asyncio.to_thread(replace(settings, retries=0).open)
    try:
        async with asyncio.timeout(_MAX_SECONDS):
            return await _ask(models)
    except TimeoutError:
        return ModelTestResult("timeout")
    except ProviderFailure as failure:
        return ModelTestResult(failure.fault, failure.said)
    finally:
        await models.close()


async def _ask(models: Models) -> ModelTestResult:
    page = _TimedPage()
    try:
        await models.write(_QUESTION, _TOKENS, page, Usage())
    except ProviderFailure as failure:
        if failure.notice is not phrases.TOO_LONG or page.first_text_ms is None:
            raise
    verdict = await models.choose("grade", _GRADING, ("relevant", "irrelevant"), Usage())
    return ModelTestResult(None if verdict else "verdict", "", page.first_text_ms)
