"""The WebSocket endpoint, for browsers and desktop clients.

aiohttp reads. Frames are written straight to the transport, because its `send` is a coroutine
and a commit must reach every recipient, in order, without waiting on any of them.
"""

import struct
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web

from gateway.services import SERVICES
from gateway.session import Session
from protocol import json_replies, json_requests
from protocol.errors import MalformedFrame
from protocol.model import MAX_FRAME_BYTES

LOGIN_NOT_VALID = 4401
_FINAL = 0x80
_FINAL_TEXT = _FINAL | WSMsgType.TEXT
_SHORT_HEADER = struct.Struct(">BB").pack
_MEDIUM_HEADER = struct.Struct(">BBH").pack
_LONG_HEADER = struct.Struct(">BBQ").pack


class WebSocketSession(Session):
    is_mobile = False
    idle_seconds = 120  # Browsers slow the timers of hidden tabs.
    encoder = json_replies

    def wrap(self, payload: bytes) -> bytes:
        length = len(payload)
        if length < 126:
            return _SHORT_HEADER(_FINAL_TEXT, length) + payload
        if length < 65_536:
            return _MEDIUM_HEADER(_FINAL_TEXT, 126, length) + payload
        return _LONG_HEADER(_FINAL_TEXT, 127, length) + payload

    def farewell(self, *, logged_out: bool) -> bytes:
        code = LOGIN_NOT_VALID if logged_out else WSCloseCode.GOING_AWAY
        return _control_frame(WSMsgType.CLOSE, code.to_bytes(2))


def _control_frame(kind: WSMsgType, payload: bytes) -> bytes:
    return _SHORT_HEADER(_FINAL | kind, len(payload)) + payload


async def serve_websocket(request: web.Request) -> web.StreamResponse:
    services = request.app[SERVICES]
    address, base_url = services.addresses.caller(request), services.addresses.base_url(request)
    socket = web.WebSocketResponse(max_msg_size=MAX_FRAME_BYTES, compress=False, autoping=False)
    try:
        await socket.prepare(request)
    except ConnectionResetError:
        return web.Response()  # The client gave up waiting.
    if request.transport is None:
        return socket
    session = WebSocketSession(services.dispatch, request.transport, address, base_url)
    services.sessions.add(session)
    try:
        with suppress(MalformedFrame):
            while session.is_open:
                message = await socket.receive()
                if message.type is WSMsgType.TEXT:
                    await session.receive(json_requests.decode(message.data))
                elif message.type is WSMsgType.PING:
                    session.write(_control_frame(WSMsgType.PONG, message.data))
                    if session.is_connected:
                        session.note_alive()
                elif message.type is not WSMsgType.PONG:
                    break
    finally:
        services.sessions.drop(session)
    return socket
