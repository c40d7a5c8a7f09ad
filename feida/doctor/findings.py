"""What one check found."""

from collections.abc import AsyncIterator
from typing import Literal, TypeAlias

from msgspec import Struct


class Finding(Struct):
    status: Literal["ok", "warning", "failed"]
    """A server works despite a warning, and takes a risk."""
    detail: str
    fix: str = ""
    check: str = ""


Findings: TypeAlias = AsyncIterator[Finding]


def ok(detail: str) -> Finding:
    return Finding("ok", detail)


def warning(detail: str, fix: str) -> Finding:
    return Finding("warning", detail, fix)


def failed(detail: str, fix: str) -> Finding:
    return Finding("failed", detail, fix)


def refusal(error: Exception) -> Finding:
    """For an OperatorError, whose last sentence is its fix, if it has two."""
    cause, _, fix = str(error).partition(". ")
    return failed(cause.rstrip(".") + ".", fix or "Correct that, and check again.")
