"""Fills a database with messages: a short pattern, which SQL then doubles."""

from sqlalchemy import insert, literal, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging import records
from messaging.clock import first_id_at
from messaging.users import Role, create_user
from protocol.model import GROUP, MAX_INT64, TEXT, Content, Conversation, Message
from protocol.people import MemberType
from storage import tables
from storage.bulk import Bulk
from storage.database import Database
from storage.schema import migrate
from tests.support.server import Server

READER = "reader"
BUSY_CHATS = [Conversation(f"friend-{n}") for n in range(20)]
BUSY_CHATS += [Conversation(f"group-{n}", GROUP) for n in range(5)]
IDLE_CHAT = Conversation("old-friend")
"""Its messages are the oldest of all, so a search by id would reach them last."""
_LEFT_GROUP = Conversation("left-group", GROUP)
"""The reader left after its first message. The rest are a tenth of all."""
_START_MS = 1_600_000_000_000
FIRST_ID = first_id_at(_START_MS)
_PATTERN = 1000
_IDLE_MESSAGES = 50


async def fill(server: Server, count: int) -> int:
    """Every second message is in the reader's chats and inbox. Returns that inbox's head."""
    server.data.mkdir()
    url = server.settings["FEIDA_DATABASE_URL"]
    database = Database.mysql(url) if url else Database.sqlite(server.data / "feida.db")
    try:
        await migrate(database)
        async with database.transaction() as connection:
            return await _fill(connection, count)
    finally:
        await database.close()


async def _fill(connection: AsyncConnection, count: int) -> int:
    bulk, messages = Bulk(connection), tables.messages
    await _add_chats(connection)
    idle = [_row(-n, IDLE_CHAT.target, Conversation(READER)) for n in range(1, _IDLE_MESSAGES + 1)]
    idle.append(_row(-_IDLE_MESSAGES - 1, READER, _LEFT_GROUP))
    await bulk.insert(messages, [*idle, *(_row(n, *_parties(n)) for n in range(_PATTERN))])
    number, filled = messages.c.id - FIRST_ID, _PATTERN
    while filled < count:
        step = min(filled, count - filled)
        copies = select(messages.c.id + filled, *list(messages.c)[1:])
        copies = copies.where(messages.c.id.between(FIRST_ID, FIRST_ID + step - 1))
        await connection.execute(insert(messages).from_select(messages.c.keys(), copies))
        filled += step
    for parity, holder in enumerate((literal(READER), messages.c.sender)):
        entries = select(holder, number // 2 + 2, messages.c.id)
        await connection.execute(
            insert(tables.inbox_entries).from_select(
                tables.inbox_entries.c.keys(), entries.where(number >= 0, number % 2 == parity)
            )
        )
    head = count // 2 + 1
    await connection.execute(update(tables.inboxes).filter_by(user_id=READER).values(head=head))
    return head


def _parties(number: int) -> tuple[str, Conversation]:
    if number % 2:
        return "stranger", _LEFT_GROUP if number % 10 == 1 else Conversation(f"other-{number}")
    chat = BUSY_CHATS[number // 2 % len(BUSY_CHATS)]
    return ("stranger", chat) if chat.type == GROUP else (chat.target, Conversation(READER))


def _row(number: int, sender: str, chat: Conversation) -> tuple[object, ...]:
    content = Content(TEXT, "x" * 100)
    message = Message(sender, chat, content, id=FIRST_ID + number, sent_at=_START_MS)
    return records.to_row(message, records.encode_body(message))


async def _add_chats(connection: AsyncConnection) -> None:
    bulk = Bulk(connection)
    await create_user(connection, READER, Role.MEMBER)
    for chat in (*BUSY_CHATS, IDLE_CHAT, _LEFT_GROUP):
        key = records.conversation_key(READER, chat)
        if chat.type == GROUP:
            has_left = chat == _LEFT_GROUP
            rank, last_id = (MemberType.REMOVED, FIRST_ID) if has_left else (0, MAX_INT64)
            await bulk.insert(tables.chat_groups, [(key, key, "", "stranger", 0, "", 0, 0)])
            await bulk.insert(tables.group_members, [(key, READER, int(rank), 0, 0, last_id, key)])
        else:
            await create_user(connection, chat.target, Role.MEMBER)
            await bulk.insert(tables.private_chats, [(READER, key)])
