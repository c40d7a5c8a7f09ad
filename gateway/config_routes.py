"""What the web client needs to know about this server, and word that its bots changed."""

from contextlib import suppress
from typing import Any

from aiohttp import web

from agent.bots import ASSISTANT, GUIDE, Bot
from gateway.http_auth import authenticate
from gateway.http_json import json_response
from gateway.services import SERVICES
from gateway.session import Sessions
from messaging.clock import now_ms
from messaging.users import Role
from protocol.replies import Changed, Topic

routes = web.RouteTableDef()


@routes.get("/api/public/config")
async def describe_server(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    agent, is_guest = services.agent, await _is_guest(request)
    empty = await agent.registry.empty_ids()
    bots = {
        bot.id: {**_face(bot), "empty": bot.id in empty}
        for bot in agent.bots_for(is_guest=is_guest)
    }
    # An assistant with nothing to say gives way to the guide.
    preferred = [ASSISTANT.id, GUIDE.id, *bots]
    default = min(filter(bots.__contains__, preferred), key=empty.__contains__, default="")
    return json_response(
        {
            "mode": agent.mode,
            "guests": services.messaging.logins.admits_guests,
            "signUp": services.codes.sign_up,
            "maxUploadBytes": services.media.max_bytes,
            "maxGuestUploadBytes": services.media.max_guest_bytes,
            "defaultBot": default,
            "bots": list(bots.values()),
        }
    )


def announce_bot(sessions: Sessions, before: Bot | None, after: Bot | None) -> None:
    """Have those who would see a difference fetch their contacts, and this config, again."""

    def seen(bot: Bot | None, is_guest: bool) -> object:
        return _face(bot) if bot and (bot.is_published or not is_guest) else None

    differs = {guest: seen(before, guest) != seen(after, guest) for guest in (False, True)}
    notice = Changed(Topic.FRIENDS, now_ms())
    for session in list(sessions):
        if session.is_connected and differs[session.feed.login.role is Role.GUEST]:
            session.push(notice)


async def _is_guest(request: web.Request) -> bool:
    """A page whose login has ended needs the config too, to offer signing in."""
    with suppress(web.HTTPUnauthorized):
        login = await authenticate(request)
        return login is not None and login.role is Role.GUEST
    return True


def _face(bot: Bot) -> dict[str, Any]:
    """By the page's language. A bot that keeps to one language greets every page in it."""
    spoken = {page: bot.language or page for page in ("en", "zh")}
    return {
        "id": bot.id,
        "name": bot.name._asdict(),
        "greeting": {page: getattr(bot.greeting, own) for page, own in spoken.items()},
        "suggestions": {page: getattr(bot.suggestions, own) for page, own in spoken.items()},
    }
