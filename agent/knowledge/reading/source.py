"""What a parser is given."""

import re
from typing import NamedTuple

from agent.knowledge.reading.limits import UnreadableFile

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
# Naming the candidates keeps a short Chinese file from being taken for Korean or Cyrillic.
_USUAL = ["utf-16-le", "utf-16-be", "gb18030", "big5", "cp1252"]
_NOT_TEXT = "it is not text in a known encoding; save it as UTF-8"
_CHARSET = re.compile(r"charset=[\"']?([\w-]+)", re.IGNORECASE)
# As in browsers, these labels stand for the larger encodings that pages with them really use.
_MEANT = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252", "us-ascii": "cp1252"}


class Source(NamedTuple):
    data: bytes
    url: str = ""
    content_type: str = ""

    def text(self) -> str:
        import chardet.registry

        label = _CHARSET.search(self.content_type)
        declared = [_MEANT.get(label[1].lower(), label[1])] if label else _USUAL
        if not chardet.registry.lookup_encoding(declared[0]):
            declared = _USUAL
        try:
            found = chardet.detect(
                self.data,
                max_bytes=len(self.data) + 1,
                include_encodings=_UNICODE + declared,
                no_match_encoding="utf-8",
            )
            text = self.data.decode(found["encoding"] or "utf-8")
        except ValueError as error:
            raise UnreadableFile(_NOT_TEXT) from error
        if "\0" in text:
            raise UnreadableFile(_NOT_TEXT)
        return text


def tidy(text: str) -> str:
    """Plain line ends and spaces. Pasted text holds no-break spaces, which end no Markdown mark."""
    text = text.replace("\N{NO-BREAK SPACE}", " ").replace("\r\n", "\n").replace("\r", "\n")
    return "\n".join(map(str.rstrip, text.split("\n")))


def one_line(text: str) -> str:
    return " ".join(text.split())
