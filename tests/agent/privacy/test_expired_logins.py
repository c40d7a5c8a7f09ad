"""A widget's login holds the host site's fields, even if its user never opened the chat."""

from functools import partial

from sqlalchemy import select, update

from storage.tables import logins
from tests.support.admin_calls import call, once
from tests.support.turns import database_of


async def test_a_retention_period_removes_those_that_expired(server):
    user_id = server.login().user_id
    for order in range(25):
        await call(server, "/api/widgets/guide/logins", {"userId": user_id, "fields": {"n": order}})
    async with database_of(server) as database:
        async with database.transaction() as connection:
            own = update(logins).filter_by(user_id=user_id, bot_id="guide")
            await connection.execute(own.values(expires_at=1))
        await call(server, "/api/retention", {"days": 3650}, "PUT")
        held = select(logins.c.vouched).filter_by(user_id=user_id)
        await once(partial(database.rows, held), lambda rows: rows == [(None,)])
    await call(server, "/api/retention", {"days": None}, "PUT")
