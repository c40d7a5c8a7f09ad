"""Reading from and writing to the terminal."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec
from rich.cells import cell_len, set_cell_size

# Documents, models and servers must not be able to drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_EXCERPT_LENGTH = 160


def typed_lines() -> Iterator[str]:
    import readline  # noqa: F401  (Importing it gives `input` line editing.)

    with suppress(EOFError):
        while (line := input("\n> " if sys.stdin.isatty() else "").strip()) != "/quit":
            if line:
                yield line


def excerpt(words: str) -> str:
    words = " ".join(words.split())
    return words if len(words) <= _EXCERPT_LENGTH else f"{words[:_EXCERPT_LENGTH]}…"


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows)


def show(text: str) -> None:
    print(_CONTROL.sub("", text), end="", flush=True)


def show_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def note(text: str) -> None:
    print(_CONTROL.sub("", text), file=sys.stderr, flush=True)
