"""Vectors of missed questions, from the bot's encoder when it has time to spare."""

from base64 import b64decode, b64encode
from time import monotonic

from sqlalchemy import bindparam, update

from agent.insights.grouping import Meaning
from agent.knowledge.keys import digest
from agent.knowledge.meaning.vectors import unpack
from agent.knowledge.searchable import Searchable, SearchStatus
from storage.database import Database
from storage.report_tables import misses

_STORE = update(misses).filter_by(id=bindparam("miss")).values(vector=bindparam("stored"))


def mark_of(status: SearchStatus) -> str:
    """Starts each vector that this bot's encoder made. Empty if it makes none now."""
    return f"{digest(status.encoder):x} " if status.method == "hybrid" else ""


def meaning_in(stored: str, mark: str) -> Meaning | None:
    if not (mark and stored.startswith(mark)):
        return None
    _, unrelated, text = stored.split(" ")
    return Meaning(unpack(packed := b64decode(text), len(packed))[0], float(unrelated))


async def encode(
    database: Database, library: Searchable, mark: str, questions: dict[int, str], seconds: float
) -> dict[int, str]:
    """Stores and returns those that there was time for, by their misses' ids."""
    deadline, made = monotonic() + seconds, {}
    for miss_id, question in questions.items():
        if monotonic() > deadline or library.is_pressed:
            break
        if (encoded := await library.meaning_of(question)) is None:
            break
        vector = b64encode(encoded.vector).decode()
        made[miss_id] = f"{mark}{encoded.unrelated:.3f} {vector}"
    if made:
        async with database.transaction() as connection:
            await connection.execute(_STORE, [{"miss": k, "stored": v} for k, v in made.items()])
    return made
