"""Thumbs for answers that were given over HTTP."""

from aiohttp import web
from msgspec import Struct

from agent.learning.votes_http import KEYLESS, Caller, UserId
from gateway.asking import asker_of, is_keyless
from gateway.http_auth import authenticate
from gateway.http_json import json_response, read_json
from gateway.services import SERVICES
from protocol.model import Thumb

routes = web.RouteTableDef()


class _VoteRequest(Struct):
    reference: str
    vote: Thumb | None
    userid: UserId = None


@routes.post("/api/votes")
async def vote(request: web.Request) -> web.Response:
    services, owner = request.app[SERVICES], KEYLESS
    if not is_keyless(request):
        owner = asker_of(request, login := await authenticate(request))
        if login:
            services.dispatch.allowances.vote(login, owner.address)
    body = await read_json(request, _VoteRequest)
    await services.http_votes.cast(Caller.of(owner, body.userid), body.reference, body.vote)
    return json_response({"vote": body.vote})
