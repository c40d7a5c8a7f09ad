"""Reads one file, whatever its kind: bytes, then blocks, then chunks."""

import os
from importlib import import_module
from pathlib import Path, PurePath
from urllib.parse import unquote, urlsplit

from agent.knowledge.chunks import Chunk
from agent.knowledge.reading.assembly import assemble
from agent.knowledge.reading.kinds import SUFFIXES, kind_of
from agent.knowledge.reading.limits import TOO_DEEP, UnreadableFile, check_size
from agent.knowledge.reading.source import Source
from agent.knowledge.reading.wire import Job


def read(job: Job) -> tuple[list[Chunk], list[str]]:
    """The chunks, and notes on what was left out. Raises UnreadableFile."""
    path = Path(os.fsdecode(job.path)) if job.path else None
    file_name = PurePath(unquote(urlsplit(job.url).path) if job.name == job.url else job.name)
    try:
        if path:
            check_size(path.stat().st_size)
    except OSError as error:
        raise UnreadableFile(error.strerror) from error
    kind = kind_of(file_name, job.content_type) or (path and kind_of(path))
    if not kind or (path and not path.is_file()):
        raise UnreadableFile(f"only these kinds of file can be read: {', '.join(SUFFIXES)}")
    try:
        parser = import_module(f"agent.knowledge.reading.parsers.{kind}")
        source = Source(_load(path) if path else job.data, job.url, job.content_type)
        chunks, notes = assemble(parser.parse(source), job.name, file_name.stem, job.url)
    except UnreadableFile:
        raise
    except ImportError as error:
        raise UnreadableFile(f"Feida is not fully installed: {error}") from error
    except MemoryError:
        raise UnreadableFile("it needs too much memory to read; split it into parts") from None
    except RecursionError:
        raise UnreadableFile(TOO_DEEP) from None
    except Exception as error:  # Parsers meet damage with errors of every type.
        detail = ascii(error)[:120]
        raise UnreadableFile(f"it is damaged, or not what its name says ({detail})") from error
    if not chunks:
        raise UnreadableFile("; ".join(["it holds no text that can be used", *notes]))
    return chunks, notes


def _load(path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableFile(error.strerror) from error
    if not data:
        raise UnreadableFile("it is empty")
    return data
