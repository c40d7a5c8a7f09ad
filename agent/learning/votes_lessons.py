"""What a vote is made from, whichever way it comes in: who cast it, and what it teaches."""

import hmac
from collections.abc import Sequence

from agent.answers import Asker, Basis
from agent.chat_text import as_context
from agent.knowledge.keys import node_key
from agent.knowledge.query import clipped
from agent.learning.votes import Lesson, Shown, Voter
from agent.run import Run
from agent.small_talk import without_opener

_MAX_TITLE_LENGTH = 200


def derived_key(secret: str, purpose: str) -> bytes:
    return hmac.digest(secret.encode(), f"votes {purpose}".encode(), "sha256")


def voter_of(asker: Asker, secret: str) -> Voter:
    if not (asker.is_guest and asker.address):
        return Voter(asker.id, asker.is_guest)
    return Voter(asker.id, True, derived_key(secret, f"from {asker.address}").hex()[:32])


def basis_of(run: Run) -> Basis | None:
    earlier = tuple(past.question for past in run.history)
    shown = tuple(
        Shown(chunk.document_id, chunk.title[:_MAX_TITLE_LENGTH], node_key(chunk), round(score, 4))
        for chunk, score, *_ in run.shown
    )
    searched = earlier if run.is_pick else (*earlier, run.question)
    return Basis(searched, shown, run.is_pick) if shown else None


def lesson_of(searched: Sequence[str], shown: tuple[Shown, ...], path: str) -> Lesson | None:
    """`searched` is as in a Basis."""
    if not (searched and shown):
        return None
    *earlier, question = searched
    asked = without_opener(question) or question
    return Lesson(clipped(asked), tuple(map(clipped, as_context(earlier))), shown, path)
