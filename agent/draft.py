"""A model's answer from passages: held until it is passed, and with the passages that it cites."""

from collections.abc import Sequence

from agent.knowledge.chunks import Chunk
from agent.knowledge.search import Hit
from agent.run import Run
from protocol.model import Citation

_MAX_QUOTE_LENGTH = 2000
_MIN_SHARE = 0.1


class Draft:
    def __init__(self, run: Run, hits: Sequence[Hit], *, is_held: bool) -> None:
        self._run = run
        self._hits = hits
        self._held: list[str] | None = [] if is_held else None
        self._quotes: dict[int, list[str]] = {}

    def write(self, text: str) -> None:
        if self._held is None:
            self._run.write(text)
        else:
            self._held.append(text)

    def cite(self, passage: int, quote: str = "") -> None:
        if 0 <= passage < len(self._hits):
            quotes = self._quotes.setdefault(passage, [])
            # A quote that the model made up is no evidence.
            if quote.strip() and quote in self._hits[passage].chunk.text and quote not in quotes:
                quotes.append(quote)

    def release(self) -> None:
        held, self._held = self._held or (), None
        self._run.write("".join(held))

    def citations(self) -> list[Citation]:
        quotes = self._cited().items()
        return [citation(self._hits[at].chunk, "\n…\n".join(own)) for at, own in quotes]

    def cited_hits(self) -> list[Hit]:
        return [self._hits[at] for at in sorted(self._cited())]

    def _cited(self) -> dict[int, list[str]]:
        """For a model that names none, the likeliest of the passages that it was given."""
        likeliest = [at for at, hit in enumerate(self._hits) if not at or hit.share >= _MIN_SHARE]
        return self._quotes or {at: [] for at in likeliest}


def citation(chunk: Chunk, quote: str = "") -> Citation:
    quote = (quote or chunk.text)[:_MAX_QUOTE_LENGTH]
    return Citation(chunk.document_id, chunk.title, quote, chunk.page, chunk.url)
