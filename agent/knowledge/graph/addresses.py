"""Where a chunk is and where its links point, as digests that are equal for the same place."""

import posixpath
import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from agent.knowledge.chunks import Chunk
from agent.knowledge.keys import digest
from agent.knowledge.links import links_in, resolve
from agent.knowledge.terms import fold, wording

_MAX_LINKS = 12
_OWN_ANCHOR = re.compile(r"\]\((#[^\s()]++)\)")
# A site made from Markdown links to returns.md as returns.html, returns/ or returns/index.html.
_ENDING = re.compile(r"(?:(?:^|/)(?:index|readme))?(?:\.(?:md|markdown|html?))?$")


class Link(NamedTuple):
    page: int
    name: int
    """Tried if no page has that address, for files that were uploaded or moved apart."""
    anchor: int


def page_of(chunk: Chunk, location: str) -> int:
    return _address(chunk.url) if chunk.url else _file(location)


def name_of(chunk: Chunk) -> int:
    return _file(chunk.document_id)


def anchors_of(chunk: Chunk) -> tuple[int, int]:
    """Of its heading, and of the one above, which may have no text of its own."""
    *_, above, own = "", *chunk.title.split(" › ")
    return _anchor(own), _anchor(above)


def links_of(chunk: Chunk, location: str) -> list[Link]:
    # An operator's edit changes the text, and leaves `links` as the file had them.
    written = links_in(chunk.text, chunk.url)
    targets = [*written.split("\n"), *chunk.links.split("\n"), *_OWN_ANCHOR.findall(chunk.text)]
    links = (_link(target, chunk, location) for target in dict.fromkeys(targets) if target.strip())
    return list(dict.fromkeys(links))[:_MAX_LINKS]


def _link(target: str, chunk: Chunk, location: str) -> Link:
    path, _, fragment = target.strip().strip("<>").partition("#")
    anchor = _anchor(unquote(fragment))
    if not path:
        return Link(page_of(chunk, location), 0, anchor)
    if chunk.url or "://" in path:
        return Link(_address(resolve(path, chunk.url)), _file(target), anchor)
    path = unquote(path.partition("?")[0]).replace("\\", "/")
    own_file = chunk.document_id.rpartition("#")[0] or chunk.document_id
    if not location.endswith(own_file):  # The file gave its entries ids, and links name those.
        return Link(_file(_beside(location, path)), _file(target), anchor)
    return Link(_file(_beside(location, path)), _file(_beside(own_file, path)), anchor)


def _beside(file: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))


def _file(path: str) -> int:
    return digest(_ENDING.sub("", fold(path).rstrip("/"), count=1).strip("/."))


def _address(url: str) -> int:
    """The same with or without TLS and `www.`, and in any order of the query."""
    with suppress(ValueError):
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2].lower().removeprefix("www.")
        query = sorted(p for p in unquote(parts.query).split("&") if p and not p.startswith("utm_"))
        return digest((host, _file(unquote(parts.path)), query))
    return digest(url)


def _anchor(heading: str) -> int:
    letters = wording(heading).replace(" ", "")
    return digest(letters) if letters else 0
