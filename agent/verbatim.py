"""Answers that need no model: the knowledge word for word, or choices from it."""

import asyncio
import re

from agent import phrases
from agent.draft import citation
from agent.knowledge.quoting import quote
from agent.knowledge.search import Found, Hit
from agent.knowledge.terms import wording
from agent.run import Run
from agent.sureness import PLAUSIBLE

_MAX_CHOICES = 3
_MAX_LABEL_LENGTH = 200
_MARKUP = re.compile(r"([*<\[\]\\]|(?<!\w)_|_(?!\w))")


async def give(run: Run, hit: Hit, found: Found) -> None:
    chunk = hit.chunk
    text = chunk.text if chunk.phrasings else await asyncio.to_thread(quote, chunk, found.weights)
    run.path = "faq" if chunk.phrasings else "quoted"
    run.sources, run.citations = [hit], [citation(chunk, text)]
    run.write(text)
    if not chunk.phrasings:
        run.write(f"\n\n{phrases.SOURCE.say(run.language)}{_as_text(_label(hit))}")


def choices_among(hits: list[Hit]) -> dict[str, Hit]:
    """By their labels, best first."""
    choices: dict[str, Hit] = {}
    for hit in hits:
        if hit.score >= PLAUSIBLE and len(choices) < _MAX_CHOICES:
            choices.setdefault(_label(hit), hit)
    return choices


def offer(run: Run, labels: list[str]) -> None:
    run.path, run.choices = "choices", labels
    lines = (_line(number, label) for number, label in enumerate(labels, 1))
    run.write(phrases.DID_YOU_MEAN.say(run.language) + "\n" + "".join(lines))


async def chosen(run: Run) -> tuple[Hit, Found] | None:
    """The choice that the question picks from the last answer, by its number or its words."""
    if not run.history or not run.history[-1].answer.startswith(phrases.DID_YOU_MEAN):
        return None
    *earlier, last = run.history
    found = await run.search(last.question, earlier)
    said, offered = wording(run.question), f"{last.answer}\n"
    for label, hit in choices_among(found.hits).items():
        # The knowledge may have changed since, so the numbers are those that the customer saw.
        for number in range(1, _MAX_CHOICES + 1):
            if said in (str(number), wording(label)) and f"{_line(number, label)}\n" in offered:
                return hit, found
    return None


def named(run: Run, hits: list[Hit]) -> Hit | None:
    """The one whose heading or question was asked word for word."""
    said = wording(run.question)
    return next((hit for hit in hits if said == wording(_label(hit))), None)


def _label(hit: Hit) -> str:
    return " ".join((hit.chunk.title or hit.chunk.document_id)[:_MAX_LABEL_LENGTH].split())


def _line(number: int, label: str) -> str:
    return f"\n{number}. {_as_text(label)}"


def _as_text(label: str) -> str:
    return _MARKUP.sub(r"\\\1", label)
