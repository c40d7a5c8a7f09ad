"""The processes of a run: the nodes, MySQL behind its proxy, Redis and the model."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from sqlalchemy import NullPool, create_engine, make_url

from bench.faults.disk import Disk
from bench.faults.model import Model
from bench.faults.node import set_clock
from bench.faults.plan import Plan
from bench.faults.proxy import Proxy
from tests.support import server
from tests.support.mysql import MysqlServer, find_mysqld
from tests.support.nodes import start_together
from tests.support.redis import RedisServer
from tests.support.server import Server

MODEL_TIMEOUT = 2
_SHOP = Path(server.__file__).with_name("shop")


class Site:
    """Has only the parts that its plan needs."""

    mysql: MysqlServer
    database_name: str
    proxy: Proxy
    redis: RedisServer
    disk: Disk

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.model = Model()
        self.nodes: list[Server] = []

    @asynccontextmanager
    async def running(self, folder: Path, mysql: MysqlServer | None) -> AsyncIterator[None]:
        """Starts a MySQL of its own unless it is lent one."""
        plan = self.plan
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self.model.serving())
            if "disk" in plan.faults:
                self.disk = Disk(folder := folder / "disk")
                stack.callback(self.disk.remove)
            settings = self.model.settings | {
                "FEIDA_RATE_LIMITS": "off",
                "FEIDA_ENCODER": "off",
                "FEIDA_MODEL_TIMEOUT": str(MODEL_TIMEOUT),
                "FEIDA_LEASE_SECONDS": str(plan.lease_seconds),
            }
            if plan.nodes > 1:
                self.redis = RedisServer().start()
                stack.callback(self.redis.kill)
                settings["FEIDA_REDIS_URL"] = self.redis.url
            url = make_url(f"sqlite:///{folder}/node0/data/feida.db")
            if plan.database == "mysql":
                self.mysql = mysql or _start_mysql(folder, stack)
                settings["FEIDA_DATABASE_URL"] = address = self.mysql.new_database()
                url = make_url(address).set(drivername="mysql+pymysql")
                self.database_name = url.database or ""
            self.engine = create_engine(url, poolclass=NullPool)
            for index in range(plan.nodes):
                self.nodes.append(node := Server(folder / f"node{index}", settings, plan.command))
                set_clock(node.folder, 0)
            await asyncio.to_thread(self.nodes[0].ingest, _SHOP)
            if not Server.fill:  # This indexes the manual, or each node would do so for itself.
                await asyncio.to_thread(self.nodes[0].run, "knowledge", "status", "--bot", "guide")
            for node in self.nodes[1:]:
                shutil.copytree(self.nodes[0].data, node.data)
            if plan.database == "mysql":
                await self._put_proxy_between(stack)
            for node in self.nodes:
                stack.callback(node.kill)
            # A forked process shares pages with its parent, which would blur its memory.
            self.nodes[0].cold = plan.follows_memory
            await asyncio.to_thread(start_together, self.nodes)
            yield

    async def _put_proxy_between(self, stack: AsyncExitStack) -> None:
        self.proxy = Proxy(self.mysql.port)
        stack.callback(self.proxy.close)
        for index, node in enumerate(self.nodes):
            url = make_url(node.settings["FEIDA_DATABASE_URL"])
            node.settings["FEIDA_DATABASE_URL"] = str(url.set(port=await self.proxy.listen(index)))


def _start_mysql(folder: Path, stack: AsyncExitStack) -> MysqlServer:
    if (program := find_mysqld()) is None:
        raise SystemExit("No MariaDB or MySQL server program was found.")
    mysql = MysqlServer(program, folder).start()
    stack.callback(mysql.remove)
    return mysql
