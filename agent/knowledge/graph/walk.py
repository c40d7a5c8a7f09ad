"""One question's walk: from flat search's hits, to the few passages worth adding to them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from heapq import nlargest
from itertools import islice, pairwise
from math import prod
from typing import NamedTuple, cast

from agent.knowledge.chunks import Chunk
from agent.knowledge.entries import Entry
from agent.knowledge.graph.arrays import Edge, Graph
from agent.knowledge.graph.beam import Path, beam_search
from agent.knowledge.graph.order import is_next_step
from agent.knowledge.graph.steps import EdgeName, Step
from agent.knowledge.graph.wanted import Wanted
from agent.knowledge.graph.weights import FIRST_WEIGHT, EdgeWeights
from agent.knowledge.keys import node_key
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.search import Found, Hit
from agent.knowledge.terms import stems

MAX_RELATED = 3
_SEEDS = 4
_MIN_SEED = 0.02
_MAX_PAGE = 200
_MAX_PAGES = 3
_LANDING_TERMS = 12
_MAX_READ = 12
_PROMISE: dict[int, float] = {
    Edge.NEXT: 0.7,
    Edge.LINK: 1.0,
    Edge.CONFIRMED: 1.0,
    Edge.BACKLINK: 0.7,
    Edge.PREVIOUS: 0.5,
    Edge.SIMILAR: 0.3,
}
"""How far an edge of each kind is trusted to lead to the rest of an answer, against a link."""
_ASKS_FOR: dict[tuple[int, ...], set[str]] = {
    (Edge.NEXT,): {*stems(["next", "after", "afterwards"]), "然后", "之后", "以后", "接下", "下一"},
    (Edge.PREVIOUS,): {*stems(["before", "previous"]), "之前", "上一"},
}
_SENT_ON = 0.2
"""What an author's own pointer is worth, as a share of the question's terms."""
_MIN_WORTH = 0.06
_MIN_SEE_ALSO = 0.15


class _Passage(NamedTuple):
    chunk: Chunk
    terms: set[str]
    """The question's, that it holds."""


class Walk:
    """Everything here blocks. Text comes from the hits' own index, so none is older than theirs."""

    def __init__(
        self,
        graph: Graph,
        weights: EdgeWeights,
        is_sensitive: Callable[[Snapshot, int], bool],
        index: Snapshot,
        found: Found,
    ) -> None:
        self._graph = graph
        self._weights = weights
        self._is_sensitive = is_sensitive
        self._index = index
        self._found = found
        self._wanted = Wanted(found.weights)
        self._passages: dict[int, _Passage] = {}

    def run(self) -> Found:
        hits = self._found.hits[:_SEEDS]
        nodes: list[int] = self._graph.find([node_key(hit.chunk) for hit in hits]).tolist()
        reaches = self._reaches(nodes, [hit.score for hit in hits])
        if not reaches:
            return self._found
        self._load(node for path in reaches for node in path.nodes)
        reaches |= {landed: reaches[path] for path, landed in self._landings(reaches)}
        worths = {
            path: reach * (self._gain(path) + _SENT_ON * self._is_sent_on(path))
            for path, reach in reaches.items()
            if self._is_whole(path)
        }
        ranked = sorted(worths, key=worths.__getitem__, reverse=True)
        ranked = [path for path in ranked if worths[path] >= _MIN_WORTH]
        sequels = (path for path in ranked if path.nodes[0] == nodes[0] and self._is_sequel(path))
        sequel = next(map(self._hit, sequels), None)
        return self._found._replace(related=self._new_among(ranked), sequel=sequel)

    def _reaches(self, nodes: list[int], scores: list[float]) -> dict[Path, float]:
        """The paths worth reading, best first. An unweighted link from the best seed has 1."""
        seeds: dict[int, float] = {}
        for node, score in zip(nodes, scores, strict=True):
            if node >= 0:
                seeds.setdefault(node, max(score, _MIN_SEED))
        if not seeds:
            return {}
        search = partial(beam_search, self._graph, self._weights, is_blocked=self._is_blocked)
        # Apart too, since the beam has no path to a hit that is as likely as the first.
        paths = search(seeds) + search(dict(islice(seeds.items(), 1)), depth=1)
        unit = max(seeds.values()) * FIRST_WEIGHT
        reaches = {p: p.score / unit * prod(map(_PROMISE.__getitem__, p.kinds)) for p in paths}
        best = nlargest(_MAX_READ, reaches, key=reaches.__getitem__)
        return {path: reaches[path] for path in best if reaches[path] >= _MIN_WORTH}

    def _is_blocked(self, node: int) -> bool:
        chunk_id = self._chunk_id(node)
        return bool(chunk_id) and (
            self._index.hides(chunk_id) or self._is_sensitive(self._index, chunk_id)
        )

    def _landings(self, paths: Iterable[Path]) -> Iterator[tuple[Path, Path]]:
        """A link to a whole page also lands on the passage of it that fits the question best."""
        weights = self._found.weights
        for path in islice(filter(self._ends_atop_a_page, paths), _MAX_PAGES):
            top, seed = path.nodes[-1], self._passages[path.nodes[0]]
            page = self._graph.chunk_ids[top : self._graph.page_ends[top]][:_MAX_PAGE].tolist()
            left = (term for term in weights if term not in seed.terms)
            boosts = dict.fromkeys(nlargest(_LANDING_TERMS, left, key=weights.__getitem__), 1.0)
            if boosts and (entry := self._index.best_among(page, boosts)):
                node = top + page.index(abs(entry.id))
                if node not in path.nodes and not self._is_blocked(node):
                    self._take(node, entry)
                    yield path, path._replace(nodes=(*path.nodes[:-1], node))

    def _ends_atop_a_page(self, path: Path) -> bool:
        top, ends = path.nodes[-1], self._graph.page_ends.data
        return (
            path.kinds[-1] == Edge.LINK
            and ends[top] > top + 1
            and (top == 0 or ends[top - 1] == top)
            and self._is_whole(path)
        )

    def _load(self, nodes: Iterable[int]) -> None:
        wanted = {self._chunk_id(node): node for node in set(nodes)}
        wanted.pop(0, None)
        for entry in self._index.entries([*wanted, *(-chunk_id for chunk_id in wanted)]):
            self._take(wanted[abs(entry.id)], entry)

    def _take(self, node: int, entry: Entry) -> None:
        if node not in self._passages:
            self._passages[node] = _Passage(entry.chunk(), set())
        self._passages[node].terms.update(self._wanted.held_by(entry))

    def _is_whole(self, path: Path) -> bool:
        """It ends on a chunk, and none of its chunks has gone since the graph was joined."""
        return path.nodes[-1] in self._passages and all(
            node in self._passages or not self._chunk_id(node) for node in path.nodes
        )

    def _gain(self, path: Path) -> float:
        """The share of the question that its end speaks of and its seed does not."""
        seed, end = self._passages[path.nodes[0]], self._passages[path.nodes[-1]]
        return self._wanted.share(end.terms - seed.terms)

    def _is_sent_on(self, path: Path) -> bool:
        """An author, an operator or the question itself says that its end goes with its seed."""
        if not _ASKS_FOR.get(path.kinds, set()).isdisjoint(self._found.weights):
            return True
        if path.kinds != (Edge.NEXT,):
            return path.kinds in ((Edge.LINK,), (Edge.CONFIRMED, Edge.CONFIRMED))
        before, after = (self._passages[node].chunk for node in path.nodes)
        return before.title == after.title or is_next_step(before, after)

    def _is_sequel(self, path: Path) -> bool:
        if path.kinds == (Edge.NEXT,):
            return is_next_step(*(self._passages[node].chunk for node in path.nodes))
        return path.kinds == (Edge.LINK,) and self._gain(path) >= _MIN_SEE_ALSO

    def _new_among(self, paths: Iterable[Path]) -> tuple[Hit, ...]:
        said = {(hit.chunk.title, hit.chunk.text) for hit in self._found.hits}
        related: list[Hit] = []
        for path in paths:
            chunk = self._passages[path.nodes[-1]].chunk
            if (chunk.title, chunk.text) not in said and len(related) < MAX_RELATED:
                said.add((chunk.title, chunk.text))
                related.append(self._hit(path))
        return tuple(related)

    def _hit(self, path: Path) -> Hit:
        names = ["hit", *(Edge(kind).name.lower() for kind in path.kinds)]
        chunks = [own.chunk if (own := self._passages.get(node)) else None for node in path.nodes]
        nodes = [(chunk.document_id, chunk.title) if chunk else ("", "") for chunk in chunks]
        scores = pairwise((1, *path.earlier, path.score))
        via = tuple(
            Step(cast(EdgeName, name), *node, round(after / before, 4))
            for name, node, (before, after) in zip(names, nodes, scores, strict=True)
        )
        return Hit(self._passages[path.nodes[-1]].chunk, path.score, 0, False, via)

    def _chunk_id(self, node: int) -> int:
        return int(self._graph.chunk_ids.item(node))
