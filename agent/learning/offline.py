"""Offline training: GraphSAGE weighs the graph's edges, and the gate tries the result."""

import random
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from agent.knowledge.evaluation.scoring import steady_search
from agent.knowledge.graph.arrays import Edge, Graph
from agent.knowledge.graph.weights import FIRST_WEIGHT, EdgeWeights
from agent.knowledge.keys import node_key
from agent.knowledge.learned.live import pack_edges, unpack_edges
from agent.knowledge.learned.sets import Summary, Trial, newest
from agent.knowledge.library import Library
from agent.knowledge.ranking.pool import Floats
from agent.knowledge.search import Found
from agent.knowledge.store import KnowledgeStore
from agent.learning import gate
from agent.learning.voters import Ballots
from agent.run import PASSAGES
from messaging.clock import now_ms

_MAX_RISE = 0.1
"""No weight falls, so that no link which an author wrote is cut on the model's opinion."""
_PROBED_CHUNKS = 128


def can_train() -> bool:
    return find_spec("torch") is not None


async def train(store: KnowledgeStore, library: Library, ballots: Ballots) -> Summary | None:
    """None if the graph has no edges. It needs `can_train`, and a library that serves nobody."""
    from agent.learning.sage import edge_scores
    from agent.learning.sage_inputs import features_of, pairs_of

    graph = await library.graph.settle()
    if not len(graph.targets):
        return None
    weights, basis = library.weights, library.basis
    before = newest(await weights.sets.history(), "graph")
    features = await features_of(store, graph, ballots.taught)
    values = _weights(graph, edge_scores(graph, features, pairs_of(graph, ballots.taught)))
    body = pack_edges(
        EdgeWeights.of(graph.keys[graph.sources()], graph.keys[graph.targets], values)
    )
    await weights.follow()
    held_back, own = await _try(store, library, graph, ballots, unpack_edges(body))
    refusal = gate.refusal(held_back, own)
    summary = Summary(
        "graph", now_ms(), len(values), ballots.last_vote, basis, held_back, own, refusal
    )
    return await weights.sets.add(summary, body, before)


def _weights(graph: Graph, scores: Floats) -> Floats:
    """Against edges of the same kind, since the walk knows what each kind is worth."""
    values = np.empty_like(scores)
    for kind in np.unique(graph.kinds):
        own = scores[is_kind := graph.kinds == kind]
        values[is_kind] = np.tanh((own - own.mean()) / (own.std() + 0.05))
    weights: Floats = FIRST_WEIGHT + _MAX_RISE * values.clip(0)
    return weights


async def _try(
    store: KnowledgeStore, library: Library, graph: Graph, ballots: Ballots, new: EdgeWeights
) -> tuple[Trial, Trial]:
    """Edge weights change no hit, only what the walk adds."""
    held_back = ballots.held_back
    ids = graph.chunk_ids[graph.chunk_ids != 0].tolist()
    sample = random.Random(0).sample(ids, min(len(ids), _PROBED_CHUNKS))
    probes = gate.probes_among((await store.read(sample)).values(), with_titles=True)
    asked = [(each.lesson.question, each.lesson.earlier) for each in held_back]
    asked += [(probe.question, ()) for probe in probes]
    shown = [[each.node for each in ballot.lesson.shown] for ballot in held_back]
    linked = [_with_links(graph, node_key(probe.chunk)) for probe in probes]
    search = await steady_search(library)
    live, walks = library.graph.weights, []
    try:
        for library.graph.weights in (new, live, EdgeWeights()):
            walks.append([await search(*each, PASSAGES, False) for each in asked])
    finally:
        library.graph.weights = live
    split = len(held_back)

    def chances(walked: list[Found]) -> list[float]:
        return list(map(_share_held, walked[:split], shown))

    def links_kept(walked: list[Found]) -> float:
        return sum(map(_share_held, walked[split:], linked))

    return (
        gate.held_back_trial(held_back, chances, *walks),
        gate.own_trial(len(probes), links_kept, *walks),
    )


def _with_links(graph: Graph, key: int) -> list[int]:
    (node,) = graph.find([key])
    leaving = slice(graph.starts[node], graph.starts[node + 1])
    return [key, *graph.keys[graph.targets[leaving][graph.kinds[leaving] == Edge.LINK]].tolist()]


def _share_held(found: Found, keys: Sequence[int]) -> float:
    held = {node_key(hit.chunk) for hit in (*found.hits, *found.related)}
    return sum(key in held for key in keys) / len(keys)
