"""One logical connection over many sockets: it reconnects, and repeats what is safe to repeat."""

import asyncio
import logging
import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from time import monotonic
from typing import Any, Protocol

from msgspec import Struct, json
from websockets import ConnectionClosed, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from feida.client.errors import ClientError, LoginInvalid, RequestRefused, Unreachable
from feida.client.web import Credentials
from protocol.cipher import make_password
from protocol.errors import Status
from protocol.model import MAX_FRAME_BYTES

log = logging.getLogger("feida.client")

_LOGIN_NOT_VALID = 4401
_MAX_IN_FLIGHT = 256
# A page of messages is JSON inside JSON, so escapes can make it several times its stored size.
_MAX_REPLY_BYTES = 8 * MAX_FRAME_BYTES
_TEMPORARY = (Status.RATE_LIMITED, Status.SERVER_ERROR)


class Listener(Protocol):
    def connected(self, head: int) -> None: ...

    def pushed(self, sub: str, content: Any) -> None: ...

    def stayed_away(self, error: Unreachable) -> None:
        """There has been no connection for as long as a request would wait."""


class _Frame(Struct, rename="camel"):
    sub_signal: str
    message_id: int
    content: str
    status: int = Status.OK
    error: str = ""


class _Call(Struct):
    frame: bytes
    is_repeatable: bool
    reply: asyncio.Future[_Frame | ClientError]
    was_sent: bool = False


_decode = json.Decoder(_Frame).decode


def pauses() -> Iterator[float]:
    """Rising waits, uneven so that clients do not all come back at once."""
    longest = 0.1
    while True:
        yield random.uniform(longest / 2, longest)
        longest = min(longest * 2, 10)


class Connection:
    def __init__(
        self, url: str, credentials: Credentials, *, timeout: float, heartbeat: float
    ) -> None:
        self.credentials = credentials
        self.user_id = credentials.user_id
        self._url = url
        self._timeout = timeout
        self._heartbeat = heartbeat
        self._ids = count(1)
        self._calls: dict[int, _Call] = {}
        self._room = asyncio.Semaphore(_MAX_IN_FLIGHT)
        self._has_unsent = asyncio.Event()
        self._pauses = pauses()
        self._failure: ClientError | None = None

    async def run(self, listener: Listener) -> None:
        """Until cancelled. Raises LoginInvalid, or Unreachable if the first attempt fails."""
        lost_at: float | None = None
        while True:
            try:
                async with self._dial() as socket:
                    listener.connected(await self._log_in(socket))
                    try:
                        await self._exchange(socket, listener)
                    finally:
                        lost_at = monotonic()
            except (OSError, WebSocketException) as error:
                farewell = error.rcvd if isinstance(error, ConnectionClosed) else None
                if farewell and farewell.code == _LOGIN_NOT_VALID:
                    raise LoginInvalid(
                        f"This login of {self.user_id} has been ended. Log in again."
                    ) from None
                failure = Unreachable(f"Cannot reach {self._url}: {str(error) or 'no reply'}")
                if lost_at is None:
                    raise failure from error
                log.info("%s. Trying again.", failure)
                self._after_drop()
                if monotonic() - lost_at > self._timeout:
                    listener.stayed_away(failure)
            await asyncio.sleep(next(self._pauses))

    def fail(self, failure: ClientError) -> None:
        """End every request, present and future."""
        self._failure = self._failure or failure
        for call in self._calls.values():
            _settle(call, failure)

    async def request(
        self, sub: str, content: object, *, is_repeatable: bool = False, signal: str = "PUBLISH"
    ) -> Any:
        """The reply's content. If cancelled, the request may still take effect."""
        frame_id = next(self._ids)
        frame = _encode(signal, sub, frame_id, content)
        if len(frame) > MAX_FRAME_BYTES:
            raise RequestRefused(f"A request is at most {MAX_FRAME_BYTES >> 20} MiB.")
        async with self._room:
            if self._failure:
                raise self._failure.with_traceback(None)
            call = _Call(frame, is_repeatable, asyncio.get_running_loop().create_future())
            self._calls[frame_id] = call
            try:
                async with asyncio.timeout(self._timeout):
                    reply = await self._reply_to(call)
            except TimeoutError:
                raise Unreachable(
                    f"{self._url} did not answer {sub} in {self._timeout:g} seconds."
                ) from None
            finally:
                del self._calls[frame_id]
        if isinstance(reply, ClientError):
            raise reply.with_traceback(None)
        return _read_reply(reply)

    async def _reply_to(self, call: _Call) -> _Frame | ClientError:
        waits = pauses()
        while True:
            self._has_unsent.set()
            reply = await call.reply
            if not (call.is_repeatable and isinstance(reply, _Frame)):
                return reply
            if reply.status != Status.SERVER_ERROR:
                return reply
            # A send may have been stored even so, and only this same frame cannot double it.
            await asyncio.sleep(next(waits))
            if self._failure:
                return self._failure
            call.reply, call.was_sent = asyncio.get_running_loop().create_future(), False

    def _dial(self) -> connect:
        return connect(
            f"ws{self._url.removeprefix('http')}/ws",
            compression=None,
            max_size=_MAX_REPLY_BYTES,
            ping_interval=self._heartbeat,
            ping_timeout=self._heartbeat,
            close_timeout=1,
        )

    async def _log_in(self, socket: ClientConnection) -> int:
        hello = {
            "userName": self.user_id,
            "clientIdentifier": self.credentials.client_id,
            "password": make_password(self.credentials.token),
            "native": True,
        }
        await socket.send(_encode("CONNECT", "NONE", 0, hello), text=True)
        async with asyncio.timeout(self._timeout):
            return int(json.decode(_decode(await socket.recv()).content)["messageHead"])

    async def _exchange(self, socket: ClientConnection, listener: Listener) -> None:
        writer = asyncio.create_task(self._write(socket))
        try:
            while True:
                frame = _decode(await socket.recv(decode=False))
                if not frame.message_id:
                    listener.pushed(frame.sub_signal, json.decode(frame.content))
                elif call := self._calls.get(frame.message_id):
                    # Not at login: a server that then fails every pull must not be hammered.
                    self._pauses = pauses()
                    _settle(call, frame)
        finally:
            writer.cancel()

    async def _write(self, socket: ClientConnection) -> None:
        """The only writer, so requests leave in the order they were made, after a drop too."""
        with suppress(ConnectionClosed):
            while True:
                self._has_unsent.clear()
                for call in list(self._calls.values()):
                    if not (call.was_sent or call.reply.done()):
                        call.was_sent = True
                        await socket.send(call.frame, text=True)
                await self._has_unsent.wait()

    def _after_drop(self) -> None:
        for call in self._calls.values():
            if call.was_sent and not call.is_repeatable:
                _settle(call, Unreachable("The connection dropped before the server replied."))
            call.was_sent = False


def _encode(signal: str, sub: str, frame_id: int, content: object) -> bytes:
    frame = {"signal": signal, "subSignal": sub, "messageId": frame_id, "content": content}
    return json.encode(frame)


def _settle(call: _Call, outcome: _Frame | ClientError) -> None:
    if not call.reply.done():
        call.reply.set_result(outcome)


def _read_reply(frame: _Frame) -> Any:
    if frame.status != Status.OK:
        raise RequestRefused(
            f"The server refused {frame.sub_signal}: {frame.error}",
            is_temporary=frame.status in _TEMPORARY,
        )
    return json.decode(frame.content) if frame.content else None
