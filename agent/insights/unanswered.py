"""The unanswered list. Repeats are counted in SQL, and their wordings grouped when it is read."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, get_args

from cachetools import LRUCache
from msgspec import Struct
from sqlalchemy import case, func, select

from agent.insights import meanings
from agent.insights.exchanges import read_exchanges, read_turns
from agent.insights.grouping import group
from agent.insights.tally import MissReason
from agent.insights.wordings import as_listed
from agent.knowledge.searchable import Searchable
from messaging.clock import time_of
from storage.database import Database
from storage.paging import pages, rows_among
from storage.report_tables import misses, report_marks

MOST_ASKED = 1000
NEWEST = 1000
MAX_EXAMPLES = 20
_ENCODE_SECONDS = 0.5
_CACHED_LISTS = 16
_MAX_WAITING_SHARE = 0.05
_REASONS: tuple[MissReason, ...] = get_args(MissReason)


class Repeats(NamedTuple):
    """The open misses that share a wording."""

    digest: int
    times: int
    first: int
    last: int
    reasons: dict[MissReason, int]


class MissWording(Struct, rename="camel"):
    id: str
    text: str
    count: int
    turn: str
    """The latest that asked it."""


class MissGroup(Struct, rename="camel"):
    count: int
    last_asked_at: int
    reasons: dict[MissReason, int]
    examples: list[MissWording]
    """The most asked first."""
    wordings: list[str]
    """The ids of all its wordings, by which it is answered or dismissed."""


class Listed(NamedTuple):
    groups: list[list[Repeats]]
    left_out: int
    revision: int


class _Grouping(NamedTuple):
    """Digests only: text is read anew for each page."""

    groups: list[list[int]]
    seen: frozenset[int]
    floor: int
    """Wordings last asked before this were left out, unless they were among the most asked."""

    def serves(self, wordings: dict[int, Repeats]) -> bool:
        """Closing a group lets older wordings in. They wait until they are worth grouping for."""
        unseen = [each for each in wordings.values() if each.digest not in self.seen]
        is_few = len(unseen) <= _MAX_WAITING_SHARE * len(wordings)
        return is_few and all(each.last < self.floor for each in unseen)


class Unanswered:
    def __init__(self, database: Database) -> None:
        self.unencoded: set[str] = set()
        """Bots whose list was read before all of it had vectors."""
        self._database = database
        self._turn = asyncio.Lock()
        self._groupings: LRUCache[tuple[str, str], _Grouping] = LRUCache(_CACHED_LISTS)

    async def read(
        self, bot_id: str, library: Searchable, seconds: float = _ENCODE_SECONDS
    ) -> Listed:
        """The most asked first. `seconds` is how long the encoder may be waited for."""
        async with self._turn:
            revision = await self._database.value(select(report_marks.c.revision))
            wordings, total = await self._wordings(bot_id)
            mark = meanings.mark_of(await library.report())
            known = self._groupings.get((bot_id, mark))
            if not (known and known.serves(wordings)) or bot_id in self.unencoded:
                ordered = sorted(wordings.values(), key=lambda each: (-each.times, each.first))
                lasts = sorted(each.last for each in ordered)
                self._groupings[bot_id, mark] = known = _Grouping(
                    await self._group(bot_id, library, mark, ordered, seconds),
                    frozenset(wordings),
                    lasts[-NEWEST] if len(lasts) >= NEWEST else 0,
                )
        still_open = ([wordings[key] for key in own if key in wordings] for own in known.groups)
        groups = [own for own in still_open if own]
        for own in groups:
            own.sort(key=lambda each: (-each.times, each.first))
        groups.sort(key=lambda own: (-_times(own), -max(each.last for each in own)))
        return Listed(groups, total - sum(map(_times, groups)), revision)

    async def views(self, groups: Sequence[Sequence[Repeats]]) -> list[MissGroup]:
        texts = await self.texts([each.first for own in groups for each in own[:MAX_EXAMPLES]])
        views = []
        for own in groups:
            examples = [
                MissWording(name_of(each.digest), texts[each.first], each.times, str(each.last))
                for each in own[:MAX_EXAMPLES]
                if each.first in texts
            ]
            reasons = sum((Counter(each.reasons) for each in own), Counter[MissReason]())
            last, names = max(each.last for each in own), [name_of(each.digest) for each in own]
            if examples:
                views.append(MissGroup(_times(own), time_of(last), reasons, examples, names))
        return views

    async def texts(self, miss_ids: Sequence[int]) -> dict[int, str]:
        texts: dict[int, str] = {}
        for page in pages(miss_ids):
            turns = list((await read_turns(self._database, page)).values())
            said = await read_exchanges(self._database, turns)
            texts |= {key: as_listed(each.question) for key, each in said.items() if each.question}
        return texts

    async def _wordings(self, bot_id: str) -> tuple[dict[int, Repeats], int]:
        """As many as are grouped, and the number of all open misses."""
        of_bot, times, last = misses.c.bot_id == bot_id, func.count(), func.max(misses.c.id)
        by_reason = (func.count(case((misses.c.reason == each, 1))) for each in _REASONS)
        counted = select(misses.c.wording, times, func.min(misses.c.id), last, *by_reason)
        counted = counted.where(of_bot).group_by(misses.c.wording)
        rows = [*await self._database.rows(counted.order_by(last.desc()).limit(NEWEST))]
        if len(rows) == NEWEST:
            rows += await self._database.rows(
                counted.order_by(times.desc(), last.desc()).limit(MOST_ASKED)
            )
        wordings = {
            digest: Repeats(digest, n, first, latest, dict(zip(_REASONS, own, strict=True)))
            for digest, n, first, latest, *own in rows
        }
        total = await self._database.value(select(times).where(of_bot))
        return wordings, total

    async def _group(
        self,
        bot_id: str,
        library: Searchable,
        mark: str,
        ordered: Sequence[Repeats],
        seconds: float,
    ) -> list[list[int]]:
        texts = await self.texts([each.first for each in ordered])
        ordered = [each for each in ordered if each.first in texts]
        vectors = dict.fromkeys(texts, "")
        self.unencoded.discard(bot_id)
        if mark:
            stored = select(misses.c.id, misses.c.vector)
            for key, vector in await rows_among(self._database, stored, misses.c.id, [*texts]):
                vectors[key] = vector
            due = {
                e.first: texts[e.first] for e in ordered if not vectors[e.first].startswith(mark)
            }
            vectors |= (made := await meanings.encode(self._database, library, mark, due, seconds))
            if 0 < len(made) < len(due) or (due and library.is_pressed):
                self.unencoded.add(bot_id)

        def grouped() -> list[list[int]]:
            questions = [texts[each.first] for each in ordered]
            known = [meanings.meaning_in(vectors[each.first], mark) for each in ordered]
            return [[ordered[at].digest for at in own] for own in group(questions, known)]

        return await asyncio.to_thread(grouped)


def name_of(digest: int) -> str:
    return digest.to_bytes(8, signed=True).hex()


def digest_named(name: str) -> int:
    return int.from_bytes(bytes.fromhex(name), signed=True)


def _times(own: Sequence[Repeats]) -> int:
    return sum(each.times for each in own)
