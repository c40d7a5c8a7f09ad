"""What people say around a question: greetings, openers, thanks and goodbyes."""

import re
from unicodedata import normalize

from agent import phrases
from agent.knowledge.terms import wording

_GREETING = (
    r"(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there)?(?![-a-z0-9])"
    r"|(?:客服|亲)?(?:[你您]好(?![像多久])|在[吗么嘛]|在不在|有人在?[吗么]|嗨|哈喽"
    r"|(?:[早晚]上|[上中下]午)好(?!像))[呀啊]?"
)
_OPENER = (
    r"(?:(?:i(?:['’]ve| have)?(?: got)? a |(?:just )?a (?=quick)|(?=quick))(?:quick )?question"
    r"|(?:i(?: want| wanted| need|['’]d like| would like) to (?:ask|know)|(?:can|could|may) i ask)"
    r"(?! (?:you )?for\b)(?: you)?(?: something| a question)?|excuse me)(?: about)?(?![a-z0-9])"
    r"|我?还?(?:有|想?问|想?请教|想?咨询)一?个问题|打扰(?:一下|了)"
    r"|(?:我?还?[想要]|我)?(?:请?问|咨询|请教|了解)(?:一下|下(?![单载午周个次架雨]))"
    r"|请问|我还?想(?:问问?(?!题)|咨询|请教|了解|知道)"
)
_LEAD = re.compile(
    rf"\s*(?:(?:{_GREETING}|(?P<opener>{_OPENER}))[\s,.!?:~，。！？：～、…]*)*", re.I
)
# Character for character, so that a match's end is a place in the text as it was typed.
_SIMPLIFIED = str.maketrans("問請諮詢個題嗎麼還擾親囉載單", "问请咨询个题吗么还扰亲喽载单")
_MAX_LENGTH = 100
_NODS = ("👍", "👌", "🙏")
_CLOSING = re.compile(
    r"(?:(?:(?P<bye>goodbye|bye|see you|再见|拜拜)"
    r"|(?P<thanks>(?:thanks|thank you|thx|谢谢|多谢|感谢)(?: a lot| (?:very|so) much|你|您)?)"
    r"|okay|ok|got it|i see|alright|great|好的?|嗯|哦|噢|收到|明白|知道了|懂了)[了啦哈吧]? ?)+"
)


def without_opener(text: str) -> str:
    """Also without a greeting. Empty if nothing follows them."""
    return text[_lead(text).end() :]


def has_opener(text: str) -> bool:
    """Whether it announces a question, as "我想问一下" does."""
    return bool(_lead(text)["opener"])


def reply_to(text: str, greeting: phrases.Phrase = phrases.GO_AHEAD) -> phrases.Phrase | None:
    """None if it says anything more than small talk."""
    if len(text) > _MAX_LENGTH:
        return None
    text = normalize("NFKC", text)
    if text.startswith(_NODS) and not wording(text):
        return phrases.NOTED
    if not (words := wording(without_opener(text))):
        return phrases.GO_AHEAD if has_opener(text) else greeting
    if not (closing := _CLOSING.fullmatch(words)):
        return None
    if closing["bye"]:
        return phrases.GOODBYE
    return phrases.WELCOME if closing["thanks"] else phrases.NOTED


def _lead(text: str) -> re.Match[str]:
    lead = _LEAD.match(text[: 2 * _MAX_LENGTH].translate(_SIMPLIFIED))
    assert lead  # It matches an empty text.
    return lead
