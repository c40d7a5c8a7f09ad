"""The widget's API: its settings, signing a host site's users in, and what the desk is told."""

from typing import Annotated

from msgspec import Meta, Struct, json

from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.services import Services
from messaging.fields import check_name, is_valid_id
from messaging.logins import Login
from messaging.users import Role
from messaging.widgets.settings import WidgetSettings, read_settings, write_settings
from messaging.widgets.visitors import Claimed, Visitor, Visitors, Vouched
from protocol.errors import Refused, Status
from storage.tables import ID_LENGTH, NAME_LENGTH

routes = Routes("Widget")

_Token = Annotated[str, Meta(max_length=200)]
_Fields = Annotated[
    dict[
        Annotated[str, Meta(min_length=1, max_length=40)],
        Annotated[str, Meta(max_length=300)] | int | float | bool | None,
    ],
    Meta(max_length=20, description="Shown at the desk as verified. Empty ones are left out."),
]


class WidgetView(Struct, rename="camel"):
    settings: WidgetSettings
    script: Annotated[str, Meta(description="The address for the script tag.")]
    link: Annotated[str, Meta(description="The address of the standalone chat.")]
    guests: Annotated[bool, Meta(description="Whether this server admits guests.")]
    published: bool


class WidgetLook(Struct):
    colour: str
    language: str


class WidgetUser(Struct, rename="camel", forbid_unknown_fields=True):
    user_id: Annotated[str, Meta(min_length=1, max_length=ID_LENGTH)]
    display_name: Annotated[str, Meta(max_length=NAME_LENGTH)] | None = None
    fields: _Fields = {}


class WidgetLogin(Struct, rename="camel"):
    user_id: str
    token: str
    expires_at: int


class WidgetToken(Struct, forbid_unknown_fields=True):
    token: _Token


class WidgetVisit(Claimed, kw_only=True):
    token: _Token


class WidgetSession(Struct, rename="camel"):
    user_id: str
    client_id: str
    confined: Annotated[bool, Meta(description="Whether the login reaches only this bot.")]


class WidgetVisitor(Struct):
    visitor: Visitor | None


class WidgetDone(Struct):
    pass


@routes.get("/api/widgets/{bot}", Access.ADMIN)
async def show_widget(call: Call, bot: str) -> WidgetView:
    """Gives a bot's widget settings, and its addresses."""
    call.services.agent.bot(bot)
    return _view(call, bot, await read_settings(call.services.database, bot))


@routes.put("/api/widgets/{bot}", Access.ADMIN)
async def change_widget(call: Call, bot: str, body: WidgetSettings) -> WidgetView:
    """Replaces a bot's widget settings."""
    call.services.agent.bot(bot)
    return _view(call, bot, await write_settings(call.services.database, bot, body))


@routes.post("/api/widgets/{bot}/logins", Access.KEY)
async def create_widget_login(call: Call, bot: str, body: WidgetUser) -> WidgetLogin:
    """Signs a host site's user in for 24 hours, to the chat with this bot only."""
    call.services.agent.bot(bot)
    name = check_name(body.display_name or "", may_be_empty=True)
    fields = {
        label: value if isinstance(value, str) else json.encode(value).decode()
        for label, value in body.fields.items()
        if value not in (None, "")
    }
    vouched = json.encode(Vouched(name, fields)).decode()
    logins = call.services.messaging.logins
    return WidgetLogin(
        body.user_id, *await logins.issue_for_widget(body.user_id, name, bot, vouched)
    )


@routes.delete("/api/widgets/{bot}/logins/{user}", Access.KEY)
async def end_widget_logins(call: Call, bot: str, user: str) -> WidgetDone:
    """Revokes all of a user's tokens for this widget."""
    if is_valid_id(bot) and is_valid_id(user):
        await call.services.messaging.logins.revoke_for_widget(user, bot)
    return WidgetDone()


@routes.get("/api/widgets/{bot}/visitors/{customer}", Access.STAFF)
async def show_visitor(call: Call, bot: str, customer: str) -> WidgetVisitor:
    """Gives what the host site said of a customer, or null if they did not use the widget."""
    if not (is_valid_id(bot) and is_valid_id(customer)):
        return WidgetVisitor(None)
    return WidgetVisitor(await Visitors(call.services.database).read(bot, customer))


@routes.get("/api/public/widgets/{bot}", Access.PUBLIC)
async def show_widget_look(call: Call, bot: str) -> WidgetLook:
    """Gives the colour and language of a bot that guests may talk to."""
    if not admits_guests(call.services, bot):
        raise Refused(Status.NOT_FOUND, "There is no such chat for guests.")
    settings = await read_settings(call.services.database, bot)
    return WidgetLook(settings.colour, settings.language)


@routes.post("/api/public/widgets/{bot}/sessions", Access.PUBLIC, errors=(401, 403))
async def check_widget_token(call: Call, bot: str, body: WidgetToken) -> WidgetSession:
    """Says whose token the widget was given. Staff's and admins' are refused."""
    login = await _customer(call, bot, body.token)
    return WidgetSession(login.user_id, login.client_id, bool(login.only_bot))


@routes.post("/api/public/widgets/{bot}/visits", Access.PUBLIC, errors=(401, 403))
async def note_widget_visit(call: Call, bot: str, body: WidgetVisit) -> WidgetDone:
    """Records the name and page that a customer's browser gives, as unverified."""
    services, login = call.services, await _customer(call, bot, body.token)
    address = services.addresses.caller(call.request)
    await services.dispatch.allowances.keep_pace(login, address)
    services.dispatch.allowances.store(login, address, len(json.encode(body)))
    await Visitors(services.database).note(login, bot, body)
    return WidgetDone()


@routes.post("/api/public/widgets/{bot}/sign-out", Access.PUBLIC)
async def leave_widget(call: Call, bot: str, body: WidgetToken) -> WidgetDone:
    """Revokes the user's tokens for this widget. A page can send this one as it unloads."""
    logins = call.services.messaging.logins
    if (login := await _login(call, body.token)) and login.role is Role.MEMBER:
        await logins.revoke(login)
        await end_widget_logins(call, login.only_bot or bot, login.user_id)
    return WidgetDone()


def admits_guests(services: Services, bot: str) -> bool:
    return services.messaging.logins.admits_guests and services.agent.serves(bot, is_guest=True)


def _view(call: Call, bot: str, settings: WidgetSettings) -> WidgetView:
    services = call.services
    base = services.addresses.base_url(call.request).rstrip("/")
    return WidgetView(
        settings,
        f"{base}/widget.js?bot={bot}",
        f"{base}/chat?bot={bot}",
        services.messaging.logins.admits_guests,
        services.agent.bot(bot).is_published,
    )


async def _login(call: Call, token: str) -> Login | None:
    return await call.services.messaging.logins.by_token(token, or_widgets=True)


async def _customer(call: Call, bot: str, token: str) -> Login:
    login = await _login(call, token)
    if login is None:
        raise Refused(Status.BAD_CREDENTIALS, "That token is not valid, or has expired.")
    if login.role not in (Role.MEMBER, Role.GUEST):
        raise Refused(Status.NO_PERMISSION, "Staff and admins cannot be signed in to a widget.")
    if login.only_bot not in ("", bot):
        raise Refused(Status.NO_PERMISSION, "That token is for another bot's widget.")
    call.services.agent.bot(bot, is_guest=login.role is Role.GUEST)
    return login
