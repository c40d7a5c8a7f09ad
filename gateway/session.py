"""One client connection, from CONNECT to its close, on either transport."""

import asyncio
import gc
import logging
from abc import ABC, abstractmethod
from functools import partial
from time import monotonic

from gateway import confinement
from gateway.dispatch import Dispatch
from messaging.clock import now_ms
from messaging.feed import Feed
from protocol import replies, requests
from protocol.errors import MalformedFrame, Refused, Status
from protocol.markup import defuse_outgoing
from protocol.requests import Frame
from protocol.tcp_frames import Sub
from storage.database import DATABASE_ERRORS, driver_error
from storage.tables import ID_LENGTH
from storage.telemetry import metrics

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
_LOGIN_SECONDS = 60
MAX_UNREAD_BYTES = 8 * 2**20
_MAX_SENDS_IN_FLIGHT = 128
_FRAMES_PER_TURN = 64
_CLOSE_SECONDS = 2
_CLOSED_PER_COLLECTION = 200


class Session(ABC):
    is_mobile: bool
    idle_seconds: float
    encoder: replies.Encoder
    feed: Feed
    """Set by a valid CONNECT, before any handler runs."""

    def __init__(
        self, dispatch: Dispatch, transport: asyncio.WriteTransport, address: str, base_url: str
    ) -> None:
        self.base_url = base_url
        self.is_native = False
        self.heard_at = monotonic()
        self._dispatch = dispatch
        self.address = address
        self.is_open = True
        self.is_connected = False
        self.deadline = self.heard_at + CONNECT_SECONDS
        self._transport = transport
        self._frames = 0
        self.takes_frames = True
        self._is_handling = False
        self._sends_in_flight = 0
        self._sends_settled: asyncio.Future[None] | None = None

    @abstractmethod
    def wrap(self, payload: bytes) -> bytes:
        """An encoded frame as it goes on the socket."""

    @abstractmethod
    def farewell(self, *, logged_out: bool) -> bytes:
        """The last bytes to write before closing."""

    def refuse_login(self, frame: Frame) -> None:
        self.close(logged_out=True)

    async def receive(self, frame: Frame) -> None:
        """Call for each frame in turn. Raises MalformedFrame."""
        if not (self.is_open and self.takes_frames):
            return
        if not self.is_connected:
            await self._connect(frame)
            return
        self.note_alive()
        self._is_handling = True
        try:
            if self.feed.login.only_bot:
                confinement.check_request(self.feed.login, frame.request)
            await self._dispatch.handlers[type(frame.request)](self, frame, frame.request)
        except Refused as refusal:
            self._refuse(frame, refusal)
        except DATABASE_ERRORS as error:
            log.error("A request failed: %s", driver_error(error))
            self._refuse(frame, Refused(Status.SERVER_ERROR, "the database is not answering"))
        self._is_handling = False
        self._frames += 1
        if self._sends_in_flight >= _MAX_SENDS_IN_FLIGHT:
            self._sends_settled = asyncio.get_running_loop().create_future()
            await self._sends_settled
        elif self._frames % _FRAMES_PER_TURN == 0:
            await asyncio.sleep(0)  # Buffered frames are read without yielding to anyone else.

    def note_alive(self) -> None:
        self.heard_at = monotonic()
        self.deadline = self.heard_at + self.idle_seconds

    def reply(self, frame: Frame, reply: replies.Reply) -> None:
        if self.feed.login.only_bot:
            reply = confinement.narrow_reply(self.feed.login, reply)
        if not self.is_native:
            reply = defuse_outgoing(reply)
        self.write(self.wrap(self.encoder.encode_reply(frame, reply)))

    def push(self, push: replies.Push) -> None:
        if self.feed.login.only_bot and not confinement.may_hear(self.feed.login, push):
            return
        if not self.is_native:
            push = defuse_outgoing(push)
        self.write(self.wrap(self.encoder.encode_push(push)))

    def is_behind(self) -> bool:
        return self._transport.get_write_buffer_size() > 0

    def send_started(self) -> None:
        self._sends_in_flight += 1

    def send_finished(self, frame: Frame, result: replies.Sent | Refused) -> None:
        if isinstance(result, Refused):
            self._refuse(frame, result)
        else:
            self.reply(frame, result)
        self._sends_in_flight -= 1
        if self._sends_settled and not self._sends_settled.done():
            self._sends_settled.set_result(None)

    def write(self, data: bytes) -> None:
        """Never waits. A reader that falls too far behind is cut off, and catches up later."""
        transport = self._transport
        if not self.is_open or transport.is_closing():
            return
        if transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            who = self.feed.login.user_id if self.is_connected else self.address
            log.warning("Dropped a connection of %s that stopped reading", who)
            self.abort()
        else:
            transport.write(data)

    def close(self, *, logged_out: bool = False) -> None:
        """Close once what was written has left, or after a short wait. Safe to repeat."""
        if self.is_open:
            self.write(self.farewell(logged_out=logged_out))
            self.is_open = False
            self.deadline = monotonic() + _CLOSE_SECONDS
            self._transport.close()

    def wind_up(self) -> None:
        """Take no more frames, and close if those taken have their replies. Call until closed."""
        self.takes_frames = False
        if not (self._is_handling or self._sends_in_flight):
            self.close()

    def abort(self) -> None:
        self.is_open = False
        self._transport.abort()

    def finish(self) -> None:
        self.close()
        if self.is_connected:
            self._dispatch.messaging.hub.leave(self.feed)
        if self._transport.get_write_buffer_size():
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._transport.abort)

    async def _connect(self, frame: Frame) -> None:
        request = frame.request
        if not isinstance(request, requests.Connect):
            raise MalformedFrame("the first frame must be CONNECT")
        messaging = self._dispatch.messaging
        self.is_native = request.is_native
        self.deadline = monotonic() + _LOGIN_SECONDS  # From here on, any delay is the server's.
        try:
            self._dispatch.connects.spend(f"{self.address} {request.user_id[:ID_LENGTH]}")
            check = partial(
                messaging.logins.by_password, request.user_id, request.client_id, request.password
            )
            if (login := await check()) is None:
                self.refuse_login(frame)
                return
            settings_head = await messaging.settings.head(login.user_id)
            self.feed = await messaging.hub.join(login, self, check)
        except Refused:
            self.close()
            return
        except DATABASE_ERRORS as error:
            # No refusal: the login may be good, and old Android would reset its cursor.
            log.error("A login could not be checked: %s", driver_error(error))
            self.close()
            return
        self.is_connected = self.feed.is_live = True
        self.note_alive()
        self.reply(frame, replies.Connected(self.feed.head, now_ms(), settings_head))

    def _refuse(self, frame: Frame, refusal: Refused) -> None:
        if isinstance(frame.request, requests.Send):
            metrics.messages_refused.labels(refusal.status.name.lower()).inc()
        if isinstance(frame.request, requests.Disconnect) or frame.sub in ("MP", Sub.MP):
            self.close()  # Clients never repeat a failed pull, but they do reconnect.
        else:
            self.write(self.wrap(self.encoder.encode_refusal(frame, refusal)))


class Sessions(set[Session]):
    """Every open connection."""

    _closed = 0

    def drop(self, session: Session) -> None:
        """Call once, when no more frames will come."""
        self.remove(session)
        self._closed += 1
        session.finish()

    async def free_closed(self) -> None:
        """Closed ones lie in reference cycles, and Python may not look for those for hours.

        A collection walks the open ones, so it waits until a good share have gone.
        """
        if self._closed > max(_CLOSED_PER_COLLECTION, len(self) // 2):
            self._closed = 0
            gc.collect()

    async def close_silent(self) -> None:
        now = monotonic()
        for session in [session for session in self if session.deadline < now]:
            if session.is_open:
                session.close()
            else:
                session.abort()

    async def close_all(self) -> None:
        """Returns once their readers have ended, or have had every chance to."""
        for end in (Session.close, Session.abort):
            for session in self:
                end(session)
            deadline = monotonic() + _CLOSE_SECONDS
            while self and monotonic() < deadline:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
