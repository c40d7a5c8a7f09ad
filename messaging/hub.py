"""Who is online, and the fan-out of entries and pushes to their connections on every node.

What a method named `…_here` does stays on this node. A note to another node may be lost, which
`catch_up.py` makes good.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence

from messaging import hub_notes as notes
from messaging.archive import Archive
from messaging.backlog import Backlog
from messaging.feed import Device, Feed
from messaging.live_streams import LiveStreams
from messaging.logins import Login
from messaging.marks import Marks
from messaging.streams import is_native
from protocol.errors import Refused, Status
from protocol.model import Message
from protocol.replies import Changed, Push, Recalled, Transparent
from storage.cluster.membership import Cluster
from storage.paging import pages

MAX_TABS = 8
_RECHECK_BATCH = 500
_MAX_TRAVELLING_BYTES = 32 * 1024


class Hub:
    def __init__(self, cluster: Cluster, archive: Archive, backlog: Backlog, marks: Marks) -> None:
        self._cluster = cluster
        self._bus = bus = cluster.bus
        self._backlog = backlog
        self._archive = archive
        self._marks = marks
        self._feeds: dict[str, list[Feed]] = {}
        self._unannounced: set[Feed] = set()
        self.on_notice: Callable[[str, Changed | Recalled], None] = lambda user_id, notice: None
        """Told of each that reaches a user here."""
        self.streams = LiveStreams(self.feeds_of)
        bus.on(notes.Entries, self._hear_entries)
        bus.on(notes.Pushed, self._hear_push)
        bus.on(notes.Signalled, lambda note, _: self._signal_here(note.message, note.user_ids))
        bus.on(notes.Withdrawn, self._hear_recall)
        bus.on(notes.Erased, lambda note, _: self.forget_fresh_here(note.user_ids))
        bus.on(notes.AppMoved, self._hear_app_moved)
        bus.answer(notes.WhoIsOnline, self._answer_who_is_online)

    async def join(
        self,
        login: Login,
        device: Device,
        recheck: Callable[[], Awaitable[Login | None]] | None = None,
    ) -> Feed:
        """The caller writes CONNECT_ACK and sets `is_live` before it next awaits.

        `recheck` reads the login again, since a logout before now had no connection to close.
        """
        user_id = login.user_id
        # An app has one connection, so its older one is dead. Browser tabs share a login.
        kept = 0 if device.is_mobile else MAX_TABS - 1
        self._end_rivals(user_id, login.client_id, kept, are_mobile=device.is_mobile)
        if device.is_mobile:
            self._bus.send_to_users([user_id], notes.AppMoved(user_id, login.client_id))
        feed = Feed(login, device, self._archive, self._backlog, self._marks, self._cluster)
        self._feeds.setdefault(user_id, []).append(feed)
        self.streams.join(feed)
        try:
            await self._bus.attach(user_id)
            if recheck and not await recheck():
                device.close(logged_out=True)
                raise Refused(Status.BAD_CREDENTIALS, "the login has just ended")
            await feed.load()
        except BaseException:
            self.leave(feed)
            raise
        return feed

    def leave(self, feed: Feed) -> None:
        feed.end()
        feed.streams.close()
        feeds = self._feeds[user_id := feed.login.user_id]
        feeds.remove(feed)
        if not feeds:
            del self._feeds[user_id]
            self._bus.detach(user_id)

    def feeds_of(self, user_id: str) -> Sequence[Feed]:
        """On this node."""
        return self._feeds.get(user_id, ())

    def users_here(self) -> list[str]:
        return list(self._feeds)

    async def online(self, user_ids: Collection[str]) -> set[str]:
        """Those connected to any node. Raises Unreachable."""
        found = await self._cluster.ask_all(notes.WhoIsOnline(list(user_ids)), list[str])
        return set(filter(self.feeds_of, user_ids)).union(*found)

    def deliver(
        self,
        message: Message,
        size: int,
        sequences: dict[str, int],
        origin: Feed | None,
        *,
        opens_turn: bool,
    ) -> None:
        """A committed message, with its sequence in each inbox. Follow with `announce`."""
        question_id = message.id if opens_turn else 0
        self._add(sequences, message, size, origin, question_id)
        if self._bus.is_open:
            travelling = message if size <= _MAX_TRAVELLING_BYTES else None
            note = notes.Entries(sequences, travelling, size, question_id)
            self._bus.send_to_users(sequences, note)

    def announce(self) -> None:
        feeds, self._unannounced = self._unannounced, set()
        for feed in feeds:
            feed.announce()

    def push(self, user_id: str, push: Push) -> None:
        self.push_here(user_id, push)
        self._pass_on(user_id, push, is_for_natives=False)

    def push_native(self, user_id: str, push: Push) -> None:
        self.push_native_here(user_id, push)
        self._pass_on(user_id, push, is_for_natives=True)

    def push_here(self, user_id: str, push: Push, skip: Feed | None = None) -> None:
        if user_id in self._feeds and isinstance(push, Changed | Recalled):
            self.on_notice(user_id, push)
        for feed in self.feeds_of(user_id):
            if feed.is_live and feed is not skip:
                feed.device.push(push)

    def push_native_here(self, user_id: str, push: Push) -> None:
        for feed in self.feeds_of(user_id):
            if feed.is_live and is_native(feed.device):
                feed.device.push(push)

    def signal(self, message: Message, user_ids: list[str], skip: Feed | None) -> None:
        self._signal_here(message, user_ids, skip)
        self._bus.send_to_users(user_ids, notes.Signalled(user_ids, message))

    def recall(self, message_id: int, holders: Collection[str], origin: Feed) -> None:
        recall = Recalled(message_id, origin.login.user_id)
        self.recall_here(recall, holders, origin)
        self._bus.send_to_users(
            holders, notes.Withdrawn(list(holders), message_id, recall.operator)
        )

    def recall_here(
        self, recall: Recalled, holders: Iterable[str], skip: Feed | None = None
    ) -> None:
        self._archive.note_recall(recall)
        for user_id in holders:
            self.forget_fresh_here([user_id])  # They may hold the old text.
            self.push_here(user_id, recall, skip)

    def forget_fresh(self, user_ids: Collection[str]) -> None:
        """Call once messages in these users' inboxes have been deleted."""
        self.forget_fresh_here(user_ids)
        self._bus.send_to_users(user_ids, notes.Erased(list(user_ids)))

    def forget_fresh_here(self, user_ids: Iterable[str]) -> None:
        for user_id in user_ids:
            for feed in self.feeds_of(user_id):
                feed.forget_fresh()

    def log_out(self, login: Login) -> None:
        """Call once the device's login has been deleted or replaced."""
        for feed in self.feeds_of(login.user_id):
            if feed.login.client_id == login.client_id:
                feed.device.close(logged_out=True)
        self._bus.send_to_users([login.user_id], notes.LoginsEnded(login.user_id))

    def revoke(self, user_id: str, issued_until: int) -> None:
        """Call once those logins have been deleted or made void."""
        self.revoke_here(user_id, issued_until)
        self._bus.send_to_users([user_id], notes.LoginsEnded(user_id))

    def revoke_here(self, user_id: str, issued_until: int) -> None:
        for feed in self.feeds_of(user_id):
            if feed.login.issued_at <= issued_until:
                feed.device.close(logged_out=True)

    async def recheck_heads(self, user_ids: Iterable[str] | None = None) -> None:
        """Announce entries that no commit reported, such as one whose reply was lost."""
        online = list(self._feeds if user_ids is None else filter(self.feeds_of, user_ids))
        for page in pages(online, _RECHECK_BATCH):
            heads = await self._archive.heads(list(page))
            for user_id, head in heads.items():
                for feed in self.feeds_of(user_id):
                    feed.learn_head(head)
                    feed.announce()

    def _end_rivals(self, user_id: str, client_id: str, kept: int, *, are_mobile: bool) -> None:
        rivals = [
            feed
            for feed in self.feeds_of(user_id)
            if feed.login.client_id == client_id and feed.device.is_mobile == are_mobile
        ]
        for rival in rivals[: max(len(rivals) - kept, 0)]:
            rival.end()
            rival.device.close()

    def _add(
        self,
        sequences: dict[str, int],
        message: Message | None,
        size: int,
        origin: Feed | None,
        question_id: int,
    ) -> None:
        for user_id, sequence in sequences.items():
            for feed in self._feeds.get(user_id, ()):
                if message is None:
                    feed.learn_head(sequence)
                else:
                    feed.add(sequence, message, size, origin)
                if question_id and feed is not origin:
                    feed.await_question(question_id, sequence)
                self._unannounced.add(feed)

    def _pass_on(self, user_id: str, push: Push, *, is_for_natives: bool) -> None:
        if self._bus.is_open:
            note = notes.Pushed.of(user_id, push, is_for_natives=is_for_natives)
            self._bus.send_to_users([user_id], note)

    def _signal_here(self, message: Message, user_ids: list[str], skip: Feed | None = None) -> None:
        for user_id in user_ids:
            for feed in self.feeds_of(user_id):
                if feed.is_live and feed is not skip:
                    feed.signal(Transparent(message, user_id))

    def _hear_entries(self, note: notes.Entries, _sender: int) -> None:
        if not self._unannounced:
            # After the rest of the bundle, so that one MN covers it.
            asyncio.get_running_loop().call_soon(self.announce)
        # Its recall, made on a third node, may have come first.
        message = note.message and self._archive.as_recalled(note.message)
        self._add(note.sequences, message, note.size, None, note.question_id)

    def _hear_push(self, note: notes.Pushed, _sender: int) -> None:
        push_here = self.push_native_here if note.is_for_natives else self.push_here
        push_here(note.user_id, note.push)

    def _hear_recall(self, note: notes.Withdrawn, _sender: int) -> None:
        self.recall_here(Recalled(note.message_id, note.operator), note.user_ids)

    def _hear_app_moved(self, note: notes.AppMoved, _sender: int) -> None:
        self._end_rivals(note.user_id, note.client_id, 0, are_mobile=True)

    async def _answer_who_is_online(self, question: notes.WhoIsOnline) -> list[str]:
        return list(filter(self.feeds_of, question.user_ids))
