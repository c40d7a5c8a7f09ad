"""Made-up support history, written by SQL as the server would have stored it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from msgspec.json import encode
from sqlalchemy import Table

from agent.insights.tally import SILENCE_MS
from agent.trace import Trace
from messaging.clock import first_id_at
from messaging.records import conversation_key, encode_body, to_row
from protocol.model import TEXT, Content, Conversation, Message
from storage.bulk import Bulk
from storage.database import Database
from storage.desk_tables import hand_offs
from storage.report_tables import report_thumbs
from storage.tables import messages, turns

BOT = "assistant"
_DAY_MS = 86_400_000
_CONVERSATIONS_A_COMMIT = 2000
_QUESTIONS = ("Do you ship to Canada?", "Can I pay by invoice?", "可以货到付款吗", "怎么修改地址")


@dataclass
class MadeTurn:
    at: int
    path: str
    thumb: str
    first_text_ms: int
    tokens: int


@dataclass
class Made:
    turns: list[MadeTurn] = field(default_factory=list)
    left_at: int = 0
    """When it was handed off."""
    rated_at: int = 0
    rating: int = 0


class History:
    def __init__(
        self, random: Random, customers: int, questions: Sequence[str] = _QUESTIONS
    ) -> None:
        self.conversations: list[Made] = []
        self._random = random
        self._customers = customers
        self._questions = questions
        self._rows: dict[Table, list[tuple[Any, ...]]] = defaultdict(list)
        self._serial = 0

    async def store(
        self, database: Database, count: int, start_ms: int, days: int, spacing_ms: int = 40_000
    ) -> None:
        """Conversations of five turns on average, from customers who take turns."""
        step = days * _DAY_MS // count
        assert count <= self._customers or step * self._customers > 2 * SILENCE_MS + 2 * step
        for number in range(count):
            at = start_ms + number * step + self._random.randint(0, step)
            self._converse(f"customer-{number % self._customers}", at, spacing_ms)
            if (number + 1) % _CONVERSATIONS_A_COMMIT == 0 or number + 1 == count:
                async with database.transaction() as connection:
                    for table, rows in self._rows.items():
                        await Bulk(connection).insert(table, rows)
                self._rows.clear()

    def _converse(self, customer: str, at: int, spacing_ms: int) -> None:
        random, chat = self._random, conversation_key(customer, Conversation(BOT))
        self.conversations.append(made := Made())
        for _ in range(random.randint(1, 9)):
            path = random.choices(("faq", "confident", "fallback"), (4, 5, 1.5))[0]
            thumb = random.choices(("", "up", "down"), (88, 9, 3))[0]
            is_written = path != "faq"
            first_ms = round(random.lognormvariate(6.6 if is_written else 2.5, 0.5))
            tokens = is_written * random.randint(600, 1800)
            made.turns.append(MadeTurn(at, path, thumb, first_ms, tokens))
            asked = self._say(customer, BOT, random.choice(self._questions), at)
            answer = self._say(BOT, customer, "This is the answer.", at + 2000, asked)
            trace = encode(Trace(path, "on_topic", [], int(is_written), first_ms, first_ms + 900))
            spent = (tokens, tokens // 9, trace.decode())
            self._rows[turns].append((asked, chat, "answered", 1, answer, *spent, 0, False))
            if thumb:
                self._rows[report_thumbs].append((customer, answer, thumb))
            at += spacing_ms
        if random.random() < 0.15:
            made.left_at = at
            if random.random() < 0.6:
                made.rated_at = at + 10 * spacing_ms
                made.rating = random.choices(range(1, 6), (1, 1, 2, 5, 9))[0]
            row = {
                "id": self._id_at(at),
                "conversation": chat,
                "reason": "button",
                "bot_id": BOT,
                "customer_id": customer,
                "queued_at": at,
                "rating": made.rating or None,
                "rated_at": made.rated_at or None,
            }
            self._rows[hand_offs].append(tuple(map(row.get, hand_offs.columns.keys())))

    def _say(self, sender: str, to: str, text: str, at: int, turn: int = 0) -> int:
        message = Message(
            sender, Conversation(to), Content(TEXT, text), id=self._id_at(at), sent_at=at
        )
        self._rows[messages].append(to_row(message, encode_body(message), turn or message.id))
        return message.id

    def _id_at(self, at: int) -> int:
        self._serial += 1
        return first_id_at(at) + self._serial % 2**20
