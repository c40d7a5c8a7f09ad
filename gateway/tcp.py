"""The TCP listener, for FshareIM's mobile apps."""

import asyncio
from contextlib import suppress

from gateway.services import Services
from gateway.session import Session
from protocol import proxy_header, tcp_replies, tcp_requests
from protocol.errors import MalformedFrame
from protocol.model import MAX_FRAME_BYTES
from protocol.requests import Frame
from protocol.tcp_frames import PacketParser

_MAX_CONNECT_BYTES = 4096
_READ_BYTES = 65_536


class TcpSession(Session):
    is_mobile = True
    idle_seconds = 15 * 60  # Old Android's pings grow to 12 minutes apart.
    encoder = tcp_replies

    def wrap(self, payload: bytes) -> bytes:
        return payload

    def farewell(self, *, logged_out: bool) -> bytes:
        return b""

    def refuse_login(self, frame: Frame) -> None:
        self.write(tcp_replies.encode_login_refusal(frame))
        self.close()


async def serve_tcp(
    services: Services, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    theirs, ours = writer.get_extra_info("peername"), writer.get_extra_info("sockname")
    if not theirs or not ours:
        writer.close()  # It was reset before it could be served.
        return
    addresses = services.addresses
    address, base_url = addresses.tcp_caller(theirs[0]), addresses.base_url_at(ours[0])
    session = TcpSession(services.dispatch, writer.transport, address, base_url)
    parser = PacketParser(_MAX_CONNECT_BYTES)
    services.sessions.add(session)
    try:
        with suppress(MalformedFrame, OSError, EOFError, asyncio.LimitOverrunError):
            if addresses.names_its_client(theirs[0]):
                line = await reader.readuntil(b"\r\n")
                session.address = addresses.tcp_caller(proxy_header.client_in(line) or theirs[0])
            while session.is_open and (data := await reader.read(_READ_BYTES)):
                for packet in parser.feed(data):
                    await session.receive(tcp_requests.decode(packet))
                    parser.max_body = MAX_FRAME_BYTES
    finally:
        services.sessions.drop(session)
