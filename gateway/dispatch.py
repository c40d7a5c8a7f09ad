"""The one table from request to handler, for both transports.

A handler answers its frame through the session, or raises Refused.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from messaging.access import access_conversation, access_profiles
from protocol import replies, requests
from protocol.errors import MalformedFrame, Refused
from protocol.requests import Frame

if TYPE_CHECKING:
    from gateway.session import Session


async def _connect_again(session: "Session", frame: Frame, request: requests.Connect) -> None:
    raise MalformedFrame("a connection logs in once")


async def _ping(session: "Session", frame: Frame, request: requests.Ping) -> None:
    if request.wants_reply:
        session.reply(frame, replies.Pong())


async def _disconnect(session: "Session", frame: Frame, request: requests.Disconnect) -> None:
    if request.log_out:
        await session.messaging.logins.revoke(session.feed.login)
        session.messaging.hub.log_out(session.feed.login)
    session.close()


async def _send(session: "Session", frame: Frame, request: requests.Send) -> None:
    # The reply comes later, so that pipelined sends share a commit.
    report = partial(session.send_finished, frame)
    await session.messaging.sending.send(session.feed, request, report)
    session.send_started()


async def _pull(session: "Session", frame: Frame, request: requests.Pull) -> None:
    await session.feed.pull(request, partial(session.reply, frame))


async def _load_history(session: "Session", frame: Frame, request: requests.LoadHistory) -> None:
    messaging, login = session.messaging, session.feed.login
    await access_conversation(messaging.users, login, request.conversation)
    page = await messaging.archive.history(login.user_id, request)
    session.reply(frame, replies.History(page, login.user_id))


async def _get_friends(session: "Session", frame: Frame, request: requests.GetFriends) -> None:
    session.reply(frame, replies.Friends(await session.messaging.users.bots()))


async def _get_friend_requests(
    session: "Session", frame: Frame, request: requests.GetFriendRequests
) -> None:
    session.reply(frame, replies.NoFriendRequests())


async def _get_profiles(session: "Session", frame: Frame, request: requests.GetProfiles) -> None:
    profiles = await access_profiles(session.messaging.users, session.feed.login, request.user_ids)
    session.reply(frame, replies.Profiles(profiles))


async def _unusable(session: "Session", frame: Frame, request: requests.Unusable) -> None:
    raise Refused(request.status, "the request is unknown or does not parse")


HANDLERS: dict[type[requests.Request], Callable[["Session", Frame, Any], Awaitable[None]]] = {
    requests.Connect: _connect_again,
    requests.Ping: _ping,
    requests.Disconnect: _disconnect,
    requests.Send: _send,
    requests.Pull: _pull,
    requests.LoadHistory: _load_history,
    requests.GetFriends: _get_friends,
    requests.GetFriendRequests: _get_friend_requests,
    requests.GetProfiles: _get_profiles,
    requests.Unusable: _unusable,
}
