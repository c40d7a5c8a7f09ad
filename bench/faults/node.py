"""Runs `feida` with a wall clock that can be stepped from outside, through a file in its folder."""

import mmap
import runpy
import struct
import time
from pathlib import Path

_FILE = "clock"
_NANOSECONDS = struct.Struct("q")


def set_clock(folder: Path, seconds_ahead: int) -> None:
    """It takes effect at once, and outlasts a restart."""
    (folder / _FILE).touch()
    with (folder / _FILE).open("r+b") as file:
        file.write(_NANOSECONDS.pack(seconds_ahead * 10**9))


def main() -> None:
    with Path(_FILE).open("rb") as file:
        offset = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).cast("q")
    true_ns = time.time_ns
    time.time_ns = lambda: true_ns() + offset[0]
    time.time = lambda: time.time_ns() / 1e9
    runpy.run_module("feida", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
