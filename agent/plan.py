"""How a question is to be answered, given what search found. It changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from agent import phrases, small_talk, verbatim
from agent.answers import Path
from agent.chat_text import asks_back, number_picked
from agent.knowledge.search import Found, Hit
from agent.places import places_in, pooled, subsections_of
from agent.run import Run
from agent.sureness import is_confident, is_sure_faq, may_be_quoted


class Plan(NamedTuple):
    path: Path
    hits: Sequence[Hit] = ()
    """Those to give, to offer, or to hand to the model."""


def plan_for(run: Run, found: Found, *, may_call: bool) -> Plan:
    best = next(iter(found.hits), None)
    hits = [*found.hits, *found.related]
    if may_call and run.bot.is_sequential:
        return Plan("checked", hits)
    # The operator's own entry for a greeting comes before ours.
    if small_talk_reply(run) and not (best and best.is_exact):
        return Plan("small_talk")
    if best and is_sure_faq(best) and (not may_call or _speaks_its_language(run, best)):
        return Plan("faq", [best])
    if may_call:
        return Plan("confident" if best and is_confident(best) else "checked", hits)
    return _without_a_model(run, found)


def small_talk_reply(run: Run) -> phrases.Phrase | None:
    reply = small_talk.reply_to(run.question, run.bot.greeting)
    if reply is phrases.NOTED and run.history:
        last = run.history[-1]
        if asks_back(last.answer) and not small_talk.reply_to(last.question):
            return None  # This "ok" answers the model's own question.
    return reply


def _without_a_model(run: Run, found: Found) -> Plan:
    if number_picked(run.question):  # From no list. It would find any text with that digit.
        return Plan("fallback")
    hits = places_in(found)
    if hit := hits[0] if hits and may_be_quoted(hits[0]) else verbatim.named(run, hits):
        return Plan("faq" if hit.chunk.phrasings else "quoted", [hit])
    # A section's opening may only lead in, so its likeliest subsection is quoted with it.
    if hits and (parts := subsections_of(hits[0], hits)):
        whole = pooled([hits[0], *parts], found)
        if not whole.chunk.phrasings and may_be_quoted(whole):
            return Plan("quoted", [whole, parts[0]])
    choices = list(verbatim.choices_among(hits).values())
    return Plan("choices" if choices else "fallback", choices)


def _speaks_its_language(run: Run, hit: Hit) -> bool:
    """An entry found across languages needs translating."""
    if fixed := run.bot.language:
        return phrases.language_of(hit.chunk.text, default=fixed) == fixed
    return hit.is_exact or run.language in map(phrases.language_of, hit.chunk.phrasings.split("\n"))
