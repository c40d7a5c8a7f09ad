"""DOCX, by way of HTML."""

from collections.abc import Iterator

import mammoth

from agent.knowledge.reading.blocks import Block, Note
from agent.knowledge.reading.limits import UnreadableFile
from agent.knowledge.reading.parsers.html import read_html
from agent.knowledge.reading.parsers.office import OLE, checked_archive, refuse_encrypted
from agent.knowledge.reading.source import Source

_MAX_UNPACKED_BYTES = 50 * 2**20
# Struck-out text is no longer true, and would read as if it were.
_STYLES = "p[style-name='Title'] => h1:fresh\nstrike => !"


def parse(source: Source) -> Iterator[Block]:
    refuse_encrypted(source.data)
    if source.data.startswith(OLE):
        raise UnreadableFile("it is in Word's old format; save it as .docx")
    markup = mammoth.convert_to_html(
        checked_archive(source.data, _MAX_UNPACKED_BYTES),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda _: [mammoth.html.element("img")],
    ).value
    blocks = read_html(markup, source.url)
    yield from blocks
    if not blocks and "<img" in markup:
        yield Note("it has only pictures; run text recognition (OCR) on them")
