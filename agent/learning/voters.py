"""Which votes count: each source has a bounded share, and one in ten is held back for the gate."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from agent.knowledge.keys import digest
from agent.learning.votes import Kind, Lesson, Vote, VoteLog

MAX_NODES = 10_000
_WINDOW = 15_000
_MAX_TAUGHT_A_SOURCE = 100
_HELD_BACK_ONE_IN = 10
_MAX_HELD_BACK, _MAX_HELD_BACK_A_SOURCE = 400, 10
_STRENGTH = {Kind.UP: 1.0, Kind.DOWN: -1.0, Kind.HAND_OFF: -1.0, Kind.PICK: 1.5}


class Ballot(NamedTuple):
    vote: int
    source: int
    """A user, or all guests at one address, since a new guest costs nothing."""
    strength: float
    """In thumbs up."""
    lesson: Lesson


class Ballots(NamedTuple):
    taught: list[Ballot]
    held_back: list[Ballot]
    """Both oldest first. No source is in both."""
    last_vote: int
    """The log's head."""


async def read_ballots(log: VoteLog, bot_id: str) -> Ballots:
    head = (await log.heads()).get(bot_id, 0)
    votes = await log.newest(bot_id, _WINDOW)
    return sort_out([vote for vote in votes if vote.id <= head], head)


def sort_out(votes: Sequence[Vote], last_vote: int) -> Ballots:
    # A guest who moves to another address is still the same source.
    sources = {vote.voter.id: _source(vote) for vote in reversed(votes)}
    counts: Counter[int] = Counter()
    taught: list[Ballot] = []
    held_back: list[Ballot] = []
    for vote in reversed(votes):
        assert vote.lesson
        source = sources[vote.voter.id]
        counts[source] += 1
        is_held_back = source % _HELD_BACK_ONE_IN == 0
        if counts[source] <= (_MAX_HELD_BACK_A_SOURCE if is_held_back else _MAX_TAUGHT_A_SOURCE):
            ballot = Ballot(vote.id, source, _STRENGTH[vote.kind], vote.lesson)
            (held_back if is_held_back else taught).append(ballot)
    return Ballots(taught[:MAX_NODES][::-1], held_back[:_MAX_HELD_BACK][::-1], last_vote)


def _source(vote: Vote) -> int:
    voter = vote.voter
    return digest((vote.bot_id, voter.is_guest, voter.address if voter.is_guest else voter.id))
