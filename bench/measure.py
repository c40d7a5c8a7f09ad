"""Small measuring tools that the benchmarks share."""

import asyncio
import resource
from asyncio.subprocess import DEVNULL
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from rich.table import Table

from tests.support.mysql import MysqlServer, find_mysqld
from tests.support.server import Server, clean_environment


@contextmanager
def databases(table: Table) -> Iterator[dict[str, MysqlServer | None]]:
    """Each kind that can be had, by name. The table's caption tells of one that cannot."""
    program = find_mysqld()
    if program is None:
        table.caption = "No MariaDB or MySQL server program was found."
        yield {"SQLite": None}
        return
    mysql = MysqlServer(program).start()
    try:
        mysql.query("SET GLOBAL innodb_flush_log_at_trx_commit = 1")  # As in production.
        yield {"SQLite": None, "MariaDB" if "MariaDB" in mysql.version else "MySQL": mysql}
    finally:
        mysql.remove()


def new_server(folder: Path, mysql: MysqlServer | None, **settings: str) -> Server:
    """With an empty database, and not yet started."""
    url = mysql.new_database() if mysql else ""
    return Server(folder, {"FEIDA_RATE_LIMITS": "off", "FEIDA_DATABASE_URL": url, **settings})


async def run_command(server: Server, *arguments: object) -> None:
    """`Server.run` has a deadline meant for tests."""
    command = [*server.command, *map(str, arguments), "--data", str(server.data)]
    environment = clean_environment(server.settings)
    process = await asyncio.create_subprocess_exec(*command, env=environment, stdout=DEVNULL)
    if await process.wait():
        raise RuntimeError(f"feida {arguments[0]} failed")


def cpu_seconds(pid: int) -> float:
    times = psutil.Process(pid).cpu_times()
    return times.user + times.system


def percentile_ms(seconds: Sequence[float], share: float) -> float:
    return sorted(seconds)[min(int(len(seconds) * share), len(seconds) - 1)] * 1000


def resident_bytes(pid: int) -> int:
    """This counts the pages of an index that it has read."""
    with suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss
    return 0


def allow_many_files() -> None:
    """Servers that are started afterwards inherit it."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(65_536, most), most))
