"""One connection's view of its user's inbox: what it has been told of, and what it has pulled.

No client recovers from a lost or merged MN, and none pages. So a pull that answers an MN is
served from `covered`, whatever sequence it names, and a reply that had to be cut is followed by
another MN.
"""

from collections.abc import Callable
from contextlib import nullcontext
from math import inf
from time import monotonic
from typing import Protocol

from messaging.archive import Archive
from messaging.backlog import Backlog
from messaging.clock import maker_of, now_ms
from messaging.lanes import StreamLanes
from messaging.logins import Login
from messaging.marks import Marks
from messaging.streams import Screen
from protocol.errors import Refused, Status
from protocol.model import MEMBER_LEFT, Message
from protocol.replies import Notice, Pulled, Recalled, Sent, Transparent
from protocol.requests import Pull
from storage.cluster.membership import Cluster

_MAX_FRESH_ENTRIES = 256
_MAX_FRESH_BYTES = 256 * 1024
_MAX_REMEMBERED = 256
_MAX_WAITING_SIGNALS = 128
_MAX_FOREIGN_CURSOR = 2**62
# A push this close to the device's last frame may have crossed it.
_CROSSING_MS = 5000


class Device(Screen, Protocol):
    """The connection behind a feed."""

    address: str
    base_url: str
    """Where this device reaches the server's HTTP port."""
    heard_at: float
    """When its last frame came, on the monotonic clock."""

    def close(self, *, logged_out: bool = False) -> None: ...


class Feed:
    def __init__(
        self,
        login: Login,
        device: Device,
        archive: Archive,
        backlog: Backlog,
        marks: Marks,
        cluster: Cluster,
    ) -> None:
        self.login = login
        self.key = (login.user_id, login.client_id)
        self.device = device
        self.streams = StreamLanes(device, self.key)
        self.is_live = False
        """From CONNECT_ACK, before which nothing may be pushed, until the connection closes."""
        self.head = 0
        self._archive = archive
        self._backlog = backlog
        self._marks = marks
        self._cluster = cluster
        self._head_at_start = 0
        self._covered = 0
        self._resume_mark: int | None = None
        self._recalls_heard_until = 0
        self.has_synced = False
        self._replay_heard_at = inf
        """A frame after this time shows that the device has read the replayed recalls."""
        self._history_through = 0
        """The head when the client last pulled from nothing."""
        self._wants_own = range(0)
        """Where the client lacks what it sent itself. Elsewhere a copy would show twice."""
        self._from_other_tabs: list[int] = []
        self._first_unannounced = 0
        self._unanswered_notices: list[int] = []
        self._fresh: dict[int, Message] = {}
        """Unpulled entries by sequence, so that most pulls need no database."""
        self._fresh_bytes = 0
        self._signals: list[tuple[int, Transparent]] = []
        """Each waits until the sequence beside it has been served."""

    async def load(self) -> None:
        """Call after joining the hub, so that no commit falls between the two."""
        if mark := await self._marks.of(self.key):
            self._resume_mark, self._recalls_heard_until = mark
        await self._read_head()
        self._covered = self._head_at_start = self.head
        self._first_unannounced = 0
        self.forget_fresh()

    def end(self) -> None:
        if self.is_live and not self.has_synced and self._resume_mark is None:
            # The client may have taken its cursor from CONNECT_ACK, while holding nothing.
            self._marks.unsaved.setdefault(self.key, (0, 0))
        elif self.is_live and self._replay_heard_at < self.device.heard_at:
            silent_ms = int((monotonic() - self.device.heard_at) * 1000)
            heard_until = now_ms() - silent_ms - _CROSSING_MS
            self._recalls_heard_until = min(heard_until, self._marks.recalls_known_until)
            self._cover(self._covered)
        self._share_mark()
        self.is_live = False

    def learn_head(self, head: int) -> None:
        """Entries up to `head` exist, and those not yet added must come from the database."""
        if head > self.head:
            self._first_unannounced = self._first_unannounced or self.head + 1
            self.head = head

    def add(self, sequence: int, message: Message, size: int, origin: "Feed | None") -> None:
        if origin is not None and origin is not self and self._is_other_tab(origin, message):
            _remember(self._from_other_tabs, sequence)
        # Entries from different nodes may come in any order.
        self.learn_head(sequence - 1 if origin is self else sequence)
        if sequence > self.head:
            self.head = sequence
            if self._covered == sequence - 1:
                self._cover(sequence)
        if sequence <= self._covered:
            return
        self._fresh[sequence] = message
        self._fresh_bytes += size
        if len(self._fresh) > _MAX_FRESH_ENTRIES or self._fresh_bytes > _MAX_FRESH_BYTES:
            self.forget_fresh()

    def await_question(self, turn: int, sequence: int) -> None:
        if sequence > self._covered:
            self.streams.await_question(turn, sequence)

    def announce(self) -> None:
        first = self._first_unannounced
        if not first or not self.is_live:
            return
        if self.device.is_mobile:
            _remember(self._unanswered_notices, first)
        elif not self.has_synced:
            return  # An MN would move the old web client's cursor past its backlog.
        self._first_unannounced = 0
        self.device.push(Notice(first, self.head))

    def repeat_recall(self, sent: Sent) -> None:
        """Call after acknowledging a send: until then the device ignored any RMN for that id."""
        if operator := sent.recalled_by or self._archive.just_recalled_by(sent.message_id):
            self.device.push(Recalled(sent.message_id, operator))

    def signal(self, signal: Transparent) -> None:
        """Behind the stored messages before it: a client ignores signals of an unknown call."""
        if self._covered == self.head and not self._signals:
            self.device.push(signal)
        elif len(self._signals) < _MAX_WAITING_SIGNALS:
            self._signals.append((self.head, signal))

    async def pull(self, request: Pull, reply: Callable[[Pulled], None]) -> bool:
        """Returns whether it started over from the client's own cursor."""
        if self._answers_notice(request):
            self._serve(await self._read_page(self._covered), reply)
            return False
        user_id, cursor = self.login.user_id, request.after
        if cursor > self.head and self._cluster.is_shared:
            await self._read_head()  # A tab on another node may have heard of more.
        if cursor > self.head:
            # It comes from another server, and the newer clients never lower a cursor.
            if cursor < _MAX_FOREIGN_CURSOR:
                await self._backlog.raise_head(user_id, cursor)
                self.learn_head(cursor)
            cursor = 0
        elif await self._is_foreign(cursor):
            cursor = 0
        missed = []
        if cursor > 0 and not self.has_synced:
            self.streams.has_past = True
            missed = await self._backlog.recalls_since(user_id, self._recalls_heard_until)
        is_first = not self.has_synced
        after = self._rewind(cursor)
        async with self._backlog.turn if is_first and after < self.head else nullcontext():
            if await self._backlog.is_long(user_id, after, self.head):
                self._serve(await self._read_newest(after), reply)
            else:
                self._serve(await self._read_page(after), reply)
        if is_first and self._resume_mark is None:
            self._share_mark()
        for recall in missed:
            self.device.push(recall)
        self._replay_heard_at = min(self._replay_heard_at, monotonic() + _CROSSING_MS / 1000)
        return True

    async def _read_head(self) -> None:
        if (head := await self._archive.head_of(self.login.user_id)) is None:
            raise Refused(Status.NOT_FOUND, "the user has been erased")
        self.learn_head(head)

    def _share_mark(self) -> None:
        """A device with no stored mark would be taken at its word by the next node."""
        if self._cluster.is_shared:
            self._marks.hurry(self.key)

    async def _is_foreign(self, cursor: int) -> bool:
        """Another of the user's devices may have raised the head past this one's old cursor."""
        if cursor <= 1 or self.has_synced or self._resume_mark is not None:
            return False
        return not await self._backlog.has_entry(self.login.user_id, cursor)

    async def _read_page(self, after: int) -> Pulled:
        through = self.head
        wanted, fresh = range(after + 1, through + 1), self._fresh
        if all(map(fresh.__contains__, wanted)):
            entries = [(sequence, fresh[sequence]) for sequence in wanted]
        else:
            entries, through = await self._archive.entries(self.login.user_id, after, through)
        shown: list[Message] = []
        for sequence, message in entries:
            if message.turn and not self.streams.admit(
                message, shown, may_be_stuck=sequence > self._history_through
            ):
                through = sequence - 1
                break
            if self._wants(sequence, message):
                shown.append(message)
        return Pulled(shown, through, self.login.user_id)

    async def _read_newest(self, after: int) -> Pulled:
        through = self.head
        newest, gaps = await self._backlog.cut(self.login.user_id, after, through)
        # A client drops what it held of a chat with a gap, its own messages too.
        cut = {gap.conversation.target for gap in gaps}
        # These come with no sequences, so own messages are wanted all or not at all.
        shown = [
            message
            for message in newest
            if self._wants(self._wants_own.start, message)
            or (message.device and message.conversation.target in cut)
        ]
        return Pulled(shown, through, self.login.user_id, gaps)

    def _serve(self, page: Pulled, reply: Callable[[Pulled], None]) -> None:
        through = page.covered
        self._cover(through)
        reply(page)
        self.streams.after_pull(page.messages, through, is_caught_up=through == self.head)
        while self._signals and self._signals[0][0] <= through:
            self.device.push(self._signals.pop(0)[1])
        if through == self.head:
            self._first_unannounced = 0
            self.forget_fresh()
        else:
            self._fresh = {at: message for at, message in self._fresh.items() if at > through}
            self._first_unannounced = through + 1
            self.announce()

    def _answers_notice(self, request: Pull) -> bool:
        if request.answers_notice is not None:
            return request.answers_notice and self.has_synced
        if request.after + 1 not in self._unanswered_notices:
            return False
        self._unanswered_notices.remove(request.after + 1)
        return True

    def _rewind(self, cursor: int) -> int:
        """Where a pull from the client's own cursor starts."""
        served = self._covered if self.has_synced else self._resume_mark
        after = max(cursor if served is None else min(cursor, served), 0)
        if after == 0:
            self._history_through = self.head
        # The apps use their own copies to settle sends that timed out, and a native client
        # may be a tab that was away while another sent.
        if cursor <= 0 or self.device.is_mobile or self.device.is_native:
            self._wants_own = range(cursor + 1, self.head + 1)
        else:
            self._wants_own = range(0)
        self.has_synced = True
        # Not above `after`, so that an own send during this pull cannot skip the backlog.
        self._covered = after
        return after

    def _wants(self, sequence: int, message: Message) -> bool:
        if message.sender != self.login.user_id:
            return True
        if message.content.type == MEMBER_LEFT:
            # It would bring back the chat that FshareIM's web clients have just deleted.
            return self.device.is_mobile or self.device.is_native
        return (
            message.device != self.login.client_id
            or sequence in self._wants_own
            or sequence in self._from_other_tabs
            # From a tab on another node. Told by its id, since the note may have been lost.
            or (
                self._cluster.is_shared
                and sequence > self._head_at_start
                and maker_of(message.id) != self._cluster.node.number
            )
        )

    def _is_other_tab(self, origin: "Feed", message: Message) -> bool:
        # A closed one may have been this very tab, but a copy with a local id is merged.
        return origin.key == self.key and (origin.is_live or bool(message.local_id))

    def _cover(self, sequence: int) -> None:
        self._covered = sequence
        if self.has_synced and self.is_live:
            self._marks.unsaved[self.key] = (sequence, self._recalls_heard_until)

    def forget_fresh(self) -> None:
        self._fresh = {}
        self._fresh_bytes = 0


def _remember(sequences: list[int], sequence: int) -> None:
    sequences.append(sequence)
    del sequences[:-_MAX_REMEMBERED]
