"""What it means for a message to match, and the piece of it that shows why.

Every word of the query must be there: a run of Chinese characters as it stands, and any other word
in any of its forms. Case, width and script make no difference.
"""

from collections.abc import Iterator

from msgspec import Struct

from agent.knowledge.terms import RUNS, bigrams, fold, split_terms, stems
from messaging.records import content_of
from protocol.model import FILE, TEXT

_LEAD_LENGTH = 16
_SNIPPET_LENGTH = 140


class SnippetPart(Struct, rename="camel"):
    text: str
    is_match: bool = False


def searchable_text(body: str) -> str:
    """Of a row of `messages`. A file is found by its name."""
    content = content_of(body)
    return content.text if content.type in (TEXT, FILE) else ""


def index_terms(text: str) -> list[str]:
    return split_terms(fold(text)).indexed()


class Wanted:
    def __init__(self, query: str) -> None:
        found = RUNS.findall(fold(query))
        self._runs = {run for run, _ in found if run}
        self._stems = set(stems([word for _, word in found if word]))
        self.terms = self._stems.union(*(bigrams(run) or [run] for run in self._runs))
        """A match has all of these among its `index_terms`."""

    def is_in(self, text: str) -> bool:
        folded = fold(text)
        if not all(run in folded for run in self._runs):
            return False
        return self._stems.issubset(stems([word for _, word in RUNS.findall(folded) if word]))

    def snippet(self, text: str) -> list[SnippetPart]:
        text = " ".join(text.split())
        first = next(self._places(text), (0, 0))[0]
        start = first - _LEAD_LENGTH if first > 2 * _LEAD_LENGTH else 0
        if start and (space := text.find(" ", start, first)) >= 0:
            start = space + 1
        end = start + _SNIPPET_LENGTH
        shown = "…" * bool(start) + text[start:end] + "…" * (end < len(text))
        parts, done = [], 0
        for begins, ends in self._places(shown):
            if ends > done:
                begins = max(begins, done)
                parts += [SnippetPart(shown[done:begins]), SnippetPart(shown[begins:ends], True)]
                done = ends
        return [part for part in (*parts, SnippetPart(shown[done:])) if part.text]

    def _places(self, text: str) -> Iterator[tuple[int, int]]:
        """In order. Folding a whole text would move them, so each run is folded alone."""
        for found in RUNS.finditer(text):
            folded = fold(found[0])
            if found[2]:
                if self._stems.intersection(stems([folded])):
                    yield found.span()
            elif any(run in folded for run in self._runs):
                for at in range(len(folded)):
                    for run in self._runs:
                        if folded.startswith(run, at):
                            yield found.start() + at, found.start() + at + len(run)
