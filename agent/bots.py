"""The bots that every installation has."""

from dataclasses import dataclass

from sqlalchemy import insert, select

from agent.phrases import Language, Phrase
from messaging.users import Role, Users
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.tables import bots


@dataclass(frozen=True)
class Bot:
    id: str
    name: Phrase
    subject: str
    """What counts as on topic. Only the model reads it."""
    greeting: Phrase
    next_step: Phrase
    """Where to go when the bot does not know."""
    suggestions: tuple[Phrase, ...] = ()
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
    (
        Phrase("What is Feida?", "飞答是什么？"),
        Phrase("How do I add my own knowledge?", "怎么添加自己的知识？"),
        Phrase("How do I connect Claude?", "怎么接入 Claude？"),
        Phrase("How do I sign in my own users?", "怎么让我自己的用户登录？"),
    ),
)


async def register(database: Database, users: Users, bot: Bot) -> None:
    if await database.value(select(bots.c.id).where(bots.c.id == bot.id)):
        return
    await users.ensure(bot.id, Role.BOT, f"{bot.name.en} {bot.name.zh}")
    try:
        async with database.transaction() as connection:
            await connection.execute(insert(bots).values(id=bot.id, knowledge_version=0))
    except DATABASE_ERRORS as error:
        # Another process may have started at the same moment.
        if not is_conflict(error):
            raise
