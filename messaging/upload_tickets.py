"""Upload tickets: a signed permission to store one file. Giving one out writes nothing."""

import hmac
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode

from msgspec import Struct, msgpack
from sqlalchemy import insert, select

from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.media_tables import upload_secret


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
        """The first server on a database makes the secret, and all later ones share it."""
        while (secret := await database.value(select(upload_secret.c.secret))) is None:
            try:
                async with database.transaction() as connection:
                    await connection.execute(
                        insert(upload_secret).values(id=1, secret=secrets.token_hex(32))
                    )
            except DATABASE_ERRORS as error:
                if not is_conflict(error):
                    raise
        return cls(secret)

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
