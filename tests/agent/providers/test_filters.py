"""Reasoning and citation markers leave the text, wherever its chunks end."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.knowledge.chunks import Chunk
from agent.providers.reply import Reply
from tests.support.pages import Sheet

PASSAGES = [Chunk("a", "A", "Read sys.argv[1] first."), Chunk("b", "B", "Two.")]
CUTS = st.sets(st.integers(0, 120))


def written(chunks, *, is_whole=True, may_begin_inside=False):
    reply = Reply(sheet := Sheet(), PASSAGES, may_begin_inside)
    for chunk in chunks:
        reply.add_text(chunk)
        reply.pass_on()
    reply.finish(is_whole)
    return sheet.text, [passage for passage, _ in sheet.cited]


def split(text, cuts):
    ends = [0, *sorted(cuts), 10**6]
    return [text[start:end] for start, end in pairwise(ends)]


def every_split(text):
    return [list(text), *([text[:at], text[at:]] for at in range(len(text)))]


def soup(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


SAID = soup("a", "答", " ", "\n", "<", "<b>", "<thin ", "x < y")
THOUGHT = soup("SECRET", "<", "</thin", "`", "[1]", "<think>", "\n")


@given(
    st.lists(st.tuples(SAID, st.sampled_from(["think", "thinking"]), THOUGHT), max_size=3),
    SAID,
    CUTS,
)
def test_reasoning_never_reaches_the_page(parts, end, cuts):
    text = "".join(f"{said}<{tag}>{thought}</{tag}>" for said, tag, thought in parts) + end
    expected = ("".join(said for said, _, _ in parts) + end).lstrip()
    assert written(split(text, cuts)) == written(text) == (expected, [])


@pytest.mark.parametrize(
    ("text", "how", "shown"),
    [
        ("Yes.<think>SECRET", {}, "Yes."),
        ("Yes.<thin", {"is_whole": False}, "Yes."),
        ("Write `<think>` and `</think>`.", {}, "Write `<think>` and `</think>`."),
        ("SECRET\n</think>\n\nYes.", {"may_begin_inside": True}, "Yes."),
        ("SECRET <think> SECRET</think>Yes.", {"may_begin_inside": True}, "Yes."),
        ("SECRET", {"may_begin_inside": True, "is_whole": False}, ""),
        ("Yes.", {"may_begin_inside": True}, "Yes."),
    ],
)
def test_a_tag_that_lacks_its_partner(text, how, shown):
    assert {written(chunks, **how)[0] for chunks in every_split(text)} == {shown}


@pytest.mark.parametrize(
    ("text", "shown", "cited"),
    [
        ("Five days [1].", "Five days.", [0]),
        ("Five days[2][1]. More [1, 2]", "Five days. More", [1, 0, 0, 1]),
        ("保修两年【2】。运费[^1]。", "保修两年。运费。", [1, 0]),
        ("[2] Yes", "Yes", [1]),
        ("Use `a[1]` [2].", "Use `a[1]`.", [1]),
        ("```\na[1] ` [2]\n```\nDone [1]", "```\na[1] ` [2]\n```\nDone", [0]),
        ("A stray `\nhere [1]", "A stray `\nhere", [0]),
        ("[Docs](https://a.example/b)[1]", "[Docs](https://a.example/b)", [0]),
        ("Read sys.argv[1] [1].", "Read sys.argv[1].", [0]),
        ("See [1](https://a.example).", None, []),
        ("See [this][1].\n\n[1]: https://a.example", None, []),
        ("https://a.example/?x[1]=2", None, []),
        ("~~~\nb [1]\n~~~", None, []),
        ("Not [3], [0], [1, 9], [2024] or [", None, []),
    ],
)
def test_markers_become_citations_but_code_and_links_survive(text, shown, cited):
    for chunks in every_split(text):
        assert written(chunks) == (shown or text, cited), chunks


@given(soup("[1]", "[", "]", "2", ",", " ", "(", ":", "`", "```", "~", "\n", "a", "【1】"), CUTS)
def test_where_the_chunks_end_changes_nothing(text, cuts):
    assert written(split(text, cuts)) == written(text) == written([text])


@pytest.mark.parametrize("first", ["Yes", "好", "<b", "[Docs", "1", "**"])
def test_the_first_delta_is_not_held_back(first):
    reply = Reply(sheet := Sheet(), PASSAGES)
    reply.add_text(first)
    reply.pass_on()
    assert sheet.text == first
