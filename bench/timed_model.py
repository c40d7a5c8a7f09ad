"""A scripted Messages API on raw sockets, which leaves the CPU to the server.

Every call waits for its first token. A verdict is that one token, and always passes.
"""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice

from msgspec.json import encode

TOKEN = "word "
_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"


def _event(kind: str, **fields: object) -> bytes:
    event = b"event: %s\ndata: %s\n\n" % (kind.encode(), encode({"type": kind, **fields}))
    return b"%x\r\n%s\r\n" % (len(event), event)


def text_event(text: str) -> bytes:
    return _event("content_block_delta", index=0, delta={"type": "text_delta", "text": text})


START = (
    _HEAD
    + _event("message_start", message={"usage": {"input_tokens": 900, "output_tokens": 1}})
    + _event("content_block_start", index=0, content_block={"type": "text", "text": ""})
)
END = (
    _event("content_block_stop", index=0)
    + _event("message_delta", delta={"stop_reason": "end_turn"}, usage={"output_tokens": 60})
    + _event("message_stop")
    + b"0\r\n\r\n"
)


@dataclass
class TimedModel:
    delay: float = 0.4
    tokens: int = 60
    gap: float = 0.01
    pieces: tuple[str, ...] = (TOKEN,)
    """The tokens of an answer, over and over."""
    calls: int = 0
    settings: dict[str, str] = field(default_factory=dict)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["TimedModel"]:
        listener = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=4096)
        port = listener.sockets[0].getsockname()[1]
        self.settings = {"ANTHROPIC_API_KEY": "-", "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}"}
        try:
            yield self
        finally:
            listener.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(EOFError, ConnectionError, asyncio.CancelledError):
            while length := _LENGTH.search(await reader.readuntil(b"\r\n\r\n")):
                await self._reply(await reader.readexactly(int(length[1])), writer)
        writer.close()

    async def _reply(self, body: bytes, writer: asyncio.StreamWriter) -> None:
        self.calls += 1
        if b'"json_schema"' in body:
            tokens = [text_event("relevant" if b'"irrelevant"' in body else "on_topic")]
        else:
            tokens = list(islice(cycle(map(text_event, self.pieces)), self.tokens))
        writer.write(START)
        now = asyncio.get_running_loop().time
        first_at = now() + self.delay
        for number, token in enumerate(tokens):
            await asyncio.sleep(first_at + number * self.gap - now())
            if writer.is_closing():
                return
            writer.write(token)
        writer.write(END)
