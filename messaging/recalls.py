"""Recall: the stored message becomes a notice, and every device that may hold it is told."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.access import Act, Gate, allow
from messaging.archive import Archive
from messaging.clock import now_ms
from messaging.feed import Feed
from messaging.hub import Hub
from messaging.records import conversation_key, conversation_of, encode_body
from messaging.rosters import Roster
from messaging.sending import Sending, recipients_of
from protocol import requests
from protocol.errors import Refused, Status
from protocol.model import PRIVATE, RECALLED, SERVER_MADE_TYPES, Message, recall_notice
from protocol.replies import Push
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import messages, recalls

CopyEraser: TypeAlias = Callable[[AsyncConnection, Message], Awaitable[Push | None]]
"""Erases what was made from a message, in the recall's transaction. Its sender gets the push."""


class Recalls:
    def __init__(
        self, database: Database, gate: Gate, archive: Archive, hub: Hub, sending: Sending
    ) -> None:
        self._database = database
        self._gate = gate
        self._archive = archive
        self._hub = hub
        self._sending = sending
        self.erasers: list[CopyEraser] = []
        self.on_recall_to_bot: Callable[[list[tuple[str, str]]], None] = lambda names: None

    async def recall(self, origin: Feed, request: requests.Recall) -> None:
        operator = origin.login.user_id
        message = (await self._archive.by_id([request.message_id])).get(request.message_id)
        holders = await self._holders(origin, message)
        if message is None or not holders:
            raise Refused(Status.NO_PERMISSION, "no such message may be recalled")
        if message.content.type == RECALLED:
            return
        message.content = recall_notice(message.id, operator)
        body, now = encode_body(message), now_ms()
        async with self._database.transaction() as connection:
            await connection.execute(
                update(messages)
                .where(messages.c.id == message.id)
                .values(body=body.decode(), size=len(body))
            )
            rows = [(user_id, now, message.id, operator) for user_id in sorted(holders)]
            await Bulk(connection).merge(recalls, rows)
            pushes = [await erase(connection, message) for erase in self.erasers]
        self._hub.recall(message.id, holders, origin)
        for push in filter(None, pushes):
            self._hub.push_native(message.sender, push)
        if message.conversation.type == PRIVATE and message.conversation.target not in holders:
            self.on_recall_to_bot([(message.conversation.target, message.sender)])
        # Which is also how FshareIM's clients can stop an answer.
        self._sending.turn_taker.stop(message.id, message.sender)

    async def _holders(self, origin: Feed, message: Message | None) -> tuple[str, ...]:
        """Whose inboxes may hold it. None, if this user may not recall it."""
        if message is None or message.content.type in SERVER_MADE_TYPES - {RECALLED}:
            return ()
        operator = origin.login.user_id
        try:
            key = conversation_key(message.sender, message.conversation)
            party = await self._gate.enter(origin.login, conversation_of(operator, key))
            if not isinstance(party, Roster):
                return recipients_of(message, party) if operator == message.sender else ()
            if operator != message.sender:
                allow(party, operator, Act.RECALL_OTHERS)
        except Refused:
            return ()  # Like an unknown id, so that ids cannot be probed.
        if message.tos:
            return tuple({message.sender, *message.tos})
        return tuple(seat.user_id for seat in party.seats.values() if seat.last_id > message.id)
