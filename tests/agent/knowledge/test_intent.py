"""Which questions may share a cached search."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from agent.knowledge.cache.intent import intent_of
from agent.knowledge.cache.searches import Asked
from agent.knowledge.query import Query

SLOTS = ["5", "50", "5.0", "-5", "5%", "$5", "1/2", "1.2", "2²", "22", "五", "十五", "XR-200"]
SLOTS += ["XR-2000", "C", "C#", "C++", "US", "us", "mW", "MW", "Pro", "北京", "上海", "发", "髮"]
NEGATIONS = ["not", "no", "never", "without", "can't", "un", "不", "没", "未", "别", "非"]
WORDS = ["from", "to", "can", "ship", "the", "and", "what", "about", "it", "从", "到", "能", "退"]
sentences = st.lists(st.sampled_from(SLOTS + NEGATIONS + WORDS), min_size=2, max_size=7)
joiners = st.sampled_from([" ", ""])


def intent(question, *earlier):
    return Asked(question, earlier, 4, False).intent


@given(sentences, joiners, st.data())
def test_another_slot_or_a_negation_or_another_order_is_another_question(words, joiner, data):
    at, changed = data.draw(st.integers(0, len(words) - 1)), list(words)
    match data.draw(st.sampled_from(["slot", "negation", "order"])):
        case "slot":
            changed[at] = data.draw(st.sampled_from(SLOTS))
        case "negation":
            changed.insert(at, data.draw(st.sampled_from(NEGATIONS)))
        case "order":
            changed = data.draw(st.permutations(words))
    first, second = (joiner.join(["so", *each]) for each in (words, changed))
    assume(first != second)
    assert intent(first) != intent(second)


@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=3), min_size=2, max_size=2, unique_by=str)
)
def test_other_earlier_questions_make_another_question(histories):
    assert intent("price", *histories[0]) != intent("price", *histories[1])


@given(
    st.lists(st.sampled_from([*SLOTS, *WORDS, *"  ?!.。~？５Ｘ'’I,\n", "What", "s"])).map("".join)
)
def test_keywords_see_nothing_that_an_intent_drops(text):
    def seen(query):
        return query.terms, query.wording, query.boosts, query.refers_back

    assert seen(Query(" ".join(text.split()))) == seen(Query(intent_of(text)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("How do I pay?", " how do i  pay"),
        ("ＸＲ２００怎么退货？？", "XR200怎么退货"),
        ("It broke.", "it broke!"),
    ],
)
def test_what_a_keyboard_adds_makes_no_new_question(first, second):
    assert intent(first) == intent(second)
