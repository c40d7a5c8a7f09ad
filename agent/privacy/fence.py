"""Keeps an answer that began before an erasure from writing the customer's words back after it."""

from hashlib import sha256

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.privacy_tables import erasures


def person_of(customer_id: str) -> str:
    """Stands for a user's id or a program's `userid`, where the id itself need not be kept."""
    return sha256(f"person {customer_id}".encode()).hexdigest()


async def is_erased_since(connection: AsyncConnection, person: str, since_ms: int) -> bool:
    """Call in the transaction that writes. An erasure then either came first or will find it."""
    began = select(erasures.c.began_at).filter_by(person=person).with_for_update(read=True)
    began_at = await connection.scalar(began)
    return began_at is not None and began_at >= since_ms
