"""The moves that nobody asks for: staff vanish, customers wait too long, bots are removed.

Any node may find one due. Its step asks again under the row's lock, so it is made once.
"""

import asyncio
from contextlib import suppress
from functools import partial

from sqlalchemy import ColumnElement, Select, and_, or_, select, true

from messaging.clock import now_ms
from messaging.desk.customer_steps import VISIT_MS
from messaging.desk.ledger import Ledger
from messaging.desk.moves import SILENT, Move
from messaging.desk.notices import Notice
from messaging.desk.rows import Chat
from messaging.desk.rules import RULES, HandOffRules
from messaging.desk.staff import close
from messaging.desk.team import TEAM, present
from messaging.periodic import rest
from messaging.posts import Post, Support
from messaging.sending import Sending
from protocol.errors import Refused
from protocol.hand_off import State
from storage.database import DATABASE_ERRORS, Database
from storage.desk_tables import desk_chats, desk_staff
from storage.tables import bots

_BUSY_SECONDS = 1
_IDLE_SECONDS = 60
_AT_ONCE = 100
_CHAT = desk_chats.c
_UNDER_WAY = (State.OFFERED, State.QUEUED, State.FOLLOW_UP, State.WITH_PERSON)


class Upkeep:
    def __init__(self, database: Database, sending: Sending) -> None:
        self._database = database
        self._sending = sending
        self._started_at = now_ms()
        self._is_busy = False
        self._bot_changes = 1  # One may have been removed while the server was down.
        self._bot_changes_settled = 0
        self._has_news = asyncio.Event()
        self._has_news.set()

    def wake(self) -> None:
        self._has_news.set()

    def note_change_of_bots(self) -> None:
        self._bot_changes += 1
        self.wake()

    async def sweep(self) -> None:
        """Waits until there may be something to do."""
        if self._is_busy:
            await asyncio.sleep(_BUSY_SECONDS)
        else:
            await rest(self._has_news, _IDLE_SECONDS)
        self._has_news.clear()
        self._is_busy = True  # So that a failure is tried again soon.
        try:
            await self._settle_due()
        except DATABASE_ERRORS:
            self._started_at = now_ms()  # Nobody's heartbeat could be saved either.
            raise

    async def _settle_due(self) -> None:
        due = []
        if (changes := self._bot_changes) != self._bot_changes_settled:
            due = await self._names(_is_in(*_UNDER_WAY) & _bot_is_gone())
            if not due:
                self._bot_changes_settled = changes
        due = due or await self._names(self._is_due(await RULES.read(self._database), now_ms()))
        await asyncio.gather(*map(self._settle, due))
        self._is_busy = bool(due or await self._names(_is_in(*SILENT), 1))

    def _is_due(self, rules: HandOffRules, now: int) -> ColumnElement[bool]:
        idle_since = now - rules.idle_minutes * 60_000
        is_idle = (_CHAT.moved_at < idle_since) & or_(
            _CHAT.active_at < idle_since, _CHAT.awaiting_since.between(1, idle_since)
        )
        is_staffed = self._present(rules, now, desk_staff.c.is_away.is_not(True)).exists()
        has_waited = _CHAT.moved_at < now - rules.wait_minutes * 60_000
        return _is_in(State.OFFERED, *SILENT) & or_(
            _is_in(State.OFFERED) & (_CHAT.moved_at < now - VISIT_MS),
            _is_in(State.QUEUED) & (has_waited | ~is_staffed),
            _is_in(State.WITH_PERSON) & (is_idle | self._staff_is_gone(rules, now)),
        )

    def _staff_is_gone(self, rules: HandOffRules, now: int) -> ColumnElement[bool]:
        return _CHAT.staff_id.not_in(self._present(rules, now, true()))

    def _present(self, rules: HandOffRules, now: int, among: ColumnElement[bool]) -> Select[str]:
        """After a start, everyone has the grace period to come back."""
        has_just_started = now - self._started_at < rules.grace_seconds * 1000
        return (TEAM if has_just_started else present(rules, now)).where(among)

    async def _names(self, which: ColumnElement[bool], limit: int = _AT_ONCE) -> list[Support]:
        query = select(_CHAT.bot_id, _CHAT.customer_id).where(which).limit(limit)
        return [Support(bot, who, self._step) for bot, who in await self._database.rows(query)]

    async def _settle(self, support: Support) -> None:
        with suppress(Refused):  # The next sweep finds it again.
            await self._sending.act(support)

    async def _step(self, ledger: Ledger, chat: Chat, _post: Post) -> None:
        """Asks again, now that the row is locked."""
        if chat.conversation in ledger.touched:
            return  # SQL does not yet show what this batch did to it.
        rules, now = await ledger.rules(), ledger.now
        holds = partial(_holds, ledger, chat)
        if await holds(_bot_is_gone()):
            await ledger.move(chat, Move.END, Notice.ENDED)
        elif not await holds(self._is_due(rules, now)):
            return
        elif chat.state is State.OFFERED and chat.unanswered:
            await ledger.move(chat, Move.LEAVE_MESSAGE, Notice.MESSAGE_LEFT)
        elif chat.state is State.OFFERED:
            await ledger.move(chat, Move.LAPSE, None)
        elif chat.state is State.QUEUED and chat.unanswered:
            await ledger.move(chat, Move.LEAVE_MESSAGE, Notice.KEPT)
        elif chat.state is State.QUEUED:
            await ledger.move(chat, Move.OFFER, Notice.NOBODY_CAME)
            chat.expects = "message"
        # Whoever has answered a left message has nothing to stay for.
        elif chat.awaiting_since or (
            await holds(self._staff_is_gone(rules, now)) and not await ledger.has(chat, "left_at")
        ):
            await ledger.move(chat, Move.RELEASE, Notice.REQUEUED)
        else:
            await close(ledger, chat)


def _is_in(*states: State) -> ColumnElement[bool]:
    return _CHAT.state.in_([state.value for state in states])


def _bot_is_gone() -> ColumnElement[bool]:
    return _CHAT.bot_id.not_in(select(bots.c.id))


async def _holds(ledger: Ledger, chat: Chat, condition: ColumnElement[bool]) -> bool:
    query = select(_CHAT.bot_id).where(and_(_CHAT.conversation == chat.conversation, condition))
    return bool(await ledger.connection.scalar(query))
