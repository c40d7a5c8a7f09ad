"""What a team's group is told. It names customers and quotes none of them."""

import re
import string
from collections.abc import Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote

from agent.phrases import Phrase

_MAX_NAME_LENGTH = 30
_MAX_NAMED = 5
_TO_FULL_WIDTH = {
    ord(mark): ord(mark) + 0xFEE0 for mark in string.punctuation if mark not in ".,'-"
}
_DOT_IN_A_HOST = re.compile(r"[.。．｡․﹒](?! |$)")

_WAITING = Phrase("A customer is waiting: {} ({})", "有客户正在等待人工客服：{}（{}）")
_LEFT_MESSAGE = Phrase(
    "A customer is waiting for a follow-up: {} ({})", "有客户留言，等待跟进：{}（{}）"
)
_SEVERAL = Phrase("{} customers are waiting: {}", "有 {} 位客户正在等待：{}")
_COMMA = Phrase(", ", "、")
_TRIAL = Phrase(
    "This is a test. Waiting customers will appear here.",
    "这是一条测试消息。有客户等待时会在这里提醒。",
)
_OPEN = Phrase("Open the desk", "打开工作台")


class Waiter(NamedTuple):
    bot: str
    bot_name: str
    customer: str
    name: str
    left_message: bool


class Notice(NamedTuple):
    text: str
    link: str
    label: str


def desk_link(base_url: str, *chat: str) -> str:
    return f"{base_url}/desk#/desk" + "".join(f"/{quote(part, safe='')}" for part in chat)


def notice_of(waiters: Sequence[Waiter], language: Literal["en", "zh"], base_url: str) -> Notice:
    """With nobody, a test. Each begins with "Feida", which a group's keyword rule can name."""
    link = desk_link(base_url)
    if not waiters:
        text = _TRIAL.say(language)
    elif len(waiters) == 1:
        (one,) = waiters
        phrase = _LEFT_MESSAGE if one.left_message else _WAITING
        text = phrase.say(language).format(inert(one.name), inert(one.bot_name))
        link = desk_link(base_url, one.bot, one.customer)
    else:
        names = _COMMA.say(language).join(inert(each.name) for each in waiters[:_MAX_NAMED])
        text = _SEVERAL.say(language).format(len(waiters), names)
        text += "…" if len(waiters) > _MAX_NAMED else ""
    return Notice(f"[Feida] {text}", link, _OPEN.say(language))


def inert(name: str) -> str:
    """With no mark that any of the services reads as a mention, markup or a link."""
    text = "".join(filter(str.isprintable, " ".join(name.split())))
    if len(text) > _MAX_NAME_LENGTH:
        text = text[:_MAX_NAME_LENGTH] + "…"
    return _DOT_IN_A_HOST.sub("·", text).translate(_TO_FULL_WIDTH)
