"""The support conversations that one batch of messages touches.

Their rows are locked first. Each post's step then sees its conversation as the posts before it left
it, so a message and a move that race are decided here, in the order of the batch. A step must raise
Refused before it changes anything.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from sqlalchemy import func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.desk.language import update_language
from messaging.desk.moves import SETTLED, SILENT, Move, after
from messaging.desk.notices import Notice
from messaging.desk.rows import Chat, chat_key
from messaging.desk.rules import RULES, HandOffRules
from messaging.desk.team import note_seen, team_offer
from messaging.desk.views import Ending, Reason
from messaging.outbox import Event, HandOffChange, HandOffChanged, MessageStored, Outbox
from messaging.posts import Post, Support
from messaging.records import encode_body
from messaging.turns import TurnState, TurnTaker
from messaging.users import Role
from protocol.hand_off import Offer, State
from protocol.model import Conversation, Message
from storage.bulk import Bulk
from storage.desk_tables import desk_chats, hand_offs
from storage.tables import turns, users

_FRONT = 2**62
_ENDINGS: dict[Move, Ending] = {
    Move.CLOSE: "closed",
    Move.CANCEL: "cancelled",
    Move.LAPSE: "lapsed",
    Move.END: "ended",
}

CountRequest: TypeAlias = Callable[[str, str], None]
"""Takes a customer who wants a person, and their address if a guest. May raise Refused."""


class Ledger:
    def __init__(
        self, connection: AsyncConnection, outbox: Outbox, bots: TurnTaker, count: CountRequest
    ) -> None:
        self.connection = connection
        self.bots = bots
        self.now = 0
        self.events: list[Event] = []
        self.touched: dict[str, Chat] = {}
        self.moved: set[str] = set()
        self.handed_off: set[int] = set()
        """The turns that get no answer."""
        self.requests: list[tuple[Chat, str]] = []
        """Each hand-off that began on the customer's side, and the address it came from."""
        self.seen: set[str] = set()
        """Staff who have shown life. Written together, so that their rows are locked in order."""
        self._outbox = outbox
        self._count = count
        self._chats: dict[str, Chat] = {}
        self._new: set[str] = set()
        self._posts: list[Post] = []
        self._notices: list[Post] = []
        self._rules: HandOffRules | None = None
        self._post: Post
        self._ids: Iterator[int]

    async def lock(self, supports: Sequence[Support]) -> None:
        keys = sorted({chat_key(each.bot_id, each.customer_id) for each in supports})
        for row in await Bulk(self.connection).lock_rows(desk_chats, keys):
            self._chats[row[0]] = Chat.of(row)

    async def apply(self, support: Support, post: Post, ids: Iterator[int]) -> list[Post]:
        """What is to be stored: the post unless it is blank, then at most one notice."""
        key, message = chat_key(support.bot_id, support.customer_id), post.message
        if (chat := self._chats.get(key)) is None:
            chat = self._chats[key] = Chat(key, support.bot_id, support.customer_id)
            self._new.add(key)
        self._post, self._ids, self._notices, self.now = post, ids, [], message.sent_at
        await support.step(self, chat, post)
        stored = [post, *self._notices] if post.body else self._notices
        for each in stored:
            if not each.message.is_note:
                chat.active_at = self.now
                if (each is post and message.content.is_shown) or not chat.last_id:
                    chat.last_id = each.message.id
                if self._outbox.wants("message"):
                    self.events.append(MessageStored(*support[:2], each.message.id))
        if chat.last_id:
            self.touched[key] = chat
        self._posts.append(post)
        return stored

    async def write(self) -> None:
        """Call once the batch's turns are written."""
        bulk, chats = Bulk(self.connection), self.touched.items()
        # Not a replacement, so that of two nodes that add a row one has to start again.
        await bulk.insert(desk_chats, [chat.row() for key, chat in chats if key in self._new])
        await bulk.insert(
            desk_chats, [chat.row() for key, chat in chats if key not in self._new], replace=True
        )
        if self.handed_off:
            await self.connection.execute(
                update(turns)
                .where(turns.c.id.in_(self.handed_off), turns.c.state == TurnState.PENDING.value)
                .values(state=TurnState.HANDED_OFF.value)
            )
        await note_seen(self.connection, self.seen, self.now)
        await self._outbox.record(self.connection, *self.events)

    async def rules(self) -> HandOffRules:
        self._rules = self._rules or await RULES.read_on(self.connection)
        return self._rules

    async def offer(self, chat: Chat) -> Offer:
        if chat.bot_id in (rules := await self.rules()).excluded_bots:
            return "none"
        return await team_offer(self.connection, rules, self.now)

    async def move(
        self,
        chat: Chat,
        move: Move,
        notice: Notice | None,
        *,
        reason: Reason = "staff",
        address: str = "",
        staff_id: str = "",
        by: str = "",
    ) -> None:
        """`reason` and `address` count if it begins a hand-off. `staff_id` is who gets the chat."""
        before, state, now = chat.state, after(chat.state, move), self.now
        mark = self._post.message.id
        begins = before in SETTLED and state not in SETTLED
        if move is Move.QUEUE or (begins and reason != "staff"):
            role = await self.connection.scalar(select(users.c.role).filter_by(id=chat.customer_id))
            self._count(chat.customer_id, address if role == Role.GUEST else "")
        if begins:
            await self._begin(chat, reason, address)
        chat.state, chat.staff_id, chat.moved_at, chat.misses = state, staff_id, now, 0
        if move is not Move.RESUME:
            chat.expects = ""
        if move is Move.RELEASE:
            chat.place = chat.hand_off_id - _FRONT
        elif state is not before:
            chat.place = mark
        if state in (State.QUEUED, State.FOLLOW_UP):
            chat.awaiting_since = chat.awaiting_since or now
        elif state in SETTLED or (state is State.OFFERED and not chat.unanswered):
            chat.awaiting_since = chat.unanswered = chat.unread = 0
        if state is State.CLOSED:
            chat.closed_id = mark
        await self._record(chat, before, move, by)
        cut = await self._silence(chat) if state in SILENT and before not in SILENT else 0
        if notice:
            await self.tell(chat, notice, by, cut)
        self.moved.add(chat.conversation)

    async def tell(self, chat: Chat, notice: Notice, by: str = "", cut_turn: int = 0) -> None:
        await update_language(self.connection, self.bots, chat, self._post.message)
        name = await self.name_of(chat.staff_id) if chat.staff_id else ""
        position = await self._position(chat) if notice.has_position else 0
        message = Message(
            chat.bot_id,
            Conversation(chat.customer_id),
            notice.content(chat.language, name, position),
            # As if it were the answer, so that a device which kept half of that one lets it go.
            turn=cut_turn,
            id=next(self._ids),
            sent_at=self.now,
            author=by,
        )
        self._notices.append(Post(message, encode_body(message), (chat.customer_id,), _nobody))

    async def name_of(self, user_id: str) -> str:
        name = await self.connection.scalar(select(users.c.display_name).filter_by(id=user_id))
        return name or user_id

    async def has(self, chat: Chat, column: str) -> bool:
        """Whether that column of its latest hand-off is set."""
        query = select(hand_offs.c[column]).filter_by(id=chat.hand_off_id)
        return bool(await self.connection.scalar(query))

    async def amend(self, chat: Chat, **values: Any) -> None:
        """Changes its latest hand-off."""
        change = update(hand_offs).filter_by(id=chat.hand_off_id).values(values)
        await self.connection.execute(change)
        self.moved.add(chat.conversation)

    async def _begin(self, chat: Chat, reason: Reason, address: str) -> None:
        chat.hand_off_id, chat.closed_id = self._post.message.id, 0
        await self.connection.execute(
            insert(hand_offs).values(
                id=chat.hand_off_id,
                conversation=chat.conversation,
                bot_id=chat.bot_id,
                customer_id=chat.customer_id,
                reason=reason,
                queued_at=self.now,
            )
        )
        if reason != "staff":
            self.requests.append((chat, address))

    async def _record(self, chat: Chat, before: State, move: Move, by: str) -> None:
        """In the hand-off's row, and for webhooks."""
        if chat.staff_id:
            claimed_at = func.coalesce(hand_offs.c.claimed_at, self.now)
            await self.amend(chat, claimed_at=claimed_at, staff_id=chat.staff_id)
        elif move is Move.LEAVE_MESSAGE:
            await self.amend(chat, left_at=func.coalesce(hand_offs.c.left_at, self.now))
        elif ending := _ENDINGS.get(move):
            await self.amend(chat, closed_at=self.now, closed_by=by or None, ending=ending)
        if change := _change_of(before, move, chat.state):
            who = by if move is Move.CLOSE else chat.staff_id
            event = HandOffChanged(chat.bot_id, chat.customer_id, chat.hand_off_id, change, who)
            self.events.append(event)

    async def _silence(self, chat: Chat) -> int:
        """Gives its open turns to the team. Returns the one that may be on a screen, or 0."""
        stored = select(turns.c.id).filter_by(
            state=TurnState.PENDING.value, conversation=chat.conversation
        )
        pending = set(await self.connection.scalars(stored))
        for post in (*self._posts, self._post):
            if post.opens and post.opens.conversation == chat.conversation:
                pending.add(post.message.id)
            if outcome := post.closes:
                pending -= {turn.question.id for turn in (outcome.turn, *outcome.fragments)}
        for _ in pending - self.handed_off:
            chat.await_reply(self.now)
        self.handed_off |= pending
        return min(pending, default=0)

    async def _position(self, chat: Chat) -> int:
        ahead = await self.connection.scalar(
            select(func.count()).where(
                desk_chats.c.state == State.QUEUED.value,
                desk_chats.c.place < chat.place,
                desk_chats.c.conversation.not_in(self._chats),
            )
        )
        held = (each for each in self._chats.values() if each.state is State.QUEUED)
        return int(ahead or 0) + sum(each.place <= chat.place for each in held)


def _change_of(before: State, move: Move, state: State) -> HandOffChange | None:
    """Webhooks hear nothing of an offer, since nobody is waiting yet."""
    if state is State.WITH_PERSON:
        return "transferred" if before is state else "claimed"
    if state is State.QUEUED:
        return "requeued" if move is Move.RELEASE else "queued"
    if state is State.FOLLOW_UP:
        return None if before is state else "message_left"
    if before in SETTLED or before is State.OFFERED:
        return None
    return "closed" if move in (Move.CLOSE, Move.END) else "cancelled"


def _nobody(_result: object) -> None:
    pass
