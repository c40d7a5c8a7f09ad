"""What a host site said of a customer: through its server, or only through their browser."""

from typing import Annotated

from msgspec import Meta, Struct, json
from sqlalchemy import select

from messaging.clock import now_ms
from messaging.fields import check_name, check_web_address, cut_to_fit
from messaging.logins import Login
from messaging.users import lock_users
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import NAME_LENGTH, logins
from storage.widget_tables import widget_visitors


class Vouched(Struct):
    """Came from the host site's server, with an API key."""

    name: str
    fields: dict[str, str]


class Claimed(Struct, forbid_unknown_fields=True):
    """Came from the visitor's browser, where they could have changed it."""

    name: Annotated[str, Meta(max_length=NAME_LENGTH)] = ""
    page: Annotated[str, Meta(max_length=2000, description="An HTTP(S) address.")] = ""
    title: Annotated[str, Meta(max_length=200)] = ""


class Visitor(Struct, rename="camel"):
    """As of the last time that the customer had the widget open."""

    verified: Vouched | None
    unverified: Claimed
    seen_at: int


class Visitors:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self, bot_id: str, user_id: str) -> Visitor | None:
        query = select(widget_visitors).filter_by(user_id=user_id, bot_id=bot_id)
        for row in await self._database.rows(query):
            vouched = json.decode(row.vouched, type=Vouched) if row.vouched else None
            return Visitor(vouched, Claimed(row.name, row.page, row.title), row.seen_at)
        return None

    async def note(self, login: Login, bot_id: str, claimed: Claimed) -> None:
        """Fields go with the login, so that of two orders in two tabs staff see the one in use."""
        name = check_name(cut_to_fit(claimed.name), may_be_empty=True)
        page = check_web_address(claimed.page)
        own = select(logins.c.vouched).filter_by(user_id=login.user_id, client_id=login.client_id)
        async with self._database.transaction() as connection:
            # A user who was erased meanwhile has no login left, and gets no row.
            await lock_users(connection, login.user_id)
            for (vouched,) in (await connection.execute(own)).all():
                row = (login.user_id, bot_id, name, page, claimed.title, vouched, now_ms())
                await Bulk(connection).insert(widget_visitors, [row], replace=True)
