"""Real servers that share one MySQL database and one Redis, each with its own data folder."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.server import Server


class Nodes(list[Server]):
    def __init__(
        self, folder: Path, database_url: str, redis_url: str, settings: Mapping[str, str] = {}
    ) -> None:
        self.folder = folder
        self.settings = {
            "FEIDA_DATABASE_URL": database_url,
            "FEIDA_REDIS_URL": redis_url,
            **settings,
        }

    def add(self, count: int = 1) -> "Nodes":
        """They start together, and are ready when it returns."""
        names = [f"node{len(self) + index}" for index in range(count)]
        self += (added := [Server(self.folder / name, self.settings).prepare() for name in names])
        start_together(added)
        return self

    def kill(self) -> None:
        for node in self:
            node.kill()


def start_together(servers: Iterable[Server]) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(Server.start, servers))
