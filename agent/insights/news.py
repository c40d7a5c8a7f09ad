"""What has happened since the reports last counted: one batch of it, and where that leaves off."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct
from sqlalchemy import Column, ColumnElement, Row, exists, select

from agent.insights.exchanges import TURNS, StoredTurn
from agent.insights.tally import HandOff
from messaging.clock import first_id_at, now_ms, time_of
from messaging.turns import TurnState
from protocol.model import MAX_INT64
from storage.database import Database
from storage.desk_tables import hand_offs
from storage.report_tables import report_hand_offs, report_thumbs, report_turns
from storage.tables import messages, turns

BATCH = 500
# Rows can commit out of order, so this much of the past is looked through again.
_OVERLAP_MS = 30_000
# A turn that was handed off gets its trace a moment later, and no answer takes this long.
_TRACE_WITHIN_MS = 15 * 60_000

Kind: TypeAlias = Literal["hand_offs", "ratings"]
TIMES: dict[Kind, Column[Any]] = {
    "hand_offs": hand_offs.c.queued_at,
    "ratings": hand_offs.c.rated_at,
}

_counted = report_turns.c
_NEW = TURNS.outerjoin(report_turns, _counted.id == turns.c.id).where(_counted.id.is_(None))
_OPEN = TURNS.join(report_turns, _counted.id == turns.c.id).limit(BATCH)
_answer, _question = messages.alias(), messages.alias()
_THUMBS = (
    select(report_thumbs, _question.c.id.label("turn_id"))
    .outerjoin(_answer, _answer.c.id == report_thumbs.c.answer_id)
    .outerjoin(
        _question,
        (_question.c.id == _answer.c.turn_id)
        & (_question.c.id != _answer.c.id)
        & (_question.c.sender == report_thumbs.c.voter),
    )
    .limit(BATCH)
)


class Mark(Struct):
    since: int = 0

    def past(self, counted: Sequence[HandOff], settled: int) -> "Mark":
        return Mark(max(self.since, min(counted[-1].at if counted else 0, settled)))


class Marks(Struct):
    """Where to begin looking. What is counted has a row that says so, so any may be moved back.

    The field names are also the stored format.
    """

    turns: int = 0
    hand_offs: Mark | None = None
    ratings: Mark | None = None

    def since(self, kind: Kind) -> int:
        mark: Mark | None = getattr(self, kind)
        return mark.since if mark else 0


class News(NamedTuple):
    events: list[StoredTurn | HandOff]
    """In the order that they happened."""
    ended: list[int]
    """The turns among them that were counted before."""
    ratings: list[HandOff]
    thumbs: Sequence[Row[*tuple[Any, ...]]]
    """`turn_id` is None unless the voter asked that answer's question."""
    marks: Marks
    has_more: bool


def time_of_event(event: StoredTurn | HandOff) -> int:
    return event.at if isinstance(event, HandOff) else time_of(event.id)


async def read_news(database: Database, marks: Marks) -> News:
    settled = now_ms() - _OVERLAP_MS
    # First, so that the turn of each has its outcome by the time that turns are read.
    thumbs = await database.rows(_THUMBS)
    ended = await _ended(database)
    unseen = _NEW.where(turns.c.id > marks.turns).order_by(turns.c.id).limit(BATCH)
    new = list(map(StoredTurn.of, await database.rows(unseen)))
    begun_mark, rated_mark = marks.hand_offs or Mark(), marks.ratings or Mark()
    until = time_of(new[-1].id) if len(new) >= BATCH else MAX_INT64
    begun = await _after(database, "hand_offs", begun_mark, until)
    rated = await _after(database, "ratings", rated_mark)
    # Neither may run ahead of the other, or a hand-off would miss its conversation.
    cuts = [time_of_event(own[-1]) for own in (new, begun) if len(own) >= BATCH]
    if cuts:
        new = [turn for turn in new if time_of(turn.id) <= min(cuts)]
        begun = [each for each in begun if each.at <= min(cuts)]
    is_cut = bool(cuts) or len(ended) >= BATCH
    after = Marks(
        max(marks.turns, min(new[-1].id if new else 0, first_id_at(settled))),
        begun_mark.past(begun, settled),
        rated_mark.past(rated, settled),
    )
    events: list[StoredTurn | HandOff] = [*ended, *new, *begun]
    events.sort(key=time_of_event)
    has_more = is_cut or max(len(rated), len(thumbs)) >= BATCH
    return News(
        events, [turn.id for turn in ended], rated, () if is_cut else thumbs, after, has_more
    )


async def _ended(database: Database) -> list[StoredTurn]:
    """Turns that were counted before they had an outcome, or a trace, and now have it."""
    pending = TurnState.PENDING.value
    rows = await database.rows(_OPEN.where(_counted.state == pending, turns.c.state != pending))
    traced = await database.rows(
        _OPEN.where(_counted.state == "handed_off", _counted.path == "")
        .where(_counted.id > first_id_at(now_ms() - _TRACE_WITHIN_MS))
        .where(turns.c.trace.is_not(None))
    )
    return [*map(StoredTurn.of, rows), *(t for t in map(StoredTurn.of, traced) if t.trace.path)]


def is_uncounted(kind: Kind) -> ColumnElement[bool]:
    counted = report_hand_offs.c
    return ~exists().where(counted.id == hand_offs.c.id, counted.kind == kind)


async def _after(
    database: Database, kind: Kind, mark: Mark, until: int = MAX_INT64
) -> list[HandOff]:
    time = TIMES[kind]
    rows = await database.rows(
        select(hand_offs.c.id, time, *hand_offs.c["bot_id", "customer_id", "reason", "rating"])
        .where(time.between(mark.since, until), is_uncounted(kind))
        .order_by(time)
        .limit(BATCH)
    )
    return [HandOff(*row) for row in rows]
