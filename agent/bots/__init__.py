"""What a bot is, and the two that every installation has."""

from dataclasses import dataclass
from typing import NamedTuple

from agent.phrases import Language, Phrase


class Suggestions(NamedTuple):
    en: tuple[str, ...] = ()
    zh: tuple[str, ...] = ()


_NONE = Suggestions()


@dataclass(frozen=True)
class Bot:
    id: str
    name: Phrase
    subject: str
    """What counts as on topic. Only the model reads it."""
    greeting: Phrase
    next_step: Phrase
    """Where to go when the bot does not know."""
    suggestions: Suggestions = _NONE
    persona: str = ""
    """How to speak. Only the model reads it."""
    language: Language | None = None
    """With none, it answers in the customer's."""
    model: str = ""
    """Writes its answers, in place of the one set for all bots."""
    answers_off_topic: bool = True
    answers_guests_off_topic: bool = False
    is_sequential: bool = False
    """Always classifies, then grades each passage, then generates."""
    sensitive_words: tuple[str, ...] = ()
    fallback: Phrase | None = None
    """Replaces all that it says when it does not know, `next_step` included."""
    is_published: bool = True
    """Whether guests can see and use it."""


ASSISTANT = Bot(
    "assistant",
    Phrase("Assistant", "智能助手"),
    "the organisation that runs this chat, its products, services and policies, and anything "
    "else that its knowledge base covers",
    Phrase("Hello! How can I help you?", "您好！请问有什么可以帮您？"),
    Phrase(
        "Try asking in other words, or contact our support team.",
        "您可以换个说法再问，或联系人工客服。",
    ),
)
GUIDE = Bot(
    "guide",
    Phrase("Feida Guide", "飞答向导"),
    "Feida (飞答), this self-hosted chat server and support bot: installing, configuring, using "
    "and integrating it",
    Phrase(
        "Hello! I answer questions about Feida, from its manual.",
        "您好！我会根据使用手册回答关于飞答的问题。",
    ),
    Phrase(
        "Try asking in other words, or look through Feida's README and docs folder.",
        "您可以换个说法再问，或查阅飞答的 README 和 docs 目录。",
    ),
    Suggestions(
        (
            "What is Feida?",
            "How do I add my own knowledge?",
            "How do I connect Claude?",
            "How do I sign in my own users?",
        ),
        ("飞答是什么？", "怎么添加自己的知识？", "怎么接入 Claude？", "怎么让我自己的用户登录？"),
    ),
)
BUILT_IN = {bot.id: bot for bot in (ASSISTANT, GUIDE)}
