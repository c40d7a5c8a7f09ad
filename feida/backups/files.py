"""What lies outside the database: media, uploads that await their import, and the API key."""

import re
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import aclosing, contextmanager, suppress
from pathlib import Path
from typing import IO

from feida.backups.archive import CHUNK_BYTES, Archive, Writer
from feida.data_folder import DataFolder
from storage.errors import OperatorError
from storage.files import FileMissing, FileSource, FileStore, StoreError, location, sync

_IMPORTS = "imports"
_MISSING = "missing-media-count"
_MEDIA_NAME = re.compile(r"media/\w+/(\w+)", re.ASCII)
_LOCAL_NAME = re.compile(rf"data/(api-key|{_IMPORTS}/\w+/\w[\w.]*)", re.ASCII)


class FileList:
    """Ids and sizes, in a temporary file once they are many."""

    def __init__(self) -> None:
        self._rows = sqlite3.connect("")
        self._rows.execute("CREATE TABLE files (id TEXT PRIMARY KEY, size) WITHOUT ROWID")

    def add(self, files: Iterable[tuple[str, int]]) -> None:
        self._rows.executemany("REPLACE INTO files VALUES (?, ?)", files)

    def __contains__(self, file_id: object) -> bool:
        return bool(self._rows.execute("SELECT 1 FROM files WHERE id = ?", (file_id,)).fetchall())

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return iter(self._rows.execute("SELECT id, size FROM files"))

    def __len__(self) -> int:
        return int(self._rows.execute("SELECT COUNT(*) FROM files").fetchall()[0][0])

    def close(self) -> None:
        self._rows.close()


async def dump_media(store: FileSource, file_id: str, size: int, writer: Writer) -> bool:
    """False if the store has no such file. Raises StoreError."""
    async with aclosing(store.read(file_id, range(size))) as chunks:
        try:
            first = await anext(chunks) if size else b""
        except FileMissing:
            return False
        writer.begin(location(file_id), size)
        writer.write(first)
        left = size - len(first)
        while left > 0 and (chunk := await anext(chunks, b"")):
            writer.write(chunk)
            left -= len(chunk)
    if left:
        raise OperatorError(f"{location(file_id)} is not as long as when it was uploaded.")
    return True


def note_missing(count: int, writer: Writer) -> None:
    """Whoever restores it may never have seen what the backup printed."""
    if count:
        writer.add(_MISSING, b"%d\n" % count)


def missing_in(archive: Archive) -> int:
    return sum(int(content.read()) for _, content in archive.members(_MISSING))


def media_in(archive: Archive) -> Iterator[tuple[str, IO[bytes]]]:
    for name, content in archive.members("media/"):
        yield _matching(_MEDIA_NAME, name), content


async def load_media(archive: Archive, store: FileStore, aside: Path, loaded: FileList) -> None:
    """An id never names two contents, so this disturbs no server. Raises StoreError."""
    for file_id, content in media_in(archive):
        size = _unpack(content, spooled := aside / "media-file")
        if not await _is_stored(store, file_id, spooled, size):
            await store.keep(file_id, spooled)
        loaded.add([(file_id, size)])


async def _is_stored(store: FileStore, file_id: str, spooled: Path, size: int) -> bool:
    """Storing it again could fail halfway, and take a good file with it."""
    with suppress(StoreError), spooled.open("rb") as file:
        async with aclosing(store.read(file_id, range(size))) as chunks:
            async for chunk in chunks:
                if chunk != file.read(len(chunk)):
                    return False
        return file.tell() == size
    return False


def local_files(folder: Path) -> list[Path]:
    """Relative to a data folder."""
    found = (*folder.glob("api-key"), *sorted(folder.glob(f"{_IMPORTS}/*/*")))
    places = (path.relative_to(folder) for path in found)
    return [place for place in places if _LOCAL_NAME.fullmatch(f"data/{place}")]


def dump_local(folder: DataFolder, writer: Writer) -> None:
    for place in local_files(folder.path):
        with suppress(FileNotFoundError), (folder.path / place).open("rb") as file:
            writer.begin(f"data/{place}", size := file.seek(0, 2))
            file.seek(0)
            for start in range(0, size, CHUNK_BYTES):
                writer.write(file.read(min(CHUNK_BYTES, size - start)))


def unpack_local(archive: Archive, aside: Path) -> None:
    for name, content in archive.members("data/"):
        (path := aside / _matching(_LOCAL_NAME, name)).parent.mkdir(parents=True, exist_ok=True)
        _unpack(content, path)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """An empty folder. What a killed restore left in it goes first."""
    shutil.rmtree(folder := parent / "restoring", ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def put_in_place(source: Path, target: Path) -> None:
    sync(source)
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
    sync(target.parent)


def _unpack(content: IO[bytes], path: Path) -> int:
    with path.open("wb") as file:
        shutil.copyfileobj(content, file, CHUNK_BYTES)
        return file.tell()


def _matching(pattern: re.Pattern[str], name: str) -> str:
    if not (found := pattern.fullmatch(name)):
        raise OperatorError(f"The backup holds {name!r}, which Feida never puts in one.")
    return found[1]
