"""Corrects flat search by what voters thought of its answers to the nearest questions.

Kernel ridge regression, solved afresh for each question on its nearest nodes, moves the
candidates' log-shares. A source has one node among those, and the strongest pull on an entry is cut
down to the second strongest, so a source that nobody agrees with changes nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.knowledge.graph.arrays import Lookup
from agent.knowledge.learned.nodes import Case, Nodes
from agent.knowledge.meaning.vectors import unpack
from agent.knowledge.ranking.kernel import blend, gram_weights, word_cosines
from agent.knowledge.ranking.pool import Floats

VOTE_ODDS = 9
"""One thumb in ten is taken to be wrong."""

_POOL = 400
_NEIGHBOURS = 32
_RIDGE = 0.7
_GAIN = 20
_DISCOUNT = 0.5
"""How much of a node's own shares is taken off its weights, as known to flat search already."""
_CAUTION = 0.75
"""Votes and flat search read the same words, so their sum would be too sure."""
_PROFILE_POWER = 0.25
_MIN_OVERLAP = 0.1
_SAME_QUESTION = 0.7
_MAX_MAJORITY = 6
_MAX_ANSWERABLE = 0.95
_UNEARNED_RISE, _PRAISED = 3, 0.15
_FEW_SOURCES, _BENEFIT = 6, 0.7
_EVENING_POWER = 0.25
_HALF_MATURE, _SAME_HALF_MATURE = 10, 0.5
"""Votes have half their effect with so many sources a candidate, or on this very question."""
_GRAMS = 0x10000
_TINY = 1e-12

Rows = NDArray[np.intp]


class Corrected(NamedTuple):
    shares: Floats
    answerable: float


class VotedQuestions:
    """It never changes, and its methods block."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self._words, self._edges = nodes["words"], nodes["edges"]
        grams = self._words["grams"]
        spread = np.bincount(grams.ravel(), minlength=_GRAMS)
        self._gram_weights = gram_weights(len(nodes) + 1, spread + 1)
        self._gram_weights[0] = 0
        self._lengths = np.sqrt(np.square(self._gram_weights).take(grams).sum(axis=1)) + _TINY

        keys, entries = np.unique(self._edges["keys"], return_inverse=True)
        self._find, self._entries = Lookup(keys), entries.reshape(self._edges["keys"].shape)
        self._profiles = _profile(self._edges["shares"])
        rows, columns = ((self._edges["weights"] > 0.5) | (self._edges["said"] != 0)).nonzero()
        _, sources = np.unique(self._words["source"], return_inverse=True)
        pairs = np.unique(sources[rows] * len(keys) + self._entries[rows, columns])
        self._heard = np.bincount(pairs % max(len(keys), 1), minlength=len(keys) + 1)
        """How many sources have spoken of each entry. The last stands for one that is unknown."""

    def correct(self, case: Case) -> Corrected | None:
        """None if no vote bears on it. Nodes of the case's own source are passed over."""
        entries = self._find(case.keys)
        rows, overlaps = self._pool(case, entries)
        if len(rows) < 2:
            return None
        rows, near = self._nearest(case, rows, overlaps)
        if len(rows) < 2:
            return None
        pulls = np.linalg.solve(self._between(case, rows), near)[:, None]
        edges = self._edges[rows]
        meets = edges["keys"][:, :, None] == case.keys

        def on_candidates(values: Floats) -> Floats:
            laid: Floats = (meets * values[:, :, None]).sum(axis=1)
            return laid

        residuals = on_candidates(edges["weights"] - _DISCOUNT * edges["shares"])
        heard = self._heard[entries]
        usual = np.average(heard, weights=_profile(case.shares))
        shifts = _evened(_agreed(pulls * residuals), heard, usual)
        sameness = np.square(((near - _SAME_QUESTION) / (1 - _SAME_QUESTION)).clip(0))
        # Where votes are sparse, which entry has one nearby is mostly chance.
        evidence = usual / _HALF_MATURE + _agreed(sameness[:, None])[0] / _SAME_HALF_MATURE
        maturity = evidence / (evidence + 1)
        ranks = np.log(case.shares + _TINY) + _GAIN * maturity * shifts
        ranks /= 1 + _CAUTION * maturity * _agreed(pulls).clip(0)
        shares = np.exp(ranks - ranks.max())
        shares /= shares.sum()

        # Votes on this very question also say whether any candidate answers it.
        said = on_candidates(edges["said"])
        odds = VOTE_ODDS ** _majority(sameness[:, None] * said)
        shares *= odds / (shares @ odds)
        kept = float(case.shares @ odds)
        trust = min(case.answerable, _MAX_ANSWERABLE) if kept < 1 else case.answerable
        answerable = case.answerable * kept / (trust * kept + 1 - trust)
        # That its rivals were voted down does not make an unlikely entry right.
        earned = _UNEARNED_RISE * case.shares + _agreed(pulls * said.clip(0)).clip(0) / _PRAISED
        return Corrected(shares, answerable * float(np.minimum(shares, earned).sum()))

    def _pool(self, case: Case, entries: NDArray[np.int32]) -> tuple[Rows, Floats]:
        """The nodes whose candidates flat search saw most as it sees the case's, and how much."""
        profile = np.zeros(len(self._heard), np.float32)
        profile[entries] = _profile(case.shares)
        overlaps = np.einsum("ij,ij->i", profile.take(self._entries), self._profiles)
        (rows,) = (overlaps > _MIN_OVERLAP).nonzero()
        own, subjects = case.node["words"], self._words["subject"][rows]
        is_others = self._words["source"][rows] != own["source"]
        rows = rows[is_others & ((subjects == 0) | (subjects == own["subject"]))]
        if len(rows) > _POOL:
            rows = rows[np.argpartition(-overlaps[rows], _POOL)[:_POOL]]
        return rows, overlaps[rows]

    def _nearest(self, case: Case, rows: Rows, overlaps: Floats) -> tuple[Rows, Floats]:
        own = case.node["words"]["grams"]
        asked = np.zeros(_GRAMS, np.float32)
        asked[own] = np.square(self._gram_weights[own])
        near = asked.take(self._words["grams"][rows]).sum(axis=1)
        near /= self._lengths[rows] * (np.sqrt(asked[own].sum()) + _TINY)
        places, vectors = self._vectors(case, rows)
        if len(places):
            (vector,) = unpack(case.node["vector"], vectors.shape[1])
            near[places] = _blended(case, near[places], vectors @ vector)
        near *= _damping(overlaps)
        order = np.argsort(-near)
        _, firsts = np.unique(self._words["source"][rows[order]], return_index=True)
        best = order[np.sort(firsts)[:_NEIGHBOURS]]
        return rows[best], near[best]

    def _between(self, case: Case, rows: Rows) -> Floats:
        """The kernel among those nodes, with the ridge."""
        grams = self._words["grams"][rows]
        texts, columns = grams.nonzero()
        features = grams[texts, columns]
        weights = self._gram_weights[features] / self._lengths[rows][texts]
        kernel = word_cosines(len(rows), texts, features, weights)
        places, vectors = self._vectors(case, rows)
        if len(places):
            square = np.ix_(places, places)
            kernel[square] = _blended(case, kernel[square], vectors @ vectors.T)
        entries, columns = np.unique(self._entries[rows], return_inverse=True)
        profiles = np.zeros((len(rows), len(entries)), np.float32)
        np.put_along_axis(profiles, columns.reshape(len(rows), -1), self._profiles[rows], axis=1)
        kernel *= _damping(profiles @ profiles.T)
        kernel += _RIDGE * np.eye(len(rows), dtype=np.float32)
        return kernel

    def _vectors(self, case: Case, rows: Rows) -> tuple[Rows, Floats]:
        """Which of them the case's own encoder has read, and their vectors."""
        own = case.node["vector"]
        is_alike = self._words["unrelated"][rows] == case.node["words"]["unrelated"]
        (places,) = (is_alike & bool(own)).nonzero()
        return places, unpack(b"".join(self.nodes["vector"][rows[places]]), len(own) or 1)


def _blended(case: Case, by_words: Floats, cosines: Floats) -> Floats:
    own = case.node["words"]
    return blend(by_words, cosines, own["unrelated"], own["chinese_share"])


def _profile(shares: Floats) -> Floats:
    roots = shares**_PROFILE_POWER
    profile: Floats = roots / (np.linalg.norm(roots, axis=-1, keepdims=True) + _TINY)
    return profile


def _damping(overlaps: Floats) -> Floats:
    """Questions that flat search sends to different entries are half as alike."""
    return ((1 + overlaps) / 2).astype(np.float32)


def _evened(shifts: Floats, heard: NDArray[np.intp], usual: float) -> Floats:
    """An entry that few have voted on, such as a new one, must not lose for that alone."""
    scarcity = ((usual + _FEW_SOURCES) / (heard + _FEW_SOURCES)) ** _EVENING_POWER
    evened = np.where(shifts > 0, shifts * scarcity, shifts)
    evened += _BENEFIT * evened.max().clip(0) / (1 + heard / _FEW_SOURCES)
    return evened.astype(np.float32)


def _agreed(pulls: Floats) -> Floats:
    """The sum of each column, with its strongest pull either way cut down to the next."""
    ranked = np.sort(pulls, axis=0)
    total: Floats = pulls.clip(ranked[1].clip(None, 0), ranked[-2].clip(0)).sum(axis=0)
    return total


def _majority(votes: Floats) -> Floats:
    """The sum of each column, less the strongest vote on the winning side."""
    total = votes.sum(axis=0)
    up = (total - votes.max(axis=0).clip(0)).clip(0, _MAX_MAJORITY)
    down = (total - votes.min(axis=0).clip(None, 0)).clip(-_MAX_MAJORITY, 0)
    majority: Floats = up + down
    return majority
