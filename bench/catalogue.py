"""Writes labelled sets about a made-up shop: model numbers, follow-ups and changes of topic.

    python -m bench.catalogue FOLDER

Public sets have few of these. The templates and so the labels are a model's work.
"""

import random
import sys
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

_WORDS: dict[str, dict[str, Any]] = msgspec.toml.decode(
    Path(__file__).with_name("catalogue.toml").read_bytes()
)
_STYLES = ("page", "section", "faq")
_QUERIES = {3: 60, 25: 150, 250: 150}


class Shop:
    def __init__(self, language: str, style: str, size: int) -> None:
        self._words, self._style = _WORDS[language], style
        self._random = random.Random(f"{language}{style}{size}")
        self._facts = self._random.sample(list(self._words["facts"]), 5)
        self._topics = self._random.sample(range(len(self._words["topics"])), 5)
        names = {code: kind for kind, code in (self._new_product() for _ in range(2 * size + 5))}
        items = [(kind, code) for code, kind in names.items()]
        self._products, self._unknown = items[:size], items[size:]

    def documents(self) -> list[dict[str, object]]:
        found = []
        for kind, code in self._products:
            name = self._words["name"].format(kind=kind, code=code)
            said = {
                fact: self._words["facts"][fact]["says"].format(n=self._random.randint(2, 90))
                for fact in self._facts
            }
            if self._style == "page":
                found.append(self._document(code, name, "", " ".join(said.values())))
                continue
            for fact, text in said.items():
                question = self._words["facts"][fact]["asks"][0].format(it=name)
                title = f"{name} › {self._words['facts'][fact]['heading']}"
                found.append(self._document(code + fact, title, question, text))
        for number in self._topics:
            topic = self._words["topics"][number]
            found.append(
                self._document(str(number), topic["heading"], topic["asks"][0], topic["says"])
            )
        return found

    def conversation(self) -> list[dict[str, object]]:
        """A labelled query for each turn."""
        pick = self._random.choice
        turns: list[dict[str, object]] = []
        history: list[dict[str, str]] = []
        item, fact, move = None, "", "whole"
        for _ in range(3):
            if move == "topic":
                number = self._random.randrange(len(self._words["topics"]))
                query = pick(self._words["topics"][number]["asks"])
                item, relevant = None, [str(number)] * (number in self._topics)
            else:
                if move != "fact" or item is None:
                    item = pick(self._products if self._random.random() < 0.85 else self._unknown)
                if move != "item":
                    fact = pick(self._facts + self._facts + list(self._words["facts"]))
                about = self._words["facts"][fact]
                query = pick(
                    {
                        "whole": about["asks"],
                        "item": self._words["other_item"],
                        "fact": [*about["follows"], self._pronoun(about["asks"][0])],
                    }[move]
                ).format(it=self._mention(*item))
                is_known = item in self._products and fact in self._facts
                relevant = [item[1] + fact * (self._style != "page")] * is_known
            turns.append({"query": query, "relevant": relevant, "history": history})
            history = [*history, {"role": "user", "content": query}]
            move = pick(["fact", "fact", "fact", "item", "whole", "topic"] if item else ["whole"])
        return turns

    def _pronoun(self, question: str) -> str:
        return question.replace("the {it}", "{it}").format(it=self._words["it"])

    def _new_product(self) -> tuple[str, str]:
        pick = self._random.choice
        number = self._random.randrange(10, 999)
        return pick(self._words["kinds"]), f"{pick(['A', 'GT', 'M', 'XS', 'V'])}-{number}"

    def _mention(self, kind: str, code: str) -> str:
        typed = self._random.choice([code, code.replace("-", "").lower(), code.replace("-", " ")])
        ways = [typed, self._words["name"].format(kind=kind, code=typed)]
        if [other for other in self._products if other[0] == kind] == [(kind, code)]:
            ways += [kind] * 3
        return self._random.choice(ways)

    def _document(self, name: str, title: str, question: str, text: str) -> dict[str, object]:
        if self._style == "faq":
            return {"id": name, "question": question, "answer": text}
        return {"id": name, "title": title, "text": text}


def write_sets(root: Path) -> None:
    for language, style, size in product(_WORDS, _STYLES, _QUERIES):
        shop, folder = Shop(language, style, size), root / f"shop-{language}-{style}-{size}"
        folder.mkdir(parents=True, exist_ok=True)
        queries = [turn for _ in range(_QUERIES[size] // 3) for turn in shop.conversation()]
        for name, lines in (("docs", shop.documents()), ("queries", queries)):
            (folder / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(lines))


if __name__ == "__main__":
    write_sets(Path(sys.argv[1]))
