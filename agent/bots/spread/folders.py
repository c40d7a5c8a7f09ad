"""Clears this node's disk of the indexes that it no longer holds."""

import asyncio
from collections.abc import Collection
from pathlib import Path
from time import monotonic

from agent.knowledge.indexing import erase_index
from agent.knowledge.keyword_follower import folders_in
from agent.knowledge.meaning.link import WorkerLink


class Folders:
    def __init__(self, index_root: Path, worker: WorkerLink, spare_seconds: float) -> None:
        self._index_root = index_root
        self._worker = worker
        self._spare_seconds = spare_seconds
        self._spare_since: dict[Path, float] = {}

    async def sweep(self, held: Collection[str], at_once: Collection[str] = ()) -> None:
        """`held` may change meanwhile. The others get their grace, unless `at_once` names them."""
        folders, now = await asyncio.to_thread(folders_in, self._index_root), monotonic()
        spare = [folder for folder, bot_id in folders.items() if bot_id not in held]
        self._spare_since = since = {each: self._spare_since.get(each, now) for each in spare}
        for folder in spare:
            is_due = folders[folder] in at_once or now - since[folder] >= self._spare_seconds
            if is_due and folders[folder] not in held:
                await erase_index(folder)
                await self._worker.drop(folders[folder])
        if not held:
            await (self._worker.close() if folders else self._worker.clear())
