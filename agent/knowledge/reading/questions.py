"""Makes a heading of each question in a run of "Q:" and "A:" lines, in any format."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from agent.knowledge.reading.blocks import MINOR_LEVEL, Block, Heading, Paragraph

_LEVEL = MINOR_LEVEL + 2
_QUESTION = re.compile(
    r"^[ *]{0,6}(?:\d{1,3}[.、)] ?)?(?:Q|Question|问题?|問題?) ?\d{0,3}[:：][ *]{0,6}"
    r"(?P<text>[^\n]{1,200}?)\*{0,2}$",
    re.MULTILINE,
)
_ANSWER = re.compile(
    r"\s*+(?P<bold>\*\*)?(?:A|Answer|答案?|回答) ?\d{0,3}[:：](?(bold)\*\*) *+"
    r"(?![^\n]*+\n++B[:：])"  # Then "A:" is the first of some choices.
)


def with_questions_as_headings(blocks: Iterable[Block]) -> Iterator[Block]:
    is_asked = False
    for block, following in pairwise(chain(blocks, [Heading(1)])):
        if not isinstance(block, Paragraph) or "```" in block.text:
            is_asked = False
            yield block
            continue
        text, start = block.text, 0
        after = following.text if isinstance(following, Paragraph) else ""
        if is_asked and (answer := _ANSWER.match(text)):
            start = answer.end()
        for question in _QUESTION.finditer(text):
            answer = _ANSWER.match(text, question.end())
            if answer or (question.end() == len(text) and _ANSWER.match(after)):
                yield Paragraph(text[start : question.start()].strip("\n"), block.page)
                yield Heading(_LEVEL, question["text"], block.page)
                start = (answer or question).end()
        is_asked = start == len(text)
        yield Paragraph(text[start:], block.page) if start else block
