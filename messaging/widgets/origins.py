"""From a site's address as someone typed it to a source for `frame-ancestors`."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from unicodedata import normalize

from yarl import URL

from protocol.errors import Refused, Status

ANY_SITE = "*"
_MAX_HOST_LENGTH = 120
# All that a content security policy can name, which leaves out IPv6 and underscores.
_HOST = re.compile(r"[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*")
_SEEMS_LOCAL = re.compile(r"([a-z0-9.-]+\.)?localhost|[0-9.]+")
_PARTS = re.compile(r"(?:(https?)://)?(\*\.)?([^/?#@\s]+)(?:[/?#].*)?", re.DOTALL)


def as_origin(text: str) -> str:
    """Such as `https://shop.example`, `https://*.shop.example` or `*`. Raises Refused."""
    typed = normalize("NFKC", text).strip().lower()
    if typed == ANY_SITE:
        return typed
    parts = _PARTS.fullmatch(typed)
    if parts and not parts[3].endswith(":"):
        scheme, wildcard, authority = parts.groups("")
        try:
            site = URL(f"//{authority}")
            host, port = (site.raw_host or "").removesuffix("."), site.explicit_port
        except ValueError:
            host, port = "", None
        is_too_wide = wildcard and "." not in host
        if len(host) <= _MAX_HOST_LENGTH and _HOST.fullmatch(host) and not is_too_wide:
            scheme = scheme or ("http" if _SEEMS_LOCAL.fullmatch(host) else "https")
            is_usual = port in (None, 443 if scheme == "https" else 80)
            return f"{scheme}://{wildcard}{host}" + ("" if is_usual else f":{port}")
    raise Refused(
        Status.INVALID_PARAMETER,
        f"'{text}' is not a site's address, such as https://shop.example or *.shop.example.",
    )


def is_among(page: str, origins: Iterable[str]) -> bool:
    """As a browser reads `frame-ancestors`, where `http:` also admits `https:`."""
    origin = "/".join(page.split("/", 3)[:3])
    return any(
        fnmatchcase(origin, site) or fnmatchcase(origin, site.replace("http:", "https:"))
        for site in origins
    )
