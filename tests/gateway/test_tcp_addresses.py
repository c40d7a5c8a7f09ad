"""Limits by address count a TCP client as they count one over HTTP."""

import asyncio
from functools import partial
from ipaddress import ip_network
from unittest import mock

from gateway.addresses import Addresses
from gateway.session import Sessions
from gateway.tcp import serve_tcp
from tests.support.clients import eventually


async def test_a_subscriber_is_one_caller_whichever_of_their_addresses_they_use():
    addresses = Addresses(None, [ip_network("127.0.0.1")], "http", 80, tcp_proxy_protocol=True)
    services = mock.Mock(addresses=addresses, sessions=Sessions())
    async with await asyncio.start_server(partial(serve_tcp, services), "127.0.0.1", 0) as listener:
        for client, key in (
            ("2001:db8::1", "2001:db8::/64"),
            ("2001:db8::ffff:2", "2001:db8::/64"),
            ("::ffff:203.0.113.7", "203.0.113.7"),
        ):
            _, writer = await asyncio.open_connection(*listener.sockets[0].getsockname())
            writer.write(f"PROXY TCP6 {client} ::1 50000 9000\r\n".encode())
            await eventually(lambda: any(s.address != "127.0.0.1" for s in services.sessions))
            assert [session.address for session in services.sessions] == [key]
            writer.close()
            await eventually(lambda: not services.sessions)
