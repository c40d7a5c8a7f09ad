"""Streams between nodes. The writer's node tells of each, and others keep a mirror of it.

A stream's opening, a beat twice a second and its end go to the nodes of its audience. Text goes
only to those that ask for it, so an answer that is read where it is written publishes nothing.
Each piece says where it belongs, and a mirror that has missed one asks again from where it is.
"""

import asyncio
from time import monotonic

from msgspec import Struct

from messaging.hub import Hub
from messaging.periodic import repeat
from messaging.streams import Bubbles, Origin, Stream
from messaging.turns import Turns
from storage.cluster.bus import Bus

_GATHER_SECONDS = 0.05
_BEAT_SECONDS = 0.5
_SILENT_SECONDS = 1.5
_MAX_REMEMBERED = 10_000


class _Heading(Struct, array_like=True):
    bot: str
    group: str
    audience: set[str]
    is_late: bool


class _StreamText(Struct, array_like=True):
    origin: Origin
    turn: int
    lease: int
    offset: int
    text: str
    is_done: bool
    listeners: int
    bubbles: Bubbles
    heading: _Heading | None = None


class _StreamWanted(Struct, array_like=True):
    origin: Origin
    offset: int
    bubbles: Bubbles


class _StreamOver(Struct, array_like=True):
    origin: Origin
    is_stored: bool


class _Written(Struct, eq=False):
    stream: Stream
    audience: set[str]
    followers: set[int] = set()
    parts_sent: int = 0
    offset: int = 0


class _Mirror(Struct):
    stream: Stream
    writer: int
    offset: int = 0
    heard_at: float = 0


class StreamRelay:
    def __init__(self, bus: Bus, hub: Hub, turns: Turns) -> None:
        self._bus = bus
        self._hub = hub
        self._streams = hub.streams
        self._turns = turns
        self._written: dict[Origin, _Written] = {}
        self._unsent: set[_Written] = set()
        self._mirrors: dict[Origin, _Mirror] = {}
        self._lowest_leases: dict[int, int] = {}
        """By first turn. A stream under a lower one is over, or comes from a node that lost it."""
        if bus.is_open:
            hub.streams.relay = self
        bus.on(_StreamText, self._hear_text)
        bus.on(_StreamWanted, self._hear_want)
        bus.on(_StreamOver, lambda note, _: self._hear_end(note.origin, is_stored=note.is_stored))

    async def run(self) -> None:
        """Until cancelled."""
        if self._bus.is_open:
            jobs = (self._beat, self.end_silent_mirrors)
            await asyncio.gather(*(repeat(job, _BEAT_SECONDS) for job in jobs))

    def note_opening(self, stream: Stream) -> None:
        self._raise_lease(*stream.origin)
        stream.on_late_bubble = self._share_bubbles
        if not stream.is_mirror:
            self._written[stream.origin] = written = _Written(stream, stream.audience)
            heading = _Heading(stream.bot, stream.group, stream.audience, is_late=False)
            self._bus.send_to_users(stream.audience, _text_note(written, 0, "", heading))

    def note_change(self, stream: Stream) -> None:
        if not (written := self._written.get(stream.origin)) or not written.followers:
            return
        if stream.done or not written.offset:
            self._send_news(written)
            return
        if not self._unsent:
            asyncio.get_running_loop().call_later(_GATHER_SECONDS, self._send_all_news)
        self._unsent.add(written)

    def note_end(self, stream: Stream, *, is_stored: bool) -> None:
        self._raise_lease(stream.origin[0], stream.origin[1] + 1)
        self._mirrors.pop(stream.origin, None)
        if written := self._written.pop(stream.origin, None):
            self._unsent.discard(written)
            self._bus.send_to_users(written.audience, over := _StreamOver(stream.origin, is_stored))
            for number in written.followers:  # Their users may have left.
                self._bus.send(number, over)

    async def end_silent_mirrors(self) -> None:
        """One whose turn is still pending waits for its writer, or for the node that takes over."""
        since = monotonic() - _SILENT_SECONDS
        silent = [each.stream for each in self._mirrors.values() if each.heard_at < since]
        if not silent:
            return
        endings = await self._turns.endings([stream.origin[0] for stream in silent])
        for stream in silent:
            if (is_stored := endings.get(stream.origin[0])) is None:
                continue
            await self._hub.recheck_heads(stream.audience)  # Its answer may be unannounced too.
            self._hear_end(stream.origin, is_stored=is_stored)

    async def _beat(self) -> None:
        """Finds devices that have connected since, and shows a mirror what it has missed."""
        for written in self._written.values() if self._streams.is_sure else ():
            self._send_news(written, is_beat=True)

    def _send_all_news(self) -> None:
        unsent, self._unsent = self._unsent, set()
        for written in unsent:
            self._send_news(written)

    def _send_news(self, written: _Written, *, is_beat: bool = False) -> None:
        stream = written.stream
        text = "".join(stream.parts[written.parts_sent :])
        if text or not is_beat:
            for number in written.followers:
                self._bus.send(number, _text_note(written, written.offset, text))
        written.parts_sent, written.offset = len(stream.parts), written.offset + len(text)
        if is_beat:
            self._bus.send_to_users(stream.audience, _text_note(written, written.offset, ""))

    def _hear_want(self, note: _StreamWanted, sender: int) -> None:
        if not (written := self._written.get(note.origin)) or not self._streams.is_sure:
            return
        stream = written.stream
        stream.bubbles |= note.bubbles
        written.followers.discard(sender)
        self._send_news(written)
        written.followers.add(sender)
        heading = _Heading(stream.bot, stream.group, stream.audience, is_late=True)
        text = "".join(stream.parts)[note.offset :]
        self._bus.send(sender, _text_note(written, note.offset, text, heading))

    def _hear_text(self, note: _StreamText, sender: int) -> None:
        if note.origin[1] < self._lowest_leases.get(note.origin[0], 0):
            return
        if (mirror := self._mirrors.get(note.origin) or self._open_mirror(note, sender)) is None:
            self._bus.send(sender, _StreamWanted(note.origin, 0, {}))
            return
        stream, mirror.writer, mirror.heard_at = mirror.stream, sender, monotonic()
        stream.bubbles |= note.bubbles
        if note.heading:
            self._streams.withdraw(stream, stream.audience - note.heading.audience)
        is_whole = note.offset <= mirror.offset and note.listeners == len(stream.audience)
        if is_whole and not stream.done:
            self._streams.move(stream, note.turn, note.lease)
            if text := note.text[mirror.offset - note.offset :]:
                mirror.offset += len(text)
                self._streams.extend(stream, text)
            if note.is_done:
                self._streams.close(stream)
        is_opening = note.heading is not None and not note.heading.is_late
        if is_opening or not is_whole or stream.bubbles.keys() - note.bubbles.keys():
            self._ask_writer(mirror)

    def _ask_writer(self, mirror: _Mirror) -> None:
        stream = mirror.stream
        self._bus.send(mirror.writer, _StreamWanted(stream.origin, mirror.offset, stream.bubbles))

    def _share_bubbles(self, origin: Origin) -> None:
        """The device may have moved to another node before the next beat."""
        if mirror := self._mirrors.get(origin):
            self._ask_writer(mirror)
        elif written := self._written.get(origin):
            self._send_news(written)

    def _open_mirror(self, note: _StreamText, writer: int) -> _Mirror | None:
        if (heading := note.heading) is None or note.offset:
            return None
        stream = Stream(note.turn, note.lease, heading.bot, heading.audience, heading.group)
        stream.origin, stream.is_mirror, stream.bubbles = note.origin, True, dict(note.bubbles)
        self._mirrors[note.origin] = mirror = _Mirror(stream, writer)
        self._streams.open(stream, is_late=heading.is_late)
        return mirror

    def _hear_end(self, origin: Origin, *, is_stored: bool) -> None:
        self._raise_lease(origin[0], origin[1] + 1)
        if (mirror := self._mirrors.get(origin)) is None:
            return
        if is_stored:
            self._streams.settle(mirror.stream)
        else:
            self._streams.withdraw(mirror.stream, mirror.stream.audience)

    def _raise_lease(self, turn_id: int, lease: int) -> None:
        lowest = self._lowest_leases
        lowest[turn_id] = max(lease, lowest.pop(turn_id, 0))
        if len(lowest) > _MAX_REMEMBERED:
            del lowest[next(iter(lowest))]


def _text_note(
    written: _Written, offset: int, text: str, heading: _Heading | None = None
) -> _StreamText:
    stream = written.stream
    place = (stream.origin, stream.turn, stream.lease, offset)
    return _StreamText(*place, text, stream.done, len(stream.audience), stream.bubbles, heading)
