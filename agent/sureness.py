"""How far a search result may be trusted without a model's check."""

from agent.knowledge.search import Hit

SURE = 0.85
"""An FAQ entry this likely is given word for word."""
SURE_SHARE = 0.97
"""It must also be this far ahead, since its rivals are not shown."""
CONFIDENT = 0.7
"""A result this likely needs no grading."""
CLEAR_SHARE = 0.9
"""A question that falls between two FAQ entries is often answered by neither."""
QUOTABLE_SHARE = 0.8
"""With no model, a confident passage this far ahead is quoted, with its source."""
PLAUSIBLE = 0.2
"""A result this likely is worth offering as a choice."""


def is_sure_faq(hit: Hit) -> bool:
    return bool(hit.chunk.phrasings) and hit.score >= SURE and hit.share >= SURE_SHARE


def is_confident(hit: Hit) -> bool:
    return hit.score >= CONFIDENT and (hit.share >= CLEAR_SHARE or not hit.chunk.phrasings)


def may_be_quoted(hit: Hit) -> bool:
    if hit.chunk.phrasings:
        return is_sure_faq(hit)
    return is_confident(hit) and hit.share >= QUOTABLE_SHARE
