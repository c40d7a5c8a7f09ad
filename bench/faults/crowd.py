"""Users who have connected before, written straight to SQL. Signing thousands in takes minutes."""

import secrets
from hashlib import sha256

from sqlalchemy import Engine, insert

from messaging.clock import now_ms
from messaging.users import Role
from protocol.cipher import make_token
from storage.tables import inboxes, logins, sync_marks, users
from tests.support.server import Login

EMPTY_HEAD = 1
_CLIENT_ID = "phone"


def enrol(engine: Engine, count: int) -> list[Login]:
    names, now = [f"crowd{n}" for n in range(count)], now_ms()
    person = {"role": Role.MEMBER.value, "updated_at": now, "is_disabled": False, "revoked_at": 0}
    made = []
    with engine.begin() as connection:
        connection.execute(insert(users), [person | {"id": n, "display_name": n} for n in names])
        connection.execute(insert(inboxes), [{"user_id": n, "head": EMPTY_HEAD} for n in names])
        devices = [{"user_id": name, "client_id": _CLIENT_ID} for name in names]
        mark = {"covered": EMPTY_HEAD, "heard_at": now}
        connection.execute(insert(sync_marks), [device | mark for device in devices])
        rows = []
        for name, device in zip(names, devices, strict=True):
            credential, secret = secrets.token_bytes(24), secrets.token_urlsafe(12)
            kept = {"secret": secret, "credential_digest": sha256(credential).hexdigest()}
            rows.append(device | kept | {"created_at": now})
            made.append(Login(name, _CLIENT_ID, make_token(credential, secret)))
        connection.execute(insert(logins), rows)
    return made
