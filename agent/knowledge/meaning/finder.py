"""Answers the worker's searches. Those that arrive together share one pass of the encoder."""

from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from agent.knowledge.keys import digest
from agent.knowledge.meaning.encoder import Encoder
from agent.knowledge.meaning.vector_follower import VectorFollower
from agent.knowledge.meaning.vectors import pack
from agent.knowledge.meaning.wire import Request, Vectors

_NEAREST = 8
_NEAREST_WITH_CONTEXT = 4
_CACHED_QUESTIONS = 5000


class Finder:
    """It blocks, and one thread uses it."""

    def __init__(self) -> None:
        # A question comes back as the context of the next. It is kept by its digest alone.
        self._encoded: LRUCache[int, NDArray[np.float32]] = LRUCache(_CACHED_QUESTIONS)

    def find(self, follower: VectorFollower, requests: Sequence[Request]) -> list[Vectors | None]:
        index, card = follower.index, follower.encoder.card
        complete = [r for r in requests if all(view in index.lines for view in r.views)]
        if not complete or not index.lines:
            return [None] * len(requests)
        vectors = self._encode(follower.encoder, [text for r in complete for text in r.texts])
        asked = [_with_context([vectors[text] for text in r.texts], r.weights) for r in complete]
        nearest = iter(index.nearest(np.concatenate([rows.cumsum(axis=0) for rows in asked])))
        found = {}
        for request, rows in zip(complete, asked, strict=True):
            views = request.views + next(nearest)[:_NEAREST]
            if request.weights:
                views += next(nearest)[:_NEAREST_WITH_CONTEXT]
            lines = index.vectors(views)
            if all(view in lines for view in request.views):
                packed = b"".join(map(pack, rows))
                found[id(request)] = Vectors(card.dimensions, card.unrelated, packed, lines)
        return [found.get(id(request)) for request in requests]

    def _encode(self, encoder: Encoder, texts: list[str]) -> dict[str, NDArray[np.float32]]:
        keys = {text: digest((encoder.digest, text)) for text in texts}
        known = {t: v for t in texts if (v := self._encoded.get(keys[t])) is not None}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            vectors = encoder.encode([encoder.card.query_prefix + text for text in new])
            for text, vector in zip(new, vectors, strict=True):
                known[text] = self._encoded[keys[text]] = vector
        return known


def _with_context(
    vectors: list[NDArray[np.float32]], weights: Sequence[float]
) -> NDArray[np.float32]:
    if not weights:
        return np.stack(vectors)
    context = np.array(weights, np.float32) @ np.stack(vectors[1:])
    return np.stack([vectors[0], context / np.linalg.norm(context)])
