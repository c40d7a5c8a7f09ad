"""What the worker and the processes that use it say to each other, over a Unix socket."""

import asyncio
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from msgspec import Struct, msgpack
from sqlalchemy import URL

State: TypeAlias = Literal["off", "fetching", "loading", "serving", "unavailable"]
SOCKET_FOLDER = "feida-worker-"


@dataclass(frozen=True)
class Order:
    database_url: URL
    index_root: Path
    encoder_cache: Path
    chroma_url: str | None = None

    @property
    def vectors(self) -> Path:
        return self.index_root / "vectors"

    @property
    def address_file(self) -> Path:
        """Names the socket, since a data folder's path can be too long for one."""
        return self.index_root / "worker-address"

    def remove_socket(self) -> None:
        """A worker is killed rather than stopped, so its owner or the next one clears up."""
        with suppress(OSError):
            if (folder := Path(self.address_file.read_text()).parent).name.startswith(
                SOCKET_FOLDER
            ):
                shutil.rmtree(folder)


class VectorStatus(Struct, omit_defaults=True):
    state: State
    reason: str = ""
    pending: int = 0
    """Chunks that have no vectors yet."""
    version: int = -1
    """The newest version of the knowledge that has all of them."""


class Request(Struct, array_like=True):
    """For vectors, or with no texts for the bot's status, which also has the worker catch up."""

    number: int
    bot_id: str
    encoder: str
    """Empty for a bot that was removed, or that this node no longer holds."""
    is_from_owner: bool
    """Only the process that started the worker may change a bot's encoder."""
    texts: list[str] = []
    """The question, and then the earlier ones."""
    weights: tuple[float, ...] = ()
    views: list[int] = []


class Vectors(Struct, array_like=True):
    dimensions: int
    unrelated: float
    asked: bytes
    lines: dict[int, bytes]


class Reply(Struct, array_like=True):
    number: int
    status: VectorStatus
    vectors: Vectors | None = None


def send(writer: asyncio.StreamWriter, message: Request | Reply) -> None:
    body = msgpack.encode(message)
    writer.write(len(body).to_bytes(4) + body)


async def receive(reader: asyncio.StreamReader) -> bytes:
    return await reader.readexactly(int.from_bytes(await reader.readexactly(4)))
