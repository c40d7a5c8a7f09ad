"""In a storm, clients give up on a busy server before it has answered them."""

import signal
import socket

from bench.wire import WebSocketPeer
from tests.support.clients import WsClient
from tests.support.databases import on_sqlite


@on_sqlite
async def test_a_client_that_leaves_during_the_handshake_is_no_error(server, connect):
    peer = WebSocketPeer(server.login())
    server.process.send_signal(signal.SIGSTOP)
    try:
        for _ in range(20):
            with socket.create_connection(("127.0.0.1", server.port)) as client:
                peer.connection_made(client.makefile("wb", 0))
                client.shutdown(socket.SHUT_RDWR)
    finally:
        server.process.send_signal(signal.SIGCONT)
    await connect(WsClient, server)
    assert "Traceback" not in server.log
