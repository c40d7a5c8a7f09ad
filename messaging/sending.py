"""The one send path, for people, bots and the server's own notices."""

import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from messaging.access import Act, Gate, allow
from messaging.batch import first_sending
from messaging.clock import MessageIds, now_ms
from messaging.committer import Committer
from messaging.content_rules import check_message
from messaging.desk import customer_steps
from messaging.desk.ledger import CountRequest, Ledger
from messaging.feed import Feed
from messaging.hub import Hub
from messaging.outbox import Outbox
from messaging.posts import Post, Prepare, Scope, Support
from messaging.records import encode_body
from messaging.rosters import Roster, Rosters
from messaging.turns import Outcome, Turn, TurnTaker
from messaging.users import Role
from protocol.errors import Refused, Status
from protocol.model import (
    CALL_STARTED,
    CALL_TAKEN_ELSEWHERE,
    TEXT,
    TRANSPARENT_FLAG,
    TYPING,
    Content,
    Conversation,
    Message,
)
from protocol.replies import Sent
from protocol.requests import Send
from storage.cluster.membership import Cluster
from storage.database import Database

MAX_STORED_BYTES = 3 * 2**20
# These are encoded for every member of a group in one turn of the event loop.
MAX_TRANSPARENT_BYTES = 64 * 1024


class Sending:
    turn_taker: TurnTaker
    """Set before the first connection is accepted."""
    on_support: Callable[[Ledger], None]
    on_typing_to_bot: Callable[[tuple[str, str]], None]
    """The desk sets these two."""

    def __init__(
        self,
        database: Database,
        cluster: Cluster,
        gate: Gate,
        rosters: Rosters,
        hub: Hub,
        ids: MessageIds,
        outbox: Outbox,
    ) -> None:
        self._run = cluster.node.run
        self._database = database
        self._gate = gate
        self._rosters = rosters
        self._hub = hub
        self._ids = ids
        self.count_hand_off: CountRequest = lambda customer_id, address: None
        self._committer = Committer(
            database,
            cluster,
            ids,
            hub,
            rosters,
            lambda turn: self.turn_taker.take(turn),
            lambda connection: Ledger(connection, outbox, self.turn_taker, self.count_hand_off),
            lambda ledger: self.on_support(ledger),
        )

    async def send(
        self,
        origin: Feed,
        request: Send,
        report: Callable[[Sent | Refused], None],
        count_question: Callable[[], None] = lambda: None,
    ) -> None:
        """Raise Refused, or return with the message queued; `report` then gets the result.

        `count_question` is called if the message asks a bot, and may refuse it.
        """
        try:
            await self._accept(origin, request, report, count_question)
        except Refused as refusal:
            # It may be a resend of what was stored before its sender, or a recipient, went.
            if refusal.status is not Status.NOT_IN_GROUP or not request.local_id:
                raise
            async with self._database.engine.connect() as connection:
                first = await first_sending(connection, origin.login.user_id, request.local_id)
            if first is None:
                raise
            report(first)
            origin.repeat_recall(first)

    async def _accept(
        self,
        origin: Feed,
        request: Send,
        report: Callable[[Sent | Refused], None],
        count_question: Callable[[], None],
    ) -> None:
        login, content = origin.login, request.content
        party = await self._gate.enter(login, request.conversation, Act.WRITE)
        message = Message(
            login.user_id,
            request.conversation,
            content,
            request.tos,
            login.client_id,
            request.local_id,
        )
        check_message(request)
        if content.type == CALL_STARTED and isinstance(party, Roster):
            # They need a media server, and a second one makes the old web client lose messages.
            raise Refused(Status.NOT_IMPLEMENTED, "there are no group calls")
        max_bytes = MAX_TRANSPARENT_BYTES if content.is_transparent else MAX_STORED_BYTES
        if len(body := encode_body(message)) > max_bytes:
            raise Refused(Status.INVALID_MESSAGE, "the message is too large")
        post = Post(message, body, recipients_of(message, party), report, origin, request.clock_id)
        if content.is_transparent:
            if content.type != TYPING:
                await self._committer.finish_posts_of(origin)
            elif party is Role.BOT:
                self.on_typing_to_bot((request.conversation.target, login.user_id))
            self._relay(post)
            return
        if isinstance(party, Roster):
            post.prepare = _readdress
        refusal = None
        if bot_id := _bot_asked(message, party):
            count_question()
            post.opens = Turn(message, bot_id, run=self._run, address=origin.device.address)
            if not self.turn_taker.has_room_for(post.opens):
                refusal = Refused(Status.RATE_LIMITED, "too many questions are waiting")
        if party is Role.BOT:
            # Only the transaction knows whether it is for the bot or for a person.
            step = partial(customer_steps.hear, post.opens, refusal)
            post.support = Support(request.conversation.target, login.user_id, step)
        elif refusal:
            raise refusal
        self._committer.submit(post)

    async def post(
        self,
        message: Message,
        recipients: tuple[str, ...],
        prepare: Prepare | None = None,
        origin: Feed | None = None,
        closes: Outcome | None = None,
    ) -> None:
        """Store and announce a message of the server's making, or raise Refused."""
        body = encode_body(message)
        await self._store(message, body, recipients, origin=origin, closes=closes, prepare=prepare)

    async def act(self, support: Support, said: Message | None = None) -> Sent:
        """Commit a step, with a message in that chat or without, or raise Refused."""
        customer_id = support.customer_id
        if said is None:
            blank = Message(support.bot_id, Conversation(customer_id), Content(0))
            return await self._store(blank, b"", (), support=support)
        recipients = () if said.is_note else (customer_id,)
        return await self._store(said, encode_body(said), recipients, support=support)

    async def _store(
        self, message: Message, body: bytes, recipients: tuple[str, ...], **more: Any
    ) -> Sent:
        results: asyncio.Queue[Sent | Refused] = asyncio.Queue(1)
        self._committer.submit(Post(message, body, recipients, results.put_nowait, **more))
        if isinstance(result := await results.get(), Refused):
            raise result
        return result

    def show_typing(self, bot_id: str, customer_id: str) -> None:
        message = Message(bot_id, Conversation(customer_id), Content(TYPING, detail="0"))
        self._relay(Post(message, b"", (customer_id,), lambda _: None))

    def forget_chats(self, keys: Iterable[str]) -> None:
        """Call once these private chats have been deleted."""
        self._committer.forget_chats(keys)

    def forget_all_chats(self) -> None:
        self._committer.forget_all_chats()

    async def settle(self, outcome: Outcome, content: Content) -> None:
        """Store a turn's outcome with its one answer, or raise Refused. Safe to repeat.

        The status is NO_PERMISSION if the turn has moved on, and NOT_IN_GROUP if its bot has.
        """
        turn, question = outcome.turn, outcome.turn.question
        answer = Message(turn.bot_id, Conversation(question.sender), content, turn=question.id)
        if not turn.group:
            support = Support(turn.bot_id, question.sender, partial(customer_steps.answer, outcome))
            body = encode_body(answer)
            await self._store(answer, body, (question.sender,), closes=outcome, support=support)
            return
        answer.conversation = question.conversation
        if question.tos:
            answer.tos = tuple(sorted({question.sender, *question.tos} - {turn.bot_id}))

        async def address(scope: Scope, post: Post) -> None:
            roster = allow(await scope.roster(turn.group), turn.bot_id, Act.WRITE)
            post.recipients = members_addressed(answer, roster)

        roster = await self._rosters.get(turn.group)
        await self.post(answer, roster.member_ids if roster else (), address, closes=outcome)

    @property
    def backlog(self) -> int:
        return self._committer.backlog

    async def drain(self) -> None:
        await self._committer.drain()

    def _relay(self, post: Post) -> None:
        """Hand an unstored message to whoever is online."""
        message = post.message
        message.content.persist_flag = TRANSPARENT_FLAG
        message.sent_at = now_ms()
        (message.id,) = self._ids.reserve(1, message.sent_at)
        post.report(Sent(message.id, message.sent_at))
        is_for_self = message.content.type == CALL_TAKEN_ELSEWHERE
        told = [each for each in post.recipients if (each == message.sender) == is_for_self]
        self._hub.signal(message, told, post.origin)


def recipients_of(message: Message, party: Role | Roster) -> tuple[str, ...]:
    """Whose inboxes it goes to, the sender's included. Refuses `tos` from outside the chat."""
    sender, target, tos = message.sender, message.conversation.target, message.tos
    if isinstance(party, Roster):
        if not all(map(party.has, tos)):
            raise Refused(Status.NOT_IN_GROUP, "a recipient is not a member")
        return members_addressed(message, party)
    if tos and not {sender, target}.issuperset(tos):
        raise Refused(Status.INVALID_PARAMETER, "a recipient is not in the chat")
    # Bots have no inbox.
    return (sender,) if party is Role.BOT or target == sender else (sender, target)


def members_addressed(message: Message, roster: Roster) -> tuple[str, ...]:
    """The people now in the group that a message is for."""
    if not message.tos:
        return roster.member_ids
    return tuple(filter(roster.has, {message.sender, *message.tos}.difference(roster.bot_ids)))


def _bot_asked(message: Message, party: Role | Roster) -> str | None:
    """In a group, the first bot that a text mentions by name and is addressed to."""
    content = message.content
    if content.type != TEXT:
        return None
    if not isinstance(party, Roster):
        return message.conversation.target if party is Role.BOT else None
    if not content.mention_type:
        return None
    addressed = set(party.bot_ids).intersection(message.tos or party.bot_ids)
    return next((user_id for user_id in content.mentions if user_id in addressed), None)


async def _readdress(scope: Scope, post: Post) -> None:
    """The members may have changed while the post waited."""
    message = post.message
    roster = allow(await scope.roster(message.conversation.target), message.sender, Act.WRITE)
    post.recipients = recipients_of(message, roster)
