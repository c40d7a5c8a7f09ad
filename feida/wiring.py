"""Builds the database and the agent from settings, for the server and the terminal alike."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from agent.bots import GUIDE, Bot
from agent.bots.erasing import Eraser
from agent.bots.registry import Registry, Shelving
from agent.bots.spread.folders import Folders
from agent.bots.store import BotStore
from agent.knowledge.cache.subgraphs import Subgraphs
from agent.knowledge.imports.uploads import Uploads
from agent.knowledge.library import Library
from agent.knowledge.manual import Manual
from agent.knowledge.meaning.link import WorkerLink
from agent.knowledge.meaning.wire import Order
from agent.knowledge.store import KnowledgeStore
from agent.model_switch import ModelSwitch
from agent.service import Agent
from feida.console import note
from feida.cost_settings import open_answering
from feida.data_folder import DataFolder
from feida.model_settings import lineup_of
from feida.settings import Settings
from storage.cluster.membership import Cluster
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.errors import OperatorError
from storage.restores import RESTORED
from storage.schema import migrate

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
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    """Migrated, and with the bots' ids taken before anyone else can have them."""
    database = database_of(settings, folder := DataFolder(settings.data))
    try:
        await migrate(database, folder.other_servers)
        await asyncio.to_thread(folder.follow_restore, (await RESTORED.read(database)).id)
        await BotStore(database).register_built_in()
        yield database
    finally:
        await database.close()


@asynccontextmanager
async def open_for_command(settings: Settings) -> AsyncIterator[Database]:
    """A failure ends in one line. Not for a server, whose log must not quote the driver."""
    async with open_database(settings) as database:
        try:
            yield database
        except DATABASE_ERRORS as error:
            raise OperatorError(f"{database.label} failed: {driver_error(error)}") from error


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

        answering = open_answering(settings, database, cluster)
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


def note_if_new(settings: Settings) -> None:
    """For a command that is most likely meant for a server which has run before."""
    folder = DataFolder(settings.data)
    if settings.database_url is None and not folder.database.exists():
        note(f"Starting a new database in {folder.path}. For another server's, give its --data.")


def database_of(settings: Settings, folder: DataFolder) -> Database:
    if settings.database_url is None:
        return Database.sqlite(folder.database)
    file = settings.database_password_file
    password = file.read_text().strip() if file else None
    return Database.mysql(settings.database_url.get_secret_value(), password)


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
