"""Fills a database with support conversations: python -m bench.desk_data --data DIR -n 100000

Each has one to three questions with their turns and traces. About a fifth went to a person, and
most of those were rated. They span the last 90 days, and the newest 20 wait in the queue. Run it
once, while no server does. FEIDA_DATABASE_URL chooses MySQL.
"""

import argparse
import asyncio
from collections import defaultdict
from pathlib import Path
from random import Random
from typing import Any

from msgspec.json import encode
from sqlalchemy import Table

from agent.trace import Source, Trace
from feida.databases import open_database
from feida.settings import load_settings
from messaging import records
from messaging.clock import first_id_at, now_ms
from messaging.desk.notices import Notice
from messaging.desk.rows import Chat, chat_key
from messaging.turns import Turn, TurnState
from messaging.users import Role, create_user
from protocol.hand_off import Language, State
from protocol.model import TEXT, Content, Conversation, Message, Notes
from storage import tables
from storage.bulk import Bulk
from storage.database import Database
from storage.desk_tables import desk_chats, hand_offs

BOT = "assistant"
STAFF = [f"seeded-staff-{n}" for n in range(5)]
_SPAN_MS = 90 * 86_400_000
_QUEUED = 20
_A_TRANSACTION = 2000
_THINGS = {
    "zh": ("电热水壶", "龙井茶", "玻璃茶具", "礼盒", "普洱茶饼", "保温杯", "会员卡", "茶叶罐"),
    "en": ("kettle", "green tea", "glass teapot", "gift box", "pu-erh cake", "flask", "tea tin"),
}
_QUESTIONS = {
    "zh": (
        "{}保修多久？",
        "{}怎么退货？",
        "{}什么时候发货？",
        "{}可以开发票吗？",
        "订单 {1} 的{0}破损了",
    ),
    "en": ("How long is the {}'s warranty?", "Can I return the {}?", "Order {1}: my {0} is broken"),
}
_ANSWERS = {"zh": "关于{}，请参阅售后政策。", "en": "For the {}, see our returns policy."}
_MISSES = {"zh": "抱歉，我不知道。", "en": "I don't know."}
_REPLIES = {"zh": "已为您补发{}，请留意物流。", "en": "We have sent you a new {}."}


async def fill(database: Database, count: int) -> None:
    """The customers are `customer-0` and on, oldest first."""
    async with database.transaction() as connection:
        for staff_id in STAFF:
            await create_user(connection, staff_id, Role.STAFF)
    end = now_ms() - 600_000
    for first in range(0, count, _A_TRANSACTION):
        rows: dict[Table, list[tuple[Any, ...]]] = defaultdict(list)
        for number in range(first, min(first + _A_TRANSACTION, count)):
            age = max(count - _QUEUED - number, 0) * _SPAN_MS // count
            _Story(rows, number, end - age).write(is_queued=number >= count - _QUEUED)
        async with database.transaction() as connection:
            for table, own in rows.items():
                await Bulk(connection).insert(table, own)


class _Story:
    def __init__(self, rows: dict[Table, list[tuple[Any, ...]]], number: int, start: int) -> None:
        self._rows = rows
        self._number = number
        self._now = start
        self._random = random = Random(number)
        self._customer = customer = f"customer-{number}"
        self._chat = Chat(chat_key(BOT, customer), BOT, customer)
        self._language: Language = "zh" if random.random() < 0.6 else "en"
        self._chat.language = self._language
        self._thing = random.choice(_THINGS[self._language])
        self._head = 1

    def write(self, *, is_queued: bool) -> None:
        random, chat, customer = self._random, self._chat, self._customer
        for _ in range(random.randint(1, 3)):
            self._ask()
        if is_queued or random.random() < 0.2:
            self._hand_off(is_queued)
        role = Role.GUEST if random.random() < 0.7 else Role.MEMBER
        self._add(
            tables.users,
            id=customer,
            role=role.value,
            display_name=f"Customer {self._number}",
            updated_at=self._now,
            is_disabled=False,
            revoked_at=0,
        )
        self._rows[tables.inboxes].append((customer, self._head))
        self._rows[tables.private_chats].append((customer, chat.conversation))
        self._rows[desk_chats].append(chat.row())

    def _ask(self) -> None:
        random, language = self._random, self._language
        wording = random.choice(_QUESTIONS[language]).format(self._thing, 100_000 + self._number)
        question = self._store(Message(self._customer, Conversation(BOT), Content(TEXT, wording)))
        path = random.choices(("faq", "confident", "checked", "fallback"), (3, 4, 1, 2))[0]
        text = (_MISSES if path == "fallback" else _ANSWERS)[language].format(self._thing)
        answer = self._say(Content(TEXT, text), turn=question.id)
        sources = [] if path == "fallback" else [Source(f"faq-{self._thing}", random.random())]
        calls, first_text_ms = int(path != "faq"), int(random.lognormvariate(6, 0.6))
        trace = Trace(path, "on_topic", sources, calls, first_text_ms, first_text_ms + 900)
        trace.asked = [(question.id,)]
        turn = Turn(question, BOT, input_tokens=700 * calls, output_tokens=80 * calls)
        turn.trace = encode(trace).decode()
        self._rows[tables.turns].append(turn.row(TurnState.ANSWERED, answer.id))

    def _hand_off(self, is_queued: bool) -> None:
        random, chat, staff_id = self._random, self._chat, self._random.choice(STAFF)
        chat.hand_off_id = chat.place = self._notify(Notice.QUEUED)
        chat.moved_at = self._now
        row: dict[str, object] = {"queued_at": self._now}
        if is_queued:
            chat.state, chat.awaiting_since = State.QUEUED, self._now
        elif random.random() < 0.03:
            chat.state, chat.awaiting_since, chat.unanswered = State.FOLLOW_UP, self._now, 1
            self._notify(Notice.KEPT)
            row |= {"left_at": self._now, "contact": f"{self._customer}@example.com"}
        else:
            self._notify(Notice.JOINED, staff_id)
            row |= {"claimed_at": self._now, "staff_id": staff_id}
            text = _REPLIES[self._language].format(self._thing)
            self._say(Content(TEXT, text, notes=Notes(staff=staff_id)), author=staff_id)
            chat.state, chat.closed_id = State.CLOSED, self._notify(Notice.RATE, staff_id)
            row |= {"closed_at": self._now, "closed_by": staff_id, "ending": "closed"}
            if random.random() < 0.7:
                rating = random.choices(range(1, 6), (1, 1, 2, 5, 11))[0]
                chat.state, row = State.BOT, row | {"rating": rating, "rated_at": self._now}
        self._add(
            hand_offs,
            id=chat.hand_off_id,
            conversation=chat.conversation,
            bot_id=BOT,
            customer_id=self._customer,
            reason=random.choice(("button", "words", "misses", "thumbs")),
            **row,
        )

    def _notify(self, notice: Notice, staff_id: str = "") -> int:
        return self._say(notice.content(self._language, staff_id, 1), author=staff_id).id

    def _say(self, content: Content, **more: Any) -> Message:
        return self._store(Message(BOT, Conversation(self._customer), content, **more))

    def _store(self, message: Message) -> Message:
        self._now += self._random.randint(1000, 30_000)
        self._head += 1
        # An id's low bits keep apart the conversations that share a millisecond.
        message.id, message.sent_at = first_id_at(self._now) + self._number % 2**21, self._now
        turn_id = message.id if message.sender == self._customer else message.turn
        body = records.encode_body(message)
        self._rows[tables.messages].append(records.to_row(message, body, turn_id))
        self._rows[tables.inbox_entries].append((self._customer, self._head, message.id))
        self._chat.active_at = self._now
        if message.content.type == TEXT:
            self._chat.last_id = message.id
        return message

    def _add(self, table: Table, **values: object) -> None:
        self._rows[table].append(tuple(map(values.get, table.columns.keys())))


async def _main(data: Path, count: int) -> None:
    async with open_database(load_settings(data=data)) as database:
        await fill(database, count)
        print(f"Added {count} conversations to {database.label}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.desk_data", description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("-n", type=int, default=100_000, help="how many conversations")
    arguments = parser.parse_args()
    asyncio.run(_main(arguments.data, arguments.n))
