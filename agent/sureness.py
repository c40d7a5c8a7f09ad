"""How far a search result may be trusted without a model's check."""

from agent.knowledge.search import Hit

SURE = 0.8
"""An FAQ entry this likely is given word for word."""
SURE_SHARE = 0.97
"""It must also be this far ahead, since its rivals are not shown."""
CONFIDENT = 0.85
"""Passages this likely need no grading."""
QUOTABLE = 0.7
"""With no model, a passage this likely is quoted: its source is shown, for the reader to judge."""
PLAUSIBLE = 0.2
"""A result this likely is worth offering as a choice."""


def is_sure_faq(hit: Hit) -> bool:
    return bool(hit.chunk.phrasings) and hit.score >= SURE and hit.share >= SURE_SHARE


def is_confident(hit: Hit) -> bool:
    return hit.score >= CONFIDENT


def may_be_quoted(hit: Hit) -> bool:
    return is_sure_faq(hit) if hit.chunk.phrasings else hit.score >= QUOTABLE
