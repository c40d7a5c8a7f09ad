"""One connection of a device, on either transport. It pulls on connecting and on MN, never else."""

import asyncio
from abc import abstractmethod
from time import monotonic
from typing import Any, NamedTuple, Protocol

from msgspec import Struct, field
from msgspec.json import Decoder, decode

from bench.faults.history import BOT
from bench.wire import Peer, TcpPeer, WebSocketPeer, as_json, as_protobuf
from protocol import wire_pb2 as pb
from protocol.model import GROUP, Conversation
from protocol.tcp_frames import Signal, Sub, pack
from tests.support.server import Login


class Outgoing(NamedTuple):
    number: int
    chat: Conversation
    text: str
    is_question: bool

    @property
    def local_id(self) -> int:
        return self.number + 1

    @property
    def mentions(self) -> list[str]:
        return [BOT] if self.is_question and self.chat.type == GROUP else []


class Incoming(NamedTuple):
    id: int
    sender: str
    target: str
    is_group: bool
    text: str


class Listener(Protocol):
    def acknowledged(self, outgoing: Outgoing, message_id: int, server_ms: int) -> None: ...

    def refused(self, outgoing: Outgoing) -> None: ...

    def pulled(
        self, messages: list[Incoming], head: int, *, has_gaps: bool, has_crossed: bool
    ) -> None: ...

    def streamed(self, stream: str, text: str, is_last: bool, lane: str) -> None: ...


class Link(Peer):
    def __init__(self, login: Login, cursor: int, listener: Listener) -> None:
        super().__init__(login, cursor)
        self.opened_at = monotonic()
        self.in_flight: dict[int, tuple[Outgoing, float]] = {}
        """By frame id, oldest first, each with the time at which it was written."""
        self.ended = asyncio.Event()
        self._listener = listener
        self._frame_id = 0

    def post(self, outgoing: Outgoing) -> None:
        self._frame_id = self._frame_id % 65_535 + 1
        self.in_flight[self._frame_id] = outgoing, monotonic()
        self._post(outgoing, self._frame_id)

    def ask_history(self, chat: Conversation, count: int) -> None:
        self._ask_history(chat, 0, count)

    def hang_up(self) -> None:
        """What was written may still be acted on."""
        self.transport.close()
        self.ended.set()

    def connection_lost(self, error: Exception | None) -> None:
        self.ended.set()

    @abstractmethod
    def ping(self) -> None: ...

    @abstractmethod
    def _post(self, outgoing: Outgoing, frame_id: int) -> None: ...


class TcpLink(Link, TcpPeer):
    """As the newer Android app."""

    _early_pulls = 0

    def ping(self) -> None:
        self.transport.write(pack(Signal.PING, 0, 0, b'{"interval":30000}'))

    def _post(self, outgoing: Outgoing, frame_id: int) -> None:
        message = pb.Message(
            conversation=as_protobuf(outgoing.chat),
            from_user=self.login.user_id,
            local_message_id=outgoing.local_id,
        )
        message.content.type, message.content.searchable_content = 1, outgoing.text
        if outgoing.mentions:
            message.content.mentioned_type = 1
            message.content.mentioned_target.extend(outgoing.mentions)
        self.transport.write(pack(Signal.PUBLISH, Sub.MS, frame_id, message.SerializeToString()))

    def data_received(self, data: bytes) -> None:
        for _, sub, frame_id, body in self._parser.feed(data):
            if sub == Sub.MN:
                self._early_pulls += not self.ready.is_set()
                self._pull(pb.NotifyMessage.FromString(body).head - 1)
            elif sub == Sub.MP:
                self._read_page(pb.PullMessageResult.FromString(body[1:]))
            elif sub == Sub.MS and body[0]:
                self._listener.refused(self.in_flight.pop(frame_id)[0])
            elif sub == Sub.MS:
                message_id, server_ms = int.from_bytes(body[1:9]), int.from_bytes(body[9:])
                self._listener.acknowledged(self.in_flight.pop(frame_id)[0], message_id, server_ms)
            elif sub == Sub.SAI:
                piece = decode(body)
                self._listener.streamed(piece["i"], piece["d"], piece["f"], "")

    def _read_page(self, page: Any) -> None:
        has_crossed = self.ready.is_set() and self._early_pulls > 0
        self._early_pulls -= has_crossed
        self.ready.set()
        messages = [
            Incoming(
                each.message_id,
                each.from_user,
                each.conversation.target,
                each.conversation.type == GROUP,
                each.content.searchable_content,
            )
            for each in page.message
        ]
        self._listener.pulled(messages, page.head, has_gaps=bool(page.gap), has_crossed=has_crossed)


class _Content(Struct, gc=False):
    text: str = field(name="searchableContent")


class _Message(Struct, rename="camel", gc=False):
    message_id: int
    conversation_type: int
    target: str
    content: _Content
    sender: str = field(name="from")


class _Page(Struct, rename="camel", gc=False):
    head: int
    message_response_list: list[_Message]
    gap_list: list[object]


_decode_page = Decoder(_Page, strict=False).decode


class WebLink(Link, WebSocketPeer):
    """As FshareIM's newest web client, which takes its cursor from the replies to its pulls."""

    def ping(self) -> None:
        self.transport.write(b"\x89\x80\0\0\0\0")

    def _post(self, outgoing: Outgoing, frame_id: int) -> None:
        content = {
            "type": 1,
            "searchableContent": outgoing.text,
            "mentionedType": len(outgoing.mentions),
            "mentionedTargets": outgoing.mentions,
        }
        ids = dict.fromkeys(("messageId", "localMessageId"), str(outgoing.local_id))
        self._write("PUBLISH", "MS", as_json(outgoing.chat) | ids | {"content": content}, frame_id)

    def _received(self, frame: dict[str, Any]) -> None:
        sub, content = frame["subSignal"], frame["content"]
        if sub == "MP":
            self._read_page(_decode_page(content))
        elif sub == "MS":
            outgoing, _ = self.in_flight.pop(frame["messageId"])
            if content:
                sent = decode(content)
                self._listener.acknowledged(outgoing, int(sent["messageId"]), sent["timestamp"])
            else:
                self._listener.refused(outgoing)
        elif sub == "SAI":
            piece = decode(content)
            self._listener.streamed(piece["i"], piece["d"], piece["f"], piece.get("g", ""))
        elif sub == "MN":
            super()._received(frame)

    def _read_page(self, page: _Page) -> None:
        self.ready.set()
        messages = [
            Incoming(m.message_id, m.sender, m.target, m.conversation_type == GROUP, m.content.text)
            for m in page.message_response_list
        ]
        self._listener.pulled(messages, page.head, has_gaps=bool(page.gap_list), has_crossed=False)


class NativeLink(WebLink):
    """As Feida's own web client."""

    def _open(self) -> None:
        self._connect_body["native"] = True
        super()._open()


LINKS: dict[str, type[Link]] = {"native": NativeLink, "tcp": TcpLink, "web": WebLink}
