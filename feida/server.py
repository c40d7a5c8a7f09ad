"""Starts the listeners and the background work, and stops them in the reverse order."""

import asyncio
import gc
import logging
import resource
import socket
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from aiohttp import web
from pydantic import SecretStr

from agent.bots import ASSISTANT, GUIDE
from agent.desk.tools import SWEEP_SECONDS, DeskTools, note_recall
from agent.knowledge.imports.service import Imports
from agent.knowledge.manual import Manual
from agent.knowledge.processes import share_one_heap
from agent.learning.schedule import Schedule
from agent.learning.votes_chat import ChatVotes
from agent.learning.votes_http import HttpVotes
from agent.service import Agent
from agent.turn_runner import TurnRunner
from feida.data_folder import DataFolder
from feida.draining import Doors, Drain, Signals
from feida.listeners import BACKLOG, Listener, address_to_open, open_listeners
from feida.media_settings import open_media
from feida.restarting import keep_watching, start_watching, wait_for_restore
from feida.search_text import describe
from feida.server_key import ServerKey
from feida.server_log import log_membership, start_log
from feida.settings import Settings
from feida.wiring import MANUAL, WEB_CLIENT, Core, open_core, places_of
from gateway.addresses import Addresses
from gateway.dispatch import Dispatch
from gateway.gauges import watch_loop
from gateway.http_app import build_app
from gateway.http_silence import SilenceWatch
from gateway.in_flight import InFlight
from gateway.routes.config import announce_bot
from gateway.routes.models import announce_mode
from gateway.services import Services
from gateway.session import CONNECT_SECONDS
from gateway.tcp import serve_tcp
from gateway.webhooks.service import Webhooks
from messaging.media import Media
from messaging.periodic import repeat
from messaging.secret import shared_secret
from messaging.service import Messaging
from messaging.shared_limits import SharedLimits
from messaging.sign_in.codes import Codes
from messaging.sign_in.courier import Courier
from messaging.sign_in.links import Links, link_address
from messaging.sign_in.passwords import Passwords

log = logging.getLogger(__name__)

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_SHUTDOWN_SECONDS = 2
_CANCEL_AGAIN_SECONDS = 3
_KEEPALIVE_SECONDS = 75  # Longer than a proxy keeps an idle connection.
_READ_BOTS_SECONDS = 0.25
_REFRESH_INDEX_SECONDS = 0.5
_TEND_SHARE_SECONDS = 0.25
_SWEEP_INDEXES_SECONDS = 10
_SWEEP_CHUNKS_SECONDS = 60
_MANUAL_SECONDS = 5
_CLOSE_SILENT_SECONDS = 2
_FORGET_CODES_SECONDS = 600
_FOLLOW_WEIGHTS_SECONDS = 1
_FOLLOW_MODEL_SECONDS = 1
_FOLLOW_KEY_SECONDS = 1


async def serve(settings: Settings) -> None:
    """Runs until SIGINT or SIGTERM."""
    share_one_heap()
    folder = DataFolder(settings.data)
    _allow_many_connections()
    start_log(settings, socket.gethostname())
    await wait_for_restore(settings, folder)
    async with AsyncExitStack() as stack:
        stack.enter_context(folder.held_by_server())
        # Bound first, so that a taken port fails before anything is changed.
        http, tcp = stack.enter_context(open_listeners(settings))
        label = f"{socket.gethostname()}:{http.port}"
        start_log(settings, label)
        core = await stack.enter_async_context(open_core(settings, node_label=label))
        watch = await start_watching(core.database, folder)
        _run_beside(stack, keep_watching(watch, folder))
        media = await stack.enter_async_context(
            open_media(settings, folder.path, core.database, core.cluster)
        )
        messaging = await Messaging.open(core.database, core.cluster, admits_guests=settings.guests)
        stack.push_async_callback(messaging.close)
        messaging.users.serves = core.agent.serves
        secret = await shared_secret(core.database)
        votes = ChatVotes(core.database, messaging, core.agent, secret)
        messaging.recalls.erasers.append(votes.erase_recalled)
        runner = TurnRunner(core.agent, messaging, votes, settings.lease_seconds)
        messaging.sending.turn_taker = runner
        stack.push_async_callback(runner.close)

        is_shared = core.cluster.is_shared
        key = await ServerKey.open(
            _reveal(settings.api_key), folder, core.database, is_shared=is_shared
        )
        services = _services(settings, folder, core, messaging, media, http, votes, secret, key)
        services.rereading.readers.append(services.webhooks.reread)
        services.rereading.listen()
        registry = core.agent.registry
        registry.watchers += [partial(announce_bot, services.sessions), core.eraser.note_change]
        core.agent.models.watchers.append(partial(announce_mode, services.sessions))
        messaging.recalls.erasers.append(note_recall)
        stack.push_async_callback(services.desk_tools.index.close)
        registry.watchers.append(lambda *_: messaging.desk.upkeep.note_change_of_bots())
        stack.push_async_callback(services.webhooks.close)
        await services.webhooks.follow()
        await runner.leases.resume()
        messaging.recalls.erasers.append(services.insights.eraser.erase_recalled)
        await services.imports.recover()
        address = address_to_open(settings, http.port)
        folder.address_file.write_text(address)
        admin_link = await services.links.make_for_first_admin(is_shared=is_shared)
        doors = await _listen(stack, services, http, tcp)
        for job in (
            _warm_up(core.agent),
            watch_loop(),
            messaging.keep_house(),
            services.imports.run(),
            services.webhooks.run(),
            services.privacy.run(),
            repeat(registry.read, _READ_BOTS_SECONDS),
            repeat(core.agent.models.follow, _FOLLOW_MODEL_SECONDS),
            repeat(key.follow, _FOLLOW_KEY_SECONDS),
            repeat(registry.check_libraries, _REFRESH_INDEX_SECONDS),
            repeat(registry.tend_share, _TEND_SHARE_SECONDS),
            repeat(registry.sweep, _SWEEP_INDEXES_SECONDS),
            repeat(core.eraser.finish_removals, 0),
            repeat(core.knowledge.sweep, _SWEEP_CHUNKS_SECONDS),
            repeat(
                Manual(core.knowledge, core.cluster, GUIDE.id, MANUAL).take_over, _MANUAL_SECONDS
            ),
            repeat(services.desk_tools.sweep, SWEEP_SECONDS),
            repeat(services.insights.keep_up, 0),
            runner.run(),
            repeat(services.sessions.close_silent, _CLOSE_SILENT_SECONDS),
            repeat(services.codes.forget_expired, _FORGET_CODES_SECONDS),
        ):
            _run_beside(stack, job)
        places = places_of(settings, core.database)
        schedule = Schedule(
            core.database, core.cluster, registry, places, settings.train_hours * 3600
        )
        _run_beside(stack, repeat(schedule.follow, _FOLLOW_WEIGHTS_SECONDS))
        if settings.learn_minutes:
            _run_beside(stack, repeat(schedule.learn, settings.learn_minutes * 60))

        signals = Signals()
        print(_banner(settings, folder, core, address, tcp, admin_link), flush=True)
        log.info(
            "Listening on %s", label, extra={"event": "started", "number": core.cluster.node.number}
        )
        log_membership(core.cluster)
        core.cluster.refusal.add_done_callback(lambda _: signals.first.set())
        await signals.first.wait()
        log.info("Stopping", extra={"event": "stopping"})
        if core.cluster.refusal.done():
            raise core.cluster.refusal.result()
        await Drain(services, runner, doors).run(settings.drain_seconds, signals.second)
    log.info("Stopped", extra={"event": "stopped"})


def _services(
    settings: Settings,
    folder: DataFolder,
    core: Core,
    messaging: Messaging,
    media: Media,
    http: Listener,
    votes: ChatVotes,
    secret: str,
    key: ServerKey,
) -> Services:
    database = core.database
    limits = SharedLimits(core.cluster.bus, secret, enabled=settings.rate_limits)
    courier = Courier(
        _reveal(settings.smtp_url),
        settings.smtp_from,
        _reveal(settings.code_hook_url),
        _reveal(settings.code_hook_token),
    )
    return Services(
        database,
        core.cluster,
        messaging,
        media,
        core.agent,
        core.eraser,
        core.knowledge,
        Imports(
            core.knowledge, core.cluster, core.agent, folder.path, settings.crawl_private_networks
        ),
        Dispatch(messaging, media, votes, limits),
        HttpVotes(database, core.agent, secret),
        Addresses(
            settings.public_url,
            settings.trusted_proxies,
            "https" if http.tls else "http",
            http.port,
            settings.keyless_networks,
            settings.tcp_proxy_protocol,
        ),
        Codes(
            database,
            messaging.users,
            messaging.logins,
            courier.deliver,
            limits,
            sign_up=settings.sign_up == "open",
        ),
        Passwords(database, messaging.logins, limits),
        Links(database),
        key.value,
        desk_tools=DeskTools(core.knowledge, core.agent, folder.indexes, limits),
        webhooks=Webhooks(
            database,
            core.cluster,
            messaging.outbox,
            core.agent.bots,
            settings.public_url,
            settings.webhook_private_networks,
        ),
        data_folder=folder.path,
        guest_rate=limits.make("new guests from this address", per_second=1, burst=120),
    )


def _reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


async def _listen(
    stack: AsyncExitStack, services: Services, http: Listener, tcp: Listener
) -> Doors:
    app = build_app(services, WEB_CLIENT)
    app.middlewares.insert(0, (silence := SilenceWatch()).note_request)
    app.middlewares.append((requests := InFlight(services.cluster)).note_request)
    app.on_response_prepare.append(requests.end_keep_alive)
    runner = web.AppRunner(
        app,
        access_log=None,
        keepalive_timeout=_KEEPALIVE_SECONDS,
        shutdown_timeout=_SHUTDOWN_SECONDS,
    )
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    assert runner.server
    _run_beside(stack, repeat(partial(silence.close_silent, runner.server), CONNECT_SECONDS / 2))
    site = web.SockSite(runner, http.socket, ssl_context=http.tls, backlog=BACKLOG)
    await site.start()
    listener = await asyncio.start_server(
        partial(serve_tcp, services),
        sock=tcp.socket,
        backlog=BACKLOG,
        ssl=tcp.tls,
        ssl_handshake_timeout=CONNECT_SECONDS if tcp.tls else None,
    )
    stack.push_async_callback(services.sessions.close_all)
    stack.callback(services.messaging.desk.board.close)
    stack.callback(listener.close)
    return Doors(site, listener, requests)


async def _warm_up(agent: Agent) -> None:
    await agent.warm_up()
    log.info("Ready to answer", extra={"event": "ready"})
    # The libraries' objects live for good, and each full collection would walk them again.
    gc.collect()
    gc.freeze()
    # A burst of questions makes many objects that soon go by themselves.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _run_beside(stack: AsyncExitStack, job: Coroutine[Any, Any, None]) -> None:
    stack.push_async_callback(_end, asyncio.create_task(job))


async def _end(task: asyncio.Task[None]) -> None:
    """On Python 3.11 any `wait_for` can lose a cancellation, the database pool's included."""
    while task.cancel():
        await asyncio.wait([task], timeout=_CANCEL_AGAIN_SECONDS)


def _allow_many_connections() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS reports a hard limit that it will not grant.
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def _banner(
    settings: Settings,
    folder: DataFolder,
    core: Core,
    address: str,
    tcp: Listener,
    admin_link: str | None,
) -> str:
    lines = [
        f"Feida is running. Open {address}",
        f"  Console   {address}/console, and the support desk at {address}/desk",
        f"  Bots      {core.agent.models.lineup.describe()}",
        f"  Search    {_search_mode(core.agent)}",
        f"  Database  {core.database.label}",
        f"  TCP       {tcp.host} port {tcp.port}, {'with' if tcp.tls else 'without'} TLS",
        f"  API key   {'as set' if settings.api_key else f'in {folder.api_key_file}'}",
    ]
    if admin_link:
        lines.append(f"  Admin     none yet. Create one at {link_address(address, admin_link)}")
    if not WEB_CLIENT.is_dir():
        lines.append("  The web client is not built: run `make run` in this checkout.")
    return "\n".join(lines)


def _search_mode(agent: Agent) -> str:
    status = agent.registry.own_library(ASSISTANT.id).status
    if status.vectors.state == "off":
        return describe(status)
    return f"keywords now, and meaning too once {status.encoder} has loaded"
