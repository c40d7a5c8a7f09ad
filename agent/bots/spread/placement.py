"""Which nodes ought to hold a bot, and which of them have it ready.

The first follows from the live nodes alone. Each node tells the others the second when it changes.
It is only a hint: a node that is asked in vain says so, and the next is tried.
"""

import random
from collections.abc import Collection
from time import monotonic

from msgspec import Struct

from agent.bots.spread.errands import Errands
from agent.knowledge.searchable import Holder
from storage.cluster.membership import Cluster
from storage.cluster.seats import LIVE_NODES, Node
from storage.database import Database

_RETELL_SECONDS = 60


class _Ready(Struct, array_like=True):
    run: int
    bot_ids: frozenset[str]


class Placement:
    def __init__(self, cluster: Cluster, errands: Errands, copies: int) -> None:
        self._cluster = cluster
        self._errands = errands
        self._copies = copies
        self._holders: dict[str, list[Node]] = {}
        self._own = _Ready(cluster.node.run, frozenset())
        self._heard: dict[int, _Ready] = {}
        """By node number."""
        self._retell_at = 0.0
        cluster.watchers.append(self._note_change)
        cluster.bus.gap_watchers.append(self._note_change)
        cluster.bus.on(_Ready, self._hear)

    def holders(self, bot_id: str) -> list[Node]:
        if bot_id not in self._holders:
            self._holders[bot_id] = self._cluster.holders(bot_id, self._copies)
        return self._holders[bot_id]

    def is_mine(self, bot_id: str) -> bool:
        return any(map(self._is_me, self.holders(bot_id)))

    def is_ready_here(self, bot_id: str) -> bool:
        return bot_id in self._own.bot_ids

    def is_in_good_hands(self, bot_id: str) -> bool:
        """Whether all its holders have it ready, and can be asked."""
        return all(
            self._has_ready(node, bot_id) and self._errands.can_reach(node)
            for node in self.holders(bot_id)
        )

    def others_with(self, bot_id: str, *, only_ready: bool = False) -> list[Node]:
        """In the order to ask them: the ready, holders before former ones, the least busy first."""
        holders = self.holders(bot_id)
        ranked = [
            (not is_ready, node not in holders, self._errands.under_way[node.number], node)
            for node in self._cluster.nodes.values()
            if (is_ready := self._has_ready(node, bot_id)) or (node in holders and not only_ready)
            if not self._is_me(node)
        ]
        random.shuffle(ranked)
        return [rank[-1] for rank in sorted(ranked, key=lambda rank: rank[:-1])]

    def describe(self, bot_id: str) -> list[Holder]:
        nodes = self._cluster.nodes.values()
        ready = [node for node in nodes if self._has_ready(node, bot_id)]
        listed = dict.fromkeys([*self.holders(bot_id), *ready])
        return [Holder(node.number, node.label, node in ready) for node in listed]

    def tell(self, ready: Collection[str]) -> None:
        """Call often, with the bots that this node has ready."""
        if self._own.bot_ids != (bot_ids := frozenset(ready)) or monotonic() >= self._retell_at:
            self._own, self._retell_at = (
                _Ready(self._own.run, bot_ids),
                monotonic() + _RETELL_SECONDS,
            )
            for node in self._cluster.nodes.values():
                if not self._is_me(node):
                    self._cluster.bus.send(node.number, self._own)

    def _is_me(self, node: Node) -> bool:
        return node.run == self._own.run

    def _has_ready(self, node: Node, bot_id: str) -> bool:
        told = self._own if self._is_me(node) else self._heard.get(node.number)
        return told is not None and told.run == node.run and bot_id in told.bot_ids

    def _note_change(self) -> None:
        self._holders.clear()
        self._retell_at = 0

    def _hear(self, ready: _Ready, sender: int) -> None:
        before, self._heard[sender] = self._heard.get(sender), ready
        self._errands.note_alive(ready.run)
        if before is None or before.run != ready.run:  # It was not listening when it was told.
            self._cluster.bus.send(sender, self._own)


async def holders_in(database: Database, bot_id: str, copies: int) -> list[Holder]:
    """For a command, which is no node. None unless a cluster runs on the database."""
    seen = Cluster()
    rows = () if database.is_sqlite else await database.rows(LIVE_NODES)
    seen.nodes = {row.run: Node(*row) for row in rows if row.has_bus}
    return [Holder(node.number, node.label) for node in seen.holders(bot_id, copies)]
