"""FshareIM's sign-in by code. Its clients call from any origin, and read errors only from a 200."""

import logging
from collections.abc import Awaitable

from aiohttp import web
from msgspec import Struct

from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.http_json import http_status, json_response, read_json
from gateway.routes.logins import GrantedLogin
from protocol.errors import Refused, Status
from storage.database import DATABASE_ERRORS, driver_error

log = logging.getLogger(__name__)

routes = Routes("Signing in")

# No cookie is ever read, so another site gains nothing by calling.
_CORS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "Content-Type",
    "Access-Control-Max-Age": "86400",
}
# These clients show the message as it is, and say nothing of their language.
_IN_CHINESE = {
    Status.BAD_CREDENTIALS: "验证码错误或已过期。",
    Status.RATE_LIMITED: "操作太频繁，请稍后再试。",
    Status.SERVER_ERROR: "服务暂时不可用，请稍后再试。",
    Status.NO_PERMISSION: "该账号已停用。",
}
_BAD_INPUT_IN_CHINESE = "输入有误，请检查手机号或邮箱。"


class CodeRequest(Struct, rename="camel"):
    """`mobile` may also be an e-mail address."""

    mobile: str


class CodeLogin(CodeRequest):
    code: str
    client_id: str


class CodeEnvelope(Struct, omit_defaults=True):
    """`code` is 0, or the HTTP status that the failure stands for."""

    code: int
    message: str
    result: GrantedLogin | None = None


@routes.post("/send_code", Access.PUBLIC, takes=CodeRequest, returns=CodeEnvelope, calls_out=True)
async def send_code(call: Call) -> web.Response:
    """Sends a sign-in code. Any origin may call, and the status is always 200."""

    async def send() -> None:
        body = await read_json(call.request, CodeRequest)
        await call.services.codes.send(body.mobile, call.services.addresses.caller(call.request))

    return await _in_envelope(call, send())


@routes.post("/login", Access.PUBLIC, takes=CodeLogin, returns=CodeEnvelope)
async def sign_in_by_code(call: Call) -> web.Response:
    """Signs in with a code. Any origin may call, and the status is always 200."""

    async def sign_in() -> GrantedLogin:
        body = await read_json(call.request, CodeLogin)
        address = call.services.addresses.caller(call.request)
        return GrantedLogin(
            *await call.services.codes.sign_in(body.mobile, body.code, body.client_id, address)
        )

    return await _in_envelope(call, sign_in())


async def _in_envelope(call: Call, work: Awaitable[GrantedLogin | None]) -> web.Response:
    try:
        body = CodeEnvelope(0, "ok", await work)
    except Refused as refusal:
        body = _failure(refusal.status, str(refusal))
    except web.HTTPError as error:
        body = _failure(Status.UNREADABLE, error.text or error.reason)
    except DATABASE_ERRORS as error:
        log.error("%s failed: %s", call.request.path, driver_error(error))
        body = _failure(Status.SERVER_ERROR, "The database is not answering.")
    response = json_response(body)
    response.headers.update(_CORS)
    return response


def _failure(status: Status, reason: str) -> CodeEnvelope:
    message = f"{_IN_CHINESE.get(status, _BAD_INPUT_IN_CHINESE)} {reason}"
    return CodeEnvelope(http_status(status), message)


async def _preflight(_request: web.Request) -> web.Response:
    return web.Response(status=204, headers=_CORS)


preflights = [web.options(each.path, _preflight) for each in routes.operations]
