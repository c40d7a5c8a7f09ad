"""The metrics that are read at a scrape, from this node's memory and from SQL."""

import asyncio
import shutil
from collections.abc import Iterator
from functools import cache
from time import monotonic
from typing import Any, get_args

from prometheus_client import Metric, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from sqlalchemy import ScalarSelect, Table, func, select

from agent.answers import Path
from agent.knowledge.imports.jobs import State as ImportState
from agent.providers.faults import Fault
from gateway.services import Services
from messaging.clock import now_ms
from messaging.periodic import on_the_beat
from messaging.turns import TurnState
from protocol.errors import Status
from protocol.hand_off import State as ChatState
from storage.database import DATABASE_ERRORS, Database
from storage.desk_tables import desk_chats
from storage.import_tables import imports
from storage.tables import turns
from storage.telemetry import metrics
from storage.webhook_tables import webhook_deliveries, webhooks

_DATABASE_SECONDS = 3
_LAG_SECONDS = 0.25


class _Reading(list[Metric]):
    def add(self, name: str, meaning: str, value: float) -> None:
        self.append(GaugeMetricFamily(f"feida_{name}", meaning, value))

    def add_by(self, label: str, name: str, meaning: str, **values: float) -> None:
        self.append(family := GaugeMetricFamily(f"feida_{name}", meaning, labels=[label]))
        for kind, value in values.items():
            family.add_metric([kind], value)

    def collect(self) -> Iterator[Metric]:
        yield from self
        yield from metrics.REGISTRY.collect()


async def scrape(services: Services) -> bytes:
    """In Prometheus's text format. A database that fails leaves out only its own part."""
    _register()
    reading = _Reading()
    _read_node(reading, services)
    is_up = True
    try:
        async with asyncio.timeout(_DATABASE_SECONDS):
            await _read_backlogs(reading, services.database)
    except (*DATABASE_ERRORS, TimeoutError):
        is_up = False
    reading.add("database_up", "Whether the database answered this scrape.", is_up)
    disk = await asyncio.to_thread(shutil.disk_usage, services.data_folder)
    reading.add("disk_free_bytes", "Free space where the data folder is.", disk.free)
    return await asyncio.to_thread(generate_latest, reading)


async def watch_loop() -> None:
    while True:
        due = monotonic() + (seconds := on_the_beat(_LAG_SECONDS))
        await asyncio.sleep(seconds)
        metrics.loop_lag_seconds.observe(max(monotonic() - due, 0))


@cache
def _register() -> None:
    """A series that began at 1 would hide its first rise from an alert."""
    ProcessCollector(registry=metrics.REGISTRY)
    for counter, values in (
        (metrics.messages_refused, (Status.SERVER_ERROR.name, Status.RATE_LIMITED.name)),
        (metrics.turns, [state for state in TurnState if state is not TurnState.PENDING]),
        (metrics.answers, (*get_args(Path), "cached")),
        (metrics.model_calls, ("ok", "cancelled", *get_args(Fault))),
        (metrics.model_tokens, ("input", "output")),
        (metrics.search_cache, ("hit", "miss")),
    ):
        for value in values:
            counter.labels(value.lower())


def _read_node(reading: _Reading, services: Services) -> None:
    cluster, tcp = services.cluster, sum(session.is_mobile for session in services.sessions)
    websocket = len(services.sessions) - tcp
    reading.add_by("transport", "connections", "Open connections.", websocket=websocket, tcp=tcp)
    reading.add("commit_queue", "Messages waiting to commit.", services.messaging.sending.backlog)
    reading.add("ready", "Whether every index is loaded.", services.agent.is_ready)
    reading.add("nodes", "Live nodes, as this one sees them.", len(cluster.nodes))
    if cluster.bus.is_open:
        reading.add("bus_up", "Whether this node reaches Redis.", not cluster.bus.is_down)


async def _read_backlogs(reading: _Reading, database: Database) -> None:
    is_queued = desk_chats.c.state == ChatState.QUEUED.value
    # By hook, since the deliveries' indexes begin with it.
    is_hooked = webhook_deliveries.c.hook_id.in_(select(webhooks.c.id))
    query = select(
        _count(turns, TurnState.PENDING),
        _count(desk_chats, ChatState.QUEUED),
        select(func.min(desk_chats.c.moved_at)).where(is_queued).scalar_subquery(),
        _count(webhook_deliveries, "pending").where(is_hooked),
        _count(imports, ImportState.QUEUED),
        _count(imports, ImportState.RUNNING),
    )
    [(pending, waiting, since, deliveries, queued, running)] = await database.rows(query)
    waited = max(now_ms() - since, 0) / 1000 if since else 0
    reading.add("turns_pending", "Questions with no outcome yet, on all nodes.", pending)
    reading.add("hand_off_queue", "Customers waiting for a person.", waiting)
    reading.add("hand_off_wait_seconds", "The longest wait in that queue.", waited)
    reading.add("webhook_backlog", "Events not yet delivered.", deliveries)
    reading.add_by("state", "imports", "Unfinished imports.", queued=queued, running=running)


def _count(table: Table, state: str) -> ScalarSelect[Any]:
    return select(func.count()).where(table.c.state == str(state)).scalar_subquery()
