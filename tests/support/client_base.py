"""What the wire clients of both transports share."""

import asyncio
import itertools
from dataclasses import dataclass, field, replace

from protocol.cipher import make_password

local_ids = itertools.count(1000)


@dataclass(frozen=True)
class Said:
    id: int
    sender: str
    target: str
    text: str
    local_id: int
    type: int
    detail: str = ""
    data: bytes = b""
    tos: tuple = ()
    sent_at: int = 0
    flag: int = 0  # Only TCP carries it.
    notes: dict = field(default_factory=dict, compare=False)


class SendRefused(Exception):
    """Any request's refusal. Its arguments are the status and the rest of the reply."""


def chat_type(target):
    return int(target.startswith("group-"))


async def eventually(condition, seconds=15):
    async with asyncio.timeout(seconds):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


class Client:
    is_native = False

    def __init__(self, server, login):
        self.server, self.login, self.user_id = server, login, login.user_id
        self.inbox = []  # Every message of every pull, repeats included.
        self.events = []  # (kind, value) in wire order: "ack", "MN", "SAI" and "message".
        self.pushes = []  # (sub-signal, value) for RMN, FN, FRN, MRN and UN.
        self.gaps = {}  # By chat, the id below which a pull left messages out.
        self.held = {}  # By id, as an app keeps them: a pull never changes one, and RMN does.
        self.cursor = 0
        self.pulls_on_notice = True
        self.ignored_notices = []
        self.closed = asyncio.Event()
        self._ids = itertools.count(1)
        self._replies = {}

    @property
    def texts(self):
        return [said.text for said in self.inbox]

    @property
    def pieces(self):
        return [value for kind, value in self.events if kind == "SAI"]

    def pushed(self, sub):
        return [value for kind, value in self.pushes if kind == sub]

    def connect_body(self):
        return ({"native": True} if self.is_native else {}) | {
            "userName": self.user_id,
            "clientIdentifier": self.login.client_id,
            "password": make_password(self.login.token),
        }

    async def connect(self, cursor=0):
        """With a cursor of None, the first pull is left out."""
        await self.open()
        self.head = await self._log_in()
        if cursor is not None:
            await self.pull(cursor)
        return self

    async def send(self, target, text, **more):
        return await self.start_send(target, text, **more)

    def call(self, sub, *arguments, **more):
        """Written at once. Resolves to the reply in the WebSocket's shape, or is refused."""
        return asyncio.ensure_future(self._read_reply(sub, self._start(sub, *arguments, **more)))

    async def status(self, sub, *arguments, **more):
        try:
            await self.call(sub, *arguments, **more)
        except SendRefused as refusal:
            return refusal.args[0]
        return 0

    async def settle(self):
        """Returns once all that the server has pushed so far is read, and pulled."""
        while True:
            await self.status("GQNUT")
            if not self._replies:
                return self

    async def ask(self, question, bot="assistant"):
        """Returns the stored answer's text."""
        question_id = await self.send(bot, question)
        answer = await eventually(
            lambda: next((m for m in self.inbox if m.sender == bot and m.id > question_id), None)
        )
        return answer.text

    async def receives(self, count):
        await eventually(lambda: len(self.inbox) >= count)
        return self.texts

    def _sending(self, body, on_ack):
        reply = self.request("MS", body)
        reply.on_ack = on_ack
        return asyncio.ensure_future(self._read_reply("MS", reply))

    def _expect(self, sub):
        frame_id = next(self._ids)
        self._replies[frame_id] = future = asyncio.get_running_loop().create_future()
        future.is_send, future.on_ack = sub == "MS", None
        if self.closed.is_set():
            self._ended()
        return frame_id, future

    def _resolve(self, frame_id, value):
        if future := self._replies.pop(frame_id, None):
            if future.is_send:
                self.events.append(("ack", value))
                # At once, as an app does: the next frame may name this id.
                if future.on_ack and (message_id := self._acknowledged_id(value)):
                    future.on_ack(message_id)
            if not future.done():
                future.set_result(value)

    def _pulled(self, messages, head):
        self.inbox += messages
        self.events += [("message", said) for said in messages]
        if head:
            self.cursor = head
            for said in messages:
                self.held.setdefault(said.id, said)

    def _recalled(self, message_id, operator):
        self.pushes.append(("RMN", (message_id, operator)))
        self.mark_recalled(message_id, operator)

    def mark_recalled(self, message_id, operator):
        if said := self.held.get(message_id):
            self.held[message_id] = replace(said, type=80, text="", detail=operator)

    def _noticed(self, head):
        self.events.append(("MN", head))
        if self.pulls_on_notice:
            self.answer_notice(head)
        else:
            self.ignored_notices.append(head)

    def _ended(self):
        self.closed.set()
        for future in self._replies.values():
            if not future.done():
                future.set_exception(ConnectionError("closed by the server"))
                future.exception()  # Nobody awaits the pulls that answer an MN.
