"""What a run is asked to do. The sizes are those of the long run."""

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
    follows_memory: bool = False
    """Of Redis and of the first node, which in a cluster is never stopped."""
    command: tuple[str, ...] = (sys.executable, "-m", "bench.faults.node")
