"""A scripted model that writes a new text at each call, and can stall, cut off or refuse."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from bench.faults.history import last_mark_in, mark
from bench.timed_model import END, START, TimedModel, text_event

Trouble: TypeAlias = Literal["stall", "cut", "429"]

LAST_WORD = "Enjoy."
_WORDS = 12
_GAP_SECONDS = 0.04
_BUSY = b'{"type":"error","error":{"type":"rate_limit_error","message":"Slow down."}}'
_TOO_MANY = (
    b"HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\n"
    b"retry-after-ms: 20\r\nContent-Length: %d\r\n\r\n%s" % (len(_BUSY), _BUSY)
)


@dataclass
class Model(TimedModel):
    delay: float = 0
    drafts: dict[int, list[str]] = field(default_factory=dict)
    trouble: Trouble | None = None
    troubled: int = 0
    writing: Counter[int] = field(default_factory=Counter)
    """The calls under way, by question."""

    async def _reply(self, body: bytes, writer: asyncio.StreamWriter) -> None:
        trouble = self.trouble
        if b'"json_schema"' in body:
            await super()._reply(body, writer)
        elif trouble == "429":
            self.troubled += 1
            writer.write(_TOO_MANY)
        else:
            self.writing[question := last_mark_in(body.decode())] += 1
            try:
                await self._write(question, trouble, writer)
            finally:
                self.writing -= Counter([question])

    async def _write(
        self, question: int, trouble: Trouble | None, writer: asyncio.StreamWriter
    ) -> None:
        self.calls += 1
        words = [f"On {mark(question)}:", *(f" 茶{self.calls}w{n}" for n in range(_WORDS))]
        words.append(f" {LAST_WORD}")
        self.drafts.setdefault(question, []).append("".join(words))
        # Every other one fails before any text.
        count = self.calls % 2 * _WORDS // 2 if trouble else len(words)
        writer.write(START)
        for word in words[:count]:
            writer.write(text_event(word))
            await asyncio.sleep(_GAP_SECONDS)
            if writer.is_closing():
                return
        self.troubled += bool(trouble)
        if trouble == "cut":
            writer.close()
        elif trouble is None:
            writer.write(END)
