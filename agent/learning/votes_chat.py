"""Votes on answers in chats.

Only the asker votes, in a group too: nobody else knows what was meant, and so a vote holds no words
but its voter's. Those are read from the stored messages, so nothing recalled reaches the log.
"""

import logging
from functools import partial

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.answers import Asker
from agent.chat_text import without_mention
from agent.insights.thumbs import note_thumb
from agent.learning.votes import (
    THUMBS,
    Kind,
    Lesson,
    Vote,
    VoteLog,
    erase_message,
    withdraw_thumb,
    write_votes,
)
from agent.learning.votes_lessons import lesson_of, voter_of
from agent.service import Agent
from agent.trace import Trace, read_trace
from messaging.clock import now_ms
from messaging.feed import Feed
from messaging.outbox import AnswerRated
from messaging.records import conversation_key, from_row
from messaging.rounds import as_one_question
from messaging.service import Messaging
from messaging.turns import TurnState
from messaging.users import Role
from protocol import replies, requests
from protocol.errors import Refused, Status
from protocol.model import PRIVATE, RECALLED, TEXT, Conversation, Message, Thumb
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.tables import messages, turns
from storage.vote_tables import votes

log = logging.getLogger(__name__)

_MAX_LISTED = 2000
# An older answer is not why the customer wants a person.
_HAND_OFF_WITHIN_MS = 30 * 60_000


class ChatVotes:
    def __init__(self, database: Database, messaging: Messaging, agent: Agent, secret: str) -> None:
        self._database = database
        self._messaging = messaging
        self._agent = agent
        self._secret = secret
        self._log = VoteLog(database)

    async def cast(self, origin: Feed, request: requests.CastVote) -> None:
        login, answer_id = origin.login, request.answer_id
        answer = (await self._messaging.archive.by_id([answer_id])).get(answer_id)
        is_private = answer is not None and answer.conversation == Conversation(login.user_id)
        if login.only_bot and not (answer and is_private and answer.sender == login.only_bot):
            raise Refused(Status.NO_PERMISSION, "a widget's login reaches only its bot")
        if request.thumb is None:
            await self._withdraw(login.user_id, answer_id, answer)
        else:
            question = answer and await self._question_of(answer)
            # One refusal for all of these, so that ids cannot be probed.
            if not (answer and question and question.sender == login.user_id):
                raise Refused(Status.NO_PERMISSION, "only the asker votes on an answer")
            await self._messaging.gate.enter(login, question.conversation)
            asker = Asker(login.user_id, login.role is Role.GUEST, origin.device.address)
            self._agent.bot(answer.sender, is_guest=asker.is_guest)
            await self._record(asker, answer, Kind(request.thumb))
        self._messaging.hub.push_native(login.user_id, replies.Voted(answer_id, request.thumb))
        if answer and answer.turn and is_private:
            desk = self._messaging.desk
            desk.board.note([(answer.sender, login.user_id)])
            if request.thumb == "down":
                count = partial(_count_thumbs_down, login.user_id, answer.sender)
                await desk.customers.note_thumb_down(origin, answer.sender, count)

    async def read(self, origin: Feed, _request: requests.GetVotes) -> replies.Votes:
        login = origin.login
        thumbs = await self._log.thumbs_of(login.user_id, _MAX_LISTED, login.only_bot)
        return replies.Votes({int(key): thumb for key, thumb in thumbs.items() if key.isdigit()})

    async def note_pick(self, asker: Asker, turn_id: int) -> None:
        """Call once the picked answer is stored."""
        try:
            if answer := await self._latest_answer(turns.c.id == turn_id):
                await self._record(asker, answer, Kind.PICK)
        except DATABASE_ERRORS as error:
            log.error("A pick could not be recorded: %s", driver_error(error))

    async def note_hand_off_by(self, customer_id: str, address: str, bot_id: str) -> None:
        try:
            is_guest = await self._messaging.users.role(customer_id) is Role.GUEST
            await self.note_hand_off(Asker(customer_id, is_guest, address), bot_id)
        except DATABASE_ERRORS as error:
            log.error("A hand-off's vote could not be recorded: %s", driver_error(error))

    async def note_hand_off(self, asker: Asker, bot_id: str) -> None:
        """Counts against the bot's last answer in their private chat, unless that has a thumb."""
        chat = conversation_key(asker.id, Conversation(bot_id))
        answer = await self._latest_answer(turns.c.conversation == chat)
        if answer and now_ms() - answer.sent_at < _HAND_OFF_WITHIN_MS:
            await self._record(asker, answer, Kind.HAND_OFF)

    async def erase_recalled(
        self, connection: AsyncConnection, message: Message
    ) -> replies.Voted | None:
        answer_id = await connection.scalar(select(turns.c.answer_id).filter_by(id=message.id))
        if answer_id is None:
            return None
        had_vote = await erase_message(connection, message.sender, message.id, str(answer_id))
        return replies.Voted(answer_id, None) if had_vote else None

    async def _question_of(self, answer: Message) -> Message | None:
        if not answer.turn or answer.content.type != TEXT:
            return None
        return (await self._messaging.archive.by_id([answer.turn])).get(answer.turn)

    async def _latest_answer(self, among: ColumnElement[bool]) -> Message | None:
        answer_id = await self._database.value(
            select(turns.c.answer_id)
            .where(turns.c.state == TurnState.ANSWERED.value, among)
            .order_by(turns.c.id.desc())
            .limit(1)
        )
        return answer_id and (await self._messaging.archive.by_id([answer_id])).get(answer_id)

    async def _record(self, asker: Asker, answer: Message, kind: Kind) -> None:
        stored = await self._database.value(select(turns.c.trace).filter_by(id=answer.turn))
        trace = read_trace(stored)
        asked = {message_id for fragments in trace.asked for message_id in fragments}
        async with self._database.transaction() as connection:
            # Locked, so a recall either came first or will find this vote.
            rows = await connection.execute(
                select(messages).where(messages.c.id.in_(asked | {answer.turn})).with_for_update()
            )
            own = {row.id: from_row(row) for row in rows if row.sender == asker.id}
            lesson = _lesson(trace, own)
            voter, quoted = voter_of(asker, self._secret), tuple(own) if lesson else ()
            vote = Vote(answer.sender, voter, str(answer.id), kind, lesson, now_ms(), quoted=quoted)
            await write_votes(connection, vote.bot_id, [vote])
            if kind in THUMBS:
                thumb: Thumb = "up" if kind is Kind.UP else "down"
                await note_thumb(connection, asker.id, answer.id, thumb)
                await self._tell_webhooks(connection, asker.id, answer, thumb)

    async def _withdraw(self, voter_id: str, answer_id: int, answer: Message | None) -> None:
        async with self._database.transaction() as connection:
            had_thumb = await withdraw_thumb(connection, voter_id, str(answer_id))
            if answer:
                await note_thumb(connection, voter_id, answer_id, None)
                if had_thumb:
                    await self._tell_webhooks(connection, voter_id, answer, None)

    async def _tell_webhooks(
        self, connection: AsyncConnection, voter_id: str, answer: Message, thumb: Thumb | None
    ) -> None:
        if answer.conversation.type == PRIVATE:
            event = AnswerRated(answer.sender, voter_id, answer.id, thumb)
            await self._messaging.outbox.record(connection, event)


async def _count_thumbs_down(
    voter_id: str, bot_id: str, connection: AsyncConnection, since: int
) -> int:
    own = select(func.count()).select_from(votes).filter_by(voter=voter_id, bot_id=bot_id)
    recent = own.where(votes.c.kind == Kind.DOWN.value, votes.c.cast_at > since)
    return await connection.scalar(recent) or 0


def _lesson(trace: Trace, own: dict[int, Message]) -> Lesson | None:
    """Other members' earlier questions are left out. After a recall, the sense may be lost."""
    asked = [fragments for fragments in trace.asked if fragments[-1] in own]
    if asked[-1:] != trace.asked[-1:] or any(m.content.type == RECALLED for m in own.values()):
        return None
    searched = [as_one_question(own[each].content for each in fragments) for fragments in asked]
    if trace.mentions:
        searched = [without_mention(text, trace.mentions) for text in searched]
    return lesson_of(searched, trace.shown, trace.path)
