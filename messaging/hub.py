"""Who is online, and the fan-out of entries and streams to their connections."""

from collections.abc import Iterable, Sequence

from messaging.archive import Archive
from messaging.backlog import Backlog
from messaging.feed import Device, Feed
from messaging.live_streams import LiveStreams
from messaging.logins import Login
from messaging.marks import Marks
from messaging.streams import is_native
from protocol.model import Message
from protocol.replies import Push, Recalled, Transparent

MAX_TABS = 8
_RECHECK_BATCH = 500


class Hub:
    def __init__(self, archive: Archive, backlog: Backlog, marks: Marks) -> None:
        self._backlog = backlog
        self._archive = archive
        self._marks = marks
        self._feeds: dict[str, list[Feed]] = {}
        self.streams = LiveStreams(self.feeds_of)

    async def join(self, login: Login, device: Device) -> Feed:
        """The caller writes CONNECT_ACK and sets `is_live` before it next awaits."""
        # An app has one connection, so its older one is dead. Browser tabs share a login.
        kept = 0 if device.is_mobile else MAX_TABS - 1
        rivals = [f for f in self._of_login(login) if f.device.is_mobile == device.is_mobile]
        for rival in rivals[: max(len(rivals) - kept, 0)]:
            rival.end()
            rival.device.close()
        feed = Feed(login, device, self._archive, self._backlog, self._marks)
        self._feeds.setdefault(login.user_id, []).append(feed)
        self.streams.join(feed)
        try:
            await feed.load()
        except BaseException:
            self.leave(feed)
            raise
        return feed

    def leave(self, feed: Feed) -> None:
        feed.end()
        feed.streams.close()
        feeds = self._feeds[feed.login.user_id]
        feeds.remove(feed)
        if not feeds:
            del self._feeds[feed.login.user_id]

    def log_out(self, login: Login) -> None:
        for feed in self._of_login(login):
            feed.device.close(logged_out=True)

    def revoke(self, user_id: str, issued_until: int) -> None:
        for feed in self.feeds_of(user_id):
            if feed.login.issued_at <= issued_until:
                feed.device.close(logged_out=True)

    def feeds_of(self, user_id: str) -> Sequence[Feed]:
        return self._feeds.get(user_id, ())

    def push(self, user_id: str, push: Push, skip: Feed | None = None) -> None:
        for feed in self.feeds_of(user_id):
            if feed.is_live and feed is not skip:
                feed.device.push(push)

    def push_native(self, user_id: str, push: Push) -> None:
        for feed in self.feeds_of(user_id):
            if feed.is_live and is_native(feed.device):
                feed.device.push(push)

    def signal(self, message: Message, user_id: str, skip: Feed | None) -> None:
        for feed in self.feeds_of(user_id):
            if feed.is_live and feed is not skip:
                feed.signal(Transparent(message, user_id))

    def recall(self, message: Message, holders: Iterable[str], origin: Feed) -> None:
        recall = Recalled(message.id, origin.login.user_id)
        for user_id in holders:
            for feed in self.feeds_of(user_id):
                feed.forget_fresh()  # It may hold the old text.
            self.push(user_id, recall, origin)

    async def recheck_heads(self) -> None:
        """Announce entries that no commit reported, such as one whose reply was lost."""
        online = list(self._feeds)
        for start in range(0, len(online), _RECHECK_BATCH):
            heads = await self._archive.heads(online[start : start + _RECHECK_BATCH])
            for user_id, head in heads.items():
                for feed in self.feeds_of(user_id):
                    feed.learn_head(head)
                    feed.announce()

    def _of_login(self, login: Login) -> list[Feed]:
        return [
            feed for feed in self.feeds_of(login.user_id) if feed.login.client_id == login.client_id
        ]
