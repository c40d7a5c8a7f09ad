"""Upload tickets: a signed permission to store one file. Giving one out writes nothing."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode

from msgspec import Struct, msgpack

from messaging.secret import shared_secret
from storage.database import Database


class Ticket(Struct, frozen=True, array_like=True):
    file_id: str
    owner: str
    by_guest: bool
    name: str
    expires_at: int


class Tickets:
    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()

    @classmethod
    async def open(cls, database: Database) -> "Tickets":
        return cls(await shared_secret(database))

    def write(self, ticket: Ticket) -> str:
        """Needs no escaping in an address."""
        body = urlsafe_b64encode(msgpack.encode(ticket)).decode().rstrip("=")
        return f"{body}.{self._signature(body)}"

    def read(self, text: str) -> Ticket | None:
        body, _, signature = text.partition(".")
        if text.isascii() and hmac.compare_digest(signature, self._signature(body)):
            return msgpack.decode(urlsafe_b64decode(body + "=="), type=Ticket)
        return None

    def _signature(self, body: str) -> str:
        return hmac.digest(self._secret, body.encode(), "sha256").hex()
