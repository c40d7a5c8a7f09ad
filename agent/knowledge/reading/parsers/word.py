"""DOCX, by way of HTML."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import mammoth

from agent.knowledge.reading.blocks import Block, Note
from agent.knowledge.reading.limits import UnreadableFile
from agent.knowledge.reading.parsers.html import read_html
from agent.knowledge.reading.parsers.office import OLE, checked_archive, refuse_encrypted
from agent.knowledge.reading.source import Source

_MAX_UNPACKED_BYTES = 50 * 2**20
# Struck-out text is no longer true, and would read as if it were.
_STYLES = "p[style-name='Title'] => h1:fresh\nstrike => !\np[style-name^='toc '] => !"
_HEADING = re.compile(r"heading [1-6]", re.IGNORECASE)
_NAMED = re.compile(r"heading|title|toc ", re.IGNORECASE)
_USUAL_SIZE = 11
_LARGEST_USUAL_SIZE = 12  # It is not large, even where most of the text is small print.
_LONGEST_HEADING = 150


def parse(source: Source) -> Iterator[Block]:
    refuse_encrypted(source.data)
    if source.data.startswith(OLE):
        raise UnreadableFile("it is in Word's old format; save it as .docx")
    markup = mammoth.convert_to_html(
        checked_archive(source.data, _MAX_UNPACKED_BYTES),
        style_map=_STYLES,
        include_embedded_style_map=False,
        transform_document=_with_large_lines_as_headings,
        convert_image=lambda _: [mammoth.html.element("img")],
    ).value
    blocks = read_html(markup, source.url)
    yield from blocks
    if not blocks and "<img" in markup:
        yield Note("it has only pictures; run text recognition (OCR) on them")


def _with_large_lines_as_headings(document: Any) -> Any:
    """Most people make a heading by enlarging its type. It ranks below the styled ones."""
    paragraphs = [
        each for each in document.children if isinstance(each, mammoth.documents.Paragraph)
    ]
    styled = {int(p.style_name[-1]) for p in paragraphs if _HEADING.fullmatch(p.style_name or "")}
    plain = [(p, _sized_text(p)) for p in paragraphs if not _NAMED.match(p.style_name or "")]
    sizes: Counter[float] = Counter()
    for _, runs in plain:
        for size, text in runs:
            sizes[size] += len(text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    largest_plain = max(1.15 * body_size, _LARGEST_USUAL_SIZE)
    large = [
        (paragraph, size)
        for paragraph, runs in plain
        if (size := min((size for size, _ in runs), default=0)) > largest_plain
        and len(text := "".join(text for _, text in runs).strip()) <= _LONGEST_HEADING
        and not text.endswith((".", "。", ",", "，", ";", "；"))
    ]
    ranks = sorted({size for _, size in large}, reverse=True)
    for paragraph, size in large:
        level = min(max(styled, default=1) + 1 + ranks.index(size), 6)
        paragraph.style_id, paragraph.style_name = f"Heading{level}", f"Heading {level}"
    return document


def _sized_text(paragraph: Any) -> list[tuple[float, str]]:
    runs = mammoth.transforms.get_descendants_of_type(paragraph, mammoth.documents.Run)
    texts = ("".join(getattr(part, "value", "") for part in run.children) for run in runs)
    return [
        (run.font_size or _USUAL_SIZE, text)
        for run, text in zip(runs, texts, strict=True)
        if text.strip()
    ]
