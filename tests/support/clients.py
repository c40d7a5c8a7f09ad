"""Wire clients for both transports, behaving as FshareIM's do: they pull when told by MN."""

import asyncio
import itertools
import json
import struct
from contextlib import suppress
from dataclasses import dataclass

import websockets

from protocol import wire_pb2 as pb
from protocol.cipher import make_password

_TCP_SUBS = {"US": 9, "UPUI": 11, "FRP": 14, "FP": 16, "MS": 18, "MP": 19, "LRM": 32}
_HEADER = struct.Struct(">BBBIBH")
_local_ids = itertools.count(1000)


@dataclass(frozen=True)
class Said:
    id: int
    sender: str
    target: str
    text: str
    local_id: int
    type: int


class SendRefused(Exception):
    pass


async def eventually(condition, seconds=15):
    async with asyncio.timeout(seconds):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


class Client:
    def __init__(self, server, login):
        self.server, self.login, self.user_id = server, login, login.user_id
        self.inbox = []  # Every message of every pull, repeats included.
        self.events = []  # (kind, value) in wire order: "ack", "MN", "SAI" and "message".
        self.cursor = 0
        self.pulls_on_notice = True
        self.closed = asyncio.Event()
        self._ids = itertools.count(1)
        self._replies = {}

    @property
    def texts(self):
        return [said.text for said in self.inbox]

    @property
    def pieces(self):
        return [value for kind, value in self.events if kind == "SAI"]

    def connect_body(self):
        return {
            "userName": self.user_id,
            "clientIdentifier": self.login.client_id,
            "password": make_password(self.login.token),
        }

    async def connect(self, cursor=0):
        """With a cursor of None, the first pull is left out."""
        await self.open()
        self.head = await self._log_in()
        if cursor is not None:
            await self.pull(cursor)
        return self

    async def send(self, target, text, **more):
        return await self.start_send(target, text, **more)

    async def ask(self, question, bot="assistant"):
        """Returns the stored answer's text."""
        question_id = await self.send(bot, question)
        answer = await eventually(
            lambda: next((m for m in self.inbox if m.sender == bot and m.id > question_id), None)
        )
        return answer.text

    async def receives(self, count):
        await eventually(lambda: len(self.inbox) >= count)
        return self.texts

    def _expect(self, sub):
        frame_id = next(self._ids)
        self._replies[frame_id] = future = asyncio.get_running_loop().create_future()
        future.is_send = sub == "MS"
        return frame_id, future

    def _resolve(self, frame_id, value):
        if future := self._replies.pop(frame_id, None):
            if future.is_send:
                self.events.append(("ack", value))
            if not future.done():
                future.set_result(value)

    def _pulled(self, messages, head):
        self.inbox += messages
        self.events += [("message", said) for said in messages]
        self.cursor = head or self.cursor

    def _noticed(self, head):
        self.events.append(("MN", head))
        if self.pulls_on_notice:
            self.answer_notice(head)

    def _ended(self):
        self.closed.set()
        for future in self._replies.values():
            if not future.done():
                future.set_exception(ConnectionError("closed by the server"))
                future.exception()  # Nobody awaits the pulls that answer an MN.


class WsClient(Client):
    async def open(self):
        url = f"ws://127.0.0.1:{self.server.port}/ws"
        self.socket = await websockets.connect(url, max_size=None, proxy=None, close_timeout=1)
        self._outbox = asyncio.Queue()
        self._tasks = [asyncio.create_task(self._read()), asyncio.create_task(self._write())]
        return self

    async def close(self):
        await self.socket.close()
        for task in self._tasks:
            task.cancel()

    def write(self, data):
        self._outbox.put_nowait(data)

    def request(self, sub, content, signal="PUBLISH"):
        frame_id, future = self._expect(sub)
        frame = {"signal": signal, "subSignal": sub, "messageId": frame_id, "content": content}
        self.write(json.dumps(frame, ensure_ascii=False))
        return future

    def start_send(self, target, text, local_id=None, content_type=1, **more):
        body = {
            "conversationType": 0,
            "target": target,
            "line": 0,
            "from": "forged",
            "tos": "",
            "content": {"type": content_type, "searchableContent": text},
        }
        if local_id != 0:
            body["localMessageId"] = str(local_id or next(_local_ids))
        return asyncio.ensure_future(self._acknowledged(self.request("MS", body | more)))

    def pull(self, cursor):
        return self.request("MP", {"messageId": str(cursor), "type": 0, "pullType": 0})

    def answer_notice(self, head):
        return self.request("MP", {"messageId": str(head), "type": 0, "pullType": 1})

    async def history(self, target, before=0, count=20):
        chat = {"type": 0, "conversationType": 0, "target": target, "line": 0}
        body = {"beforeUid": str(before), "count": count, "conversation": chat}
        return self._said((await self.request("LRM", body))["messageResponseList"])

    async def friends(self):
        return [friend["friendUid"] for friend in await self.request("FP", {"version": 0})]

    async def names(self, *user_ids):
        return {user["uid"]: user["displayName"] for user in await self.request("UPUI", user_ids)}

    def log_out(self):
        self.request("NONE", {"clearSession": 1}, "DISCONNECT")

    def stop_reading(self):
        self.socket.transport.pause_reading()

    def resume_reading(self):
        self.socket.transport.resume_reading()

    async def _log_in(self):
        return int((await self.request("NONE", self.connect_body(), "CONNECT"))["messageHead"])

    async def _acknowledged(self, reply):
        if (content := await reply) == "":
            raise SendRefused
        return int(content["messageId"])

    def _said(self, listed):
        return [
            Said(
                int(m["messageId"]),
                m["from"],
                m["target"],
                m["content"]["searchableContent"],
                int(m["localMessageId"]),
                m["content"]["type"],
            )
            for m in listed
        ]

    async def _write(self):
        with suppress(websockets.ConnectionClosed):
            while True:
                await self.socket.send(await self._outbox.get())

    async def _read(self):
        with suppress(websockets.ConnectionClosed):
            async for text in self.socket:
                if text == "PONG":
                    self.events.append(("PONG", None))
                    continue
                frame = json.loads(text)
                content = frame["content"] and json.loads(frame["content"])
                if frame["subSignal"] == "MN":
                    self._noticed(int(content["messageHead"]))
                elif frame["subSignal"] == "SAI":
                    self.events.append(("SAI", content))
                else:
                    if frame["subSignal"] == "MP":
                        assert content["current"] == content["head"]
                        self._pulled(
                            self._said(content["messageResponseList"]), int(content["head"])
                        )
                    self._resolve(frame["messageId"], content)
        self._ended()


class TcpClient(Client):
    async def open(self):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.server.tcp_port)
        self._task = asyncio.create_task(self._read())
        return self

    async def close(self):
        self.writer.close()
        self._task.cancel()

    def write(self, data):
        if not self.writer.is_closing():
            self.writer.write(data)

    def request(self, sub, body, signal=9):
        """Resolves to the reply's signal, sub-signal and body."""
        frame_id, future = self._expect(sub)
        body = body if isinstance(body, bytes) else body.SerializeToString()
        self.write(_HEADER.pack(0xF8, 2, signal, len(body), _TCP_SUBS.get(sub, 0), frame_id) + body)
        return future

    async def fetch(self, sub, body, shape):
        _, _, reply = await self.request(sub, body)
        return shape.FromString(reply[1:])

    def start_send(self, target, text, local_id=None, content_type=1):
        message = pb.Message(
            conversation=pb.Conversation(type=0, target=target, line=0),
            from_user="forged",
            content=pb.MessageContent(type=content_type, searchable_content=text),
            local_message_id=next(_local_ids) if local_id is None else local_id,
        )
        return asyncio.ensure_future(self._acknowledged(self.request("MS", message)))

    def pull(self, cursor):
        return self.request("MP", pb.PullMessageRequest(id=cursor, type=0))

    def answer_notice(self, head):
        return self.pull(head - 1)

    async def history(self, target, before=0, count=20):
        chat = pb.Conversation(type=0, target=target, line=0)
        body = pb.LoadRemoteMessages(conversation=chat, before_uid=before, count=count)
        return self._said(await self.fetch("LRM", body, pb.PullMessageResult))

    async def friends(self):
        found = await self.fetch("FP", pb.Version(version=0), pb.GetFriendsResult)
        return [friend.uid for friend in found.entry]

    async def names(self, *user_ids):
        body = pb.PullUserRequest(request=[pb.UserRequest(uid=uid) for uid in user_ids])
        found = await self.fetch("UPUI", body, pb.PullUserResult)
        return {r.user.uid: r.user.uid if r.code else r.user.display_name for r in found.result}

    def log_out(self):
        self.request("NONE", b"\x01", signal=8)

    def stop_reading(self):
        self.writer.transport.pause_reading()

    def resume_reading(self):
        self.writer.transport.resume_reading()

    async def _log_in(self):
        signal, sub, body = await self.request("NONE", json.dumps(self.connect_body()).encode(), 6)
        if (signal, sub) != (7, 1):
            raise ConnectionError(f"refused with sub-signal {sub}")
        return pb.ConnectAckPayload.FromString(body).msg_head

    async def _acknowledged(self, reply):
        _, _, body = await reply
        if body[0]:
            raise SendRefused(body[0])
        return struct.unpack(">xqq", body)[0]

    def _said(self, page):
        return [
            Said(
                m.message_id,
                m.from_user,
                m.conversation.target,
                m.content.searchable_content,
                m.local_message_id,
                m.content.type,
            )
            for m in page.message
        ]

    async def _read(self):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                header = await self.reader.readexactly(_HEADER.size)
                _, _, signal, length, sub, frame_id = _HEADER.unpack(header)
                body = await self.reader.readexactly(length)
                if (signal, sub) == (9, 17):
                    self._noticed(pb.NotifyMessage.FromString(body).head)
                elif (signal, sub) == (9, 40):
                    self.events.append(("SAI", json.loads(body)))
                else:
                    if (signal, sub) == (10, 19):
                        page = pb.PullMessageResult.FromString(body[1:])
                        assert page.IsInitialized() and page.current == page.head
                        self._pulled(self._said(page), page.head)
                    self._resolve(frame_id, (signal, sub, body))
        self._ended()
