"""Retention takes many chats in one transaction, and still judges each by itself."""

from sqlalchemy import event, select

from agent.privacy.chats import empty_chats
from agent.privacy.retention import Retention
from bench import desk_data
from messaging.clock import time_of
from storage.desk_tables import desk_chats, hand_offs
from storage.tables import messages, turns
from tests.support.inside import node


async def chats_by_message(database):
    return dict(await database.rows(select(messages.c.id, messages.c.conversation)))


async def test_open_chats_stay_and_an_answer_goes_with_its_question(database):
    await desk_data.fill(database, 80)
    stored, states = await chats_by_message(database), await database.rows(select(desk_chats))
    open_keys = {row.conversation for row in states if row.state in ("queued", "follow_up")}
    asked = await database.rows(select(turns).order_by(turns.c.id))
    crossing = next(turn for turn in asked[80:] if turn.conversation not in open_keys)
    retention, queries = Retention(database, await node(database), None, None), []
    event.listen(database.engine.sync_engine, "after_cursor_execute", lambda *_: queries.append(1))

    await retention._trim_chats([row.conversation for row in states], time_of(crossing.id) + 1)

    assert len(queries) < len(states)
    kept = {
        key: chat for key, chat in stored.items() if key > crossing.answer_id or chat in open_keys
    }
    assert await chats_by_message(database) == kept and len(kept) < len(stored)
    chats, handed = [
        {key for (key,) in await database.rows(select(table.c.conversation))}
        for table in (desk_chats, hand_offs)
    ]
    assert chats == set(kept.values()) and open_keys <= handed <= chats


async def test_a_chat_that_is_held_back_meanwhile_loses_nothing(database):
    await desk_data.fill(database, 3)
    stored = await chats_by_message(database)
    held, *others = sorted(set(stored.values()))

    async def guard(_connection, keys):
        return [key for key in keys if key != held]

    assert await empty_chats(database, [held, *others], guard=guard) == others
    assert await chats_by_message(database) == {k: c for k, c in stored.items() if c == held}
