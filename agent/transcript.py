"""A support conversation as staff read it: real authors, notes, and what the bot found."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from agent.learning.votes import THUMBS
from agent.trace import read_trace
from messaging.archive import within_budget
from messaging.desk.reading import Reading
from messaging.desk.row_views import AnyRow, message_view
from messaging.desk.rows import Chat
from messaging.desk.views import DeskAnswer, DeskMessage, DeskSource, DeskTranscript
from messaging.records import content_of
from storage.database import Database
from storage.tables import messages, turns
from storage.vote_tables import votes

_ID = messages.c.id


class Transcript:
    def __init__(self, database: Database, reading: Reading, chat: Chat) -> None:
        self._database = database
        self._reading = reading
        self._chat = chat
        self._in_chat = (messages.c.conversation == chat.conversation) & messages.c.in_history

    async def page(self, split: int, older: int, newer: int) -> DeskTranscript:
        """Up to so many messages below the id `split`, and so many from it on."""
        before, has_older = await self._ids(messages.c.id < split, _ID.desc(), older)
        since, has_newer = await self._ids(messages.c.id >= split, _ID.asc(), newer)
        return DeskTranscript(await self.messages([*before, *since]), has_older, has_newer)

    async def messages(self, ids: Sequence[int]) -> list[DeskMessage]:
        query = select(messages).where(_ID.in_(ids), self._in_chat).order_by(_ID)
        rows = await self._database.rows(query)
        people = await self._reading.people(row.author for row in rows)
        shown = [message_view(row, self._chat, people) for row in rows]
        answers = {
            row.id: (row, view)
            for row, view in zip(rows, shown, strict=True)
            if view.kind == "bot" and row.turn_id
        }
        if answers:
            await self._add_findings(answers)
        return shown

    async def _ids(
        self, side: ColumnElement[bool], order: ColumnElement[int], count: int
    ) -> tuple[list[int], bool]:
        query = select(_ID, messages.c.size).where(self._in_chat, side).order_by(order)
        rows = await self._database.rows(query.limit(count + 1))
        kept = within_budget(rows[:count])
        return [row.id for row in kept], len(kept) < len(rows)

    async def _add_findings(self, answers: dict[int, tuple[AnyRow, DeskMessage]]) -> None:
        cast = await self._database.rows(
            select(votes.c.answer, votes.c.kind)
            .filter_by(voter=self._chat.customer_id, bot_id=self._chat.bot_id)
            .where(votes.c.kind.in_(THUMBS))
        )
        thumbs = {row.answer: row.kind for row in cast}
        turn_ids = [row.turn_id for row, _ in answers.values()]
        for turn in await self._database.rows(select(turns).where(turns.c.id.in_(turn_ids))):
            row, view = answers[turn.answer_id]
            trace, notes = read_trace(turn.trace), content_of(row.body).notes
            view.answer = DeskAnswer(
                str(turn.id),
                turn.state,
                trace.path,
                list(notes.citations) if notes else [],
                [DeskSource(source.id, source.score) for source in trace.sources],
                thumbs.get(view.id),
            )
