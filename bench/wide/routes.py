"""The scripts of the HTTP API. A call is the admin's unless it names another bearer."""

from datetime import date, timedelta
from functools import cache
from operator import itemgetter as has
from typing import Any
from urllib.parse import urlsplit

from msgspec.json import Encoder

from bench.wide.site import BOT, FAQ, HOOK, MEMBER, entry
from bench.wide.steps import Scene, Step, http, until
from tests.support.client_base import eventually
from tests.support.server import API_KEY, PASSWORD

_NOBODY = ""
_YEAR_AGO = date.today() - timedelta(364)
_KNOWLEDGE = "/api/knowledge"
_WIDGET, _PUBLIC_WIDGET = f"/api/widgets/{BOT}", f"/api/public/widgets/{BOT}"
_DEVICE = {"clientId": "device-{n}"}


def _question(scene: Scene) -> str:
    """One that no cache has seen."""
    return f"{entry(scene.n % scene.site.size.entries).text[:40]} {scene.n}"


def _link(scene: Scene) -> str:
    return str(scene.user["link"].partition("#link=")[2])


def _words(scene: Scene) -> list[str]:
    return [f"forbidden{n}" for n in range(scene.site.size.entries)]


@cache
def _lines(count: int) -> bytes:
    own = ({"id": f"new{n}", "title": entry(n).title, "text": entry(n).text} for n in range(count))
    return Encoder().encode_lines(own)


@cache
def _examples(count: int) -> list[dict[str, object]]:
    return [{"query": entry(n).text[:60], "relevant": [f"p{n}"]} for n in range(count)]


def _top_group(**more: object) -> Any:
    def body(scene: Scene) -> dict[str, object]:
        wordings = scene.missed["groups"][0]["wordings"]
        kept = {"keep": wordings[:1]} if more else {}
        return {"wordings": wordings, "revision": scene.missed["revision"], **kept, **more}

    return body


async def _code(scene: Scene) -> str:
    """It reaches the benchmark through the operator's hook."""
    (sent,) = await eventually(lambda: scene.receiver.at("/code"))
    scene.receiver.received.clear()
    return str(sent.body["code"])


async def _media_address(scene: Scene) -> Any:
    address = urlsplit(scene.upload["uploadUrl"])
    return {"id": address.path.split("/")[2], "query": address.query}


def _worked(reply: Any) -> bool:
    return bool(reply["code"] == 0)


_MISSED = http("GET /api/unanswered", note="after a change", keep="missed", check=has("groups"))
_JOB_ENDED = until(
    http(f"GET {_KNOWLEDGE}/jobs/{{job[id]}}", check=lambda job: job["state"] == "done"),
    has("finishedAt"),
)

COLD = [http(f"GET {path}", note="the first time") for path in ("/api/unanswered", "/openapi.json")]
"""Played once, and first: a median would hide them."""

SERVER = [
    *(http(f"GET {path}", by=_NOBODY) for path in ("/health", "/ready", "/openapi.json")),
    *(http(f"GET {path}", by=_NOBODY) for path in ("/", "/desk", "/console", "/chat", "/widget")),
    *(http(f"GET {path}", by=_NOBODY) for path in ("/widget.js", "/portraits/bot.png")),
    http("GET /assets/{asset}", by=_NOBODY),
    http("GET /api/public/config", by=_NOBODY, check=has("bots")),
    http("GET /api/status", by=API_KEY),
    *(http(f"GET {path}") for path in ("/metrics", "/api/nodes", "/api/setup", "/api/model")),
    http("PATCH /api/setup", {"closed": True}),
    http("GET /api/setup/language"),
    http("POST /api/keys", {"name": "Key {n}"}, keep="made"),
    http("GET /api/keys", check=has("keys")),
    http("DELETE /api/keys/{made[key][id]}"),
    http("GET /api/audit", check=has("entries")),
    http("GET /api/audit?contains=p17", check=has("entries")),
    http("GET /api/audit/actions", check=has("actions")),
    http("GET /api/audit/export"),
    http("POST /api/desk/uploads", {"name": "a.bin", "kind": "file"}, keep="upload"),
    Step("", _media_address, keep="file"),
    *(http(f"OPTIONS {path}", by=_NOBODY) for path in ("/media/{file[id]}", "/media/{file[id]}/a")),
    http("PUT /media/{file[id]}?{file[query]}", lambda s: bytes(s.site.size.entries << 10)),
    *(http(f"GET {path}", by=_NOBODY) for path in ("/media/{file[id]}", "/media/{file[id]}/a")),
]

ACCOUNTS = [
    http("POST /api/public/guests", _DEVICE, _NOBODY),
    http("POST /api/logins", {"userId": "hosted-{n}", **_DEVICE}, API_KEY, keep="login"),
    http("GET /api/me", by="{login[token]}"),
    http("DELETE /api/me", by="{login[token]}"),
    http("POST /api/users", {"userId": "staff-{n}", "role": "staff"}, keep="user"),
    http("POST /api/public/links/check", {"link": _link}, _NOBODY),
    http("POST /api/public/links/use", {"link": _link, "password": PASSWORD, **_DEVICE}, _NOBODY),
    http(
        "POST /api/public/sessions",
        {"account": "staff-{n}", "password": PASSWORD, **_DEVICE},
        _NOBODY,
        keep="login",
    ),
    http("PUT /api/me/password", {"current": PASSWORD, "new": f"{PASSWORD}!"}, "{login[token]}"),
    http("GET /api/users/staff-{n}"),
    http("PATCH /api/users/staff-{n}", {"displayName": "Bo"}),
    *(http(f"POST /api/users/staff-{{n}}/{act}", {}) for act in ("disable", "enable", "reset")),
    *(
        http(f"GET /api/users{query}", check=has("users"))
        for query in ("", "?role=guest&offset=30", "?search=customer-7")
    ),
    *(http(f"OPTIONS {path}", by=_NOBODY) for path in ("/send_code", "/login")),
    http("POST /send_code", {"mobile": "person-1@example.com"}, _NOBODY, check=_worked),
    Step("", _code, keep="code"),
    http(
        "POST /login",
        {"mobile": "person-1@example.com", "code": "{code}", **_DEVICE},
        _NOBODY,
        check=_worked,
    ),
    http(f"PUT {_WIDGET}", {"origins": ["https://shop.example"]}),
    http(f"GET {_WIDGET}"),
    http(f"GET {_PUBLIC_WIDGET}", by=_NOBODY),
    http(f"POST {_WIDGET}/logins", {"userId": "buyer-{n}"}, API_KEY, keep="login"),
    *(
        http(f"POST {_PUBLIC_WIDGET}/{act}", {"token": "{login[token]}"}, _NOBODY)
        for act in ("sessions", "visits", "sign-out")
    ),
    http(f"GET {_WIDGET}/visitors/buyer-{{n}}", check=has("visitor")),
    http(f"DELETE {_WIDGET}/logins/buyer-{{n}}", by=API_KEY),
]

ASKING = [
    http("POST /ask", {"question": _question, "userid": "a"}, API_KEY, keep="answer"),
    http("POST /api/votes", {"reference": "{answer[reference]}", "vote": "up"}, API_KEY),
    http("POST /stream", {"question": lambda s: f"{_question(s)} too"}, API_KEY, check=bool),
    http("POST /api/search", {"query": lambda s: f"{_question(s)} 1"}, check=has("results")),
    http(f"POST {_KNOWLEDGE}/test", {"question": lambda s: f"{_question(s)} 2"}),
    http("GET /v1/models", check=has("data")),
    http(f"GET /v1/models/{BOT}"),
    http(
        "POST /v1/chat/completions",
        {"model": BOT, "messages": [{"role": "user", "content": lambda s: f"{_question(s)} 3"}]},
        API_KEY,
    ),
]

KNOWLEDGE = [
    http("POST /api/bots", {"id": "bot-{n}", "sensitiveWords": _words}, note="with a word list"),
    http("PATCH /api/bots/bot-{n}", {"addSensitiveWords": ["another"]}),
    *(http(f"GET /api/bots{path}") for path in ("", "/bot-{n}", "/bot-{n}/defaults")),
    http("DELETE /api/bots/bot-{n}"),
    http(f"GET {_KNOWLEDGE}/status"),
    *(
        http(f"GET {_KNOWLEDGE}/sources{query}", check=has("sources"))
        for query in ("", "?contains=page")
    ),
    *(
        http(f"GET {_KNOWLEDGE}/items{query}", check=has("items"))
        for query in ("", f"?source={FAQ}&offset=20", "?id=p3", "?contains={word}")
    ),
    http(f"POST {_KNOWLEDGE}/items", {"question": "Is it {n}?", "answer": "Yes."}, keep="item"),
    http(f"DELETE {_KNOWLEDGE}/items?id={{item[id]}}"),
    http(f"PATCH {_KNOWLEDGE}/items?id=p4", {"answer": "It is {n}."}),
    http(f"GET {_KNOWLEDGE}/edits", keep="edits", check=has("edits")),
    http(f"GET {_KNOWLEDGE}/conflicts"),
    http(f"POST {_KNOWLEDGE}/edits/{{edits[edits][0][edit]}}/resolve", {"keep": "mine"}),
    http(f"PUT {_KNOWLEDGE}/blocks?id=p5", {}),
    http(f"GET {_KNOWLEDGE}/blocks", check=has("blocks")),
    http(f"DELETE {_KNOWLEDGE}/blocks?id=p5"),
    http("GET /api/weights"),
    http("POST /api/weights/rollback", {"version": 0}),
]

DESK = [
    *(http(f"GET /api/desk/chats?list={name}", check=has("chats")) for name in ("bot", "closed")),
    http("GET /api/desk/chats?list=bot&bot=guide", note="none match"),
    *(
        http(f"GET /api/desk/search/messages?q={text}", check=has("messages"))
        for text in ("茶", "warranty")
    ),
    http("GET /api/desk/search/messages?q=发票 退货", note="none match"),
    *(
        http(f"GET {path}={text}", check=has("customers"))
        for path in ("/api/desk/search/customers?q", "/api/customers?text")
        for text in ("customer", "customer-77", "A00000007")
    ),
    *(http(f"GET /api/desk/{path}") for path in ("team", "rules", "replies")),
    http("PUT /api/desk/status", {"away": False}),
    http("PUT /api/desk/rules", {}),
    http("POST /api/desk/replies", {"shortcut": "new{n}", "text": "Hello"}, keep="reply"),
    http("PUT /api/desk/replies/{reply[id]}", {"shortcut": "new{n}", "text": "Hi"}),
    http("DELETE /api/desk/replies/{reply[id]}"),
]

REPORTS = [
    *(
        http(f"GET /api/reports/overview{query}", check=lambda got: got["total"]["questions"])
        for query in ("", f"?first={_YEAR_AGO}")
    ),
    *(http(f"GET /api/turns{query}", check=has("turns")) for query in ("", "?path=fallback")),
    http("GET /api/turns?state=answered&path=faq&bot=guide", note="none match"),
    _MISSED,
    http("GET /api/unanswered?offset=5", check=has("groups")),
    http("POST /api/unanswered/dismiss", _top_group(), check=has("closed")),
    _MISSED,
    http("POST /api/unanswered/link", _top_group(entry="p6"), check=has("closed")),
    _MISSED,
    http("POST /api/unanswered/answer", _top_group(question="How?", answer="So.")),
    http("GET /api/customers/customer-7"),
    http(f"GET /api/customers/{MEMBER}"),
    http("GET /api/customers/customer-7/export"),
    http("GET /api/retention"),
    http("GET /api/retention/preview?days=45", check=has("conversations")),
]

WEBHOOKS = [
    http("POST /api/webhooks", {"name": "New", "url": "{receiver.url}/hook"}, keep="hook"),
    http("POST /api/webhooks/{hook[id]}/test", {}, keep="sent", check=lambda r: not r["problem"]),
    http("POST /api/webhooks/{hook[id]}/deliveries/{sent[id]}/retry", {}),
    http("POST /api/webhooks/{hook[id]}/secret", {}),
    http("PATCH /api/webhooks/{hook[id]}", {"isOn": False}),
    http("DELETE /api/webhooks/{hook[id]}"),
    http("GET /api/webhooks", check=has("webhooks")),
    http(f"GET /api/webhooks/{HOOK}/deliveries", check=has("deliveries")),
]

REPEATED = (SERVER, ACCOUNTS, ASKING, KNOWLEDGE, DESK, REPORTS, WEBHOOKS)

_MODEL = {"provider": "anthropic", "address": "{model_url}", "model": "scripted", "apiKey": "-"}

BULK = [
    *(
        http(f"GET /api/reports/export/{name}")
        for name in ("days", "conversations", "ratings", "turns")
    ),
    http("GET /api/unanswered/export"),
    http(f"GET /api/customers/{MEMBER}/export"),
    *(http(f"GET {_KNOWLEDGE}/export?format={kind}") for kind in ("xlsx", "csv", "jsonl")),
    http(f"POST /api/webhooks/{HOOK}/retry", {}, check=has("retried")),
    http(
        "POST /api/examples",
        {"examples": lambda s: _examples(s.site.size.entries // 10)},
        check=has("learned"),
    ),
    http("POST /api/word-lists", ("a.txt", lambda s: "\n".join(_words(s)).encode())),
    http(
        f"POST {_KNOWLEDGE}/files",
        ("new.jsonl", lambda s: _lines(s.site.size.entries // 10)),
        keep="job",
    ),
    _JOB_ENDED,
    http(f"GET {_KNOWLEDGE}/jobs", check=has("jobs")),
    http(f"GET {_KNOWLEDGE}/jobs/{{job[id]}}"),
    http(f"GET {_KNOWLEDGE}/jobs/{{job[id]}}/results", check=has("results")),
    http(f"DELETE {_KNOWLEDGE}/sources?source=upload:new.jsonl", check=has("removed")),
    http(f"POST {_KNOWLEDGE}/sites", {"url": "{receiver.url}/help"}, keep="job"),
    _JOB_ENDED,
    http(f"GET {_KNOWLEDGE}/sites", check=has("sites")),
    http(f"POST {_KNOWLEDGE}/sites/{{job[site]}}/sync", {}, keep="job"),
    http(f"POST {_KNOWLEDGE}/jobs/{{job[id]}}/cancel", {}),
    http(f"DELETE {_KNOWLEDGE}/sites/{{job[site]}}", check=has("removed")),
    http("POST /api/model/test", {}),
    http("PUT /api/model", _MODEL),
    http("DELETE /api/model"),
    http("DELETE /api/customers/customer-7", check=has("isFinished")),
    http("DELETE /api/customers/person-3", note="in every group"),
    until(http("GET /api/customers?text=person-3@"), lambda got: not got["customers"]),
    http("PUT /api/retention", {"days": 3650}),
]
"""Played once, and last: these take long, or change the installation."""
