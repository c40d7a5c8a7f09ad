"""What one node asks of another's library. Each is done alike if the library is its own."""

from typing import Literal, TypeAlias

from msgspec import Struct

from agent.knowledge.cache.searches import Asked, Stamp
from agent.knowledge.library import Library
from agent.knowledge.search import Found
from agent.knowledge.searchable import Encoded, SearchStatus


class Outcome(Struct, array_like=True):
    has_votes: bool = False
    is_pressed: bool = False
    stamp: Stamp | None = None
    is_kept: bool = False
    """The stamp still held when the work was done."""
    found: Found | None = None
    encoded: Encoded | None = None
    status: SearchStatus | None = None


class _Task(Struct, tag=True, array_like=True):
    pass


class Stamping(_Task):
    async def do(self, library: Library) -> Outcome:
        return Outcome(stamp=await library.stamp())


class Searching(_Task):
    asked: Asked
    turn: str

    async def do(self, library: Library) -> Outcome:
        stamp, found = await library.stamped_search(self.asked, self.turn)
        return Outcome(stamp=stamp, found=found)


class Encoding(_Task):
    question: str

    async def do(self, library: Library) -> Outcome:
        return Outcome(encoded=await library.meaning_of(self.question))


class Reporting(_Task):
    async def do(self, library: Library) -> Outcome:
        return Outcome(status=await library.report())


class Following(_Task):
    change: Literal["import", "edit", "weights"]

    async def do(self, library: Library) -> Outcome:
        match self.change:
            case "import":
                await library.refresh()
            case "edit":
                await library.follow_edit()
            case "weights":
                await library.follow_weights()
        return Outcome()


Task: TypeAlias = Stamping | Searching | Encoding | Reporting | Following


async def perform(task: Task, library: Library) -> Outcome:
    outcome = await task.do(library)
    outcome.has_votes, outcome.is_pressed = library.has_votes, library.is_pressed
    outcome.is_kept = outcome.stamp is not None and library.keeps(outcome.stamp)
    return outcome
