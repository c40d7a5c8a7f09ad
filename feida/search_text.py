"""The state of search, for people at a terminal."""

from collections.abc import Callable

from agent.knowledge.library import Library
from agent.knowledge.meaning.link import NO_ENCODER
from agent.knowledge.searchable import SearchStatus
from feida.console import note
from feida.wiring import INSTALL_SEMANTIC


def describe(status: SearchStatus) -> str:
    vectors = status.vectors
    if status.method == "hybrid":
        words = f"keywords and meaning, with {status.encoder}"
    elif vectors.state == "off" and status.encoder != NO_ENCODER:
        words = f"keywords alone. To search by meaning too: {INSTALL_SEMANTIC}"
    else:
        words = f"keywords alone: {vectors.reason or 'the encoder is loading'}"
    if status.chunks_to_index:
        words += f"; {status.chunks_to_index:,} chunks to index"
    return words + (f"; {vectors.pending:,} chunks to encode" if vectors.pending else "")


async def wait_for_search(library: Library, on_progress: Callable[[str, int, int], None]) -> None:
    """Until keywords and vectors hold all the knowledge."""
    most: dict[str, int] = {}

    def tell(status: SearchStatus) -> None:
        if status.vectors.state == "fetching" and "Fetching" not in most:
            most["Fetching"] = 0
            note(f"Fetching and converting {status.encoder}. This is done once.")
        label, left = (
            ("Indexing", status.chunks_to_index)
            if status.chunks_to_index
            else ("Encoding; it is safe to press Ctrl-C", status.vectors.pending)
        )
        most[label] = max(most.get(label, 0), left)
        on_progress(label, most[label] - left, most[label])

    await library.settle(on_progress=tell)
