"""Thumbs reach the reports apart from the feedback log, which forgets its oldest votes."""

from sqlalchemy.ext.asyncio import AsyncConnection

from storage.bulk import Bulk
from storage.report_tables import report_thumbs


async def note_thumb(
    connection: AsyncConnection, voter_id: str, answer_id: int, thumb: str | None
) -> None:
    """None takes it back. It is counted only if the voter asked that answer's question."""
    await Bulk(connection).insert(report_thumbs, [(voter_id, answer_id, thumb or "")], replace=True)
