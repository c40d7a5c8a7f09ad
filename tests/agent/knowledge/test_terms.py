"""What holds of search terms for any text."""

import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from agent.knowledge.query import Query
from agent.knowledge.terms import terms

TYPED = st.text("abcXYZ0189 -./'?退货发票价格，", max_size=40)
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_TRADITIONAL = str.maketrans("货发价", "貨發價")


@given(TYPED)
def test_case_width_and_script_make_no_difference(text):
    for form in (text.upper(), text.translate(_WIDE), text.translate(_TRADITIONAL)):
        assert terms(form) == terms(text)


@given(st.text(max_size=60) | st.text(st.characters(max_codepoint=0x3100), max_size=60))
def test_any_text_makes_a_query_of_its_own_terms_each_one_token(text):
    found = terms(text)
    assert " ".join(found).split() == found
    assert set(Query(text).boosts) == set(found)
    assert terms(unicodedata.normalize("NFD", text)) == found


@given(st.text("退货发票价格", min_size=2, max_size=12), st.data())
def test_any_two_characters_of_a_passage_find_it(text, data):
    at = data.draw(st.integers(0, len(text) - 2))
    assert set(terms(text[at : at + 2])) <= set(terms(text))
