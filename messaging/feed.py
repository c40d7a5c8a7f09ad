"""One connection's view of its user's inbox: what it has been told of, and what it has pulled.

No client recovers from a lost or merged MN, and none pages. So a pull that answers an MN is
served from `covered`, whatever sequence it names, and a reply that had to be cut is followed by
another MN.
"""

from collections.abc import Callable
from typing import Protocol

from messaging.archive import Archive, Entry
from messaging.logins import Login
from messaging.marks import Marks
from messaging.streams import StreamLanes
from protocol.model import Message
from protocol.replies import Notice, Pulled, Push
from protocol.requests import Pull

_MAX_FRESH_ENTRIES = 256
_MAX_FRESH_BYTES = 256 * 1024
_MAX_REMEMBERED = 256


class Device(Protocol):
    """The connection behind a feed."""

    is_mobile: bool

    def push(self, push: Push) -> None: ...

    def close(self, *, logged_out: bool = False) -> None: ...


class Feed:
    def __init__(self, login: Login, device: Device, archive: Archive, marks: Marks) -> None:
        self.login = login
        self.device = device
        self.streams = StreamLanes(device.push, is_mobile=device.is_mobile)
        self.is_live = False
        """From CONNECT_ACK, before which nothing may be pushed, until the connection closes."""
        self.head = 0
        self._archive = archive
        self._marks = marks
        self._covered = 0
        self._resume_mark: int | None = None
        self._has_synced = False
        self._history_through = 0
        """The head when the client last pulled from nothing."""
        self._wants_own = range(0)
        """Where the client lacks what it sent itself. Elsewhere a copy would show twice."""
        self._from_other_tabs: list[int] = []
        self._first_unannounced = 0
        self._unanswered_notices: list[int] = []
        self._fresh: list[Entry] = []
        """The newest entries with no gap, so that most pulls need no database."""
        self._fresh_bytes = 0

    async def load(self) -> None:
        """Call after joining the hub, so that no commit falls between the two."""
        user_id = self.login.user_id
        self._resume_mark = await self._marks.of(self.login)
        self.learn_head((await self._archive.heads([user_id]))[user_id])
        self._covered = self.head
        self._first_unannounced = 0
        self._forget_fresh()

    def end(self) -> None:
        if self.is_live and not self._has_synced and self._resume_mark is None:
            # The client may have taken its cursor from CONNECT_ACK, while holding nothing.
            self._marks.unsaved.setdefault(self.login, 0)
        self.is_live = False

    def learn_head(self, head: int) -> None:
        """Entries up to `head` exist, and those not yet added must come from the database."""
        if head > self.head:
            self._first_unannounced = self._first_unannounced or self.head + 1
            self.head = head
            self._forget_fresh()

    def add(self, sequence: int, message: Message, size: int, origin: "Feed | None") -> None:
        if sequence != self.head + 1:
            self.learn_head(sequence)
            return
        self.head = sequence
        if origin is self:
            if self._covered == sequence - 1:
                self._cover(sequence)
                return
        else:
            self._first_unannounced = self._first_unannounced or sequence
            if origin is not None and origin.is_live and origin.login == self.login:
                _remember(self._from_other_tabs, sequence)
        self._fresh.append((sequence, message))
        self._fresh_bytes += size
        if len(self._fresh) > _MAX_FRESH_ENTRIES or self._fresh_bytes > _MAX_FRESH_BYTES:
            self._forget_fresh()

    def announce(self) -> None:
        first = self._first_unannounced
        if not first or not self.is_live:
            return
        if self.device.is_mobile:
            _remember(self._unanswered_notices, first)
        elif not self._has_synced:
            return  # An MN would move the old web client's cursor past its backlog.
        self._first_unannounced = 0
        self.device.push(Notice(first, self.head))

    async def pull(self, request: Pull, reply: Callable[[Pulled], None]) -> None:
        after = self._covered if self._answers_notice(request) else self._rewind(request.after)
        through = self.head
        entries = self._fresh
        if after == through:
            entries = []
        elif not entries or entries[0][0] != after + 1:
            entries, through = await self._archive.entries(self.login.user_id, after, through)
        shown: list[Message] = []
        for sequence, message in entries:
            if message.turn and not self.streams.admit(
                message, shown, may_be_stuck=sequence > self._history_through
            ):
                through = sequence - 1
                break
            if not self._already_holds(sequence, message):
                shown.append(message)
        self._cover(through)
        reply(Pulled(shown, through, self.login.user_id))
        self.streams.after_pull(shown)
        if through == self.head:
            self._first_unannounced = 0
            self._forget_fresh()
        else:
            self._fresh = [entry for entry in self._fresh if entry[0] > through]
            self._first_unannounced = through + 1
            self.announce()

    def _answers_notice(self, request: Pull) -> bool:
        if request.answers_notice is not None:
            return request.answers_notice and self._has_synced
        if request.after + 1 not in self._unanswered_notices:
            return False
        self._unanswered_notices.remove(request.after + 1)
        return True

    def _rewind(self, cursor: int) -> int:
        """Where a pull from the client's own cursor starts."""
        served = self._covered if self._has_synced else self._resume_mark
        after = max(cursor if served is None else min(cursor, served), 0)
        if after > self.head:
            after = cursor = 0  # The cursor comes from another server.
        if after == 0:
            self._history_through = self.head
        # The apps use their own copies to settle sends that timed out.
        if cursor <= 0 or self.device.is_mobile:
            self._wants_own = range(cursor + 1, self.head + 1)
        else:
            self._wants_own = range(0)
        self._has_synced = True
        # Not above `after`, so that an own send during this pull cannot skip the backlog.
        self._covered = after
        return after

    def _already_holds(self, sequence: int, message: Message) -> bool:
        return (
            message.sender == self.login.user_id
            and message.device == self.login.client_id
            and sequence not in self._wants_own
            and sequence not in self._from_other_tabs
        )

    def _cover(self, sequence: int) -> None:
        self._covered = sequence
        if self._has_synced:
            self._marks.unsaved[self.login] = sequence

    def _forget_fresh(self) -> None:
        self._fresh = []
        self._fresh_bytes = 0


def _remember(sequences: list[int], sequence: int) -> None:
    sequences.append(sequence)
    del sequences[:-_MAX_REMEMBERED]
