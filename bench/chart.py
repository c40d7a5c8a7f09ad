"""The README's chart: Feida beside ejabberd, as pairs of bars."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

_PANEL, _BAR, _HEIGHT = 200, 125, 104
_SYSTEMS = (("Feida", "#0b62a4"), ("ejabberd", "#9aa3ad"))


class Bars(NamedTuple):
    title: str
    figures: Sequence[float]


headlines: list[Bars] = []
"""What this run has measured for the chart."""


def draw(panels: Sequence[Bars]) -> str:
    width = _PANEL * len(panels) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{_HEIGHT}" '
        f'viewBox="0 0 {width} {_HEIGHT}" font-family="sans-serif" font-size="12">',
        "<title>Feida beside ejabberd</title>",
        f'<rect width="{width}" height="{_HEIGHT}" fill="#fff"/>',
    ]
    for at, bars in enumerate(panels):
        parts += [f'<g transform="translate({at * _PANEL + 10})">', *_panel(bars), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _panel(bars: Bars) -> Iterator[str]:
    yield f'<text y="18" font-weight="bold">{bars.title}</text>'
    for row, (figure, (name, colour)) in enumerate(zip(bars.figures, _SYSTEMS, strict=False)):
        length, top = figure / max(bars.figures) * _BAR, 42 + 34 * row
        yield f'<text y="{top - 4}" fill="#444">{name}</text>'
        yield f'<rect y="{top}" width="{length:.0f}" height="14" fill="{colour}"/>'
        yield f'<text x="{length + 5:.0f}" y="{top + 12}">{figure:,.0f}</text>'
