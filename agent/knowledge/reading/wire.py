"""What the reader and its child process say to each other: MessagePack, each with its length."""

import struct

from msgspec import Struct, msgpack

from agent.knowledge.chunks import Chunk

LENGTH = struct.Struct("!I")


class Job(Struct):
    name: str
    seconds: float
    path: bytes = b""
    data: bytes = b""
    url: str = ""
    content_type: str = ""


class Batch(Struct):
    """Part of a job's result. One without chunks ends it."""

    chunks: list[Chunk] = []
    notes: list[str] = []
    failure: str = ""


def frame(message: Job | Batch) -> bytes:
    body = msgpack.encode(message)
    return LENGTH.pack(len(body)) + body
