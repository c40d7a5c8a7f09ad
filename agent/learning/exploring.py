"""ε-greedy choice: now and then a near-equal runner-up goes first, so that it gets votes too."""

from agent.knowledge.keys import digest
from agent.knowledge.search import Found
from agent.sureness import is_confident

_ONE_TURN_IN = 10
_NEAR_EQUAL = 0.5


def explores(turn: str) -> bool:
    """The same for a turn that is tried again. What has no turn never does."""
    return bool(turn) and digest(turn) % _ONE_TURN_IN == 0


def explore(found: Found, turn: str) -> Found:
    if len(found.hits) < 2 or not explores(turn):
        return found
    best, rival, *rest = found.hits
    if best.is_exact or is_confident(best):
        return found
    # Chunks under one heading have one share, and are no rivals.
    if not _NEAR_EQUAL * best.share <= rival.share < best.share:
        return found
    return found._replace(hits=[rival, best, *rest], sequel=None)
