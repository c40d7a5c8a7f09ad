"""Files put straight into the `knowledge` fixture's store, and the edges that they give."""

from agent.knowledge.reading.formats import read
from agent.knowledge.reading.wire import Job
from tests.support.knowledge import BOT


async def put_file(store, location, text, name=""):
    url = location if "://" in location else ""
    name = name or location.removeprefix("/kb/")
    chunks, _ = read(Job(name, 10, b"", text.encode(), url, "text/html" if url else ""))
    await store.put(BOT, location, chunks)


async def edges(library, store, kind):
    """As pairs of headings, sorted. A confirmed question has none."""
    graph = await library.graph.settle()
    chunks = await store.read(ids := graph.chunk_ids.tolist())
    names = [chunks[at].title.split(" › ")[-1] if at else "" for at in ids]
    every = zip(graph.sources(), graph.targets, graph.kinds, strict=True)
    return sorted((names[one], names[other]) for one, other, own in every if own == kind)
