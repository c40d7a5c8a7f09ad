"""A client of the TCP protocol, behaving as FshareIM's mobile apps do."""

import asyncio
import json
import struct
from contextlib import suppress

from protocol import wire_pb2 as pb
from tests.support.client_base import Client, Said, SendRefused, local_ids
from tests.support.tcp_bodies import BODIES, SUBS, chat, parse, read_reply

_HEADER = struct.Struct(">BBBIBH")
_PUSHES = {12: "FRN", 17: "MN", 20: "FN", 31: "RMN", 36: "MRN", 40: "SAI", 43: "UN"}


class TcpClient(Client):
    async def open(self):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.server.tcp_port)
        self._task = asyncio.create_task(self._read())
        return self

    async def close(self):
        self.writer.close()
        self._task.cancel()

    async def abort(self):
        """As a lost network does: nothing more is read."""
        await self.close()
        self._ended()

    def write(self, data):
        if not self.writer.is_closing():
            self.writer.write(data)

    def request(self, sub, body, signal=9):
        """Resolves to the reply's signal, sub-signal and body."""
        frame_id, future = self._expect(sub)
        body = body if isinstance(body, bytes) else body.SerializeToString()
        self.write(_HEADER.pack(0xF8, 2, signal, len(body), SUBS.get(sub, 0), frame_id) + body)
        return future

    async def fetch(self, sub, body, shape):
        _, _, reply = await self.request(sub, body)
        return shape.FromString(reply[1:])

    def start_send(self, target, text, local_id=None, content_type=1, on_ack=None):
        message = pb.Message(
            conversation=chat(target),
            from_user="forged",
            content=pb.MessageContent(type=content_type, searchable_content=text),
            local_message_id=next(local_ids) if local_id is None else local_id,
        )
        return self._sending(message, on_ack)

    def pull(self, cursor):
        return self.request("MP", pb.PullMessageRequest(id=cursor, type=0))

    def answer_notice(self, head):
        return self.pull(head - 1)

    async def history(self, target, before=0, count=20):
        return self._said(
            await self.fetch("LRM", BODIES["LRM"](target, before, count), pb.PullMessageResult)
        )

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
        ack = pb.ConnectAckPayload.FromString(body)
        self.settings_head = ack.setting_head
        return ack.msg_head

    def _start(self, sub, *arguments, **more):
        return self.request(sub, BODIES[sub](*arguments, **more))

    async def _read_reply(self, sub, reply):
        signal, echoed, body = await reply
        assert (signal, echoed) == (10, SUBS[sub])
        if body[0]:
            raise SendRefused(body[0], body[1:])
        if sub == "LRM":
            page = parse(pb.PullMessageResult, body[1:])
            assert page.current == page.head == 0
            return self._said(page)
        return read_reply(sub, body[1:])

    def _acknowledged_id(self, reply):
        status, body = reply[2][0], reply[2][1:]
        return not status and read_reply("MS", body)

    def _said(self, page):
        return [
            Said(
                m.message_id,
                m.from_user,
                m.conversation.target,
                m.content.searchable_content,
                m.local_message_id,
                m.content.type,
                m.content.content,
                m.content.data,
                tuple(m.to),
                m.server_timestamp,
                m.content.persist_flag,
            )
            for m in page.message
        ]

    async def _read(self):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                header = await self.reader.readexactly(_HEADER.size)
                _, _, signal, length, sub, frame_id = _HEADER.unpack(header)
                self._handle(signal, sub, frame_id, await self.reader.readexactly(length))
        self._ended()

    def _handle(self, signal, sub, frame_id, body):
        if signal != 9:
            if (signal, sub) == (10, SUBS["MP"]):
                page = parse(pb.PullMessageResult, body[1:])
                assert page.current == page.head
                self._pulled(self._said(page), page.head)
                self.gaps |= {gap.conversation.target: gap.before_uid for gap in page.gap}
            self._resolve(frame_id, (signal, sub, body))
            return
        match name := _PUSHES[sub]:
            case "MN":
                self._noticed(parse(pb.NotifyMessage, body).head)
            case "SAI":
                self.events.append(("SAI", json.loads(body)))
            case "RMN":
                recall = parse(pb.NotifyRecallMessage, body)
                self._recalled(recall.id, recall.from_user)
            case "MRN":
                self.pushes.append((name, parse(pb.NotifyMessageReport, body).head))
            case _:
                self.pushes.append((name, *struct.unpack(">q", body)))
