"""`feida user`, beside a running server."""

import asyncio
import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.support.clients import TcpClient, WsClient
from tests.support.server import Login, Server


async def user(server, *arguments):
    done = await asyncio.to_thread(server.run, "user", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


async def ended(*clients):
    await asyncio.wait_for(asyncio.gather(*(client.closed.wait() for client in clients)), 10)


async def test_disabling_ends_connections_and_logins_for_good(server, connect):
    web = await connect(WsClient, server)
    app = await connect(TcpClient, server, server.login(web.user_id))
    other = await connect(WsClient, server)

    assert (await user(server, "disable", web.user_id))["disabled"]
    await ended(web, app)
    assert web.socket.close_code == 4401
    assert server.request("/api/logins", {"userId": web.user_id, "clientId": "c"})[0] == 403
    await other.send(web.user_id, "while you were away")

    await user(server, "enable", web.user_id)
    assert server.request("/api/me", key=web.login.token)[0] == 401
    with pytest.raises(ConnectionError):
        await connect(TcpClient, server, app.login)
    back = await connect(WsClient, server, server.login(web.user_id))
    assert back.texts == ["while you were away"]


async def test_promotion_and_reset_void_what_came_before(server, connect):
    def set_password(link, password):
        body = {"link": link.partition("=")[2], "password": password, "clientId": "pc"}
        return Login(
            member.user_id, "pc", server.request("/api/public/links/use", body)[1]["token"]
        )

    def sign_in(password):
        body = {"account": member.user_id, "password": password, "clientId": "other"}
        return server.request("/api/public/sessions", body)[0]

    member = await connect(WsClient, server)
    promoted = await user(server, "set", member.user_id, "--role", "staff", "--name", "小王")
    staff = await connect(WsClient, server, set_password(promoted["link"], "first password"))
    await ended(member)
    assert await staff.names(member.user_id) == {member.user_id: "小王"}

    link = (await user(server, "reset", member.user_id))["link"]
    await ended(staff)
    assert sign_in("first password") == 401
    set_password(link, "second password")
    assert sign_in("second password") == 200


def test_users_are_listed_and_mistakes_take_one_line(new_server):
    server = new_server()
    added = server.run(
        "user", "add", "李雷", "--name", "[b]\u202eLei\x1b[2J", "--mobile", "138-0000-0001"
    )
    assert added.stdout == "Added 李雷.\n" and "new database" in added.stderr
    listed = server.run("user", "list").stdout
    assert listed.splitlines()[1].split() == ["李雷", "member", "[b]Lei[2J", "13800000001"]
    for arguments, cause in [
        (["add", "other", "--mobile", "13800000001"], "Another user has"),
        (["add", "other", "--email", "no-at-sign"], "not an e-mail address"),
        (["add", "other", "--name", "Jos\udce9"], "not UTF-8"),
        (["disable", "assistant"], "There is no user"),
    ]:
        done = server.run("user", *arguments)
        assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1


def test_a_database_that_fails_is_reported_in_one_line(tmp_path):
    server = Server(tmp_path).prepare()
    with closing(sqlite3.connect(server.data / "feida.db")) as database:
        database.executescript("DROP TABLE links; DROP TABLE weight_sets")

    for command in (("user", "admin-link"), ("weights", "list")):
        done = server.run(*command)
        assert done.returncode == 1
        assert re.fullmatch(r"feida: SQLite at .* failed: no such table: \w+\n", done.stderr)
