"""Starts the listeners and the background work, and stops them in the reverse order."""

import asyncio
import logging
import resource
import socket
from contextlib import AsyncExitStack, suppress
from functools import partial

from aiohttp import web

from agent.knowledge.processes import share_one_heap
from feida.assembly import assemble
from feida.background import jobs_of, run_beside
from feida.banner import banner
from feida.data_folder import DataFolder
from feida.draining import Doors, Drain, Signals
from feida.listeners import BACKLOG, Listener, address_to_open, open_listeners
from feida.restarting import keep_watching, start_watching, wait_for_restore
from feida.server_log import log_membership, start_log
from feida.settings import Settings
from feida.wiring import WEB_CLIENT, open_core
from gateway.http_app import build_app
from gateway.http_silence import SilenceWatch
from gateway.in_flight import InFlight
from gateway.services import Services
from gateway.session import CONNECT_SECONDS
from gateway.tcp import serve_tcp
from messaging.periodic import repeat

log = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 2
_KEEPALIVE_SECONDS = 75  # Longer than a proxy keeps an idle connection.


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
        run_beside(stack, keep_watching(watch, folder))
        parts = await assemble(stack, settings, folder, core, http)
        services = parts.services

        address = address_to_open(settings, http.port)
        folder.address_file.write_text(address)
        admin_link = await services.links.make_for_first_admin(is_shared=core.cluster.is_shared)
        doors = await _listen(stack, services, http, tcp)
        for job in jobs_of(settings, parts, watch):
            run_beside(stack, job)

        signals = Signals()
        print(banner(settings, folder, core, address, tcp, admin_link), flush=True)
        log.info(
            "Listening on %s", label, extra={"event": "started", "number": core.cluster.node.number}
        )
        log_membership(core.cluster)
        core.cluster.refusal.add_done_callback(lambda _: signals.first.set())
        await signals.first.wait()
        log.info("Stopping", extra={"event": "stopping"})
        if core.cluster.refusal.done():
            raise core.cluster.refusal.result()
        await Drain(services, parts.runner, doors).run(settings.drain_seconds, signals.second)
    log.info("Stopped", extra={"event": "stopped"})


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
    run_beside(stack, repeat(partial(silence.close_silent, runner.server), CONNECT_SECONDS / 2))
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


def _allow_many_connections() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS reports a hard limit that it will not grant.
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
