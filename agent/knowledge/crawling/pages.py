"""What a crawl finds at each address."""

import hashlib
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from msgspec import Struct

from agent.knowledge.crawling.fetcher import Reply

MAX_VALIDATOR_LENGTH = 255


class Finding(Enum):
    CONTENT = auto()
    NOT_MODIFIED = auto()
    NOTHING = auto()
    """It is gone, has moved, is a copy, or is not for robots. What was known from it is stale."""
    FAILURE = auto()
    """What was known from it may still be true."""


class Version(Struct, frozen=True):
    """Enough to know a copy of a page, and to ask whether a document has changed."""

    digest: str = ""
    etag: str = ""
    modified: str = ""

    @classmethod
    def of_page(cls, text: str) -> "Version":
        """With no validators: a page is always fetched, for its links."""
        return cls(hashlib.sha256(text.encode()).hexdigest())

    @classmethod
    def of_document(cls, reply: Reply) -> "Version":
        etag, modified = (_validator(reply, name) for name in ("ETag", "Last-Modified"))
        try:
            # A file saved in the second that it was fetched could change again unnoticed.
            age = parsedate_to_datetime(reply.headers["Date"]) - parsedate_to_datetime(modified)
            is_settled = age.total_seconds() > 1
        except (KeyError, ValueError, TypeError):
            is_settled = False
        return cls(hashlib.sha256(reply.body).hexdigest(), etag, modified if is_settled else "")

    @property
    def conditions(self) -> dict[str, str]:
        if self.etag:
            return {"If-None-Match": self.etag}
        return {"If-Modified-Since": self.modified} if self.modified else {}


class Page(Struct, frozen=True):
    url: str
    """With no credentials."""
    finding: Finding
    reason: str = ""
    """Empty for what is not worth a line in a report, such as a redirect."""
    content_type: str = ""
    body: bytes = b""
    version: Version = Version()


def _validator(reply: Reply, header: str) -> str:
    value = reply.headers.get(header, "")
    return value if value.isascii() and len(value) <= MAX_VALIDATOR_LENGTH else ""
