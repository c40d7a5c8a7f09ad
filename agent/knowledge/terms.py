"""Text to search terms: characters and bigrams for CJK, stems for everything else."""

import re
import unicodedata
from operator import add

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

CJK = "\u3007\u3041-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U000323af"
RUNS = re.compile(f"([{CJK}]+)|([^\\W_{CJK}]+)")
"""Matches a run of CJK characters (group 1) or one word (group 2)."""

_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|re|ve|ll|d|m)\b|(?<=n)['’](?=t\b)")
_STEMMER = TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer("english")).build()


def fold(text: str) -> str:
    """Remove differences of case and width."""
    return _CONTRACTION.sub("", unicodedata.normalize("NFKC", text).casefold())


def wording(text: str) -> str:
    """The words alone, so that texts which differ only in punctuation or case are equal."""
    return " ".join(run or word for run, word in RUNS.findall(fold(text)))


def stems(words: list[str]) -> list[str]:
    return _STEMMER.analyze(" ".join(words))


def bigrams(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def terms(text: str) -> list[str]:
    found: list[str] = []
    words: list[str] = []
    for run, word in RUNS.findall(fold(text)):
        if word:
            words.append(word)
        else:
            found += run
            found += bigrams(run)
    return found + stems(words)
