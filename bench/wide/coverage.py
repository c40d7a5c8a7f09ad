"""What the product serves, from its own tables, beside what the scripts call."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from aiohttp.web import StaticResource

from bench.wide.steps import Step
from gateway.http_app import build_app
from protocol import json_requests, tcp_requests
from protocol.tcp_frames import Sub

SUB_SIGNALS = {
    "WebSocket": {"CONNECT", *json_requests._READERS},
    "TCP": {"CONNECT", *(Sub(number).name for number in tcp_requests._READERS)},
}


def uncovered(steps: Iterable[tuple[str, Step]], web_client: Path) -> list[str]:
    """`steps` are each with the transport that it is played on."""
    played = {(transport, step.call.partition("?")[0]) for transport, step in steps}
    left = {(transport, sub) for transport, subs in SUB_SIGNALS.items() for sub in subs} - played
    routes = _routes(web_client)
    # As the router does, the first that fits takes the call.
    taken = {next((r for r in routes if re.fullmatch(routes[r], c)), "") for _, c in played}
    return sorted([*map(" ".join, left), *routes.keys() - taken - {"GET /ws"}])


def _routes(web_client: Path) -> dict[str, str]:
    """Each with a pattern for the calls that it takes."""
    no_services: Any = None
    patterns = {}
    for route in build_app(no_services, web_client).router.routes():
        if route.method != "HEAD" and route.resource:
            name = f"{route.method} {route.resource.canonical}"
            rest = "/.+" if isinstance(route.resource, StaticResource) else ""
            patterns[name] = re.sub(r"\{\w+\}", "[^/]+", name) + rest
    return patterns
