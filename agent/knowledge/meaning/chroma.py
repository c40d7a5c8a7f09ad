"""An installation's collections in ChromaDB: in this node's folder, or in a server for all nodes.

Everything here blocks.
"""

import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import chromadb
from chromadb.api import ClientAPI
from chromadb.api.shared_system_client import SharedSystemClient
from chromadb.config import Settings
from chromadb.errors import NotFoundError

from agent.knowledge.keys import digest
from agent.knowledge.meaning.chroma_server import SILENT_SECONDS, check_chroma


class Chroma:
    def __init__(self, client: ClientAPI, folder: Path | None, prefix: str) -> None:
        self.client = client
        self.is_shared = folder is None
        self._folder = folder
        self._prefix = prefix

    @classmethod
    def in_folder(cls, folder: Path) -> "Chroma":
        def attempt() -> "Chroma":
            client = chromadb.PersistentClient(folder, Settings(anonymized_telemetry=False))
            client.list_collections()
            return cls(client, folder, "")

        try:
            return attempt()
        except Exception:
            SharedSystemClient.clear_system_cache()
            shutil.rmtree(folder)
            return attempt()

    @classmethod
    def on_server(cls, url: str, installation: object) -> "Chroma":
        """It touches no collection of another `installation`, or of another program."""
        check_chroma(url)
        client: Any = chromadb.HttpClient(url, settings=Settings(anonymized_telemetry=False))
        client._server._session.timeout = SILENT_SECONDS  # It has no setting, and waits for ever.
        return cls(client, None, f"feida{_named(installation)}-")

    def name_of(self, bot_id: str, kind: str = "") -> str:
        return f"{self._prefix}bot{_named(bot_id)}-{kind}"

    def keep_only(self, bot_ids: Iterable[str]) -> None:
        self._delete(self._prefix, tuple(map(self.name_of, bot_ids)))

    def drop(self, bot_id: str, but: str = "") -> None:
        self._delete(self.name_of(bot_id), (but,) if but else ())

    def remove_leftovers(self) -> None:
        """ChromaDB leaves a deleted collection's files behind. Nothing may be writing meanwhile."""
        if (folder := self._folder) is None:
            return
        address = f"{(folder / 'chroma.sqlite3').absolute().as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as catalogue:
            used = {segment for (segment,) in catalogue.execute("SELECT id FROM segments")}
            for path in folder.glob("*/"):
                if path.name not in used:
                    shutil.rmtree(path, ignore_errors=True)

    def _delete(self, prefix: str, kept: tuple[str, ...]) -> None:
        for collection in self.client.list_collections():
            if collection.name.startswith(prefix) and not collection.name.startswith(kept):
                with suppress(NotFoundError):  # Another node was quicker.
                    self.client.delete_collection(collection.name)


def _named(value: object) -> str:
    return f"{digest(value) % 2**64:x}"
