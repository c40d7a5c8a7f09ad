"""The backup file: a tar archive in Zstandard, which ends with the SHA-256 of all before it.

The digest lies in a frame that decompressors skip, so `tar --zstd` reads the file too.
"""

import hashlib
import io
import os
import struct
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, cast

import msgspec
import zstandard
from msgspec import Struct

from storage.errors import OperatorError

FORMAT = 1
CHUNK_BYTES = 2**20
_HEADER = "feida-backup.json"
_MAX_HEADER_BYTES = 2**20
_TRAILER_START = struct.pack("<II", 0x184D2A5F, 32)
_TRAILER_BYTES = len(_TRAILER_START) + 32
_UNREADABLE = (zstandard.ZstdError, tarfile.TarError, msgspec.DecodeError)


class Header(Struct):
    format: int
    schema: str = ""
    made_at: int = 0
    columns: dict[str, list[str]] = {}
    """By table, in the order of each row's values."""
    next_ids: dict[str, int] = {}
    """Of tables that number their own rows."""


class Writer:
    def __init__(self, file: IO[bytes], header: Header) -> None:
        self.size = 0
        self._file = file
        self._seconds = header.made_at // 1000
        self._packer = zstandard.ZstdCompressor(write_checksum=True).compressobj()
        self._digest = hashlib.sha256()
        self._tar_size = 0
        self.add(_HEADER, msgspec.json.encode(header))

    def add(self, name: str, content: bytes) -> None:
        self.begin(name, len(content))
        self.write(content)

    def begin(self, name: str, size: int) -> None:
        """Follow with exactly that many bytes. tarfile cannot be given a member piece by piece."""
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = size, 0o600, self._seconds
        self.write(bytes(-self._tar_size % tarfile.BLOCKSIZE) + member.tobuf())

    def write(self, content: bytes) -> None:
        self._tar_size += len(content)
        self._put(self._packer.compress(content))

    def finish(self) -> None:
        self.write(bytes(-self._tar_size % tarfile.BLOCKSIZE + 2 * tarfile.BLOCKSIZE))
        self._put(self._packer.flush())
        self._put(_TRAILER_START + self._digest.digest())
        self._file.flush()

    def _put(self, packed: bytes) -> None:
        self.size += len(packed)
        self._digest.update(packed)
        self._file.write(packed)


class Archive:
    """One that is whole. Opening it reads all of it, and raises OperatorError."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file = file
        header, size = header_of(file), file.seek(0, os.SEEK_END)
        if header and header.format > FORMAT:
            raise OperatorError(f"{name} was made by a newer Feida. Upgrade Feida to restore it.")
        file.seek(0)
        if header is None and not file.read(4).startswith(zstandard.FRAME_HEADER):
            raise OperatorError(
                f"{name} is {'not a file that `feida backup` made' if size else 'empty'}."
            )
        if header is None or not _is_whole(file, size):
            raise OperatorError(f"{name} is cut short, damaged or no backup. Nothing was changed.")
        self.header = header

    def members(self, prefix: str) -> Iterator[tuple[str, IO[bytes]]]:
        """Those whose names start alike lie together. Read each before asking for the next."""
        has_begun = False
        for name, content in _members(self._file):
            if name.startswith(prefix):
                has_begun = True
                yield name, content
            elif has_begun:
                return


def header_of(file: IO[bytes]) -> Header | None:
    with suppress(*_UNREADABLE):
        name, content = next(_members(file), ("", io.BytesIO()))
        if name == _HEADER:
            return msgspec.json.decode(content.read(_MAX_HEADER_BYTES), type=Header)
    return None


def _members(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    file.seek(0)
    unpacked = zstandard.ZstdDecompressor().stream_reader(file, closefd=False)
    with tarfile.open(fileobj=unpacked, mode="r|", bufsize=2**16) as tar:
        while member := tar.next():
            cast(Any, tar).members.clear()  # It would keep them all.
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, content


def _is_whole(file: IO[bytes], size: int) -> bool:
    file.seek(0)
    digest, end = hashlib.sha256(), size - _TRAILER_BYTES
    for start in range(0, end, CHUNK_BYTES):
        digest.update(file.read(min(CHUNK_BYTES, end - start)))
    return file.read() == _TRAILER_START + digest.digest()
