"""All that the scorer is told of each candidate, as one row of numbers."""

from collections.abc import Sequence

import numpy as np

from agent.knowledge.entries import Entry
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.meaning.vectors import Meanings
from agent.knowledge.query import Context, Query
from agent.knowledge.ranking.classifier import classify
from agent.knowledge.ranking.pool import Floats, Pool
from agent.knowledge.ranking.word_evidence import word_evidence


def gather(
    index: Snapshot,
    entries: Sequence[Entry],
    query: Query,
    context: Context,
    meanings: Meanings | None = None,
) -> Floats:
    """With `meanings`, which must cover every entry, the rows are longer."""
    pool = Pool(entries)
    by_words, of_question = word_evidence(index, pool, query, context)
    if meanings is None:
        own = np.hstack([by_words, classify(pool, query, None)])
    else:
        title = np.zeros_like(meanings.asked[:1])
        lines = np.concatenate([part for e in entries for part in (title, meanings.lines[e.id])])
        by_meaning = _meaning_evidence(pool, lines, meanings)
        vectors = np.concatenate([meanings.asked[:1], lines])
        own = np.hstack([by_words, classify(pool, query, vectors, meanings.unrelated), by_meaning])
    # Each figure again, as its lead over the best of the other candidates.
    ranked = np.sort(np.vstack([own, np.zeros_like(own[:1])]), axis=0)
    lead = own - np.where(own == ranked[-1], ranked[-2], ranked[-1])
    kinds = [(entry.id < 0, entry.id > 0 and entry.is_faq, *of_question) for entry in entries]
    return np.hstack([own, lead, np.array(kinds, np.float32)])


def _meaning_evidence(pool: Pool, lines: Floats, meanings: Meanings) -> Floats:
    asked = meanings.asked
    if len(asked) == 1:
        probes = np.stack([asked[0], np.zeros_like(asked[0]), asked[0]])
    else:
        both = asked.sum(axis=0)
        probes = np.vstack([asked, both / np.linalg.norm(both)])
    centres = pool.total(lines)
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    cosines = np.hstack([pool.best(lines @ probes.T), centres @ probes.T])
    scaled: Floats = ((cosines - meanings.unrelated) / (1 - meanings.unrelated)).clip(0)
    return scaled
