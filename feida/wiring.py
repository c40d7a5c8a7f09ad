"""Builds the agent from settings, for the server and the terminal alike."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from agent.answering import Answering
from agent.bots import GUIDE, Bot
from agent.bots.erasing import Eraser
from agent.bots.registry import Registry, Shelving
from agent.bots.spread.folders import Folders
from agent.capacity import Capacity
from agent.capacity.budget import Budget, DailyTokens
from agent.capacity.slots import Slots
from agent.knowledge.cache.subgraphs import Subgraphs
from agent.knowledge.imports.uploads import Uploads
from agent.knowledge.library import Library
from agent.knowledge.manual import Manual
from agent.knowledge.meaning.link import WorkerLink
from agent.knowledge.meaning.wire import Order
from agent.knowledge.store import KnowledgeStore
from agent.model_switch import ModelSwitch
from agent.service import Agent
from feida.cost_settings import MAX_ANSWERS
from feida.data_folder import DataFolder
from feida.databases import open_database, open_for_command
from feida.model_settings import lineup_of
from feida.settings import Settings
from storage.cluster.membership import Cluster
from storage.database import Database

# A wheel has the same layout as a checkout.
_ROOT = Path(__file__).parent.parent
MANUAL = _ROOT / "docs"
WEB_CLIENT = _ROOT / "client_web" / "dist"
CHINESE_ENCODER = "BAAI/bge-small-zh-v1.5"
INSTALL_SEMANTIC = (
    "make semantic" if (_ROOT / "Makefile").is_file() else "install Feida with its semantic extra"
)


@dataclass(frozen=True)
class Core:
    database: Database
    cluster: Cluster
    knowledge: KnowledgeStore
    agent: Agent
    eraser: Eraser
    open_library: Callable[[str, str], Library]
    """For a bot, with an encoder."""


@asynccontextmanager
async def open_core(
    settings: Settings, *, with_manual: bool = True, node_label: str = ""
) -> AsyncIterator[Core]:
    """A server gives its `node_label`, and joins the others on its database."""
    folder = DataFolder(settings.data)
    async with AsyncExitStack() as stack:
        opening = open_database if node_label else open_for_command
        database = await stack.enter_async_context(opening(settings))
        cluster = Cluster()
        stack.push_async_callback(cluster.leave)
        if node_label:
            redis_url = settings.redis_url.get_secret_value() if settings.redis_url else ""
            cluster.node = replace(cluster.node, number=folder.node_number)
            await cluster.join(database, node_label, redis_url, settings.lease_seconds)
            if cluster.is_shared:
                folder.node_number = cluster.node.number
        knowledge = KnowledgeStore(database)
        if with_manual:
            await Manual(knowledge, cluster, GUIDE.id, MANUAL).load()
        worker = WorkerLink(places_of(settings, database))
        stack.push_async_callback(worker.close)
        subgraphs = _open_subgraphs(settings)
        stack.push_async_callback(subgraphs.close)

        def open_library(bot_id: str, encoder: str) -> Library:
            return Library(knowledge, bot_id, folder.indexes, worker, encoder, subgraphs)

        answering = _open_answering(settings, database, cluster)
        stack.push_async_callback(answering.close)
        models = ModelSwitch(database, lineup_of(settings), answering)
        await models.follow()
        folders = Folders(folder.indexes, worker, settings.spare_index_minutes * 60)
        encoder_for = partial(_encoder_for, settings)
        shelving = Shelving(settings.index_copies, folders, open_library, encoder_for)
        registry = Registry(knowledge, cluster, shelving, settings.support_contact)
        stack.push_async_callback(registry.close)
        await registry.read()
        eraser = Eraser(database, Uploads(folder.path), registry.own_library)
        agent = Agent(registry, answering, models)
        yield Core(database, cluster, knowledge, agent, eraser, open_library)


def places_of(settings: Settings, database: Database) -> Order:
    indexes = DataFolder(settings.data).indexes
    return Order(database.engine.url, indexes, settings.encoder_cache, settings.chroma_url)


def _open_answering(settings: Settings, database: Database, cluster: Cluster) -> Answering:
    def limit(name: str, lifted: float = math.inf) -> float:
        """Turning rate limits off lifts the defaults, and keeps what was set."""
        holds = settings.rate_limits or name in settings.model_fields_set
        return float(getattr(settings, name)) if holds else lifted

    size = int(limit("max_answers", MAX_ANSWERS))
    tokens = DailyTokens(
        limit("daily_tokens"),
        limit("user_daily_tokens"),
        limit("guest_daily_tokens"),
        limit("guest_address_daily_tokens"),
    )
    slots = Slots(size, max(size // 2, 1), settings.queue_seconds)
    return Answering(Capacity(slots, Budget(database, cluster, tokens)))


def _open_subgraphs(settings: Settings) -> Subgraphs:
    if not settings.redis_url:
        return Subgraphs()
    from agent.knowledge.cache.redis_store import RedisStore  # It is slow to import.

    return Subgraphs(RedisStore(settings.redis_url.get_secret_value()))


def _encoder_for(settings: Settings, bot: Bot) -> str:
    return encoder_in(settings, bot.language)


def encoder_in(settings: Settings, language: str | None) -> str:
    is_chosen = "encoder" in settings.model_fields_set
    return CHINESE_ENCODER if language == "zh" and not is_chosen else settings.encoder
