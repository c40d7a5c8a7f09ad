"""A client that behaves as real ones do, and records what it is given.

It keeps each send until that is acknowledged, and repeats it under the same local id. When a
connection ends or falls silent, it goes to any node with its cursor, and waits longer there.
"""

import asyncio
from collections.abc import Callable
from random import Random
from time import monotonic, time

from bench.faults.history import BOT, Connection, DeviceLog, History, Piece, digest, last_mark_in
from bench.faults.links import LINKS, Incoming, Link, Outgoing
from messaging.records import conversation_key
from protocol.model import Conversation
from tests.support.server import Login, Server

REPLY_SECONDS = 3  # Old Android's deadline for an acknowledgement.
_PING_SECONDS = 25
_SKEWED_SECONDS = 600


class Device:
    def __init__(
        self,
        login: Login,
        kind: str,
        home: Server,
        nodes: list[Server],
        history: History,
        random: Random,
    ) -> None:
        self.login = login
        self.kind = kind
        self.home = home
        self.node = home
        self.link: Link | None = None
        self.outbox: dict[int, Outgoing] = {}
        self.awaited: dict[int, None] = {}
        """The numbers of others' sends that have yet to come, lowest first."""
        self.answers_due = 0
        self.answers: set[int] = set()
        """These three only tell a run when to go on. The checker reads none of them."""
        self.is_deaf = False
        self.on_ack: Callable[[], None] | None = None
        self.index = len(history.devices)
        self._log = DeviceLog(login.user_id, f"{login.user_id}/{login.client_id}")
        history.devices.append(self._log)
        self._nodes = nodes
        self._history = history
        self._random = random
        self._record = Connection()
        self._is_opening = True
        self.cursor = 0
        self._patience = REPLY_SECONDS
        self._wanted: Server | None = None
        self._unsent: list[Outgoing] = []
        self._pinged_at = monotonic()
        self._task: asyncio.Task[None] | None = None

    @property
    def is_online(self) -> bool:
        link = self.link
        return link is not None and link.ready.is_set() and not link.ended.is_set()

    def start(self) -> None:
        self._wanted = self.home
        self._task = asyncio.create_task(self._stay_connected())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        if self.link:
            self.link.hang_up()

    def move(self, node: Server | None) -> None:
        """Reconnects at once to that node, or after a pause to any."""
        if self.link:
            self._wanted = node
            self.link.hang_up()

    def send(self, outgoing: Outgoing) -> None:
        self.outbox[outgoing.number] = outgoing
        if self.is_online:
            self._post(outgoing)
        else:
            self._unsent.append(outgoing)

    def tend(self) -> None:
        """Call a few times a second."""
        link, now = self.link, monotonic()
        if link is None or link.ended.is_set() or self.is_deaf:
            return
        waits = [at for _, at in link.in_flight.values()] if self.is_online else [link.opened_at]
        if waits and now - waits[0] > self._patience:
            # Or on a slow machine the clients would keep the servers busy with logins alone.
            self._patience *= 2
            self.move(None)
        elif self.is_online:
            self._post_unsent()
            if now - self._pinged_at > _PING_SECONDS:
                self._pinged_at = now
                link.ping()

    def acknowledged(self, outgoing: Outgoing, message_id: int, server_ms: int) -> None:
        del self.outbox[outgoing.number]
        if not self.outbox:
            self._patience = REPLY_SECONDS
        self._history.sends.acknowledge(outgoing.number, message_id)
        self._history.skewed_acks += abs(server_ms / 1000 - time()) > _SKEWED_SECONDS
        if self.on_ack:
            self.on_ack()

    def refused(self, outgoing: Outgoing) -> None:
        self._history.refusals += 1
        self._unsent.append(outgoing)

    def pulled(
        self, messages: list[Incoming], head: int, *, has_gaps: bool, has_crossed: bool
    ) -> None:
        record = self._record
        record.has_gaps |= has_gaps
        if has_crossed:
            record.crossings.append(len(record.ids))
        for message_id, sender, target, is_group, text in messages:
            chat = conversation_key(sender, Conversation(target, is_group))
            record.ids.append(message_id)
            record.digests.append(digest(sender, chat, text))
            if sender == BOT:
                self.answers.add(message_id)
            else:
                self.awaited.pop(last_mark_in(text), None)
        self.cursor = max(self.cursor, head)
        if self._is_opening:
            self._is_opening = False
            self._post_unsent()

    def streamed(self, stream: str, text: str, is_last: bool, lane: str) -> None:
        after, in_fault = len(self._record.ids), self._history.in_fault
        self._record.pieces.append(Piece(stream, text, is_last, lane, after, in_fault))

    def _post_unsent(self) -> None:
        unsent, self._unsent = self._unsent, []
        for outgoing in unsent:
            self._post(outgoing)

    def _post(self, outgoing: Outgoing) -> None:
        assert self.link
        self._history.sends.attempts[outgoing.number] += 1
        if not self.link.transport.is_closing():
            self.link.post(outgoing)

    async def _stay_connected(self) -> None:
        while True:
            if self._wanted is None:
                await asyncio.sleep(self._random.uniform(0.05, 0.5))
            running = [node for node in self._nodes if node.process]
            others = [node for node in running if node is not self.node] or running
            wanted, self._wanted = self._wanted, None
            if others:
                await self._visit(wanted if wanted in running else self._random.choice(others))

    async def _visit(self, node: Server) -> None:
        self.node, self._record, self._is_opening = node, Connection(), True
        link = LINKS[self.kind](self.login, self.cursor, self)
        port = node.tcp_port if self.kind == "tcp" else node.port
        try:
            await asyncio.get_running_loop().create_connection(lambda: link, "127.0.0.1", port)
        except OSError:
            return
        self._log.connections.append(self._record)
        self.link = link
        await link.ended.wait()
        self.link, self._unsent = None, list(self.outbox.values())
        self._history.drops += self._wanted is None
