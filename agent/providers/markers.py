"""Turns markers such as [1] in streamed Markdown into citations, and leaves code and links be."""

import re
from collections.abc import Sequence

from agent.knowledge.chunks import Chunk
from agent.models import Page

_TOKEN = re.compile(
    r"(?P<space> ?)(?P<marker>[\[【]\^?\d{1,2}(?:[,，、] ?\d{1,2}){0,4}[\]】])|`+|~~~+|\n"
)
# What the next chunk may make a token of, or a link.
_UNDECIDED = re.compile(r"(?:`+|~+| | ?[\[【]\^?(?:\d[\d,，、 ]*[\]】]?)?)\Z")
_LONGEST_TOKEN = 32
_IN_URL = re.compile(r"://[!-'*-=?-~]*\Z")
_NAME = re.compile(r"\w+\Z", re.ASCII)
_CONTEXT_LENGTH = 300


class MarkerFilter:
    def __init__(self, page: Page, passages: Sequence[Chunk]) -> None:
        self._page = page
        self._passages = passages
        self._held = ""
        self._before = "\n"  # The end of the text so far.
        self._code = ""  # What opened the code that the text is in.

    def write(self, text: str) -> None:
        text = self._held + text
        undecided = _UNDECIDED.search(text, max(0, len(text) - _LONGEST_TOKEN))
        self._scan(text, undecided.start() if undecided else len(text))

    def finish(self) -> None:
        self._scan(self._held, len(self._held))

    def _scan(self, text: str, end: int) -> None:
        self._held, start = text[end:], 0
        for token in _TOKEN.finditer(text, 0, end):
            if not token["marker"]:
                self._follow_code(token[0])
            elif not self._code:
                self._show(text[start : token.start()])
                start = token.start()
                if numbers := self._cited(token):
                    start = token.end()
                    for number in numbers:
                        self._page.cite(number - 1)
        self._show(text[start:end])

    def _follow_code(self, mark: str) -> None:
        if mark == "\n":
            if len(self._code) < 3:  # A stray backtick ends with its line.
                self._code = ""
        elif not self._code:
            self._code = mark
        elif mark == self._code:
            self._code = ""

    def _cited(self, token: re.Match[str]) -> list[int]:
        numbers = [int(digits) for digits in re.findall(r"\d+", token["marker"])]
        after = token.string[token.end() : token.end() + 1]
        is_link = after == "(" or (after == ":" and self._before.endswith("\n"))
        if is_link or (not token["space"] and self._is_part_of_a_word(token["marker"])):
            return []
        return numbers if all(0 < number <= len(self._passages) for number in numbers) else []

    def _is_part_of_a_word(self, marker: str) -> bool:
        """As in [text][1], an address, or an argv[1] that a passage has too."""
        if self._before.endswith("]") or _IN_URL.search(self._before):
            return True
        name = _NAME.search(self._before[-_LONGEST_TOKEN:])
        return bool(name and any(name[0] + marker in chunk.text for chunk in self._passages))

    def _show(self, text: str) -> None:
        if text:
            self._before = (self._before + text)[-_CONTEXT_LENGTH:]
            self._page.write(text)
