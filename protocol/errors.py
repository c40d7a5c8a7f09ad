"""The two ways a client's frame can fail."""

from enum import IntEnum


class Status(IntEnum):
    """The status byte of a TCP reply."""

    OK = 0
    UNREADABLE = 2
    SERVER_ERROR = 4
    NOT_MODIFIED = 5
    BAD_CREDENTIALS = 6
    NOT_IN_GROUP = 9
    INVALID_MESSAGE = 10
    ALREADY_REQUESTED = 16
    REQUEST_EXPIRED = 19
    MUTED = 247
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
