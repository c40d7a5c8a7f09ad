"""One spelling for each web address, and which addresses belong to a site."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from yarl import URL

MAX_URL_LENGTH = 2000
_TRACKING = re.compile(
    r"(utm_\w+|gclid|gbraid|wbraid|fbclid|msclkid|yclid|mc_[ce]id|_ga|_gl|_hs\w+|spm|scm|bd_vid"
    r"|hm(sr|pl|cu|kw|ci)|isappinstalled|phpsessid|jsessionid)(=|$)",
    re.IGNORECASE,
)
_SECRET = re.compile(
    r"((access|auth|api|private)[_-]?(token|key)|token|secret|password|passwd|pwd|auth|sig(nature)?"
    r"|x-(amz|goog|oss)-[\w-]+|(aws|oss)accesskeyid)=",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(pdf|docx|xlsx?|[ct]sv)$", re.IGNORECASE)
_NOT_PROSE = re.compile(
    r"\.(7z|apk|avif?|bin|bmp|css|dmg|exe|gif|t?gz|ico|ipa|iso|jpe?g|js(on)?|m4a|mov|mp[34]|msi|png"
    r"|rar|rss|svg|tar|ttf|wav|web[mp]|woff2?|xml|zip)$",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_BROKEN_LOGIN = re.compile(r"\s*\w+://[^/?#:]*+:[^/?#]*+[/?#].*@", re.DOTALL)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_STRAY_BYTES = re.compile(r"[\udc80-\udcff]+")


def is_web_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def may_hide_password(address: str) -> bool:
    """A /, ? or # in a password ends the host early, and the rest of it reads as a path."""
    return bool(_BROKEN_LOGIN.match(address))


def is_document(url: URL) -> bool:
    return bool(_DOCUMENT.search(url.path))


def is_sitemap(url: URL) -> bool:
    return url.path.lower().endswith((".xml", ".xml.gz", "sitemap.txt"))


def resolve(link: str, base: URL | None = None, encoding: str = "utf-8") -> URL | None:
    """Without its fragment and tracking parameters. None unless it is a usable web address."""
    link = _STRAY_BYTES.sub(lambda run: quote(run[0], errors="surrogateescape"), link.strip())
    path, mark, query = link.partition("#")[0].partition("?")
    # As in a browser, a path is sent as UTF-8 and a query in its page's encoding.
    query = _NOT_ASCII.sub(lambda run: quote(run[0], encoding=encoding, errors="replace"), query)
    try:
        url = URL(_SESSION_IN_PATH.sub("", path) + mark + query)
        url = base.join(url) if base else url
        if url.scheme not in ("http", "https") or not url.host or len(str(url)) > MAX_URL_LENGTH:
            return None
        return _without(url, _TRACKING)
    except ValueError:
        return None


def public(url: URL) -> str:
    """The address as it is stored, cited and logged: with no credentials."""
    return str(_without(url.with_user(None), _SECRET))


def _without(url: URL, unwanted: re.Pattern[str]) -> URL:
    # On the raw text, since decoding would spoil a query that is not UTF-8.
    kept = [pair for pair in url.raw_query_string.split("&") if pair and not unwanted.match(pair)]
    query = f"?{'&'.join(kept)}" if kept else ""
    return URL(f"{url.scheme}://{url.raw_authority}{url.raw_path}{query}")


def is_same_site(one: URL, other: URL) -> bool:
    """With or without TLS and `www.`."""
    return _site(one) == _site(other)


def _site(url: URL) -> tuple[str, int | None]:
    return (url.raw_host or "").removeprefix("www."), None if url.is_default_port() else url.port


@dataclass(frozen=True)
class Scope:
    first: URL
    within: str

    def admits(self, url: URL) -> bool:
        if not is_same_site(self.first, url) or _NOT_PROSE.search(url.path):
            return False
        folder = self.within.rstrip("/") if self.within else self.first.path.rpartition("/")[0]
        # Sites keep their documents in a folder apart.
        return is_document(url) or f"{url.path}/".startswith(f"{folder}/")

    def respelt(self, url: URL) -> URL:
        """With the scheme and host that the site's first page answered at."""
        return URL(f"{self.first.origin()}{url.raw_path_qs}")
