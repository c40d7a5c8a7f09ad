"""What a crawler needs from an HTML page: its links, and what it asks of robots."""

import re
from dataclasses import dataclass, field

from lxml import etree, html
from yarl import URL

from agent.knowledge.crawling.fetcher import ROBOT_NAME
from agent.knowledge.crawling.urls import resolve
from agent.knowledge.reading.source import Source

_MAX_LINKS = 50_000
_LINKS = etree.XPath(
    "(//a | //area)[not(contains(translate(@rel, 'NOFLW', 'noflw'), 'nofollow'))]/@href"
    " | (//frame | //iframe)/@src | //link[@rel = 'next']/@href"
)
_REFRESH = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)
_EMPTY_APP = etree.XPath(
    "boolean((//app-root | //*[@id = 'app' or @id = 'root' or @id = '__next' or @id = '__nuxt'])"
    "[not(normalize-space())])"
)
_LOADING = re.compile(r"(\W|loading|please wait|(页面|正在)?加载中?|请稍[候后等])*+", re.IGNORECASE)
_FRAME_LENGTH = 200  # No more text than a menu and a footer have.
_DECLARES_GB = re.compile(r"charset\W*gb", re.IGNORECASE)


@dataclass
class Outline:
    links: list[URL] = field(default_factory=list)
    robots: str = ""
    canonical: URL | None = None
    needs_scripts: bool = False
    text: str = ""
    """The title and all that is shown, by which copies are known whatever their markup."""


def outline_of(body: bytes, url: URL, content_type: str) -> Outline:
    """Raises UnreadableFile."""
    text = Source(body, content_type=content_type).text()
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    try:
        page = html.document_fromstring(text.encode(errors="replace"), parser)
    except etree.ParserError:
        return Outline()
    encoding = "gb18030" if _DECLARES_GB.search(f"{content_type} {text[:2000]}") else "utf-8"
    bases = (resolve(tag.get("href", ""), url) for tag in page.iterfind(".//base[@href]"))
    base = next(filter(None, bases), url)
    outline, links = Outline(), list(map(str, _LINKS(page)))
    for tag in page.iter("meta", "link"):
        content = tag.get("content", "")
        if tag.get("name", "").lower() in ("robots", ROBOT_NAME.lower()):
            outline.robots += f",{content}"
        elif tag.get("rel", "").lower() == "canonical":
            outline.canonical = resolve(tag.get("href", ""), base, encoding)
        elif tag.get("http-equiv", "").lower() == "refresh":
            links += _REFRESH.findall(content)
    distinct = list(dict.fromkeys(links))[:_MAX_LINKS]
    outline.links = [found for link in distinct if (found := resolve(link, base, encoding))]
    is_scripted = page.find(".//script") is not None and page.find(".//iframe") is None
    title = page.findtext(".//title", "")
    etree.strip_elements(page, "head", "script", "noscript", "style", "template", with_tail=False)
    shown = " ".join(page.text_content().split())
    outline.text = f"{title}\n{shown}"
    if is_scripted and len(shown) < _FRAME_LENGTH:
        outline.needs_scripts = bool(_LOADING.fullmatch(shown) or _EMPTY_APP(page))
    return outline
