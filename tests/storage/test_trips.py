"""Statements that share a trip, and the values in them."""

import asyncio
import random

import pytest
from sqlalchemy import select

from protocol.errors import Refused, Status
from storage.bulk import Bulk
from storage.database import DATABASE_ERRORS, is_conflict
from storage.tables import inboxes, user_settings


async def heads(database):
    return dict(await database.rows(select(inboxes)))


async def test_held_writes_come_before_any_later_statement(database):
    async with database.transaction(holds_writes=True) as connection:
        await Bulk(connection).insert(inboxes, [("a", 1)])
        await connection.execute(inboxes.update().values(head=2))
        await Bulk(connection).insert(inboxes, [("b", 1)])
        assert await Bulk(connection).advance_counters(inboxes, {"b": 5}) == {"b": 1}
    assert await heads(database) == {"a": 2, "b": 6}


async def test_a_held_write_that_fails_stops_the_commit_behind_it(database):
    with pytest.raises(DATABASE_ERRORS) as failure:
        async with database.transaction(holds_writes=True) as connection:
            for name in "aba":
                await Bulk(connection).insert(inboxes, [(name, 1)])
    assert is_conflict(failure.value)
    assert await heads(database) == {}


async def test_writes_held_at_a_refusal_do_not_go_with_the_next_trip(database):
    with pytest.raises(Refused):
        async with database.transaction(holds_writes=True) as connection:
            await Bulk(connection).insert(inboxes, [("a", 1)])
            raise Refused(Status.NOT_FOUND, "no")
    assert await heads(database) == {}


@pytest.mark.parametrize("new_database", ["mysql"], indirect=True)
async def test_a_connection_lost_outside_a_transaction_is_not_handed_out_again(database):
    await database.engine.dispose()
    with pytest.raises(DATABASE_ERRORS):
        async with database.engine.connect() as connection:
            database.cut_connections()
            await Bulk(connection).lock_rows(inboxes, ["a"])
    assert await heads(database) == {}


@pytest.mark.parametrize("new_database", ["mysql"], indirect=True)
async def test_a_batch_for_most_inboxes_does_not_wait_for_another_inbox(database):
    busy, *others = names = [f"user{number}" for number in range(100)]
    async with database.transaction() as connection:
        await Bulk(connection).insert(inboxes, [(name, 0) for name in names])
    async with database.transaction() as holder:
        await Bulk(holder).lock_rows(inboxes, [busy])
        async with asyncio.timeout(10), database.transaction() as connection:
            await Bulk(connection).advance_counters(inboxes, dict.fromkeys(others, 1))
    assert await heads(database) == {busy: 0} | dict.fromkeys(others, 1)


@pytest.mark.parametrize("mode", ["", "NO_BACKSLASH_ESCAPES,ANSI_QUOTES"])
async def test_any_text_is_stored_as_it_is(database, mode):
    pieces = [*"'\"\\%;?_ \0\n\r\x1a`乗😀", "%s", "--", "/*", "\\'", "x" * 2000]
    choices = random.Random(0).choices
    texts = ["".join(choices(pieces, k=n % 9)) for n in range(1200)]
    async with database.transaction(holds_writes=True) as connection:
        if not database.is_sqlite:
            await connection.exec_driver_sql(f"SET sql_mode = '{mode}'")
        rows = [("a", number, "", text, 0) for number, text in enumerate(texts)]
        await Bulk(connection).insert(user_settings, rows)
    stored = await database.rows(select(user_settings).order_by(user_settings.c.scope))
    assert [row.value for row in stored] == texts
