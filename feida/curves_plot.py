"""Learning curves as a small SVG: a panel for each set, and a line for each kind of feedback."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from agent.learning.experiments import Point

_WIDTH, _HEIGHT = 280, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 260, 50, 200
_COLOURS = ("#0b62a4", "#c2571a")
_TICKS = 4

Curves = Mapping[str, Sequence[Point]]


def plot(panels: Sequence[tuple[str, Curves]]) -> str:
    width = _WIDTH * len(panels)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{_HEIGHT}" '
        f'viewBox="0 0 {width} {_HEIGHT}" font-family="sans-serif" font-size="11">',
        "<title>hit@1 against lines of feedback</title>",
        f'<rect width="{width}" height="{_HEIGHT}" fill="#fff"/>',
    ]
    for at, (name, curves) in enumerate(panels):
        parts += [f'<g transform="translate({at * _WIDTH})">', *_panel(name, curves), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _panel(name: str, curves: Curves) -> Iterator[str]:
    points = [point for curve in curves.values() for point in curve]
    scores = [point.hit_at_1 or 0 for point in points]
    low = math.floor(min(scores))
    step = max(math.ceil((max(scores) - low) / _TICKS), 1)
    low = min(low, 100 - step * _TICKS)
    most = max(point.lines for point in points)

    def x(lines: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * lines / most, 1)

    def y(score: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (score - low) / (step * _TICKS), 1)

    yield _text(_LEFT, 18, f"{name}: hit@1", 'font-weight="bold"')
    for score in range(low, low + step * _TICKS + 1, step):
        yield f'<path d="M{_LEFT} {y(score)}H{_RIGHT}" stroke="#ddd"/>'
        yield _text(_LEFT - 6, y(score) + 4, str(score), 'text-anchor="end"')
    for lines in (0, most // 2, most):
        yield _text(x(lines), _BOTTOM + 15, f"{lines:,}", 'text-anchor="middle"')
    yield _text(x(most / 2), _BOTTOM + 31, "lines of feedback", 'text-anchor="middle"')
    for at, ((label, curve), colour) in enumerate(zip(curves.items(), _COLOURS, strict=False)):
        line = " ".join(f"{x(point.lines)},{y(point.hit_at_1 or 0)}" for point in curve)
        yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield _text(_LEFT + 90 * at, 36, label, f'fill="{colour}"')


def _text(x: float, y: float, words: str, style: str) -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'
