"""A client of the WebSocket protocol, sending the frames that FshareIM's web clients do."""

import asyncio
import json
from base64 import b64decode
from contextlib import suppress

import websockets

from tests.support.client_base import Client, Said, SendRefused, chat_type, local_ids

_NOTES = ("citations", "choices", "stopped", "fragments", "staff", "notice")
_VERSION_KEYS = {"FN": "head", "FRN": "version", "MRN": "messageHead", "UN": "head"}


def _chat(target):
    return {
        "type": chat_type(target),
        "conversationType": chat_type(target),
        "target": target,
        "line": 0,
    }


def _members(user_ids):
    # Each claims to be the owner, which the server must not believe.
    return [{"memberId": user_id, "type": 2, "alias": ""} for user_id in user_ids]


_BODIES = {
    "MS": lambda target, text="", type=1, tos=(), data="": (
        _chat(target)
        | {
            "from": "forged",
            "timestamp": 1,
            "tos": list(tos) or "",
            "localMessageId": str(next(local_ids)),
            "content": {"type": type, "searchableContent": text, "content": data},
        }
    ),
    "LRM": lambda target, before=0, count=20: {
        "beforeUid": str(before),
        "count": count,
        "conversation": _chat(target),
    },
    "MR": lambda message_id: {"messageUid": str(message_id)},
    "SAS": lambda turn: {"turn": str(turn)},
    "AV": lambda answer_id, vote: {"messageUid": str(answer_id), "vote": vote},
    "AVP": dict,
    **dict.fromkeys(
        ("HOG", "HOA", "HOC"),
        lambda target="assistant", **more: {"target": target, **more},
    ),
    "HOM": lambda target="assistant", **more: {"target": target, "text": "Call me", **more},
    "HOR": lambda target="assistant", **more: {"target": target, "rating": 5, **more},
    "UPUI": lambda *user_ids: user_ids,
    "US": lambda keyword, page=0: {"keyword": keyword, "fuzzy": 1, "page": page},
    "MMI": lambda field, value: {"type": field, "value": value},
    "FP": lambda: {"version": 0},
    "FAR": lambda user_id, reason="": {"targetUserId": user_id, "reason": reason},
    "FRP": lambda version=0: {"version": version},
    "FHR": lambda user_id, status=1: {"targetUid": user_id, "status": status},
    "FALS": lambda user_id, alias: {"targetUserId": user_id, "reason": alias},
    "GC": lambda name, *user_ids, type=0: {
        "groupInfo": {"target": "", "name": name, "portrait": "", "owner": "forged", "type": type},
        "groupMembers": _members(user_ids),
    },
    "GPGI": lambda *group_ids: group_ids,
    "GPGM": lambda group: {"groupId": group, "version": 0},
    "GAM": lambda group, *user_ids: {"groupId": group, "groupMembers": _members(user_ids)},
    "GKM": lambda group, *user_ids: {"groupId": group, "memberIds": user_ids},
    "GMI": lambda group, field, value: {"groupId": group, "type": field, "value": value},
    "GQ": lambda group: {"groupId": group},
    "GD": lambda group: {"groupId": group},
    "MDR": lambda target, date: {"target": target, "date": date},
    "MRR": lambda target, date, *tos: _chat(target) | {"date": date, "tos": tos},
    "MRP": lambda since=0: {"id": str(since), "type": 0},
    "UG": lambda version=0: {"version": version},
    "UP": lambda scope, key, value: {"scope": scope, "key": key, "value": value},
    "GMURL": lambda media_type, key: {"mediaType": media_type, "key": key},
    "GQNUT": lambda: {"mediaType": 1},
    "ASR": lambda message_id: {"messageUid": str(message_id)},
}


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

    async def abort(self):
        """As a lost network does: nothing more is read."""
        for task in self._tasks:
            task.cancel()
        self.socket.transport.abort()
        self._ended()

    def write(self, data):
        self._outbox.put_nowait(data)

    def request(self, sub, content, signal="PUBLISH"):
        frame_id, future = self._expect(sub)
        frame = {"signal": signal, "subSignal": sub, "messageId": frame_id, "content": content}
        self.write(json.dumps(frame, ensure_ascii=False))
        return future

    def start_send(self, target, text, local_id=None, content_type=1, on_ack=None, **more):
        body = {
            "conversationType": chat_type(target),
            "target": target,
            "line": 0,
            "from": "forged",
            "tos": "",
            "content": {"type": content_type, "searchableContent": text},
        }
        if local_id != 0:
            body["localMessageId"] = str(local_id or next(local_ids))
        return self._sending(body | more, on_ack)

    def pull(self, cursor):
        return self.request("MP", {"messageId": str(cursor), "type": 0, "pullType": 0})

    def answer_notice(self, head):
        return self.request("MP", {"messageId": str(head), "type": 0, "pullType": 1})

    async def history(self, target, before=0, count=20):
        return self._listed(await self._start("LRM", target, before, count))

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
        ack = await self.request("NONE", self.connect_body(), "CONNECT")
        self.settings_head = ack["settingHead"]
        return int(ack["messageHead"])

    def _start(self, sub, *arguments, **more):
        return self.request(sub, _BODIES[sub](*arguments, **more))

    async def _read_reply(self, sub, reply):
        content = await reply
        if reply.status:
            raise SendRefused(reply.status, content)
        match sub:
            case "MS":
                return self._acknowledged_id(content)
            case "LRM":
                assert content["count"] == len(content["messageResponseList"])
                return self._listed(content)
            case "GC":
                return content["groupId"]
            case "MRP":
                return content["messageReportList"]
        return content

    def _acknowledged_id(self, content):
        return content and int(content["messageId"])

    def _listed(self, page):
        return self._said(page["messageResponseList"])

    def _said(self, listed):
        return [
            Said(
                int(m["messageId"]),
                m["from"],
                m["target"],
                m["content"]["searchableContent"],
                int(m["localMessageId"]),
                m["content"]["type"],
                m["content"]["content"],
                b64decode(m["content"]["binaryContent"]),
                tuple(m["tos"]),
                m["timestamp"],
                notes={key: m[key] for key in _NOTES if key in m},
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
                self._handle(json.loads(text))
        self._ended()

    def _handle(self, frame):
        sub, content = frame["subSignal"], frame["content"] and json.loads(frame["content"])
        if frame["signal"] != "PUBLISH":
            if sub == "MP":
                assert content["current"] == content["head"]
                self._pulled(self._listed(content), int(content["head"]))
                for gap in content["gapList"]:
                    self.gaps[gap["conversation"]["target"]] = int(gap["beforeUid"])
            if reply := self._replies.get(frame["messageId"]):
                reply.status = frame.get("status", 0)
            self._resolve(frame["messageId"], content)
        elif sub == "MN":
            self._noticed(int(content["messageHead"]))
        elif sub == "SAI":
            self.events.append(("SAI", content))
        elif sub == "AVN":
            self.pushes.append((sub, (int(content["messageUid"]), content["vote"])))
        elif sub == "HON":
            self.pushes.append((sub, content))
        elif sub == "RMN":
            self._recalled(int(content["messageUid"]), content["fromUser"])
        else:
            self.pushes.append((sub, int(content[_VERSION_KEYS[sub]])))


class NativeClient(WsClient):
    is_native = True
