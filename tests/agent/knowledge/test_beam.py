"""Beam search, against trying every path."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.knowledge.graph.arrays import Graph, Lookup
from agent.knowledge.graph.beam import beam_search
from agent.knowledge.graph.weights import EdgeWeights

SIZE = 12
NODES = st.integers(0, SIZE - 1)
# Sixteenths multiply exactly.
WEIGHTS = st.integers(1, 16).map(lambda sixteenths: sixteenths / 16)
EDGES = st.dictionaries(st.tuples(NODES, NODES), st.none() | WEIGHTS, min_size=15, max_size=60)
SEEDS = st.dictionaries(NODES, WEIGHTS, min_size=1, max_size=4)
QUICK = settings(max_examples=40, derandomize=True, deadline=None)


def search(edges, seeds, blocked=(), **limits):
    """An edge whose weight is None has learned none."""
    keys = np.arange(SIZE) * 7919 - 40_000
    sources, targets = np.array(sorted(edges), np.int32).T.copy()
    starts = sources.searchsorted(np.arange(SIZE + 1)).astype(np.int32)
    kinds = np.zeros(len(edges), np.uint8)
    graph = Graph(keys, keys, starts, starts, targets, kinds, Lookup(keys))
    learned = {edge: weight for edge, weight in edges.items() if weight}
    ends = keys[np.array(list(learned), int).reshape(-1, 2).T]
    weights = EdgeWeights.of(*ends, list(learned.values()))
    return beam_search(graph, weights, seeds, blocked.__contains__, **limits)


def every_path(edges, seeds, blocked):
    paths = [(score, (node,)) for node, score in seeds.items() if node not in blocked]
    for _ in range(3):
        paths = [
            (score * (weight or 0.5), (*nodes, target))
            for score, nodes in paths
            for (source, target), weight in edges.items()
            if source == nodes[-1] and target not in blocked
        ]
        yield from paths


@QUICK
@given(EDGES, SEEDS, st.sets(NODES, max_size=3))
def test_a_wide_beam_finds_the_best_path_to_every_node(edges, seeds, blocked):
    best = {}
    for score, nodes in every_path(edges, seeds, blocked):
        if score > best.get(nodes[-1], seeds.get(nodes[-1], 0)):
            best[nodes[-1]] = score
    found = search(edges, seeds, blocked, width=SIZE, enough=1)
    assert {path.nodes[-1]: path.score for path in found} == best


@QUICK
@given(EDGES, SEEDS, st.sets(NODES, max_size=3), st.integers(1, 4))
def test_a_narrow_beam_gives_real_paths_and_the_best_of_all(edges, seeds, blocked, width):
    real = set(every_path(edges, seeds, blocked))
    found = search(edges, seeds, blocked, width=width)
    assert {(path.score, path.nodes) for path in found} <= real
    assert all(sum(len(path.kinds) == depth for path in found) <= width for depth in (1, 2, 3))
    scores = [path.score for path in found]
    assert scores == sorted(scores, reverse=True)
    gains = [score for score, nodes in real if score > seeds.get(nodes[-1], 0)]
    assert scores[:1] == sorted(gains)[-1:]


@pytest.mark.parametrize(("weight", "reached"), [(None, [1, 2, 3]), (0.8, [1, 2, 3]), (0.9, [1])])
def test_a_sure_seed_takes_a_step_and_a_sure_path_ends_the_search(weight, reached):
    chain = {(0, 1): weight, (1, 2): None, (2, 3): None, (3, 4): None}
    assert [path.nodes[-1] for path in search(chain, {0: 1.0})] == reached


def test_the_beam_is_eight_wide_and_a_blocked_node_takes_no_place_in_it():
    star = {(0, target): None for target in range(1, SIZE)}
    assert [path.nodes[-1] for path in search(star, {0: 1.0}, {1, 2})] == list(range(3, 11))
