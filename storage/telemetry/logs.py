"""The log: JSON or text on stderr, with no message text, token or key.

Feida's own calls pass ids, numbers and exceptions, never `str(error)`. They may add an `event` and
its fields as `extra`. Of a library's line, only the words that stand in its source are kept.
"""

import faulthandler
import json
import logging
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from datetime import UTC, datetime
from typing import Any, TextIO

from storage.telemetry.redaction import describe, is_written_in_code, traceback_of, without_secrets

log = logging.getLogger(__name__)

stderr = 2
"""The descriptor that the log goes to, which a child process must be given as its own."""

_OWN = ("feida", "gateway", "agent", "messaging", "storage", "migrations", "__main__")
_FOR_CHILDREN = "_FEIDA_LOG"
_USUAL_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_OPENING_WORDS = re.compile(r"[A-Za-z ]*")


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool, origin: dict[str, object]) -> None:
        self._as_json = as_json
        self._origin = origin

    def format(self, record: logging.LogRecord) -> str:
        is_own = record.name.partition(".")[0] in _OWN
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = without_secrets(_own_words(record) if is_own else _library_words(record))
        line: dict[str, Any] = {"time": time, "level": record.levelname, **self._origin}
        line |= {"logger": record.name, "message": message}
        if is_own:
            line |= {name: each for name, each in vars(record).items() if name not in _USUAL_FIELDS}
        if record.exc_info and (error := record.exc_info[1]):
            line["traceback"] = without_secrets(traceback_of(error))
        if self._as_json:
            return json.dumps(line, default=_safe_text)
        # An id may hold a line break, or drive the terminal.
        message = "".join(each if each.isprintable() else " " for each in message)
        head = f"{time} {record.levelname} {record.name}: {message}"
        return f"{head}\n{line['traceback']}" if "traceback" in line else head


def _own_words(record: logging.LogRecord) -> str:
    values = record.args if isinstance(record.args, tuple) else ()
    safe = tuple(describe(each) if isinstance(each, BaseException) else each for each in values)
    return _safe_text(record.msg) % safe if safe else _safe_text(record.msg)


def _safe_text(value: object) -> str:
    return describe(value) if isinstance(value, BaseException) else str(value)


def _library_words(record: logging.LogRecord) -> str:
    place = f"({record.filename}:{record.lineno})"
    if is_written_in_code(record.msg):
        return f"{record.msg} {place}"
    # asyncio begins with its own words, and goes on to quote a callback's arguments.
    opening = _OPENING_WORDS.match(str(record.msg)) if record.name == "asyncio" else None
    return f"{opening[0] if opening else 'Withheld, since it may quote a user'} {place}"


def start(
    level: str = "warning", as_json: bool = False, stream: TextIO | None = None, **origin: object
) -> None:
    """`origin` is added to every JSON line. A later call replaces this one."""
    handler = logging.StreamHandler(stream)
    handler.setFormatter(_Formatter(as_json, origin))
    # Libraries stay at warnings: below that they log whole requests.
    threshold = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(handlers=[handler], level=max(threshold, logging.WARNING), force=True)
    for name in _OWN:
        logging.getLogger(name).setLevel(threshold)
    logging.raiseExceptions = False  # A line that cannot be written would be printed raw.
    os.environ[_FOR_CHILDREN] = json.dumps({"level": level, "as_json": as_json, **origin})


def start_in_child() -> None:
    """As its parent logs."""
    stream = _take_stderr()
    _catch_strays()
    start(**json.loads(os.environ.get(_FOR_CHILDREN, "{}")) | {"child": os.getpid()}, stream=stream)


@contextmanager
def sealed() -> Iterator[None]:
    """For a server: inside it, `start` writes to the real stderr, and native code cannot."""
    stream = _take_stderr()
    _catch_strays()
    try:
        with redirect_stderr(stream):
            yield
    finally:
        stream.flush()
        os.dup2(stream.fileno(), 2)


def _take_stderr() -> TextIO:
    """A panic in Rust prints the text that caused it. A crash still leaves Python's stack."""
    global stderr
    stream = os.fdopen(stderr := os.dup(2), "w", 1, errors="backslashreplace", closefd=False)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    faulthandler.enable(stream)
    return stream


def _catch_strays() -> None:
    """Python would print these itself, with their messages."""

    def log_crash(error: BaseException | None) -> None:
        log.error("An exception was not handled", exc_info=error, extra={"event": "crashed"})

    def log_warning(_text: object, kind: type, file: str, line: int, *_: object) -> None:
        log.warning("%s at %s:%d", kind.__name__, file, line)

    sys.excepthook = lambda _kind, error, _traceback: log_crash(error)
    threading.excepthook = lambda stray: log_crash(stray.exc_value)
    sys.unraisablehook = lambda stray: log_crash(stray.exc_value)
    warnings.showwarning = log_warning  # type: ignore[assignment]
