"""The first and the last step of an erasure: closing the account, and deleting it."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.capacity.budget import spender_of
from agent.privacy.fence import person_of
from agent.privacy.files import disown
from agent.privacy.holdings import NAMING, has_id
from messaging.sign_in.accounts import ACCOUNTS, Account, revoke
from messaging.users import Role
from protocol.errors import Refused, Status
from storage.access_tables import audit_log
from storage.media_tables import uploads
from storage.tables import inboxes, token_use, users

CUSTOMERS = (Role.GUEST.value, Role.MEMBER.value)
ACTIONS_ON_A_PERSON = (
    "add_user", "change_user", "disable_user", "enable_user", "reset_user", "make_sign_in_code",
    "export_customer",
)  # fmt: skip
"""In the audit log. Another entry's target, such as an FAQ entry, may have the same id."""


def alias_of(customer_id: str) -> str:
    """What the audit log calls an erased customer. Whoever knows the id can still find them."""
    return f"erased:{person_of(customer_id)[:12]}"


async def close_account(connection: AsyncConnection, customer_id: str) -> None:
    """A `userid` has none. Refuses the team's own, and a bot."""
    is_it = has_id(users.c.id, customer_id)
    role = await connection.scalar(select(users.c.role).where(is_it).with_for_update())
    if role not in (None, *CUSTOMERS):
        reason = "That is a bot or one of the team, and not a customer."
        raise Refused(Status.ALREADY_REQUESTED, reason)
    for row in (await connection.execute(ACCOUNTS.where(is_it))).all():
        # Nobody can write to a guest, befriend one or add one to a group.
        await revoke(connection, Account(*row), is_disabled=True, role=Role.GUEST.value)


async def delete_accounts(connection: AsyncConnection, user_ids: Sequence[str]) -> None:
    """With the few rows that still name them. From then on, the ids are free."""
    await connection.execute(delete(users).where(users.c.id.in_(user_ids)))
    for column in (inboxes.c.user_id, *NAMING):
        await connection.execute(delete(column.table).where(column.in_(user_ids)))
    await disown(connection, uploads.c.owner.in_(user_ids))
    spenders = list(map(spender_of, user_ids))
    await connection.execute(delete(token_use).where(token_use.c.spender.in_(spenders)))


async def unname_in_audit_log(connection: AsyncConnection, customer_id: str) -> None:
    is_on_a_person = audit_log.c.action.in_(ACTIONS_ON_A_PERSON)
    named = update(audit_log).where(audit_log.c.target == customer_id, is_on_a_person)
    await connection.execute(named.values(target=alias_of(customer_id)))
