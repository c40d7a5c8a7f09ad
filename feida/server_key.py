"""The server's own API key, when FEIDA_API_KEY is not set.

It lies in the data folder. A cluster keeps it in SQL as well, and each node's file follows that.
Beside the file lies the digest of the key that was last shared, so a node can tell a file that the
operator has changed, which then changes the cluster's key, from one that is merely behind.
"""

import asyncio
import logging
import re
import secrets
from functools import partial
from pathlib import Path

from msgspec import Struct

from feida.data_folder import DataFolder
from messaging.api_keys import PREFIX
from messaging.clock import now_ms
from messaging.secret import digest_of
from storage.database import Database
from storage.errors import OperatorError
from storage.files import move_durably
from storage.lookout import Watch
from storage.team_settings import TeamSetting

log = logging.getLogger(__name__)

_YIELDING_MS = 24 * 3_600_000


class _Shared(Struct):
    key: str = ""
    yields_until: int = 0
    """A new node may start before the one whose key is in use, so a key it makes up gives way."""


_SHARED = TeamSetting("server_key", _Shared)


class ServerKey:
    def __init__(self, value: str, folder: DataFolder, shared_in: Database | None = None) -> None:
        self.watch = Watch(on_change=_SHARED.query)
        self._value = value
        self._folder = folder
        self._database = shared_in

    @classmethod
    async def open(
        cls, given: str, folder: DataFolder, database: Database, *, is_shared: bool
    ) -> "ServerKey":
        """Call while holding the folder. Raises OperatorError."""
        if given:
            return cls(given, folder)
        file = folder.api_key_file
        if not re.fullmatch(r"[!-~]*", own := _read(file)):
            raise OperatorError(f"The key in {file} must be ASCII, with no spaces.")
        # What a cluster left in SQL is kept current, or a replaced key would return with the next.
        if not (is_shared or (await _SHARED.read(database)).key):
            if not own:
                _write(file, own := _new_key())
            return cls(own, folder)
        last_shared = _read(folder.shared_key_file)
        shared = await _SHARED.change(database, partial(_choose, own, last_shared))
        if own not in ("", shared.key) and not last_shared:
            _write(former := file.with_suffix(".former"), own)
            log.warning("The cluster has its own API key. This folder's is kept in %s.", former)
        (key := cls(shared.key, folder, database))._save(own)
        return key

    def value(self) -> str:
        return self._value

    async def follow(self) -> None:
        """Takes up a key that another node has brought."""
        if self._database:
            before, shared = self._value, await _SHARED.read(self._database)
            if shared.key not in ("", before):
                self._value = shared.key
                log.warning("Another node has changed the server's API key.")
                await asyncio.to_thread(self._save, before)

    def _save(self, in_file: str) -> None:
        if self._value != in_file:
            _write(self._folder.api_key_file, self._value)
        if (digest := digest_of(self._value)) != _read(self._folder.shared_key_file):
            _write(self._folder.shared_key_file, digest)


async def settle_restored(database: Database, folder: DataFolder, *, is_shared: bool) -> None:
    """A backup may have the key in only one of the two places, and go where the other counts."""
    own, shared = _read(folder.api_key_file), await _SHARED.read(database)
    if own and is_shared and not shared.key:  # Or the first node to start would bring its own.
        await _SHARED.write(database, shared := _Shared(own))
    if shared.key and own in ("", shared.key):
        # With its digest, so that a key which is replaced before the first start stays replaced.
        ServerKey(shared.key, folder)._save(own)


def _choose(own: str, last_shared: str, shared: _Shared) -> _Shared:
    if last_shared and last_shared != digest_of(own):
        return _Shared(own or _new_key())
    if not shared.key:
        return _Shared(own) if own else _Shared(_new_key(), now_ms() + _YIELDING_MS)
    if own and not last_shared and now_ms() < shared.yields_until:
        return _Shared(own)
    return shared


def _new_key() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def _read(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace").strip() if file.exists() else ""


def _write(file: Path, line: str) -> None:
    """Whole or not at all, since an emptied file asks for a new key."""
    (draft := file.with_suffix(".new")).write_text(f"{line}\n")
    move_durably(draft, file)
