"""The life of a connection, and what one bad connection may cost."""

import asyncio
import dataclasses
import json
from unittest import mock

import pytest

from gateway.session import CONNECT_SECONDS
from gateway.websocket import WebSocketSession
from protocol import wire_pb2 as pb
from protocol.cipher import make_password
from protocol.model import MAX_FRAME_BYTES
from protocol.requests import Connect, Frame
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.databases import on_sqlite
from tests.support.inside import node


async def assert_closed(client, seconds=5):
    await asyncio.wait_for(client.closed.wait(), seconds)
    await client.close()


async def assert_chat_works(server, connect):
    alice, bob = await connect(WsClient, server), await connect(TcpClient, server)
    await alice.send(bob.user_id, "still here")
    assert await bob.receives(1) == ["still here"]


def bots_of(server):
    """Other tests add bots to the shared server."""
    ids = sorted(bot["id"] for bot in server.request("/api/bots")[1]["bots"])
    assert {"assistant", "guide"} <= set(ids)
    return ids


async def test_the_opening_requests_are_answered(server, connect, transport):
    client = await connect(transport, server, server.login(displayName="小王"))
    assert client.head == 1
    assert await client.friends() == bots_of(server)
    names = await client.names(client.user_id, "assistant", "stranger", client.user_id)
    assert names == {
        client.user_id: "小王",
        "assistant": "Assistant 智能助手",
        "stranger": "stranger",
    }
    if transport is WsClient:
        assert await client.request("FRP", {"version": None}) == []
        assert (await client.request("UPUI", ["guide"]))[0]["type"] == 1
    else:
        assert await client.request("FRP", pb.Version(version=-1000)) == (10, 14, b"\0")


@on_sqlite
async def test_web_heartbeats(server, connect):
    client = await connect(WsClient, server)
    client.write("心跳内容")
    client.write("PING")
    await client.friends()
    assert client.events == [("PONG", None)]
    await asyncio.wait_for(await client.socket.ping(), 5)


@on_sqlite
async def test_a_ping_right_behind_connect_is_answered_with_a_body(server):
    client = await TcpClient(server, server.login()).open()
    ack = client.request("NONE", json.dumps(client.connect_body()).encode(), signal=6)
    signal, _, body = await client.request("NONE", b'{"interval":30000}', signal=3)
    assert ack.done() and signal == 3 and body
    await client.close()


@on_sqlite
async def test_nothing_is_served_before_connect(server, transport):
    client = await transport(server, server.login()).open()
    with pytest.raises(ConnectionError):
        await client.friends()
    await assert_closed(client)


@pytest.mark.parametrize("field", ["user_id", "client_id", "token"])
async def test_a_login_is_bound_to_its_user_and_device(server, connect, transport, field):
    mine, theirs = server.login(), server.login()
    with pytest.raises(ConnectionError):
        await connect(
            transport, server, dataclasses.replace(mine, **{field: getattr(theirs, field)})
        )


async def test_a_bad_password_is_refused_as_each_client_expects(server):
    web = await WsClient(server, server.login()).open()
    web.request("NONE", web.connect_body() | {"password": "不是 base64"}, "CONNECT")
    await assert_closed(web)
    assert web.socket.close_code == 4401

    mobile = await TcpClient(server, server.login()).open()
    body = json.dumps(mobile.connect_body() | {"password": "AAAA"}).encode()
    assert await mobile.request("NONE", body, signal=6) == (7, 5, b"")
    await assert_closed(mobile)


async def test_logging_out_ends_that_login_and_no_other(server, connect, transport):
    leaving = await connect(transport, server)
    other_tab = await connect(WsClient, server, leaving.login)
    other_device = await connect(transport, server, server.login(leaving.user_id))
    leaving.log_out()
    await assert_closed(leaving)
    await assert_closed(other_tab)
    with pytest.raises(ConnectionError):
        await connect(transport, server, leaving.login)
    assert await other_device.friends()


async def test_a_plain_disconnect_keeps_the_login(server, connect):
    client = await connect(TcpClient, server)
    client.request("NONE", b"\0", signal=8)
    await assert_closed(client)
    assert await (await connect(TcpClient, server, client.login)).friends()


async def test_an_apps_new_connection_replaces_its_old_one(server, connect):
    old = await connect(TcpClient, server)
    new = await connect(TcpClient, server, old.login)
    await assert_closed(old)
    assert await new.friends()


@on_sqlite
async def test_only_the_oldest_of_too_many_tabs_is_closed(server, connect):
    login = server.login()
    oldest, *others = [await connect(WsClient, server, login) for _ in range(9)]
    await assert_closed(oldest)
    assert all([await tab.friends() for tab in others])


async def test_an_unknown_or_unreadable_request_is_refused_and_the_connection_lives(
    server, connect
):
    web, mobile = await connect(WsClient, server), await connect(TcpClient, server)
    assert await web.request("NOPE", {}) == ""
    assert await web.request("MS", {"target": 5}) == ""
    assert await mobile.request("NOPE", b"") == (10, 0, bytes([254]))
    assert await mobile.request("MS", b"\xff") == (10, 18, bytes([2]))
    assert await web.friends() == await mobile.friends() == bots_of(server)


@pytest.mark.parametrize(
    ("kind", "junk"),
    [
        (WsClient, "not json"),
        (WsClient, b"binary"),
        (WsClient, " " * (MAX_FRAME_BYTES + 1)),
        (TcpClient, b"GET / HTTP/1.1\r\n"),
        (TcpClient, bytes.fromhex("f8020000000000000000")),
        (TcpClient, bytes.fromhex("f802097fffffff120001")),
        (TcpClient, bytes.fromhex("f8020900000001130001ff")),
    ],
    ids=[
        "not json",
        "binary",
        "ws oversized",
        "bad magic",
        "signal 0",
        "tcp oversized",
        "tcp pull",
    ],
)
@on_sqlite
async def test_a_malformed_frame_costs_only_its_connection(server, connect, kind, junk):
    bad = await connect(kind, server)
    other_device = await connect(kind, server, server.login(bad.user_id))
    bad.write(junk)
    await assert_closed(bad)
    assert await other_device.friends()


async def test_a_reader_that_falls_behind_is_dropped_and_loses_nothing(server, connect, transport):
    alice, slow = await connect(WsClient, server), await connect(transport, server)
    image = {
        "type": 3,
        "remoteMediaUrl": "http://a.example/a.png",
        "searchableContent": "[图片]",
        "binaryContent": "QUJD" * 500_000,
    }
    await alice.send(slow.user_id, "", content=image)
    await slow.receives(1)

    slow.stop_reading()
    pages = [asyncio.ensure_future(slow.history(alice.user_id)) for _ in range(40)]
    await assert_chat_works(server, connect)
    await alice.send(slow.user_id, "sent while it was stuck")
    await eventually(lambda: f"{slow.user_id} that stopped reading" in server.log)
    slow.resume_reading()
    await assert_closed(slow)
    assert isinstance((await asyncio.gather(*pages, return_exceptions=True))[-1], ConnectionError)

    back = await connect(transport, server, slow.login, slow.cursor)
    assert back.texts == ["sent while it was stuck"]


@pytest.mark.long
async def test_connections_that_never_log_in_are_closed(claude_server, connect):
    """Every kind at once, since each takes ten seconds."""
    half_request, writer = await asyncio.open_connection("127.0.0.1", claude_server.port)
    writer.write(b"GET /health HTTP/1.1\r\nHo")
    member = await connect(TcpClient, claude_server)
    guest = await connect(WsClient, claude_server, claude_server.guest())
    silent = [await kind(claude_server, member.login).open() for kind in (WsClient, TcpClient)]
    for client in silent:
        await assert_closed(client, CONNECT_SECONDS + 5)
    assert await asyncio.wait_for(half_request.read(), 20) == b""
    writer.close()
    assert await member.friends()
    assert not (await guest.settle()).closed.is_set()


async def test_a_logout_while_connect_is_being_checked_closes_that_connection(database):
    messaging, transport = await node(database), mock.Mock()
    transport.get_write_buffer_size.return_value = transport.is_closing.return_value = 0
    token = await messaging.logins.issue_to_member("alice", "phone", "")
    login, read_head = await messaging.logins.by_token(token), messaging.settings.head

    async def log_out_meanwhile(user_id):
        await messaging.logins.revoke(login)
        return await read_head(user_id)

    messaging.settings.head = log_out_meanwhile
    session = WebSocketSession(mock.Mock(messaging=messaging), transport, "", "")
    await session.receive(Frame(Connect("alice", "phone", make_password(token))))
    transport.write.assert_called_once_with(session.farewell(logged_out=True))
    assert not session.is_open and not messaging.hub.feeds_of("alice")
