"""Finds a converted encoder by its name, fetching and converting it the first time."""

import asyncio
import os
import re
import shutil
from pathlib import Path

from filelock import AsyncFileLock

from agent.knowledge.keys import digest
from agent.knowledge.processes import LOW_PRIORITY, child_process
from storage.errors import PlainError

CARD = "feida-encoder.json"
_CONVERTER = "agent.knowledge.meaning.convert"
_FETCH_SECONDS = 3600


class EncoderUnavailable(PlainError):
    """Its message says why."""


def locate(name: str, cache: Path) -> Path:
    """Where the converted encoder is, or will be. `name` is a model on the hub, or a folder."""
    folder = Path(os.path.expanduser(name))
    if is_converted(folder):
        return folder
    # A folder's files stand for its model, so that replacing them makes a new encoder.
    files = sorted(path for path in folder.glob("*") if path.is_file())
    marks = [(path.name, (stat := path.stat()).st_size, stat.st_mtime_ns) for path in files]
    label = re.sub(r"[^\w.-]", "-", folder.name)
    return cache / f"{label}-{digest((name, marks)) & 0xFFFFFFFF:08x}"


def is_converted(folder: Path) -> bool:
    return (folder / CARD).is_file()


async def fetch(name: str, folder: Path) -> None:
    """Put the converted encoder in `folder`, unless it is there. Raises EncoderUnavailable."""
    scratch = folder.with_name(f".{folder.name}.unfinished")
    try:
        async with AsyncFileLock(folder.with_name(f".{folder.name}.lock")):
            if not await asyncio.to_thread(is_converted, folder):
                await asyncio.to_thread(shutil.rmtree, scratch, True)
                try:
                    async with asyncio.timeout(_FETCH_SECONDS):
                        await _convert(name, scratch, folder)
                finally:
                    await asyncio.to_thread(shutil.rmtree, scratch, True)
    except OSError as error:
        reason = error.strerror or "it took over an hour"
        raise EncoderUnavailable(f"cannot put {name} in {folder.parent}: {reason}") from error


async def _convert(name: str, scratch: Path, folder: Path) -> None:
    if name.startswith(("/", ".", "~")) and not os.path.isdir(os.path.expanduser(name)):  # noqa: ASYNC240
        raise EncoderUnavailable(f"the encoder {name} cannot be had: there is no such folder")
    order = (name, scratch, folder)
    async with child_process(_CONVERTER, order, LOW_PRIORITY) as process:
        assert process.stdout
        said = (await process.stdout.read()).decode(errors="replace").strip()
        if code := await process.wait():
            reason = said.rpartition("\n")[2] or f"converting it ended with code {code}"
            raise EncoderUnavailable(f"the encoder {name} cannot be had: {reason}")
