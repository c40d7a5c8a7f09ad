"""Lists a bot's sets of weights, and goes back to an earlier one."""

from msgspec import Struct
from msgspec.structs import replace

from agent.knowledge.learned.sets import KINDS, Summary, WeightSets, live, newest
from agent.learning.votes import VoteLog
from messaging.clock import now_ms
from protocol.errors import Refused, Status
from storage.database import Database


class Listing(Struct):
    live: list[int]
    """At most one version of each kind."""
    sets: list[Summary]


async def listing(database: Database, bot_id: str) -> Listing:
    history = await WeightSets(database, bot_id).history()
    return Listing([own.version for kind in KINDS if (own := live(history, kind))], history)


async def roll_back(database: Database, bot_id: str, version: int) -> None:
    """Version 0 is no weights of either kind.

    The copy that goes live counts every vote so far as seen, so later ones are not learned again.
    """
    sets = WeightSets(database, bot_id)
    history = await sets.history()
    wanted = next((each for each in history if each.version == version), None)
    if version and wanted is None:
        raise Refused(Status.NOT_FOUND, f"{bot_id} has no set of weights {version}.")
    if wanted and wanted.refusal:
        raise Refused(Status.INVALID_PARAMETER, f"Set {version} never went live: {wanted.refusal}.")
    last_vote = (await VoteLog(database).heads()).get(bot_id, 0)
    for old in [wanted] if wanted else [Summary(kind, 0, 0, 0, 0) for kind in KINDS]:
        after = newest(history, old.kind)
        copy = replace(old, made_at=now_ms(), last_vote=last_vote, restores=version)
        await sets.add(copy, await sets.body(wanted), after)
