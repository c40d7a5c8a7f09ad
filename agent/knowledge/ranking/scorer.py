"""Evidence to probabilities, by a small network. `python -m bench.calibrate` fits its weights."""

from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np

from agent.knowledge.ranking.pool import Floats

Method: TypeAlias = Literal["keywords", "hybrid"]
WEIGHTS = Path(__file__).with_name("weights.json")


class _Layers(NamedTuple):
    """Each matrix's last row is its bias."""

    hidden: Floats
    output: Floats
    """From the hidden units and then the evidence itself, to a rank and a sureness."""


def chances(evidence: Floats, method: Method) -> Floats:
    """For each candidate, the chance that it is the answer. What is left of 1 is for none."""
    layers = _load()[method]
    hidden = np.tanh(evidence @ layers.hidden[:-1] + layers.hidden[-1])
    rank, sureness = (np.hstack([hidden, evidence]) @ layers.output[:-1] + layers.output[-1]).T
    shares = np.exp(rank - rank.max())
    shares /= shares.sum()
    is_answerable = (1 + np.tanh(shares @ sureness / 2)) / 2
    found: Floats = shares * is_answerable
    return found


@cache
def _load() -> dict[Method, _Layers]:
    stored = msgspec.json.decode(WEIGHTS.read_bytes(), type=dict[Method, list[list[list[float]]]])
    return {
        method: _Layers(*(np.array(matrix, np.float32) for matrix in matrices))
        for method, matrices in stored.items()
    }
