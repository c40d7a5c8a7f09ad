"""Finds listed words in text, whole or as it streams, whatever their case, width or script."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from agent.knowledge.terms import RUNS, fold

MASK = "＊＊＊"  # Full width, since Markdown would read "***".
_MAX_HELD = 1000


class Words:
    """A word in letters or digits matches only whole. Chinese matches anywhere."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = {plain for word in words if (plain := _plain(word)[0].strip())}
        self._prefixes = {prefix for word in self._words for prefix in accumulate(word)}

    def __bool__(self) -> bool:
        return bool(self._words)

    def is_in(self, text: str) -> bool:
        return bool(self) and any(self.spans(text))

    def masked(self, text: str) -> str:
        return Censor(self).feed(text, is_last=True)

    def spans(
        self, text: str, before: str = "", *, is_last: bool = True
    ) -> Iterator[tuple[int, int | None]]:
        """Each word's start and end, in order. An end of None means that more text must decide."""
        plain, places = _plain(text)
        size = len(plain)
        for start in range(size):
            if plain[start] not in self._prefixes:
                continue
            if _is_joined(plain[start - 1] if start else before, plain[start]):
                continue
            end, found = start + 1, 0
            while end <= size and (part := plain[start:end]) in self._prefixes:
                if part in self._words and not _is_joined(part[-1], plain[end : end + 1]):
                    found = end
                end += 1
            if end > size and not is_last:
                yield places[start], None
                return
            if found:
                yield places[start], places[found - 1] + 1


class Censor:
    """Masks a stream. It holds text back only while that could be the start of a word."""

    def __init__(self, words: Words) -> None:
        self.has_masked = False
        self.words = words
        self._held = ""
        self._covered = 0
        """How much of the held text a mask already stands for."""
        self._before = ""

    def feed(self, text: str, *, is_last: bool = False) -> str:
        if not self.words:
            return text
        text, done, parts = self._held + text, self._covered, []
        decided = len(text)
        # Only a run of invisible characters can stay undecided for long.
        is_last = is_last or len(self._held) > _MAX_HELD
        for start, end in self.words.spans(text, self._before, is_last=is_last):
            if end is None:
                decided = start
            else:
                parts += [text[done:start], MASK] if start >= done else []
                done, self.has_masked = max(done, end), True
        self._held, self._covered = text[decided:], max(done - decided, 0)
        self._before = _plain(text[:decided])[0][-1:] or self._before
        return "".join(parts) + text[done:decided]


def _plain(text: str) -> tuple[str, list[int]]:
    """The text as it is compared, and where in the original each of its characters is."""
    characters: list[str] = []
    places: list[int] = []
    for place, original in enumerate(text):
        for character in _plain_character(original):
            if character != " " or not (characters and _absorbs_spaces(characters[-1])):
                characters.append(character)
                places.append(place)
    return "".join(characters), places


@lru_cache(20_000)
def _plain_character(character: str) -> str:
    """Without what a reader would not see, or would read through: accents, and emphasis."""
    return "".join(
        " " if part.isspace() else part
        for part in unicodedata.normalize("NFKD", fold(character))
        if part != "*" and unicodedata.category(part) not in ("Cf", "Mn")
    )


def _absorbs_spaces(character: str) -> bool:
    """Whether a space after it adds nothing. Chinese reads the same with them."""
    return character == " " or bool((run := RUNS.match(character)) and run[1])


def _is_joined(left: str, right: str) -> bool:
    return _is_spelt(left) and _is_spelt(right)


def _is_spelt(character: str) -> bool:
    return bool((run := RUNS.match(character)) and run[2])
