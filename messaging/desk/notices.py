"""What the customer is told. Each says what to type, since FshareIM's clients have no buttons."""

from enum import Enum
from typing import Literal

from protocol.hand_off import Language
from protocol.model import TIP, Content, Notes

_LEAVE_EN = "Write your message here with a phone number or e-mail address, and we will reply."
_LEAVE_ZH = "请直接留言并附上手机号或邮箱，我们会尽快回复。"
_BACK_EN = " Send “cancel” to go back to the bot."
_BACK_ZH = "发送“取消”可返回机器人。"
_KEPT_EN = "We have your message and will reply here. Meanwhile the bot can go on helping you."
_KEPT_ZH = "您的留言已收到，我们会在这里回复。在此期间，您可以继续向机器人提问。"


class Notice(Enum):
    """The name, in lower case, is the kind that native clients and the desk get."""

    QUEUED = (
        "We are finding a person for you. You are number {position} in the queue." + _BACK_EN,
        "正在为您转接人工客服，您排在第 {position} 位。" + _BACK_ZH,
    )
    POSITION = ("You are number {position} in the queue.", "您目前排在第 {position} 位。")
    OFFERED = (
        f"Nobody from our team is available right now. {_LEAVE_EN}{_BACK_EN}",
        f"人工客服暂时不在线。{_LEAVE_ZH}{_BACK_ZH}",
    )
    SUGGESTED = (
        "Nobody from our team is available right now. To leave them a message, send it with your "
        "phone number or e-mail address.",
        "人工客服暂时不在线。如需留言，请把问题和手机号或邮箱一起发来。",
    )
    NOBODY_CAME = (
        f"Sorry, nobody is free to take your chat. {_LEAVE_EN}{_BACK_EN}",
        f"抱歉，暂时没有客服能接待您。{_LEAVE_ZH}{_BACK_ZH}",
    )
    KEPT = (
        f"Sorry, nobody is free to take your chat. {_KEPT_EN}",
        f"抱歉，暂时没有客服能接待您。{_KEPT_ZH}",
    )
    MESSAGE_LEFT = (_KEPT_EN, _KEPT_ZH)
    CONTACT_SAVED = ("Thank you, we have noted how to reach you.", "谢谢，已记下您的联系方式。")
    CANCELLED = ("You are back with the bot.", "已返回机器人，您可以继续提问。")
    ASK_AGAIN = (
        "You are back with the bot. It has not answered your last messages, so please ask again.",
        "已返回机器人。刚才的消息尚未得到回复，请重新提问。",
    )
    WORDS_ONLY = (
        "The bot reads only text. Please put it in words, or send “talk to a human”.",
        "机器人只能识别文字。请用文字描述，或发送“转人工”。",
    )
    JOINED = ("{staff} has joined the conversation.", "客服 {staff} 为您服务。")
    TRANSFERRED = ("{staff} has taken over the conversation.", "已为您转接给客服 {staff}。")
    REQUEUED = (
        "We are finding someone else to help you. You are number {position} in the queue.",
        "正在为您重新安排客服，您排在第 {position} 位。",
    )
    CLOSED = ("This conversation is closed.", "本次会话已结束。")
    RATE = (
        "This conversation is closed. How did we do? Reply with a number from 1 (poor) to 5 "
        "(excellent).",
        "本次服务已结束。请回复 1（很不满意）到 5（非常满意）的数字，为我们评分。",
    )
    RATED = ("Thank you for your rating.", "感谢您的评价。")
    ENDED = ("Sorry, this service is no longer available.", "抱歉，该服务已停止。")

    @property
    def has_position(self) -> bool:
        return "{position}" in self.value[0]

    def content(self, language: Language | Literal[""], staff: str, position: int) -> Content:
        """In both languages, if the customer's is not known."""
        en, zh = self.value
        text = {"en": en, "zh": zh, "": f"{zh} {en}"}[language]
        text = text.format(staff=staff, position=position)
        # A chat shows the detail, and the chat list shows the text.
        return Content(TIP, text, detail=text, notes=Notes(staff=staff, notice=self.name.lower()))
