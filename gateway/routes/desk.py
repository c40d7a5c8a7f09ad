"""The desk over HTTP: its lists, a conversation, what staff do to it, and the live stream."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct, field

from agent.transcript import Transcript
from gateway.api import Call, Routes
from gateway.fields import Id, zone_named
from gateway.http_auth import Access
from gateway.http_streams import EVENT_STREAM
from messaging.clock import now_ms
from messaging.content_rules import MAX_TEXT_LENGTH
from messaging.desk import views
from messaging.desk.moves import Move, conflict
from messaging.desk.rules import RULES, HandOffRules
from messaging.desk.service import Desk
from messaging.desk.staff import Doing
from messaging.logins import Login
from protocol.errors import Refused, Status
from protocol.model import FILE, FILE_MEDIA, IMAGE, IMAGE_MEDIA, MAX_INT64, TEXT, Content
from storage.media_tables import NAME_LENGTH

routes = Routes("Desk")

CHAT = "/api/desk/chats/{bot}/{customer}"
_CONFLICT = (409,)
_MEDIA_TYPES = {"image": IMAGE_MEDIA, "file": FILE_MEDIA}

_Number: TypeAlias = Annotated[str, Meta(pattern="^-?[0-9]{1,19}$")]
_Text: TypeAlias = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
_FileName: TypeAlias = Annotated[str, Meta(min_length=1, max_length=NAME_LENGTH)]
_Kind: TypeAlias = Literal["image", "file"]


class DeskListQuery(Struct, forbid_unknown_fields=True):
    listing: views.Listing = field(default="queue", name="list")
    bot: Id = ""
    after: _Number | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 50


class DeskTranscriptQuery(Struct, forbid_unknown_fields=True):
    """With no message id, the newest."""

    before: _Number | None = None
    after: _Number | None = None
    around: _Number | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


class DeskTransfer(Struct, forbid_unknown_fields=True):
    to: Id


class DeskAttachment(Struct, forbid_unknown_fields=True):
    kind: _Kind
    url: Annotated[str, Meta(min_length=1, max_length=2000)]
    name: _FileName
    size: Annotated[int, Meta(ge=0, le=2**50)] = 0
    thumbnail: Annotated[bytes, Meta(max_length=200_000)] = b""


class DeskNote(Struct, rename="camel", forbid_unknown_fields=True):
    """A request that is sent again with the same `localId` stores nothing more."""

    text: _Text = ""
    local_id: _Number = "0"


class DeskReply(DeskNote):
    """A text or an attachment. A request sent again with the same `localId` stores nothing more."""

    attachment: DeskAttachment | None = None


class DeskUploadRequest(Struct, forbid_unknown_fields=True):
    name: _FileName
    kind: _Kind


class DeskUpload(Struct, rename="camel"):
    upload_url: str
    url: str


class DeskStatus(Struct, forbid_unknown_fields=True):
    away: bool


class DeskDone(Struct):
    pass


@routes.get("/api/desk/chats", Access.STAFF)
async def list_desk_chats(call: Call, query: DeskListQuery) -> views.DeskChats:
    """Gives a page of a list: the queue and follow-ups in their order, the rest newest first."""
    after = None if query.after is None else _number(query.after, -MAX_INT64)
    staff_id = call.login.user_id if call.login else ""
    return await _desk(call).reading.page(query.listing, staff_id, query.bot, after, query.limit)


@routes.get(CHAT, Access.STAFF)
async def show_desk_chat(call: Call, bot: str, customer: str) -> views.DeskChatDetail:
    """Gives a conversation, with its latest 50 hand-offs."""
    return await _desk(call).reading.detail(bot, customer)


@routes.get(f"{CHAT}/messages", Access.STAFF)
async def read_desk_transcript(
    call: Call, bot: str, customer: str, query: DeskTranscriptQuery
) -> views.DeskTranscript:
    """Gives a page of the transcript, with private notes and what the bot found."""
    transcript, limit = await _transcript(call, bot, customer), query.limit
    if query.around:
        return await transcript.page(_number(query.around), limit // 2, limit - limit // 2)
    if query.after:
        return await transcript.page(min(_number(query.after) + 1, MAX_INT64), 0, limit)
    return await transcript.page(_number(query.before) if query.before else MAX_INT64, limit, 0)


@routes.post(f"{CHAT}/claim", Access.STAFF, errors=_CONFLICT)
async def claim_desk_chat(call: Call, bot: str, customer: str) -> views.DeskChat:
    """Takes a conversation from the queue or the follow-ups. Of two at once, one gets a 409."""
    await _desk(call).staff.take(_by_person(call, bot, customer), Move.CLAIM)
    return await _desk(call).reading.chat(bot, customer)


@routes.post(f"{CHAT}/take-over", Access.STAFF, errors=_CONFLICT)
async def take_over_desk_chat(call: Call, bot: str, customer: str) -> views.DeskChat:
    """Takes a conversation from the bot, which then says nothing more."""
    doing = _by_person(call, bot, customer)
    await _desk(call).reading.row(bot, customer)
    if not call.services.agent.serves(bot, is_guest=False):
        raise conflict("This bot was removed, so the customer could not write back.")
    await _desk(call).staff.take(doing, Move.TAKE_OVER)
    return await _desk(call).reading.chat(bot, customer)


@routes.post(f"{CHAT}/transfer", Access.STAFF, errors=_CONFLICT)
async def transfer_desk_chat(
    call: Call, bot: str, customer: str, body: DeskTransfer
) -> views.DeskChat:
    """Gives a conversation to a colleague who is at the desk."""
    await _desk(call).staff.transfer(_doing(call, bot, customer), body.to)
    return await _desk(call).reading.chat(bot, customer)


@routes.post(f"{CHAT}/release", Access.STAFF, errors=_CONFLICT)
async def release_desk_chat(call: Call, bot: str, customer: str) -> views.DeskChat:
    """Returns a conversation to the front of the queue."""
    await _desk(call).staff.release(_doing(call, bot, customer))
    return await _desk(call).reading.chat(bot, customer)


@routes.post(f"{CHAT}/close", Access.STAFF, errors=_CONFLICT)
async def close_desk_chat(call: Call, bot: str, customer: str) -> views.DeskChat:
    """Closes a conversation, and asks the customer for a rating."""
    await _desk(call).staff.close(_doing(call, bot, customer))
    return await _desk(call).reading.chat(bot, customer)


@routes.post(f"{CHAT}/read", Access.STAFF)
async def mark_desk_chat_read(call: Call, bot: str, customer: str) -> views.DeskChat:
    """Clears `unread`, unless a colleague has the conversation."""
    await _desk(call).staff.mark_read(_doing(call, bot, customer))
    return await _desk(call).reading.chat(bot, customer)


@routes.post(f"{CHAT}/reply", Access.STAFF, errors=_CONFLICT)
async def reply_in_desk_chat(
    call: Call, bot: str, customer: str, body: DeskReply
) -> views.DeskMessage:
    """Sends the customer a message, in a conversation that the caller has."""
    doing, content = _by_person(call, bot, customer), _content(body.text, body.attachment)
    message_id = await _desk(call).staff.reply(doing, content, _number(body.local_id))
    return await _message(call, doing, message_id)


@routes.post(f"{CHAT}/notes", Access.STAFF, errors=_CONFLICT)
async def add_desk_note(call: Call, bot: str, customer: str, body: DeskNote) -> views.DeskMessage:
    """Adds a note that only staff can read."""
    doing, content = _by_person(call, bot, customer), _content(body.text)
    message_id = await _desk(call).staff.add_note(doing, content, _number(body.local_id))
    return await _message(call, doing, message_id)


@routes.post(f"{CHAT}/typing", Access.STAFF)
async def show_desk_typing(call: Call, bot: str, customer: str) -> DeskDone:
    """Tells the customer that the caller is typing, if the caller has the conversation."""
    staff_id = _person(call).user_id
    if (await _desk(call).reading.row(bot, customer)).staff_id == staff_id:
        call.services.messaging.sending.show_typing(bot, customer)
    return DeskDone()


@routes.post("/api/desk/uploads", Access.STAFF)
async def grant_desk_upload(call: Call, body: DeskUploadRequest) -> DeskUpload:
    """Gives an address to PUT a file to, and the address for a reply's attachment."""
    login, media_type = _person(call), _MEDIA_TYPES[body.kind]
    key = f"{media_type}-{login.user_id}-{now_ms()}-{body.name}"
    base_url = call.services.addresses.base_url(call.request)
    granted = await call.services.media.grant(login, media_type, key, base_url)
    return DeskUpload(granted.url, granted.domain)


@routes.get("/api/desk/team", Access.STAFF)
async def show_desk_team(call: Call) -> views.DeskTeam:
    """Lists staff and admins, and who of them is at the desk."""
    return await _desk(call).reading.team()


@routes.put("/api/desk/status", Access.STAFF)
async def set_desk_status(call: Call, body: DeskStatus) -> views.DeskTeam:
    """Sets the caller away or online. Someone who is away keeps their conversations."""
    await _desk(call).staff.set_away(_person(call).user_id, body.away)
    _desk(call).board.wake()
    return await _desk(call).reading.team()


@routes.get("/api/desk/stream", Access.STAFF, produces=EVENT_STREAM)
async def watch_desk(call: Call) -> AsyncIterator[views.DeskEvent]:
    """Sends each change, and keeps the caller online. It ends after two minutes: open it again."""
    watch = _desk(call).board.watch(call.login, lambda: call.request.transport is None)
    async with aclosing(watch) as events:
        async for event in events:
            yield event


@routes.get("/api/desk/rules", Access.ADMIN)
async def show_hand_off_rules(call: Call) -> HandOffRules:
    """Gives the opening hours and the rules of hand-off."""
    return await RULES.read(call.services.database)


@routes.put("/api/desk/rules", Access.ADMIN)
async def set_hand_off_rules(call: Call, body: HandOffRules) -> HandOffRules:
    """Replaces the opening hours and the rules. A field that is left out takes its default."""
    await zone_named(body.time_zone)
    await RULES.write(call.services.database, body)
    _desk(call).board.wake()
    return body


def _desk(call: Call) -> Desk:
    return call.services.messaging.desk


def _person(call: Call) -> Login:
    if call.login is None:
        raise Refused(Status.NO_PERMISSION, "This takes the login of a member of staff, not a key.")
    return call.login


def _doing(call: Call, bot: str, customer: str) -> Doing:
    return Doing(bot, customer, call.login.user_id if call.login else "", call.may(Access.ADMIN))


def _by_person(call: Call, bot: str, customer: str) -> Doing:
    _person(call)
    return _doing(call, bot, customer)


async def _transcript(call: Call, bot: str, customer: str) -> Transcript:
    reading = _desk(call).reading
    return Transcript(call.services.database, reading, await reading.row(bot, customer))


async def _message(call: Call, doing: Doing, message_id: int) -> views.DeskMessage:
    transcript = await _transcript(call, doing.bot_id, doing.customer_id)
    for message in await transcript.messages([message_id]):
        return message
    raise conflict("That localId belongs to a message in another conversation.")


def _number(text: str, least: int = 0) -> int:
    if not least <= (number := int(text)) <= MAX_INT64:
        raise Refused(Status.INVALID_PARAMETER, f"The number {number} is out of range.")
    return number


def _content(text: str, file: DeskAttachment | None = None) -> Content:
    """As FshareIM's clients write each type."""
    if bool(text.strip()) == bool(file):
        raise Refused(Status.INVALID_MESSAGE, "Send a text or an attachment, and only one of them.")
    if file is None:
        return Content(TEXT, text)
    content = Content(IMAGE, "[图片]", data=file.thumbnail)
    if file.kind == "file":
        content = Content(FILE, f"[文件] {file.name}", detail=str(file.size))
    content.media_type, content.media_url = _MEDIA_TYPES[file.kind], file.url
    return content
