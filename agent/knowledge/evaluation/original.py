"""FshareIM's retriever, as the baseline: BM25 on whitespace, over chunks of 500 characters."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from time import perf_counter

import numpy as np
from rank_bm25 import BM25Okapi

from agent.knowledge.chunks import Chunk
from agent.knowledge.evaluation.metrics import DEPTH, Outcome

_SIZE, _OVERLAP = 500, 50


class Original:
    def __init__(self, chunks: Iterable[Chunk]) -> None:
        parts: dict[str, list[str]] = defaultdict(list)
        titles: dict[str, str] = {}
        for chunk in chunks:
            if not chunk.phrasings and titles.get(chunk.document_id) != chunk.title:
                parts[chunk.document_id].append(chunk.title)
            titles[chunk.document_id] = chunk.title
            parts[chunk.document_id] += [chunk.phrasings or chunk.text, chunk.learned]
        pieces = [
            (document, text[start : start + _SIZE].split())
            for document, text in zip(parts, map("\n".join, parts.values()), strict=True)
            for start in range(0, max(len(text) - _OVERLAP, 1), _SIZE - _OVERLAP)
        ]
        self._documents = [document for document, _ in pieces]
        self._bm25 = BM25Okapi([words for _, words in pieces])

    def search(self, query: str) -> Outcome:
        started = perf_counter()
        scores = self._bm25.get_scores(query.split())
        best = dict.fromkeys(self._documents[at] for at in np.argsort(-scores, kind="stable"))
        return Outcome(list(islice(best, DEPTH)), float(scores.max()), perf_counter() - started)
