"""A new set of weights goes live only if it is no worse on what it has not learned from."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from agent.knowledge.chunks import Chunk
from agent.knowledge.keys import digest
from agent.knowledge.learned.sets import Trial
from agent.knowledge.learned.voted import VOTE_ODDS
from agent.learning.voters import Ballot

_PROBES = 128
_ONE_THUMB = math.log(VOTE_ODDS)
"""The most that one held-back source can cost a set, so none can stop learning by itself."""
_OWN_SLACK = 0.1
"""As asked, they are never corrected. Treated as new, a few in a hundred turn under good sets."""

_W = TypeVar("_W")


class Probe(NamedTuple):
    question: str
    chunk: Chunk


def probes_among(chunks: Iterable[Chunk], *, with_titles: bool = False) -> list[Probe]:
    """A sample of the questions that the operator wrote or confirmed."""
    owners = {
        question: chunk
        for chunk in chunks
        for question in [
            *(chunk.phrasings or chunk.title * with_titles).split("\n"),
            *chunk.learned.split("\n"),
        ]
        if question.strip()
    }
    return [Probe(question, owners[question]) for question in sorted(owners, key=digest)[:_PROBES]]


def log_likelihood(ballots: Sequence[Ballot], chances: Iterable[float]) -> float:
    """Of the votes, given the chance that what each was shown is right. A source counts once.

    It judges only what was shown, and allows for wrong thumbs.
    """
    counts = Counter(ballot.source for ballot in ballots)
    total = 0.0
    for ballot, chance in zip(ballots, chances, strict=True):
        agreement = chance if ballot.strength > 0 else 1 - chance
        total += (
            math.log((1 + (VOTE_ODDS - 1) * agreement) / (1 + VOTE_ODDS)) / counts[ballot.source]
        )
    return total


def trial(cases: int, score: Callable[[_W], float], new: _W, live: _W, without: _W) -> Trial:
    return Trial(cases, *(round(score(weights), 2) for weights in (new, live, without)))


def refusal(held_back: Trial, own: Trial) -> str:
    """Empty if it may go live. Small losses cannot add up, since no weights at all is a bar too."""
    if held_back.new < max(held_back.live, held_back.without) - _ONE_THUMB:
        return "worse on held-back votes"
    if own.new < max(own.live, own.without) - max(_OWN_SLACK * own.cases, 1):
        return "worse on the operator's own questions"
    return ""
