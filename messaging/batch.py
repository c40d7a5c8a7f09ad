"""The one transaction that stores a batch of messages with their inbox entries and turns."""

from collections import Counter
from collections.abc import Callable
from itertools import chain

from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging import records
from messaging.clock import MessageIds, now_ms
from messaging.feed import Feed
from messaging.turns import Turn, TurnState, update_if_held
from protocol.errors import Refused, Status
from protocol.model import Message
from protocol.replies import Sent
from storage.bulk import Bulk
from storage.tables import inbox_entries, inboxes, messages, turns


class Post(Struct, eq=False):
    """A message on its way to the database."""

    message: Message
    body: bytes
    recipients: tuple[str, ...]
    report: Callable[[Sent | Refused], None]
    """Called exactly once, after the commit and before any push."""
    origin: Feed | None = None
    clock_id: int = 0
    opens: Turn | None = None
    settles: tuple[Turn, TurnState] | None = None


class Written(Struct):
    results: dict[Post, Sent | Refused]
    stored: list[Post]
    heads: dict[str, int]
    """Each inbox's head before the batch. Entries follow in the order of `stored`."""


async def write_batch(
    connection: AsyncConnection, posts: list[Post], ids: MessageIds, *, look_for_resends: bool
) -> Written:
    """Without `look_for_resends`, a resend of a stored message raises a conflict.

    Resends are rare, so leaving them to the unique key saves every other batch a query.
    """
    firsts = await _stored_before(connection, posts) if look_for_resends else {}
    results: dict[Post, Sent | Refused] = {}
    stored: list[Post] = []
    now = now_ms()
    for post, message_id in zip(posts, ids.reserve(len(posts), now), strict=True):
        message = post.message
        message.id, message.sent_at = message_id, now
        sent = results[post] = Sent(message_id, now)
        if message.local_id:
            first = results[post] = firsts.setdefault((message.sender, message.local_id), sent)
            if first is not sent:
                continue
        if post.settles:
            turn, state = post.settles
            if not await update_if_held(connection, turn, state=state.value, answer_id=message_id):
                results[post] = Refused(Status.NO_PERMISSION, "the turn has moved on")
                continue
        stored.append(post)
    return Written(results, stored, await _insert(Bulk(connection), stored))


async def _insert(bulk: Bulk, posts: list[Post]) -> dict[str, int]:
    steps = Counter(chain.from_iterable([post.recipients for post in posts]))
    heads = await bulk.advance_counters(inboxes, steps)
    sequences = heads.copy()
    message_rows, entry_rows, turn_rows = [], [], []
    for post in posts:
        message = post.message
        turn_id = message.turn
        if turn := post.opens:
            turn_id = message.id
            turn_rows.append(
                (turn_id, turn.conversation, TurnState.PENDING.value, turn.lease, None)
            )
        message_rows.append(records.to_row(message, post.body, turn_id, post.clock_id))
        for user_id in post.recipients:
            sequences[user_id] = sequence = sequences[user_id] + 1
            entry_rows.append((user_id, sequence, message.id))
    await bulk.insert(messages, message_rows)
    await bulk.insert(inbox_entries, entry_rows)
    await bulk.insert(turns, turn_rows)
    return heads


async def _stored_before(
    connection: AsyncConnection, posts: list[Post]
) -> dict[tuple[str, int], Sent]:
    keyed = [post.message for post in posts if post.message.local_id]
    rows = await connection.execute(
        select(messages.c.author, messages.c.local_id, messages.c.id, messages.c.sent_at)
        .where(messages.c.author.in_({message.sender for message in keyed}))
        .where(messages.c.local_id.in_({message.local_id for message in keyed}))
    )
    return {(row.author, row.local_id): Sent(row.id, row.sent_at) for row in rows}
