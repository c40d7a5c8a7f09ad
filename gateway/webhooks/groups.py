"""The group bots of WeCom, DingTalk, Feishu and Slack: their payloads, replies and pace."""

from typing import NamedTuple

import msgspec
from yarl import URL

from gateway.webhooks.attempts import Attempt, Letter
from gateway.webhooks.hooks import Format, Hook
from gateway.webhooks.notices import Notice
from gateway.webhooks.signing import signature


class Pace(NamedTuple):
    seconds_apart: float
    too_fast_codes: tuple[int, ...] = ()
    penalty_seconds: float = 60


# WeCom and DingTalk take 20 posts a minute, Feishu 100 and Slack 60.
PACES: dict[Format, Pace] = {
    "json": Pace(0),
    "wecom": Pace(3.5, (45009,)),
    "dingtalk": Pace(3.5, (130101, 410100), penalty_seconds=600),
    "feishu": Pace(1, (11232,)),
    "slack": Pace(1.1),
}


class _Verdict(msgspec.Struct):
    errcode: int | None = None
    code: int | None = None
    older_code: int | None = msgspec.field(default=None, name="StatusCode")


def group_letter(hook: Hook, notice: Notice, now_ms: int) -> Letter:
    url, text = URL(hook.url), f"{notice.text}\n{notice.link}"
    body: dict[str, object] = {"msgtype": "text", "text": {"content": text}}
    if hook.format == "dingtalk" and hook.secret:
        sign = signature(hook.secret.encode(), f"{now_ms}\n{hook.secret}".encode())
        url = url.update_query(timestamp=now_ms, sign=sign)
    elif hook.format == "feishu":
        body = {"msg_type": "text", "content": {"text": text}}
        if hook.secret:
            seconds = str(now_ms // 1000)
            sign = signature(f"{seconds}\n{hook.secret}".encode(), b"")
            body |= {"timestamp": seconds, "sign": sign}
    elif hook.format == "slack":
        body = {"text": f"{notice.text}\n<{notice.link}|{notice.label}>", "unfurl_links": False}
    return Letter(url, msgspec.json.encode(body))


def read_reply(kind: Format, attempt: Attempt, reply: bytes) -> Attempt:
    """All but Slack refuse with HTTP 200 and a code in the body."""
    code = 0 if kind == "slack" and reply.strip() == b"ok" else _code_in(reply)
    if code is None:
        return attempt._replace(problem=attempt.problem or "bad_reply")
    if code in (pace := PACES[kind]).too_fast_codes:
        return Attempt(attempt.status, "rate_limited", code, pace.penalty_seconds)
    return attempt._replace(problem="refused", code=code) if code else attempt


def _code_in(reply: bytes) -> int | None:
    try:
        verdict = msgspec.json.decode(reply, type=_Verdict)
    except (ValueError, RecursionError):
        return None
    codes = msgspec.structs.astuple(verdict)
    return next((code for code in codes if code is not None and abs(code) < 2**31), None)
