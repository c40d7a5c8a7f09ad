"""The data folder: what lies in it, and the lock that keeps a second server out."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from storage.cluster.seats import MAX_NODES
from storage.errors import OperatorError


class DataFolder:
    def __init__(self, path: Path, *, makes: bool = True) -> None:
        self.path = Path(os.path.expanduser(path)).absolute()
        self.database = self.path / "feida.db"
        self.indexes = self.path / "indexes"
        self.api_key_file = self.path / "api-key"
        self.shared_key_file = self.path / "api-key.shared"
        self.address_file = self.path / "address"
        self._restore_id_file = self.path / "restore-id"
        self._number_file = self.indexes / "node-number"
        if not makes:
            return
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self.indexes.mkdir(exist_ok=True)
        except OSError as error:
            raise OperatorError(
                f"Cannot use {self.path} as the data folder: {error.strerror}."
            ) from error

    @contextmanager
    def held_by_server(self) -> Iterator[None]:
        lock = FileLock(self.path / "server.lock", is_singleton=True)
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

    def other_servers(self) -> list[str]:
        """In words. Empty unless another process holds the folder."""
        try:
            with self.held_by_server():
                return []
        except OperatorError:
            return [f"a server on {self.path}"]

    def restore_id(self) -> str:
        """Of the restore that the indexes date from."""
        return self._restore_id_file.read_text() if self._restore_id_file.exists() else ""

    def follow_restore(self, restore_id: str) -> None:
        """Versions and ids go back with a restore, so earlier indexes would only seem current."""
        if self.restore_id() != restore_id:
            with FileLock(f"{self._restore_id_file}.lock"):
                if self.restore_id() != restore_id:
                    self.drop_indexes()
                    self._restore_id_file.write_text(restore_id)

    def drop_indexes(self) -> None:
        """With the counts of erasures that they have followed, which SQL may reach again."""
        (self.path / "erasures.json").unlink(missing_ok=True)
        for path in self.indexes.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    @property
    def node_number(self) -> int:
        """The last that it had in a cluster. The number decides which bots' indexes it holds."""
        try:
            return int(self._number_file.read_text()) % MAX_NODES
        except (OSError, ValueError):
            return 0

    @node_number.setter
    def node_number(self, number: int) -> None:
        with suppress(OSError):  # It only spares the next start a rebuild.
            self._number_file.write_text(str(number))
