"""What an operator sets on a bot. Only that is stored, so that the defaults can improve."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import UNSET, Struct, UnsetType

from agent.bots import ASSISTANT, BUILT_IN, GUIDE, Bot, Suggestions
from agent.phrases import Language, Phrase
from messaging.fields import check_name
from protocol.errors import Refused, Status

MAX_WORDS = 20_000
MAX_WORD_LENGTH = 100
MAX_SUGGESTIONS = 10
_MAX_LENGTHS = {
    "subject": 2000,
    "persona": 8000,
    "model": 200,
    "greeting": 2000,
    "fallback": 2000,
    "suggestions": 200,
}
_LANGUAGES: tuple[Language, ...] = ("en", "zh")
_PER_LANGUAGE = ("name", "greeting", "fallback", "suggestions")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

Policy: TypeAlias = Literal["answer", "decline"]
Profile: TypeAlias = dict[str, Any]
"""By the JSON name of a field. A text for customers is kept by language."""
_Text: TypeAlias = str | dict[Language, str | None]


class Change(Struct, rename="camel", forbid_unknown_fields=True):
    """A field that is left out stays as it is. One that is None or empty returns to its default."""

    name: _Text | UnsetType | None = UNSET
    subject: str | UnsetType | None = UNSET
    persona: str | UnsetType | None = UNSET
    language: Literal["auto", "en", "zh"] | UnsetType | None = UNSET
    model: str | UnsetType | None = UNSET
    greeting: _Text | UnsetType | None = UNSET
    suggestions: list[str] | dict[Language, list[str] | None] | UnsetType | None = UNSET
    fallback: _Text | UnsetType | None = UNSET
    off_topic: Policy | UnsetType | None = UNSET
    guest_off_topic: Policy | UnsetType | None = UNSET
    sequential: bool | UnsetType | None = UNSET
    published: bool | UnsetType | None = UNSET
    sensitive_words: list[str] | UnsetType | None = UNSET
    add_sensitive_words: list[str] = []
    remove_sensitive_words: list[str] = []


class View(Struct, rename="camel"):
    """A bot as it is in force, in the shape of a Change."""

    id: str
    built_in: bool
    name: dict[str, str]
    subject: str
    persona: str
    language: str
    model: str
    greeting: dict[str, str]
    suggestions: dict[str, tuple[str, ...]]
    fallback: dict[str, str] | None
    off_topic: Policy
    guest_off_topic: Policy
    sequential: bool
    published: bool
    sensitive_word_count: int
    customised: list[str]
    """The fields that are set, and so do not follow the defaults."""
    sensitive_words: tuple[str, ...] | UnsetType = UNSET


def apply(profile: Profile, change: Change) -> Profile:
    """Raises Refused for a value that is over a limit."""
    given, changed = msgspec.to_builtins(change), dict(profile)
    given.pop("id", None)  # A request to add a bot has it beside the fields.
    words = given.pop("sensitiveWords", profile.get("sensitiveWords")) or []
    added, removed = given.pop("addSensitiveWords"), given.pop("removeSensitiveWords")
    changed["sensitiveWords"] = _word_list([*words, *added], removed) or None
    for field, value in given.items():
        if field in _PER_LANGUAGE:
            own = value if isinstance(value, dict) else dict.fromkeys(_LANGUAGES, value)
            checked = {language: _checked(field, text) for language, text in own.items()}
            changed[field] = _without_none(profile.get(field, {}) | checked) or None
        else:
            changed[field] = _checked(field, value)
    return _without_none(changed)


def default_bot(bot_id: str, support_contact: str = "") -> Bot:
    added = replace(ASSISTANT, id=bot_id, name=Phrase(bot_id, bot_id), is_published=False)
    bot = BUILT_IN.get(bot_id, added)
    if not support_contact or bot is GUIDE:
        return bot
    next_step = Phrase(
        f"Try asking in other words, or contact us: {support_contact}",
        f"您可以换个说法再问，或联系我们：{support_contact}",
    )
    return replace(bot, next_step=next_step)


def resolve(default: Bot, profile: Profile) -> Bot:
    get = profile.get
    name = get("name", {})
    if default.id in BUILT_IN:
        name = default.name._asdict() | name
    suggestions = {language: tuple(own) for language, own in get("suggestions", {}).items()}
    language = get("language", default.language)
    return replace(
        default,
        name=_either(name) or default.name,
        subject=get("subject", default.subject),
        persona=get("persona", default.persona),
        language=None if language == "auto" else language,
        model=get("model", default.model),
        greeting=default.greeting._replace(**get("greeting", {})),
        suggestions=Suggestions(**default.suggestions._asdict() | suggestions),
        fallback=_either(get("fallback", {})) or default.fallback,
        answers_off_topic=get("offTopic", _policy(default.answers_off_topic)) == "answer",
        answers_guests_off_topic=(
            get("guestOffTopic", _policy(default.answers_guests_off_topic)) == "answer"
        ),
        is_sequential=get("sequential", default.is_sequential),
        is_published=get("published", default.is_published),
        sensitive_words=tuple(get("sensitiveWords", default.sensitive_words)),
    )


def view_of(bot_id: str, profile: Profile, *, with_words: bool = True) -> View:
    bot = resolve(default_bot(bot_id), profile)
    return View(
        bot.id,
        bot.id in BUILT_IN,
        bot.name._asdict(),
        bot.subject,
        bot.persona,
        bot.language or "auto",
        bot.model,
        bot.greeting._asdict(),
        bot.suggestions._asdict(),
        bot.fallback._asdict() if bot.fallback else None,
        _policy(bot.answers_off_topic),
        _policy(bot.answers_guests_off_topic),
        bot.is_sequential,
        bot.is_published,
        len(bot.sensitive_words),
        sorted(profile),
        bot.sensitive_words if with_words else UNSET,
    )


def _checked(field: str, value: Any) -> Any:
    """What to store, or None for the default."""
    if isinstance(value, list):
        if len(value) > MAX_SUGGESTIONS:
            raise _invalid(f"A bot suggests at most {MAX_SUGGESTIONS} questions in a language.")
        # An empty list is kept, since it is how to switch the guide's suggestions off.
        return list(dict.fromkeys(filter(None, (_checked(field, each) for each in value))))
    if not isinstance(value, str):
        return value
    if field == "name":
        return check_name(value, may_be_empty=True) or None
    text = _CONTROLS.sub("", value).strip()
    if len(text) > (limit := _MAX_LENGTHS.get(field, len(text))):
        raise _invalid(f"A text for {field} has {len(text):,} characters. The limit is {limit:,}.")
    if field == "model" and not re.fullmatch(r"\S*", text):
        raise _invalid("A model's name has no spaces.")
    return text or None


def _word_list(words: Iterable[str], removed: Iterable[str]) -> list[str]:
    """Each once, whatever its case, in the order given."""
    kept: dict[str, str] = {}
    for word in filter(None, map(_tidy_word, words)):
        if len(word) > MAX_WORD_LENGTH:
            raise _invalid(
                f"A sensitive word has at most {MAX_WORD_LENGTH} characters, "
                f"and {word[:20]!r}… has {len(word):,}."
            )
        kept.setdefault(word.casefold(), word)
    for word in removed:
        kept.pop(_tidy_word(word).casefold(), None)
    if len(kept) > MAX_WORDS:
        raise _invalid(f"That makes {len(kept):,} sensitive words. The limit is {MAX_WORDS:,}.")
    return list(kept.values())


def _tidy_word(word: str) -> str:
    return _CONTROLS.sub("", " ".join(word.split()))


def _either(texts: Mapping[str, str]) -> Phrase | None:
    """A text in one language serves for the other too."""
    if not texts:
        return None
    return Phrase(texts.get("en") or texts["zh"], texts.get("zh") or texts["en"])


def _policy(answers: bool) -> Policy:
    return "answer" if answers else "decline"


def _without_none(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _invalid(reason: str) -> Refused:
    return Refused(Status.INVALID_PARAMETER, reason)
