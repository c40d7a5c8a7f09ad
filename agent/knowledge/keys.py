"""Ids and digests. They are stored, so changing one needs a migration."""

import secrets
from array import array
from base64 import b64decode, b64encode
from collections.abc import Iterable
from hashlib import blake2b

from msgspec.msgpack import encode
from msgspec.structs import astuple

from agent.knowledge.chunks import Chunk


def new_id() -> int:
    """The first of a run of ids. Random, so that a restored backup cannot issue one again."""
    return secrets.randbits(62) + 1


def pack_ids(ids: Iterable[int]) -> str:
    """As text, since aiomysql cannot send bytes with current versions of PyMySQL."""
    return b64encode(array("q", ids)).decode()


def unpack_ids(packed: str) -> "array[int]":
    return array("q", b64decode(packed))


def digest(value: object) -> int:
    return int.from_bytes(blake2b(encode(value), digest_size=8).digest(), signed=True)


def source_key(bot_id: str, location: str) -> str:
    return blake2b(encode((bot_id, location)), digest_size=16).hexdigest()


def document_key(bot_id: str, document_id: str) -> int:
    return digest((bot_id, document_id))


def chunk_digest(chunk: Chunk) -> int:
    return digest(astuple(chunk))


def wording_digest(chunk: Chunk | None) -> int:
    """Of what a person would call the content, so a passage that moves to another page keeps it."""
    return digest((chunk.title, chunk.text, chunk.phrasings)) if chunk else 0


def node_key(chunk: Chunk) -> int:
    """Names a chunk in the graph. Unlike its id, it outlasts all but a change to its own words."""
    return digest((chunk.document_id, chunk.title, chunk.text))


def question_key(question: str) -> int:
    return digest(question.casefold())
