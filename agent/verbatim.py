"""Answers that need no model: the knowledge word for word, or choices from it."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice

from agent import phrases
from agent.chat_text import asks_back, is_yes, number_picked
from agent.draft import citation
from agent.knowledge.chunks import Chunk
from agent.knowledge.quoting import is_quoted_whole, quote
from agent.knowledge.search import Found, Hit
from agent.knowledge.terms import wording
from agent.places import own_heading
from agent.run import Run
from agent.sureness import PLAUSIBLE

_MAX_CHOICES = 3
_MAX_LABEL_LENGTH = 200
_OFFERS = (*phrases.DID_YOU_MEAN, *phrases.DID_YOU_MEAN_THIS)
_LINE = re.compile(r"^\d\. (.+)$", re.MULTILINE)
_MARKUP = re.compile(r"([*<\[\]\\]|(?<!\w)_|_(?!\w))")
_heading_wording = lru_cache(2000)(wording)  # Not for questions, of which no copy may stay.


async def give(run: Run, hit: Hit, found: Found, subsection: Hit | None = None) -> None:
    chunk = hit.chunk
    text = await _quote(chunk, found.weights)
    run.path = "faq" if chunk.phrasings else "quoted"
    run.sources, run.citations = [hit], [citation(chunk, text)]
    run.shown = [hit]
    run.write(text)
    if not chunk.phrasings:
        run.write(f"\n\n{phrases.SOURCE.say(run.language)}{_as_text(_label(hit))}")
        if subsection:
            await _add(run, phrases.SEE_ALSO, subsection, found.weights)
        elif found.sequel and chunk == found.hits[0].chunk:
            await _go_on(run, chunk, text, found.sequel, found)


async def _go_on(run: Run, chunk: Chunk, quoted: str, sequel: Hit, found: Found) -> None:
    """Add the next step or the linked page, under its own heading."""
    is_step = sequel.via[-1].edge == "next"
    if is_step and sequel.chunk.title == chunk.title and not chunk.text.endswith(quoted[-20:]):
        return  # The list goes on from items that were not quoted.
    if is_step:
        await _add(run, phrases.NEXT_STEP, sequel, {})
    else:
        await _add(run, phrases.SEE_ALSO, sequel, found.weights)


async def _add(run: Run, lead: phrases.Phrase, hit: Hit, weights: Mapping[str, float]) -> None:
    text = await _quote(hit.chunk, weights)
    run.sources.append(hit)
    run.citations.append(citation(hit.chunk, text))
    run.write(f"\n\n{lead.say(run.language)}{_as_text(_label(hit))}\n\n{text}")


async def _quote(chunk: Chunk, weights: Mapping[str, float]) -> str:
    return chunk.text if is_quoted_whole(chunk) else await asyncio.to_thread(quote, chunk, weights)


def choices_among(hits: list[Hit]) -> dict[str, Hit]:
    """By their labels, best first."""
    plausible = _by_label(hit for hit in hits if hit.score >= PLAUSIBLE)
    return dict(islice(plausible.items(), _MAX_CHOICES))


def offer(run: Run, labels: list[str]) -> None:
    run.path, run.choices = "choices", labels
    run.say(phrases.DID_YOU_MEAN if len(labels) > 1 else phrases.DID_YOU_MEAN_THIS)
    run.write("\n" + "".join(f"\n{n}. {_as_text(label)}" for n, label in enumerate(labels, 1)))


async def chosen(run: Run) -> tuple[Hit, Found] | None:
    """The choice that the question picks from the last offer, by its number or its words."""
    history, since = list(run.history), []
    while history and not history[-1].answer.startswith(_OFFERS):
        since.append(history.pop())
    if not history:
        return None
    # The knowledge may have changed since, so the numbers are those that the customer saw.
    shown = _LINE.findall(history[-1].answer)
    is_agreed = len(shown) == 1 and not since and is_yes(run.question)
    if not (number := 1 if is_agreed else _number_among(shown, run.question)):
        return None
    # An offer outlasts other picks, and others' questions in a group, unless a number may now
    # mean something else.
    others = (past.answer for past in since if not _number_among(shown, past.question))
    if any(asks_back(answer) or _LINE.search(answer) for answer in others):
        return None
    line, (*earlier, offered) = shown[number - 1], history
    for question, context in ((offered.question, earlier), (line, [])):
        found = await run.search(question, context)
        hits = [
            hit
            for label, hit in _by_label(found.hits).items()
            if run.censor.words.masked(_as_text(label)) == line
        ]
        # Masks can make two lines alike.
        if hits := hits[shown[: number - 1].count(line) :]:
            run.history = history
            return hits[0], found
    return None


def named(run: Run, hits: list[Hit]) -> Hit | None:
    """The one whose heading or question was asked word for word."""
    said = wording(run.question)
    if whole := next((hit for hit in hits if said == _heading_wording(_label(hit))), None):
        return whole
    # Several products may each have a "How do I reset it?", and then the customer must choose.
    questions = (hit for hit in hits if hit.chunk.title.endswith(("?", "？")))
    asked = _by_label(hit for hit in questions if said == _heading_wording(own_heading(hit.chunk)))
    return next(iter(asked.values())) if said and len(asked) == 1 else None


def _label(hit: Hit) -> str:
    return " ".join((hit.chunk.title or hit.chunk.document_id)[:_MAX_LABEL_LENGTH].split())


def _by_label(hits: Iterable[Hit]) -> dict[str, Hit]:
    labelled: dict[str, Hit] = {}
    for hit in hits:
        labelled.setdefault(_label(hit), hit)
    return labelled


def _number_among(lines: list[str], text: str) -> int:
    """From 1, or 0 if it picks none of them."""
    picked = number_picked(text)
    numbered = enumerate(lines, 1)
    return next((n for n, line in numbered if n == picked or wording(line) == wording(text)), 0)


def _as_text(label: str) -> str:
    return _MARKUP.sub(r"\\\1", label)
