"""Reads the source folder's files, a line at a time."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from feida.console import note
from feida.importing.report import BadLine, BadReference, Place, Progress, Report
from feida.importing.shapes import Line
from protocol.errors import Refused
from storage.errors import OperatorError

Shape = TypeVar("Shape", bound=Line)

_KINDS = ("users", "friends", "groups", "members", "messages")
_FILE_NAME = re.compile(rf"({'|'.join(_KINDS)}).*\.jsonl", re.IGNORECASE)
_DATA_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".gz")
_MAX_LINE_LENGTH = 8 * 2**20
_LINES_A_STEP = 1000
_decode_object = msgspec.json.Decoder(dict[str, Any]).decode


class Source:
    def __init__(self, folder: Path, report: Report) -> None:
        self._report = report
        self._missing: set[str] = set()
        self._files: dict[str, list[Path]] = {kind: [] for kind in _KINDS}
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            raise OperatorError(f"Cannot read the folder {folder}: {error.strerror}.") from error
        for path in paths:
            if named := _FILE_NAME.fullmatch(path.name):
                self._files[named[1].lower()].append(path)
            elif path.suffix.lower() in _DATA_SUFFIXES and not path.name.startswith("."):
                known = ", ".join(f"{kind}.jsonl" for kind in _KINDS)
                raise OperatorError(f"{path} would not be read. The files are {known}.")
        if not self._files["users"]:
            raise OperatorError(f"{folder} has no users.jsonl.")

    async def read(
        self, kind: str, shape: type[Shape], take: Callable[[Shape, Place], None]
    ) -> None:
        """Hands each line to `take`. One that it refuses, or cannot be read, is reported."""
        for path in self._files[kind]:
            for number, text in enumerate(_lines(path), 1):
                place = Place(path.name, number)
                try:
                    if not text.isspace():
                        take(_parse(text, shape), place)
                except BadReference as error:
                    self._report_once(place, str(error))
                except (BadLine, Refused) as error:
                    self._report.add_problem(place, str(error))
                if number % _LINES_A_STEP == 0:
                    await asyncio.sleep(0)  # Where Ctrl-C takes effect.

    def _report_once(self, place: Place, cause: str) -> None:
        """Repeats would bury the problem that they follow from."""
        if cause in self._missing:
            self._report.problem_count += 1
        else:
            self._missing.add(cause)
            self._report.add_problem(place, cause)


def _lines(path: Path) -> Iterator[str]:
    number = 0
    try:
        progress = Progress(f"Checking {path.name}", path.stat().st_size)
        with (
            path.open("rb") as raw,
            TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), "surrogateescape") as file,
        ):
            while text := file.readline(_MAX_LINE_LENGTH):
                number += 1
                if len(text) == _MAX_LINE_LENGTH:
                    raise OperatorError(
                        f"{Place(path.name, number)}: it is over {_MAX_LINE_LENGTH >> 20} MB."
                        " Write one JSON object a line."
                    )
                if number % _LINES_A_STEP == 0:
                    progress.reach(raw.tell())
                yield text
        if not number:
            note(f"{path.name} is empty. If it should not be, its export failed.")
    except OSError as error:
        raise OperatorError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise OperatorError(f"{path} is not text. Save it as UTF-8.") from error


def _parse(text: str, shape: type[Shape]) -> Shape:
    try:
        # Files that were joined keep a byte order mark each.
        values = _decode_object(text.lstrip("\ufeff"))
    except UnicodeError:
        raise BadLine("it is not UTF-8; save the file as UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadLine(f"each line must be one JSON object ({error})") from None
    given = {key: value for key, value in values.items() if value not in (None, "")}
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadLine(str(error)) from None
