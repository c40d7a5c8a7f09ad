"""The one transaction that stores a batch of messages with their inbox entries and turns."""

from collections import Counter
from collections.abc import Callable, Container
from itertools import chain

from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging import records
from messaging.clock import MessageIds, now_ms
from messaging.desk.ledger import Ledger
from messaging.posts import Post, Scope
from messaging.turns import TurnState, lock_leases
from protocol.errors import Refused, Status
from protocol.model import GROUP, PRIVATE
from protocol.replies import Sent
from storage.bulk import Bulk
from storage.desk_tables import desk_chats
from storage.tables import inbox_entries, inboxes, messages, private_chats, recalls, turns


class Written(Struct):
    results: dict[Post, Sent | Refused]
    stored: list[Post] = []
    sequences: list[dict[str, int]] = []
    """For each of `stored`, its place in each inbox."""
    new_chats: set[str] = set()
    ledger: Ledger | None = None
    locked_inbox: str = ""
    """One that the transaction held before its last trip left."""


async def write_batch(
    scope: Scope,
    posts: list[Post],
    ids: MessageIds,
    known_chats: Container[str],
    open_ledger: Callable[[AsyncConnection], Ledger],
    *,
    look_for_resends: bool,
    is_shared: bool,
) -> Written:
    """Without `look_for_resends`, a resend of a stored message raises a conflict.

    Resends are rare, so leaving them to the unique key saves every other batch a query.

    With `is_shared`, the transaction must read the latest commits. It locks everything that its
    messages go to, and only then takes ids above all stored ones. So whatever the nodes' clocks
    say, ids rise in commit order in each conversation and each inbox.
    """
    ledger = None
    if supports := [post.support for post in posts if post.support]:
        await (ledger := open_ledger(scope.connection)).lock(supports)
    bulk = Bulk(scope.connection)
    leases = await lock_leases(
        bulk, [post.closes.turn.question.id for post in posts if post.closes]
    )
    heads: dict[str, int] = {}
    if is_shared:
        reached = sorted(await _lock_groups(scope, posts))
        heads, last_id = await bulk.lock_counters(inboxes, reached, then=messages)
        ids.rise_above(last_id)
    said = [post.message for post in posts if look_for_resends]
    keys = [(message.author or message.sender, message.local_id) for message in said]
    firsts = await _stored_before(scope.connection, keys)
    written = Written({}, ledger=ledger)
    results, now = written.results, now_ms()
    fresh_ids = iter(ids.reserve(len(posts) + len(supports), now))  # Each may add a notice.
    for post, message_id in zip(posts, fresh_ids, strict=False):
        message = post.message
        message.id, message.sent_at = message_id, now
        resend_key = (message.author or message.sender, message.local_id)
        if message.local_id and resend_key in firsts:
            results[post] = firsts[resend_key]
            continue
        if post.closes and leases.get(message.turn) != post.closes.turn.lease:
            results[post] = Refused(Status.NO_PERMISSION, "the turn has moved on")
            continue
        sent = Sent(message_id, now)
        try:
            if post.prepare:
                await post.prepare(scope, post)
            if ledger and post.support:
                written.stored += await ledger.apply(post.support, post, fresh_ids)
                sent.no_answer = not post.opens
            else:
                written.stored.append(post)
        except Refused as refusal:
            results[post] = await first_sending(scope.connection, *resend_key) or refusal
            continue
        leases.pop(message.turn, None)
        results[post] = firsts[resend_key] = sent
    await _insert(bulk, written, heads, known_chats)
    if ledger:
        await ledger.write()
    if not written.locked_inbox:
        await bulk.flush()  # So that `is_stored` has a message's lock to wait for.
    return written


async def _lock_groups(scope: Scope, posts: list[Post]) -> set[str]:
    """In key order, so that two nodes do not deadlock. Returns everyone the posts may reach."""
    reached = set(chain.from_iterable([post.recipients for post in posts]))
    # A note for staff goes to no inbox, and its chat may not have a row to lock yet.
    reached.update([post.support.customer_id for post in posts if post.support])
    chats = [post.message.conversation for post in posts]
    for group_id in sorted({chat.target for chat in chats if chat.type == GROUP}):
        if roster := await scope.roster(group_id):
            reached.update(roster.member_ids)
    return reached


async def _insert(
    bulk: Bulk, written: Written, heads: dict[str, int], known_chats: Container[str]
) -> None:
    """`heads` has the inboxes that are locked already."""
    steps = Counter(chain.from_iterable([post.recipients for post in written.stored]))
    heads = await bulk.advance_counters(inboxes, steps, heads)
    if not steps.keys() <= heads.keys():
        raise Refused(Status.NOT_FOUND, "no such user")  # They were erased while it waited.
    written.locked_inbox = next(iter(heads), "")
    message_rows, entry_rows, turn_rows, chat_rows = [], [], [], []
    for post in written.stored:
        message = post.message
        turn_id = message.turn
        if turn := post.opens:
            turn_id = message.id
            turn_rows.append(turn.row(TurnState.PENDING))
        if post.closes:
            turn_rows += post.closes.rows(message.id)
        message_rows.append(row := records.to_row(message, post.body, turn_id, post.clock_id))
        if (key := row[1]) not in known_chats and message.conversation.type == PRIVATE:
            written.new_chats.add(key)
            chat_rows += [(user_id, key) for user_id in post.recipients]
        written.sequences.append(sequences := {})
        for user_id in post.recipients:
            sequences[user_id] = heads[user_id] = sequence = heads[user_id] + 1
            entry_rows.append((user_id, sequence, message.id))
    await bulk.insert(messages, message_rows)
    await bulk.insert(inbox_entries, entry_rows)
    await bulk.insert(turns, turn_rows, replace=True)
    await bulk.merge(private_chats, sorted(set(chat_rows)))


async def is_stored(connection: AsyncConnection, written: Written) -> bool:
    """Locking, so that it waits for the end of that transaction, whose last trip may be late."""
    await Bulk(connection).lock_rows(inboxes, [written.locked_inbox])
    message = written.stored[0].message
    same = select(messages.c.id).filter_by(
        id=message.id, sender=message.sender, sent_at=message.sent_at
    )
    return await connection.scalar(same.with_for_update()) is not None


async def first_sending(connection: AsyncConnection, sender: str, local_id: int) -> Sent | None:
    return (await _stored_before(connection, [(sender, local_id)])).get((sender, local_id))


async def _stored_before(
    connection: AsyncConnection, resend_keys: list[tuple[str, int]]
) -> dict[tuple[str, int], Sent]:
    local_ids = {local_id for _, local_id in resend_keys if local_id}
    if not local_ids:
        return {}
    recall = (recalls.c.user_id == messages.c.author) & (recalls.c.message_id == messages.c.id)
    rows = await connection.execute(
        select(
            messages.c.author,
            messages.c.local_id,
            messages.c.id,
            messages.c.sent_at,
            recalls.c.operator,
            (messages.c.turn_id.is_(None) & desk_chats.c.bot_id.is_not(None)).label("no_answer"),
        )
        .outerjoin(recalls, recall)
        .outerjoin(desk_chats, desk_chats.c.conversation == messages.c.conversation)
        .where(messages.c.author.in_({sender for sender, _ in resend_keys}))
        .where(messages.c.local_id.in_(local_ids))
    )
    return {
        (row.author, row.local_id): Sent(
            row.id, row.sent_at, row.operator or "", bool(row.no_answer)
        )
        for row in rows
    }
