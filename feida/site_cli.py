"""The options of `feida ingest` that bound a crawl."""

from typing import Annotated, Any, TypeAlias

import msgspec
import typer

from agent.knowledge.crawling.options import CrawlOptions
from storage.errors import OperatorError

DEFAULTS = CrawlOptions()


def _option(*names: str, help: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Websites", **more)


OnePage: TypeAlias = Annotated[bool, _option("--one-page", help="Follow no links.")]
Pages: TypeAlias = Annotated[int, _option(help="How many pages to ask for at most.")]
Depth: TypeAlias = Annotated[int, _option(help="How many links deep to go.")]
Within: TypeAlias = Annotated[
    str, _option(help="Stay under this path.", metavar="PATH", show_default="the URL's folder")
]
PageMegabytes: TypeAlias = Annotated[float, _option(help="The largest page or document.")]
PageSeconds: TypeAlias = Annotated[float, _option(help="How long to wait for one.")]
Minutes: TypeAlias = Annotated[float, _option(help="How long a whole crawl may take.")]
Delay: TypeAlias = Annotated[float, _option(help="Seconds between requests.")]
IgnoreRobots: TypeAlias = Annotated[
    bool, _option("--ignore-robots", help="For your own site, if it keeps robots out.")
]
SyncHours: TypeAlias = Annotated[float, _option(help="How often the server re-syncs. 0: never.")]


def crawl_options(**flags: Any) -> CrawlOptions:
    try:
        return msgspec.convert(msgspec.to_builtins(CrawlOptions(**flags)), CrawlOptions)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        flag = "".join(f"-{c.lower()}" if c.isupper() else c for c in name.rstrip("`"))
        raise OperatorError(f"Bad value for --{flag}. {problem}.") from error
