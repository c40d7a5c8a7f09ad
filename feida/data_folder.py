"""The data folder: what lies in it, and the lock that keeps a second server out."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from storage.errors import OperatorError


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.expanduser(path)).absolute()
        self.database = self.path / "feida.db"
        self.indexes = self.path / "indexes"
        self.api_key_file = self.path / "api-key"
        self.shared_key_file = self.path / "api-key.shared"
        self.address_file = self.path / "address"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self.indexes.mkdir(exist_ok=True)
        except OSError as error:
            raise OperatorError(
                f"Cannot use {self.path} as the data folder: {error.strerror}."
            ) from error

    @contextmanager
    def held_by_server(self) -> Iterator[None]:
        lock = FileLock(self.path / "server.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise OperatorError(
                f"Another Feida server is using {self.path}. Stop it, or choose another --data."
            ) from None
        try:
            yield
        finally:
            lock.release()
