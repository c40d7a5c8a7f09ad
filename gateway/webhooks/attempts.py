"""One try at a delivery: what is posted, and how it went."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from yarl import URL

Problem: TypeAlias = Literal[
    "",
    "timeout",
    "private_address",
    "unknown_host",
    "tls",
    "no_connection",
    "bad_reply",
    "redirect",
    "http_error",
    "rate_limited",
    "refused",
]
"""Never the receiver's own words, which could repeat a token or what a customer wrote."""


class Letter(NamedTuple):
    url: URL
    body: bytes
    headers: Mapping[str, str] = {}


class Attempt(NamedTuple):
    status: int = 0
    problem: Problem = ""
    code: int = 0
    """A chat service's own."""
    rest_seconds: float = 0
    """How long the receiver wants to be left alone."""
