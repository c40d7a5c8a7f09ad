"""The one table from request to handler, for both transports: who may ask, and how often."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from msgspec import msgpack

from agent.learning.votes_chat import ChatVotes
from messaging.access import keep_guests_out
from messaging.allowances import Allowances
from messaging.feed import Feed
from messaging.limits import RateLimit
from messaging.media import Media
from messaging.service import Messaging
from messaging.shared_limits import SharedLimits
from protocol import replies, requests
from protocol.errors import MalformedFrame, Refused
from protocol.requests import Frame

if TYPE_CHECKING:
    from gateway.session import Session

Asked = TypeVar("Asked", bound=requests.Request)
Handler: TypeAlias = Callable[["Session", Frame, Any], Awaitable[None]]
"""It answers its frame through the session, or raises Refused."""

# Uses a second, and in a burst. Each request type has its own allowance, for each user.
_FLOOD = (200, 20_000)  # The newer clients send one of these for every message they pull.
_SENDS = (100, 5000)
_READS = (20, 1000)
_CHANGES = (2, 200)
_APPROACHES = (0.2, 60)  # What could be used to list users, or to pester them.


class Dispatch:
    def __init__(
        self, messaging: Messaging, media: Media, votes: ChatVotes, limits: SharedLimits
    ) -> None:
        self.messaging = messaging
        self.allowances = Allowances(limits)
        messaging.sending.count_hand_off = self.allowances.ask_for_person
        self._media = media
        self._votes = votes
        self._limits = limits
        self.connects = self._limit((5, 100))
        self._sends = self._limit(_SENDS)
        self._rewinds = self._limit(_READS)
        self.handlers: dict[type[requests.Request], Handler] = {
            requests.Connect: _connect_again,
            requests.Ping: _ping,
            requests.Disconnect: self._disconnect,
            requests.Send: self._send,
            requests.Pull: self._pull,
            requests.Unusable: _unusable,
        }
        profiles, friends, groups = messaging.profiles, messaging.friends, messaging.groups
        for_all = partial(self._route, admits_guests=True)
        route = self._route
        for_all(requests.LoadHistory, messaging.history, _READS)
        for_all(requests.Recall, messaging.recalls.recall, _CHANGES)
        for_all(requests.StopAnswer, messaging.stop_answer, _READS)
        for_all(requests.CastVote, self._vote, _CHANGES)
        for_all(requests.GetVotes, votes.read, _CHANGES)
        customers = messaging.desk.customers
        for_all(requests.GetHandOff, customers.standing, _READS)
        for_all(requests.AskForPerson, customers.ask, _APPROACHES, stores=True)
        for_all(requests.CancelHandOff, customers.cancel, _APPROACHES)
        for_all(requests.LeaveMessage, customers.leave_message, _APPROACHES, stores=True)
        for_all(requests.RateHandOff, customers.rate, _APPROACHES, stores=True)
        for_all(requests.GetProfiles, profiles.read, _FLOOD)
        route(requests.SearchUsers, profiles.search, _APPROACHES)
        route(requests.EditProfile, profiles.edit, _CHANGES)
        for_all(requests.GetFriends, friends.read, _READS)
        for_all(requests.GetFriendRequests, friends.read_requests, _READS)
        route(requests.RequestFriend, friends.ask, _APPROACHES)
        route(requests.MarkFriendRequestsRead, friends.mark_read, _CHANGES)
        route(requests.AnswerFriendRequest, friends.answer, _CHANGES)
        route(requests.SetAlias, friends.set_alias, _CHANGES)
        route(requests.CreateGroup, groups.create, _APPROACHES)
        route(requests.GetGroups, groups.describe, _FLOOD)
        route(requests.GetMembers, groups.members, _READS)
        route(requests.AddMembers, groups.add, _CHANGES)
        route(requests.RemoveMembers, groups.remove, _CHANGES)
        route(requests.EditGroup, groups.edit, _CHANGES)
        route(requests.LeaveGroup, groups.leave, _CHANGES)
        route(requests.DissolveGroup, groups.dissolve, _CHANGES)
        for_all(requests.FileReport, messaging.reports.file, _FLOOD)
        for_all(requests.GetReports, messaging.reports.read, _READS)
        for_all(requests.GetSettings, messaging.settings.read, _READS)
        for_all(requests.PutSetting, messaging.settings.put, _READS, stores=True)
        for_all(requests.GetUploadUrl, self._grant_upload, _CHANGES)

    def _limit(self, rate: tuple[float, int]) -> RateLimit:
        """It guards this node's own time, so each node counts for itself."""
        enabled = self._limits.enabled
        return RateLimit("requests", per_second=rate[0], burst=rate[1], enabled=enabled)

    def _route(
        self,
        kind: type[Asked],
        serve: Callable[[Feed, Asked], Awaitable[replies.Reply | None]],
        rate: tuple[float, int],
        *,
        admits_guests: bool = False,
        stores: bool = False,
    ) -> None:
        own = self._limit(rate)
        shared = self._limits.make(
            "requests", per_second=rate[0], burst=rate[1], kind=kind.__name__
        )

        async def handle(session: "Session", frame: Frame, request: Asked) -> None:
            login = session.feed.login
            if rate is _APPROACHES:
                await shared.claim(login.user_id)
            else:
                own.spend(login.user_id)
            if not admits_guests:
                keep_guests_out(login)
            if stores:
                self.allowances.store(login, session.address, len(msgpack.encode(request)))
            session.reply(frame, await serve(session.feed, request) or replies.Done())

        self.handlers[kind] = handle

    async def _disconnect(
        self, session: "Session", frame: Frame, request: requests.Disconnect
    ) -> None:
        if request.log_out:
            await self.messaging.logins.revoke(session.feed.login)
        session.close()

    async def _send(self, session: "Session", frame: Frame, request: requests.Send) -> None:
        login = session.feed.login
        self._sends.spend(login.user_id)
        await self.allowances.keep_pace(login, session.address)
        self.allowances.store(login, session.address, len(msgpack.encode(request)))
        count_question = partial(self.allowances.ask_in_chat, login, session.address)
        # The reply comes later, so that pipelined sends share a commit.
        report = partial(session.send_finished, frame)
        await self.messaging.sending.send(session.feed, request, report, count_question)
        session.send_started()

    async def _pull(self, session: "Session", frame: Frame, request: requests.Pull) -> None:
        feed = session.feed
        is_first = not feed.has_synced
        if await feed.pull(request, partial(session.reply, frame)):
            # No client survives a refused pull, so one who keeps starting over is slowed instead.
            await asyncio.sleep(self._rewinds.borrow(feed.login.user_id))
        if is_first:
            await self.messaging.reports.announce_stored(feed)

    async def _vote(self, origin: Feed, request: requests.CastVote) -> None:
        await self.allowances.vote(origin.login, origin.device.address)
        await self._votes.cast(origin, request)

    async def _grant_upload(
        self, origin: Feed, request: requests.GetUploadUrl
    ) -> replies.UploadUrl:
        return await self._media.grant(
            origin.login, request.media_type, request.key, origin.device.base_url
        )


async def _connect_again(session: "Session", frame: Frame, request: requests.Connect) -> None:
    raise MalformedFrame("a connection logs in once")


async def _ping(session: "Session", frame: Frame, request: requests.Ping) -> None:
    if request.wants_reply:
        session.reply(frame, replies.Pong())


async def _unusable(session: "Session", frame: Frame, request: requests.Unusable) -> None:
    raise Refused(request.status, "the request is unknown or does not parse")
