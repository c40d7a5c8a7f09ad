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
_ROUNDING = 0.02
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


def held_back_trial(
    ballots: Sequence[Ballot],
    chances: Callable[[_W], Iterable[float]],
    new: _W,
    live: _W,
    without: _W,
) -> Trial:
    """`chances` gives, for each ballot, the chance that what it was shown is right."""
    own, *bars = (_likelihoods(ballots, chances(weights)) for weights in (new, live, without))
    worst = max((bar[source] - own[source] for bar in bars for source in own), default=0)
    totals = [round(sum(each.values()), 2) for each in (own, *bars)]
    return Trial(len(ballots), totals[0], totals[1], totals[2], round(max(worst, 0), 2))


def own_trial(cases: int, score: Callable[[_W], float], new: _W, live: _W, without: _W) -> Trial:
    return Trial(cases, *(round(score(weights), 2) for weights in (new, live, without)))


def refusal(held_back: Trial, own: Trial) -> str:
    """Empty if it may go live. Small losses cannot add up, since no weights at all is a bar too."""
    if held_back.new + held_back.spared < max(held_back.live, held_back.without) - _ROUNDING:
        return "worse on held-back votes"
    if own.new < max(own.live, own.without) - max(_OWN_SLACK * own.cases, 1):
        return "worse on the operator's own questions"
    return ""


def _likelihoods(ballots: Sequence[Ballot], chances: Iterable[float]) -> dict[int, float]:
    """Each source's mean log-likelihood. It judges only what was shown, and allows wrong thumbs."""
    counts = Counter(ballot.source for ballot in ballots)
    means = dict.fromkeys(counts, 0.0)
    for ballot, chance in zip(ballots, chances, strict=True):
        agreement = chance if ballot.strength > 0 else 1 - chance
        likelihood = (1 + (VOTE_ODDS - 1) * agreement) / (1 + VOTE_ODDS)
        means[ballot.source] += math.log(likelihood) / counts[ballot.source]
    return means
