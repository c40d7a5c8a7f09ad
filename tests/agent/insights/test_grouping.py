"""Which questions are taken to ask the same thing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.insights.grouping import Meaning, group
from agent.insights.wordings import miss_digest


def by_words(*questions):
    return group(questions, [None] * len(questions))


@pytest.mark.parametrize(
    "pair",
    [
        ("Do you sell gift cards?", "Can I buy a gift card?"),
        ("可以货到付款吗", "支持货到付款吗？"),
        ("能不能貨到付款", "可以货到付款吗"),
        ("Where is my order 88231907?", "where is order #55120934"),
        ("K200 warranty", "What is the warranty on the k-200?"),
    ],
)
def test_wordings_of_one_question_are_joined(pair):
    assert by_words(*pair) == [[0, 1]]


@pytest.mark.parametrize(
    "pair",
    [
        ("Do you ship to Canada?", "Do you sell gift cards?"),
        ("How long is the warranty on the K200?", "How long is the warranty on the K300?"),
        ("Do you ship to Canada?", "Can you ship to Germany"),
        ("How do I track my order?", "How do I split my order?"),
        ("发新疆包邮吗", "发西藏也包邮吗"),
        ("v585多少钱", "v585保修多久？"),
        ("How do I turn on two-step verification?", "How do I turn off two-step verification?"),
        ("请给我发邮政快递", "请不要给我发邮政快递"),
        ("怎么申请退货", "怎么申请换货"),
    ],
)
def test_questions_that_differ_in_what_matters_are_kept_apart(pair):
    assert by_words(*pair) == [[0], [1]]


def test_meaning_joins_what_shares_few_words_and_overrules_no_difference():
    same, other = (Meaning(row, 0) for row in np.eye(2, dtype=np.float32))
    pair = ["Do you deliver to Canada?", "Do you ship to Canada?"]
    assert group(pair, [None, same]) == group(pair, [other, same]) == [[0], [1]]
    assert group(pair, [same, same]) == [[0, 1]]
    assert group(["K200 price", "K300 price"], [same, same]) == [[0], [1]]


@settings(max_examples=40)
@given(st.lists(st.text("ab 12退货不?\0", max_size=12), max_size=8))
def test_each_question_is_in_one_group(questions):
    assert sorted(at for own in by_words(*questions) for at in own) == [*range(len(questions))]


def test_only_a_question_is_a_miss():
    assert miss_digest("Hi, 可以貨到付款嗎？") == miss_digest("可以货到付款吗") != 0
    for text in (None, "", "你好", "thanks!", "转人工", "talk to a human", "2", "？？"):
        assert miss_digest(text) == 0
