"""The figures for one retriever on one set, each from 0 to 100."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from agent.knowledge.evaluation.labelled import Labelled
from agent.knowledge.search import Found
from agent.sureness import is_sure_faq

DEPTH = 10
_BINS = 10


class Outcome(NamedTuple):
    documents: list[str]
    """Best first."""
    confidence: float
    seconds: float
    is_sure: bool = False
    """Its first result would be given word for word, with no check."""

    @classmethod
    def of(cls, found: Found, seconds: float) -> Self:
        documents = [hit.chunk.document_id for hit in found.hits]
        return cls(documents, found.confidence, seconds, any(map(is_sure_faq, found.hits[:1])))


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
        percent(np.sum(own == 1), len(own)),
        percent(np.sum(own <= 3), len(own)),
        percent(np.sum(1 / own), len(own)),
        percent(np.sum(below + up_to) / 2, len(own) * len(others)),
        None
        if bins is None
        else percent(np.abs(np.bincount(bins, confidence - (ranks == 1))).sum(), len(ranks)),
        round(float(np.median([outcome.seconds for outcome in outcomes])) * 1000, 2),
    )


def sureness(
    questions: Sequence[Labelled], outcomes: Sequence[Outcome]
) -> tuple[float | None, float | None]:
    """How many questions get a sure FAQ answer, and how many of those answers are right."""
    pairs = zip(questions, outcomes, strict=True)
    sure = [_rank(question, outcome) == 1 for question, outcome in pairs if outcome.is_sure]
    return percent(len(sure), len(questions)), percent(sum(sure), len(sure))


def _rank(question: Labelled, outcome: Outcome) -> float:
    found = enumerate(outcome.documents[:DEPTH], 1)
    return next((rank for rank, document in found if document in question.relevant), np.inf)


def percent(part: float | np.number, whole: int) -> float | None:
    return round(100 * float(part) / whole, 1) if whole else None
