"""What an import found and did. Problems and progress go to standard error as they happen."""

from time import monotonic
from typing import NamedTuple

from msgspec import Struct, field

from feida.console import note

_MAX_KEPT_PROBLEMS = 100
_PROGRESS_SECONDS = 3


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class BadLine(Exception):
    """Its message gives the cause, without the place."""


class BadReference(BadLine):
    """It names a user or group that is missing, as thousands of other lines may."""


class Problem(Struct):
    file: str
    line: int
    cause: str


class Tally(Struct, rename="camel"):
    new: int = 0
    present: int = 0
    left_out: int = 0


class Report(Struct, rename="camel"):
    imported: bool = False
    users: Tally = field(default_factory=Tally)
    friends: Tally = field(default_factory=Tally)
    groups: Tally = field(default_factory=Tally)
    members: Tally = field(default_factory=Tally)
    messages: Tally = field(default_factory=Tally)
    problem_count: int = 0
    problems: list[Problem] = []

    def add_problem(self, place: Place, cause: str) -> None:
        note(f"{place}: {cause}")
        self.problem_count += 1
        if len(self.problems) < _MAX_KEPT_PROBLEMS:
            self.problems.append(Problem(*place, cause))


class Progress:
    """Silent for a step that is quick."""

    def __init__(self, step: str, total: int) -> None:
        self._step, self._total = step, max(total, 1)
        self._shown_at = monotonic()

    def reach(self, done: int) -> None:
        if monotonic() - self._shown_at >= _PROGRESS_SECONDS:
            self._shown_at = monotonic()
            note(f"{self._step}: {done / self._total:.0%}")
