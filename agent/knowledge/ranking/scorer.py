"""Evidence to probabilities, by a small network. `python -m bench.calibrate` fits its weights."""

import math
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np

from agent.knowledge.ranking.pool import Floats

Method: TypeAlias = Literal["keywords", "hybrid"]
WEIGHTS = Path(__file__).with_name("weights.json")


# Entries that compete for a question often both answer it, so a rival costs less than its share.
RIVALRY = 0.3


class Weights(NamedTuple):
    """Each matrix's last row is its bias."""

    hidden: Floats
    output: Floats
    """From the hidden units and then the evidence itself, to a rank and a sureness."""
    odds: float
    """Scales a chance's odds, so that first results are right as often as it says."""


class Verdict(NamedTuple):
    shares: list[float]
    """Each candidate's claim to be the best. They add up to 1."""
    answerable: float
    """The chance that any of them answers."""
    odds: float

    def chance(self, share: float) -> float:
        raw = self.answerable * math.pow(min(share, 1), RIVALRY)
        return raw * self.odds / (raw * self.odds + 1 - raw)


def judge(evidence: Floats, weights: Weights) -> Verdict:
    hidden = np.tanh(evidence @ weights.hidden[:-1] + weights.hidden[-1])
    rank, sureness = (np.hstack([hidden, evidence]) @ weights.output[:-1] + weights.output[-1]).T
    shares = np.exp(rank - rank.max())
    shares /= shares.sum()
    return Verdict(shares.tolist(), (1 + math.tanh(shares @ sureness / 2)) / 2, weights.odds)


@cache
def weights_for(method: Method) -> Weights:
    hidden, output, odds = msgspec.json.decode(WEIGHTS.read_bytes())[method]
    return Weights(np.array(hidden, np.float32), np.array(output, np.float32), odds)


def chance_with_share(method: Method, chance: float, share: float, new_share: float) -> float:
    """What a result's chance would have been with another share. Chances do not add up."""
    odds = weights_for(method).odds
    raw = chance / (chance + odds * (1 - chance))
    return Verdict([], min(raw / math.pow(share, RIVALRY), 1), odds).chance(new_share)
