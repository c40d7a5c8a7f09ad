"""How well the unanswered list groups questions, on labelled sets as `feida eval` reads them.

A group of n questions makes n - 1 joins, and those to its commonest label are right. "Could be" is
how many joins the labels allow, though a label is often wider than one question.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from agent.insights.grouping import Meaning, group
from agent.insights.wordings import as_listed, miss_digest


def labelled(folder: Path) -> dict[int, tuple[str, str]]:
    """Each wording once. Those that follow up on another are left out."""
    rows = map(json.loads, (folder / "queries.jsonl").read_text().splitlines())
    return {
        digest: (as_listed(row["query"]), str(row["relevant"][0]))
        for row in rows
        if row["relevant"] and not row.get("history") and (digest := miss_digest(row["query"]))
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.grouping", description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="grouped as one list")
    parser.add_argument("--without", type=Path, nargs="*", default=[], help="leave theirs out")
    parser.add_argument("--encoder", type=Path, help="the folder of a converted encoder")
    arguments = parser.parse_args()
    known = {key for folder in arguments.without for key in labelled(folder)}
    found = {k: v for each in arguments.sets for k, v in labelled(each).items() if k not in known}
    questions, labels = zip(*found.values(), strict=True)
    ways: dict[str, list[Meaning | None]] = {"words": [None] * len(questions)}
    if arguments.encoder:
        from agent.knowledge.meaning.encoder import Encoder

        encoder = Encoder(arguments.encoder)
        vectors = encoder.encode([encoder.card.query_prefix + each for each in questions])
        ways["words and meaning"] = [Meaning(each, encoder.card.unrelated) for each in vectors]
    print(f"{len(questions)} wordings, {len(questions) - len(set(labels))} joins could be made")
    for way, meanings in ways.items():
        groups = group(questions, meanings)
        joins = len(questions) - len(groups)
        right = sum(max(Counter(labels[at] for at in own).values()) - 1 for own in groups)
        print(f"{way}: {joins} joins, {right / max(joins, 1):.0%} right")


if __name__ == "__main__":
    main()
