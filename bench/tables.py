"""Plain SQL on a database of either kind, for filling and counting."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from tests.support.mysql import MysqlServer


class Tables:
    def __init__(self, mysql: MysqlServer | None, file: Path, url: str) -> None:
        self.mysql, self.file = mysql, file
        self.name = url.rpartition("/")[2]

    @property
    def processes(self) -> dict[str, list[int]]:
        return {"database": [self.mysql.process.pid] if self.mysql else []}

    def run(self, sql: str) -> list[Any]:
        if self.mysql:
            return self.mysql.query(sql, self.name)
        with closing(sqlite3.connect(self.file, timeout=30)) as sqlite, sqlite:
            return sqlite.execute(sql).fetchall()

    def count(self, table: str) -> int:
        return int(self.run(f"SELECT COUNT(*) FROM {table}")[0][0])
