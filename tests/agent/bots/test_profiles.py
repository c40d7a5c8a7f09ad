"""What is stored for a change, and the bot that it makes."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.bots import ASSISTANT, GUIDE
from agent.bots.profile import MAX_WORDS, Change, apply, default_bot, resolve, view_of
from agent.phrases import Phrase
from feida.settings import Settings
from feida.wiring import CHINESE_ENCODER, open_core
from protocol.errors import Refused


def after(*changes):
    profile = {}
    for change in changes:
        profile = apply(profile, msgspec.convert(change, Change))
    return profile


def test_only_what_is_set_is_stored_and_a_reset_follows_the_default_again():
    assert after({"greeting": {"zh": "来啦"}}) == {"greeting": {"zh": "来啦"}}
    changes = {"name": "G", "suggestions": [], "published": False, "sensitiveWords": ["x"]}
    assert resolve(GUIDE, after(changes)).suggestions == ((), ())
    assert after(changes, dict.fromkeys(changes)) == after({"persona": "p"}, {"persona": " "}) == {}
    assert resolve(GUIDE, {}) == GUIDE


def test_a_text_is_changed_one_language_at_a_time():
    profile = after({"name": "Tea"}, {"name": {"zh": "茶"}}, {"fallback": {"zh": "请拨 400"}})
    bot = resolve(default_bot("tea"), profile)
    assert (bot.name, bot.fallback) == (Phrase("Tea", "茶"), Phrase("请拨 400", "请拨 400"))
    assert resolve(ASSISTANT, after({"name": {"zh": "小飞"}})).name == Phrase("Assistant", "小飞")


def test_the_support_contact_reaches_every_bot_but_the_guide():
    for bot_id in ("assistant", "tea"):
        assert all("400-123" in text for text in default_bot(bot_id, "400-123").next_step)
    assert default_bot("guide", "400-123") == GUIDE


def test_an_added_bot_is_hidden_and_declines_guests_off_topic_questions():
    view = view_of("tea", {})
    assert (view.published, view.off_topic, view.guest_off_topic) == (False, "answer", "decline")


@pytest.mark.parametrize(
    "change",
    [
        {"name": "x" * 65},
        {"persona": "x" * 8001},
        {"model": "two words"},
        {"suggestions": list("abcdefghijk")},
        {"suggestions": {"zh": ["长" * 201]}},
        {"addSensitiveWords": ["x" * 101]},
        {"sensitiveWords": [f"w{n}" for n in range(MAX_WORDS + 1)]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_value_over_its_limit_is_refused(change):
    with pytest.raises(Refused):
        after(change)


@given(st.lists(st.tuples(st.booleans(), st.lists(st.sampled_from(["a", "A", " b", "坏", ""])))))
def test_words_are_added_and_removed_as_a_set_that_ignores_case(steps):
    expected = set()
    for adds, words in steps:
        plain = {word.strip().lower() for word in words if word}
        expected = expected | plain if adds else expected - plain
    changes = [{("add" if adds else "remove") + "SensitiveWords": own} for adds, own in steps]
    assert sorted(map(str.lower, after(*changes).get("sensitiveWords", []))) == sorted(expected)


@pytest.mark.parametrize("chosen", [None, "my-encoder"])
async def test_a_chinese_bot_gets_the_chinese_encoder_unless_one_is_chosen(
    chosen, tmp_path, monkeypatch
):
    monkeypatch.setenv("FEIDA_ENCODER", chosen or "")
    settings = Settings(data=tmp_path)
    # No library is checked here, so nothing is fetched.
    async with open_core(settings, with_manual=False) as core:
        registry, seen = core.agent.registry, []
        for language in ("zh", "en"):
            await registry.store.change("assistant", Change(language=language))
            await registry.read()
            seen.append(registry.libraries["assistant"].encoder)
    assert seen == [chosen or CHINESE_ENCODER, settings.encoder]
