"""Takes characters and ruled lines from a PDF page. Coordinates run right and down."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from ctypes import addressof, c_float, create_string_buffer
from typing import Any, NamedTuple, TypeAlias

import pypdfium2
import pypdfium2.raw as pdfium

from agent.knowledge.reading.parsers.wrapping import WRAP_HYPHEN

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right, bottom."""

# Fonts often map a character to the radical that looks the same, and "fi" to a ligature.
_LOOKALIKES = [*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB07)]
_MEANT = {code: unicodedata.normalize("NFKC", chr(code)) for code in _LOOKALIKES}
_MEANT |= dict(
    zip(
        map(ord, "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳"),
        "民西见角贝车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟",
        strict=True,
    )
)
_MEANT |= {2: WRAP_HYPHEN, 0xFFFE: WRAP_HYPHEN, 0xF0B7: "•", 0xF0A7: "•", 0xF06C: "•", 0: "\ufffd"}
_MAX_RULES = 2000  # More is a drawing.


class Style(NamedTuple):
    size: float
    is_bold: bool
    angle: int


Character: TypeAlias = tuple[str, Box, Style]
"""Its text starts with a space if one comes before it."""


class Page(NamedTuple):
    characters: list[Character]
    """In the order that they are drawn, which is nearly always the order of reading."""
    rules: list[Box]
    box: Box
    picture_share: float


def read_page(page: pypdfium2.PdfPage) -> Page:
    characters = list(_characters(page.get_textpage()))
    angles = Counter(style.angle for _, _, style in characters[::10])
    turns = round(angles.most_common(1)[0][0] / 90) % 4 if angles else 0
    rules, pictures = _drawings(page)
    left, bottom, right, top = page.get_bbox()
    if turns:
        characters = [(text, _turn(box, turns), style) for text, box, style in characters]
    return Page(
        # Text on a slant is a watermark.
        [character for character in characters if (character[2].angle + 10) % 90 <= 20],
        [_turn(rule, turns) for rule in rules] if len(rules) <= _MAX_RULES else [],
        _turn((left, -top, right, -bottom), turns),
        1
        if len(rules) > 200 and not characters
        else pictures / ((right - left) * (top - bottom) or 1),
    )


def _characters(handle: pypdfium2.PdfTextPage) -> Iterator[Character]:
    text_page = handle.raw
    styles: dict[int, Style] = {}
    box, space = pdfium.FS_RECTF(), ""
    code_at, box_at = pdfium.FPDFText_GetUnicode, pdfium.FPDFText_GetLooseCharBox
    first_half = 0
    for at in range(pdfium.FPDFText_CountChars(text_page)):
        code = code_at(text_page, at)
        if 0xD800 <= code < 0xDC00:
            first_half = code
            continue
        if 0xDC00 <= code < 0xE000:
            code = 0x10000 + (first_half % 0x400 << 10) + code % 0x400
        text = _MEANT.get(code) or chr(min(code, 0x10FFFF))
        if text.isspace():
            space = " " if text not in "\r\n" else space
        elif owner := pdfium.FPDFText_GetTextObject(text_page, at):
            if not (style := styles.get(key := addressof(owner.contents))):
                style = styles[key] = _style(text_page, at)
            box_at(text_page, at, box)
            yield space + text, (box.left, -box.top, box.right, -box.bottom), style
            space = ""


def _style(text_page: Any, at: int) -> Style:
    matrix, name = pdfium.FS_MATRIX(), create_string_buffer(128)
    pdfium.FPDFText_GetMatrix(text_page, at, matrix)
    pdfium.FPDFText_GetFontInfo(text_page, at, name, len(name), None)
    size = abs(pdfium.FPDFText_GetFontSize(text_page, at)) * math.hypot(matrix.c, matrix.d)
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)))
    return Style(max(round(size * 2) / 2, 1), b"bold" in name.value.lower(), angle)


def _drawings(page: pypdfium2.PdfPage) -> tuple[list[Box], float]:
    """The straight lines, and the area of the pictures."""
    rules: list[Box] = []
    pictures = 0.0
    for item in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE]):
        matrix, outer = item.get_matrix(), item
        while outer := outer.container:
            matrix = matrix.multiply(outer.get_matrix())
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            pictures += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        elif len(rules) <= _MAX_RULES:
            rules += _straight_lines(item.raw, matrix)
    return rules, pictures


def _straight_lines(path: Any, matrix: pypdfium2.PdfMatrix) -> list[Box]:
    lines: list[Box] = []
    raw_x, raw_y, last_x, last_y = c_float(), c_float(), 0.0, 0.0
    for at in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        pdfium.FPDFPathSegment_GetPoint(segment, raw_x, raw_y)
        x, y = matrix.on_point(raw_x.value, raw_y.value)
        across, along = sorted((abs(x - last_x), abs(y - last_y)))
        is_line = pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_LINETO
        if is_line and across < 1.5 and along > 3:
            lines.append((min(x, last_x), -max(y, last_y), max(x, last_x), -min(y, last_y)))
        last_x, last_y = x, y
    return lines


def _turn(box: Box, quarter_turns: int) -> Box:
    for _ in range(quarter_turns):
        box = -box[3], box[0], -box[1], box[2]
    return box
