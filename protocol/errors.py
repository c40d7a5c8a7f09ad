"""The two ways a client's frame can fail."""

from enum import IntEnum


class Status(IntEnum):
    """The status byte of a TCP reply. WebSocket replies tell only success from failure."""

    OK = 0
    UNREADABLE = 2
    SERVER_ERROR = 4
    INVALID_MESSAGE = 10
    NO_PERMISSION = 248
    RATE_LIMITED = 250
    INVALID_PARAMETER = 251
    NOT_FOUND = 253
    NOT_IMPLEMENTED = 254


class MalformedFrame(Exception):
    """The peer is not speaking the protocol, so its connection is closed."""


class Refused(Exception):
    """One request fails; its connection carries on."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status
