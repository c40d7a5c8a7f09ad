"""What is posted, where it may go, and how replies are read."""

import json
import re
from ipaddress import ip_network

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace
from yarl import URL

from gateway.webhooks.attempts import Attempt, Letter
from gateway.webhooks.groups import group_letter, read_reply
from gateway.webhooks.hooks import Hook, check_url
from gateway.webhooks.notices import Waiter, inert, notice_of
from gateway.webhooks.poster import Poster
from gateway.webhooks.signing import signed_letter
from protocol.errors import Refused
from tests.support.receiver import Receiver

HOOK = Hook("hook_1", "", "json", "http://127.0.0.1/send?key=k", "", (), "en", True, "")
NOTICE = notice_of([Waiter("assistant", "Tea", "a/b", "Ann", False)], "zh", "http://127.0.0.1")
TEXT = "[Feida] 有客户正在等待人工客服：Ann（Tea）"
LINK = "http://127.0.0.1/desk#/desk/assistant/a%2Fb"


def letter_to(service, secret="", at=0):
    letter = group_letter(replace(HOOK, format=service, secret=secret), NOTICE, at)
    return dict(letter.url.query), json.loads(letter.body)


def test_a_signature_is_that_of_the_standards_own_example():
    hook = replace(HOOK, secret="whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    letter = signed_letter(
        hook, "msg_p5jXN8AQM9LWM0D4loKWxJek", b'{"test": 2432232314}', 1614265330000
    )
    assert letter.headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_each_service_gets_its_own_shape_and_signature():
    plain = {"msgtype": "text", "text": {"content": f"{TEXT}\n{LINK}"}}
    assert letter_to("wecom") == letter_to("dingtalk") == ({"key": "k"}, plain)
    signed = {
        "key": "k",
        "timestamp": "1599360473000",
        "sign": "tGWkA5eQOQNCNPDgphtxIoNLO+/gD8Lcb705KQoRzeY=",
    }
    assert letter_to("dingtalk", "SECdemo", 1599360473000) == (signed, plain)
    assert letter_to("feishu", "demo", 100_000)[1] == {
        "msg_type": "text",
        "content": {"text": f"{TEXT}\n{LINK}"},
        "timestamp": "100",
        "sign": "jquNHnVOwmDRfw+vqTIrY5dooJAgi5EcRtLsQE4wfXg=",
    }
    assert letter_to("slack")[1] == {"text": f"{TEXT}\n<{LINK}|打开工作台>", "unfurl_links": False}


@pytest.mark.parametrize(
    ("service", "reply", "expected"),
    [
        ("wecom", b'{"errcode":0,"errmsg":"ok"}', Attempt(200)),
        ("wecom", b'{"errcode":45009}', Attempt(200, "rate_limited", 45009, 60)),
        ("wecom", b"<html>Sign in</html>", Attempt(200, "bad_reply")),
        ("dingtalk", b'{"errcode":310000}', Attempt(200, "refused", 310000)),
        ("dingtalk", b'{"errcode":130101}', Attempt(200, "rate_limited", 130101, 600)),
        ("feishu", b'{"StatusCode":0}', Attempt(200)),
        ("feishu", b'{"code":19021,"msg":"sign match fail"}', Attempt(200, "refused", 19021)),
        ("feishu", b"{}", Attempt(200, "bad_reply")),
        ("slack", b"ok", Attempt(200)),
        ("slack", b"<html>", Attempt(200, "bad_reply")),
    ],
)
def test_http_200_is_not_yet_success(service, reply, expected):
    assert read_reply(service, Attempt(200), reply) == expected


@given(st.text() | st.text("@<>!|&*_~`[]():/.。\n\u202eaw1 "))
@example('<at user_id="all">x</at> <!channel> @all [a](http://a.example) www.a.example *b*')
def test_a_name_holds_no_mention_markup_or_link(name):
    assert not re.search(r"[@<>&*_~`\[\]():/\n\u202e]|[.。]\S", inert(name))


def test_many_waiting_customers_fit_in_one_wecom_post():
    crowd = [Waiter("b", "B", "c", "😀" * 64, False)] * 16
    notice = notice_of(crowd, "en", "http://127.0.0.1")
    assert notice.text.startswith("[Feida] 16 customers are waiting")
    assert len((notice.text + notice.link).encode()) < 2048


async def test_a_private_address_needs_the_setting_and_no_redirect_is_followed():
    async with Receiver() as receiver:
        receiver.replies["/moved"] = {"status": 307, "headers": {"Location": f"{receiver.url}/new"}}
        receiver.replies["/busy"] = {"status": 429, "headers": {"Retry-After": "7"}}
        receiver.replies["/long"] = {"body": b"x" * 2**20}

        async def post(path, *allowed):
            poster = Poster(allowed)
            attempt, reply = await poster.post(Letter(URL(receiver.url + path), b"{}"))
            await poster.close()
            return attempt, len(reply)

        with pytest.raises(Refused, match="private"):
            check_url(receiver.url, ())
        assert await post("/") == (Attempt(problem="private_address"), 0)
        assert receiver.received == []

        own = ip_network("127.0.0.1/32")
        assert await post("/moved", own) == (Attempt(307, "redirect"), 0)
        assert await post("/busy", own) == (Attempt(429, "rate_limited", 0, 7), 0)
        assert await post("/long", own) == (Attempt(200), 8192)
        assert receiver.at("/new") == []
    assert await post("/", own) == (Attempt(problem="no_connection"), 0)
