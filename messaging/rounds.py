"""What a bot remembers of a chat: its last questions and answers."""

from collections.abc import Iterable
from unicodedata import east_asian_width

from sqlalchemy import Select, bindparam, select, union_all

from messaging.archive import Archive
from messaging.records import content_of
from messaging.turns import Round, Turn, TurnState
from protocol.model import RECALLED, Content
from storage.database import Database
from storage.tables import messages, turns


def _latest(state: TurnState) -> Select[int, int]:
    """One state at a time, so that the index gives the order however long the chat is."""
    return select(
        select(turns.c.id, turns.c.answer_id)
        .where(turns.c.state == state.value, turns.c.conversation == bindparam("chat"))
        .where(turns.c.id > bindparam("since"), turns.c.id < bindparam("before"))
        .order_by(turns.c.id.desc())
        .limit(bindparam("count"))
        .subquery()
    )


_turn = union_all(_latest(TurnState.ANSWERED), _latest(TurnState.STOPPED)).subquery()
_question, _answer = messages.alias(), messages.alias()
_ROUNDS = (
    select(_turn.c.id, _question.c.body, _answer.c.body)
    .join_from(_turn, _question, _question.c.id == _turn.c.id)
    .join(_answer, _answer.c.id == _turn.c.answer_id)
    .where(_question.c.in_history)  # Not what was said to some members only.
)


def as_one_question(fragments: Iterable[Content]) -> str:
    """As it would be typed on one line: Chinese has no spaces, and search pairs its characters."""
    joined = ""
    for text in (content.text for content in fragments if content.type != RECALLED):
        needs_space = joined and not (_is_wide(joined[-1]) and _is_wide(text[:1] or " "))
        joined += f" {text}" if needs_space else text
    return joined


def _is_wide(character: str) -> bool:
    return east_asian_width(character) in ("W", "F")


class Rounds:
    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive

    async def before(self, turn: Turn, count: int, since: int = 0) -> dict[tuple[int, ...], Round]:
        """By the ids of their questions' messages, which lie above `since`.

        Oldest first, and with nothing that was recalled.
        """
        bounds = {"since": since, "before": turn.question.id, "count": count}
        async with self._database.engine.connect() as connection:
            rows = (await connection.execute(_ROUNDS, {"chat": turn.conversation, **bounds})).all()
        rounds = {}
        for turn_id, question_body, answer_body in sorted(rows)[-count:]:
            question, answer = content_of(question_body), content_of(answer_body)
            if RECALLED not in (question.type, answer.type):
                found = await self._archive.by_id(answer.notes.fragments if answer.notes else ())
                said = [*(found[each].content for each in sorted(found)), question]
                rounds[*sorted(found), turn_id] = Round(as_one_question(said), answer.text)
        return rounds
