"""What a client may put in a message. Anything else could forge a notice or break a reader."""

import msgspec

from messaging.fields import check_web_address
from protocol.errors import Refused, Status
from protocol.model import FILE, IMAGE, LOCATION, SERVER_MADE_TYPES, TEXT, VIDEO, VOICE, Content
from protocol.requests import Send

MAX_TEXT_LENGTH = 65_536
_MAX_LISTED_USERS = 2000


class _Voice(msgspec.Struct):
    duration: float = 0


class _Location(msgspec.Struct):
    lat: float
    long: float


_DETAILS: dict[int, type] = {VOICE: _Voice, LOCATION: _Location}


def check_message(request: Send) -> None:
    """Also escapes the media address in place."""
    content = request.content
    if len(content.text) > MAX_TEXT_LENGTH:
        raise Refused(Status.INVALID_MESSAGE, "the message is too large")
    if len(content.mentions) > _MAX_LISTED_USERS or len(request.tos) > _MAX_LISTED_USERS:
        raise Refused(Status.INVALID_MESSAGE, "the message names too many users")
    if request.local_id < 0:
        raise Refused(Status.INVALID_MESSAGE, "a local id is a positive number")
    if content.media_url:
        content.media_url = check_web_address(content.media_url)
    if content.type != TEXT:
        _check_payload(content)


def _check_payload(content: Content) -> None:
    kind, detail = content.type, content.detail
    if kind < 0 or kind in SERVER_MADE_TYPES:
        raise Refused(Status.INVALID_MESSAGE, "only the server makes notices")
    if kind in (VOICE, IMAGE, FILE, VIDEO) and not content.media_url:
        raise Refused(Status.INVALID_MESSAGE, "media needs an address")
    if kind == FILE and not (detail.isascii() and detail.isdigit() and len(detail) < 19):
        raise Refused(Status.INVALID_MESSAGE, "a file needs its size")
    if kind in _DETAILS:
        try:
            msgspec.json.decode(detail, type=_DETAILS[kind], strict=False)
        except (ValueError, RecursionError) as error:
            raise Refused(Status.INVALID_MESSAGE, "the content does not fit its type") from error
