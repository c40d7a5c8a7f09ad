"""Reads an uploaded list of words in a process of its own, bounded in memory and time."""

import asyncio
import sys
from pathlib import Path

import msgspec

from agent.bots.profile import MAX_WORDS
from agent.bots.word_lists import WordList, read_words
from agent.knowledge.processes import child_process, take_order
from agent.knowledge.reading.limits import UnreadableFile

_SECONDS = 50


async def read_words_apart(path: Path) -> WordList:
    """Raises UnreadableFile."""
    try:
        async with asyncio.timeout(_SECONDS), child_process(__name__, path) as process:
            assert process.stdout
            said = await process.stdout.read()
        found: WordList | str = msgspec.json.decode(said, type=WordList | str)
    except (TimeoutError, msgspec.DecodeError):
        raise UnreadableFile("it needs too much memory or time to read") from None
    if isinstance(found, str):
        raise UnreadableFile(found)
    return found


def _read(path: Path) -> WordList | str:
    try:
        words, notes = read_words(path)
    except UnreadableFile as error:
        return str(error)
    distinct = list({word.casefold(): word for word in words}.values())
    if len(distinct) > MAX_WORDS:
        return f"it holds more than {MAX_WORDS:,} words"
    return WordList(distinct, notes)


if __name__ == "__main__":
    from agent.knowledge.reading.child import confine

    order = take_order()
    confine()
    sys.stdout.buffer.write(msgspec.json.encode(_read(order)))
