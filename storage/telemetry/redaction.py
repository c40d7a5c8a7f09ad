"""What a log may say of a failure.

Anyone's exception may quote what it was given: a driver a row, a parser a document, an SDK a key.
So no message is shown unless its kind is known to be safe, and the rest are told by class and code.
"""

import os
import re
import socket
import sqlite3
import ssl
import sys
from collections.abc import Iterator
from traceback import walk_tb

from protocol.errors import Refused
from storage.errors import PlainError

_MAX_CAUSES = 8
_MAX_FRAMES = 40
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*@|(?<=\S)\?[^\s=]*=\S*")
_FILE_ID = re.compile(r"(?<=/)[0-9a-f]{32}\b")  # Whoever knows one can download its file.


def describe(error: BaseException) -> str:
    if isinstance(error, PlainError):
        return str(error)
    name, detail = type(error).__name__, _detail_of(error)
    if not detail and (cause := _cause_of(error)) and (detail := _detail_of(cause)):
        detail = f"{type(cause).__name__}: {detail}"
    return f"{name}: {detail}" if detail else name


def traceback_of(error: BaseException) -> str:
    """Outermost failure first. It shows where each was raised, and no values."""
    lines: list[str] = []
    for each, _ in zip(_with_causes(error), range(_MAX_CAUSES), strict=False):
        lines.append("Caused by:" if lines else "Traceback (most recent call last):")
        for frame, number in list(walk_tb(each.__traceback__))[-_MAX_FRAMES:]:
            code = frame.f_code
            lines.append(f'  File "{code.co_filename}", line {number}, in {code.co_name}')
        lines.append(describe(each))
    return "\n".join(lines)


def without_secrets(text: str) -> str:
    """Without the passwords and query strings of addresses, and the ids of uploads."""
    return _FILE_ID.sub("…", _URL_SECRETS.sub("", text))


def _detail_of(error: BaseException) -> str:
    if isinstance(error, Refused):
        return error.status.name
    if isinstance(error, ssl.SSLError):
        return str(getattr(error, "reason", None) or "")
    if isinstance(error, socket.gaierror):
        return "the host's name is not found"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return os.strerror(error.errno)
    # Only SQLite's own have a code. They name tables and columns, and never a bound value.
    if isinstance(error, sqlite3.Error) and hasattr(error, "sqlite_errorcode"):
        return str(error)
    if type(error).__module__ == "pymysql.err" and error.args and isinstance(error.args[0], int):
        return f"{error.args[0]} {_mysql_name(error.args[0])}".strip()
    if isinstance(error, ModuleNotFoundError):
        return error.name or ""
    return ""


def _mysql_name(code: int) -> str:
    from pymysql.constants import CR, ER

    return next((name for name, own in (vars(CR) | vars(ER)).items() if own == code), "")


def _cause_of(error: BaseException) -> BaseException | None:
    return error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        yield from _with_causes(member)
    if cause := _cause_of(error):
        yield from _with_causes(cause)


def is_written_in_code(text: object) -> bool:
    """Whether a caller has it as a literal, so that nothing can have been put into it."""
    frame = sys._getframe().f_back
    while frame and not any(constant is text for constant in frame.f_code.co_consts):
        frame = frame.f_back
    return frame is not None
