"""What customers type, and when the team is open. The examples are model-labelled."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from messaging.desk.rules import HandOffRules, OpeningSpan
from messaging.desk.wording import asks_for_person, cancels, contact_in, rating_in

ASKS = """
转人工|人工客服|人工|轉人工|转 人 工|转人工！！|我要转人工谢谢|人工人工人工
给我转人工客服|找客服
我要人工|帮我找个真人|有人工客服吗？|请问有没有人工|能不能转人工|可以转人工吗|我想和真人聊
不要机器人，转人工|能不能来个真人对话|叫你们客服出来|让真人来回答我|我想和客服聊聊|请求人工服务
需要人工帮助|接入人工客服|请人工介入
你答非所问，我要找人工客服|呼叫客服|人工服务|请转接人工客服处理|客服|不想跟机器人说话我要转人工
talk to a human|Real person|human|AGENT!|I want to speak with a real person, please|live agent
Can I talk to someone?|connect me to customer service|I need a human|get me a representative
This is useless. Transfer me to an agent|I don't want a bot, I want a human
speak to a person about this
Is there a real person there?|operator please|I don't understand let me talk to a human
how do I contact a damn agent|I want help chatting with an assistant|怎么联系人工改地址"""
DOES_NOT = """
人工智能是什么|不要转人工|不用转人工了|别转人工|无需人工|人工费多少|需要人工审核吗
人工客服几点上班|我不要人工客服|不需要人工|我不想找人工|先别给我转人工
你是真人吗|有真人照片吗|这是人工养殖的吗|转人工是什么意思|客服电话是多少|如何转人工智能专业|客服你好
安装要人工吗|怎么退货|取消转人工|我要人工草坪|人工客服态度很好
is a human resources form needed|Is this safe for human consumption?|I don't want to talk to a human
no need to transfer me to an agent|Are you a real person?|What is a user agent|human error
Which operator?|I don't need a real person
What time can I talk to a human|How much per person|Do I need a travel agent|talk to human resources
Does it transfer to a person's account|Do I need an agent|Can the app talk to the support server
客服，这个有货吗|联系人工作单位要填吗|How do I contact customer service?
Talk to the assistant app|我已经跟客服说了|不想和客服聊"""


def listed(text):
    return text.strip().replace("\n", "|").split("|")


def test_requests_for_a_person():
    assert [text for text in listed(ASKS) if not asks_for_person(text)] == []
    assert [text for text in listed(DOES_NOT) if asks_for_person(text)] == []


def test_only_a_bare_cancel_cancels():
    assert all(
        map(cancels, listed("取消|取消排队|不等了。|算了吧|不要转人工|Cancel|never mind|“cancel”"))
    )
    assert not any(map(cancels, listed("取消订单|cancel my order|怎么取消|算了一下运费|")))


@pytest.mark.parametrize(
    ("read", "text", "found"),
    [
        (rating_in, " 5 ", (5, "")),
        (rating_in, "４分，还行！", (4, "还行！")),
        (rating_in, "1 star. Too slow", (1, "Too slow")),
        (rating_in, "5/5", (5, "")),
        *(
            (rating_in, text, None)
            for text in ("0", "6", "55", "3 days ago", "1,000元", "2.5", "5分钟了")
        ),
        (contact_in, "电话１３８００１３８０００谢谢", "电话13800138000"),
        (contact_in, "请联系kim.li@example.com。", "kim.li@example.com"),
        (contact_in, "call +44 20 7946 0958", "+44 20 7946 0958"),
        (contact_in, "加我微信：tea_lover88", "微信:tea_lover88"),
        *(
            (contact_in, text, "")
            for text in ("订单 20270104123456789", "Order 1234567", "微信支付")
        ),
    ],
)
def test_ratings_and_contacts(read, text, found):
    assert read(text) == found


@given(st.text())
def test_any_text_can_be_read(text):
    assert not (asks_for_person(text) and cancels(text))
    assert (rating_in(text) or (1,))[0] in range(1, 6) and len(contact_in(text)) <= 400


@pytest.mark.parametrize(
    ("span", "utc", "is_open"),
    [
        # New York's clocks go forward on Sunday 14 March 2027, and back on 7 November.
        ((4, "09:00", "17:00"), "2027-03-12 13:30", False),
        ((0, "09:00", "17:00"), "2027-03-15 13:30", True),
        ((0, "09:00", "17:00"), "2027-03-15 21:00", False),
        ((5, "22:00", "02:00"), "2027-11-07 05:30", True),
        ((5, "22:00", "02:00"), "2027-11-07 06:30", True),
        ((5, "22:00", "02:00"), "2027-11-07 07:00", False),
        ((6, "22:00", "06:00"), "2027-01-04 10:59", True),
        ((6, "22:00", "06:00"), "2027-01-03 10:59", False),
        ((0, "00:00", "24:00"), "2027-01-05 04:59", True),
    ],
)
def test_opening_hours_follow_the_wall_clock(span, utc, is_open):
    rules = HandOffRules(time_zone="America/New_York", hours=(OpeningSpan(*span),))
    at = datetime.fromisoformat(utc).replace(tzinfo=UTC)
    assert rules.is_open(int(at.timestamp() * 1000)) is is_open
