"""A private MariaDB or MySQL server, whose default character set is latin1."""

import getpass
import os
import secrets
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import pymysql

from tests.support.server import free_port


def find_mysqld() -> str | None:
    """TEST_MYSQLD names another server program than the one on PATH."""
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/libexec"])
    names = filter(None, [os.environ.get("TEST_MYSQLD"), "mariadbd", "mysqld"])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


class MysqlServer:
    def __init__(self, program: str, parent: Path | None = None) -> None:
        self.port = free_port()
        self._url = f"mysql://root@127.0.0.1:{self.port}"
        self.version = subprocess.check_output([program, "--version"], text=True).strip()
        self._program = program
        # Not under pytest's folder: a socket's path must be short.
        self._folder = Path(tempfile.mkdtemp(prefix="feida-mysql-", dir=parent))
        self._common = [
            "--no-defaults",
            f"--datadir={self._folder / 'data'}",
            f"--tmpdir={self._folder}",  # A server that starts deletes all temporary tables there.
            f"--user={getpass.getuser()}",
        ]
        self._own_flags: list[str] = []
        if "MariaDB" in self.version:
            install = ["mariadb-install-db", *self._common, "--skip-test-db"]
            install.append("--auth-root-authentication-method=normal")
        else:
            install = [program, *self._common, "--initialize-insecure"]
            self._own_flags.append("--mysqlx=OFF")
        subprocess.run(install, check=True, capture_output=True)

    def start(self) -> "MysqlServer":
        flags = [
            "--bind-address=127.0.0.1",
            f"--port={self.port}",
            f"--socket={self._folder / 'socket'}",
            "--character-set-server=latin1",
            "--collation-server=latin1_swedish_ci",
            # No test cuts the power, so none need wait for the disk.
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-file-per-table=OFF",
        ]
        with (self._folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [self._program, *self._common, *flags, *self._own_flags], stdout=log, stderr=log
            )
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.query("SELECT 1")
            except pymysql.OperationalError:
                time.sleep(0.1)
            else:
                return self
        raise RuntimeError((self._folder / "log").read_text())

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(60)

    def remove(self) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self._folder)

    def query(self, sql: str, database: str | None = None) -> list[Any]:
        with self._connect(database) as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def new_database(self) -> str:
        """Returns its FEIDA_DATABASE_URL."""
        name = f"feida_{secrets.token_hex(4)}"
        self.query(f"CREATE DATABASE {name}")
        return f"{self._url}/{name}"

    def is_empty(self, url: str) -> bool:
        """True only of a database that `new_database` made."""
        server, _, name = url.rpartition("/")
        return server == self._url and not self.query("SHOW TABLES", name)

    def copy_of(self, url: str, into: str = "") -> str:
        """A new or empty database, given the same tables and rows."""
        copy = into or self.new_database()
        old, new = (each.rpartition("/")[2] for each in (url, copy))
        with self._connect(new) as connection, connection.cursor() as cursor:
            cursor.execute("SET foreign_key_checks = 0")
            for (table,) in self.query("SHOW TABLES", old):
                cursor.execute(f"SHOW CREATE TABLE {old}.`{table}`")
                cursor.execute(cursor.fetchall()[0][1])
                cursor.execute(f"INSERT INTO `{table}` SELECT * FROM {old}.`{table}`")
        return copy

    def _connect(self, database: str | None) -> Any:
        return pymysql.connect(
            host="127.0.0.1", port=self.port, user="root", database=database, autocommit=True
        )
