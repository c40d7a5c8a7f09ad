"""Bots over HTTP. A change is in force when its reply is sent."""

from msgspec import Struct

from agent.bots.profile import Change, View, view_of
from agent.bots.word_list_child import read_words_apart
from agent.knowledge.reading.limits import UnreadableFile
from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.knowledge_calls import FORM, files_in
from protocol.errors import Refused, Status

routes = Routes("Bots")

_MAX_BODY_BYTES = 8 * 2**20  # For a full list of sensitive words.


class NewBot(Change, kw_only=True):
    id: str


class Bots(Struct):
    bots: list[View]


class RemovedBot(Struct):
    removed: str


class WordsInFile(Struct):
    words: list[str]
    notes: list[str]


@routes.get("/api/bots", Access.ADMIN)
async def list_bots(call: Call) -> Bots:
    """Lists every bot, without its sensitive words."""
    return Bots(await call.services.agent.registry.store.views())


@routes.post("/api/bots", Access.ADMIN, status=201, max_body_bytes=_MAX_BODY_BYTES)
async def add_bot(call: Call, body: NewBot) -> View:
    """Adds a bot, hidden from guests until it is published."""
    registry = call.services.agent.registry
    view = await registry.store.add(body.id, body)
    call.audit(view.id)
    await call.services.rereading.everywhere()
    return view


@routes.get("/api/bots/{id}", Access.ADMIN)
async def show_bot(call: Call, id: str) -> View:
    """Gives a bot as it is in force."""
    return await call.services.agent.registry.store.view(id)


@routes.get("/api/bots/{id}/defaults", Access.ADMIN)
async def show_bot_defaults(call: Call, id: str) -> View:
    """Gives a bot as it would be with nothing set."""
    return view_of(call.services.agent.bot(id).id, {}, with_words=False)


@routes.patch("/api/bots/{id}", Access.ADMIN, max_body_bytes=_MAX_BODY_BYTES)
async def change_bot(call: Call, id: str, body: Change) -> View:
    """Changes the fields that are given."""
    registry = call.services.agent.registry
    view = await registry.store.change(id, body)
    await call.services.rereading.everywhere()
    return view


@routes.delete("/api/bots/{id}", Access.ADMIN)
async def remove_bot(call: Call, id: str) -> RemovedBot:
    """Removes a bot with its knowledge. Its chats stay readable."""
    registry = call.services.agent.registry
    await registry.store.remove(id)
    await call.services.rereading.everywhere()
    await call.services.eraser.erase(id)
    return RemovedBot(id)


@routes.post(
    "/api/word-lists", Access.ADMIN, consumes=FORM, errors=(408, 413, 415, 507), audited=False
)
async def read_word_list(call: Call) -> WordsInFile:
    """Gives the words in one uploaded file, to be added to a bot. It changes nothing."""
    async with call.services.imports.borrowed(files_in(call.request)) as (file, *others):
        if others:
            raise Refused(Status.INVALID_PARAMETER, "Send one file at a time.")
        try:
            return WordsInFile(*await read_words_apart(file.path))
        except UnreadableFile as error:
            raise Refused(Status.UNREADABLE, f"The file cannot be read: {error}.") from error
