"""Keeps users' text from becoming markup in FshareIM's clients, which render it unsanitised.

A zero-width space breaks a tag, or a Markdown link whose target is not HTTP. Escaping would show
literally in the old client, and spoil emoji codes such as `/::<`.
"""

import re
from typing import TypeVar

from msgspec.structs import replace

from protocol import replies
from protocol.model import Message

Outgoing = TypeVar("Outgoing", bound=replies.Reply | replies.Push)

_FLAGS = re.ASCII | re.IGNORECASE
# `<W>` is harmless as a tag, and part of an emoji code.
_DANGER = re.compile(r"<(?=[a-z/!?])(?!(?-i:W>))|\](?=[(:])(?![(:] ?https?://)", _FLAGS)
_UNDECIDED_END = re.compile(r"(<w?|\]([(:] ?(h|ht|htt|https?(:/?)?)?)?)\Z", _FLAGS)
_LONGEST_UNDECIDED = len("]( https:/")


def defuse(text: str) -> str:
    return _DANGER.sub("\\g<0>\u200b", text) if "<" in text or "]" in text else text


def defuse_outgoing(outgoing: Outgoing) -> Outgoing:
    """Messages are stored as sent. Names and other short values are defused before they are."""
    if isinstance(outgoing, (replies.Pulled, replies.History)):
        return replace(outgoing, messages=list(map(_defuse_message, outgoing.messages)))
    if isinstance(outgoing, replies.StreamPiece):
        return replace(outgoing, text=defuse(outgoing.text))
    if isinstance(outgoing, replies.Transparent):
        return replace(outgoing, message=_defuse_message(outgoing.message))
    return outgoing


def _defuse_message(message: Message) -> Message:
    content = message.content
    text, push_text = defuse(content.text), defuse(content.push_text)
    if text is content.text and push_text is content.push_text and not content.notes:
        return message
    # An answer's notes quote documents, and only native clients read them.
    return replace(message, content=replace(content, text=text, push_text=push_text, notes=None))


def split_undecided(text: str) -> tuple[str, str]:
    """Cut a growing text where defusing each side alone equals defusing the whole."""
    end = _UNDECIDED_END.search(text, max(len(text) - _LONGEST_UNDECIDED, 0))
    return (text[: end.start()], end[0]) if end else (text, "")
