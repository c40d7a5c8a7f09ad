"""Checks the database, and reads from it what the other checks need."""

import asyncio
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from pymysql.constants import ER
from sqlalchemy import text

from agent.bots.store import BotStore
from agent.model_switch import stored_choice
from agent.providers.choice import ModelChoice
from feida.data_folder import DataFolder
from feida.databases import database_of
from feida.doctor.findings import Finding, Findings, failed, ok, warning
from feida.settings import Settings
from storage.cluster.seats import LIVE_NODES, Node
from storage.database import DATABASE_ERRORS, POOL_SIZE, Database, driver_error
from storage.schema import REVISIONS, reason_of, usable_revision

_CONNECTIONS_A_NODE = POOL_SIZE + 10  # Its lease, and its child processes.
_CLOCK_SECONDS = 2
_PACKET_BYTES = 16 * 2**20
_REACH = "Start MySQL, and check the host and port in FEIDA_DATABASE_URL."
_GRANT = "Create the database, and GRANT ALL on it to the user in FEIDA_DATABASE_URL."
_FIXES: dict[object, str] = {
    ER.ACCESS_DENIED_ERROR: "Check the user and password in FEIDA_DATABASE_URL, percent-encoded.",
    ER.DBACCESS_DENIED_ERROR: _GRANT,
    ER.TABLEACCESS_DENIED_ERROR: _GRANT,
    ER.BAD_DB_ERROR: _GRANT,
    ER.CON_COUNT_ERROR: "Raise max_connections in MySQL's settings.",
}


@dataclass
class Stored:
    is_read: bool = False
    nodes: list[Node] = field(default_factory=list)
    choice: ModelChoice | None = None
    languages: set[str] = field(default_factory=set)


async def check_database(settings: Settings, folder: DataFolder, stored: Stored) -> Findings:
    if settings.database_url is None and not await asyncio.to_thread(folder.database.exists):
        stored.is_read = True
        yield ok(f"There is none yet. The first start makes {folder.database}.")
        return
    database = database_of(settings, folder)
    try:
        yield await _read(database, stored)
        if not database.is_sqlite:
            for finding in (*_of_nodes(settings, stored.nodes), *await _of_mysql(database, stored)):
                yield finding
    except (*DATABASE_ERRORS, OSError) as error:
        fix = _FIXES.get(next(iter(driver_error(error).args), None), _REACH)
        if database.is_sqlite:
            fix = "Check the file's owner and its disk. If it is damaged, use `feida restore`."
        yield failed(f"Cannot use {database.label}: {reason_of(error)}.", fix)
    finally:
        await database.close()


async def _read(database: Database, stored: Stored) -> Finding:
    async with database.engine.connect() as connection:
        revision = await connection.run_sync(usable_revision)
    if revision is None:
        stored.is_read = True
        return ok(f"{database.label} is empty. The first start makes its tables.")
    if revision != REVISIONS[-1]:
        return warning(
            f"{database.label} has schema {revision}, and this Feida needs {REVISIONS[-1]}.",
            "Run `feida backup` and stop every older server. The next start upgrades it.",
        )
    if not database.is_sqlite:
        stored.nodes = [Node(*row) for row in await database.rows(LIVE_NODES)]
    stored.choice = await stored_choice(database)
    stored.languages = {bot.language for bot in await BotStore(database).views()}
    stored.is_read = True
    return ok(f"{database.label} answers, and has schema {revision}.")


def _of_nodes(settings: Settings, nodes: list[Node]) -> Iterator[Finding]:
    names = [f"{node.label}{' (leaving)' * node.is_leaving}" for node in nodes]
    yield ok(f"Nodes running: {', '.join(names) or 'none'}.")
    if any(node.has_bus != bool(settings.redis_url) for node in nodes):
        yield failed(
            "A node with these settings cannot join them: only one side has a Redis.",
            "Give every node the same FEIDA_REDIS_URL, and restart those that lack it.",
        )


async def _of_mysql(database: Database, stored: Stored) -> list[Finding]:
    query = text(
        "SELECT VERSION(), @@read_only, @@innodb_flush_log_at_trx_commit, @@max_allowed_packet,"
        " @@max_connections, @@max_user_connections, UNIX_TIMESTAMP(NOW(3))"
    )
    async with database.engine.connect() as connection:
        before = time.time()
        row = (await connection.execute(query)).one()
        after = time.time()
    version, read_only, flush, packet, for_all, for_user, now = row
    found = []
    number = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if number < ((10, 5) if "MariaDB" in version else (8, 0)):
        found.append(failed(f"Version {version} is too old.", "Use MySQL 8+ or MariaDB 10.5+."))
    if read_only not in (0, "OFF"):
        found.append(failed("It is read-only.", "Name the primary in FEIDA_DATABASE_URL."))
    if flush in (0, 2):
        risk = f"innodb_flush_log_at_trx_commit is {flush}, so a power cut can lose messages."
        found.append(warning(risk, "Set it to 1 in MySQL's settings."))
    if packet < _PACKET_BYTES:
        risk = f"max_allowed_packet is {packet:,}, so large messages and imports can fail."
        found.append(warning(risk, "Set it to 16M or more in MySQL's settings."))
    # The time was read somewhere between the two.
    if (apart := max(float(now) - after, before - float(now))) > _CLOCK_SECONDS:
        risk = f"Its clock and this machine's differ by {apart:.0f} seconds."
        found.append(warning(risk, "Run NTP on both. Expiry and reports go by each node's clock."))
    return [*found, _of_connections(min(for_all, for_user or for_all), len(stored.nodes))]


def _of_connections(limit: int, nodes: int) -> Finding:
    room = f"Its {limit} connections are enough for {limit // _CONNECTIONS_A_NODE} nodes."
    if limit >= (needed := _CONNECTIONS_A_NODE * max(nodes, 1)):
        return ok(room)
    return warning(room, f"Raise max_connections, and any max_user_connections, to {needed}.")
