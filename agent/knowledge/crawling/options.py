"""How far a crawl goes, and how often it is repeated."""

from typing import Annotated

from msgspec import Meta, Struct


class CrawlOptions(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    pages: Annotated[int, Meta(ge=1, le=50_000)] = 500
    """Addresses asked for, whatever they answer."""
    depth: Annotated[int, Meta(ge=0, le=1000)] = 10
    """Links away from the first page. 0 takes that page alone."""
    within: Annotated[str, Meta(pattern="^(/.*)?$", max_length=1000)] = ""
    """The path to stay under. Empty means the first page's folder."""
    page_megabytes: Annotated[float, Meta(gt=0, le=100)] = 20
    page_seconds: Annotated[float, Meta(gt=0, le=600)] = 30
    minutes: Annotated[float, Meta(gt=0, le=1440)] = 30
    delay: Annotated[float, Meta(ge=0, le=600)] = 0.1
    """Seconds from the start of one request to the next."""
    obey_robots: bool = True
    sync_hours: Annotated[float, Meta(ge=0, le=8784)] = 24
    """0 never syncs again."""
