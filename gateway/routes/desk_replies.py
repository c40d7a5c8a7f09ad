"""Canned replies over HTTP."""

from msgspec import Struct

from agent.desk.canned import CannedReply, CannedText
from gateway.api import Call, Routes
from gateway.http_auth import Access

routes = Routes("Canned replies")


class CannedList(Struct):
    replies: list[CannedReply]


class RemovedReply(Struct):
    removed: str


@routes.get("/api/desk/replies", Access.STAFF)
async def list_canned_replies(call: Call) -> CannedList:
    """Lists the team's canned replies, by shortcut."""
    return CannedList(await call.services.desk_tools.replies.all())


@routes.post("/api/desk/replies", Access.STAFF, status=201, errors=(409,), audited=True)
async def add_canned_reply(call: Call, body: CannedText) -> CannedReply:
    """Adds a canned reply, under a shortcut that no other has."""
    reply = await call.services.desk_tools.replies.add(body)
    call.audit(reply.id, f"/{reply.shortcut}")
    return reply


@routes.put("/api/desk/replies/{id}", Access.STAFF, errors=(409,), audited=True)
async def change_canned_reply(call: Call, id: str, body: CannedText) -> CannedReply:
    """Replaces a canned reply's shortcut and text."""
    reply = await call.services.desk_tools.replies.change(id, body)
    call.audit(reply.id, f"/{reply.shortcut}")
    return reply


@routes.delete("/api/desk/replies/{id}", Access.STAFF, audited=True)
async def remove_canned_reply(call: Call, id: str) -> RemovedReply:
    """Removes a canned reply for the whole team."""
    await call.services.desk_tools.replies.remove(id)
    return RemovedReply(id)
