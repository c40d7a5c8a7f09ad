"""A question as people type it in a chat: in fragments, around a mention, or as a pick."""

import re
from collections.abc import Iterable, Sequence

from agent import small_talk
from agent.knowledge.query import Query
from agent.knowledge.terms import fold, wording

_MAX_FRAGMENT_LENGTH = 100
_ASKS = re.compile(
    r"[?吗]|什么|怎[么样]|如何|为何|多[少久长大]|[哪谁几啥咋]|是否|[能可]否|(.)[不没]\1"
    r"|我[要想]|帮我"
    r"|\b(?:what|when|where|which|who|why|how)\b|^(?:can|could|do|does|is|are|will|may)\b"
    r"|\bi (?:want|need)\b"
)
_TRAILS_OFF = (",", "、", ":", "...")
_ENDS = ("。", ".", "!")
_LEADING_MENTION = re.compile(r"^\s*[@＠]\S+\s")
_NUMBERS = {
    name: number
    for number, names in enumerate(("1 一 one first", "2 二 two second", "3 三 three third"), 1)
    for name in names.split()
}
_PICK = re.compile(
    rf"(?:我?选择?|the|number|option|no)? ?第? ?({'|'.join(_NUMBERS)})"
    r" ?(?:st|nd|rd|[个项条号])? ?(?:one|吧)?(?: ?please)?"
)
_YES = re.compile(r"yes(?: please)?|yeah|yep|ok|okay|[是对好][的啊]?|嗯+|没错")


def is_fragment(text: str) -> bool:
    """Whether it only leads up to the next message: a greeting, an opener or a bare subject.

    In doubt it is not. It then gets an answer of its own, and the next message has it as memory.
    """
    if len(text) > _MAX_FRAGMENT_LENGTH:
        return False
    if small_talk.reply_to(text):
        return True
    text = small_talk.without_opener(text)
    folded = fold(text).strip()
    if _ASKS.search(folded):
        return False
    if folded.endswith(_TRAILS_OFF):
        return True
    query = Query(text)
    words, characters = (
        sum(query.boosts[term] == 1 for term in terms)
        for terms in (query.terms.stems, query.terms.characters)
    )
    # A subject is one English word, or up to three Chinese characters.
    return 3 * words + characters <= 3 and not folded.endswith(_ENDS)


def is_question(text: str) -> bool:
    return bool(_ASKS.search(fold(text)))


def promises_more(texts: Sequence[str]) -> bool:
    """Whether these messages announce a question, and have not asked it yet."""
    return is_fragment(texts[-1]) and any(
        small_talk.has_opener(text) and small_talk.reply_to(text) for text in texts
    )


def number_picked(text: str) -> int | None:
    """The place in a list that it names, if it says nothing else."""
    pick = _PICK.fullmatch(wording(text)) if len(text) <= _MAX_FRAGMENT_LENGTH else None
    return _NUMBERS[pick[1]] if pick else None


def asks_back(answer: str) -> bool:
    return answer.rstrip().endswith(("?", "？"))


def is_yes(text: str) -> bool:
    return bool(_YES.fullmatch(wording(text)))


def as_context(earlier: Iterable[str]) -> list[str]:
    """What search is given of the earlier questions."""
    return [
        small_talk.without_opener(question)
        for question in earlier
        if not (small_talk.reply_to(question) or number_picked(question))
    ]


def without_mention(text: str, names: Iterable[str]) -> str:
    """A client may write a name that only its user has for the bot, so a leading one goes too."""
    known = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    whole = r"(?!(?<=[a-z0-9])[a-z0-9_])"
    mention = rf"(?<![a-z0-9_./])[@＠](?:{known}){whole}[\s,，:：]*"
    rest, count = re.subn(mention, "", text, flags=re.IGNORECASE)
    return (rest if count else _LEADING_MENTION.sub("", text)).strip()
