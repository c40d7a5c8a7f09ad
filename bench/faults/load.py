"""Who talks to whom, and how fast.

Each user has two or three devices of different kinds, at home on different nodes. One more user
only listens, and is written to only as a fault strikes. No later message can then make up for a
lost push, as it would in a busy chat.
"""

import asyncio
from collections import defaultdict
from itertools import count
from random import Random
from time import monotonic

from bench.faults.device import Device
from bench.faults.history import BOT, History, digest, mark
from bench.faults.links import LINKS, Outgoing
from bench.faults.plan import Plan
from feida import Client
from messaging.records import conversation_key
from protocol.model import GROUP, Conversation
from storage.paging import pages
from tests.support.server import Login, Server

LISTENER = "listener"
_TICK_SECONDS = 0.25
_GROUP_SIZE = 6
_GROUP_SHARE = 0.1
_QUESTIONS_A_TICK = 0.4
_MOVES_A_TICK = 0.2
_MAX_RUN = 20
_MAX_OUTBOX = 30
_MAX_UNACKNOWLEDGED = 400
_MAX_OPEN_QUESTIONS = 3
_FILLERS = ("a short one", "你好，明天下午三点见 🍵", 'it\'s "quoted", 100% \\ and\nlong ' * 4)


class Load:
    def __init__(self, plan: Plan, nodes: list[Server], history: History) -> None:
        self.talkers: list[Device] = []
        self.listeners: list[Device] = []
        self.crowd: list[Device] = []
        self.is_over = False
        """Nothing new is sent, but the devices carry on with what they have."""
        self._plan = plan
        self._nodes = nodes
        self._history = history
        self._random = Random(plan.seed)
        self._users = [f"user{n}" for n in range(plan.users)]
        self._devices_of: dict[str, list[Device]] = defaultdict(list)
        self._friends: dict[str, list[Conversation]] = {}
        self._groups: dict[str, Conversation] = {}

    @property
    def regulars(self) -> list[Device]:
        return self.talkers + self.listeners

    async def gather(self) -> None:
        """Makes the users and groups, and sets their devices connecting."""
        users = self._users
        for n, user in enumerate(users):
            self.talkers += [await self._sign_in(user, n + k) for k in range(2 + n % 2)]
            self._friends[user] = [Conversation(users[(n + k) % len(users)]) for k in (-1, 1)]
        for k in range(max(len(LINKS), len(self._nodes))):
            self.listeners.append(await self._sign_in(LISTENER, k))
        for members in pages(users, _GROUP_SIZE):
            owner, *others = members
            login = await asyncio.to_thread(self._nodes[0].login, owner, "founder")
            async with Client.with_token(self._nodes[0].url, login.token) as client:
                group = await client.create_group("Team", BOT, *others)
            self._history.chats[group.id] = tuple(members)
            self._groups |= dict.fromkeys(members, Conversation(group.id, GROUP))
        for device in self.regulars:
            device.start()

    async def _sign_in(self, user: str, place: int) -> Device:
        login = await asyncio.to_thread(self._nodes[0].login, user, f"{_kind_at(place)}{place}")
        return self.add_device(login, place)

    def add_device(self, login: Login, place: int, cursor: int = 0) -> Device:
        """Neighbouring places differ in node and in kind."""
        home = self._nodes[place % len(self._nodes)]
        device = Device(login, _kind_at(place), home, self._nodes, self._history, self._random)
        device.cursor = cursor
        self._devices_of[login.user_id].append(device)
        return device

    async def run(self) -> None:
        """Until cancelled. It sends in bursts, and makes up for lost time at twice the rate.

        It holds back while much is unacknowledged, so a slow machine gets a longer run.
        """
        plan, random, started = self._plan, self._random, monotonic()
        rate = plan.messages / (plan.minutes * 60)
        for tick in count():
            for device in self.regulars:
                device.tend()
            behind = int((monotonic() - started) * rate) + 1 - len(self._history.sends)
            free = [d for d in self.talkers if len(d.outbox) < _MAX_OUTBOX and not d.is_deaf]
            if self.is_over:
                free.clear()
            room = _MAX_UNACKNOWLEDGED - sum(len(device.outbox) for device in self.talkers)
            wanted = min(behind, room, int(2 * rate * _TICK_SECONDS) + 1)
            while free and wanted > 0:
                device, run = random.choice(free), random.randint(1, min(wanted, _MAX_RUN))
                self.chat(device, run)
                wanted -= run
            if free and random.random() < _QUESTIONS_A_TICK:
                device = random.choice(free)
                if device.answers_due - len(device.answers) < _MAX_OPEN_QUESTIONS:
                    self.ask(device, in_group=tick % 4 == 0)
            if free and random.random() < _MOVES_A_TICK:
                random.choice(free).move(random.choice(self._nodes))
            await asyncio.sleep(_TICK_SECONDS)

    def chat(self, device: Device, messages: int) -> None:
        user, random = device.login.user_id, self._random
        is_for_group = random.random() < _GROUP_SHARE
        chat = self._groups[user] if is_for_group else random.choice(self._friends[user])
        for _ in range(messages):
            self.say(device, chat, random.choice(_FILLERS))

    def ask(self, device: Device, *, in_group: bool = False) -> int:
        chat = self._groups[device.login.user_id] if in_group else Conversation(BOT)
        return self.say(device, chat, "Is shipping free?", is_question=True)

    def say(
        self, device: Device, chat: Conversation, words: str, *, is_question: bool = False
    ) -> int:
        """Returns the send's number."""
        history, sender = self._history, device.login.user_id
        number, key = len(history.sends), conversation_key(sender, chat)
        text = f"{mark(number)} {words}"
        if key not in history.chats:
            history.chats[key] = tuple({sender, chat.target} - {BOT})
        history.sends.add(device.index, digest(sender, key, text))
        if is_question:
            history.sends.questions.add(number)
        for user in history.chats[key]:
            for other in self._devices_of[user]:
                other.answers_due += is_question
                if other is not device:
                    other.awaited[number] = None
        device.send(Outgoing(number, chat, text, is_question))
        return number


def _kind_at(place: int) -> str:
    """It shifts now and then, or with three nodes each would have only one kind."""
    return list(LINKS)[(place + place // (len(LINKS) * 2)) % len(LINKS)]
