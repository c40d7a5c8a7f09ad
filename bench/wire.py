"""Load-generator clients: callbacks on raw sockets, which leave the CPU to the server."""

import asyncio
import base64
import os
import struct
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, cast

import msgspec

from protocol import wire_pb2 as pb
from protocol.cipher import make_password
from protocol.tcp_frames import PacketParser, Signal, Sub, pack
from tests.support.server import Login, Server

_encode, _decode = msgspec.json.encode, msgspec.json.decode


class Peer(asyncio.Protocol):
    """Logs in, pulls whenever told to, and reports the texts it receives."""

    def __init__(self, login: Login) -> None:
        self.login = login
        self.on_text: Callable[[str], None] = lambda _: None
        self.on_delta: Callable[[str], None] = lambda _: None
        self.ready = asyncio.Event()
        self.acknowledged = 0
        self._local_id = 0
        self._connect_body = {
            "userName": login.user_id,
            "clientIdentifier": login.client_id,
            "password": make_password(login.token),
        }

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._open()

    def send(self, target: str, text: str) -> None:
        self._local_id += 1
        self._send(target, text)

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _send(self, target: str, text: str) -> None: ...


class TcpPeer(Peer):
    def _open(self) -> None:
        self._parser = PacketParser()
        self.transport.write(pack(Signal.CONNECT, 0, 0, _encode(self._connect_body)))
        self._pull(0)

    def _send(self, target: str, text: str) -> None:
        message = pb.Message(from_user=self.login.user_id, local_message_id=self._local_id)
        message.conversation.target = target
        message.conversation.type = message.conversation.line = 0
        message.content.type, message.content.searchable_content = 1, text
        self.transport.write(pack(Signal.PUBLISH, Sub.MS, 1, message.SerializeToString()))

    def _pull(self, after: int) -> None:
        body = pb.PullMessageRequest(id=after, type=0).SerializeToString()
        self.transport.write(pack(Signal.PUBLISH, Sub.MP, 1, body))

    def data_received(self, data: bytes) -> None:
        for _, sub, _, body in self._parser.feed(data):
            if sub == Sub.MS:
                self.acknowledged += body[0] == 0
            elif sub == Sub.MN:
                self._pull(pb.NotifyMessage.FromString(body).head - 1)
            elif sub == Sub.MP:
                self.ready.set()
                for message in pb.PullMessageResult.FromString(body[1:]).message:
                    self.on_text(message.content.searchable_content)
            elif sub == Sub.SAI:
                self.on_delta(_decode(body)["d"])


class WebSocketPeer(Peer):
    def _open(self) -> None:
        self._buffer = b""
        self._is_upgraded = False
        self.transport.write(
            b"GET /ws HTTP/1.1\r\nHost: bench\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n"
            % base64.b64encode(os.urandom(16))
        )

    def _send(self, target: str, text: str) -> None:
        local_id = str(self._local_id)
        content = {"type": 1, "searchableContent": text, "mentionedType": 0, "mentionedTargets": []}
        chat = {"conversationType": 0, "target": target, "line": 0, "from": self.login.user_id}
        ids = {"tos": "", "messageId": local_id, "localMessageId": local_id}
        self._write("PUBLISH", "MS", {**chat, **ids, "content": content})

    def _write(self, signal: str, sub: str, content: object) -> None:
        payload = _encode({"signal": signal, "subSignal": sub, "messageId": 1, "content": content})
        # A mask of zeros: the server does the same work to remove it.
        if len(payload) < 126:
            header = struct.pack(">BBI", 0x81, 0x80 | len(payload), 0)
        else:
            header = struct.pack(">BBHI", 0x81, 0x80 | 126, len(payload), 0)
        self.transport.write(header + payload)

    def data_received(self, data: bytes) -> None:
        buffer = self._buffer + data
        if not self._is_upgraded and b"\r\n\r\n" in buffer:
            self._is_upgraded, buffer = True, buffer.partition(b"\r\n\r\n")[2]
            self._write("CONNECT", "NONE", self._connect_body)
            self._write("PUBLISH", "MP", {"messageId": "0", "type": 0, "pullType": 0})
        while self._is_upgraded and len(buffer) >= 2:
            start = {126: 4, 127: 10}.get(buffer[1], 2)
            end = start + (int.from_bytes(buffer[2:start]) if start > 2 else buffer[1])
            if len(buffer) < end:
                break
            if buffer[0] == 0x81:
                self._received(_decode(buffer[start:end]))
            buffer = buffer[end:]
        self._buffer = buffer

    def _received(self, frame: dict[str, Any]) -> None:
        sub, content = frame["subSignal"], frame["content"]
        if sub == "MS":
            self.acknowledged += bool(content)
        elif sub == "MN":
            head = _decode(content)["messageHead"]
            self._write("PUBLISH", "MP", {"messageId": head, "type": 0, "pullType": 1})
        elif sub == "MP":
            self.ready.set()
            for message in _decode(content)["messageResponseList"]:
                self.on_text(message["content"]["searchableContent"])
        elif sub == "SAI":
            self.on_delta(_decode(content)["d"])


PEERS: dict[str, type[Peer]] = {"WebSocket": WebSocketPeer, "TCP": TcpPeer}


async def connect(server: Server, transport: str) -> Peer:
    """As a new user."""
    login = server.login()
    port = server.tcp_port if transport == "TCP" else server.port
    loop = asyncio.get_running_loop()
    _, peer = await loop.create_connection(lambda: PEERS[transport](login), "127.0.0.1", port)
    await peer.ready.wait()
    return peer
