"""Reads a list of sensitive words, as people keep them: in lines, or between commas."""

import re
from pathlib import Path

from agent.knowledge.reading.limits import UnreadableFile
from agent.knowledge.reading.source import Source


def read_words(path: Path) -> list[str]:
    try:
        text = Source(path.read_bytes()).text()
    except OSError as error:
        raise UnreadableFile(error.strerror) from error
    return [word for word in map(str.strip, re.split(r"[\r\n\t,，、;；|]", text)) if word]
