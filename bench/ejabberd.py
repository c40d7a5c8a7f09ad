"""Debian's ejabberd as the peer: on loopback, archiving every message, with no shaper.

It loads only `mod_mam`, which favours it: Debian's configuration has some 30 modules.
"""

import json
import os
import socket
import sqlite3
import subprocess
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from bench import xmpp
from bench.tables import Tables
from tests.support.mysql import MysqlServer
from tests.support.server import free_port

INSTALL = "apt-get install ejabberd erlang-p1-mysql erlang-p1-sqlite3"
_SCHEMAS = Path("/usr/share/ejabberd/sql")
_USERS = 16_000
_PATTERN = 1000
_ARCHIVE = "archive (username, timestamp, peer, bare_peer, xml, txt, kind, nick)"


def libraries() -> Path | None:
    """None if it is not installed."""
    return next((found.parent for found in Path("/usr/lib").glob("*/ejabberd-*")), None)


class Ejabberd:
    def __init__(self, folder: Path, mysql: MysqlServer | None) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._tables = Tables(mysql, folder / "chat.db", mysql.new_database() if mysql else "")
        self._ports = {"TCP": free_port(), "WebSocket": free_port()}
        self._create_tables()
        rows = ",".join(f"('user{number}', '{xmpp.PASSWORD}')" for number in range(_USERS))
        self._tables.run(f"INSERT INTO users (username, password) VALUES {rows}")

    @property
    def processes(self) -> dict[str, Sequence[int]]:
        return {"server": [self._process.pid], **self._tables.processes}

    def fill(self, count: int) -> None:
        """With other people's messages. It keeps a copy for the sender and one for the receiver."""
        text = "x" * 100
        stanza = f'<message type="chat" xmlns="jabber:client"><body>{text}</body></message>'
        rows = ",".join(
            f"('old{n}', {n}, 'peer{n}', 'peer{n}', '{stanza}', '{text}', 'chat', '')"
            for n in range(_PATTERN)
        )
        self._tables.run(f"INSERT INTO {_ARCHIVE} VALUES {rows}")
        filled = _PATTERN
        while filled < 2 * count:
            step = min(filled, 2 * count - filled)
            self._tables.run(
                f"INSERT INTO {_ARCHIVE} SELECT username, timestamp + {filled}, peer, bare_peer,"
                f" xml, txt, kind, nick FROM archive WHERE timestamp < {step}"
            )
            filled += step

    def start(self) -> "Ejabberd":
        """With the flags of `ejabberdctl`, but no node name, so that no other port is opened."""
        (config := self._folder / "ejabberd.yml").write_text(json.dumps(self._configuration()))
        environment = {
            "ERL_LIBS": str(libraries()),
            "ERL_MAX_PORTS": "32000",
            "EJABBERD_CONFIG_PATH": str(config),
            "EJABBERD_LOG_PATH": str(log := self._folder / "ejabberd.log"),
        }
        flags = ["-noinput", "+K", "true", "+P", "250000", "-mnesia", "dir", f'"{self._folder}"']
        self._process = subprocess.Popen(
            ["erl", *flags, "-s", "ejabberd"],
            env={**os.environ, "HOME": str(self._folder), **environment},
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
        )
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._ports["TCP"])):
                return self
            time.sleep(0.05)
        self.stop()
        raise RuntimeError(f"ejabberd did not start:\n{log.read_text()}")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    async def connect(self, transport: str, number: int) -> xmpp.Client:
        return await xmpp.connect(self._ports[transport], transport, f"user{number}")

    def count_stored(self) -> int:
        return self._tables.count("archive") // 2

    def _create_tables(self) -> None:
        if self._tables.mysql:
            name = self._tables.name  # Its driver cannot log in without a password.
            self._tables.run(f"CREATE USER {name}@localhost IDENTIFIED BY '{name}'")
            self._tables.run(f"GRANT ALL ON {name}.* TO {name}@localhost")
            lines = (_SCHEMAS / "mysql.sql").read_text().splitlines()
            script = "\n".join(line.partition("--")[0] for line in lines)
            for statement in filter(str.strip, script.split(";")):
                self._tables.run(statement)
        else:
            with closing(sqlite3.connect(self._tables.file)) as sqlite:
                sqlite.executescript((_SCHEMAS / "lite.sql").read_text())

    def _configuration(self) -> dict[str, object]:
        sql: dict[str, object] = {"sql_type": "sqlite", "sql_database": str(self._tables.file)}
        if mysql := self._tables.mysql:
            sql = {"sql_type": "mysql", "sql_server": "127.0.0.1", "sql_port": mysql.port}
            sql |= dict.fromkeys(
                ("sql_database", "sql_username", "sql_password"), self._tables.name
            )
        on_loopback = {"ip": "127.0.0.1", "backlog": 1024}
        return {
            "hosts": [xmpp.HOST],
            "loglevel": "warning",
            "acme": {"auto": False},
            "s2s_access": "none",
            "auth_method": "sql",
            **sql,
            "listen": [
                {**on_loopback, "port": self._ports["TCP"], "module": "ejabberd_c2s"},
                {
                    **on_loopback,
                    "port": self._ports["WebSocket"],
                    "module": "ejabberd_http",
                    "request_handlers": {"/ws": "ejabberd_http_ws"},
                },
            ],
            "modules": {"mod_mam": {"db_type": "sql", "default": "always"}},
        }
