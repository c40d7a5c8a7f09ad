"""The HTTP application: the API, the web client and the WebSocket endpoint on one port."""

from pathlib import Path

from aiohttp import web

from gateway import widget_pages
from gateway.http_json import errors_as_json
from gateway.routes import (
    answers,
    audit,
    bots,
    codes,
    config,
    desk,
    desk_bot,
    desk_replies,
    desk_search,
    imports,
    keys,
    knowledge,
    logins,
    media,
    models,
    openai,
    privacy,
    reports,
    server,
    setup,
    tester,
    turns,
    unanswered,
    users,
    votes,
    webhooks,
    weights,
    widgets,
)
from gateway.services import SERVICES, Services
from gateway.websocket import serve_websocket

MAX_BODY_BYTES = 2**20
_PORTRAITS = Path(__file__).parent / "portraits"
_PAGES = {"/": "index.html", "/desk": "team.html", "/console": "team.html"}
_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
        "frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def build_app(services: Services, web_client: Path) -> web.Application:
    async def page(request: web.Request) -> web.StreamResponse:
        file = web_client / _PAGES[request.path]
        return web.FileResponse(file, headers={"Cache-Control": "no-cache"})

    app = web.Application(middlewares=[errors_as_json], client_max_size=MAX_BODY_BYTES)
    app[SERVICES] = services
    app.on_response_prepare.append(_add_headers)
    app.add_routes(codes.preflights)
    app.add_routes([web.get("/ws", serve_websocket), web.static("/portraits", _PORTRAITS)])
    for module in (
        server,
        logins,
        codes,
        config,
        bots,
        desk,
        models,
        users,
        setup,
        answers,
        openai,
        reports,
        turns,
        unanswered,
        votes,
        keys,
        audit,
        weights,
        knowledge,
        imports,
        tester,
        widgets,
        desk_bot,
        desk_replies,
        desk_search,
        webhooks,
        privacy,
    ):
        app.add_routes(module.routes)
    media.add_routes(app)
    if web_client.is_dir():
        app.add_routes(web.get(path, page) for path in _PAGES)
        app.add_routes([web.static("/assets", web_client / "assets")])
        policy = _SECURITY_HEADERS["Content-Security-Policy"]
        app.add_routes(widget_pages.routes_for(web_client, policy))
    return app


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    if isinstance(response, web.WebSocketResponse):
        return
    for name, value in _SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
    if request.path.startswith("/assets/") and response.status == 200:
        # An asset's name holds a hash of its content.
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    elif request.path.startswith("/portraits/"):
        # The old web client draws portraits on a canvas, from another origin.
        response.headers["Access-Control-Allow-Origin"] = "*"
