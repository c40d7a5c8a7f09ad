"""One Feida server or several, as the load in `pairs.py` sees them."""

import asyncio
import random
from collections.abc import Mapping, Sequence

from bench.tables import Tables
from bench.wire import Peer, connect, port_of
from tests.support.mysql import MysqlServer
from tests.support.server import Server


class Feida:
    def __init__(
        self,
        servers: Sequence[Server],
        mysql: MysqlServer | None,
        more_processes: Mapping[str, Sequence[int]] = {},
    ) -> None:
        self._servers = servers
        self._more_processes = more_processes
        url = servers[0].settings["FEIDA_DATABASE_URL"]
        self._tables = Tables(mysql, servers[0].data / "feida.db", url)

    @property
    def processes(self) -> dict[str, Sequence[int]]:
        pids = [server.process.pid for server in self._servers if server.process]
        return {"server": pids, **self._tables.processes, **self._more_processes}

    async def connect(self, transport: str, number: int) -> Peer:
        """To any node, as a balancer would choose."""
        server = random.Random(number).choice(self._servers)
        login = await asyncio.to_thread(server.login, f"user{number}")
        return await connect(port_of(server, transport), transport, login)

    def count_stored(self) -> int:
        return self._tables.count("messages")
