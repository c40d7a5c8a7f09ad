"""Finds in SQL the recalls and changes that this node's users have not been told of."""

from typing import Any, TypeAlias

from sqlalchemy import Column, Select, func, select

from messaging.hub import Hub
from protocol.people import RequestStatus
from protocol.replies import Changed, Recalled, Topic
from storage.database import Database
from storage.tables import friend_requests, friendships, recalls, reports, user_settings

_Subject: TypeAlias = tuple[str, Topic | int]
"""A user, and a topic or the id of a recalled message."""

_MAX_TOLD = 100_000


def _latest(user_id: Column[str]) -> tuple[Column[str], Select[*tuple[Any, ...]]]:
    return user_id, select(user_id, func.max(user_id.table.c.updated_at)).group_by(user_id)


_asker, _outgoing = _latest(friend_requests.c.from_id)
_CHANGES = (
    (Topic.FRIENDS, *_latest(friendships.c.user_id)),
    (Topic.FRIEND_REQUESTS, *_latest(friend_requests.c.to_id)),
    (
        Topic.FRIEND_REQUESTS,
        _asker,
        _outgoing.where(friend_requests.c.status != int(RequestStatus.PENDING)),
    ),
    (Topic.SETTINGS, *_latest(user_settings.c.user_id)),
    (Topic.REPORTS, *_latest(reports.c.user_id)),
)


class Missed:
    """Clients take no harm from hearing twice, so what was told is kept only to spare them."""

    def __init__(self, database: Database, hub: Hub) -> None:
        self._database = database
        self._hub = hub
        self._told: dict[_Subject, int] = {}

    def note_told(self, user_id: str, notice: Changed | Recalled) -> None:
        if len(self._told) >= _MAX_TOLD:
            self._told.clear()
        if isinstance(notice, Recalled):
            self._told[user_id, notice.message_id] = 0
        else:
            subject = user_id, notice.topic
            self._told[subject] = max(notice.version, self._told.get(subject, 0))

    async def tell(self, user_ids: list[str], since: int) -> None:
        for row in await self._database.rows(
            select(recalls).where(recalls.c.user_id.in_(user_ids), recalls.c.recalled_at >= since)
        ):
            if (row.user_id, row.message_id) not in self._told:
                self._hub.recall_here(Recalled(row.message_id, row.operator), [row.user_id])
        for topic, owner, latest in _CHANGES:
            query = latest.where(owner.in_(user_ids), owner.table.c.updated_at >= since)
            for user_id, version in await self._database.rows(query):
                if version > self._told.get((user_id, topic), 0):
                    self.note_told(user_id, notice := Changed(topic, version))
                    # A client asks for the reports from the version that it is given.
                    is_reports = topic is Topic.REPORTS
                    self._hub.push_here(user_id, Changed(topic, since) if is_reports else notice)
