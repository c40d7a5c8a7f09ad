"""Joins the lines that only wrapping broke, in a PDF or in plain text."""

import re

WRAP_HYPHEN = "\N{SOFT HYPHEN}"
HAN = "\u2e80-\u9fff\uff00-\uffef"
ITEM = re.compile(r"[•·▪◦●■◆*–-]\s|[•▪◦●■◆]|\d{1,2}(?:[.)]\s|、)|[（(]\d{1,2}[)）]|[QA问答][:：]")
_IS_HAN = re.compile(f"[{HAN}]")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"”’)）]?$")


def starts_item(text: str) -> bool:
    return bool(ITEM.match(text))


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-2:]))


def unwrap(before: str, after: str) -> str:
    is_tight = (
        not (before and after)
        or _IS_HAN.match(before[-1])
        or _IS_HAN.match(after[0])
        or (before[-1] in f"-/{WRAP_HYPHEN}" and before[-2:-1] != " ")
    )
    return before + after if is_tight else f"{before} {after}"
