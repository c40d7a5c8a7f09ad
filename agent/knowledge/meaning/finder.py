"""Answers the worker's searches. Those that arrive together share one pass of the encoder."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from agent.knowledge.meaning.encoder import Encoder
from agent.knowledge.meaning.vector_follower import VectorFollower
from agent.knowledge.meaning.vectors import pack
from agent.knowledge.meaning.wire import Request, Vectors

_NEAREST = 8
_NEAREST_WITH_CONTEXT = 4
_CACHED_QUESTIONS = 5000


class _Probe(NamedTuple):
    asked: bytes
    nearest: list[int]


class Finder:
    """It blocks, and one thread uses it."""

    def __init__(self) -> None:
        # A question comes back as the context of the next.
        self._encoded: LRUCache[tuple[str, str], NDArray[np.float32]] = LRUCache(_CACHED_QUESTIONS)
        self._prepared: tuple[Hashable, _Probe] | None = None

    def find(self, follower: VectorFollower, requests: Sequence[Request]) -> list[Vectors | None]:
        index, card = follower.index, follower.encoder.card
        complete = [r for r in requests if all(view in index.lines for view in r.views)]
        if not complete or not index.lines:
            return [None] * len(requests)
        found = {}
        for request, probe in zip(complete, self._probe(follower, complete), strict=True):
            lines = index.vectors(request.views + probe.nearest)
            if all(view in lines for view in request.views):
                found[id(request)] = Vectors(card.dimensions, card.unrelated, probe.asked, lines)
        return [found.get(id(request)) for request in requests]

    def _probe(self, follower: VectorFollower, requests: Sequence[Request]) -> list[_Probe]:
        state = requests[0].bot_id, follower.encoder.digest, follower.version, len(follower.pending)
        keys: list[Hashable] = [(state, request.weights, *request.texts) for request in requests]
        known = dict([self._prepared] if self._prepared else [])
        if new := {key: r for key, r in zip(keys, requests, strict=True) if key not in known}:
            vectors = self._encode(follower.encoder, [t for r in new.values() for t in r.texts])
            asked = [_with_context([vectors[t] for t in r.texts], r.weights) for r in new.values()]
            probes = np.concatenate([rows.cumsum(axis=0) for rows in asked])
            nearest = iter(follower.index.nearest(probes))
            for key, rows in zip(new, asked, strict=True):
                views = next(nearest)[:_NEAREST]
                if len(rows) > 1:
                    views += next(nearest)[:_NEAREST_WITH_CONTEXT]
                known[key] = _Probe(b"".join(map(pack, rows)), views)
        for key, request in zip(keys, requests, strict=True):
            if request.is_notice:
                self._prepared = key, known[key]
        return [known[key] for key in keys]

    def _encode(self, encoder: Encoder, texts: list[str]) -> dict[str, NDArray[np.float32]]:
        known = {t: v for t in texts if (v := self._encoded.get((encoder.digest, t))) is not None}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            vectors = encoder.encode([encoder.card.query_prefix + text for text in new])
            for text, vector in zip(new, vectors, strict=True):
                known[text] = self._encoded[encoder.digest, text] = vector
        return known


def _with_context(
    vectors: list[NDArray[np.float32]], weights: Sequence[float]
) -> NDArray[np.float32]:
    if not weights:
        return np.stack(vectors)
    context = np.array(weights, np.float32) @ np.stack(vectors[1:])
    return np.stack([vectors[0], context / np.linalg.norm(context)])
