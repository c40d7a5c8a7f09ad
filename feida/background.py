"""The work that a server does beside its connections, and how often."""

import asyncio
import gc
import logging
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack
from typing import Any, TypeAlias

from agent.bots import GUIDE
from agent.bots.store import VERSIONS
from agent.desk.tools import SWEEP_SECONDS
from agent.knowledge.manual import Manual
from agent.learning.schedule import Schedule
from agent.service import Agent
from feida.assembly import Parts
from feida.settings import Settings
from feida.wiring import MANUAL, places_of
from gateway.gauges import watch_loop
from messaging.periodic import repeat
from storage.lookout import LOOK_SECONDS, Lookout, Watch
from storage.schema_watch import SchemaWatch

log = logging.getLogger(__name__)

Job: TypeAlias = Coroutine[Any, Any, None]

_CANCEL_AGAIN_SECONDS = 3


def jobs_of(settings: Settings, parts: Parts, schema: SchemaWatch) -> Iterator[Job]:
    """They stop in the reverse order. One that repeats after 0 seconds waits by itself."""
    services = parts.services
    agent, registry = services.agent, services.agent.registry
    manual = Manual(services.knowledge, services.cluster, GUIDE.id, MANUAL)
    database, bots = services.database, Watch(on_change=VERSIONS, is_urgent=True)
    places = places_of(settings, database)
    schedule = Schedule(database, services.cluster, registry, places, settings.train_hours * 3600)
    key, turns = parts.key, parts.runner.leases
    watchers = (services.messaging, services.imports, services.webhooks, services.privacy)
    watches = [part.watch for part in (*watchers, agent.models, key, turns, schedule, schema)]
    yield _look_out(Lookout(database, [bots, *watches]))
    yield _warm_up(agent)
    yield watch_loop()
    yield services.messaging.keep_house()
    yield services.imports.run()
    yield services.webhooks.run()
    yield services.privacy.run()
    yield repeat(registry.read, seconds=0.25, watch=bots)
    yield repeat(agent.models.follow, seconds=1, watch=agent.models.watch)
    yield repeat(key.follow, seconds=1, watch=key.watch)
    yield repeat(registry.check_libraries, seconds=0.5)
    if services.cluster.is_shared:
        yield repeat(registry.tend_share, seconds=0.25)
    yield repeat(registry.sweep, seconds=10)
    yield repeat(services.eraser.finish_removals, seconds=0)
    yield repeat(services.knowledge.sweep, seconds=60)
    yield repeat(manual.take_over, seconds=5)
    yield repeat(services.desk_tools.sweep, SWEEP_SECONDS)
    yield repeat(services.insights.keep_up, seconds=0)
    yield parts.runner.run()
    yield repeat(services.sessions.close_silent, seconds=2)
    yield repeat(services.sessions.free_closed, seconds=1)
    yield repeat(services.codes.forget_expired, seconds=600)
    yield repeat(schedule.follow, seconds=1, watch=schedule.watch)
    yield repeat(schedule.prune, seconds=10)
    if settings.learn_minutes:
        yield repeat(schedule.learn, settings.learn_minutes * 60)


async def _look_out(lookout: Lookout) -> None:
    try:
        await repeat(lookout.look, LOOK_SECONDS)
    finally:
        await lookout.close()


async def _warm_up(agent: Agent) -> None:
    await agent.warm_up()
    log.info("Ready to answer", extra={"event": "ready"})
    # The libraries' objects live for good, and each full collection would walk them again.
    gc.collect()
    gc.freeze()


def run_beside(stack: AsyncExitStack, job: Job) -> None:
    """Until the stack closes."""
    task = asyncio.create_task(job)
    task.add_done_callback(_log_failure)
    stack.push_async_callback(_end, task)


def _log_failure(task: asyncio.Task[None]) -> None:
    """asyncio would say nothing while the stack holds the task, which is until the server stops."""
    if not task.cancelled() and (error := task.exception()):
        log.error("A background job has stopped for good", exc_info=error)


async def _end(task: asyncio.Task[None]) -> None:
    """On Python 3.11 a library's `wait_for`, such as the pool's, can lose a cancellation."""
    while task.cancel():
        await asyncio.wait([task], timeout=_CANCEL_AGAIN_SECONDS)
