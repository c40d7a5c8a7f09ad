"""HTML inside Markdown or an FAQ answer, which a chat would show as its source."""

import re

from agent.knowledge.reading.blocks import Paragraph

_BLOCK = re.compile(
    r"\s*</?(?:p|div|center|section|figure|picture|img|video|audio|iframe|script|style|details"
    r"|summary|blockquote|pre|table|ul|ol|dl|h[1-6]|hr)[\s/>]",
    re.IGNORECASE,
)
# Code comes first, so that the tags in it stay. So does a tag with no end, such as "type <code>".
_INLINE = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`++).{1,1000}?(?P=ticks))"
    r"|<!--.{0,1000}?-->|<img\s[^<>]*+>|(?P<br><br ?/?>\n?)"
    r"|<(?P<tag>a|b|strong|i|em|u|span|font|kbd|code|mark|small)(?P<attributes>\s[^<>]*+)?>"
    r"(?P<inner>.{0,1000}?)</(?P=tag)>",
    re.IGNORECASE | re.DOTALL,
)
_HREF = re.compile(r"\shref=[\"']([^\s\"']+)", re.IGNORECASE)
_LINK_OR_BREAK = re.compile(r"<a\s+href=|<br ?/?>", re.IGNORECASE)


def opens_block(text: str) -> bool:
    return bool(_BLOCK.match(text))


def without_inline_tags(text: str) -> str:
    return _INLINE.sub(_as_markdown, text) if "<" in text else text


def as_text(markup: str) -> str:
    """Headings and tables become paragraphs too."""
    from agent.knowledge.reading.parsers.html import read_html

    blocks = read_html(markup, is_flat=True)
    return "\n\n".join(block.text for block in blocks if isinstance(block, Paragraph))


def answer_as_markdown(answer: str) -> str:
    """Help desks export their answers as HTML, or with each line break spelt as two characters."""
    if "\\n\\n" in answer and "\n" not in answer and "`" not in answer:
        answer = answer.replace("\\n", "\n")
    if opens_block(answer) and answer.rstrip().endswith(">"):
        return as_text(answer) or answer
    is_marked_up = _LINK_OR_BREAK.search(answer) and "```" not in answer
    return without_inline_tags(answer) if is_marked_up else answer


def _as_markdown(match: re.Match[str]) -> str:
    if not match["tag"]:
        return match["code"] or ("\n" if match["br"] else "")
    inner, tag = without_inline_tags(match["inner"]), match["tag"].lower()
    if tag == "a" and inner and (href := _HREF.search(match["attributes"] or "")):
        return f"[{inner}]({href[1]})"
    return f"`{inner}`" if tag == "code" else inner
