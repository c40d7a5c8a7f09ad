"""Who is at the desk, as SQL has it."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Select, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.desk.rules import HandOffRules
from messaging.users import Role
from protocol.hand_off import Offer
from storage.bulk import Bulk
from storage.desk_tables import desk_staff
from storage.tables import users

HEARTBEAT_MS = 10_000
_LEASE_MS = 3 * HEARTBEAT_MS

TEAM = (
    select(users.c.id)
    .outerjoin(desk_staff, desk_staff.c.user_id == users.c.id)
    .where(users.c.role.in_([Role.STAFF.value, Role.ADMIN.value]), ~users.c.is_disabled)
)


def is_connected(now: int) -> ColumnElement[bool]:
    return desk_staff.c.is_connected & (desk_staff.c.seen_at > now - _LEASE_MS)


def present(rules: HandOffRules, now: int) -> Select[str]:
    """Those at the desk, or gone for less than the grace period."""
    return TEAM.where(is_connected(now) | (desk_staff.c.seen_at > now - rules.grace_seconds * 1000))


async def team_offer(connection: AsyncConnection, rules: HandOffRules, now: int) -> Offer:
    """With no account that could read it, not even a message is taken."""
    if not rules.enabled:
        return "none"
    found = await connection.scalars(
        TEAM.with_only_columns(is_connected(now) & ~desk_staff.c.is_away).distinct()
    )
    if not (are_online := found.all()):
        return "none"
    return "person" if any(are_online) and rules.is_open(now) else "message"


async def note_seen(
    connection: AsyncConnection, user_ids: Collection[str], now: int, *, connected: bool = False
) -> None:
    """Leaves away those who are away, and connected those who are connected."""
    rows = [(user_id, False, connected, now) for user_id in sorted(user_ids)]
    await Bulk(connection).merge(desk_staff, rows)


async def note_gone(connection: AsyncConnection, user_ids: Collection[str], now: int) -> None:
    """Their grace period begins now, unless their lease ran out earlier."""
    are_these = desk_staff.c.user_id.in_(user_ids) & is_connected(now)
    await connection.execute(
        update(desk_staff).where(are_these).values(is_connected=False, seen_at=now)
    )
