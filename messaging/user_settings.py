"""What a user's devices share: muted and pinned chats, saved groups and the like."""

from sqlalchemy import func, select

from messaging.clock import now_ms
from messaging.feed import Feed
from messaging.hub import Hub
from messaging.users import lock_users
from protocol import replies, requests
from protocol.errors import Refused, Status
from protocol.people import Setting
from storage.bulk import Bulk
from storage.database import Database
from storage.lookups import Lookup
from storage.tables import SETTING_KEY_LENGTH, user_settings

_MAX_SETTINGS = 5000
_MAX_VALUE_LENGTH = 1024
_COLUMNS = user_settings.c
_HEAD = select(func.coalesce(func.max(_COLUMNS.updated_at), 0))


class UserSettings:
    def __init__(self, database: Database, hub: Hub) -> None:
        self._database = database
        self._hub = hub
        self._head_of = Lookup(self._read_heads)

    async def head(self, user_id: str) -> int:
        return int(await self._head_of(user_id) or 0)

    async def read(self, origin: Feed, request: requests.GetSettings) -> replies.Settings:
        rows = await self._database.rows(
            select(user_settings)
            .where(_COLUMNS.user_id == origin.login.user_id, _COLUMNS.updated_at > request.after)
            .order_by(_COLUMNS.updated_at)
        )
        return replies.Settings(
            [Setting(row.scope, row.name, row.value, row.updated_at) for row in rows]
        )

    async def put(self, origin: Feed, request: requests.PutSetting) -> None:
        if len(request.key) > SETTING_KEY_LENGTH or len(request.value) > _MAX_VALUE_LENGTH:
            raise Refused(Status.INVALID_PARAMETER, "the setting is too long")
        if request.key.endswith(" "):  # MySQL would take it for the key without the space.
            raise Refused(Status.INVALID_PARAMETER, "a key cannot end in a space")
        user_id = origin.login.user_id
        async with self._database.transaction() as connection:
            await lock_users(connection, user_id)
            summary = _HEAD.add_columns(func.count()).where(_COLUMNS.user_id == user_id)
            head, count = (await connection.execute(summary)).one()
            if count >= _MAX_SETTINGS and not await connection.scalar(
                summary.where(_COLUMNS.scope == request.scope, _COLUMNS.name == request.key)
            ):
                raise Refused(Status.NO_PERMISSION, f"a user has at most {_MAX_SETTINGS} settings")
            # A client asks for what is newer than the newest it holds.
            version = max(now_ms(), head + 1)
            row = (user_id, request.scope, request.key, request.value, version)
            await Bulk(connection).insert(user_settings, [row], replace=True)
        self._hub.push(user_id, replies.Changed(replies.Topic.SETTINGS, version))

    async def _read_heads(self, user_ids: list[str]) -> dict[str, int]:
        query = _HEAD.add_columns(_COLUMNS.user_id).where(_COLUMNS.user_id.in_(user_ids))
        rows = await self._database.rows(query.group_by(_COLUMNS.user_id))
        return {user_id: head for head, user_id in rows}
