"""The word matcher, whole and on a stream."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.words import MASK, Censor, Words

WORDS = Words(["赌博", "赌博网站", "网站开发", "ass", "Big Rival", "K9", "café", " "])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("不要赌博。", "不要#。"),
        ("賭博網站好", "#好"),
        ("赌博网站开发了", "#了"),
        ("赌\u200b博和赌**博**", "#和#**"),
        ("an ＡＳＳ, a class, to assess", "an #, a class, to assess"),
        ("他是ass吗", "他是#吗"),
        ("ass", "#"),
        ("big\n  rival and big rivalry", "# and big rivalry"),
        ("Ｋ９ K90", "# K90"),
        ("cafe\u0301s and CAFÉ", "cafe\u0301s and #"),
    ],
)
def test_a_word_is_masked_in_any_form_and_an_english_one_only_whole(text, masked):
    assert WORDS.masked(text) == masked.replace("#", MASK)
    assert WORDS.is_in(text) and not WORDS.is_in(WORDS.masked(text))


def test_a_word_may_begin_with_any_mark():
    words = Words(["^a", "]b", "\\c", "-d", "$e"])
    assert words.masked("^a ]b \\c -d $e 0e") == f"{MASK} " * 5 + "0e"


PIECES = [*"赌賭博网站开发asSＳcl *\u200b9k", "ass", "big ", "rival", "赌博", "网站"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.data())
def test_a_stream_is_masked_the_same_wherever_it_is_cut(text, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    censor = Censor(WORDS)
    shown = [censor.feed(text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]
    assert "".join(shown) + censor.feed("", is_last=True) == WORDS.masked(text)


def test_only_what_could_start_a_word_is_held_back():
    censor = Censor(WORDS)
    assert [censor.feed(text) for text in ("Hello", " 打赌", "吗", " as", "k")] == [
        *("Hello", " 打", "赌吗", " ", "ask")
    ]
