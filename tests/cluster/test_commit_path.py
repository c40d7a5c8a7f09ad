"""Nodes in the test's own process that write to one MySQL, and the faults between them and it."""

import asyncio
import random
import socket
import struct
from collections import defaultdict
from contextlib import suppress

import pytest
from sqlalchemy import event, select

from messaging import batch
from messaging.clock import now_ms
from messaging.posts import Support
from messaging.service import Messaging
from messaging.users import Role
from protocol.cipher import make_password
from protocol.errors import Refused
from protocol.model import GROUP, Content, Conversation, Message
from protocol.replies import Sent
from protocol.requests import AddMembers, CreateGroup, Pull, RemoveMembers, Send
from storage.cluster.membership import Cluster
from storage.cluster.seats import Node
from storage.database import DATABASE_ERRORS, Database
from storage.tables import inbox_entries, inboxes, messages
from tests.support.inside import Recorder, node, online, pulled, send_all

on_mysql = pytest.mark.parametrize("new_database", ["mysql"], indirect=True)


async def shared_node(database, number):
    """With no Redis, so it hears nothing from the others."""
    cluster = Cluster()
    cluster.node = Node(number, cluster.node.run, has_bus=True)
    messaging = await Messaging.open(database, cluster)
    messaging.sending.turn_taker = Recorder()
    return messaging


@on_mysql
async def test_ids_rise_in_commit_order_whatever_the_clocks_say(database, monkeypatch):
    dice, people = random.Random(8), ["ann", "bob", "cai", "dee"]
    monkeypatch.setattr(batch, "now_ms", lambda: now_ms() + dice.randint(-5, 5) * 60_000)
    nodes = [await shared_node(database, number) for number in (0, 1, 1023)]
    await nodes[0].users.ensure("bot", Role.BOT)
    feeds = {(each, name): await online(each, name) for each in nodes for name in people}
    founding = CreateGroup("Tea", people)
    groups = [
        (await nodes[0].groups.create(feeds[nodes[0], "ann"], founding)).group_id for _ in "ab"
    ]
    async with database.engine.connect() as connection:
        # Numbered while the chat is locked, and so in the order of commits.
        await connection.exec_driver_sql("ALTER TABLE messages ADD turn_up SERIAL")

    async def do_nothing(ledger, chat, post):
        pass

    async def act(at, own_dice):
        sender, other = own_dice.sample(people[:3], 2)
        feed, group = feeds[at, sender], Conversation(own_dice.choice(groups), GROUP)
        kind = own_dice.choice(["private", "group", "some", "bot", "note", "add", "remove"])
        if kind == "note":
            note = Message("bot", Conversation(sender), Content(1, "note"), is_note=True)
            await at.sending.act(Support("bot", sender, do_nothing), note)
        elif kind == "add":
            await at.groups.add(feed, AddMembers(group.target, ["dee"]))
        elif kind == "remove":
            await at.groups.remove(feeds[at, "ann"], RemoveMembers(group.target, ["dee"]))
        else:
            chat = {"private": Conversation(other), "bot": Conversation("bot")}.get(kind, group)
            tos, sent = (sender,) if kind == "some" else (), asyncio.Future()
            await at.sending.send(feed, Send(chat, Content(1, kind), tos), sent.set_result)
            assert isinstance(await sent, Sent)

    async def keep_acting(at, seed):
        own_dice = random.Random(seed)  # With shared dice, timing would decide what is sent.
        for _ in range(10):
            await act(at, own_dice)

    await asyncio.gather(*map(keep_acting, nodes * 3, range(9)))
    orders = defaultdict(list)
    async with database.engine.connect() as connection:
        stored = "SELECT conversation, id FROM messages ORDER BY turn_up"
        for chat, message_id in await connection.exec_driver_sql(stored):
            orders[chat].append(message_id)
    for entry in await database.rows(select(inbox_entries).order_by(inbox_entries.c.sequence)):
        orders[entry.user_id].append(entry.message_id)
    assert len(orders) == 12
    assert all(ids == sorted(ids) for ids in orders.values())


class Wire:
    """A relay to MySQL, which can fail at the next trip that ends in a certain way."""

    def __init__(self, url):
        self.url, self.fault, self.ending = url, None, b"COMMIT"

    async def serve(self, reader, writer):
        back, onward = await asyncio.open_connection(self.url.host, self.url.port)
        replies = asyncio.create_task(self._reply(back, writer))
        with suppress(OSError):
            while data := await reader.read(65_536):
                if self.fault and data.endswith(self.ending):
                    fault, self.fault = self.fault, None
                    replies.cancel()
                    if fault == "request late":
                        writer.close()
                        await asyncio.sleep(0.3)
                        onward.write(data)
                        await back.read(1)
                    elif fault != "request lost":
                        onward.write(data)
                    if fault == "silence":
                        await reader.read()
                    break
                onward.write(data)
        replies.cancel()
        onward.close()
        with suppress(OSError):
            reset = struct.pack("ii", 1, 0)
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset)
        writer.close()

    async def _reply(self, back, writer):
        while data := await back.read(65_536):
            writer.write(data)


@on_mysql
async def test_a_commit_that_gets_no_reply_counts_once_and_opens_its_turn(database):
    wire = Wire(database.engine.url)
    async with await asyncio.start_server(wire.serve, "127.0.0.1", 0) as relay:
        relayed = Database(wire.url.set(port=relay.sockets[0].getsockname()[1]))
        messaging = await node(relayed)
        await messaging.users.ensure("bot", Role.BOT)
        alice, tab = await online(messaging, "alice"), await online(messaging, "alice")
        faults, acknowledged = ["reply lost", "request lost", "request late", "silence"], []
        for fault in faults:
            wire.fault, relayed.patience = fault, 1.5 if fault == "silence" else 30
            acknowledged += await send_all(messaging, alice, "bot", [fault])
            assert wire.fault is None
        wire.fault, wire.ending, relayed.patience = "reply lost", b"FOR UPDATE", 30
        acknowledged += await send_all(messaging, alice, "bot", ["locks lost"])
        assert wire.fault is None
        assert [m.content.text for m in await pulled(tab, Pull(1, True))] == [*faults, "locks lost"]
        await relayed.close()

    stored = [row.id for row in await database.rows(select(messages).order_by(messages.c.id))]
    assert [sent.message_id for sent in acknowledged] == stored
    assert [turn.question.id for turn in messaging.sending.turn_taker] == stored


@on_mysql
async def test_a_frozen_node_keeps_its_locks_only_for_a_lease(database, shared_redis):
    frozen, cluster = Database(database.engine.url), Cluster()
    await cluster.join(frozen, "frozen", shared_redis.url, 2)
    messaging = await shared_node(database, 1)
    alice = await online(messaging, "alice")
    with pytest.raises(DATABASE_ERRORS):
        async with frozen.transaction() as connection:
            await connection.execute(inboxes.update().values(head=99))
            (sent,) = await send_all(messaging, alice, "alice", ["passes"])
    assert isinstance(sent, Sent) and alice.head == 2
    await cluster.leave()
    await frozen.close()


async def test_a_full_disk_refuses_messages_until_there_is_room(migrated, tmp_path):
    database, most_pages = await migrated.sqlite(tmp_path / "feida.db"), 10**6

    @event.listens_for(database.engine.sync_engine, "checkout")
    def limit_size(connection, *_):
        connection.cursor().execute(f"PRAGMA max_page_count = {most_pages}")

    messaging = await node(database)
    alice, bob = await online(messaging, "alice"), await online(messaging, "bob")
    most_pages = 1
    refusals = await send_all(messaging, alice, "bob", ["x" * 20_000] * 3)
    assert all(isinstance(each, Refused) and "disk is full" in str(each) for each in refusals)
    most_pages = 10**6
    await send_all(messaging, alice, "bob", ["fits"])
    assert [m.content.text for m in await pulled(bob, Pull(1, True))] == ["fits"]
    await database.close()


async def test_devices_that_come_together_share_their_reads(migrated, tmp_path):
    database = await migrated.sqlite(tmp_path / "feida.db")
    messaging, queries = await node(database), []
    names = [f"user{number}" for number in range(20)]
    tokens = [await messaging.logins.issue_to_member(name, f"{name}'s", "") for name in names]
    event.listen(database.engine.sync_engine, "after_cursor_execute", lambda *_: queries.append(1))

    async def come(name, token):
        login = await messaging.logins.by_password(name, f"{name}'s", make_password(token))
        return login and (await messaging.hub.join(login, Recorder())).login.user_id

    came = await asyncio.gather(come("user0", tokens[1]), *map(come, names, tokens))
    assert (came, len(queries)) == ([None, *names], 3)
    await database.close()
