"""The child process that reads files fails alone, and leaves nothing behind."""

import asyncio
import subprocess
import sys

import psutil
import pytest

from agent.knowledge.reading.limits import MAX_FILE_BYTES
from agent.knowledge.reading.reader import FileReader, UnreadableFile

SLOW = b"# a\n" * 2_000_000


def child_of(reader):
    return psutil.Process(reader._child.pid)


async def test_a_lost_child_fails_one_file_and_is_replaced():
    async with FileReader() as reader:
        await reader.read_bytes(b"First.", "a.txt")
        for error in (UnreadableFile, asyncio.CancelledError):
            child = child_of(reader)
            slow = asyncio.create_task(reader.read_bytes(SLOW, "a.md"))
            await asyncio.sleep(0.05)
            (child.kill if error is UnreadableFile else slow.cancel)()
            with pytest.raises(error):
                await slow
            assert not child.is_running()
            assert (await reader.read_bytes(b"Next.", "a.txt"))[0].text == "Next."
        child = child_of(reader)
    assert not child.is_running()


async def test_a_slow_or_large_file_is_refused(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    async with FileReader() as reader:
        with pytest.raises(UnreadableFile, match="100 MB"):
            await reader.read(tmp_path / "big.txt", "big.txt")
    async with FileReader(seconds=0.3) as reader:
        with pytest.raises(UnreadableFile, match=r"over 0\.3 seconds"):
            await reader.read_bytes(SLOW, "a.md")


PARENT = """
import asyncio, sys
from agent.knowledge.reading.reader import FileReader
async def main():
    reader = FileReader()
    await reader.read_bytes(b"# a", "a.md")
    slow = asyncio.create_task(reader.read_bytes(b"# a\\n" * 2_000_000, "a.md"))
    await asyncio.sleep(0.3)
    print(reader._child.pid, {"chardet", "lxml", "markdown_it"} & set(sys.modules), flush=True)
    await slow
asyncio.run(main())
"""


def test_a_busy_child_ends_with_its_parent_which_loads_no_parser():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        pid, parsers = parent.stdout.readline().split()
        child = psutil.Process(int(pid))
        parent.kill()
    assert parsers == b"set()"
    _, alive = psutil.wait_procs([child], timeout=1)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
