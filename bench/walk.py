"""Building the knowledge graph, walking it and editing it, at each size, on SQLite."""

import asyncio
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import psutil
from msgspec.structs import replace
from rich.table import Column, Table

from agent.bots import ASSISTANT
from agent.knowledge import edits
from agent.knowledge.chunks import Chunk
from agent.knowledge.graph.beam import beam_search
from agent.knowledge.graph.sensitive import SensitiveWords
from agent.knowledge.graph.weights import EdgeWeights
from agent.knowledge.items import Target
from agent.knowledge.keys import node_key
from agent.knowledge.library import Library
from agent.knowledge.meaning.link import NO_ENCODER
from agent.knowledge.search import Found
from agent.knowledge.store import KnowledgeStore
from agent.run import PASSAGES
from bench.measure import percentile_ms
from bench.search_corpus import Corpus
from feida.settings import load_settings
from feida.wiring import open_core
from storage.paging import pages

_SIZES = (1_000, 10_000, 100_000)
_QUESTIONS = 2000
_PAGE_PASSAGES = 5
_LINKS = 2
_SOURCE_PASSAGES = 1000
_SENSITIVE_WORDS = 1000
_EDITS = 5
_BOT = ASSISTANT.id


async def run(folder: Path, seconds: float, sizes: Sequence[int] = _SIZES) -> Table:
    corpus = Corpus()
    columns = [await _measure(folder / str(size), corpus, size) for size in sizes]
    headings = (Column(f"{size:,}", justify="right") for size in sizes)
    table = Table("Nodes", *headings, title="The knowledge graph, on generated linked pages")
    for name in columns[0]:
        table.add_row(name, *(column[name] for column in columns))
    table.caption = (
        f"A page has {_PAGE_PASSAGES} passages, and each links to {_LINKS} other pages. "
        "Every edge has a random learned weight."
    )
    return table


async def _measure(folder: Path, corpus: Corpus, size: int) -> dict[str, str]:
    changes = {"data": folder, "database_url": None, "encoder": NO_ENCODER}
    chunks = [_linked(corpus, number, size) for number in range(size)]
    async with open_core(load_settings().model_copy(update=changes), with_manual=False) as core:
        for number, part in enumerate(pages(chunks, _SOURCE_PASSAGES)):
            await core.knowledge.put(_BOT, f"part{number}", part)
        library = core.agent.libraries[_BOT]
        await library.load_keywords()
        figures = await _build(library)

        restarted = core.open_library(_BOT, NO_ENCODER)
        await restarted.load_keywords()
        started = perf_counter()
        await restarted.graph.settle()
        figures["Loading it from SQL, s"] = f"{perf_counter() - started:.2f}"
        await restarted.close()

        figures |= await _walk(library, corpus, size)
        return figures | await _edit(core.knowledge, library, chunks)


def _linked(corpus: Corpus, number: int, size: int) -> Chunk:
    others = random.Random(number).sample(range(size // _PAGE_PASSAGES), _LINKS)
    url, *links = (f"https://help.example/{page}" for page in (number // _PAGE_PASSAGES, *others))
    return replace(corpus.passage(number), url=url, links="\n".join(links))


async def _build(library: Library) -> dict[str, str]:
    started, peak = perf_counter(), 0
    building = asyncio.create_task(library.graph.settle())
    while not building.done():
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if child.cmdline()[-1:] == ["agent.knowledge.graph.building"]:
                    peak = max(peak, child.memory_info().rss)
        await asyncio.wait([building], timeout=0.1)
    graph, follower = building.result(), library.graph.follower
    if not len(graph.keys):
        raise RuntimeError("the graph was not built")
    held = [*vars(graph).values(), *vars(graph.find).values(), *follower.nodes.tables]
    return {
        "Edges": f"{len(graph.targets):,}",
        "Building it, s": f"{perf_counter() - started:,.1f}",
        "  peak MB of the builder's process": f"{peak / 2**20:,.0f}",
        "Arrays in the server, MB": f"{sum(getattr(a, 'nbytes', 0) for a in held) / 2**20:.1f}",
    }


async def _walk(library: Library, corpus: Corpus, size: int) -> dict[str, str]:
    chance, graph = random.Random(size), await library.graph.settle()
    ends = graph.keys[graph.sources()], graph.keys[graph.targets]
    values = np.random.default_rng(size).uniform(0.2, 0.8, len(graph.targets))
    library.graph.weights = weights = EdgeWeights.of(*ends, values)
    library.graph.is_on = False
    questions = (corpus.question(size, chance, is_answerable=True) for _ in range(_QUESTIONS))
    results = [await library.search(question.query, [], PASSAGES) for question in questions]
    library.graph.is_on = True
    index = await library.graph.follower.keywords.current()

    def beam(found: Found) -> None:
        nodes = graph.find([node_key(hit.chunk) for hit in found.hits]).tolist()
        seeds = {node: hit.score for node, hit in zip(nodes, found.hits, strict=True)}
        beam_search(graph, weights, seeds, lambda _: False)

    def timed(work: Callable[[Found], object]) -> str:
        times = []
        for found in results:
            started = perf_counter()
            work(found)
            times.append(perf_counter() - started)
        return f"{percentile_ms(times, 0.5):.2f} / {percentile_ms(times, 0.99):.2f}"

    figures = {
        "Beam search, p50 / p99 ms": timed(beam),
        "  with reading and picking passages": timed(lambda one: library.graph.walk(index, one)),
    }
    library.graph.sensitive = SensitiveWords([f"banned{n}" for n in range(_SENSITIVE_WORDS)])
    await library.graph.sensitive.words()
    return figures | {
        f"  and a new list of {_SENSITIVE_WORDS:,} sensitive words": timed(
            lambda one: library.graph.walk(index, one)
        )
    }


async def _edit(store: KnowledgeStore, library: Library, chunks: list[Chunk]) -> dict[str, str]:
    in_all, own = [], []
    for chunk in chunks[:_EDITS]:
        started = perf_counter()
        await edits.change_item(store, _BOT, Target(chunk.document_id), text=f"{chunk.text} New.")
        await library.load_keywords()
        indexed = perf_counter()
        graph = await library.graph.settle()
        if graph.find([node_key(replace(chunk, text=f"{chunk.text} New."))])[0] < 0:
            raise RuntimeError("the edit did not reach the graph")
        in_all.append(perf_counter() - started)
        own.append(perf_counter() - indexed)
    return {
        "Edit until the graph has it, p50 s": f"{median(in_all):.2f}",
        "  of which after the keyword index": f"{median(own):.2f}",
    }
