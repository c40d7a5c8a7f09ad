"""After any interleaving of sends, recalls, group changes, disconnects and pulls, every device
holds what a fresh login sees.

A seed fixes the steps. Most requests are not awaited, so the server decides who wins each race.
TEST_SEEDS sets how many seeds run.
"""

import asyncio
import os
import random

import pytest

from tests.support.client_base import local_ids
from tests.support.clients import Said, SendRefused, TcpClient, WsClient

SEEDS = range(int(os.environ.get("TEST_SEEDS", 4)))
STEPS = 250


class Device:
    """An app: what it holds outlives its connections."""

    def __init__(self, server, transport, user_id):
        self.login = server.login(user_id)
        self.user_id = self.login.user_id
        self.client = transport(server, self.login)
        self.is_online = False
        self.unsent = {}  # By local id. They are sent again after a reconnect.
        self.unrecalled = set()
        self.requests = []

    async def connect(self):
        old, self.client = self.client, type(self.client)(self.client.server, self.login)
        self.client.held, self.client.cursor = old.held, old.cursor
        await self.client.connect(cursor=None)
        self.is_online = True
        self.requests.append(self.client.pull(old.cursor))
        for local_id, (target, text) in list(self.unsent.items()):
            self.send(target, text, local_id)
        for message_id in list(self.unrecalled):
            self.recall(message_id)

    async def drop(self):
        """With replies and pushes still on their way."""
        self.is_online = False
        await self.client.abort()

    def send(self, target, text, local_id):
        def sent(message_id):
            said = Said(message_id, self.user_id, target, text, local_id, 1)
            self.client.held.setdefault(message_id, said)

        self.unsent[local_id] = target, text
        reply = self.client.start_send(target, text, local_id, on_ack=sent)
        self.watch(reply, answered=lambda: self.unsent.pop(local_id, None))

    def recall(self, message_id):
        self.unrecalled.add(message_id)
        self.watch(
            self.client.call("MR", message_id),
            lambda _: self.client.mark_recalled(message_id, self.user_id),
            lambda: self.unrecalled.discard(message_id),
        )

    def watch(self, reply, succeeded=lambda _: None, answered=lambda: None):
        async def wait():
            try:
                succeeded(await reply)
            except ConnectionError:
                return
            except SendRefused as refusal:
                assert refusal.args[0] in (9, 248), "only for want of membership or rank"
            answered()

        self.requests.append(asyncio.ensure_future(wait()))

    async def catch_up(self):
        self.client.pulls_on_notice = True
        while self.client.ignored_notices:
            self.client.answer_notice(self.client.ignored_notices.pop(0))
        await self.client.settle()


def view(client):
    """The web clients remove a chat themselves when they leave or dissolve it, with no notice."""
    return [
        (m.id, m.sender, m.target, m.type, m.text, m.data if m.type > 100 else b"")
        for _, m in sorted(client.held.items())
        if not (m.type in (107, 108) and m.sender == client.user_id)
    ]


async def take_step(chance, device, user_ids, groups):
    client, someone, group = device.client, chance.choice(user_ids), chance.choice(groups[-2:])
    steps = {"send": 30, "recall": 10, "add": 8, "remove": 4, "leave": 2, "rename": 2, "create": 1}
    steps |= {"dissolve": 0.5, "drop": 7, "stall": 4, "catch up": 8, "pull again": 2, "wait": 15}
    (step,), pick = chance.choices(list(steps), steps.values()), chance.random()
    match step:
        case "send":
            for _ in range(chance.choice([1, 1, 3])):
                local_id = next(local_ids)
                device.send(group if pick < 0.7 else someone, f"text {local_id}", local_id)
        case "recall":
            own = [m.id for m in client.held.values() if m.sender == device.user_id and m.type == 1]
            recent = sorted(own)[-3:] + sorted(client.held)[-2:] or [0]
            device.recall(recent[int(pick * len(recent))])
        case "add":
            device.watch(client.call("GAM", group, someone))
        case "remove":
            device.watch(client.call("GKM", group, someone))
        case "leave":
            device.watch(client.call("GQ", group))
        case "rename":
            device.watch(client.call("GMI", group, 0, str(pick)))
        case "dissolve" | "create":
            if step == "dissolve":
                device.watch(client.call("GD", group))
            groups.append(await client.call("GC", "Team", *user_ids))
        case "drop":
            await device.drop()
        case "stall":
            client.pulls_on_notice = False
        case "catch up":
            await device.catch_up()
        case "pull again":
            device.requests.append(client.pull(client.cursor))
        case "wait":
            await client.status("GQNUT")


@pytest.mark.parametrize("seed", SEEDS)
async def test_every_device_ends_with_what_a_fresh_login_sees(server, connect, seed):
    chance = random.Random(seed)
    user_ids = [server.login().user_id for _ in range(3)]
    devices = [Device(server, kind, user) for user in user_ids for kind in (WsClient, TcpClient)]
    try:
        for device in devices:
            await device.connect()
        groups = [await device.client.call("GC", "Team", *user_ids) for device in devices[1:3]]
        for _ in range(STEPS):
            device = chance.choice(devices)
            if device.is_online:
                await take_step(chance, device, user_ids, groups)
            elif chance.random() < 0.4:
                await device.connect()

        for device in devices:
            if not device.is_online:
                await device.connect()
        for device in devices:
            for result in await asyncio.gather(*device.requests, return_exceptions=True):
                assert not isinstance(result, AssertionError), result
        for device in devices:
            # Behind whatever this user's dropped connections left in the queue.
            await device.client.call("GC", "Last")
        for device in devices:
            await device.catch_up()
            fresh = await connect(WsClient, server, server.login(device.user_id))
            # A dropped connection's last requests may still take effect between the two looks.
            for _ in range(5):
                if view(await device.client.settle()) == view(await fresh.settle()):
                    break
            assert view(device.client) == view(fresh)
            check_membership(fresh)
    finally:
        for device in devices:
            if device.is_online:
                await device.drop()


def check_membership(client):
    """No message is stored twice, and none reached a user who was out of its group."""
    texts = [said.text for said in client.inbox if said.type == 1]
    assert len(texts) == len(set(texts)) > 0
    is_out = {}
    for said in client.inbox:
        is_named = client.user_id.encode() in said.data.partition(b'"ms"')[2]
        if said.type == 105 and is_named:
            is_out[said.target] = False
        assert not is_out.get(said.target)
        if said.type == 108 or (said.type == 106 and is_named):
            is_out[said.target] = True
