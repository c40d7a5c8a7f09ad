"""Messages on their way to the database, and the queue in which they wait."""

from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from msgspec import Struct
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.feed import Feed
from messaging.rosters import Roster, Rosters
from messaging.turns import Outcome, Turn
from protocol.errors import Refused, Status
from protocol.model import Message
from protocol.replies import Sent

if TYPE_CHECKING:
    from messaging.desk.ledger import Ledger
    from messaging.desk.rows import Chat

_MAX_BATCH_POSTS = 500
_MAX_BATCH_BYTES = 2 * 2**20
_MAX_BATCH_GROUP_ENTRIES = 1000
_MAX_QUEUED_POSTS = 50_000
_MAX_QUEUED_BYTES = 128 * 2**20


class Scope:
    """The transaction that stores a batch."""

    def __init__(self, connection: AsyncConnection, rosters: Rosters) -> None:
        self.connection = connection
        self._rosters = rosters
        self._locked: dict[str, Roster | None] = {}

    async def roster(self, group_id: str) -> Roster | None:
        if group_id not in self._locked:
            self._locked[group_id] = await self._rosters.lock(self.connection, group_id)
        return self._locked[group_id]

    def note_change(self, group_id: str) -> None:
        self._locked.pop(group_id, None)


Prepare: TypeAlias = Callable[[Scope, "Post"], Awaitable[None]]
Step: TypeAlias = Callable[["Ledger", "Chat", "Post"], Awaitable[None]]


class Support(NamedTuple):
    """The chat of a customer and a bot that a post is in, and what the post does to it."""

    bot_id: str
    customer_id: str
    step: Step


class Post(Struct, eq=False):
    message: Message
    body: bytes
    """Empty if the post has only its `support` to do, and stores no message of its own."""
    recipients: tuple[str, ...]
    report: Callable[[Sent | Refused], None]
    """Called exactly once, after the commit and before any push."""
    origin: Feed | None = None
    clock_id: int = 0
    opens: Turn | None = None
    closes: Outcome | None = None
    """The post is refused unless that turn is still pending under its lease."""
    prepare: Prepare | None = None
    """What must commit with the message. It runs once the message has its id, and again at a
    retry. It may rewrite the post, or raise Refused if it has written nothing."""
    support: Support | None = None


class PostQueue:
    """Keeps each sender's order, but lets others pass a run of posts to large groups."""

    def __init__(self) -> None:
        self._posts: deque[Post] = deque()
        self._bytes = 0
        self.is_behind = False
        """The last batch could not take everything."""

    def __len__(self) -> int:
        return len(self._posts)

    def __iter__(self) -> Iterator[Post]:
        return iter(self._posts)

    def put(self, post: Post) -> None:
        if len(self._posts) >= _MAX_QUEUED_POSTS or self._bytes >= _MAX_QUEUED_BYTES:
            raise Refused(Status.RATE_LIMITED, "the database is behind")
        self._posts.append(post)
        self._bytes += len(post.body)

    def take_batch(self) -> list[Post]:
        batch: list[Post] = []
        passed: list[Post] = []
        passed_senders: set[str] = set()
        size = group_entries = 0
        while self._posts and len(batch) < _MAX_BATCH_POSTS and size < _MAX_BATCH_BYTES:
            post = self._posts.popleft()
            entries = len(post.recipients) if len(post.recipients) > 2 else 0
            sender = post.message.sender
            if sender in passed_senders or (entries and group_entries >= _MAX_BATCH_GROUP_ENTRIES):
                passed.append(post)
                passed_senders.add(sender)
            else:
                batch.append(post)
                size += len(post.body)
                group_entries += entries
        self._posts.extendleft(reversed(passed))
        self._bytes -= size
        self.is_behind = bool(self._posts)
        return batch
