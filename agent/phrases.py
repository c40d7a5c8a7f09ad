"""What the bots say in their own words, in the customer's language."""

import re
from typing import Literal, NamedTuple, TypeAlias

from agent.knowledge.terms import RUNS

Language: TypeAlias = Literal["en", "zh"]

# Addresses, model numbers and "ok" are written alike in both languages.
_NEUTRAL = re.compile(r"(?<![!-~])(?:[!-~]*(?:\d|://|@)[!-~]*|ok(?:ay)?(?![a-z]))", re.IGNORECASE)


class Phrase(NamedTuple):
    en: str
    zh: str

    def say(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en


DONT_KNOW = Phrase(
    "I don't know: I found nothing about that in my knowledge base. ",
    "抱歉，我不知道：知识库里没有找到相关内容。",
)
NO_KNOWLEDGE = Phrase(
    "I don't know: my knowledge base is still empty. ", "抱歉，我不知道：我的知识库还是空的。"
)
SOURCE = Phrase("Source: ", "来源：")
NEXT_STEP = Phrase("Next: ", "下一步：")
SEE_ALSO = Phrase("See also: ", "另见：")
WELCOME = Phrase("You're welcome! Ask me anything else.", "不客气！还有问题可以继续问我。")
NOTED = Phrase("All right. Ask me anything else.", "好的，还有问题可以继续问我。")
GOODBYE = Phrase("Goodbye!", "再见！")
GO_AHEAD = Phrase("Of course. What would you like to know?", "好的，请讲。")
# An offer is known in a stored answer by these words, so a change would close the open ones.
DID_YOU_MEAN = Phrase(
    "I'm not sure what you mean. Is it one of these? Choose one, or reply with its number.",
    "您是想问以下问题吗？请选择，或回复序号。",
)
DID_YOU_MEAN_THIS = Phrase(
    "I'm not sure what you mean. Is it this? Choose it, or reply yes.",
    "您是想问这个问题吗？请选择，或回复“是”。",
)
OFF_TOPIC = Phrase(
    "Sorry, that is outside what I can help with. Please ask me about our products and services.",
    "抱歉，这个问题不在我的服务范围内。欢迎咨询我们的产品和服务。",
)
NOT_FOR_POLICIES = Phrase(
    "Sorry, I can't confirm that: I give prices and policies only from my knowledge base. ",
    "抱歉，这一点我无法确认：价格和政策只能以知识库为准。",
)
SENSITIVE = Phrase(
    "Sorry, I can't discuss that. Please ask something else.",
    "抱歉，这个话题我无法回答，请换个问题。",
)

OVERLOADED = Phrase(
    "We are getting a lot of questions right now. Please try again shortly.",
    "当前咨询量较大，请稍后再试。",
)
BUSY = Phrase(
    "Sorry, the AI model is busy right now. Please try again in a moment.",
    "抱歉，AI 模型当前繁忙，请稍后再试。",
)
STALLED = Phrase(
    "Sorry, the AI model stopped responding. Please try again.", "抱歉，AI 模型响应超时，请重试。"
)
CUT_OFF = Phrase(
    "Sorry, this answer was cut off before it was complete. Please try again.",
    "抱歉，回答意外中断，内容不完整，请重试。",
)
TOO_LONG = Phrase(
    "Sorry, this answer reached its length limit and was cut off. Try a narrower question.",
    "抱歉，回答达到长度上限，内容不完整。请把问题问得更具体一些。",
)
DECLINED = Phrase(
    "Sorry, the AI model declined to answer this question.", "抱歉，AI 模型拒绝回答这个问题。"
)
MODEL_ERROR = Phrase(
    "Sorry, the AI model returned an error, so I could not answer. Please try again later.",
    "抱歉，AI 模型出错，暂时无法回答，请稍后再试。",
)
INTERNAL_ERROR = Phrase(
    "Sorry, something went wrong on our side, so I could not answer. Please try again.",
    "抱歉，系统出错，暂时无法回答，请重试。",
)
QUESTION_TOO_LONG = Phrase(
    "Sorry, that message is too long for me. Please send a shorter question.",
    "抱歉，这条消息太长了，请把问题写得简短一些。",
)


def language_of(*texts: str, default: Language = "en") -> Language:
    """That of the first text with words in it. Chinese often carries English names."""
    for text in texts:
        runs = RUNS.findall(_NEUTRAL.sub(" ", text[:1000]))
        characters = sum(len(run) for run, _ in runs)
        words = sum(word.isalpha() for _, word in runs)
        if characters or words:
            return "zh" if characters >= words else "en"
    return default
