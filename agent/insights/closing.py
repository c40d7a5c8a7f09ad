"""The three ways off the unanswered list: a new entry, an entry that exists, or dismissal."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, func, select

from agent.insights.unanswered import Unanswered
from agent.insights.wordings import miss_digest
from agent.knowledge.edits import add_entry
from agent.knowledge.examples import Example, line_digest, teach
from agent.knowledge.keys import new_id
from agent.knowledge.store import KnowledgeStore
from protocol.errors import Refused, Status
from storage.bulk import Bulk
from storage.paging import pages, rows_among
from storage.report_tables import miss_lessons, misses


class Chosen(NamedTuple):
    """A group as an admin saw it."""

    bot_id: str
    wordings: Sequence[int]
    revision: int
    """Misses that were listed later stay."""
    kept: Sequence[int] = ()
    """The wordings that the bot is to learn."""


class _Words(NamedTuple):
    turn_id: int
    customer: str
    text: str


class Closing:
    def __init__(self, store: KnowledgeStore, unanswered: Unanswered) -> None:
        self._store = store
        self._database = store.database
        self._unanswered = unanswered

    async def answer(self, chosen: Chosen, question: str, answer: str) -> tuple[str, int]:
        """Returns the new entry's id, and how many misses it closed."""
        if (asked := line_digest(question)) in chosen.wordings:
            chosen = chosen._replace(kept=[*chosen.kept, asked])  # It too is a customer's.
        ids, words = await self._open(chosen), await self._words(chosen)
        entry_id = f"faq-{new_id():x}"
        await self._note(chosen, entry_id, words, as_similar=True)
        similar = [each.text for each in words if line_digest(each.text) != line_digest(question)]
        await add_entry(self._store, chosen.bot_id, question, answer, similar, entry_id)
        return entry_id, await self._close(ids)

    async def link(self, chosen: Chosen, document_id: str) -> int:
        """As learned matches. Similar questions would be an edit, which overrides its file."""
        if not chosen.kept:
            raise Refused(Status.INVALID_PARAMETER, "Keep a wording, or nothing would be learned.")
        ids, words = await self._open(chosen), await self._words(chosen)
        by_customer = defaultdict(list)
        for each in words:
            by_customer[each.customer].append(Example(each.text, [document_id]))
        await self._note(chosen, document_id, words, as_similar=False)
        for customer, own in by_customer.items():
            await teach(self._store, chosen.bot_id, own, customer)
        return await self._close(ids)

    async def dismiss(self, chosen: Chosen) -> int:
        return await self._close(await self._open(chosen))

    async def settle(self, bot_id: str, questions: Sequence[str]) -> None:
        """These have been given an entry elsewhere."""
        digests = await asyncio.to_thread(lambda: [miss_digest(each) for each in questions])
        own = select(misses.c.id).filter_by(bot_id=bot_id)
        rows = await rows_among(self._database, own, misses.c.wording, digests)
        await self._close([miss_id for (miss_id,) in rows])

    async def _open(self, chosen: Chosen) -> list[int]:
        seen = select(misses.c.id).where(
            misses.c.bot_id == chosen.bot_id, misses.c.noted_at <= chosen.revision
        )
        if not (rows := await rows_among(self._database, seen, misses.c.wording, chosen.wordings)):
            raise Refused(Status.ALREADY_REQUESTED, "These questions have already left the list.")
        return [miss_id for (miss_id,) in rows]

    async def _words(self, chosen: Chosen) -> list[_Words]:
        """Each as the list showed it, which is how it was first asked."""
        if not set(chosen.kept) <= set(chosen.wordings):
            raise Refused(Status.INVALID_PARAMETER, "Keep only wordings of this group.")
        firsts = await self._database.rows(
            select(func.min(misses.c.id))
            .where(misses.c.bot_id == chosen.bot_id, misses.c.wording.in_(chosen.kept))
            .group_by(misses.c.wording)
        )
        texts = await self._unanswered.texts([miss_id for (miss_id,) in firsts])
        owners = select(misses.c.id, misses.c.customer).where(misses.c.id.in_(texts))
        rows = await self._database.rows(owners.order_by(misses.c.id))
        return [_Words(key, customer, texts[key]) for key, customer in rows]

    async def _note(
        self, chosen: Chosen, document_id: str, words: Sequence[_Words], *, as_similar: bool
    ) -> None:
        """Before the entry has them, so that a crash cannot leave words that nothing can erase."""
        rows = [
            (new_id(), key, chosen.bot_id, customer, document_id, line_digest(text), as_similar, 0)
            for key, customer, text in words
        ]
        async with self._database.transaction() as connection:
            await Bulk(connection).insert(miss_lessons, rows)

    async def _close(self, ids: Sequence[int]) -> int:
        for page in pages(ids):
            async with self._database.brief_transaction() as connection:
                await connection.execute(delete(misses).where(misses.c.id.in_(page)))
        return len(ids)
