"""Finds a chunk's similar chunks by the rare terms that they share. It needs no encoder."""

from agent.knowledge.chunks import Chunk
from agent.knowledge.graph.wanted import Wanted
from agent.knowledge.keys import node_key
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.terms import terms

MAX_ALIKE = 3
_OPENING_LENGTH = 300
_TERMS = 12
_MIN_SHARED = 0.3
# A term in more views is passed over, so that the work for a chunk stops growing with their number.
_MAX_VIEWS = 2000


def alike(index: Snapshot, chunk_id: int, chunk: Chunk) -> list[int]:
    """Their keys, likest first. Blocks."""
    opening = f"{chunk.title}\n{chunk.phrasings[:_OPENING_LENGTH]}\n{chunk.text}"
    rarities = {term: index.rarity(term) for term in terms(opening[:_OPENING_LENGTH])}
    commonest, rarest = index.rarity_in(_MAX_VIEWS), index.rarity_in(2)
    shared = [term for term, rarity in rarities.items() if commonest <= rarity <= rarest]
    telling = sorted(shared, key=rarities.__getitem__, reverse=True)[:_TERMS]
    wanted = Wanted({term: rarities[term] for term in telling})
    own, found = node_key(chunk), []
    for entry in index.best(dict.fromkeys(telling, 1), MAX_ALIKE + 2) if telling else ():
        held = wanted.held_by(entry)
        if abs(entry.id) != chunk_id and len(held) > 1 and wanted.share(held) >= _MIN_SHARED:
            found.append(node_key(entry.chunk()))
    return [key for key in dict.fromkeys(found) if key != own][:MAX_ALIKE]
