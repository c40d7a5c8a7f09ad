"""What staff do to a conversation."""

from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import update

from messaging.clock import now_ms
from messaging.content_rules import check_message
from messaging.desk.ledger import Ledger
from messaging.desk.moves import Move, after, conflict
from messaging.desk.notices import Notice
from messaging.desk.reading import no_such_chat
from messaging.desk.rows import Chat
from messaging.desk.team import note_seen, present
from messaging.posts import Post, Step, Support
from messaging.records import encode_body
from messaging.sending import Sending
from messaging.users import filter_ids
from protocol.hand_off import State
from protocol.model import Content, Conversation, Message, Notes
from protocol.requests import Send
from storage.database import Database
from storage.desk_tables import desk_staff
from storage.tables import users


class Doing(NamedTuple):
    """Who acts, on which conversation."""

    bot_id: str
    customer_id: str
    staff_id: str
    """Empty for an API key."""
    overrules: bool
    """May move a conversation that someone else has."""


class Staff:
    def __init__(self, database: Database, sending: Sending) -> None:
        self._database = database
        self._sending = sending

    async def take(self, doing: Doing, move: Move) -> None:
        """Claims or takes over. Safe to repeat."""

        async def step(ledger: Ledger, chat: Chat, _post: Post) -> None:
            if chat.staff_id != (me := doing.staff_id):
                await ledger.move(chat, move, Notice.JOINED, staff_id=me, by=me)
                ledger.seen.add(me)

        await self._act(doing, step)

    async def transfer(self, doing: Doing, to: str) -> None:
        async def step(ledger: Ledger, chat: Chat, _post: Post) -> None:
            _check_move(doing, chat, Move.TRANSFER)
            at_desk = present(await ledger.rules(), ledger.now)
            if not await ledger.connection.scalar(at_desk.where(users.c.id.in_(filter_ids([to])))):
                raise conflict("That person is not at the desk.")
            if chat.staff_id != to:
                notice = Notice.TRANSFERRED if chat.staff_id else Notice.JOINED
                await ledger.move(chat, Move.TRANSFER, notice, staff_id=to, by=doing.staff_id)

        await self._act(doing, step)

    async def release(self, doing: Doing) -> None:
        async def step(ledger: Ledger, chat: Chat, _post: Post) -> None:
            _check_move(doing, chat, Move.RELEASE)
            await ledger.move(chat, Move.RELEASE, Notice.REQUEUED, by=doing.staff_id)

        await self._act(doing, step)

    async def close(self, doing: Doing) -> None:
        async def step(ledger: Ledger, chat: Chat, _post: Post) -> None:
            _check_move(doing, chat, Move.CLOSE)
            await close(ledger, chat, doing.staff_id)

        await self._act(doing, step)

    async def mark_read(self, doing: Doing) -> None:
        """A colleague who looks in leaves it unread for whoever has it."""

        async def step(_ledger: Ledger, chat: Chat, _post: Post) -> None:
            if chat.staff_id in ("", doing.staff_id):
                chat.unread = 0

        await self._act(doing, step)

    async def reply(self, doing: Doing, content: Content, local_id: int) -> int:
        """Returns the message's id."""

        async def step(ledger: Ledger, chat: Chat, post: Post) -> None:
            if chat.staff_id != doing.staff_id:
                raise conflict("Only whoever has the conversation replies. Claim it first.")
            chat.awaiting_since = chat.unanswered = chat.unread = 0
            notes = Notes(staff=await ledger.name_of(doing.staff_id))
            post.message.content = replace(content, notes=notes)
            post.body = encode_body(post.message)
            ledger.seen.add(doing.staff_id)

        return await self._act(doing, step, _written(doing, content, local_id))

    async def add_note(self, doing: Doing, content: Content, local_id: int) -> int:
        note = replace(_written(doing, content, local_id), is_note=True)
        return await self._act(doing, None, note)

    async def set_away(self, staff_id: str, is_away: bool) -> None:
        async with self._database.transaction() as connection:
            await note_seen(connection, [staff_id], now_ms())
            await connection.execute(
                update(desk_staff).filter_by(user_id=staff_id).values(is_away=is_away)
            )

    async def _act(self, doing: Doing, step: Step | None, said: Message | None = None) -> int:
        async def if_it_exists(ledger: Ledger, chat: Chat, post: Post) -> None:
            # A key reads the same either way round.
            if not chat.last_id or chat.bot_id != doing.bot_id:
                raise no_such_chat()
            if step:
                await step(ledger, chat, post)

        if len(filter_ids(doing[:2])) < 2:
            raise no_such_chat()
        support = Support(doing.bot_id, doing.customer_id, if_it_exists)
        return (await self._sending.act(support, said)).message_id


async def close(ledger: Ledger, chat: Chat, by: str = "") -> None:
    """Asks for a rating, unless nobody ever took the conversation."""
    was_served = await ledger.has(chat, "claimed_at")
    await ledger.move(chat, Move.CLOSE, Notice.RATE if was_served else Notice.CLOSED, by=by)
    chat.expects = "rating" if was_served else ""


def _check_move(doing: Doing, chat: Chat, move: Move) -> None:
    after(chat.state, move)
    if chat.state is State.WITH_PERSON and chat.staff_id != doing.staff_id and not doing.overrules:
        raise conflict("Someone else has this conversation.")


def _written(doing: Doing, content: Content, local_id: int) -> Message:
    """It travels as the bot's, since FshareIM's clients file a message under its sender."""
    to = Conversation(doing.customer_id)
    check_message(Send(to, content))
    return Message(doing.bot_id, to, content, local_id=local_id, author=doing.staff_id)
