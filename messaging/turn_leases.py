"""Which node answers a chat: the one that holds its oldest pending turn.

A turn is committed as its own node's. That node then reads the chat's pending turns, and lines it
up or gives it to the node that is ahead. So a chat's turns meet in one queue, and a busy bot is
spread as its askers are. Notes only make this quick: each second a sweep reads the truth from SQL.
"""

import asyncio
import logging
from collections.abc import Collection, Iterable
from itertools import islice
from time import monotonic
from typing import NamedTuple, Protocol

from msgspec import Struct

from messaging.live_streams import LiveStreams
from messaging.periodic import on_the_beat, repeat, rest
from messaging.turns import PENDING, Pending, Turn, Turns
from storage.cluster.membership import Cluster
from storage.database import DATABASE_ERRORS, driver_error, in_time
from storage.lookout import Watch

log = logging.getLogger(__name__)

MAX_WAITING_IN_CHAT = 50
_MAX_WAITING = 10_000
_SWEEP_SECONDS = 1
_TIMER_SLACK_SECONDS = 0.002  # uvloop counts whole milliseconds, and the loop would spin till then.
_CHATS_AT_ONCE = 200
# The node's own lease may have been renewed a little before the sweep began.
_SURE_PART_OF_LEASE = 0.75


class Holder(Protocol):
    """Whatever works through this node's turns. No method may wait."""

    held: dict[int, Turn]

    def line_up(self, turn: Turn) -> None: ...

    def halt(self, turn: Turn) -> None:
        """Its asker has stopped it."""

    def lose(self, turn: Turn) -> None:
        """It has its outcome, or another node has it."""

    def depart(self, group_id: str, user_ids: Collection[str]) -> None: ...


class _TurnsGiven(Struct, array_like=True):
    conversation: str
    addresses: dict[int, str]


class _TurnsChanged(Struct):
    """Some of the receiver's were stopped or handed off."""


class _Departed(Struct, array_like=True):
    group_id: str
    user_ids: list[str]


class _Route(NamedTuple):
    old_run: int
    new_run: int
    renews: bool


class _Move(NamedTuple):
    route: _Route
    addresses: dict[int, str]


class TurnLeases:
    def __init__(
        self,
        cluster: Cluster,
        turns: Turns,
        streams: LiveStreams,
        holder: Holder,
        lease_seconds: float,
    ) -> None:
        self.watch = Watch(while_any=[PENDING])
        self._cluster = cluster
        self._run = cluster.node.run
        self._turns = turns
        self._streams = streams
        self._holder = holder
        self._sure_seconds = lease_seconds * _SURE_PART_OF_LEASE
        self._offered: dict[str, dict[int, Turn]] = {}
        """By chat, this node's turns that are not in line yet."""
        self._expected: dict[int, str] = {}
        """Turns that no commit here will report, with the address each was asked from."""
        self._ended: set[int] = set()
        """Since the last read began, which may still show them as pending."""
        self._changed: set[str] = set()
        self._crowded: set[str] = set()
        self._moves: dict[str, _Move] = {}
        self._sweep_at = 0.0
        self._has_gap = False
        self._has_news, self._has_moves = asyncio.Event(), asyncio.Event()
        cluster.watchers.append(self._sweep_soon)
        cluster.bus.gap_watchers.append(self._note_gap)
        turns.doubt_watchers.append(self._note_gap)
        cluster.bus.on(_TurnsGiven, lambda note, _: self._expect(note.conversation, note.addresses))
        cluster.bus.on(_TurnsChanged, lambda *_: self._sweep_soon())
        cluster.bus.on(_Departed, lambda note, _: holder.depart(note.group_id, note.user_ids))

    @property
    def is_leaving(self) -> bool:
        return self._cluster.node.is_leaving

    @property
    def has_heir(self) -> bool:
        return not all(node.is_leaving for node in self._cluster.nodes.values())

    @property
    def has_handed_on(self) -> bool:
        """Whether nothing is left that another node could have been given."""
        return not (self._offered and self.has_heir)

    def has_room_in(self, conversation: str, in_line: int) -> bool:
        return (
            in_line + len(self._offered.get(conversation, ())) < MAX_WAITING_IN_CHAT
            and conversation not in self._crowded
            and len(self._holder.held) + len(self._offered) < _MAX_WAITING
        )

    def offer(self, turn: Turn) -> None:
        """One that this node has just committed."""
        if turn.question.id in self._holder.held:
            return
        if self._cluster.is_shared or self._has_gap or turn.conversation in self._offered:
            self.give_back([turn])
        else:
            self._holder.line_up(turn)

    def give_back(self, turns: Iterable[Turn], *, at_once: bool = True) -> None:
        """Each is lined up again, here or elsewhere, if it is still pending."""
        for turn in turns:
            self._offered.setdefault(turn.conversation, {})[turn.question.id] = turn
            if at_once:
                self._look_at(turn.conversation)

    def note_end(self, turn: Turn) -> None:
        self._ended.add(turn.question.id)

    async def pass_on_stop(self, turn_id: int, user_id: str) -> None:
        run = await self._turns.record_stop(turn_id, user_id)
        if run is not None and turn_id not in self._holder.held:
            self._tell_of_change({run})

    async def pass_on_hand_off(self, turn_ids: Collection[int]) -> None:
        self._tell_of_change(await self._turns.runs_of(turn_ids))

    async def pass_on_departure(self, group_id: str, user_ids: Collection[str]) -> None:
        for run in await self._turns.runs_in_group(group_id):
            self._send(run, _Departed(group_id, list(user_ids)))

    async def resume(self) -> None:
        """Call before any question comes, so that those which the last run left go first."""
        await self._sweep()
        if not self._cluster.is_shared:
            await self._arrange()
            await self._make_moves()
            await self._arrange()

    async def run(self) -> None:
        """Until cancelled. Writes are apart, since a frozen node's locks can hold them up."""
        await asyncio.gather(repeat(self._read_when_due, 0), repeat(self._move_when_due, 0))

    async def _read_when_due(self) -> None:
        await rest(self._has_news, self._sweep_at - monotonic() + _TIMER_SLACK_SECONDS)
        async with in_time():
            if monotonic() >= self._sweep_at:
                if self.watch.take() or self._needs_sweeps():
                    await self._sweep()
                else:
                    self._sweep_at = monotonic() + on_the_beat(_SWEEP_SECONDS)
            await self._arrange()

    def _needs_sweeps(self) -> bool:
        """Even while SQL shows no pending turn. In a cluster, streams flow only after one."""
        knows_of_any = self._holder.held or self._offered or self._expected or self._crowded
        return bool(knows_of_any or self._has_gap or self._cluster.is_shared)

    async def _move_when_due(self) -> None:
        await rest(self._has_moves, on_the_beat(_SWEEP_SECONDS))
        await self._make_moves()

    async def _sweep(self) -> None:
        started, held, had_gap = monotonic(), self._holder.held, self._has_gap
        self._sweep_at = started + _SWEEP_SECONDS
        self._ended.clear()
        were_held, were_expected = list(held.values()), set(self._expected)
        rows = await self._turns.pending_outside(self._cluster.nodes.keys() - {self._run})
        own = {row.id: row for row in rows if row.run == self._run}
        for turn in were_held:
            if held.get(turn.question.id) is not turn:
                continue
            if (row := own.get(turn.question.id)) is None or row.lease != turn.lease:
                self._holder.lose(turn)
            elif row.is_stopped:
                self._holder.halt(turn)
        if self._cluster.is_shared:
            self._streams.sure_until = started + self._sure_seconds
        for turn_id in were_expected - own.keys():
            self._expected.pop(turn_id, None)
        busy = {row.conversation for row in own.values()}
        for row in rows:
            if row.run != self._run:
                if row.conversation in busy or self._cluster.holds(row.conversation):
                    self._changed.add(row.conversation)
            elif row.id not in held and row.id not in self._ended:
                # Its commit may be about to be reported, so as a rule it gets until the next sweep.
                if had_gap or row.id in self._expected:
                    self._changed.add(row.conversation)
                self._expected.setdefault(row.id, "")
        self._changed.update(self._offered, self._crowded)
        self._has_gap &= not self._sweep_at

    async def _arrange(self) -> None:
        while self._changed:
            taken = [self._changed.pop() for _ in range(min(len(self._changed), _CHATS_AT_ONCE))]
            # A chat on the move is looked at again afterwards.
            ready = {c: dict(self._offered.get(c, {})) for c in taken if c not in self._moves}
            self._ended.clear()
            rows = await self._turns.pending_in(ready)
            await self._load_expected(rows, ready)
            by_chat: dict[str, list[Pending]] = {chat: [] for chat in ready}
            for row in rows:
                if not (row.run == self._run and row.id in self._ended):
                    by_chat[row.conversation].append(row)
            for chat, pending in by_chat.items():
                self._arrange_chat(chat, pending, ready[chat])
            if monotonic() >= self._sweep_at:
                self._has_news.set()
                return

    async def _load_expected(self, rows: list[Pending], ready: dict[str, dict[int, Turn]]) -> None:
        expected = [row for row in rows if row.run == self._run and row.id in self._expected]
        lacking = [row for row in expected if row.id not in ready[row.conversation]]
        for turn in await self._turns.load(lacking) if lacking else ():
            turn_id, chat = turn.question.id, turn.conversation
            turn.address = self._expected.pop(turn_id, "")
            if turn_id not in self._holder.held and turn_id not in self._ended:
                ready[chat][turn_id] = self._offered.setdefault(chat, {}).setdefault(turn_id, turn)

    def _arrange_chat(self, chat: str, rows: list[Pending], ready: dict[int, Turn]) -> None:
        """`ready` are those that were offered before `rows` were read."""
        held, nodes = self._holder.held, self._cluster.nodes
        free = [row for row in rows if row.run == self._run and row.id not in held]
        for turn_id in ready.keys() - {row.id for row in free}:
            self._unoffer(chat, turn_id)
        (self._crowded.add if len(rows) >= MAX_WAITING_IN_CHAT else self._crowded.discard)(chat)
        if cut := [row for row in free if _needs_new_lease(ready.get(row.id), row)]:
            self._move(cut, self._run, renew=True)
            return
        for row in rows:
            is_first = row is rows[0]
            if row.run not in nodes:
                if not self.is_leaving and (not is_first or self._cluster.holds(chat)):
                    self._move([r for r in rows if r.run == row.run], self._run, renew=True)
            elif row.run != self._run:
                if is_first and free:
                    self._move(free, row.run, renew=False)
            elif row.id in held:
                continue
            elif is_first and self.is_leaving:
                if not (heir := self._cluster.holders(chat)[0]).is_leaving:
                    self._move(free, heir.run, renew=False)
            elif turn := ready.get(row.id):
                self._unoffer(chat, row.id)
                turn.lease, turn.is_interrupted = row.lease, False
                turn.is_stopped |= row.is_stopped
                self._holder.line_up(turn)
                continue
            return

    def _unoffer(self, chat: str, turn_id: int) -> None:
        self._expected.pop(turn_id, None)
        del self._offered[chat][turn_id]
        if not self._offered[chat]:
            del self._offered[chat]

    def _move(self, rows: list[Pending], run: int, *, renew: bool) -> None:
        chat = rows[0].conversation
        offered = self._offered.get(chat, {})
        addresses = {row.id: offered[row.id].address if row.id in offered else "" for row in rows}
        self._moves[chat] = _Move(_Route(rows[0].run, run, renew), addresses)
        self._has_moves.set()

    async def _make_moves(self) -> None:
        while self._moves:
            route = next(iter(self._moves.values())).route
            along = ((chat, move) for chat, move in self._moves.items() if move.route == route)
            moves = dict(islice(along, _CHATS_AT_ONCE))
            try:
                if route.old_run == self._run or await self._cluster.gone([route.old_run]):
                    async with in_time():
                        await self._move_along(route, moves)
            except DATABASE_ERRORS as error:
                log.warning("Turns will be moved later: %s", driver_error(error))
            finally:
                for chat in moves:
                    del self._moves[chat]

    async def _move_along(self, route: _Route, moves: dict[str, _Move]) -> None:
        turn_ids = [turn_id for move in moves.values() for turn_id in move.addresses]
        await self._turns.move(turn_ids, route.old_run, route.new_run, renew=route.renews)
        for chat, move in moves.items():
            if route.new_run == self._run:
                self._expect(chat, move.addresses)
            else:
                self._send(route.new_run, _TurnsGiven(chat, move.addresses))
                self._look_at(chat)

    def _expect(self, chat: str, addresses: dict[int, str]) -> None:
        self._expected.update(addresses)
        self._look_at(chat)

    def _look_at(self, chat: str) -> None:
        self._changed.add(chat)
        self._has_news.set()

    def _sweep_soon(self) -> None:
        self._sweep_at = 0
        self._has_news.set()

    def _note_gap(self) -> None:
        self._has_gap = True
        self._sweep_soon()

    def _tell_of_change(self, runs: set[int]) -> None:
        if self._run in runs:
            self._sweep_soon()
        for run in runs:
            self._send(run, _TurnsChanged())

    def _send(self, run: int, note: Struct) -> None:
        if run != self._run and (node := self._cluster.nodes.get(run)):
            self._cluster.bus.send(node.number, note)


def _needs_new_lease(turn: Turn | None, row: Pending) -> bool:
    return turn is not None and turn.is_interrupted and turn.lease == row.lease
