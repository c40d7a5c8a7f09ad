"""The transition table: against its documentation, and under bursts that share a commit."""

import asyncio
import json
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from random import Random

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import delete, select

from messaging.desk import ledger
from messaging.desk.moves import MOVES, SILENT, Move, after
from messaging.desk.staff import Doing
from messaging.desk.team import note_seen
from messaging.records import content_of
from messaging.turns import Outcome, TurnState
from messaging.users import Role
from protocol import requests
from protocol.errors import Refused, Status
from protocol.hand_off import State
from protocol.model import MAX_INT64, TEXT, TIP, Content, Conversation
from storage.desk_tables import desk_chats, hand_offs
from storage.tables import inbox_entries, inboxes, messages, turns
from storage.webhook_tables import webhook_deliveries
from tests.support.inside import node, online, send_all

ROOT = Path(__file__).parents[3]
BOT, STAFF = "helper", ("ann", "bob")
TEXTS = ("A question?", "A question?", "talk to a human", "cancel", "5", "kim@example.com")


def test_the_manual_has_the_table():
    lines = (ROOT / "docs" / "hand-off.md").read_text().splitlines()
    start = next(n for n, line in enumerate(lines) if line.startswith("| Move |"))
    rows = lines[start : lines.index("", start)]
    (_, *states), _, *moves = (row.replace("`", "").strip("|").split("|") for row in rows)
    written = {state.strip(): {} for state in states}
    for move, *cells in moves:
        for row, cell in zip(written.values(), cells, strict=True):
            row |= {move.strip(): cell.strip()} if cell.strip() else {}
    assert written == MOVES


def test_any_other_move_is_refused_and_no_state_is_a_trap():
    for state in State:
        for move in set(Move) - set(MOVES[state]):
            with pytest.raises(Refused, match=move.replace("_", " ")) as refusal:
                after(state, move)
            assert refusal.value.status is Status.ALREADY_REQUESTED
        reached = {state}
        for _ in State:
            reached |= {to for each in reached for to in MOVES[each].values()}
        assert reached == set(State)


async def team_node(database):
    messaging = await node(database)
    await messaging.users.ensure(BOT, Role.BOT)
    for staff_id in STAFF:
        await messaging.users.ensure(staff_id, Role.STAFF)
    async with database.transaction() as connection:
        await note_seen(connection, STAFF, MAX_INT64, connected=True)
    return messaging


def some_action(random, messaging, feed):
    desk, sending = messaging.desk, messaging.sending
    doing = Doing(BOT, feed.login.user_id, random.choice(STAFF), overrules=False)

    def say():
        said = requests.Send(Conversation(BOT), Content(TEXT, random.choice(TEXTS)))
        return sending.send(feed, said, lambda _: None)

    async def answer():
        if sending.turn_taker:
            outcome = Outcome(
                sending.turn_taker.pop(0), TurnState.ANSWERED, (), random.random() < 0.5
            )
            await sending.settle(outcome, Content(TEXT, "An answer"))

    actions = [
        *(say, say, say, answer, answer),
        lambda: desk.customers.ask(feed, requests.AskForPerson(BOT)),
        lambda: desk.customers.cancel(feed, requests.CancelHandOff(BOT)),
        lambda: desk.customers.leave_message(feed, requests.LeaveMessage(BOT, "Left", "")),
        lambda: desk.staff.take(doing, Move.CLAIM),
        lambda: desk.staff.take(doing, Move.TAKE_OVER),
        lambda: desk.staff.transfer(doing, random.choice(STAFF)),
        lambda: desk.staff.release(doing),
        lambda: desk.staff.close(doing),
        lambda: desk.staff.close(doing._replace(overrules=True)),
        lambda: desk.staff.reply(doing, Content(TEXT, "A reply"), 0),
        lambda: desk.staff.add_note(doing, Content(TEXT, "A note"), 0),
    ]
    return random.choice(actions)()


async def attempt(action):
    with suppress(Refused):
        await action


async def test_bursts_of_moves_and_messages_keep_the_invariants(database, monkeypatch, caplog):
    """The chat is replayed from its notices alone, as the customer would follow it."""
    random, messaging, made = Random(7), await team_node(database), set()
    monkeypatch.setattr(ledger, "after", lambda *move: made.add(move) or after(*move))
    messaging.outbox.listeners = {"message": ["hook"]}
    feeds = [await online(messaging, f"customer-{n}") for n in range(2)]
    for burst in range(60):
        for staff_id in STAFF if burst % 10 == 0 else ():
            await messaging.desk.staff.set_away(staff_id, burst % 30 == 20)
        actions = [some_action(random, messaging, random.choice(feeds)) for _ in range(6)]
        await asyncio.gather(*map(attempt, actions))
        await messaging.sending.drain()
    assert not caplog.records and len({m for m in made if m[1] in MOVES[m[0]]}) >= 15

    stored = await database.rows(select(messages).order_by(messages.c.id))
    outcomes = {row.id: row for row in await database.rows(select(turns))}
    for chat in await database.rows(select(desk_chats)):
        is_silent, holder, open_turns = False, "", set()
        for row in (row for row in stored if row.conversation == chat.conversation):
            content = content_of(row.body)
            if content.type == TIP:
                is_silent = content.notes.notice in ("queued", "joined", "transferred", "requeued")
                holder = content.notes.staff
                while is_silent and open_turns:
                    assert outcomes[open_turns.pop()].state == "handed_off"
            elif row.turn_id == row.id:
                assert not is_silent
                open_turns.add(row.id)
            elif row.turn_id:
                open_turns.remove(row.turn_id)
                assert outcomes[row.turn_id].answer_id == row.id
            elif content.text == "A reply":
                assert row.author == holder
        assert (chat.state in SILENT, chat.staff_id) == (is_silent, holder)
        assert all(outcomes[each].state == "pending" for each in open_turns)
        unended = select(hand_offs.c.id).filter_by(conversation=chat.conversation, ending=None)
        is_settled = chat.state in ("bot", "closed")
        assert await database.rows(unended) == ([] if is_settled else [(chat.hand_off_id,)])

    public = [row.id for row in stored if content_of(row.body).text != "A note"]
    entries = await database.rows(select(inbox_entries).order_by(inbox_entries.c.sequence))
    events = await database.rows(select(webhook_deliveries.c.event))
    assert len(public) < len(stored) and sorted(row.message_id for row in entries) == public
    assert sorted(json.loads(row.event)["message_id"] for row in events) == public
    for feed in feeds:
        own = [row.message_id for row in entries if row.user_id == feed.login.user_id]
        assert own == sorted(own)


async def test_a_customer_who_was_erased_leaves_no_row(database):
    messaging = await team_node(database)
    feed = await online(messaging, "gone")
    async with database.transaction() as connection:
        await connection.execute(delete(inboxes).filter_by(user_id="gone"))
    (refusal,) = await send_all(messaging, feed, BOT, ["talk to a human"])
    assert refusal.status is Status.NOT_FOUND
    assert not await database.rows(select(desk_chats)) and not await database.rows(
        select(hand_offs)
    )


async def test_the_migration_lists_earlier_chats(database):
    messaging = await team_node(database)
    for customer in ("Ada", "zoë"):  # One sorts before the bot, and one after.
        feed = await online(messaging, customer)
        await send_all(messaging, feed, BOT, ["One?", "Two?"])
        await send_all(messaging, feed, "ann", ["Not to a bot"])
    listed = select(desk_chats).order_by(desk_chats.c.conversation)
    before = await database.rows(listed)
    (file,) = (ROOT / "migrations" / "versions").glob("*_desk.py")

    def upgrade(connection):
        with Operations.context(MigrationContext.configure(connection)):
            import_module(f"migrations.versions.{file.stem}").upgrade()

    async with database.transaction() as connection:
        await connection.execute(delete(desk_chats))
        await connection.run_sync(upgrade)
    assert len(before) == 2 and await database.rows(listed) == before
