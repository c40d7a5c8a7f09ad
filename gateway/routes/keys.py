"""Named API keys over HTTP. No named key may call these, so none can widen or outlive itself."""

from typing import Annotated

from msgspec import Meta, Struct

from gateway.api import Call, Routes
from gateway.http_auth import Access
from messaging.api_keys import ApiKey, KeyScope
from storage.tables import NAME_LENGTH

routes = Routes("API keys")


class NewKey(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=NAME_LENGTH)]
    scope: KeyScope = KeyScope.ASK


class MadeKey(Struct):
    """`secret` is the bearer token. It is never shown again."""

    key: ApiKey
    secret: str


class LiveKeys(Struct):
    keys: list[ApiKey]


@routes.get("/api/keys", Access.OWNER)
async def list_keys(call: Call) -> LiveKeys:
    """Lists the named keys, newest first."""
    return LiveKeys(await call.services.keys.live())


@routes.post("/api/keys", Access.OWNER, status=201, errors=(409,))
async def make_key(call: Call, body: NewKey) -> MadeKey:
    """Makes a named key."""
    key, secret = await call.services.keys.make(body.name, body.scope, call.actor.id)
    await call.services.rereading.everywhere()
    call.audit(key.name, f"scope: {key.scope}")
    return MadeKey(key, secret)


@routes.delete("/api/keys/{id}", Access.OWNER)
async def revoke_key(call: Call, id: str) -> ApiKey:
    """Revokes a key. It stops working before the reply is sent."""
    key = await call.services.keys.revoke(id)
    await call.services.rereading.everywhere()
    call.audit(key.name)
    return key
