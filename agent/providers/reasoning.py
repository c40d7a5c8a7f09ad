"""Takes reasoning that a model writes between tags out of its text, wherever the chunks end."""

import logging
import re

log = logging.getLogger(__name__)

_TAGS = ("<think>", "</think>", "<thinking>", "</thinking>")
_TAG = re.compile("|".join(_TAGS))
_TAG_BEGINNINGS = {tag[:length] for tag in _TAGS for length in range(1, len(tag))}


class ReasoningFilter:
    """Also drops the white space that a reply begins with."""

    def __init__(self, may_begin_inside: bool = False) -> None:
        """Some chat templates open the tag themselves, so that only its end is sent."""
        self._doubtful: list[str] | None = [] if may_begin_inside else None
        self._is_inside = False
        self._held = ""  # What may be the beginning of a tag.
        self._last = ""  # The last character that was let through.

    def feed(self, text: str) -> str:
        if self._held or "<" in text:
            return self._feed_tags(self._held + text)
        return self._pass(text)

    def begins_outside(self) -> None:
        """The server sends reasoning in a field of its own, so the text need not wait."""
        if not self._doubtful:
            self._doubtful = None

    def finish(self) -> str:
        """What was held back. Call it only if the reply is whole."""
        doubtful, self._doubtful = self._doubtful or [], None
        return self._pass("".join(doubtful) + self._held)

    def _feed_tags(self, text: str) -> str:
        cut = text.rfind("<")
        text, self._held = (text[:cut], text[cut:]) if text[cut:] in _TAG_BEGINNINGS else (text, "")
        shown, start = "", 0
        for tag in _TAG.finditer(text):
            shown += self._pass(text[start : tag.start()]) + self._take(tag[0])
            start = tag.end()
        return shown + self._pass(text[start:])

    def _take(self, tag: str) -> str:
        if self._last == "`" and not self._is_inside:
            return self._pass(tag)  # The answer speaks of the tag.
        is_end = tag.startswith("</")
        if is_end and self._last and not self._is_inside:
            log.warning("A model ended reasoning that it never opened. Set thinking to adaptive.")
        if is_end or not "".join(self._doubtful or ()).strip():
            self._doubtful = None
        self._is_inside = not is_end
        return ""

    def _pass(self, text: str) -> str:
        if self._is_inside:
            return ""
        if self._doubtful is not None:
            self._doubtful.append(text)
            return ""
        if not self._last:
            text = text.lstrip()
        self._last = text[-1:] or self._last
        return text
