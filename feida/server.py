"""Starts the listeners and the background work, and stops them in the reverse order."""

import asyncio
import errno
import gc
import resource
import signal
import socket
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from aiohttp import web

from agent.service import Agent
from agent.turn_runner import TurnRunner
from feida.data_folder import DataFolder
from feida.settings import Settings
from feida.wiring import WEB_CLIENT, Core, describe_mode, open_core
from gateway.http_app import build_app
from gateway.services import Services
from gateway.tcp import serve_tcp
from messaging.limits import RateLimit
from messaging.periodic import repeat
from messaging.service import Messaging
from storage.errors import OperatorError

_BACKLOG = 4096
_SHUTDOWN_SECONDS = 2
_REFRESH_INDEX_SECONDS = 2
_RESUME_TURNS_SECONDS = 30
_CLOSE_SILENT_SECONDS = 2


async def serve(settings: Settings) -> None:
    """Runs until SIGINT or SIGTERM."""
    folder = DataFolder(settings.data)
    _allow_many_connections()
    async with AsyncExitStack() as stack:
        stack.enter_context(folder.held_by_server())
        # Bound first, so that a taken port fails before anything is changed.
        http = stack.enter_context(_bind(settings.host, settings.port, "--port"))
        tcp = stack.enter_context(_bind(settings.host, settings.tcp_port, "--tcp-port"))
        core = await stack.enter_async_context(open_core(settings))
        messaging = await Messaging.open(core.database, rate_limits=settings.rate_limits)
        stack.push_async_callback(messaging.close)
        messaging.sending.turn_taker = runner = TurnRunner(core.agent, messaging)
        stack.push_async_callback(runner.close)
        await runner.resume()

        services = _services(settings, folder, core, messaging)
        await _listen(stack, services, http, tcp)
        for job in (
            _warm_up(core.agent),
            messaging.keep_house(),
            repeat(core.agent.refresh, _REFRESH_INDEX_SECONDS),
            repeat(runner.resume, _RESUME_TURNS_SECONDS),
            repeat(services.sessions.close_silent, _CLOSE_SILENT_SECONDS),
        ):
            _run_beside(stack, job)

        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        print(_banner(settings, folder, core, http, tcp), flush=True)
        await stop.wait()


def _services(settings: Settings, folder: DataFolder, core: Core, messaging: Messaging) -> Services:
    limit = partial(RateLimit, enabled=settings.rate_limits)
    return Services(
        core.database,
        messaging,
        core.agent,
        settings.api_key.get_secret_value() if settings.api_key else folder.api_key(),
        settings.guests,
        guest_rate=limit("new guests from this address", per_second=1, burst=120),
        question_rate=limit("questions", per_second=1, burst=120),
    )


async def _listen(
    stack: AsyncExitStack, services: Services, http: socket.socket, tcp: socket.socket
) -> None:
    app = build_app(services, WEB_CLIENT)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await web.SockSite(runner, http, backlog=_BACKLOG).start()
    on_connection = partial(serve_tcp, services.messaging, services.sessions)
    listener = await asyncio.start_server(on_connection, sock=tcp, backlog=_BACKLOG)
    stack.callback(services.sessions.close_all)
    # Before connections close, so that what was already sent is acknowledged.
    stack.push_async_callback(_drain_briefly, services.messaging)
    stack.callback(listener.close)


async def _drain_briefly(messaging: Messaging) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.shield(messaging.sending.drain()), _SHUTDOWN_SECONDS)


async def _warm_up(agent: Agent) -> None:
    await asyncio.gather(agent.refresh(), agent.load())
    # The libraries' objects live for good, and each full collection would walk them again.
    gc.collect()
    gc.freeze()


def _run_beside(stack: AsyncExitStack, job: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(job)
    stack.push_async_callback(asyncio.wait, [task])
    stack.callback(task.cancel)


def _bind(host: str, port: int, flag: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OperatorError(f"Port {port} is taken. Choose another with {flag}.") from error
        reason = str(error.strerror).partition(" (while")[0]
        raise OperatorError(f"Cannot listen on {host}:{port}: {reason}.") from error


def _allow_many_connections() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS reports a hard limit that it will not grant.
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def _banner(
    settings: Settings, folder: DataFolder, core: Core, http: socket.socket, tcp: socket.socket
) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    host = f"[{host}]" if ":" in host else host
    address = settings.public_url or f"http://{host}:{http.getsockname()[1]}"
    lines = [
        f"Feida is running. Open {address}",
        f"  Bots      {describe_mode(settings)}",
        f"  Database  {core.database.label}",
        f"  TCP       port {tcp.getsockname()[1]}, for the mobile apps",
        f"  API key   {'as set' if settings.api_key else f'in {folder.api_key_file}'}",
    ]
    if not WEB_CLIENT.is_dir():
        lines.append("  The web client is not built: run `make run` in this checkout.")
    return "\n".join(lines)
