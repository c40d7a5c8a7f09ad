"""The desk, assembled."""

import asyncio

from msgspec import Struct

from messaging.access import Gate
from messaging.desk.board import Board
from messaging.desk.customers import Customers
from messaging.desk.ledger import Ledger
from messaging.desk.presence import Presence
from messaging.desk.reading import Reading
from messaging.desk.rows import chat_key
from messaging.desk.staff import Staff
from messaging.desk.standings import Standings
from messaging.desk.upkeep import Upkeep
from messaging.hub import Hub
from messaging.periodic import repeat
from messaging.sending import Sending
from messaging.users import Users
from storage.cluster.membership import Cluster
from storage.database import Database

_CUT_OFF_SECONDS = 3


class _ChatDeleted(Struct):
    key: str


class Desk:
    def __init__(
        self,
        database: Database,
        cluster: Cluster,
        users: Users,
        gate: Gate,
        hub: Hub,
        sending: Sending,
    ) -> None:
        self._bus = bus = cluster.bus
        self._sending = sending
        self._standings = Standings(database, bus, hub, users)
        self.presence = Presence(database, cluster)
        self.reading = Reading(database)
        self.board = Board(bus, self.reading, self.presence)
        self.customers = Customers(gate, sending, self._standings)
        self.staff = Staff(database, sending)
        self.upkeep = Upkeep(database, sending)
        sending.on_support = self._follow
        sending.on_typing_to_bot = self.board.note_typing
        bus.on(_ChatDeleted, lambda note, sender: sending.forget_chats([note.key]))
        bus.gap_watchers.append(self._resynchronise)

    async def run(self) -> None:
        """Runs until cancelled."""
        jobs = [self.board.publish, self._standings.push_changes, self.upkeep.sweep]
        if self._bus.is_open:
            jobs += [self.presence.watch_nodes, self._look_while_cut_off]
        await asyncio.gather(*(repeat(job, 0) for job in jobs))

    def forget(self, bot_id: str, customer_id: str) -> None:
        """Call once a conversation has been deleted."""
        self._sending.forget_chats([key := chat_key(bot_id, customer_id)])
        self._bus.broadcast(_ChatDeleted(key))
        self.board.note([(bot_id, customer_id)])
        self._standings.note([(bot_id, customer_id)])

    def _resynchronise(self) -> None:
        """Notes may have been lost, and a node that died leaves its timed moves to the others."""
        self.board.reset()
        self._standings.doubt()
        self.presence.doubt()
        self.upkeep.wake()

    async def _look_while_cut_off(self) -> None:
        await asyncio.sleep(_CUT_OFF_SECONDS)
        if self._bus.is_down:
            self._resynchronise()

    def _follow(self, ledger: Ledger) -> None:
        """Called as its batch commits, before any stream can write again."""
        chats, bots = ledger.touched, self._sending.turn_taker
        self.board.note((chat.bot_id, chat.customer_id) for chat in chats.values())
        if not ledger.moved:
            return
        bots.hand_off(ledger.handed_off)
        for chat, address in ledger.requests:
            bots.note_hand_off(chat.bot_id, chat.customer_id, address)
        self._standings.note((chats[key].bot_id, chats[key].customer_id) for key in ledger.moved)
        self.upkeep.wake()
