"""The TCP listener, for FshareIM's mobile apps."""

import asyncio
from contextlib import suppress

from gateway.session import Session, Sessions
from messaging.service import Messaging
from protocol import tcp_codec
from protocol.errors import MalformedFrame
from protocol.model import MAX_FRAME_BYTES
from protocol.requests import Frame
from protocol.tcp_frames import PacketParser

_MAX_CONNECT_BYTES = 4096
_READ_BYTES = 65_536


class TcpSession(Session):
    is_mobile = True
    idle_seconds = 15 * 60  # Old Android's pings grow to 12 minutes apart.
    encoder = tcp_codec

    def wrap(self, payload: bytes) -> bytes:
        return payload

    def farewell(self, *, logged_out: bool) -> bytes:
        return b""

    def refuse_login(self, frame: Frame) -> None:
        self.write(tcp_codec.encode_login_refusal(frame))
        self.close()


async def serve_tcp(
    messaging: Messaging,
    sessions: Sessions,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    session = TcpSession(messaging, writer.transport)
    parser = PacketParser(_MAX_CONNECT_BYTES)
    sessions.add(session)
    try:
        with suppress(MalformedFrame, OSError):
            while session.is_open and (data := await reader.read(_READ_BYTES)):
                for packet in parser.feed(data):
                    await session.receive(tcp_codec.decode(packet))
                    parser.max_body = MAX_FRAME_BYTES
    finally:
        sessions.remove(session)
        session.finish()
