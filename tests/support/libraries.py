"""Libraries over the `knowledge` fixture's store."""

import asyncio
from contextlib import suppress

import psutil
import pytest

from agent.knowledge.cache.subgraphs import Subgraphs
from agent.knowledge.library import Library
from agent.knowledge.meaning.link import NO_ENCODER, WorkerLink
from agent.knowledge.meaning.wire import Order
from feida.settings import Settings
from tests.support.knowledge import BOT

ENCODER = Settings.model_fields["encoder"].default
ENCODER_CACHE = Settings.model_fields["encoder_cache"].default


@pytest.fixture
async def new_library(knowledge, tmp_path):
    """Each is as another process would have it, on the same data folder."""
    opened = []

    def make(encoder=NO_ENCODER, *, in_same_process=False, subgraphs=None):
        order = Order(knowledge.database.engine.url, tmp_path, ENCODER_CACHE)
        link = opened[-2] if in_same_process else WorkerLink(order)
        opened.extend(
            [link, Library(knowledge, BOT, tmp_path, link, str(encoder), subgraphs or Subgraphs())]
        )
        return opened[-1]

    yield make
    for each in reversed(opened):
        await each.close()


@pytest.fixture
def library(new_library):
    return new_library()


async def found(library, query, *earlier):
    return [hit.chunk.document_id for hit in (await library.search(query, earlier, 3)).hits]


async def until(look):
    """The first true value that it gives."""
    async with asyncio.timeout(90):
        while not (value := look()):
            await asyncio.sleep(0.02)
    return value


def children_running(parent, module):
    running = []
    for child in parent.children():
        with suppress(psutil.Error):
            if " ".join(child.cmdline()).endswith(module):
                running.append(child)
    return running
