"""A small GraphSAGE model: two layers, each with the mean of a sample of neighbours.

Only training imports this, since it needs torch.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from agent.knowledge.graph.arrays import Graph, Positions
from agent.knowledge.ranking.pool import Floats

_HIDDEN = 64
_FAN_OUT = 5
_PAIRS_A_STEP = 256
_MIN_STEPS, _MAX_STEPS = 30, 400
_EPOCHS = 5
_LEARNING_RATE = 0.003
_SHARPNESS = 5
_NODES_AT_ONCE = 2048
_EDGES_AT_ONCE = 50_000


class Pairs(NamedTuple):
    """Nodes that votes say do or do not belong together."""

    first: Positions
    second: Positions
    belong: NDArray[np.bool_]
    weights: Floats


class _Sage(nn.Module):
    def __init__(self, graph: Graph, features: Floats) -> None:
        """Rows of `features` past the graph's nodes are questions, which have no neighbours."""
        super().__init__()
        self._features = torch.from_numpy(features)
        alone = len(features) - len(graph.keys)
        self._starts = torch.from_numpy(np.pad(graph.starts, (0, alone), "edge")).long()
        self._targets = torch.from_numpy(graph.targets).long()
        self.first = nn.Linear(2 * features.shape[1], _HIDDEN)
        self.second = nn.Linear(2 * _HIDDEN, _HIDDEN)

    def forward(self, nodes: Tensor) -> Tensor:
        own, around = self._hidden(nodes), self._hidden(self._neighbours(nodes)).mean(-2)
        return functional.normalize(self.second(torch.cat([own, around], -1)), dim=-1)

    def _hidden(self, nodes: Tensor) -> Tensor:
        around = self._features[self._neighbours(nodes)].mean(-2)
        return functional.relu(self.first(torch.cat([self._features[nodes], around], -1)))

    def _neighbours(self, nodes: Tensor) -> Tensor:
        """A node that has none stands in for them."""
        nodes = nodes[..., None]
        starts, degrees = self._starts[nodes], self._starts[nodes + 1] - self._starts[nodes]
        edges = starts + (torch.rand(*nodes.shape[:-1], _FAN_OUT) * degrees).long()
        drawn = self._targets[edges.clamp(max=len(self._targets) - 1)]
        return torch.where(degrees > 0, drawn, nodes)


def edge_scores(graph: Graph, features: Floats, voted: Pairs) -> Floats:
    """Learns to tell edges and well-voted pairs from others. Gives the cosine of each edge's ends.

    The steps are bounded and each reads a sample, so only the last pass grows with the graph.
    """
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = _Sage(graph, features)
    sources, targets = (torch.from_numpy(ends).long() for ends in (graph.sources(), graph.targets))
    first, second, belong, weights = map(torch.from_numpy, voted)
    optimiser = torch.optim.Adam(model.parameters(), _LEARNING_RATE)

    def loss(cosines: Tensor, labels: Tensor, weight: Tensor | None = None) -> Tensor:
        return functional.binary_cross_entropy_with_logits(_SHARPNESS * cosines, labels, weight)

    steps = _EPOCHS * (len(targets) + len(first)) // _PAIRS_A_STEP
    for _ in range(min(max(steps, _MIN_STEPS), _MAX_STEPS)):
        edges = torch.randint(len(targets), (_PAIRS_A_STEP,))
        strangers = torch.randint(len(graph.keys), (_PAIRS_A_STEP,))
        start, end, other = model(torch.stack([sources[edges], targets[edges], strangers]))
        ones = torch.ones(_PAIRS_A_STEP)
        total = loss((start * end).sum(-1), ones) + loss((start * other).sum(-1), 1 - ones)
        if len(first):
            # A few votes must not weigh as much as all of the graph.
            drawn = torch.randint(len(first), (min(len(first), _PAIRS_A_STEP),))
            one, two = model(torch.stack([first[drawn], second[drawn]]).long())
            share = len(drawn) / _PAIRS_A_STEP
            total += share * loss((one * two).sum(-1), belong[drawn].float(), weights[drawn])
        optimiser.zero_grad()
        total.backward()  # type: ignore[no-untyped-call]
        optimiser.step()

    with torch.no_grad():
        nodes = torch.split(torch.arange(len(graph.keys)), _NODES_AT_ONCE)
        vectors = torch.cat([model(some) for some in nodes])
        ends = torch.split(torch.stack([sources, targets]), _EDGES_AT_ONCE, dim=1)
        scores: Floats = torch.cat([(vectors[a] * vectors[b]).sum(-1) for a, b in ends]).numpy()
    return scores
