"""The feedback log: what customers thought of answers.

Each bot has numbered slots. A change fills or empties one, and gives it the bot's next id under a
lock, so whoever reads the ids above the last that they saw misses nothing, removals included.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum
from itertools import groupby
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder, encode
from sqlalchemy import ColumnElement, Row, Select, bindparam, insert, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from protocol.model import Thumb
from storage.bulk import Bulk
from storage.database import Database
from storage.vote_tables import vote_heads, votes

# Past one of these, a new vote takes the place of the oldest.
MAX_PER_VOTER = 500
MAX_PER_ADDRESS = 2000
MAX_PER_BOT = 100_000
_PAGE = 500


class Kind(StrEnum):
    UP = "up"
    DOWN = "down"
    HAND_OFF = "hand_off"
    PICK = "pick"
    """The answer was chosen from a "did you mean" list."""


THUMBS = (Kind.UP, Kind.DOWN)


class Voter(Struct, frozen=True, gc=False):
    id: str
    is_guest: bool = False
    address: str = ""
    """A keyed digest of a guest's address, since one person can be many guests."""


class Shown(Struct, frozen=True, gc=False):
    """An entry or passage that an answer stood on. The field names are also the stored format."""

    document_id: str
    title: str
    node: int
    score: float = 0


class Lesson(Struct, frozen=True, gc=False):
    """What a vote is about. The field names are also the stored format."""

    question: str
    """As it was searched. For a picked answer, the question that the choices were offered to."""
    earlier: tuple[str, ...]
    """Oldest first."""
    shown: tuple[Shown, ...]
    """Best first. On the path `choices`, all that were offered."""
    path: str


class Vote(Struct, frozen=True, gc=False):
    bot_id: str
    voter: Voter
    answer: str
    """A message's id, or a random name for an answer given over HTTP."""
    kind: Kind
    lesson: Lesson | None
    """None if it is only a rating. The readers leave those out."""
    at: int
    id: int = 0
    """Given by the log. It rises within a bot, and a changed vote gets a new one."""
    quoted: tuple[int, ...] = ()
    """The messages whose text the lesson holds. Only written."""


_decode_lesson = Decoder(Lesson).decode
_NO_LESSON = {"quoted": "", "lesson": ""}
_FREE = _NO_LESSON | {
    "voter": "", "is_guest": False, "address": "", "answer": "", "kind": "", "cast_at": 0
}  # fmt: skip


class VoteLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def heads(self) -> dict[str, int]:
        """Each rises whenever its bot's votes change. A bot with no votes yet is left out."""
        return {row.bot_id: row.head for row in await self._database.rows(select(vote_heads))}

    async def newest(self, bot_id: str, count: int) -> list[Vote]:
        """Oldest first. Read in pages, so one that changes meanwhile may be left out."""
        teaching = select(votes).where(votes.c.bot_id == bot_id, votes.c.lesson != "")
        page = teaching = teaching.order_by(votes.c.id.desc())
        found: list[Vote] = []
        while rows := await self._database.rows(page.limit(min(_PAGE, count - len(found)))):
            found += map(_vote, rows)
            page = teaching.where(votes.c.id < rows[-1].id)
        return found[::-1]

    async def thumbs_of(self, voter_id: str, count: int, only_bot: str = "") -> dict[str, Thumb]:
        """The newest, by answer."""
        rows = await self._database.rows(
            select(votes.c.answer, votes.c.kind)
            .where(votes.c.voter == voter_id, votes.c.kind.in_(THUMBS))
            .where(votes.c.bot_id == only_bot if only_bot else true())
            .order_by(votes.c.cast_at.desc())
            .limit(count)
        )
        return {row.answer: row.kind for row in rows}

    async def add(self, added: Iterable[Vote]) -> None:
        for bot_id, run in groupby(added, lambda vote: vote.bot_id):
            async with self._database.transaction() as connection:
                await write_votes(connection, bot_id, run)

    async def withdraw(self, voter_id: str, answer: str) -> None:
        async with self._database.transaction() as connection:
            await withdraw_thumb(connection, voter_id, answer)

    async def erase_voter(self, voter_id: str) -> None:
        """On every bot. A vote holds nobody's words but its voter's, so none of theirs stay."""
        async with self._database.transaction() as connection:
            await _rewrite(connection, votes.c.voter == voter_id, _FREE)

    async def erase_before(self, ms: int) -> None:
        is_old = (votes.c.voter != "") & (votes.c.cast_at < ms)
        for bot_id in await self.heads():
            own = is_old & (votes.c.bot_id == bot_id)
            page = slots = select(votes.c.slot).where(own).order_by(votes.c.slot).limit(50)
            while rows := await self._database.rows(page):
                page = slots.where(votes.c.slot > rows[-1].slot)
                async with self._database.transaction() as connection:
                    await _rewrite(connection, own & votes.c.slot.in_(r.slot for r in rows), _FREE)


async def write_votes(connection: AsyncConnection, bot_id: str, added: Iterable[Vote]) -> None:
    """Each replaces its voter's vote on that answer, but only a thumb replaces a thumb.

    No read without a lock may come first in the transaction: MySQL would keep its snapshot.
    """
    head, slots = await _lock(connection, bot_id)
    for vote in added:
        row = _row(vote)
        kind, *places, oldest = (await connection.execute(_PLACES, row)).one()
        if kind in THUMBS and vote.kind not in THUMBS:
            continue
        row["id"] = head = head + 1
        slot = next((place for place in places if place is not None), None)
        if slot is None and slots < MAX_PER_BOT:
            await connection.execute(insert(votes), row | {"slot": slots})
            slots += 1
        else:
            place = {"bot": bot_id, "place": oldest if slot is None else slot}
            await connection.execute(_OVERWRITE, row | place)
    await _set_head(connection, bot_id, head, slots)


async def withdraw_thumb(connection: AsyncConnection, voter_id: str, answer: str) -> bool:
    """Only a thumb can be taken back. Returns whether there was one."""
    return await _rewrite(connection, _is_on(voter_id, answer) & votes.c.kind.in_(THUMBS), _FREE)


async def erase_message(
    connection: AsyncConnection, voter_id: str, message_id: int, answer: str
) -> bool:
    """Erases the vote on its answer, and returns whether there was one.

    A later vote that has the message as an earlier question stays, as a mere rating.
    """
    had_vote = await _rewrite(connection, _is_on(voter_id, answer), _FREE)
    quotes_it = (votes.c.voter == voter_id) & votes.c.quoted.contains(f" {message_id} ")
    await _rewrite(connection, quotes_it, _NO_LESSON)
    return had_vote


def _is_on(voter_id: object, answer: object) -> ColumnElement[bool]:
    return (votes.c.voter == voter_id) & (votes.c.answer == answer)


def _places() -> Select[*tuple[Any, ...]]:
    """The kind of the vote being replaced, then the slots that a vote could take, best first."""
    of_bot = select(votes.c.slot).where(votes.c.bot_id == bindparam("bot_id")).limit(1)
    newest_first = of_bot.order_by(votes.c.id.desc())
    same = of_bot.where(_is_on(bindparam("voter"), bindparam("answer")))
    of_address = newest_first.where(votes.c.address == bindparam("address"))
    queries = (
        same.with_only_columns(votes.c.kind),
        same,
        newest_first.where(votes.c.voter == bindparam("voter")).offset(MAX_PER_VOTER - 1),
        of_address.where(bindparam("address") != "").offset(MAX_PER_ADDRESS - 1),
        of_bot.where(votes.c.voter == ""),
        of_bot.order_by(votes.c.id),
    )
    return select(*(query.scalar_subquery() for query in queries))


_PLACES = _places()
_OVERWRITE = update(votes).filter_by(bot_id=bindparam("bot"), slot=bindparam("place"))


async def _rewrite(
    connection: AsyncConnection, condition: ColumnElement[bool], values: Mapping[str, object]
) -> bool:
    by_bot: dict[str, list[int]] = defaultdict(list)
    for row in await connection.execute(select(votes.c.bot_id, votes.c.slot).where(condition)):
        by_bot[row.bot_id].append(row.slot)
    for bot_id in sorted(by_bot):
        head, slots = await _lock(connection, bot_id)
        for slot in by_bot[bot_id]:
            head += 1
            # The slot may have gone to another vote before the lock was won.
            await connection.execute(
                _OVERWRITE.where(condition), {**values, "id": head, "bot": bot_id, "place": slot}
            )
        await _set_head(connection, bot_id, head, slots)
    return bool(by_bot)


async def _lock(connection: AsyncConnection, bot_id: str) -> tuple[int, int]:
    await Bulk(connection).merge(vote_heads, [(bot_id, 0, 0)])
    locked = select(vote_heads).filter_by(bot_id=bot_id).with_for_update()
    row = (await connection.execute(locked)).one()
    return row.head, row.slots


async def _set_head(connection: AsyncConnection, bot_id: str, head: int, slots: int) -> None:
    await Bulk(connection).merge(vote_heads, [(bot_id, head, slots)])


def _row(vote: Vote) -> dict[str, object]:
    return {
        "bot_id": vote.bot_id,
        "voter": vote.voter.id,
        "is_guest": vote.voter.is_guest,
        "address": vote.voter.address,
        "answer": vote.answer,
        "kind": vote.kind.value,
        "cast_at": vote.at,
        "quoted": "".join(f" {message_id} " for message_id in vote.quoted),
        "lesson": encode(vote.lesson).decode() if vote.lesson else "",
    }


def _vote(row: Row[*tuple[Any, ...]]) -> Vote:
    voter, lesson = Voter(row.voter, row.is_guest, row.address), _decode_lesson(row.lesson)
    return Vote(row.bot_id, voter, row.answer, Kind(row.kind), lesson, row.cast_at, row.id)
