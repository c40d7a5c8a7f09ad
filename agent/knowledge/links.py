"""Links in a chunk's text, which are written as Markdown whatever format they came from."""

import re
from contextlib import suppress
from urllib.parse import urljoin

_LINK = re.compile(
    r"(?P<image>!?)\[(?P<label>[^\[\]]*+)\]"
    r"\((?P<target>(?:[^\s()]|\([^\s()]*+\))++)(?: \"[^\"\n]*+\")?\)"
)
_LINK_OR_ADDRESS = re.compile(_LINK.pattern + r"|(?P<bare>https?://[!#-'*-;=?-Z_a-z~]++)")


def without_targets(text: str) -> str:
    return _LINK.sub(r"\g<label>", text) if "](" in text else text


def links_in(text: str, base: str = "") -> str:
    """Each address once, one a line."""
    if "](" not in text and "://" not in text:
        return ""
    targets = (
        link["target"] or link["bare"].rstrip(".,;:!?'*")
        for link in _LINK_OR_ADDRESS.finditer(text)
        if not link["image"]
    )
    addresses = (resolve(target, base) for target in targets if not target.startswith("#"))
    return "\n".join(filter(None, dict.fromkeys(addresses)))


def resolve(target: str, base: str) -> str:
    """Empty for an address that is malformed."""
    with suppress(ValueError):
        return urljoin(base, target)
    return ""
