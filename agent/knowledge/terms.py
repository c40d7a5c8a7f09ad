"""Text to search terms: characters and bigrams for CJK, stems for everything else."""

import re
import unicodedata
from itertools import pairwise
from operator import add
from typing import NamedTuple

from opencc import OpenCC
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

CJK = "\u3007\u3041-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U000323af"
RUNS = re.compile(f"([{CJK}]+)|([^\\W\\d_{CJK}]+|\\d+)")
"""Matches a run of CJK characters (group 1), or one word or number (group 2)."""

_CHINESE = re.compile(f"[{CJK}]+")
_CONTRACTION = re.compile(r"['’](?:(?<=\w.)(?:s|re|ve|ll|d|m)\b|(?<=n.)(?=t\b))")
_DIGIT = re.compile(r"\d")
_CODE = re.compile(r"(?<![a-z\d])[a-z\d]++(?:[-_./][a-z\d]++){0,7}+")
_NOT_IN_CODE = str.maketrans("", "", "-_./")
_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.whitespace())
    .filter(Filter.stemmer("english"))
    .filter(Filter.ascii_fold())
    .build()
)
_simplify = OpenCC("t2s").convert


class Terms(NamedTuple):
    characters: list[str]
    bigrams: list[str]
    stems: list[str]
    """In order."""
    codes: list[str]
    """Model numbers, whole."""

    def indexed(self) -> list[str]:
        return self.characters + self.bigrams + self.stems + self.codes


def fold(text: str) -> str:
    """Remove differences of case, width and script."""
    text = _CONTRACTION.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _CHINESE.sub(lambda run: _simplify(run[0]), text)


def wording(text: str) -> str:
    """The words alone, so that texts which differ only in punctuation or case are equal."""
    return " ".join(run or word for run, word in RUNS.findall(fold(text)))


def stems(words: list[str]) -> list[str]:
    return _STEMMER.analyze(" ".join(words))


def bigrams(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def word_pairs(words: list[str]) -> list[str]:
    return list(map(" ".join, pairwise(words)))


def codes(folded: str) -> list[str]:
    """XR-200 and XR200 are one code, and their parts are words too."""
    if not _DIGIT.search(folded):
        return []
    joined = (code.translate(_NOT_IN_CODE) for code in _CODE.findall(folded) if not code.isalpha())
    return [code for code in joined if not (code.isalpha() or code.isdigit())]


def split_terms(folded: str) -> Terms:
    characters: list[str] = []
    pairs: list[str] = []
    words: list[str] = []
    for run, word in RUNS.findall(folded):
        if word:
            words.append(word)
        else:
            characters += run
            pairs += bigrams(run)
    return Terms(characters, pairs, stems(words), codes(folded))


def terms(text: str) -> list[str]:
    return split_terms(fold(text)).indexed()
