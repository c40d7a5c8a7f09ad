"""Lets an admin see how a bot searches, without asking it."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from agent.answers import MAX_QUESTION_LENGTH
from agent.knowledge.searchable import SearchStatus
from agent.search_preview import SearchTest, try_search
from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.knowledge_calls import BotQuery, bot_of

routes = Routes("Knowledge")

_Question: TypeAlias = Annotated[str, Meta(min_length=1, max_length=MAX_QUESTION_LENGTH)]


class TestedQuestion(Struct, forbid_unknown_fields=True):
    question: _Question
    earlier: Annotated[
        list[_Question], Meta(max_length=20, description="The questions before it, oldest first.")
    ] = []


@routes.post("/api/knowledge/test", Access.ADMIN, audited=False)
async def test_search(call: Call, query: BotQuery, body: TestedQuestion) -> SearchTest:
    """Searches as the bot would, and tells how it would go on. It calls no model."""
    agent = call.services.agent
    bot, has_model = agent.bot(query.bot), agent.mode == "model"
    return await try_search(
        bot, agent.registry.library(bot.id), body.question, body.earlier, has_model=has_model
    )


@routes.get("/api/knowledge/status", Access.ADMIN)
async def show_search_status(call: Call, query: BotQuery) -> SearchStatus:
    """Tells whether a bot searches by meaning too, how far behind it is, and who holds it."""
    return await call.services.agent.registry.library(bot_of(call, query)).report()
