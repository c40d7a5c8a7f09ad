"""Which chunks continue each other."""

import re
from enum import IntEnum

from agent.knowledge.chunks import Chunk
from agent.knowledge.terms import fold

_CHINESE_NUMBERS = "一二三四五六七八九十"
_TABLE_ROW = re.compile(r"\|[^\n]*+\n\|(?: --- \|)++\n\|[^\n]*+")
_STEP = re.compile(rf"(?:\bstep ?|步骤 ?|第 ?(?=\w{{1,2}} ?步))(\d{{1,2}}|[{_CHINESE_NUMBERS}])")
_ITEM = re.compile(r"^(\d{1,2})(?:[.)] |、)", re.MULTILINE)


class Flow(IntEnum):
    PROSE = 0
    ANSWER = 1
    """Under a heading that asks a question. The next question is another matter."""
    ROW = 2
    """Of a table, which the text above it may explain, and its other rows do not."""
    ENTRY = 3


def flow_of(chunk: Chunk) -> Flow:
    if chunk.phrasings:
        return Flow.ENTRY
    if _TABLE_ROW.fullmatch(chunk.text):
        return Flow.ROW
    return Flow.ANSWER if chunk.title.endswith(("?", "？")) else Flow.PROSE


def is_next_step(before: Chunk, after: Chunk) -> bool:
    """By the numbers in their headings, or those of a list that was cut in two."""
    if before.title != after.title:
        return (step := _step_of(before)) > 0 and _step_of(after) == step + 1
    items, first = _ITEM.findall(before.text), _ITEM.match(after.text)
    return bool(items and first and int(first[1]) == int(items[-1]) + 1)


def _step_of(chunk: Chunk) -> int:
    if not (step := _STEP.search(fold(chunk.title.rpartition(" › ")[2]))):
        return 0
    return int(step[1]) if step[1].isdecimal() else _CHINESE_NUMBERS.index(step[1]) + 1
