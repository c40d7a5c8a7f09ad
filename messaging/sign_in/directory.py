"""Accounts a page at a time, for admins: the team first, then members, then guests."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import ColumnElement, false, func, or_, select, true

from messaging.fields import as_mobile
from messaging.sign_in.accounts import ACCOUNTS, Account
from messaging.users import PEOPLE, Role
from storage.database import Database
from storage.matching import holds_text
from storage.tables import users

_ORDER = [role.value for role in (*PEOPLE, Role.GUEST)]


class AccountPage(Struct):
    """`counts` has the matches in every role, and `total` those in the roles asked for."""

    users: list[Account]
    total: int
    counts: dict[str, int]


async def page_of_accounts(
    database: Database, search: str, roles: Sequence[str], offset: int, limit: int
) -> AccountPage:
    matches = _matching(database, search.strip())
    counting = select(users.c.role, func.count()).where(matches).group_by(users.c.role)
    found = {row[0]: row[1] for row in await database.rows(counting)}
    counts = {role: found.get(role, 0) for role in _ORDER}
    wanted = [role for role in _ORDER if role in roles or not roles]
    page: list[Account] = []
    # Role by role, so that a page of the team never waits for the guests to be sorted.
    for role in wanted:
        if offset < counts[role] and len(page) < limit:
            ids = select(users.c.id).where(matches, users.c.role == role).order_by(users.c.id)
            own = ids.offset(offset).limit(limit - len(page)).subquery()
            rows = await database.rows(
                ACCOUNTS.join(own, own.c.id == users.c.id).order_by(own.c.id)
            )
            page += [Account(*row) for row in rows]
        offset = max(offset - counts[role], 0)
    return AccountPage(page, sum(counts[role] for role in wanted), counts)


def _matching(database: Database, search: str) -> ColumnElement[bool]:
    if not search:
        return true()
    if not (search := " ".join(search.split())).isprintable():
        return false()
    texts = (users.c.id, users.c.display_name, users.c.email)
    return or_(
        holds_text(database, search, *texts),
        holds_text(database, as_mobile(search) or search, users.c.mobile),
    )
