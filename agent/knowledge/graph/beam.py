"""Beam search over a graph's arrays. No I/O."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from agent.knowledge.graph.arrays import Graph
from agent.knowledge.graph.weights import EdgeWeights

WIDTH = 8
DEPTH = 3
ENOUGH = 0.85


class Path(NamedTuple):
    score: float
    """Its seed's score, times the weight of each edge."""
    nodes: tuple[int, ...]
    kinds: tuple[int, ...] = ()
    earlier: tuple[float, ...] = ()
    """Its score at each node before the last."""


def beam_search(
    graph: Graph,
    weights: EdgeWeights,
    seeds: Mapping[int, float],
    is_blocked: Callable[[int], bool],
    width: int = WIDTH,
    depth: int = DEPTH,
    enough: float = ENOUGH,
) -> list[Path]:
    """The best path to each node that was in the beam at any depth, best first.

    It stops at the depth where a path scores above `enough`. A seed alone is no path, so even a
    sure one takes a step. `is_blocked` is asked only of nodes that would enter the beam.
    """
    beam = [Path(score, (node,)) for node, score in seeds.items() if not is_blocked(node)]
    best = {path.nodes[0]: path.score for path in beam}
    found: dict[int, Path] = {}
    for _ in range(depth):
        steps, beam = _steps_from(graph, weights, beam), []
        for score, path, node, kind in sorted(steps, key=itemgetter(0), reverse=True):
            if score > best.get(node, 0) and not is_blocked(node):
                best[node] = score
                way = (*path.nodes, node), (*path.kinds, kind), (*path.earlier, path.score)
                found[node] = Path(score, *way)
                beam.append(found[node])
                if len(beam) == width:
                    break
        if not beam or beam[0].score > enough:
            break
    return sorted(found.values(), key=itemgetter(0), reverse=True)


def _steps_from(
    graph: Graph, weights: EdgeWeights, beam: list[Path]
) -> list[tuple[float, Path, int, int]]:
    starts = graph.starts.data
    leaving = [
        (path, edge)
        for path in beam
        for edge in range(starts[path.nodes[-1]], starts[path.nodes[-1] + 1])
    ]
    edges = np.array([edge for _, edge in leaving], np.intp)
    targets = graph.targets[edges]
    source_keys = graph.keys[np.array([path.nodes[-1] for path, _ in leaving], np.intp)]
    columns = weights.between(source_keys, graph.keys[targets]), targets, graph.kinds[edges]
    return [
        (path.score * weight, path, node, kind)
        for (path, _), weight, node, kind in zip(
            leaving, *(column.tolist() for column in columns), strict=True
        )
    ]
