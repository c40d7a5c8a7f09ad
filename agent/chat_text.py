"""A question as people type it in a chat: in fragments, or around a mention."""

import re
from collections.abc import Iterable

from agent import phrases
from agent.knowledge.query import Query
from agent.knowledge.terms import fold

_MAX_FRAGMENT_LENGTH = 100
_ASKS = re.compile(
    r"[?吗]|什么|怎[么样]|如何|为何|多[少久长大]|[哪谁几啥咋]|是否|[能可]否|(.)[不没]\1"
    r"|我[要想](?!问|咨询|了解|请教|知道)|帮我"
    r"|\b(?:what|when|where|which|who|why|how)\b|^(?:can|could|do|does|is|are|will|may)\b"
    r"|\bi (?:want|need)(?! to (?:ask|know))\b"
)
_TRAILS_OFF = (",", "、", ":", "...")
_ENDS = ("。", ".", "!")
_ANY = phrases.Phrase("", "")
_LEADING_MENTION = re.compile(r"^\s*[@＠]\S+\s")


def is_fragment(text: str) -> bool:
    """Whether it only leads up to the next message: a greeting, an opener or a bare subject.

    In doubt it is not. It then gets an answer of its own, and the next message has it as memory.
    """
    if len(text) > _MAX_FRAGMENT_LENGTH:
        return False
    if phrases.small_talk(text, _ANY):
        return True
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


def without_mention(text: str, names: Iterable[str]) -> str:
    """A client may write a name that only its user has for the bot, so a leading one goes too."""
    known = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    whole = r"(?!(?<=[a-z0-9])[a-z0-9_])"
    mention = rf"(?<![a-z0-9_./])[@＠](?:{known}){whole}[\s,，:：]*"
    rest, count = re.subn(mention, "", text, flags=re.IGNORECASE)
    return (rest if count else _LEADING_MENTION.sub("", text)).strip()
