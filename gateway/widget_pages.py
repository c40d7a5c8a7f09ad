"""What browsers load of the widget: the loader, the page in its frame, and the standalone chat."""

import asyncio
from pathlib import Path

from aiohttp import web
from msgspec import json

from agent.bots import ASSISTANT
from gateway.routes.widgets import admits_guests
from gateway.services import SERVICES
from messaging.widgets.origins import is_among
from messaging.widgets.settings import WidgetSettings, read_settings

_FRESH = {"Cache-Control": "no-cache"}
# Sites with a cross-origin embedder policy load nothing that does not say so.
_EMBEDDABLE = {**_FRESH, "Cross-Origin-Resource-Policy": "cross-origin"}


def routes_for(web_client: Path, policy: str) -> list[web.RouteDef]:
    """`policy` is every page's content security policy, and ends with its `frame-ancestors`."""

    async def loader(request: web.Request) -> web.Response:
        bot, settings = await _widget(request)
        page = request.headers.get("Referer")
        # Written into the script, which so needs no request that the host's policy could block.
        given = {
            "bot": bot,
            "guests": admits_guests(request.app[SERVICES], bot),
            # Only spares a refused site a button that leads nowhere: the frame's policy decides.
            "allowed": not page or is_among(page, settings.origins),
            "colour": settings.colour,
            "language": settings.language,
        }
        script = await asyncio.to_thread((web_client / "widget.js").read_bytes)
        return web.Response(
            body=b"(WIDGET=>{%s})(%s)" % (script, json.encode(given)),
            content_type="text/javascript",
            charset="utf-8",
            headers={**_EMBEDDABLE, "Access-Control-Allow-Origin": "*", "Vary": "Referer"},
        )

    async def frame(request: web.Request) -> web.Response:
        _, settings = await _widget(request)
        # Never a 304, after which some browsers keep the policy that they first saw.
        return web.Response(
            body=await asyncio.to_thread((web_client / "widget.html").read_bytes),
            content_type="text/html",
            charset="utf-8",
            headers={
                **_EMBEDDABLE,
                "Content-Security-Policy": " ".join([policy, *settings.origins]),
            },
        )

    async def standalone(_request: web.Request) -> web.StreamResponse:
        return web.FileResponse(web_client / "widget.html", headers=_FRESH)

    return [web.get("/widget.js", loader), web.get("/widget", frame), web.get("/chat", standalone)]


async def _widget(request: web.Request) -> tuple[str, WidgetSettings]:
    """A bot that does not exist looks like a hidden one that no site may show."""
    services, bot = request.app[SERVICES], request.query.get("bot") or ASSISTANT.id
    if bot not in services.agent.bots:
        return bot, WidgetSettings()
    return bot, await read_settings(services.database, bot)
