"""A question as search terms, each weighted by how much it says of the subject."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from agent.knowledge.terms import RUNS, bigrams, fold, split_terms, wording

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
_CONTEXT_WEIGHTS = (1.0, 0.5, 0.25)


class Said(Struct):
    role: str
    content: str


def questions_in(history: list[Said] | None) -> list[str]:
    return [said.content for said in history or () if wording(said.role) == "user"]


def clipped(text: str) -> str:
    """A long message tends to ask its question at one end."""
    half = _MAX_LENGTH // 2
    return text if len(text) <= _MAX_LENGTH else f"{text[:half]} {text[-half:]}"


def recent(earlier: Sequence[str]) -> Sequence[str]:
    """All that search reads of the earlier questions."""
    return earlier[-len(_CONTEXT_WEIGHTS) :]


class Query:
    def __init__(self, text: str) -> None:
        self.text = clipped(text)
        self._folded = fold(self.text)
        self.terms = split_terms(self._folded)
        runs = RUNS.findall(self._folded)
        self.wording = " ".join(run or word for run, word in runs)
        self.boosts = dict.fromkeys(self.terms.indexed(), _FILLER_BOOST)
        meant = list(self.terms.codes)
        words = [word for _, word in runs if word]
        meant += [
            s for w, s in zip(words, self.terms.stems, strict=True) if w not in _ENGLISH_FILLER
        ]
        for run in (run for run, _ in runs if run):
            masked = _CHINESE_FILLER.sub(lambda match: " " * len(match[0]), run)
            meant += masked.replace(" ", "")
            meant += [p for p, m in zip(bigrams(run), bigrams(masked), strict=True) if m != "  "]
        self.boosts.update(dict.fromkeys(meant, 1.0))

    @cached_property
    def refers_back(self) -> bool:
        return bool(_REFERS_BACK.search(self._folded))

    @property
    def chinese_share(self) -> float:
        # Most Chinese words are two characters long.
        chinese = len(self.terms.characters) / 2
        return chinese / (chinese + len(self.terms.stems) or 1)


class Context:
    """What the customer asked before, which a follow-up takes its subject from."""

    def __init__(self, earlier: Sequence[str]) -> None:
        """`earlier` is oldest first."""
        queries = [query for query in map(Query, reversed(recent(earlier))) if query.boosts]
        self.texts = [query.text for query in queries]
        self.weights = _CONTEXT_WEIGHTS[: len(queries)]
        self.boosts: dict[str, float] = {}
        for query, weight in zip(queries, self.weights, strict=True):
            for term, boost in query.boosts.items():
                self.boosts[term] = max(self.boosts.get(term, 0), boost * weight)
