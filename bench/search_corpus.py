"""Made-up Chinese and English passages whose words follow Zipf's law, and questions about them."""

import random
from itertools import accumulate, product
from typing import NamedTuple

from agent.knowledge.chunks import Chunk
from agent.knowledge.evaluation.labelled import Labelled

_VOCABULARY = 60_000
_SENTENCES, _SENTENCE_WORDS = 5, 11
_TOPIC_WORDS, _TOPIC_SHARE = 4, 0.15
_COMMON_WORDS = 300
_REWORDED_SHARE = 0.5


class Language(NamedTuple):
    words: list[str]
    """Commonest first, beginning with real function words."""
    space: str
    stop: str
    questions: tuple[str, ...]


def _zipf(size: int) -> list[float]:
    """Cumulative weights, with Mandelbrot's flatter head."""
    return list(accumulate(1 / (rank + 2.7) for rank in range(size)))


def _vocabulary(head: str, parts: list[str], lengths: list[int]) -> list[str]:
    chance, weights = random.Random(head), _zipf(len(parts))
    chance.shuffle(parts)
    words = dict.fromkeys(head.split())
    while len(words) < _VOCABULARY:
        words["".join(chance.choices(parts, cum_weights=weights, k=chance.choice(lengths)))] = None
    return list(words)


class Corpus:
    """Passages alternate between the languages, and each number always gives the same one."""

    def __init__(self) -> None:
        syllables = list(map("".join, product("bcdfghklmnprstvw", "aeiou", ["", "n", "r", "l"])))
        # The first level of GB 2312: the characters in everyday use.
        codes = product(range(0xB0, 0xD7), range(0xA1, 0xFF))
        characters = [bytes(code).decode("gb2312") for code in codes]
        english = "the of and to a in is for that you it on with as are can be this or at how do"
        chinese = "的 是 在 了 和 有 可以 我们 不 这 也 为 请 会 需要 就 都 要 什么 怎么"
        self._weights = _zipf(_VOCABULARY)
        self._languages = (
            Language(
                _vocabulary(english, syllables, [1, 2, 2, 3]),
                " ",
                ". ",
                ("What is the {}?", "How do I {}?", "Can you {}?"),
            ),
            Language(
                _vocabulary(chinese, characters, [1, 2, 2, 2, 2, 3]),
                "",
                "。",
                ("{}是什么？", "请问怎么{}？", "可以{}吗"),
            ),
        )

    def passage(self, number: int) -> Chunk:
        language = self._languages[number % 2]
        title, *sentences = (
            language.space.join(language.words[rank] for rank in line)
            for line in self._lines(number)
        )
        return Chunk(f"p{number}", title, language.stop.join([*sentences, ""]).strip())

    def question(self, size: int, chance: random.Random, *, is_answerable: bool) -> Labelled:
        """A word of a title and three of a sentence. An unanswerable one's passage is left out."""
        number = chance.randrange(size) if is_answerable else size + chance.randrange(10**6)
        language = self._languages[number % 2]
        title, *sentences = self._lines(number)
        sentence = chance.choice(sentences)
        rarest = sorted(sentence)[-5:]
        ranks = [chance.choice(title), *sorted(chance.sample(rarest, 3), key=sentence.index)]
        if chance.random() < _REWORDED_SHARE:
            ranks[chance.randrange(len(ranks))] = chance.randrange(_COMMON_WORDS, 10_000)
        words = language.space.join(language.words[rank] for rank in ranks)
        query = chance.choice(language.questions).format(words)
        return Labelled(query, [f"p{number}"] * is_answerable, [])

    def _lines(self, number: int) -> list[list[int]]:
        """Ranks of words: the title's, which recur in the text, and then each sentence's."""
        chance = random.Random(number)

        def draw(count: int) -> list[int]:
            return chance.choices(range(_VOCABULARY), cum_weights=self._weights, k=count)

        topic = sorted(draw(3 * _TOPIC_WORDS))[-_TOPIC_WORDS:]
        return [topic] + [
            [
                chance.choice(topic) if chance.random() < _TOPIC_SHARE else rank
                for rank in draw(_SENTENCE_WORDS)
            ]
            for _ in range(_SENTENCES)
        ]
