"""The secret behind upload tickets and references to answers, and how others are stored."""

import hashlib
import secrets

from sqlalchemy import insert, select

from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.media_tables import upload_secret


async def shared_secret(database: Database) -> str:
    """The first server on a database makes it, and all later ones share it."""
    while (secret := await database.value(select(upload_secret.c.secret))) is None:
        try:
            async with database.transaction() as connection:
                await connection.execute(
                    insert(upload_secret).values(id=1, secret=secrets.token_hex(32))
                )
        except DATABASE_ERRORS as error:
            if not is_conflict(error):
                raise
    return str(secret)


def digest_of(secret: str) -> str:
    """What is stored in its place."""
    return hashlib.sha256(secret.encode()).hexdigest()
