"""FshareIM's sign-in by code. Its clients call from any origin, and read errors only from a 200."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Struct

from gateway.http_json import http_status, json_response, read_json
from gateway.services import SERVICES
from protocol.errors import Refused, Status
from storage.database import DATABASE_ERRORS, driver_error

log = logging.getLogger(__name__)

_Call: TypeAlias = Callable[[web.Request], Awaitable[dict[str, str] | None]]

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


class _CodeRequest(Struct, rename="camel"):
    mobile: str


class _CodeLogin(_CodeRequest):
    code: str
    client_id: str


async def _send_code(request: web.Request) -> None:
    services, body = request.app[SERVICES], await read_json(request, _CodeRequest)
    await services.codes.send(body.mobile, services.addresses.caller(request))


async def _log_in(request: web.Request) -> dict[str, str]:
    services, body = request.app[SERVICES], await read_json(request, _CodeLogin)
    address = services.addresses.caller(request)
    user_id, token = await services.codes.sign_in(body.mobile, body.code, body.client_id, address)
    return {"userId": user_id, "token": token}


def _in_envelope(call: _Call) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        try:
            body = {"code": 0, "message": "ok", "result": await call(request)}
        except Refused as refusal:
            body = _failure(refusal.status, str(refusal))
        except web.HTTPError as error:
            body = _failure(Status.UNREADABLE, error.text or error.reason)
        except DATABASE_ERRORS as error:
            log.error("%s failed: %s", request.path, driver_error(error))
            body = _failure(Status.SERVER_ERROR, "The database is not answering.")
        response = json_response({key: value for key, value in body.items() if value is not None})
        response.headers.update(_CORS)
        return response

    return handle


def _failure(status: Status, reason: str) -> dict[str, object]:
    return {
        "code": http_status(status),
        "message": f"{_IN_CHINESE.get(status, _BAD_INPUT_IN_CHINESE)} {reason}",
    }


async def _preflight(_request: web.Request) -> web.Response:
    return web.Response(status=204, headers=_CORS)


routes = [
    web.post("/send_code", _in_envelope(_send_code)),
    web.post("/login", _in_envelope(_log_in)),
    web.options("/send_code", _preflight),
    web.options("/login", _preflight),
]
