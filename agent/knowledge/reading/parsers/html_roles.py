"""What an HTML element is for. When in doubt it is content, since a lost answer costs most."""

import re

from lxml.etree import _Element as Element

from agent.knowledge.reading.blocks import MINOR_LEVEL
from agent.knowledge.reading.columns import is_faq_header

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = """address article aside blockquote body caption center dd details dialog div dl dt
    fieldset figcaption figure footer form header hr legend li main ol p section summary table tr
    ul"""
BLOCKS = {*_BLOCKS.split(), *_HEADINGS}
_NOT_CONTENT = """head title script style template noscript svg canvas iframe object select textarea
    audio video rt rp"""
_NEVER_READ = {*_NOT_CONTENT.split()}
_LANDMARKS = {"banner", "contentinfo", "search"}
_MENU_NAME = re.compile(
    r"(?<![a-z])(nav|navbar|navigation|menu|breadcrumbs?|sidebar|toc|pagination|share|skip"
    r"|header|footer|topbar)(?![a-z])"
)
_NOTICE_NAME = re.compile(r"cookie[-_]?(banner|consent|notice|bar)(?![a-z])")
_DOCBOOK_BARS = {"navheader", "navfooter"}
_LONGEST_LABEL = 150
_LONGEST_BOLD_HEADING = 60


def all_text(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def is_furniture(element: Element) -> bool:
    tag, role = element.tag, element.get("role")
    if tag in _NEVER_READ or role == "search" or element.get("class") in _DOCBOOK_BARS:
        return True
    if tag in ("header", "footer") or role in _LANDMARKS:
        is_inner = next(element.iterancestors("main", "article", "section", "blockquote"), None)
        if is_inner is None and not _holds_content(element) and (tag == "footer" or role):
            return True
    if tag == "nav" or role == "navigation":
        return not _holds_content(element)
    if tag == "body" or not (element.attrib or tag in ("aside", "header")):
        return False
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    if _NOTICE_NAME.search(names):
        return not _holds_content(element)
    is_named = tag in ("aside", "header") or _MENU_NAME.search(names)
    return bool(is_named) and _is_mostly_links(element) and not _holds_content(element)


def is_footnotes(element: Element) -> bool:
    """Those that end a page, and not those after each of its sections."""
    is_named = "footnotes" in element.get("class", "").split()
    if not (is_named or element.get("role") == "doc-endnotes") or not all_text(element).strip():
        return False
    return next(element.itersiblings("section", *_HEADINGS), None) is None


def _holds_content(element: Element) -> bool:
    """An unclosed or misnamed menu can enclose the page itself."""
    return any(
        inner.tag != "h1" or not _is_logo(inner)
        for inner in element.iter("main", "article", "h1", "th")
    )


def _is_logo(heading: Element) -> bool:
    return bool([*heading.iter("a"), *heading.iterancestors("a")])


def _is_mostly_links(element: Element) -> bool:
    links = [link for link in element.iter("a") if not _is_toggle(link)]
    if len(links) < 2 and element.tag != "a":
        return False
    linked = sum(len("".join(all_text(link).split())) for link in links)
    return linked > 0.6 * len("".join(all_text(element).split()))


def _is_toggle(element: Element) -> bool:
    toggles = (element.get("data-toggle"), element.get("data-bs-toggle"))
    return "collapse" in toggles or element.get("aria-expanded") is not None


def heading_level(element: Element) -> int:
    """0 for what is not a heading."""
    tag = str(element.tag)
    if tag in _HEADINGS:
        # An unclosed heading encloses the text after it.
        return 0 if element.find(".//table") is not None else _HEADINGS[tag]
    if tag in ("summary", "dt") or (tag in ("a", "button") and _is_toggle(element)):
        text = all_text(element).strip()
        is_label = tag == "summary" or text.endswith(("?", "？"))
        return MINOR_LEVEL + 1 if is_label and 0 < len(text) <= _LONGEST_LABEL else 0
    if tag == "p" and len(element) == 1 and element[0].tag in ("b", "strong"):
        text = all_text(element).strip()
        is_all_bold = text == all_text(element[0]).strip()
        is_sentence = re.search(r"[.。!！]$|[:：].", text)
        longest = _LONGEST_LABEL if text.endswith(("?", "？")) else _LONGEST_BOLD_HEADING
        if is_all_bold and 0 < len(text) <= longest and not is_sentence:
            return MINOR_LEVEL
    return 0


def rows_in(table: Element) -> list[Element]:
    return [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]


def is_data_table(table: Element) -> bool:
    """Older pages use tables for layout."""
    rows = rows_in(table)
    if table.get("role") == "presentation" or len(rows) < 2:
        return False
    for row in rows[:3]:
        if row.find("th") is not None or is_faq_header(all_text(cell).strip() for cell in row):
            return True
    return next(table.iterdescendants("table", "h1", "h2", "nav"), None) is None
