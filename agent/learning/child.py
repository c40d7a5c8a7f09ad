"""The low-priority process in which a server learns. It names each bot that it has finished."""

import asyncio
import logging
from contextlib import AsyncExitStack
from typing import NamedTuple

import uvloop

from agent.knowledge.cache.subgraphs import Subgraphs
from agent.knowledge.learned.sets import Kind, Outrun
from agent.knowledge.library import Library
from agent.knowledge.meaning.link import WorkerLink
from agent.knowledge.meaning.wire import Order
from agent.knowledge.processes import LOW_PRIORITY, child_process, take_order
from agent.knowledge.store import KnowledgeStore
from agent.learning.offline import train
from agent.learning.online import Round
from agent.learning.voters import read_ballots
from agent.learning.votes import VoteLog
from storage.cluster.leases import Lease, LeaseLost, open_in_child

log = logging.getLogger(__name__)

_SECONDS_A_BOT = 1800


class Work(NamedTuple):
    places: Order
    kind: Kind
    encoders: dict[str, str]
    leases: dict[str, Lease]
    """Both by bot."""


async def work_apart(work: Work) -> list[str]:
    """The bots that have nothing left to learn of this kind."""
    finished: list[str] = []
    if work.encoders:
        async with child_process(__name__, work, LOW_PRIORITY) as process:
            assert process.stdout
            finished += [line.decode().strip() async for line in process.stdout]
    return finished


async def _work(work: Work) -> None:
    async with AsyncExitStack() as stack:
        store = KnowledgeStore(await open_in_child(work.places.database_url))
        stack.push_async_callback(store.database.close)
        worker = WorkerLink(work.places)
        stack.push_async_callback(worker.close)
        for bot_id, encoder in work.encoders.items():
            library = Library(store, bot_id, work.places.index_root, worker, encoder, Subgraphs())
            try:
                async with asyncio.timeout(_SECONDS_A_BOT):
                    with store.database.fenced(work.leases[bot_id].fence):
                        if await _learn(store, bot_id, library, work.kind):
                            print(bot_id, flush=True)
            except (Outrun, LeaseLost):
                pass
            except Exception as error:
                log.error("%s could not learn, and will try again", bot_id, exc_info=error)
            finally:
                await library.close()


async def _learn(store: KnowledgeStore, bot_id: str, library: Library, kind: Kind) -> bool:
    if kind == "votes":
        await library.graph.follower.close()  # A round takes no walk.
    await library.load()
    if library.status.vectors.state in ("loading", "fetching"):
        return False
    ballots = await read_ballots(VoteLog(store.database), bot_id)
    if kind == "graph":
        await train(store, library, ballots)
        return True
    made = await Round(library, ballots).run()
    if made and made.refusal:
        log.warning("%s's set of weights %d was refused: %s.", bot_id, made.version, made.refusal)
    return made is None or made.last_vote >= ballots.last_vote


if __name__ == "__main__":
    uvloop.run(_work(take_order()))
