"""The scripts of the chat protocol, and of the desk, which takes turns with it."""

import asyncio
from operator import itemgetter
from typing import Any

from bench.wide.site import BIG_GROUP, BOT, MEMBER, entry, people
from bench.wide.steps import Scene, Step, http, untimed, wire
from messaging.clock import now_ms
from protocol.model import FILE_MEDIA
from protocol.people import GroupField, ProfileField
from tests.support.client_base import eventually

_PAGE = 20
_CHAT = f"/api/desk/chats/{BOT}/{{newcomer.user_id}}"
_STAFF = "{site.staff.token}"


async def log_in(scene: Scene, user_id: str, cursor: int = 0) -> Any:
    login = await asyncio.to_thread(scene.site.server.login, user_id)
    client = scene.client(scene.site.server, login)
    scene.ending.push_async_callback(client.close)
    return await client.connect(cursor)


async def _log_in_again(scene: Scene) -> int:
    client = await scene.client(scene.site.server, scene.site.member).connect(0)
    await client.close()
    return len(client.inbox)


async def _pull(scene: Scene) -> int:
    scene.member.inbox.clear()
    await scene.member.pull(scene.member.cursor - _PAGE)
    return len(scene.member.inbox)


async def _watch_desk(scene: Scene, token: str) -> None:
    """Until the first event. It stays open, which keeps them at the desk."""
    url, headers = f"{scene.site.server.url}/api/desk/stream", {"Authorization": f"Bearer {token}"}
    response = await scene.http.get(url, headers=headers, raise_for_status=True)
    scene.ending.callback(response.close)
    await response.content.readuntil(b"data:")


async def _answer(scene: Scene) -> Any:
    inbox = scene.newcomer.inbox
    return await eventually(lambda: next((m for m in inbox if m.sender == BOT), None), 60)


def _everyone(scene: Scene) -> list[str]:
    return people(scene.site.size.people)


def _is_full(listed: Any) -> bool:
    return len(listed) >= _PAGE


def _is_in(state: str) -> Any:
    return lambda reply: reply["state"] == state


_NEWCOMER = Step("", lambda s: log_in(s, f"newcomer-{s.n}"), keep="newcomer")

MEMBERS = [
    _NEWCOMER,
    Step("CONNECT", _log_in_again, "and a new device's first pull", check=lambda n: n >= _PAGE),
    Step("", lambda s: log_in(s, MEMBER, s.site.head), keep="member"),
    Step("MP", _pull, check=lambda count: count >= _PAGE),
    wire("MS", "person-0", "Hello"),
    wire("MS", BIG_GROUP, "Hello", note="to the big group", keep="sent"),
    wire("MR", lambda s: [s.sent], note="in the big group"),
    wire("LRM", "friend-0", check=_is_full),
    wire("LRM", BIG_GROUP, note="of the big group", check=_is_full),
    wire("UPUI", _everyone, note="all friends", check=_is_full),
    wire("US", "Person-7", check=bool),
    wire("MMI", ProfileField.COMPANY, "Company {n}"),
    wire("FP", check=_is_full),
    wire("FAR", MEMBER, "Hello", by="newcomer"),
    wire("FRP", check=_is_full),
    wire("FRUS", lambda _: [now_ms()]),
    wire("FHR", "{newcomer.user_id}"),
    wire("FALS", "person-0", "Alias {n}"),
    wire("GC", lambda s: ["All", *_everyone(s)], note="with all friends", keep="group"),
    wire(
        "GPGI",
        lambda s: [f"group-team-{n}" for n in range(s.site.size.groups)],
        note="all groups",
        check=bool,
    ),
    wire("GPGM", BIG_GROUP, check=_is_full),
    wire("GAM", BIG_GROUP, "{newcomer.user_id}"),
    wire("GKM", BIG_GROUP, "{newcomer.user_id}"),
    wire("GMI", BIG_GROUP, GroupField.NAME, "Name {n}"),
    untimed(wire("GAM", BIG_GROUP, "{newcomer.user_id}")),
    wire("GQ", BIG_GROUP, by="newcomer"),
    wire("GD", "{group}"),
    wire("MDR", lambda _: ["person-0", now_ms()]),
    wire("MRR", lambda s: [BIG_GROUP, now_ms(), *_everyone(s)], note="of the big group"),
    wire("MRP", check=_is_full),
    wire("UG", check=_is_full),
    wire("UP", 1, "muted", "{n}"),
    wire("GMURL", FILE_MEDIA, lambda _: f"{FILE_MEDIA}-{MEMBER}-{now_ms()}-a.bin"),
]
"""Played on each transport, less the sub-signals that it lacks."""

SUPPORT = [
    _NEWCOMER,
    Step("GET /api/desk/stream", lambda s: _watch_desk(s, s.site.staff.token), "first event"),
    Step("", lambda s: _watch_desk(s, s.site.admin.token)),
    wire("MS", BOT, lambda _: entry(1).title, by="newcomer", note="to a bot", keep="asked"),
    Step("", _answer, keep="answer"),
    wire("AV", lambda s: [s.answer.id, "up"], by="newcomer"),
    wire("AVP", by="newcomer", check=bool),
    untimed(wire("MS", BOT, "Can my order {n} still be changed?", by="newcomer", keep="last")),
    wire("SAS", lambda s: [s.last], by="newcomer"),
    wire("HOG", by="newcomer", check=_is_in("bot")),
    wire("HOA", by="newcomer", check=_is_in("queued")),
    http("GET /api/desk/chats?list=queue", check=itemgetter("chats")),
    wire("HOC", by="newcomer", check=_is_in("bot")),
    wire("HOM", by="newcomer", check=_is_in("follow_up")),
    http("GET /api/desk/chats?list=followUps", check=itemgetter("chats")),
    http(f"POST {_CHAT}/claim", {}, _STAFF),
    http(f"POST {_CHAT}/release", {}, _STAFF),
    http(f"POST {_CHAT}/claim", {}, _STAFF),
    http(f"GET {_CHAT}"),
    http(f"GET {_CHAT}/messages", check=itemgetter("messages")),
    http(f"GET {_CHAT}/questions", check=itemgetter("questions")),
    http(f"POST {_CHAT}/read", {}, _STAFF),
    http(f"POST {_CHAT}/typing", {}, _STAFF),
    http(f"POST {_CHAT}/draft", {}, _STAFF),
    http(f"POST {_CHAT}/reply", {"text": "We have sent it."}, _STAFF),
    http(f"POST {_CHAT}/notes", {"text": "A regular."}, _STAFF),
    http(f"POST {_CHAT}/faq", {"question": "Is order {n} sent?", "answer": "Yes."}, _STAFF),
    http(f"POST {_CHAT}/teach", {"message": "{last}", "entry": "p2"}, _STAFF),
    http(f"POST {_CHAT}/transfer", {"to": "{site.admin.user_id}"}, _STAFF),
    http(f"POST {_CHAT}/close", {}),
    wire("HOR", by="newcomer"),
    http(f"POST {_CHAT}/take-over", {}),
    http(f"POST {_CHAT}/close", {}),
    http("GET /api/turns/{asked}"),
    http(
        "DELETE /api/customers/{newcomer.user_id}",
        note="who taught the bot",
        check=itemgetter("isFinished"),
    ),
]
