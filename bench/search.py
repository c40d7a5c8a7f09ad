"""Ingest, edits, search and confidence on generated knowledge of each size, on SQLite."""

import random
from collections.abc import Sequence
from pathlib import Path

from rich.table import Column, Table

from agent.bots import ASSISTANT
from agent.knowledge.cache.intent import intent_of
from agent.knowledge.keyword_index import FORMAT
from agent.knowledge.meaning.encoders import fetch, locate
from agent.knowledge.meaning.link import NO_ENCODER, why_off
from bench.bot_server import processes_of, until_settled
from bench.search_corpus import Corpus
from bench.search_import import measure_import
from bench.search_queries import (
    baseline_on,
    measure_hybrid,
    measure_keywords,
    store_synthetic_vectors,
)
from feida.data_folder import DataFolder
from feida.settings import load_settings
from feida.wiring import open_core
from tests.support.server import Server

_SIZES = (5, 1_000, 10_000, 100_000)
_QUESTIONS = 500
_UNANSWERABLE_SHARE = 0.2


async def run(folder: Path, seconds: float, sizes: Sequence[int] = _SIZES) -> Table:
    corpus = Corpus()
    columns = [await _measure(folder / str(size), corpus, size, seconds) for size in sizes]
    headings = (Column(f"{size:,}", justify="right") for size in sizes)
    table = Table("Chunks", *headings, title="Search on generated Chinese and English text")
    for name in columns[0]:
        table.add_row(name, *(column[name] for column in columns))
    reason = why_off(load_settings().encoder)
    table.caption = (
        f"Hybrid search was not measured: {reason}."
        if reason
        else "* The stored vectors are synthetic. Questions and edits go through the real encoder."
    )
    return table


async def _measure(folder: Path, corpus: Corpus, size: int, seconds: float) -> dict[str, str]:
    chunks = list(map(corpus.passage, range(size)))
    chance = random.Random(size)
    drawn = (
        corpus.question(size, chance, is_answerable=chance.random() >= _UNANSWERABLE_SHARE)
        for _ in range(_QUESTIONS)
    )
    questions = list({intent_of(question.query): question for question in drawn}.values())
    server = Server(folder, {"FEIDA_RATE_LIMITS": "off", "FEIDA_ENCODER": NO_ENCODER}).start()
    try:
        figures = await measure_import(server, chunks)
        bm25 = baseline_on(chunks)  # While the server builds its graph.
        await until_settled(server)
        memory = processes_of(server)[0].memory_info()
        figures["The server's memory once its graph is built, MB"] = f"{memory.rss >> 20:,}"
        figures["  of which mapped files: libraries and the index"] = f"{memory.shared >> 20:,}"
    finally:
        server.stop()

    settings = load_settings().model_copy(update={"data": server.data, "database_url": None})
    bot_id, encoder = ASSISTANT.id, settings.encoder
    index = DataFolder(server.data).indexes / f"{bot_id}.keywords-{FORMAT}"
    async with open_core(settings, with_manual=False) as core:
        library = core.agent.libraries[bot_id]
        library.encoder = NO_ENCODER
        figures |= await measure_keywords(library, index, bm25, questions, seconds)
        if not why_off(encoder):
            await fetch(encoder, converted := locate(encoder, settings.encoder_cache))
            await store_synthetic_vectors(core.knowledge, bot_id, converted, chunks)
            library.encoder = encoder
            figures |= await measure_hybrid(library, core.knowledge, bot_id, questions)
    return figures
