"""Turns the options of `feida bot add` and `set` into the change that the HTTP API takes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from agent.bots.profile import Change
from agent.bots.word_lists import read_words
from agent.knowledge.reading.limits import UnreadableFile
from feida.console import note
from storage.errors import OperatorError


def option_name(field: str) -> str:
    return re.sub("[A-Z]", r"-\g<0>", field).lower()


_FIELDS = {
    option_name(field): field
    for field in Change.__struct_encode_fields__
    if not field.endswith("SensitiveWords")
}
_RESETS = {**_FIELDS, "suggestion": "suggestions", "words": "sensitiveWords"}


def change_from(fields: Mapping[str, Any], resets: Sequence[str], files: Sequence[Path]) -> Change:
    """None is an option that was not given. A tuple is for both languages, English and Chinese."""
    body: dict[str, Any] = {}
    for name in resets:
        if name not in _RESETS:
            raise OperatorError(f"--reset takes one of: {', '.join(_FIELDS)}.")
        body[_RESETS[name]] = None
    for field, value in fields.items():
        if isinstance(value, tuple):
            value = _by_language(*value, is_reset=field in body)
        if value is not None:
            body[field] = value
    for file in files:
        body["addSensitiveWords"] = [*body.get("addSensitiveWords", ()), *_words_in(file)]
    # Through JSON, which refuses what the terminal could not decode.
    return msgspec.json.decode(msgspec.json.encode(body), type=Change)


def _words_in(file: Path) -> list[str]:
    try:
        words, notes = read_words(file)
    except UnreadableFile as error:
        raise OperatorError(f"Cannot read {file}: {error}.") from error
    for text in notes:
        note(f"{file.name}: {text}.")
    return words


def _by_language(both: Any, en: Any, zh: Any, *, is_reset: bool) -> dict[str, Any] | None:
    texts = {"en": both if en is None else en, "zh": both if zh is None else zh}
    return {key: text for key, text in texts.items() if text is not None or is_reset} or None
