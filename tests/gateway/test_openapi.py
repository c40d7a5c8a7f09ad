"""The API's description, and that the server keeps to what it says of access."""

import re
import urllib.error
import urllib.request
from unittest.mock import Mock

import pytest

from feida.wiring import WEB_CLIENT
from gateway.http_app import build_app
from tests.conftest import _serving
from tests.support.fuzzing import SETTINGS, may_call_out, operations_in
from tests.support.server import API_KEY, Server

NOT_THE_API = {
    "/", "/desk", "/console", "/chat", "/widget", "/widget.js", "/assets", "/portraits", "/ws",
}  # fmt: skip

CHAT = "/api/desk/chats/{bot}/{customer}"
# A widget's login serves only its chat connection.
STRANGERS = {"nobody", "widget"}
SCOPES = ("ask", "site", "desk", "full", "monitor")
ANYONE = STRANGERS | {"guest", "member", "staff", "admin", "master", *SCOPES}
# Who may call what. Everything that is not listed is for admins, and keys with their power.
ADMINS = {"admin", "full", "master"}
CALLERS = [
    (
        ANYONE,
        """GET /health, GET /ready, GET /openapi.json, GET /api/public/config,
        POST /api/public/guests, POST /api/public/sessions, POST /api/public/links/check,
        POST /api/public/links/use, POST /send_code, POST /login,
        GET /api/public/widgets/{bot}, POST /api/public/widgets/{bot}/sessions,
        POST /api/public/widgets/{bot}/visits, POST /api/public/widgets/{bot}/sign-out,
        PUT /media/{id}, GET /media/{id}, GET /media/{id}/{name}""",
    ),
    (
        ANYONE - STRANGERS - {"monitor"},
        """GET /api/me, DELETE /api/me, POST /ask, POST /stream, POST /api/search, POST /api/votes,
        GET /v1/models, GET /v1/models/{id}, POST /v1/chat/completions""",
    ),
    (
        ADMINS | {"staff", "desk"},
        f"""GET /api/setup/language, PUT /api/me/password, GET /api/turns/{{id}},
        GET /api/widgets/{{bot}}/visitors/{{customer}},
        GET /api/desk/chats, GET /api/desk/team, PUT /api/desk/status, GET /api/desk/stream,
        POST /api/desk/uploads, GET /api/desk/search/messages, GET /api/desk/search/customers,
        GET /api/desk/replies, POST /api/desk/replies,
        PUT /api/desk/replies/{{id}}, DELETE /api/desk/replies/{{id}},
        GET {CHAT}, GET {CHAT}/messages, GET {CHAT}/questions, POST {CHAT}/claim,
        POST {CHAT}/take-over, POST {CHAT}/transfer, POST {CHAT}/release, POST {CHAT}/close,
        POST {CHAT}/read, POST {CHAT}/reply, POST {CHAT}/notes, POST {CHAT}/typing,
        POST {CHAT}/draft, POST {CHAT}/faq, POST {CHAT}/teach""",
    ),
    (
        {"site", "full", "master"},
        """POST /api/logins, GET /api/status, POST /api/widgets/{bot}/logins,
        DELETE /api/widgets/{bot}/logins/{user}""",
    ),
    (ADMINS | {"monitor"}, "GET /metrics, GET /api/nodes"),
    (
        {"admin", "master"},
        """GET /api/keys, POST /api/keys, DELETE /api/keys/{id},
        PUT /api/model, DELETE /api/model, POST /api/model/test,
        POST /api/users, PATCH /api/users/{id}, POST /api/users/{id}/disable,
        POST /api/users/{id}/enable, POST /api/users/{id}/reset""",
    ),
]
MAY_CALL = {name: who for who, names in CALLERS for name in re.split(r",\s+", names)}
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
TURNED_AWAY = re.compile(rb"Authorization: Bearer|Only .* may do this|A key with the scope")


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """Its settings may be changed by the calls that take no input."""
    yield from _serving(Server(tmp_path_factory.mktemp("described"), SETTINGS))


@pytest.fixture(scope="module")
def description(own_server):
    status, description = own_server.request("/openapi.json", key=None)
    assert status == 200
    return description


def test_every_route_is_described(description):
    served = {
        (route.method, route.resource.canonical)
        for route in build_app(Mock(), WEB_CLIENT).router.routes()
        if route.method not in ("HEAD", "OPTIONS") and route.resource.canonical not in NOT_THE_API
    }
    assert served == {(method, path) for method, path, _ in operations_in(description)}


def test_names_are_unique_and_every_operation_says_what_it_does(description, own_server):
    operations = [operation for *_, operation in operations_in(description)]
    names = [each["operationId"] for each in operations]
    assert [name for name in names if names.count(name) > 1] == []
    assert [each["operationId"] for each in operations if "summary" not in each] == []
    untyped = [
        each["operationId"]
        for each in operations
        if {} in next(iter(each["responses"].values())).get("content", {}).values()
    ]
    assert untyped == []
    assert description["servers"] == [{"url": own_server.url}]


def test_the_description_gives_the_expected_callers(description):
    described = {}
    for method, path, operation in operations_in(description):
        named = {"master", *operation.get("x-roles", ()), *operation.get("x-key-scopes", ())}
        described[f"{method} {path}"] = named if operation["security"] else ANYONE
    assert {name: who for name, who in described.items() if who != ADMINS} == MAY_CALL


def test_every_operation_turns_away_exactly_those_who_may_not_call_it(own_server, description):
    server = own_server
    secrets = {"nobody": "", "master": API_KEY}
    secrets |= {"guest": server.guest().token, "member": server.login().token}
    secrets |= {role: server.team_login(role).token for role in ("staff", "admin")}
    for scope in SCOPES:
        secrets[scope] = server.request("/api/keys", {"name": scope, "scope": scope})[1]["secret"]
    secrets["widget"] = server.request("/api/widgets/assistant/logins", {"userId": "w"})[1]["token"]
    assert secrets.keys() == ANYONE

    wrong = []
    signing_out_last = sorted(operations_in(description), key=lambda each: each[1] == "/api/me")
    for method, path, _ in signing_out_last:
        # The id names nothing and the body is not JSON, so an admitted call has nothing to act on.
        address = server.url + re.sub(r"\{\w+\}", "0" * 32, path)
        for who, secret in secrets.items():
            refusal = _refusal(method, address, secret)
            is_allowed = who in MAY_CALL.get(f"{method} {path}", ADMINS)
            if refusal != (None if is_allowed else 401 if who in STRANGERS else 403):
                wrong.append((method, path, who, refusal))
    assert wrong == []


def _refusal(method, address, secret):
    headers = {"Authorization": f"Bearer {secret}"} if secret else {}
    request = urllib.request.Request(
        address, None if method == "GET" else b"[", headers, method=method
    )
    try:
        _DIRECT.open(request, timeout=60).close()
    except urllib.error.HTTPError as error:
        with error:
            assert error.status < 500, (method, address)
            return error.status if TURNED_AWAY.search(error.read()) else None
    return None


def test_an_operation_that_names_an_address_is_not_fuzzed_even_if_it_forgets_to_say_so(description):
    def is_left_out(name):
        method, path, operation = next(
            each for each in operations_in(description) if each[2]["operationId"] == name
        )
        return may_call_out(description, method, path, operation | {"x-calls-out": False})

    assert all(map(is_left_out, ["add_site", "sync_site", "choose_model", "test_model"]))
    assert not any(map(is_left_out, ["ask", "list_sites", "add_bot"]))
