"""What is wrong with a provider, in terms that an admin can act on."""

import re
from typing import Literal, TypeAlias

from agent.models import ModelFailure
from agent.phrases import Phrase
from storage.errors import PlainError

Fault: TypeAlias = Literal[
    "key",
    "denied",
    "model",
    "address",
    "unreachable",
    "certificate",
    "quota",
    "busy",
    "timeout",
    "verdict",
    "other",
]

# Claude and Qwen report an empty account as a 400, and OpenAI as a 429.
_UNPAID = re.compile(r"insufficient[ _](quota|balance)|credit balance|arrearage|freetier", re.I)
_BUSY = re.compile(r"rate_limit|overloaded")
_NO_MODEL = re.compile(
    r"\bmodel: |model_not_found|(invalid|unknown|unsupported|supported api) model"
    r"|\bmodel\b.{0,220}?\bnot (exist|found)",
    re.I,
)
_KIND = re.compile(r"[A-Za-z_.]{1,48}")
_MAX_READ = 2000
_KEY_PIECE = 6
_WORD = re.compile(r"[!-~]+")
# Some servers star out the middle of a key that they refuse, and repeat the rest.
_STARRED = re.compile(r"[\w-]{0,40}\*{3,}[\w-]*")


class ServerError(PlainError):
    """The server's own account of a failure: as an HTTP status, or as an event after a 200.

    It may repeat the prompt, so only `said` quotes it. With a `fault`, the words are Feida's own.
    """

    def __init__(self, detail: object, status: int = 200, fault: Fault | None = None) -> None:
        text = str(detail)[:_MAX_READ]
        super().__init__(f"HTTP {status}: {text if fault else _kind_in(detail)}")
        self.fault = fault or _fault_of(status, text)
        said = text if fault else _message_in(detail)
        self.said = f"HTTP {status}: {said}" if said else f"HTTP {status}"


class ProviderFailure(ModelFailure):
    def __init__(self, notice: Phrase, detail: str, fault: Fault, said: str) -> None:
        super().__init__(notice, detail)
        self.fault = fault
        self.said = said


def without_key(text: str, key: str) -> str:
    """Also without a part of it, since a server may cut or escape the key that it repeats."""
    if not key:
        return text
    pieces = {key[at : at + _KEY_PIECE] for at in range(max(len(key) - _KEY_PIECE, 0) + 1)}
    return _WORD.sub(
        lambda word: "…" if any(piece in word[0] for piece in pieces) else word[0],
        _STARRED.sub("…", text),
    )


def _fault_of(status: int, text: str) -> Fault:
    if status == 401:
        return "key"
    if status == 402 or _UNPAID.search(text):
        return "quota"
    if status in (429, 503, 529) or _BUSY.search(text):
        return "busy"
    if _NO_MODEL.search(text):
        return "model"
    by_status: dict[int, Fault] = {403: "denied", 404: "address", 405: "address", 504: "timeout"}
    return by_status.get(status, "other")


def _kind_in(body: object) -> str:
    """Such as `rate_limit_error`."""
    error = body.get("error", body) if isinstance(body, dict) else None
    names = map(error.get, ("type", "code")) if isinstance(error, dict) else ()
    return " ".join(n for n in names if isinstance(n, str) and _KIND.fullmatch(n)) or "an error"


def _message_in(body: object) -> str:
    """Only an API's error message. Whatever else answers at an address is not passed on."""
    if not isinstance(body, dict):
        return ""
    error = body.get("error", body)
    message = error.get("message") if isinstance(error, dict) else error
    return message[:_MAX_READ] if isinstance(message, str) else ""
