"""The figures for one retriever on one set, each from 0 to 100."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from agent.knowledge.evaluation.labelled import Labelled

DEPTH = 10
_BINS = 10


class Outcome(NamedTuple):
    documents: list[str]
    """Best first."""
    confidence: float
    seconds: float


class Figures(Struct):
    """A figure is None where the set has no questions of the kind that it needs."""

    retriever: str
    hit_at_1: float | None
    hit_at_3: float | None
    mrr_at_10: float | None
    auroc: float | None
    """How well confidence tells answerable questions from the others."""
    calibration_error: float | None
    """The mean gap between confidence and the share of first results that are right."""
    median_ms: float


def measure(
    name: str, questions: Sequence[Labelled], outcomes: Sequence[Outcome], *, is_chance: bool
) -> Figures:
    ranks = np.array(list(map(_rank, questions, outcomes)))
    is_answerable = np.array([bool(question.relevant) for question in questions])
    confidence = np.array([outcome.confidence for outcome in outcomes])
    own = ranks[is_answerable]
    others = np.sort(confidence[~is_answerable])
    below, up_to = (
        others.searchsorted(confidence[is_answerable], side) for side in ("left", "right")
    )
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int) if is_chance else None
    return Figures(
        name,
        _percent(np.sum(own == 1), len(own)),
        _percent(np.sum(own <= 3), len(own)),
        _percent(np.sum(1 / own), len(own)),
        _percent(np.sum(below + up_to) / 2, len(own) * len(others)),
        None
        if bins is None
        else _percent(np.abs(np.bincount(bins, confidence - (ranks == 1))).sum(), len(ranks)),
        round(float(np.median([outcome.seconds for outcome in outcomes])) * 1000, 2),
    )


def _rank(question: Labelled, outcome: Outcome) -> float:
    found = enumerate(outcome.documents[:DEPTH], 1)
    return next((rank for rank, document in found if document in question.relevant), np.inf)


def _percent(part: float | np.number, whole: int) -> float | None:
    return round(100 * float(part) / whole, 1) if whole else None
