"""What a question asks about, and how much of that a text covers."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from agent.knowledge.terms import RUNS, bigrams, fold, stems, wording

# Words that make a sentence a polite question, and say nothing of its subject.
_ENGLISH_FILLER = frozenset(
    """a about am an and any are as at be been being but by can could did do does for from get
    got had has have having hello help hey hi how i if in into is it its just know like long many
    may me might much must my need of on or our please s shall should so some tell than thank
    thanks that the their them then there these they this those to us want was way we were what
    when where which who whom whose why will with would you your
    also explain find give go going happen happens make makes mean means now possible put really
    see show something still take takes try trying use used using wanted wondering""".split()  # noqa: SIM905
)
_CHINESE_FILLER = re.compile(
    "什么时候|为什么|怎么样|怎么办|是不是|有没有|能不能|可不可以|告诉我|请问|麻烦|你好|您好|谢谢|"
    "什么|怎么|怎样|如何|为何|哪里|哪儿|哪些|哪个|多少|多久|是否|能否|可以|应该|需要|知道|一下|"
    "我们|你们|他们|这个|那个|[的了吗呢吧啊呀嘛么哪谁几啥咋是在有和与或我你您他她它这那请想要能会把被都也就还]"
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|that|this|these|those|they|them|their|there|he|she|his|her)\b"
    r"|^(?:and|what about|how about)\b|[它他她这那呢其该]"
)
_FILLER_BOOST = 0.3
_MAX_LENGTH = 1000


class _Subject(NamedTuple):
    """One word or CJK character that carries meaning."""

    term: str
    pairs: tuple[str, ...] = ()
    """For a character inside a word, the bigrams it is part of."""
    size: float = 1.0


class Query:
    def __init__(self, text: str) -> None:
        # A long message tends to ask its question at one end.
        half = _MAX_LENGTH // 2
        folded = fold(text if len(text) <= _MAX_LENGTH else f"{text[:half]} {text[-half:]}")
        self.wording = wording(folded)
        self.boosts: dict[str, float] = {}
        self._subjects: list[_Subject] = []
        for run, word in RUNS.findall(folded):
            if word:
                self._add_word(word)
            else:
                self._add_run(run)
        self._subjects = list(dict.fromkeys(self._subjects))
        size = sum(subject.size for subject in self._subjects)
        self.may_follow_up = size <= 1 or bool(_REFERS_BACK.search(folded))

    def _add_word(self, word: str) -> None:
        (stem,) = stems([word])
        self._boost(stem, word in _ENGLISH_FILLER)
        if word not in _ENGLISH_FILLER:
            self._subjects.append(_Subject(stem))

    def _add_run(self, run: str) -> None:
        masked = _CHINESE_FILLER.sub(lambda match: " " * len(match[0]), run)
        pairs = bigrams(run)
        for at, pair in enumerate(pairs):
            self._boost(pair, masked[at : at + 2].isspace())
        for at, character in enumerate(run):
            self._boost(character, masked[at] == " ")
            if masked[at] != " ":
                before = max(at - 1, 0)
                stands_alone = masked[before : at + 2].strip() == character
                around = () if stands_alone else tuple(pairs[before : at + 1])
                # Most Chinese words are two characters long.
                self._subjects.append(_Subject(character, around, size=0.5))

    def _boost(self, term: str, is_filler: bool) -> None:
        self.boosts[term] = max(self.boosts.get(term, 0), _FILLER_BOOST if is_filler else 1)

    def weigh(self, rarity: Callable[[str], float]) -> "Subjects":
        """`rarity` runs from 0, for a term in every chunk, to 1 for a term in none."""
        weights = {}
        for subject in self._subjects:
            # A character's commonest bigram is most likely the word it belongs to.
            of_word = min(map(rarity, subject.pairs or (subject.term,)))
            alone = rarity(subject.term)
            whole = subject.size * (alone + of_word) / 2
            # Found in another word, a character is a hint at best, and a common one is chance.
            weights[subject] = whole, whole * alone / 2
        return Subjects(weights)


class Subjects:
    """A question's meaningful words, weighted by their rarity in one knowledge base."""

    def __init__(self, weights: dict[_Subject, tuple[float, float]]) -> None:
        self._weights = weights
        self._total = sum(whole for whole, _ in weights.values())

    def coverage(self, present: Collection[str]) -> float:
        """From 0 to 1: the share of the weight found among a text's terms."""
        found = 0.0
        for subject, (whole, hint) in self._weights.items():
            if subject.term in present:
                in_same_word = not subject.pairs or any(pair in present for pair in subject.pairs)
                found += whole if in_same_word else hint
        return found / self._total if found else 0.0
