"""The TCP framing: a 10-byte header, then a body."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from protocol.errors import MalformedFrame
from protocol.model import MAX_FRAME_BYTES

_HEADER = struct.Struct(">BBBIBH")
_MAGIC = 0xF8
_VERSION = 2
_LOW_BITS = 0x7F


class Signal(IntEnum):
    PING = 3
    CONNECT = 6
    CONNECT_ACK = 7
    DISCONNECT = 8
    PUBLISH = 9
    PUB_ACK = 10


class Sub(IntEnum):
    NONE = 0
    CONNECTION_ACCEPTED = 1
    BAD_USER_NAME_OR_PASSWORD = 5
    US = 9
    FAR = 10
    UPUI = 11
    FRN = 12
    FRUS = 13
    FRP = 14
    FHR = 15
    FP = 16
    MN = 17
    MS = 18
    MP = 19
    FN = 20
    GC = 21
    GPGI = 22
    GPGM = 23
    GAM = 24
    GKM = 25
    GQ = 26
    GMI = 27
    MMI = 28
    GQNUT = 29
    MR = 30
    RMN = 31
    LRM = 32
    GD = 33
    GMURL = 34
    FALS = 35
    MRN = 36
    MRP = 37
    MRR = 38
    MDR = 39
    SAI = 40
    UG = 41
    UP = 42
    UN = 43
    ASR = 44


class Packet(NamedTuple):
    signal: int
    sub: int
    id: int
    body: bytes


def pack(signal: int, sub: int, frame_id: int, body: bytes) -> bytes:
    return _HEADER.pack(_MAGIC, _VERSION, signal, len(body), sub, frame_id) + body


class PacketParser:
    """Cuts a byte stream into packets in linear time, wherever the stream was split."""

    def __init__(self, max_body: int = MAX_FRAME_BYTES) -> None:
        self.max_body = max_body
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[Packet]:
        """Yield each whole packet. A bad header raises before its body has arrived."""
        buffer = self._buffer
        buffer += data
        while buffer:
            if buffer[0] != _MAGIC:
                raise MalformedFrame("bad magic byte")
            if len(buffer) < _HEADER.size:
                return
            _, _, signal, length, sub, frame_id = _HEADER.unpack_from(buffer)
            if length > self.max_body:
                raise MalformedFrame(f"a body of {length} bytes is over the limit")
            end = _HEADER.size + length
            if len(buffer) < end:
                return
            body = bytes(buffer[_HEADER.size : end])
            del buffer[:end]
            yield Packet(signal & _LOW_BITS, sub & _LOW_BITS, frame_id, body)
