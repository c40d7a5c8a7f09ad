"""The messaging layer, assembled."""

import asyncio

from sqlalchemy import func, select

from messaging.access import Gate
from messaging.archive import Archive
from messaging.backlog import Backlog
from messaging.catch_up import CatchUp
from messaging.clock import MessageIds
from messaging.desk.customers import erase_recalled
from messaging.desk.service import Desk
from messaging.feed import Feed
from messaging.friends import Friends
from messaging.groups import Groups
from messaging.hub import Hub
from messaging.hub_notes import SaveNow
from messaging.logins import RECENT_REVOCATIONS, Logins
from messaging.marks import Marks
from messaging.outbox import Outbox
from messaging.periodic import repeat
from messaging.profiles import Profiles
from messaging.recalls import Recalls
from messaging.reports import Reports
from messaging.rosters import Roster, Rosters
from messaging.rounds import Rounds
from messaging.sending import Sending
from messaging.stream_relay import StreamRelay
from messaging.turns import Turns
from messaging.user_settings import UserSettings
from messaging.users import Users
from protocol.replies import History
from protocol.requests import LoadHistory, StopAnswer
from storage.cluster.membership import Cluster
from storage.database import Database
from storage.lookout import Watch
from storage.tables import messages, users

_SAVE_MARKS_SECONDS = 5
_GATHER_MARKS_SECONDS = 0.05
_GATHER_REPORTS_SECONDS = 0.2
_CHECK_REVOCATIONS_SECONDS = 1


class Messaging:
    def __init__(
        self, database: Database, cluster: Cluster, last_message_id: int, *, admits_guests: bool
    ) -> None:
        self.cluster = cluster
        self._database = database
        self._marks = Marks(database)
        self.users = Users(database, cluster.bus)
        self.archive = Archive(database)
        self.hub = hub = Hub(cluster, self.archive, Backlog(database, self.archive), self._marks)
        self.logins = Logins(database, self.users, hub.log_out, admits_guests=admits_guests)
        self.rosters = rosters = Rosters(database, cluster.bus)
        self.gate = gate = Gate(self.users, rosters)
        self.turns = Turns(database, self.archive)
        self._relay = StreamRelay(cluster.bus, hub, self.turns)
        self.rounds = Rounds(database, self.archive)
        self.outbox = Outbox()
        self.sending = Sending(
            database, cluster, gate, rosters, hub, MessageIds(last_message_id, cluster), self.outbox
        )
        self.desk = Desk(database, cluster, self.users, gate, hub, self.sending)
        self.profiles = Profiles(database, self.users)
        self.friends = Friends(database, self.users, hub, self.sending)
        self.groups = Groups(database, self.users, rosters, self.sending)
        self.recalls = Recalls(database, gate, self.archive, hub, self.sending)
        self.recalls.erasers.append(erase_recalled)
        self.recalls.on_recall_to_bot = self.desk.board.note
        self.reports = Reports(database, gate, hub)
        self.settings = UserSettings(database, hub)
        self.watch = Watch(while_any=[RECENT_REVOCATIONS])
        self._catch_up = CatchUp(database, cluster, hub, self.logins, self._marks)
        cluster.bus.answer(SaveNow, self._save_now)

    @classmethod
    async def open(
        cls, database: Database, cluster: Cluster, *, admits_guests: bool = True
    ) -> "Messaging":
        last_id = await database.value(select(func.max(messages.c.id)))
        messaging = cls(database, cluster, last_id or 0, admits_guests=admits_guests)
        await messaging.desk.presence.forget_last_start()
        return messaging

    async def history(self, origin: Feed, request: LoadHistory) -> History:
        user_id = origin.login.user_id
        party = await self.gate.enter(origin.login, request.conversation)
        first_id = party.seats[user_id].first_id if isinstance(party, Roster) else 0
        return History(await self.archive.history(user_id, request, first_id), user_id)

    async def stop_answer(self, origin: Feed, request: StopAnswer) -> None:
        await self.sending.turn_taker.request_stop(request.turn, origin.login.user_id)

    async def display_name(self, user_id: str) -> str:
        name = select(users.c.display_name).where(users.c.id == user_id)
        return await self._database.value(name) or user_id

    async def end_revoked_logins(self) -> None:
        """The `feida user` commands run in another process, and leave word in the database."""
        for user_id, issued_until in (await self.logins.recent_revocations()).items():
            self.users.forget_role_here(user_id)
            self.hub.revoke_here(user_id, issued_until)
            self.desk.board.revoke(user_id, issued_until)

    def forget_copies(self) -> None:
        """Of rows, on this node. Call once some have been deleted."""
        self.hub.forget_fresh_here(self.hub.users_here())
        self.users.forget_all_roles()
        self.rosters.forget_all()
        self.sending.forget_all_chats()

    async def keep_house(self) -> None:
        """Runs until cancelled."""
        await asyncio.gather(
            repeat(self._marks.save, _SAVE_MARKS_SECONDS),
            repeat(self._marks.save_hurried, _GATHER_MARKS_SECONDS),
            repeat(self.reports.save_when_any, _GATHER_REPORTS_SECONDS),
            repeat(self.end_revoked_logins, _CHECK_REVOCATIONS_SECONDS, self.watch),
            self._catch_up.run(),
            self._relay.run(),
            self.desk.run(),
        )

    async def close(self) -> None:
        await self.sending.drain()
        await self.flush()

    async def flush_everywhere(self) -> None:
        """Raises Unreachable."""
        await self.flush()
        await self.cluster.ask_all(SaveNow(), bool)

    async def _save_now(self, _: SaveNow) -> bool:
        await self.flush()
        return True

    async def flush(self) -> None:
        """Saves now what is otherwise saved a little late."""
        await self.reports.save()
        await self._marks.save()
