"""Small differences between two questions that call for different answers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from agent.knowledge.query import Query
from agent.knowledge.terms import RUNS, codes, stems

_MAX_FRAME = 30
_MAX_SWAPPED_CHARACTERS = 3
_ASKS_WHETHER = re.compile(r"(.)[不没]\1|[不没]\W*$|不好意思|\bor not\b")
_DENIES = re.compile(
    r"[不没未]|无法|(?<![区特分个级类性识差])别(?![的人])"
    r"|\b(?:not|no|never|cannot|unable|(?:ca|wo|do|does|did|is|are|was|has|have|could)nt)\b"
)
_OPPOSITES = [
    tuple(re.compile(rf"\b(?:{english})\b|{chinese}") for english, chinese in pair)
    for pair in (
        (("on|enable|activate", "打开|开启|开通"), ("off|disable|deactivate", "关闭|关掉")),
        (("up|increase|upgrade", "升级|调高|提高"), ("down|decrease|downgrade", "降级|调低|降低")),
        (
            ("add|create|set|place|subscribe", "添加|注册|绑定"),
            ("remove|delete|cancel[a-z]*|unsubscribe", "删除|注销|解绑|取消"),
        ),
        (("return|refund", "退货|退款"), ("exchange", "换货")),
    )
]
_NUMBER = re.compile(r"\d+")


def traits_of(texts: Sequence[str]) -> NDArray[np.int64]:
    """A row for each thing that two questions must not disagree on. 0 agrees with anything."""
    names: dict[frozenset[str], int] = {frozenset(): 0}

    def name(parts: Sequence[str]) -> int:
        return names.setdefault(frozenset(parts), len(names))

    return np.array(
        [
            [name(codes(text)) for text in texts],
            [1 + name(_NUMBER.findall(text)) for text in texts],
            [1 + bool(_DENIES.search(_ASKS_WHETHER.sub("", text))) for text in texts],
            *(
                [bool(one.search(text)) - bool(other.search(text)) for text in texts]
                for one, other in _OPPOSITES
            ),
        ]
    )


class Swaps:
    """Pairs that are alike but for one word, as "ship to Canada" and "ship to Chile" are."""

    def __init__(self, queries: Sequence[Query]) -> None:
        self._gaps = [dict(_gaps_in(query)) for query in queries]
        fillers: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for at, gaps in enumerate(self._gaps):
            for frame, ends in gaps.items():
                fillers[frame].append((at, *ends))
        self._fillers = {frame: np.array(own).T for frame, own in fillers.items() if len(own) > 1}

    def of(self, at: int) -> NDArray[np.bool_]:
        is_swap = np.zeros(len(self._gaps), bool)
        for frame in self._gaps[at].keys() & self._fillers.keys():
            (places, firsts, lasts), (first, last) = self._fillers[frame], self._gaps[at][frame]
            # If only one end differs, a word was added and none replaced.
            is_swap[places[(firsts != first) & (lasts != last)]] = True
        return is_swap


def _gaps_in(query: Query) -> Iterator[tuple[int, tuple[int, int]]]:
    """Hashes of the question without a meaningful word, and of that word's ends."""
    parts = [part for run, word in RUNS.findall(query.wording) for part in run or stems([word])]
    meant = [part for part in parts if query.boosts.get(part) == 1]
    is_chinese = query.chinese_share > 0.5
    # The first in English is mostly a verb, of which people choose one or another at will.
    for words, first in ((parts, 0), (meant, 0 if is_chinese else 1)):
        for start in range(first, len(words) if len(words) <= _MAX_FRAME else 0):
            for end in range(start + 1, start + 1 + (_MAX_SWAPPED_CHARACTERS if is_chinese else 1)):
                gap = words[start:end]
                if end > len(words) or query.boosts.get(gap[-1]) != 1:
                    break
                yield hash((*words[:start], None, *words[end:])), (hash(gap[0]), hash(gap[-1]))
