"""A bot's graph as search uses it: the nodes and edges, their weights, and what blocks them."""

from agent.knowledge.graph.arrays import Edge, Graph
from agent.knowledge.graph.follower import GraphFollower
from agent.knowledge.graph.sensitive import SensitiveWords
from agent.knowledge.graph.walk import Walk
from agent.knowledge.graph.weights import EdgeWeights
from agent.knowledge.keys import node_key
from agent.knowledge.keyword_follower import KeywordFollower
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.search import Found, Hit
from agent.knowledge.store import KnowledgeStore


class KnowledgeGraph:
    def __init__(self, store: KnowledgeStore, bot_id: str, keywords: KeywordFollower) -> None:
        self.is_on = True
        self.weights = EdgeWeights()
        self.sensitive = SensitiveWords(())
        """Each of the three may be replaced at any time, and holds from the next search."""
        self.follower = GraphFollower(store, bot_id, keywords)

    @property
    def stamp(self) -> tuple[bool, int, int, int]:
        """Differs whenever the same hits might lead elsewhere, and is alike in every process."""
        return self.is_on, self.follower.version, self.weights.digest, self.sensitive.digest

    def walk(self, index: Snapshot, found: Found, with_related: bool = True) -> Found:
        """Adds to hits from that index, and changes none of them. Blocks.

        Without `with_related`, only the sequel to a passage is wanted.
        """
        graph = self.follower.graph
        if not (self.is_on and found.hits and (with_related or _may_go_on(graph, found.hits[0]))):
            return found
        return Walk(graph, self.weights, self.sensitive.blocks, index, found).run()

    async def settle(self) -> Graph:
        """Wait until it has all that SQL holds now, and SQL has it, however long that takes."""
        await self.follower.keywords.refresh()
        await self.follower.settle()
        return self.follower.graph


def _may_go_on(graph: Graph, hit: Hit) -> bool:
    if hit.chunk.phrasings or (node := graph.find([node_key(hit.chunk)]).item()) < 0:
        return False
    kinds = graph.kinds[graph.starts[node] : graph.starts[node + 1]].tolist()
    return Edge.NEXT in kinds or Edge.LINK in kinds
