"""A made-up shop's knowledge, half English pages and half Chinese FAQ, and questions about it."""

import random
from typing import NamedTuple, cast

from agent.knowledge.cache.intent import intent_of
from bench.catalogue import Shop

_PRODUCTS = 250
_MAX_DRAWS = 10_000


class Question(NamedTuple):
    text: str
    answers: frozenset[str]
    """The ids of the documents that answer it. Many have none."""


class Traffic:
    def __init__(self) -> None:
        self._shops = {"en": Shop("en", "section", _PRODUCTS), "zh": Shop("zh", "faq", _PRODUCTS)}
        self._chance = random.Random(0)
        self._intents: set[str] = set()
        self._asked: list[Question] = []
        self.documents = [
            document | {"id": f"{language}-{document['id']}"}
            for language, shop in self._shops.items()
            for document in shop.documents()
        ]

    def new(self) -> Question:
        """One that neither cache can have."""
        for _ in range(_MAX_DRAWS):
            language = self._chance.choice(list(self._shops))
            turn = self._shops[language].conversation()[0]
            if (intent := intent_of(text := str(turn["query"]))) not in self._intents:
                self._intents.add(intent)
                ids = (f"{language}-{name}" for name in cast(list[str], turn["relevant"]))
                self._asked.append(Question(text, frozenset(ids)))
                return self._asked[-1]
        raise RuntimeError("the shop has run out of questions: measure for less long")

    def repeat(self) -> Question:
        """By Zipf's law, with the first to be asked as the most popular."""
        return self._asked[int((len(self._asked) + 1) ** self._chance.random()) - 1]

    def mixed(self, repeats: float) -> Question:
        return self.repeat() if self._chance.random() < repeats else self.new()
