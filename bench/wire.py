"""Load-generator clients: callbacks on raw sockets, which leave the CPU to the server."""

import asyncio
import base64
import itertools
import os
import struct
import time
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, cast

import msgspec

from protocol import wire_pb2 as pb
from protocol.cipher import make_password
from protocol.model import Conversation
from protocol.tcp_frames import PacketParser, Signal, Sub, pack
from tests.support.server import Login, Server

_encode, _decode = msgspec.json.encode, msgspec.json.decode
# A user may connect again, and a repeated local id would be taken for a resend.
_local_ids = itertools.count(time.time_ns())


class Peer(asyncio.Protocol):
    """Logs in, pulls whenever told to, and reports the texts it receives."""

    def __init__(self, login: Login, cursor: int = 0) -> None:
        self.login = login
        self.received = 0
        self.on_text: Callable[[str], None] = lambda _: None
        self.on_piece: Callable[[], None] = lambda: None
        """For each frame of a stream that holds text, on WebSocket."""
        self.ready = asyncio.Event()
        self._cursor = cursor
        self._pages: asyncio.Queue[int] = asyncio.Queue()
        self._connect_body: dict[str, object] = {
            "userName": login.user_id,
            "clientIdentifier": login.client_id,
            "password": make_password(login.token),
        }

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._open()

    @property
    def user_id(self) -> str:
        return self.login.user_id

    def say(self, user_id: str, text: str) -> None:
        self.send(Conversation(user_id), text)

    def send(self, chat: Conversation, text: str) -> None:
        self._send(chat, text, next(_local_ids))

    async def read_history(self, chat: Conversation, before: int, count: int) -> int:
        """Returns how many messages came."""
        self._ask_history(chat, before, count)
        return await self._pages.get()

    def _pulled(self, texts: list[str]) -> None:
        self.ready.set()
        self.received += len(texts)
        for text in texts:
            self.on_text(text)

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _send(self, chat: Conversation, text: str, local_id: int) -> None: ...

    @abstractmethod
    def _ask_history(self, chat: Conversation, before: int, count: int) -> None: ...


class TcpPeer(Peer):
    def _open(self) -> None:
        self._parser = PacketParser()
        self.transport.write(pack(Signal.CONNECT, 0, 0, _encode(self._connect_body)))
        self._pull(self._cursor)

    def _send(self, chat: Conversation, text: str, local_id: int) -> None:
        message = pb.Message(
            conversation=as_protobuf(chat), from_user=self.login.user_id, local_message_id=local_id
        )
        message.content.type, message.content.searchable_content = 1, text
        self.transport.write(pack(Signal.PUBLISH, Sub.MS, 1, message.SerializeToString()))

    def _ask_history(self, chat: Conversation, before: int, count: int) -> None:
        body = pb.LoadRemoteMessages(conversation=as_protobuf(chat), before_uid=before, count=count)
        self.transport.write(pack(Signal.PUBLISH, Sub.LRM, 1, body.SerializeToString()))

    def _pull(self, after: int) -> None:
        body = pb.PullMessageRequest(id=after, type=0).SerializeToString()
        self.transport.write(pack(Signal.PUBLISH, Sub.MP, 1, body))

    def data_received(self, data: bytes) -> None:
        for _, sub, _, body in self._parser.feed(data):
            if sub == Sub.MN:
                self._pull(pb.NotifyMessage.FromString(body).head - 1)
            elif sub == Sub.MP:
                listed = pb.PullMessageResult.FromString(body[1:]).message
                self._pulled([message.content.searchable_content for message in listed])
            elif sub == Sub.LRM:
                self._pages.put_nowait(len(pb.PullMessageResult.FromString(body[1:]).message))


def as_protobuf(chat: Conversation) -> pb.Conversation:
    return pb.Conversation(type=chat.type, target=chat.target, line=0)


def as_json(chat: Conversation) -> dict[str, object]:
    return {"conversationType": chat.type, "target": chat.target, "line": 0}


class ClientFraming:
    """A client's side of WebSocket: write `upgrade`, and no frame until `is_upgraded`."""

    def __init__(self, protocol: str = "") -> None:
        key = base64.b64encode(os.urandom(16)).decode()
        named = f"Sec-WebSocket-Protocol: {protocol}\r\n" if protocol else ""
        self.upgrade = (
            "GET /ws HTTP/1.1\r\nHost: bench\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n{named}\r\n"
        ).encode()
        self.is_upgraded = False
        self._buffer = b""

    def wrap(self, payload: bytes) -> bytes:
        # A mask of zeros: the server does the same work to remove it.
        if len(payload) < 126:
            return struct.pack(">BBI", 0x81, 0x80 | len(payload), 0) + payload
        return struct.pack(">BBHI", 0x81, 0x80 | 126, len(payload), 0) + payload

    def feed(self, data: bytes) -> list[bytes]:
        """The text frames that are now whole."""
        buffer, texts = self._buffer + data, []
        if not self.is_upgraded and b"\r\n\r\n" in buffer:
            self.is_upgraded, buffer = True, buffer.partition(b"\r\n\r\n")[2]
        while self.is_upgraded and len(buffer) >= 2:
            start = {126: 4, 127: 10}.get(buffer[1], 2)
            end = start + (int.from_bytes(buffer[2:start]) if start > 2 else buffer[1])
            if len(buffer) < end:
                break
            if buffer[0] == 0x81:
                texts.append(buffer[start:end])
            buffer = buffer[end:]
        self._buffer = buffer
        return texts


class WebSocketPeer(Peer):
    def _open(self) -> None:
        self._framing = ClientFraming()
        self.transport.write(self._framing.upgrade)

    def _send(self, chat: Conversation, text: str, local_id: int) -> None:
        content = {"type": 1, "searchableContent": text, "mentionedType": 0, "mentionedTargets": []}
        ids = {"messageId": str(local_id), "localMessageId": str(local_id)}
        parties = {"from": self.login.user_id, "tos": "", **as_json(chat)}
        self._write("PUBLISH", "MS", {**parties, **ids, "content": content})

    def _ask_history(self, chat: Conversation, before: int, count: int) -> None:
        named = {"type": chat.type, **as_json(chat)}
        self._write(
            "PUBLISH", "LRM", {"conversation": named, "beforeUid": str(before), "count": count}
        )

    def _write(self, signal: str, sub: str, content: object, frame_id: int = 1) -> None:
        frame = {"signal": signal, "subSignal": sub, "messageId": frame_id, "content": content}
        self.transport.write(self._framing.wrap(_encode(frame)))

    def data_received(self, data: bytes) -> None:
        was_upgraded, texts = self._framing.is_upgraded, self._framing.feed(data)
        if self._framing.is_upgraded and not was_upgraded:
            self._write("CONNECT", "NONE", self._connect_body)
            self._write("PUBLISH", "MP", {"messageId": str(self._cursor), "type": 0, "pullType": 0})
        for text in texts:
            self._received(_decode(text))

    def _received(self, frame: dict[str, Any]) -> None:
        sub, content = frame["subSignal"], frame["content"]
        if sub == "SAI":
            if _decode(content)["d"]:
                self.on_piece()
        elif sub == "MN":
            head = _decode(content)["messageHead"]
            self._write("PUBLISH", "MP", {"messageId": head, "type": 0, "pullType": 1})
        elif sub == "MP":
            listed = _decode(content)["messageResponseList"]
            self._pulled([message["content"]["searchableContent"] for message in listed])
        elif sub == "LRM":
            self._pages.put_nowait(len(_decode(content)["messageResponseList"]))


PEERS: dict[str, type[Peer]] = {"WebSocket": WebSocketPeer, "TCP": TcpPeer}


def port_of(server: Server, transport: str) -> int:
    return server.tcp_port if transport == "TCP" else server.port


async def connect(port: int, transport: str, login: Login, cursor: int = 0) -> Peer:
    """Returns once the first pull is answered."""
    loop = asyncio.get_running_loop()
    _, peer = await loop.create_connection(
        lambda: PEERS[transport](login, cursor), "127.0.0.1", port
    )
    async with asyncio.timeout(60):
        await peer.ready.wait()
    return peer
