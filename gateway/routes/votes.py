"""Thumbs for answers that were given over HTTP."""

from msgspec import Struct

from agent.learning.votes_http import UserId
from gateway.api import Call, Routes
from gateway.asking import caller_of
from gateway.http_auth import Access
from protocol.model import Thumb

routes = Routes("Asking")


class NewVote(Struct):
    """`reference` came with the answer. `userid` names the voter, if the question named none."""

    reference: str
    vote: Thumb | None
    userid: UserId = None


class CastVote(Struct):
    vote: Thumb | None


@routes.post("/api/votes", Access.USER, keyless=True)
async def cast_vote(call: Call, body: NewVote) -> CastVote:
    """Gives an answer a thumb, or with `null` takes it back."""
    caller = caller_of(call, body.userid)
    if call.login:
        await call.services.dispatch.allowances.vote(call.login, caller.owner.address)
    await call.services.http_votes.cast(caller, body.reference, body.vote)
    return CastVote(body.vote)
