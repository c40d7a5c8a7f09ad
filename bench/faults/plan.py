"""What a run is asked to do. The defaults are the long run."""

import sys
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    database: Literal["mysql", "sqlite"] = "mysql"
    nodes: int = 3
    minutes: float = 20
    messages: int = 1_000_000
    kills: int = 100
    faults: tuple[str, ...] = ()
    """Each happens once in every round, beside the kills."""
    rounds: int = 4
    users: int = 48
    crowd: int = 5000
    lease_seconds: int = 10
    patience: float = 60
    """How long after a fault every device must have caught up."""
    command: tuple[str, ...] = (sys.executable, "-m", "bench.faults.node")

    @property
    def spares_first_node(self) -> bool:
        """So that its memory can be followed from start to end."""
        return self.nodes > 1
