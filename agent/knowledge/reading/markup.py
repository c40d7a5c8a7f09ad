"""HTML inside Markdown or an FAQ answer, which a chat would show as its source."""

import re

from lxml.html.defs import tags as HTML_TAGS

from agent.knowledge.reading.blocks import Paragraph

_BLOCK = re.compile(
    r"\s*</?(?:p|div|center|section|figure|picture|img|video|audio|iframe|script|style|details"
    r"|summary|blockquote|pre|table|ul|ol|dl|h[1-6]|hr)[\s/>]",
    re.IGNORECASE,
)
# Code comes first, so that the tags in it stay. So does a tag with no end, such as "type <code>".
_CODE = r"(?P<code>(?<!`)(?P<ticks>`++).{1,1000}?(?P=ticks))"
_INLINE = re.compile(
    rf"{_CODE}|(?P<escaped>\\<)"
    r"|<!--.{0,1000}?-->|(?P<img><img\s[^<>]*+>)|(?P<br><br ?/?>\n?)"
    r"|<(?P<tag>a|b|strong|i|em|u|span|font|kbd|code|mark|small)(?P<attributes>\s[^<>]*+)?>"
    r"(?P<inner>.{0,1000}?)</(?P=tag)>",
    re.IGNORECASE | re.DOTALL,
)
_HREF = re.compile(r"\shref=[\"']([^\"']+)", re.IGNORECASE)
_ALT = re.compile(r"\salt=([\"'])(.*?)\1", re.IGNORECASE)
_LINK_OR_BREAK = re.compile(r"<a\s+href=|(?<! )<br ?/?>|<br ?/?>(?! (?-i:[a-z]))", re.IGNORECASE)
_OPENING = re.compile(rf"{_CODE}|<(?P<name>[a-zA-Z][^\s<>/]*+)[^<>]*+>")
_CLOSING = re.compile(r"</([^\s<>]++)")
_HIDING = {"script", "style", "title", "iframe", "video", "audio", "object", "select", "textarea"}
_MEDIA = re.compile(r"<(?:img|iframe|video|audio)\s[^<>]*+>", re.IGNORECASE)
_SOURCE = re.compile(r"\ssrc=[\"'](https?://[^\"']+)", re.IGNORECASE)
_BETWEEN_CELLS = re.compile(r"</t[dh]>(?=\s*+<t[dh])", re.IGNORECASE)
_SPELT_BREAK = re.compile(r"[^\s\"']\\n\\n[^\s,.\"']")
_MEANT_BACKSLASH = re.compile(r"[\n`]|\\[^n]|\b[A-Z]:\\")


def opens_block(text: str) -> bool:
    return bool(_BLOCK.match(text))


def without_inline_tags(text: str) -> str:
    return _INLINE.sub(_as_markdown, text) if "<" in text else text


def with_text_escaped(markup: str) -> str:
    """A parser would drop code's tags, <your name> and <help@shop.example>, or all after them."""
    closed = {name.lower() for name in _CLOSING.findall(markup)}

    def escaped(match: re.Match[str]) -> str:
        name = (match["name"] or "").lower()
        is_tag = name in closed or (name in HTML_TAGS and name not in _HIDING)
        has_attributes = '="' in match[0] or " />" in match[0]
        return match[0] if name and (is_tag or has_attributes) else match[0].replace("<", "&lt;")

    return _OPENING.sub(escaped, markup)


def answer_as_markdown(answer: str) -> str:
    """Help desks export their answers as HTML, or with each line break spelt as two characters."""
    if _SPELT_BREAK.search(answer) and not _MEANT_BACKSLASH.search(answer):
        answer = answer.replace("\\n", "\n")
    if "```" in answer or "<script" in answer.lower():  # Code for the customer to copy.
        return answer
    if opens_block(answer) and answer.rstrip().endswith(">"):
        # An embed with no words around it is code to copy too.
        return as_text(_MEDIA.sub(_with_link, answer)) if as_text(answer) else answer
    if _LINK_OR_BREAK.search(answer):
        return without_inline_tags(_MEDIA.sub(_with_link, answer))
    return answer


def as_text(markup: str) -> str:
    """Headings and tables become paragraphs too."""
    from agent.knowledge.reading.parsers.html import read_html

    blocks = read_html(_BETWEEN_CELLS.sub(r" |\g<0>", with_text_escaped(markup)), is_flat=True)
    return "\n\n".join(block.text for block in blocks if isinstance(block, Paragraph))


def _with_link(media: re.Match[str]) -> str:
    """A picture or a video may be the whole point of an answer."""
    return f" {source[1]} {media[0]}" if (source := _SOURCE.search(media[0])) else media[0]


def _as_markdown(match: re.Match[str]) -> str:
    if match["img"]:
        return alt[2] if (alt := _ALT.search(match[0])) else ""
    if not match["tag"]:
        return match["code"] or match["escaped"] or ("\n" if match["br"] else "")
    inner, tag = without_inline_tags(match["inner"]), match["tag"].lower()
    if tag == "a" and (href := _HREF.search(match["attributes"] or "")):
        target = href[1].strip().replace(" ", "%20")
        return f"[{inner or target}]({target})"
    return f"`{inner}`" if tag == "code" else inner
