"""The widget's routes, and how far a token in a web page reaches."""

import re
import secrets
import urllib.request

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from messaging.widgets.origins import as_origin, is_among
from protocol.errors import Refused
from storage.tables import logins
from storage.widget_tables import widget_settings, widget_visitors
from tests.support.client_base import SendRefused, eventually
from tests.support.server import Login
from tests.support.turns import database_of
from tests.support.ws_client import NativeClient, WsClient

PUBLIC = "/api/public/widgets/assistant"


def issue(server, user_id, bot="assistant", **more):
    return server.request(f"/api/widgets/{bot}/logins", {"userId": user_id, **more})


def sign_in(server, user_id, bot="assistant", **more):
    token = issue(server, user_id, bot, **more)[1]["token"]
    _, session = server.request(f"/api/public/widgets/{bot}/sessions", {"token": token}, key=None)
    return Login(user_id, session["clientId"], token)


def fetch(server, path, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(server.url + path, headers=headers)) as response:
        return response.headers, response.read()


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" Shop.Example/cart?a=1#b ", "https://shop.example"),
        ("https://shop.example:443/", "https://shop.example"),
        ("http://shop.example:443", "http://shop.example:443"),
        ("*.shop.example.", "https://*.shop.example"),
        ("localhost:3000", "http://localhost:3000"),
        ("192.168.1.5", "http://192.168.1.5"),
        ("ｈｔｔｐｓ：／／茶叶。中国", "https://xn--qpr921i.xn--fiqs8s"),
    ],
)
def test_a_site_is_read_as_people_type_it(typed, origin):
    assert as_origin(typed) == origin


@given(st.text("ab.:/*;, '@[]_%\n茶0", max_size=14) | st.text(max_size=10))
@example("*.com")
@example("ftp://a.b")
@example("a.b; script-src *")
@example("a.b:99999")
@settings(derandomize=True, deadline=None, max_examples=300)
def test_nothing_but_one_source_reaches_the_policy(typed):
    try:
        origin = as_origin(typed)
    except Refused:
        return
    assert re.fullmatch(r"\*|https?://(\*\.[a-z0-9-]+\.)?[a-z0-9.-]+(:\d{1,5})?", origin)
    assert not typed.startswith("ftp")
    assert as_origin(origin) == origin
    assert is_among(origin.replace("*.", "www.") + "/page", [origin])


def test_the_loader_is_small_and_only_allowed_sites_may_frame_the_chat(server):
    bot = "b" + secrets.token_hex(16)[:31]
    server.request("/api/bots", {"id": bot})

    def ancestors(page):
        return fetch(server, f"/{page}?bot={bot}")[0]["Content-Security-Policy"].split("; ")[-1]

    assert ancestors("widget") == "frame-ancestors 'self'"
    sites = [f"https://shop{number}.example" for number in range(20)]
    assert server.request(f"/api/widgets/{bot}", {"origins": sites}, method="PUT")[0] == 200
    assert ancestors("widget").split()[2:] == sites
    assert ancestors("chat") == "frame-ancestors 'self'"
    _, loader = fetch(server, f"/widget.js?bot={bot}", Referer="https://shop1.example.evil.test/")
    assert b'"allowed":false' in loader
    assert len(loader) < 5000
    server.request(f"/api/bots/{bot}", method="DELETE")


async def test_a_widget_login_reaches_only_its_bot(server, connect):
    own = server.login()
    laptop, friend = await connect(NativeClient, server, own), await connect(WsClient, server)
    await friend.send(own.user_id, "a secret")
    await laptop.send("guide", "What is Feida?")
    await eventually(lambda: len(laptop.texts) >= 2)

    login = sign_in(server, own.user_id)
    widget = await connect(NativeClient, server, login)
    await friend.send(own.user_id, "another secret")
    await laptop.send("guide", "How do I connect Claude?")
    await eventually(lambda: len(laptop.texts) >= 4)
    await laptop.send("assistant", "hello")
    await eventually(lambda: len(widget.texts) >= 2)
    assert widget.texts[0] == "hello"
    assert len(widget.texts) == 2
    assert {piece["t"] for piece in widget.pieces} == {"assistant"}

    for target in (friend.user_id, "guide"):
        with pytest.raises(SendRefused):
            await widget.send(target, "hi")
        chat = {"conversationType": 0, "target": target, "line": 0}
        history = await widget.request("LRM", {"beforeUid": "0", "count": 9, "conversation": chat})
        assert not (history or {}).get("messageResponseList")
    assert not await widget.request("US", {"keyword": friend.user_id, "fuzzy": 0, "page": 0})
    assert not await widget.request("UPUI", [friend.user_id, own.user_id])
    assert [each["friendUid"] for each in await widget.request("FP", {"version": 0})] == [
        "assistant"
    ]
    for path, body in (("/api/me", None), ("/ask", {"question": "hi"})):
        assert server.request(path, body, login.token)[0] == 401
    assert len(server.request("/api/public/config", key=login.token)[1]["bots"]) == 1
    assert server.request("/api/public/widgets/guide/sessions", {"token": login.token})[0] == 403
    assert issue(server, server.guest().user_id)[0] == 403


async def test_only_customers_sign_in_and_not_for_ever(new_server):
    server = new_server({"FEIDA_GUESTS": "false"}).start()
    assert b'"guests":false' in fetch(server, "/widget.js")[1]
    assert server.request(PUBLIC)[0] == 404
    staff = server.team_login()
    for user_id in (staff.user_id, "guide"):
        assert issue(server, user_id)[0] == 403
    assert server.request(f"{PUBLIC}/sessions", {"token": staff.token})[0] == 403
    assert issue(server, "ann", "nobody")[0] == 404
    for fields in ({"a": "x" * 301}, {"a": ["b"]}, {str(n): n for n in range(21)}):
        assert issue(server, "ann", fields=fields)[0] == 400

    old = sign_in(server, "ann")
    async with database_of(server) as database:
        async with database.transaction() as connection:
            await connection.execute(update(logins).filter_by(user_id="ann").values(expires_at=1))
        assert server.request(f"{PUBLIC}/sessions", {"token": old.token})[0] == 401
        sign_in(server, "bob")
        assert await database.rows(select(logins).filter_by(user_id="ann")) == []


async def test_staff_see_the_fields_of_the_login_in_use_until_the_bot_is_removed(server):
    bot, user = f"b{secrets.token_hex(4)}", f"u{secrets.token_hex(4)}"
    server.request("/api/bots", {"id": bot})
    server.request(f"/api/widgets/{bot}", {"colour": "#000000"}, method="PUT")
    first = sign_in(
        server, user, bot, displayName="李娜", fields={"订单": 7, "VIP": True, "a": None}
    )
    sign_in(server, user, bot, fields={"订单": 8})
    visits, seen = f"/api/public/widgets/{bot}/visits", f"/api/widgets/{bot}/visitors/{user}"
    assert server.request(seen) == (200, {"visitor": None})
    for forged in ({"page": "javascript:alert(1)"}, {"fields": {"VIP": "yes"}}):
        assert server.request(visits, {"token": first.token} | forged)[0] == 400
    assert server.request(visits, {"token": first.token, "name": "Boss"})[0] == 200

    visitor = server.request(seen)[1]["visitor"]
    assert visitor["verified"] == {"name": "李娜", "fields": {"订单": "7", "VIP": "true"}}
    assert visitor["unverified"]["name"] == "Boss"
    assert server.request(seen, key=server.login().token)[0] == 403
    server.request(f"/api/bots/{bot}", method="DELETE")
    async with database_of(server) as database:
        for table in (widget_settings, widget_visitors):
            assert await database.rows(select(table).filter_by(bot_id=bot)) == []
