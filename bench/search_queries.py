"""Questions put one at a time to the search that chat uses, each for the first time."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

import numpy as np
from rank_bm25 import BM25Okapi

from agent.knowledge.chunks import Chunk
from agent.knowledge.edits import change_item
from agent.knowledge.evaluation.labelled import Labelled
from agent.knowledge.evaluation.metrics import DEPTH, measure
from agent.knowledge.evaluation.scoring import search_all
from agent.knowledge.items import Target
from agent.knowledge.keys import digest
from agent.knowledge.keyword_index import KeywordIndex
from agent.knowledge.library import Library
from agent.knowledge.meaning.embeddings import Embeddings
from agent.knowledge.meaning.vectors import pack
from agent.knowledge.query import Query
from agent.knowledge.store import KnowledgeStore
from agent.knowledge.terms import terms
from agent.knowledge.views import views_of
from bench.measure import percentile_ms
from bench.search_import import EDITS
from storage.paging import pages

_CHAT_LIMIT = 4
_CLUSTERS = 200


def baseline_on(chunks: Sequence[Chunk]) -> BM25Okapi:
    """On whitespace, as the original has it, it would find nothing in Chinese."""
    return BM25Okapi([list(map(sys.intern, terms(c.searched_text))) for c in chunks])


async def measure_keywords(
    library: Library,
    folder: Path,
    bm25: BM25Okapi,
    questions: Sequence[Labelled],
    seconds: float,
) -> dict[str, str]:
    await library.graph.settle()
    library.graph.is_on = False
    flat, _ = await _time_searches(library, questions)
    library.graph.is_on = True
    started = process_time()
    whole, _ = await _time_searches(library, questions)
    cpu = (process_time() - started) / len(questions)
    index = KeywordIndex(folder).snapshot()
    lookup = _time_each(lambda text: index.best(Query(text).boosts, DEPTH), questions, seconds)
    baseline = _time_each(
        lambda text: np.argsort(-bm25.get_scores(terms(text)))[:DEPTH], questions, seconds
    )
    outcomes = await search_all(library, questions, lambda _: None)
    figures = measure("", questions, outcomes, is_chance=True)
    known, unknown = (
        median(o.confidence for q, o in zip(questions, outcomes, strict=True) if is_kind(q))
        for is_kind in (lambda q: q.relevant, lambda q: not q.relevant)
    )

    def beside_baseline(own: float) -> str:
        return f"{own * 1000:.2f} ({baseline / own:,.0f}×)"

    return {
        "rank-bm25 on the same terms, p50 ms": f"{baseline * 1000:,.2f}",
        "Index lookup, p50 ms": beside_baseline(lookup),
        "Keyword search and ranking, p50 ms": beside_baseline(median(flat)),
        "Whole keyword search, with the walk, p50 ms": beside_baseline(median(whole)),
        "  CPU ms a search": f"{cpu * 1000:.2f}",
        "  hit@1 / AUROC": f"{figures.hit_at_1} / {figures.auroc}",
        "  calibration error, points": f"{figures.calibration_error}",
        "  p50 confidence, answerable / not": f"{known:.2f} / {unknown:.2f}",
    }


async def store_synthetic_vectors(
    store: KnowledgeStore, bot_id: str, encoder_folder: Path, chunks: Sequence[Chunk]
) -> None:
    """Random points in clusters, stored as if the encoder had made them."""
    from agent.knowledge.meaning.encoder import Encoder

    encoder = Encoder(encoder_folder)
    stored, card = Embeddings(store.database, bot_id, encoder.digest), encoder.card
    chance = np.random.default_rng(0)
    centres = chance.standard_normal((_CLUSTERS, card.dimensions), np.float32)
    for page in pages(chunks):
        lines = [line for c in page for view in views_of(1, c) for line in view.encoded_lines]
        points = chance.choice(centres, len(lines))
        points += chance.standard_normal(points.shape, np.float32)
        keys = (digest(card.passage_prefix + line) for line in lines)
        await stored.write(dict(zip(keys, map(pack, points), strict=True)))


async def measure_hybrid(
    library: Library, store: KnowledgeStore, bot_id: str, questions: Sequence[Labelled]
) -> dict[str, str]:
    started = perf_counter()
    await library.settle()
    loading = perf_counter() - started
    skipping, encoding = await _time_searches(library, questions)
    follows = []
    for number in range(EDITS):
        started = perf_counter()
        text = f"Orders placed before noon leave the warehouse in {number + 2} hours."
        await change_item(store, bot_id, Target(f"p{number}"), None, text, None)
        await library.settle()
        follows.append(perf_counter() - started)
    if library.status.method != "hybrid" or not encoding:
        raise RuntimeError(f"the encoder is not serving: {library.status.vectors}")
    every = skipping + encoding
    spread = f"{percentile_ms(every, 0.5):.1f} / {percentile_ms(every, 0.95):.1f}"
    return {
        "Hybrid search, p50 / p95 ms *": spread,
        "  share that skipped the encoder": f"{len(skipping) / len(every):.0%}",
        "  p50 ms of the others *": f"{percentile_ms(encoding, 0.5):.1f}",
        "Filling ChromaDB from SQL, s *": f"{loading:,.1f}",
        "Edit until its vectors follow, p50 s *": f"{median(follows):.2f}",
    }


async def _time_searches(
    library: Library, questions: Sequence[Labelled]
) -> tuple[list[float], list[float]]:
    """Those that keywords decided, and those that the encoder helped."""
    times: dict[str, list[float]] = {"keywords": [], "hybrid": []}
    cached = library.counts.cached_searches
    for question in questions:
        started = perf_counter()
        found = await library.search(question.query, [], _CHAT_LIMIT)
        times[found.method].append(perf_counter() - started)
        if found.is_partial:
            raise RuntimeError(f"the encoder did not answer: {library.status.vectors}")
    if library.counts.cached_searches != cached:
        raise RuntimeError("a search was served from the cache")
    return times["keywords"], times["hybrid"]


def _time_each(
    search: Callable[[str], object], questions: Sequence[Labelled], seconds: float
) -> float:
    """The median, of as many as the time allows."""
    times: list[float] = []
    for question in questions:
        started = perf_counter()
        search(question.query)
        times.append(perf_counter() - started)
        if sum(times) > seconds:
            break
    return median(times)
