"""A bot's knowledge in a cluster, wherever it is held. One is made for each question."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from agent.bots.spread.router import Router
from agent.bots.spread.tasks import Encoding, Following, Outcome, Reporting, Searching, Stamping
from agent.knowledge.cache.searches import Asked, Counts, Stamp
from agent.knowledge.graph.sensitive import SensitiveWords
from agent.knowledge.meaning.wire import VectorStatus
from agent.knowledge.query import recent
from agent.knowledge.search import Found
from agent.knowledge.searchable import Encoded, SearchStatus
from agent.knowledge.store import KnowledgeStore
from agent.words import Words

_UNREACHABLE = VectorStatus("unavailable", "no node that holds the bot answers")


@dataclass
class Reach:
    router: Router
    store: KnowledgeStore
    bot_id: str
    encoder: str
    sensitive: SensitiveWords
    counts: Counts
    is_pressed: bool = False
    has_votes: bool = False
    _stamp: Stamp | None = None
    """That of all its work so far, which more than one holder may have done."""

    def keeps(self, stamp: Stamp) -> bool:
        return stamp == self._stamp

    async def words(self) -> Words:
        return await self.sensitive.words()

    async def is_empty(self) -> bool:
        return await self.store.is_empty(self.bot_id)

    async def stamp(self) -> Stamp:
        outcome = self._noted(await self.router.surely(self.bot_id, Stamping()))
        assert outcome.stamp
        self._stamp = outcome.stamp
        return outcome.stamp

    async def search(
        self,
        question: str,
        earlier: Sequence[str],
        limit: int,
        *,
        per_document: bool = False,
        with_related: bool = True,
        turn: str = "",
    ) -> Found:
        task = Searching(Asked(question, recent(earlier), limit, per_document, with_related), turn)
        outcome = self._noted(await self.router.surely(self.bot_id, task))
        if not outcome.is_kept or outcome.stamp != self._stamp:
            self._stamp = None
        assert outcome.found
        return outcome.found

    async def meaning_of(self, question: str) -> Encoded | None:
        outcome = await self.router.if_held(self.bot_id, Encoding(question))
        return self._noted(outcome).encoded if outcome else None

    async def report(self) -> SearchStatus:
        """That of the node which would get the next question."""
        outcome = await self.router.if_held(self.bot_id, Reporting())
        status = self._noted(outcome).status if outcome else None
        status = status or SearchStatus("keywords", self.encoder, _UNREACHABLE, 0)
        return replace(status, holders=self.router.placement.describe(self.bot_id))

    async def refresh(self) -> None:
        await self.router.everywhere(self.bot_id, Following("import"))

    async def follow_edit(self) -> None:
        await self.router.everywhere(self.bot_id, Following("edit"))

    async def follow_weights(self) -> None:
        await self.router.everywhere(self.bot_id, Following("weights"))

    def _noted(self, outcome: Outcome) -> Outcome:
        self.is_pressed, self.has_votes = outcome.is_pressed, outcome.has_votes
        return outcome
