"""Loads files and folders into a bot's knowledge. Each file succeeds or fails alone."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from msgspec import Struct

from agent.knowledge.reading.reader import FileReader, UnreadableFile, is_readable
from agent.knowledge.store import KnowledgeStore

FAILED = "failed"
SKIPPED = "skipped"
_MANUAL = "manual:"


class Report(Struct, omit_defaults=True):
    source: str
    status: str
    documents: int = 0
    chunks: int = 0
    reason: str = ""


async def ingest(store: KnowledgeStore, bot_id: str, source: str) -> AsyncIterator[Report]:
    async with FileReader() as reader:
        async for report in _ingest(store, reader, bot_id, source):
            yield report


async def _ingest(
    store: KnowledgeStore, reader: FileReader, bot_id: str, source: str
) -> AsyncIterator[Report]:
    if source.startswith(("http://", "https://")):
        yield Report(source, FAILED, reason="web addresses cannot be read; save it as a file")
        return
    root = Path(source)
    if not await asyncio.to_thread(root.is_dir):
        yield await _ingest_file(store, reader, bot_id, root, root.name)
        return
    paths = await asyncio.to_thread(sorted, _walk(root))
    for path in paths:
        if is_readable(path):
            yield await _ingest_file(store, reader, bot_id, path, path.relative_to(root).as_posix())
        else:
            yield Report(_printable(path), SKIPPED, reason="this kind of file is not read")
    if not any(map(is_readable, paths)):
        yield Report(source, FAILED, reason="it holds no Markdown, text or JSON Lines files")


async def ingest_manual(store: KnowledgeStore, bot_id: str, folder: Path) -> None:
    """Keep a bot's knowledge equal to the manual that this release ships, wherever it lies."""
    paths = await asyncio.to_thread(sorted, filter(is_readable, _walk(folder)))
    async with FileReader() as reader:
        for path in paths:
            await store.put(bot_id, _MANUAL + path.name, await reader.read(path, path.name))
    await store.prune(bot_id, _MANUAL, keep={_MANUAL + path.name for path in paths})


async def _ingest_file(
    store: KnowledgeStore, reader: FileReader, bot_id: str, path: Path, name: str
) -> Report:
    try:
        content = await reader.read(path, _printable(name))
    except UnreadableFile as error:
        return Report(_printable(path), FAILED, reason=str(error))
    change = await store.put(bot_id, _printable(await asyncio.to_thread(path.resolve)), content)
    documents = len({chunk.document_id for chunk in content})
    return Report(_printable(path), change.value, documents, len(content))


def _walk(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from (Path(folder, name) for name in files if not name.startswith("."))


def _printable(path: Path | str) -> str:
    # Archives made on Chinese Windows unpack to names that are not UTF-8.
    return os.fsencode(path).decode(errors="backslashreplace")
