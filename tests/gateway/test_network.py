"""TLS on each listener, and what a reverse proxy may say."""

import asyncio
import json
import ssl
from ipaddress import ip_network
from unittest.mock import Mock

import aiohttp
import pytest
import trustme
from aiohttp.test_utils import make_mocked_request

from feida.listeners import open_listeners
from feida.settings import Settings
from gateway.addresses import Addresses
from protocol.cipher import make_password
from protocol.tcp_frames import Signal, pack
from tests.support.clients import eventually
from tests.support.server import API_KEY


@pytest.fixture
def certificate(tmp_path):
    """The server's PEM file, and a client context that trusts it."""
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusting)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    return str(tmp_path / "pem"), trusting


@pytest.mark.parametrize("secured", ["TLS", "TCP_TLS"])
async def test_each_listener_has_its_own_tls(new_server, certificate, secured):
    pem, trusting = certificate
    server = new_server({f"FEIDA_{secured}_CERT": pem})
    server.launch()
    await eventually(lambda: "is running" in server.log, 60)
    url = server.url.replace("http", "https") if secured == "TLS" else server.url
    assert f"Open {url}" in server.log
    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(ssl=trusting)) as http:
        login = {"userId": "alice", "clientId": "pc"}
        granted = await http.post(
            "/api/logins", json=login, headers={"Authorization": f"Bearer {API_KEY}"}
        )
        password = make_password((await granted.json())["token"])
        connect = {"userName": "alice", "clientIdentifier": "pc", "password": password}
        async with http.ws_connect("/ws") as socket:
            await socket.send_json({"signal": "CONNECT", "content": connect})
            assert (await socket.receive_json())["signal"] == "CONNECT_ACK"
            await socket.send_json({"signal": "PUBLISH", "subSignal": "UPUI", "content": ["alice"]})
            (me,) = json.loads((await socket.receive_json())["content"])
        assert me["portrait"] == f"{url}/portraits/person.png"
        assert (await http.get("/portraits/person.png")).content_type == "image/png"

    tcp_tls = trusting if secured == "TCP_TLS" else None
    reader, writer = await asyncio.open_connection("127.0.0.1", server.tcp_port, ssl=tcp_tls)
    writer.write(pack(Signal.CONNECT, 0, 1, json.dumps(connect).encode()))
    header = await reader.readexactly(10)
    assert (header[2], header[7]) == (Signal.CONNECT_ACK, 1)
    assert server.stop() == 0 and "Traceback" not in server.log
    writer.close()


@pytest.mark.parametrize(
    ("tls", "tcp_host"),
    [([], "127.0.0.2"), (["tls_cert"], "127.0.0.1"), (["tls_cert", "tcp_tls_cert"], "127.0.0.2")],
)
def test_a_plain_tcp_port_stays_on_loopback_beside_tls(certificate, tls, tcp_host):
    settings = Settings(host="127.0.0.2", port=0, tcp_port=0, **dict.fromkeys(tls, certificate[0]))
    with open_listeners(settings) as (http, tcp):
        assert (http.host, tcp.host) == ("127.0.0.2", tcp_host)


@pytest.mark.parametrize(
    ("peer", "forwarded", "caller"),
    [
        ("203.0.113.9", "198.51.100.1", "203.0.113.9"),
        ("10.0.0.1", "198.51.100.1", "198.51.100.1"),
        ("::ffff:10.0.0.1", "192.0.2.66, 198.51.100.1, 10.0.0.2", "198.51.100.1"),
        ("10.0.0.1", "198.51.100.1, nonsense", "10.0.0.1"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "2001:db8::1:2", "2001:db8::/64"),
    ],
)
def test_only_trusted_proxies_name_the_caller_and_the_scheme(peer, forwarded, caller):
    addresses = Addresses(None, [ip_network("10.0.0.0/8")], "http", 80)
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https", "Host": "chat.example"}
    transport = Mock(get_extra_info={"peername": (peer, 1)}.get)
    request = make_mocked_request("GET", "/", headers, transport=transport)
    assert addresses.caller(request) == caller
    assert addresses.base_url(request) == ("https" if "10." in peer else "http") + "://chat.example"


@pytest.mark.parametrize(("trusted", "codes"), [("", {0, 429}), ("::1, 127.0.0.0/8", {0})])
async def test_a_forwarded_address_gets_its_own_limit_only_behind_a_proxy(
    new_server, trusted, codes
):
    server = new_server({"FEIDA_TRUSTED_PROXIES": trusted}).start()
    async with aiohttp.ClientSession(server.url) as http:
        seen = set()
        for n in range(110):
            headers = {"X-Forwarded-For": f"198.51.100.{n}"}
            reply = await http.post("/send_code", json={"mobile": f"13800{n:06}"}, headers=headers)
            seen.add((await reply.json())["code"])
    assert seen == codes
