"""The one send path, for people and for bots."""

import asyncio
from collections.abc import Callable

from messaging.access import access_conversation
from messaging.batch import Post
from messaging.clock import MessageIds, now_ms
from messaging.committer import Committer
from messaging.feed import Feed
from messaging.hub import Hub
from messaging.limits import RateLimit
from messaging.records import encode_body
from messaging.turns import Turn, TurnState, TurnTaker
from messaging.users import Role, Users
from protocol.errors import Refused, Status
from protocol.model import SERVER_MADE_TYPES, TEXT, Content, Conversation, Message
from protocol.replies import Sent
from protocol.requests import Send
from storage.database import Database

MAX_TEXT_LENGTH = 65_536
MAX_STORED_BYTES = 3 * 2**20


class Sending:
    turn_taker: TurnTaker
    """Set before the first connection is accepted."""

    def __init__(
        self, database: Database, users: Users, hub: Hub, ids: MessageIds, *, rate_limits: bool
    ) -> None:
        self._users = users
        self._hub = hub
        self._ids = ids
        self._rate = RateLimit("messages", per_second=100, burst=5000, enabled=rate_limits)
        self._committer = Committer(database, ids, hub, lambda turn: self.turn_taker.take(turn))

    async def send(
        self, origin: Feed, request: Send, report: Callable[[Sent | Refused], None]
    ) -> None:
        """Raise Refused, or return with the message queued; `report` then gets the result."""
        login, content, target = origin.login, request.content, request.conversation.target
        self._rate.spend(login.user_id)
        to_bot = await access_conversation(self._users, login, request.conversation) is Role.BOT
        message = Message(
            login.user_id,
            request.conversation,
            content,
            request.tos,
            login.client_id,
            request.local_id,
        )
        body = encode_body(message)
        _check(content, len(body))
        # Bots have no inbox.
        is_alone = to_bot or target == login.user_id
        recipients = (login.user_id,) if is_alone else (login.user_id, target)
        if content.is_transparent:
            message.sent_at = now_ms()
            (message.id,) = self._ids.reserve(1, message.sent_at)
            report(Sent(message.id, message.sent_at))
            self._hub.relay(message, (target,), origin)
            return
        turn = Turn(message) if to_bot and content.type == TEXT else None
        if turn and not self.turn_taker.has_room_for(turn):
            raise Refused(Status.RATE_LIMITED, "too many questions are waiting")
        self._committer.submit(
            Post(message, body, recipients, report, origin, request.clock_id, opens=turn)
        )

    async def settle(self, turn: Turn, state: TurnState, text: str) -> None:
        """Store a turn's outcome with its one answer, or raise Refused. Safe to repeat."""
        asker = turn.question.sender
        answer = Message(
            turn.bot_id, Conversation(asker), Content(TEXT, text), turn=turn.question.id
        )
        results: asyncio.Queue[Sent | Refused] = asyncio.Queue(1)
        self._committer.submit(
            Post(answer, encode_body(answer), (asker,), results.put_nowait, settles=(turn, state))
        )
        if isinstance(result := await results.get(), Refused):
            raise result

    async def drain(self) -> None:
        await self._committer.drain()


def _check(content: Content, stored_bytes: int) -> None:
    if content.type in SERVER_MADE_TYPES:
        raise Refused(Status.INVALID_MESSAGE, "only the server makes notices")
    if len(content.text) > MAX_TEXT_LENGTH or stored_bytes > MAX_STORED_BYTES:
        raise Refused(Status.INVALID_MESSAGE, "the message is too large")
