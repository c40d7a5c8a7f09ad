"""Search shares its confidence among sections. Those that are one place to a reader add up."""

import re

from agent.knowledge.chunks import Chunk
from agent.knowledge.links import without_targets
from agent.knowledge.ranking.scorer import chance_with_share
from agent.knowledge.search import Found, Hit

_NUMBERING = re.compile(r"^(?:Q?\d[\d.]*(?:[、):：] ?| )|\d+\.(?!\d))")
# Editions differ in their quotes, bullets and line breaks, and print spells its links out.
_SPELT_LINK = re.compile(r"[(（]https?:[^)）]*[)）]")
_SIGN = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*|[^\W_]|[$£¥€￥%<>≤≥±×√✓✔✗✘✅❌]")
_SHARED_OPENING = 100
"""Editions are cut into chunks at different points."""


def places_in(found: Found) -> list[Hit]:
    """One hit a section. Its copies in other files are left out, and it has their shares."""
    groups: list[list[Hit]] = []
    for hit in found.hits:
        for group in groups:
            if any(_are_one(hit.chunk, other.chunk) for other in group):
                group.append(hit)
                break
        else:
            groups.append([hit])
    return [pooled(group, found) for group in groups]


def subsections_of(section: Hit, hits: list[Hit]) -> list[Hit]:
    document, path = section.chunk.document_id, f"{section.chunk.title} › "
    return [h for h in hits if h.chunk.document_id == document and h.chunk.title.startswith(path)]


def pooled(hits: list[Hit], found: Found) -> Hit:
    """The first, with the others' shares and the chance that those give it."""
    first = hits[0]
    counted = (h for at, h in enumerate(hits) if not any(_share_one(h, b) for b in hits[:at]))
    share = min(sum(hit.share for hit in counted), 1)
    if not 0 < first.share < share:
        return first
    score = chance_with_share(found.method, first.score, first.share, share)
    return first._replace(score=score, share=share)


def own_heading(chunk: Chunk) -> str:
    return _NUMBERING.sub("", chunk.title.rpartition(" › ")[2])


def _are_one(chunk: Chunk, other: Chunk) -> bool:
    if chunk.phrasings or other.phrasings:
        return False
    if (chunk.document_id, chunk.title) == (other.document_id, other.title):
        return True
    if _signs(own_heading(chunk)) != _signs(own_heading(other)):
        return False
    short, long = sorted((_signs(chunk.text), _signs(other.text)), key=len)
    return short == long or (len(short) >= _SHARED_OPENING and short == long[: len(short)])


def _share_one(hit: Hit, other: Hit) -> bool:
    """Search gives a single share to a section's chunks, and to exact copies."""
    a, b = hit.chunk, other.chunk
    return a.title == b.title and (a.document_id == b.document_id or a.text == b.text)


def _signs(text: str) -> list[str]:
    return _SIGN.findall(_SPELT_LINK.sub("", without_targets(text)).casefold())
