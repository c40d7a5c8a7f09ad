"""Friend requests, friends and aliases."""

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.clock import now_ms
from messaging.feed import Feed
from messaging.fields import check_name, check_text, is_valid_id
from messaging.hub import Hub
from messaging.sending import Sending
from messaging.users import PEOPLE, Role, Users, lock_users
from protocol import replies, requests
from protocol.errors import Refused, Status
from protocol.model import TEXT, TIP, Content, Conversation, Message
from protocol.people import Friend, FriendRequest, RequestStatus
from protocol.replies import Changed, Topic
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import REASON_LENGTH, friend_requests, friendships, users

# Clients ask for all their friends' profiles, and their own, in one request.
MAX_FRIENDS = 4000
_MAX_LISTED_REQUESTS = 500
_REQUEST_LIFE_MS = 7 * 86_400_000
_NOW_FRIENDS = "你们已成为好友 · You are now friends"


class Friends:
    def __init__(self, database: Database, directory: Users, hub: Hub, sending: Sending) -> None:
        self._database = database
        self._users = directory
        self._hub = hub
        self._sending = sending

    async def read(self, origin: Feed, _: requests.GetFriends) -> replies.Friends:
        """The bots come first: a client offers no other way to reach them."""
        bots = await self._database.rows(
            select(users.c.id, users.c.updated_at)
            .where(users.c.role == Role.BOT.value)
            .order_by(users.c.id)
        )
        mine = await self._database.rows(
            select(friendships).where(friendships.c.user_id == origin.login.user_id)
        )
        friends = {bot.id: Friend(bot.id, "", bot.updated_at) for bot in bots}
        friends |= {row.friend_id: Friend(row.friend_id, row.alias, row.updated_at) for row in mine}
        is_guest = origin.login.role is Role.GUEST
        for bot in bots:
            if not self._users.serves(bot.id, is_guest):
                del friends[bot.id]
        return replies.Friends(list(friends.values()))

    async def ask(self, origin: Feed, request: requests.RequestFriend) -> None:
        asker, asked = origin.login.user_id, request.user_id
        reason = check_text(request.reason, REASON_LENGTH)
        if asked == asker or await self._users.role(asked) not in PEOPLE:
            raise Refused(Status.NOT_FOUND, "no such user")
        async with self._database.transaction() as connection:
            now = await _next_version(connection, asker, asked)
            pending_since = await _pending_since(connection, asker, asked)
            is_friend = await connection.scalar(
                select(friendships).where(_friendship(asker, asked))
            )
            if is_friend or pending_since > now - _REQUEST_LIFE_MS:
                raise Refused(Status.ALREADY_REQUESTED, "already asked, or already friends")
            row = (asked, asker, reason, int(RequestStatus.PENDING), False, now)
            await Bulk(connection).insert(friend_requests, [row], replace=True)
        self._hub.push(asked, Changed(Topic.FRIEND_REQUESTS, now))

    async def read_requests(
        self, origin: Feed, request: requests.GetFriendRequests
    ) -> replies.FriendRequests:
        user_id, columns = origin.login.user_id, friend_requests.c
        mine = columns.to_id == user_id
        rows = await self._database.rows(
            select(friend_requests)
            .where(mine | (columns.from_id == user_id) if request.with_outgoing else mine)
            .where(columns.updated_at > request.after)
            .order_by(columns.updated_at.desc())
            .limit(_MAX_LISTED_REQUESTS)
        )
        return replies.FriendRequests(
            [
                FriendRequest(
                    row.from_id, row.to_id, row.reason, row.status, row.is_read, row.updated_at
                )
                for row in reversed(rows)
            ]
        )

    async def mark_read(self, origin: Feed, request: requests.MarkFriendRequestsRead) -> None:
        user_id, columns = origin.login.user_id, friend_requests.c
        async with self._database.transaction() as connection:
            now = await _next_version(connection, user_id)
            await connection.execute(
                update(friend_requests)
                .where(
                    columns.to_id == user_id,
                    ~columns.is_read,
                    columns.updated_at <= request.through,
                )
                .values(is_read=True, updated_at=now)
            )
        self._hub.push(user_id, Changed(Topic.FRIEND_REQUESTS, now))

    async def answer(self, origin: Feed, request: requests.AnswerFriendRequest) -> None:
        asker, asked = request.user_id, origin.login.user_id
        if request.status not in (
            RequestStatus.ACCEPTED,
            RequestStatus.REJECTED,
        ) or not is_valid_id(asker):
            raise Refused(Status.INVALID_PARAMETER, "a request is accepted or rejected")
        accepts = request.status == RequestStatus.ACCEPTED
        async with self._database.transaction() as connection:
            now = await _next_version(connection, asker, asked)
            if not (pending_since := await _pending_since(connection, asker, asked)):
                raise Refused(Status.NOT_FOUND, "no such request is pending")
            if pending_since <= now - _REQUEST_LIFE_MS:
                raise Refused(Status.REQUEST_EXPIRED, "the request is over a week old")
            answered = _pending(asker, asked)
            reason = await connection.scalar(select(friend_requests.c.reason).where(answered))
            if accepts:
                await _befriend(connection, asker, asked, now)
                answered |= _pending(asked, asker)
            await connection.execute(
                update(friend_requests)
                .where(answered)
                .values(status=int(request.status), is_read=True, updated_at=now)
            )
        for user_id in (asker, asked):
            self._hub.push(user_id, Changed(Topic.FRIEND_REQUESTS, now))
            if accepts:
                self._hub.push(user_id, Changed(Topic.FRIENDS, now))
        if accepts:
            await self._open_chat(asker, asked, reason or "")

    async def set_alias(self, origin: Feed, request: requests.SetAlias) -> None:
        user_id, now = origin.login.user_id, now_ms()
        row = (user_id, request.user_id, check_name(request.alias, may_be_empty=True), now)
        role = await self._users.role(request.user_id)
        async with self._database.transaction() as connection:
            is_friend = role and await connection.scalar(
                select(friendships).where(_friendship(user_id, request.user_id))
            )
            if not is_friend and role is not Role.BOT:
                raise Refused(Status.NOT_FOUND, "not a friend")
            await Bulk(connection).insert(friendships, [row], replace=True)
        self._hub.push(user_id, Changed(Topic.FRIENDS, now))

    async def _open_chat(self, asker: str, asked: str, greeting: str) -> None:
        if greeting.strip():
            text = Message(asker, Conversation(asked), Content(TEXT, greeting))
            await self._sending.post(text, (asker, asked))
        # A chat shows the detail, and the chat list shows the text.
        tip = Message(asked, Conversation(asker), Content(TIP, _NOW_FRIENDS, detail=_NOW_FRIENDS))
        await self._sending.post(tip, (asker, asked))


def _friendship(user_id: str, friend_id: str) -> ColumnElement[bool]:
    return (friendships.c.user_id == user_id) & (friendships.c.friend_id == friend_id)


def _pending(asker: str, asked: str) -> ColumnElement[bool]:
    columns = friend_requests.c
    return (
        (columns.from_id == asker)
        & (columns.to_id == asked)
        & (columns.status == int(RequestStatus.PENDING))
    )


async def _next_version(connection: AsyncConnection, *user_ids: str) -> int:
    """Locks them. Apps ask for what is newer than they hold, and another node's clock may lead."""
    await lock_users(connection, *user_ids)
    columns = friend_requests.c
    theirs = columns.to_id.in_(user_ids) | columns.from_id.in_(user_ids)
    newest = await connection.scalar(select(func.max(columns.updated_at)).where(theirs))
    return max(now_ms(), (newest or 0) + 1)


async def _pending_since(connection: AsyncConnection, asker: str, asked: str) -> int:
    query = select(friend_requests.c.updated_at).where(_pending(asker, asked))
    return await connection.scalar(query) or 0


async def _befriend(connection: AsyncConnection, one: str, other: str, now: int) -> None:
    for user_id in (one, other):
        count = await connection.scalar(
            select(func.count()).where(friendships.c.user_id == user_id)
        )
        if (count or 0) >= MAX_FRIENDS:
            raise Refused(Status.NO_PERMISSION, f"a user has at most {MAX_FRIENDS} friends")
    await Bulk(connection).merge(friendships, [(one, other, "", now), (other, one, "", now)])
