"""Finds listed words in text, whole or as it streams, whatever their case, width or script."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate

from agent.knowledge.terms import CJK, fold

MASK = "＊＊＊"  # Full width, since Markdown would read "***".
_MAX_HELD = 1000
_REMEMBERED_CHARACTERS = 20_000
_JOINED = re.compile(rf"[^\W_{CJK}]{{2}}")
"""Two letters or digits, between which no word begins or ends."""
_IDLE_SPACES = re.compile(f" (?<=[ {CJK}] ) *")
"""After another, or after Chinese, which reads the same with them."""


class Words:
    """A word in letters or digits matches only whole. Chinese matches anywhere."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = {plain for word in words if (plain := _plain(word).strip())}
        self._prefixes = {prefix for word in self._words for prefix in accumulate(word)}
        firsts = re.escape("".join(sorted({word[0] for word in self._words})))
        self._starts = re.compile(f"[{firsts}](?<!{_JOINED.pattern})" if firsts else "(?!)")

    def __bool__(self) -> bool:
        return bool(self._words)

    def is_in(self, text: str) -> bool:
        return bool(self) and any(self._spans_in(_plain(text)))

    def masked(self, text: str) -> str:
        return Censor(self).feed(text, is_last=True) if self.is_in(text) else text

    def spans(
        self, text: str, before: str = "", *, is_last: bool = True
    ) -> Iterator[tuple[int, int | None]]:
        """Each word's start and end, in order. An end of None means that more text must decide."""
        places: list[int] = []
        for start, end in self._spans_in(_plain(text), before, is_last):
            places = places or _places(text)
            yield places[start], None if end is None else places[end - 1] + 1

    def _spans_in(
        self, plain: str, before: str = "", is_last: bool = True
    ) -> Iterator[tuple[int, int | None]]:
        size, skipped = len(plain), len(before)
        for first in self._starts.finditer(before + plain, skipped):
            start = first.start() - skipped
            end, found = start + 1, 0
            while end <= size and (part := plain[start:end]) in self._prefixes:
                if part in self._words and not _JOINED.match(plain, end - 1):
                    found = end
                end += 1
            if end > size and not is_last:
                yield start, None
                return
            if found:
                yield start, found


NO_WORDS = Words(())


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
        self._before = _plain(text[:decided])[-1:] or self._before
        return "".join(parts) + text[done:decided]


class _PlainCharacters(dict[int, str | None]):
    """Without what a reader would not see, or would read through: accents, and emphasis."""

    def __missing__(self, code: int) -> str | None:
        if len(self) >= _REMEMBERED_CHARACTERS:
            self.clear()
        parts = (
            " " if part.isspace() else part
            for part in unicodedata.normalize("NFKD", fold(chr(code)))
            if part != "*" and unicodedata.category(part) not in ("Cf", "Mn")
        )
        self[code] = plain = "".join(parts) or None
        return plain


_PLAIN = _PlainCharacters()


def _plain(text: str) -> str:
    """The text as it is compared."""
    return _IDLE_SPACES.sub("", text.translate(_PLAIN))


def _places(text: str) -> list[int]:
    """Where in the text each character of its plain form is."""
    places = [place for place, own in enumerate(text) for _ in _PLAIN[ord(own)] or ""]
    for spaces in reversed([*_IDLE_SPACES.finditer(text.translate(_PLAIN))]):
        del places[spaces.start() : spaces.end()]
    return places
