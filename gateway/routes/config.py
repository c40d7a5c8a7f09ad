"""What the web client needs to know about this server, and word that its bots changed."""

from typing import Annotated

from msgspec import Meta, Struct

from agent.bots import ASSISTANT, GUIDE, Bot
from gateway.api import Call, Routes
from gateway.http_auth import Access, bearer_of
from gateway.session import Sessions
from messaging.clock import now_ms
from messaging.logins import Login
from messaging.users import Role
from protocol.replies import Changed, Topic

routes = Routes("Web client")


class BotFace(Struct):
    """Each text by the page's language. A bot that keeps to one greets every page in it."""

    id: str
    name: dict[str, str]
    greeting: dict[str, str]
    suggestions: dict[str, tuple[str, ...]]
    empty: Annotated[bool, Meta(description="Whether it has no knowledge yet.")]


class PublicConfig(Struct, rename="camel"):
    mode: Annotated[str, Meta(description="`model`, or `knowledge` with no model key.")]
    guests: bool
    sign_up: bool
    max_upload_bytes: int
    max_guest_upload_bytes: int
    default_bot: str
    bots: list[BotFace]
    role: Annotated[str, Meta(description="Of the login that was sent, or `guest`.")]


@routes.get("/api/public/config", Access.PUBLIC)
async def describe_server(call: Call) -> PublicConfig:
    """Gives the server's limits and its bots. A member's token adds those not published."""
    services, login = call.services, await _login_if_any(call)
    agent, role = services.agent, login.role if login else Role.GUEST
    empty = await agent.registry.empty_ids()
    bots = {
        bot.id: _face(bot, is_empty=bot.id in empty)
        for bot in agent.bots_for(is_guest=role is Role.GUEST)
        if login is None or login.only_bot in ("", bot.id)
    }
    # An assistant with nothing to say gives way to the guide.
    preferred = [ASSISTANT.id, GUIDE.id, *bots]
    return PublicConfig(
        agent.mode,
        services.messaging.logins.admits_guests,
        services.codes.sign_up,
        services.media.max_bytes,
        services.media.max_guest_bytes,
        min(filter(bots.__contains__, preferred), key=empty.__contains__, default=""),
        list(bots.values()),
        role,
    )


def announce_bot(sessions: Sessions, before: Bot | None, after: Bot | None) -> None:
    """Have those who would see a difference fetch their contacts, and this config, again."""

    def seen(bot: Bot | None, is_guest: bool) -> object:
        return _face(bot) if bot and (bot.is_published or not is_guest) else None

    differs = {guest: seen(before, guest) != seen(after, guest) for guest in (False, True)}
    _announce(sessions, to_members=differs[False], to_guests=differs[True])


def announce_mode(sessions: Sessions) -> None:
    """The model has changed, and with it perhaps `mode`."""
    _announce(sessions, to_members=True, to_guests=True)


def _announce(sessions: Sessions, *, to_members: bool, to_guests: bool) -> None:
    notice = Changed(Topic.FRIENDS, now_ms())
    for session in [session for session in sessions if session.is_connected]:
        if to_guests if session.feed.login.role is Role.GUEST else to_members:
            session.push(notice)


async def _login_if_any(call: Call) -> Login | None:
    """A page whose login has ended needs the config too, to offer signing in."""
    return await call.services.messaging.logins.by_token(bearer_of(call.request), or_widgets=True)


def _face(bot: Bot, *, is_empty: bool = False) -> BotFace:
    spoken = {page: bot.language or page for page in ("en", "zh")}
    return BotFace(
        bot.id,
        bot.name._asdict(),
        {page: getattr(bot.greeting, own) for page, own in spoken.items()},
        {page: getattr(bot.suggestions, own) for page, own in spoken.items()},
        is_empty,
    )
