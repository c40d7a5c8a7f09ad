"""What GraphSAGE reads: each node's terms as a vector, and the pairs that votes speak of."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from agent.knowledge.entries import hashes
from agent.knowledge.graph.arrays import Graph
from agent.knowledge.keys import question_key
from agent.knowledge.ranking.kernel import gram_weights
from agent.knowledge.ranking.pool import Floats
from agent.knowledge.store import KnowledgeStore
from agent.knowledge.terms import terms
from agent.learning.sage import Pairs
from agent.learning.voters import Ballot
from storage.paging import PAGE_ROWS

_DIMENSIONS = 128
_MAX_CHARACTERS = 500
_MAX_TERMS = 128
_TERMS = 0x10000
_VOTES_A_SOURCE = 10


async def features_of(store: KnowledgeStore, graph: Graph, ballots: Sequence[Ballot]) -> Floats:
    """A row for each node and then each ballot: TF-IDF, folded into a few signed dimensions."""
    held = np.zeros((len(graph.keys) + len(ballots), _MAX_TERMS), np.uint16)

    def put(row: int, text: str) -> None:
        distinct = list(dict.fromkeys(terms(text[:_MAX_CHARACTERS])))[:_MAX_TERMS]
        held[row, : len(distinct)] = np.array(hashes(distinct), np.uint32) % _TERMS

    for start in range(0, np.count_nonzero(graph.chunk_ids), PAGE_ROWS):
        ids = graph.chunk_ids[start : start + PAGE_ROWS].tolist()
        chunks = await store.read(ids)
        for row, chunk in enumerate(map(chunks.get, ids), start):
            if chunk is None:
                continue
            put(row, chunk.searched_text)
            confirmed = chunk.learned.splitlines()
            nodes = graph.find(list(map(question_key, confirmed))).tolist()
            for node, question in zip(nodes, confirmed, strict=True):
                if node >= 0:
                    put(node, question)
    for row, ballot in enumerate(ballots, len(graph.keys)):
        put(row, ballot.lesson.question)

    parts = np.array_split(held, len(held) // PAGE_ROWS + 1)
    spread = sum((np.bincount(part.ravel(), minlength=_TERMS) for part in parts), np.ones(1, int))
    weights = gram_weights(len(held) + 1, spread)
    weights[0] = 0
    weights[_TERMS // 2 :] *= -1
    features = np.zeros((len(held), _DIMENSIONS), np.float32)
    for column in held.T:
        features[np.arange(len(held)), column % _DIMENSIONS] += weights[column]
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-9
    return features


def pairs_of(graph: Graph, ballots: Sequence[Ballot]) -> Pairs:
    """A question with each passage of its answer, and the first of those with the others."""
    counts = Counter(ballot.source for ballot in ballots)
    rows: list[tuple[int, int, bool, float]] = []
    for question, ballot in enumerate(ballots, len(graph.keys)):
        nodes = graph.find([shown.node for shown in ballot.lesson.shown])
        shown: list[int] = nodes[nodes >= 0].tolist()
        pairs = [(question, node) for node in shown]
        if ballot.lesson.path != "choices":  # Those are rivals, whatever the vote.
            pairs += [(shown[0], node) for node in shown[1:]]
        weight = min(_VOTES_A_SOURCE / counts[ballot.source], 1)
        rows += [(*pair, ballot.strength > 0, weight) for pair in pairs]
    first, second, belong, weights = np.array(rows, np.float64).reshape(-1, 4).T
    return Pairs(
        first.astype(np.int32), second.astype(np.int32), belong > 0, weights.astype(np.float32)
    )
