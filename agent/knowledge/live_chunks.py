"""Which chunks a bot has now, for an index to compare with those it holds."""

from array import array
from itertools import chain
from operator import attrgetter

from agent.knowledge import keys
from agent.knowledge.store import KnowledgeStore


class LiveChunks:
    def __init__(self, store: KnowledgeStore, bot_id: str) -> None:
        self.store = store
        self.bot_id = bot_id
        self.version = -1
        self.manifests: dict[str, array[int]] = {}
        """By source, the last to change last. Replaced, never changed in place."""

    async def read(self) -> list[int]:
        """Brings `version` up to date, reading only the sources that changed."""
        version = await self.store.version(self.bot_id)
        since = self.version if version >= self.version else -1  # A backup was restored.
        manifests = dict(self.manifests) if since >= 0 else {}
        for changed in sorted(
            await self.store.manifests(self.bot_id, since), key=attrgetter("version")
        ):
            manifests.pop(changed.source, None)
            if changed.ids:
                manifests[changed.source] = changed.ids
        self.version, self.manifests = version, manifests
        return list(chain.from_iterable(manifests.values()))

    def digest(self) -> int:
        """Blocks. Ids are random, so no other knowledge has it."""
        return keys.digest([ids.tobytes() for _, ids in sorted(self.manifests.items())])

    async def is_current(self) -> bool:
        return await self.store.version(self.bot_id) == self.version
