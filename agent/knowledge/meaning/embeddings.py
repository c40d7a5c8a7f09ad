"""One bot's vectors as SQL keeps them, by encoder and text, so that no text is encoded twice."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence

from sqlalchemy import delete, select

from storage.bulk import Bulk
from storage.database import Database
from storage.knowledge_tables import embeddings
from storage.paging import pages, rows_among


class Embeddings:
    def __init__(self, database: Database, bot_id: str, encoder: str) -> None:
        self._database = database
        self._key = (bot_id, encoder)
        self._is_own = (embeddings.c.bot_id == bot_id) & (embeddings.c.encoder == encoder)

    async def read(self, digests: Sequence[int]) -> dict[int, bytes]:
        query = select(embeddings.c.digest, embeddings.c.vector).where(self._is_own)
        rows = await rows_among(self._database, query, embeddings.c.digest, digests)
        return {digest: b64decode(vector) for digest, vector in rows}

    async def write(self, vectors: Mapping[int, bytes]) -> None:
        rows = [(*self._key, digest, b64encode(v).decode()) for digest, v in vectors.items()]
        for page in pages(rows):
            async with self._database.transaction() as connection:
                await Bulk(connection).insert(embeddings, page, replace=True)

    async def digests(self) -> set[int]:
        query = select(embeddings.c.digest).where(self._is_own)
        return {digest for (digest,) in await self._database.rows(query)}

    async def erase(self, digests: Sequence[int]) -> None:
        for page in pages(digests):
            async with self._database.transaction() as connection:
                await connection.execute(
                    delete(embeddings).where(self._is_own, embeddings.c.digest.in_(page))
                )

    async def erase_other_encoders(self) -> None:
        bot_id, own = self._key
        query = select(embeddings.c.encoder).where(embeddings.c.bot_id == bot_id).distinct()
        for (encoder,) in await self._database.rows(query):
            if encoder != own:
                other = Embeddings(self._database, bot_id, encoder)
                await other.erase(list(await other.digests()))
