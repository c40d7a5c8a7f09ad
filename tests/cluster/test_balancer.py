"""Two nodes behind Compose's nginx."""

import aiohttp
import pytest

from protocol.errors import MalformedFrame
from protocol.proxy_header import client_in
from tests.support.clients import TcpClient, WsClient
from tests.support.model_server import Pause
from tests.support.nginx import balancer, find_nginx
from tests.support.questions import CONFIDENT
from tests.support.server import API_KEY, Server


async def test_every_transport_reaches_the_nodes_that_are_up(pair, model, connect, tmp_path):
    if (program := find_nginx()) is None:
        pytest.skip("needs nginx on PATH")
    stopped = Server(tmp_path / "stopped")
    with balancer(program, tmp_path, [stopped, *pair]) as front:
        views = [front.request("/api/nodes")[1] for _ in range(6)]
        assert {view["answeredBy"] for view in views} == {n["number"] for n in views[0]["nodes"]}
        assert len(views[0]["nodes"]) == 2

        ann = await connect(WsClient, front)
        for phone in [await connect(TcpClient, front) for _ in range(3)]:
            await ann.send(phone.user_id, "hello")
            await phone.receives(1)

        model.script["generate"] = ["First.", pause := Pause(), " Last."]
        headers = {"Authorization": f"Bearer {API_KEY}", "X-Forwarded-For": "203.0.113.7"}
        connector = aiohttp.TCPConnector(local_addr=("127.0.0.5", 0))
        async with aiohttp.ClientSession(front.url, connector=connector, headers=headers) as caller:
            events = {"Accept": "text/event-stream"}
            stream = await caller.post("/stream", json={"question": CONFIDENT}, headers=events)
            await stream.content.readuntil(b"First.")
            pause.set()
            assert b" Last." in await stream.content.read()
            assert (await caller.post("/api/keys", json={"name": "behind nginx"})).status == 201
        assert front.request("/api/audit")[1]["entries"][0]["address"] == "127.0.0.5"


def test_a_proxy_line_names_its_client_or_is_refused():
    assert client_in(b"PROXY TCP4 203.0.113.7 10.0.0.2 50000 9000\r\n") == "203.0.113.7"
    assert client_in(b"PROXY TCP6 2001:db8::1 ::1 50000 9000\r\n") == "2001:db8::1"
    assert client_in(b"PROXY UNKNOWN\r\n") is None
    for line in (
        b"\r\n",
        b"\xf8\x02\r\n",
        b"PROXY TCP4 nobody 10.0.0.2 1 2\r\n",
        b"PROXY TCP4\r\n",
    ):
        with pytest.raises(MalformedFrame):
            client_in(line)
