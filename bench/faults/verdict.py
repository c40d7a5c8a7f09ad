"""What the checker found."""

from collections import Counter

_EXAMPLES = 3


class Verdict:
    def __init__(self) -> None:
        self.problems: Counter[str] = Counter()
        self.examples: dict[str, list[str]] = {}
        self.checked: Counter[str] = Counter()
        """How much there was of each thing, since a check of nothing proves nothing."""

    def fail(self, kind: str, example: object) -> None:
        self.problems[kind] += 1
        if self.problems[kind] <= _EXAMPLES:
            self.examples.setdefault(kind, []).append(str(example))
