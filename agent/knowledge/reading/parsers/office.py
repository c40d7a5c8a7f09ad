"""Checks the container of a Word or Excel file before a parser opens it."""

import io
from zipfile import ZipFile

from agent.knowledge.reading.limits import ENCRYPTED, UnreadableFile

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"


def refuse_encrypted(data: bytes) -> None:
    if data.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableFile(ENCRYPTED)


def checked_archive(data: bytes, max_bytes: int) -> io.BytesIO:
    """The declared sizes can be trusted, because `zipfile` reads no further."""
    with ZipFile(file := io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename)
    if size > max_bytes:
        raise UnreadableFile(
            f"unpacked, its text is over the limit of {max_bytes >> 20} MB; split it into parts"
        )
    return file
