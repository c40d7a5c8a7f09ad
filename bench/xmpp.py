"""Just enough of an XMPP client to log in and chat, as cheap as those in `wire.py`."""

import asyncio
import base64
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import cast

from bench.wire import ClientFraming

HOST = "localhost"
PASSWORD = "bench"
_TRIES, _LOGIN_SECONDS = 10, 2
_BODY = re.compile(rb"<body>([^<]*)</body>")
_CLIENT = "xmlns='jabber:client'"
_OPENINGS = {
    "TCP": f"<stream:stream to='{HOST}' version='1.0' {_CLIENT}"
    " xmlns:stream='http://etherx.jabber.org/streams'>",
    "WebSocket": f"<open to='{HOST}' version='1.0' xmlns='urn:ietf:params:xml:ns:xmpp-framing'/>",
}


class Client(asyncio.Protocol):
    def __init__(self, transport: str, user_id: str) -> None:
        self.user_id = user_id
        self.on_text: Callable[[str], None] = lambda _: None
        self.ready = asyncio.Event()
        self._framing = ClientFraming("xmpp") if transport == "WebSocket" else None
        self._heard = b""
        proof = base64.b64encode(f"\0{user_id}\0{PASSWORD}".encode()).decode()
        sasl, bind = (f"xmlns='urn:ietf:params:xml:ns:xmpp-{name}'" for name in ("sasl", "bind"))
        self._login = [
            (b"", _OPENINGS[transport]),
            (b"features>", f"<auth {sasl} mechanism='PLAIN'>{proof}</auth>"),
            (b"<success", _OPENINGS[transport]),
            (b"features>", f"<iq {_CLIENT} type='set' id='1'><bind {bind}/></iq>"),
            (b"</jid>", f"<presence {_CLIENT}/>"),
            (b"<presence", ""),
        ]
        """What to wait for, and what to send then."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        if self._framing:
            self.transport.write(self._framing.upgrade)
        else:
            self._log_in()

    def say(self, user_id: str, text: str) -> None:
        to = f"to='{user_id}@{HOST}'"
        self._write(f"<message {_CLIENT} type='chat' {to}><body>{text}</body></message>")

    def data_received(self, data: bytes) -> None:
        self._heard += b"".join(self._framing.feed(data)) if self._framing else data
        if self._login:
            self._log_in()
            return
        whole, _, self._heard = self._heard.rpartition(b"</message>")
        for text in _BODY.findall(whole):
            self.on_text(text.decode())

    def _log_in(self) -> None:
        if self._login[0][0] in self._heard:
            self._heard = b""
            if stanza := self._login.pop(0)[1]:
                self._write(stanza)
            else:
                self.ready.set()

    def _write(self, stanza: str) -> None:
        payload = stanza.encode()
        self.transport.write(self._framing.wrap(payload) if self._framing else payload)


async def connect(port: int, transport: str, user_id: str) -> Client:
    """Now and then ejabberd never answers a WebSocket's first frame, so that is tried again."""
    loop = asyncio.get_running_loop()
    for _attempt in range(_TRIES):
        _, client = await loop.create_connection(
            partial(Client, transport, user_id), "127.0.0.1", port
        )
        with suppress(TimeoutError):
            await asyncio.wait_for(client.ready.wait(), _LOGIN_SECONDS)
            return client
        client.transport.abort()
    raise RuntimeError("ejabberd did not let a user in")
