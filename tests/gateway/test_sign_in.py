"""Codes, passwords and one-time links, with a real mail server and a real hook."""

import asyncio
import email
import email.policy
import json
import re
import sqlite3
import ssl
from contextlib import closing

import aiohttp
import pytest
import trustme
from aiohttp import web
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from messaging.logins import Logins
from messaging.shared_limits import SharedLimits
from messaging.sign_in.accounts import Accounts
from messaging.sign_in.codes import Codes
from messaging.users import Role, Users
from protocol.errors import Refused, Status
from storage.cluster.bus import Bus
from tests.support.clients import WsClient, eventually
from tests.support.server import Login, Server, free_port

PASSWORD = "correct horsé 电池"
MOBILE = "13800000001"


def public(server, path, **body):
    return server.request(path, body, key=None)


def send_code(server, account):
    status, reply = public(server, "/send_code", mobile=account)
    assert status == 200
    return reply


def log_in(server, account, code):
    status, reply = public(server, "/login", mobile=account, code=code, clientId="phone")
    assert status == 200
    return reply


def sign_in(server, account, password=PASSWORD):
    return public(server, "/api/public/sessions", account=account, password=password, clientId="pc")


def use_link(server, link, password=PASSWORD, **more):
    secret = link.partition("#link=")[2]
    return public(
        server, "/api/public/links/use", link=secret, password=password, clientId="pc", **more
    )


def user(server, *arguments):
    done = server.run("user", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


async def logged_code(server, account):
    return (await eventually(lambda: re.findall(rf"code for {account}: (\d{{6}})", server.log)))[-1]


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """With the defaults: closed sign-up, limits on, codes in the log."""
    server = Server(tmp_path_factory.mktemp("office")).start()
    yield server
    assert server.stop() == 0
    assert "Traceback" not in server.log


@pytest.fixture
async def codes(database):
    """Codes on each database, with the list of those sent. One member has MOBILE."""
    sent, users = [], Users(database)
    await users.create("alice", Role.MEMBER, "", mobile=MOBILE)
    made = Codes(
        database,
        users,
        Logins(database, users, lambda _: None),
        lambda *pair: sent.append(pair),
        SharedLimits(Bus(), "secret", enabled=True),
        sign_up=False,
    )
    made.sent = sent
    return made


async def refusal_of(attempt):
    with pytest.raises(Refused) as caught:
        await attempt
    return caught.value.status


async def test_a_member_signs_in_with_a_code_that_only_the_log_shows(office, connect, transport):
    mobile = "1390000000" + ("1" if transport is WsClient else "2")
    user_id = user(office, "add", f"m{mobile}", "--mobile", f"+86 {mobile}")["userId"]
    assert send_code(office, mobile) == {"code": 0, "message": "ok"}
    code = await logged_code(office, mobile)
    reply = log_in(office, mobile, code)
    assert (reply["code"], reply["result"]["userId"]) == (0, user_id)
    await connect(transport, office, Login(user_id, "phone", reply["result"]["token"]))
    assert reply["result"]["token"] not in office.log

    used, unknown = log_in(office, mobile, code), log_in(office, "13700000000", code)
    assert used == unknown and used["code"] == 401 and "result" not in used


def test_sign_up_is_closed_and_does_not_say_so(office):
    assert send_code(office, "nobody@example.com") == {"code": 0, "message": "ok"}
    with closing(sqlite3.connect(office.data / "feida.db")) as database:
        assert database.execute("SELECT id FROM users WHERE email LIKE 'nobody%'").fetchall() == []
    assert "nobody@example.com" not in office.log


@pytest.mark.parametrize("path", ["/send_code", "/login"])
async def test_any_origin_can_read_even_an_error(office, path):
    async with aiohttp.ClientSession(office.url, headers={"Origin": "null"}) as http:
        preflight = await http.options(path)
        assert preflight.ok and preflight.headers["Access-Control-Allow-Headers"] == "Content-Type"
        for body in (b"{", b'{"mobile":"a b","code":"1","clientId":"c"}', bytes(2**20 + 1)):
            response = await http.post(path, data=body)
            assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (200, "*")
            assert (await response.json())["code"] == 400


async def test_of_racing_uses_of_a_code_one_wins(codes):
    await codes.send(MOBILE, "here")
    tries = [codes.sign_in(MOBILE, codes.sent[0][1], f"device{n}", "here") for n in range(5)]
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert sorted(type(result).__name__ for result in results) == ["Refused"] * 4 + ["tuple"]


async def test_a_code_dies_by_guesses_by_age_and_by_its_successor(codes, monkeypatch):
    async def is_dead(code):
        return (
            await refusal_of(codes.sign_in(MOBILE, code, "phone", "here")) is Status.BAD_CREDENTIALS
        )

    await codes.send(MOBILE, "here")
    for _ in range(5):
        assert await is_dead("wrong")
    assert await is_dead(codes.sent[0][1])

    await codes.send(MOBILE, "here")
    await codes.send(MOBILE, "here")
    assert await is_dead(codes.sent[1][1])
    with monkeypatch.context() as later:
        later.setattr("messaging.sign_in.codes.now_ms", lambda: 2**62)
        assert await is_dead(codes.sent[2][1])
    assert (await codes.sign_in(MOBILE, codes.sent[2][1], "phone", "here"))[0] == "alice"


@pytest.mark.parametrize("account", [MOBILE, "13999999999"], ids=["known", "unknown"])
async def test_an_account_has_the_same_limits_from_any_address(codes, account):
    for n in range(5):
        await codes.send(account, f"address{n}")
    assert await refusal_of(codes.send(f"+86{account}", "another")) is Status.RATE_LIMITED
    guesses = [await refusal_of(codes.sign_in(account, "x", "phone", f"a{n}")) for n in range(16)]
    assert guesses == [Status.BAD_CREDENTIALS] * 15 + [Status.RATE_LIMITED]


async def test_a_disabled_user_is_sent_nothing_and_an_earlier_code_is_void(codes, database):
    accounts = Accounts(database)
    await codes.send(MOBILE, "here")
    await accounts.disable(alice := await accounts.find(MOBILE))
    assert await refusal_of(codes.sign_in(MOBILE, codes.sent[0][1], "phone", "here"))
    await codes.send(MOBILE, "here")
    assert len(codes.sent) == 1
    await accounts.enable(alice)
    assert await codes.sign_in(MOBILE, await accounts.make_code(MOBILE), "phone", "here")


async def test_a_code_passed_on_by_hand_survives_a_request_and_an_ime(codes, database):
    accounts, full_width = Accounts(database), str.maketrans("0123456789", "０１２３４５６７８９")
    await accounts.add(MOBILE, Role.MEMBER, "", None, None)
    code = await accounts.make_code(MOBILE)
    await codes.send(MOBILE, "here")
    typed = (MOBILE.translate(full_width), code.translate(full_width))
    assert (await codes.sign_in(*typed, "phone", "here"))[0] == "alice"
    assert await refusal_of(accounts.find(MOBILE)) is Status.INVALID_PARAMETER


async def test_codes_go_out_by_mail_and_by_hook_and_open_sign_up_makes_members(
    new_server, tmp_path
):
    letters, calls = [], []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            letters.append(envelope)
            return "250 OK"

    async def hook(request):
        calls.append((request.headers["Authorization"], await request.json()))
        return web.Response(status=200 if len(calls) == 1 else 500)

    def authenticate(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"feida", b"p@ss"))

    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    mail = Controller(
        Mailbox(),
        "127.0.0.1",
        free_port(),
        tls_context=tls,
        authenticator=authenticate,
        auth_required=True,
    )
    mail.start()
    runner = web.ServerRunner(web.Server(hook))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", hook_port := free_port()).start()
    server = new_server(
        {
            "FEIDA_SIGN_UP": "open",
            "FEIDA_SMTP_URL": f"smtp://feida:p%40ss@127.0.0.1:{mail.port}",
            "FEIDA_SMTP_FROM": "飞答 <chat@example.com>",
            "FEIDA_CODE_HOOK_URL": f"http://127.0.0.1:{hook_port}/sms?key=secret-in-url",
            "FEIDA_CODE_HOOK_TOKEN": "hook-token",
            "SSL_CERT_FILE": str(tmp_path / "ca.pem"),
        }
    ).start()
    try:
        send_code(server, " New@Example.com ")
        send_code(server, MOBILE)
        await eventually(lambda: letters and calls)
        assert send_code(server, "13800000002")["code"] == 0
        await eventually(lambda: "was not sent: the hook answered 500" in server.log)
    finally:
        mail.stop()
        await runner.cleanup()

    assert (letters[0].mail_from, letters[0].rcpt_tos) == ("chat@example.com", ["new@example.com"])
    text = email.message_from_bytes(letters[0].content, policy=email.policy.default).get_content()
    mailed, (bearer, texted) = re.search(r"\d{6}", text)[0], calls[0]
    assert (bearer, texted["account"], texted["kind"]) == ("Bearer hook-token", MOBILE, "mobile")
    assert "Sign-in code for" not in server.log and "secret-in-url" not in server.log
    for account, code in (("new@example.com", mailed), (MOBILE, texted["code"])):
        token = log_in(server, account, code)["result"]["token"]
        assert server.request("/api/me", key=token)[1]["role"] == "member"


def test_the_first_link_creates_one_admin(new_server, new_database):
    server = new_server(new_database()).start()
    printed = re.search(r"http\S+#link=\S+", server.log)[0]
    assert printed.startswith(server.url)
    assert sign_in(server, "admin", "admin")[0] == 401

    link = user(server, "admin-link")["link"]
    assert link.startswith(server.url) and use_link(server, printed, userId="root")[0] == 404
    taken = server.login().user_id
    for wrong in (
        {"userId": taken},
        {"userId": "assistant"},
        {"userId": "a b"},
        {},
        {"userId": "root", "password": "short"},
    ):
        assert use_link(server, link, **wrong)[0] == 400
    status, reply = use_link(server, link, userId="root", displayName="根")
    assert status == 200 and use_link(server, link, userId="second")[0] == 404
    me = {"userId": "root", "clientId": "pc", "displayName": "根", "role": "admin"}
    assert server.request("/api/me", key=reply["token"]) == (200, me)
    assert server.request("/api/logins", {"userId": "root", "clientId": "c"})[0] == 403

    server.stop()
    assert server.start().log.count("#link=") == 1
    assert sign_in(server, "root")[0] == 200


def test_wrong_passwords_fail_alike_and_are_limited(office):
    link = user(office, "add", "sam", "--role", "staff", "--email", "Sam@Example.com")["link"]
    assert use_link(office, link, userId="ignored")[1]["userId"] == "sam"
    assert sign_in(office, "sam", "ｃorrect horse\u0301 电池")[0] == 200
    assert sign_in(office, "SAM@example.com")[1]["userId"] == "sam"
    assert sign_in(office, "sam", "wrong") == sign_in(office, "no-such-user", "wrong")
    assert [sign_in(office, "sam", "wrong")[0] for _ in range(10)] == [401] * 9 + [429]
    assert PASSWORD.encode() not in b"".join(
        path.read_bytes() for path in office.data.glob("feida.db*")
    )
