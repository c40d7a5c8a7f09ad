"""Taking back what the bots remember of a customer, and have learned from them."""

from collections.abc import Sequence
from math import inf

from sqlalchemy import select, union

from agent.insights.service import Insights
from agent.knowledge.examples import forget_teacher
from agent.knowledge.learned.node_rows import NodeRows
from agent.knowledge.store import KnowledgeStore
from agent.learning.votes import VoteLog
from agent.privacy.holdings import has_id, rounds_of, voters_of
from agent.service import Agent
from storage.knowledge_tables import examples, sources
from storage.paging import delete_in_pages
from storage.report_tables import miss_lessons, report_conversations, report_turns
from storage.tables import api_rounds
from storage.vote_tables import votes


class Unlearning:
    def __init__(self, knowledge: KnowledgeStore, agent: Agent, insights: Insights) -> None:
        self._insights = insights
        self._knowledge = knowledge
        self._database = knowledge.database
        self._agent = agent
        self._votes = VoteLog(knowledge.database)

    async def bots_taught_by(self, customer_id: str) -> set[str]:
        by_example = (
            select(sources.c.bot_id)
            .join(examples, examples.c.source == sources.c.id)
            .where(has_id(examples.c.teacher, customer_id))
        )
        by_miss = select(miss_lessons.c.bot_id).where(has_id(miss_lessons.c.customer, customer_id))
        return {bot_id for (bot_id,) in await self._database.rows(union(by_example, by_miss))}

    async def count_first(self, seconds: float = inf) -> None:
        """Call before deleting turns, so that the reports' sums do not shrink."""
        await self._insights.follower.catch_up(seconds)

    async def forget_lessons(self, user_id: str) -> None:
        """Call once their turns are gone."""
        for bot_id in await self.bots_taught_by(user_id) & self._agent.bots.keys():
            await forget_teacher(self._knowledge, bot_id, user_id)
        await self._insights.eraser.forget_customer(user_id)

    async def forget_idle(self, user_ids: Sequence[str]) -> None:
        """What an admin took into an FAQ entry is the team's by now, and stays."""
        database = self._database
        await delete_in_pages(database, miss_lessons.c.id, miss_lessons.c.customer.in_(user_ids))
        naming = (examples.c.teacher, report_conversations.c.customer, report_turns.c.customer)
        named = union(*(select(column).where(column.in_(user_ids)) for column in naming))
        for (user_id,) in await database.rows(named):
            await self.forget_lessons(user_id)

    async def forget_votes_and_memory(self, customer_id: str) -> None:
        database = self._database
        voted = votes.c.voter.in_(await voters_of(database, customer_id))
        for (voter,) in await database.rows(select(votes.c.voter).where(voted).distinct()):
            await self._votes.erase_voter(voter)
        await delete_in_pages(database, api_rounds.c.id, await rounds_of(database, customer_id))

    async def forget_votes_and_memory_before(self, ms: int) -> None:
        await self._votes.erase_before(ms)
        await delete_in_pages(self._database, api_rounds.c.id, api_rounds.c.asked_at < ms)

    async def prune_weights(self) -> None:
        """Takes out the words of erased votes, without waiting for the schedule to notice."""
        for bot_id in list(self._agent.bots):
            await NodeRows(self._database, bot_id).prune()
