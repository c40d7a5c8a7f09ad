"""The body of CONNECT, which is the same JSON on both transports."""

import msgspec

from protocol.errors import MalformedFrame
from protocol.requests import Connect


class _Body(msgspec.Struct, rename="camel"):
    user_name: str = ""
    client_identifier: str = ""
    password: str = ""
    native: bool = False


def decode_connect(body: bytes | msgspec.Raw) -> Connect:
    try:
        parsed = msgspec.json.decode(body, type=_Body)
    except (ValueError, RecursionError) as error:
        raise MalformedFrame("CONNECT does not parse") from error
    return Connect(parsed.user_name, parsed.client_identifier, parsed.password, parsed.native)
