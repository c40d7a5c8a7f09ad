"""SQLite has no statistics to go by, and can take an index that fits nearly every row."""

from sqlalchemy import select, text

from messaging.users import PEOPLE, has_role
from storage.tables import users
from tests.support.databases import on_sqlite


@on_sqlite
async def test_users_picked_by_id_are_not_read_by_role(database):
    query = select(users).where(users.c.id.in_(list("abcdefgh")), has_role(*PEOPLE))
    sql = query.compile(database.engine, compile_kwargs={"literal_binds": True})
    ((*_, plan),) = await database.rows(text(f"EXPLAIN QUERY PLAN {sql}"))
    assert plan.endswith("(id=?)")
