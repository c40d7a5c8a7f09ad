"""The order in which one connection hears streamed answers.

A client shows one stream at a time: per chat and bot on WebSocket, and in all on TCP. Each such
lane is a queue. Its front stream is written as it grows, and leaves once its stored answer has been
pulled; the next is then written from its beginning. Clients only append, so a stream also waits
until its question has been pulled, and on a new connection until that has caught up.

`done` precedes any pull that holds the answer. A stream from another node may be late or cut short,
so such a pull ends it from the stored text, and one that comes after the pull is not shown.
"""

from collections.abc import Callable
from typing import TypeVar

from messaging.streams import Reader, Screen, Stream, is_native, stream_id
from protocol.model import GROUP, Message
from protocol.replies import StreamPiece

_MAX_WAITING = 128
_MAX_REMEMBERED = 32

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class StreamLanes:
    __slots__ = (
        "_answered",
        "_has_caught_up",
        "_key",
        "_lanes",
        "_screen",
        "_taken_back",
        "_unseen",
        "has_past",
    )

    def __init__(self, screen: Screen, key: tuple[str, str]) -> None:
        self.has_past = False
        """The device's first pull named a cursor, so it has kept what it was showing."""
        self._screen = screen
        self._key = key
        self._has_caught_up = False
        self._lanes: dict[tuple[str, ...], list[Reader]] = {}
        self._unseen: dict[int, int] = {}
        """The inbox sequence of each question that this connection has yet to pull."""
        self._answered: dict[tuple[str, str], int] = {}
        """By group and bot, the id up to which this connection has pulled the turns' ends."""
        self._taken_back: dict[int, bool] = {}
        """By first turn, whether a stream that was withdrawn left a bubble behind."""

    @property
    def streams(self) -> list[Stream]:
        """Those being shown, or waiting to be."""
        return [reader.stream for lane in self._lanes.values() for reader in lane]

    def await_question(self, turn: int, sequence: int) -> None:
        if len(self._unseen) < _MAX_WAITING:
            self._unseen[turn] = sequence

    def open(self, stream: Stream, *, is_late: bool) -> None:
        if stream.group and not is_native(self._screen):
            return
        if stream.turn <= self._answered.get((stream.group, stream.bot), 0):
            return
        lane = self._lanes.setdefault(self._lane_of(stream.bot, stream.group), [])
        if len(lane) < _MAX_WAITING:
            lane.append(reader := Reader(stream, self._screen, self._key, is_late))
            stream.readers.append(reader)
            self._start_front(lane)

    def expect_answer(self, stream: Stream, due_by: int) -> None:
        """Frees the lane even if no pull holds the answer, as when a cursor skips it."""
        for reader in self._lanes.get(self._lane_of(stream.bot, stream.group), ()):
            if reader.stream is stream:
                reader.due_by = due_by

    def withdraw(self, stream: Stream, *, starts_next: bool = True) -> None:
        for reader in self._lanes.get(self._lane_of(stream.bot, stream.group), ()):
            if reader.stream is stream:
                reader.withdraw()
                if reader.has_started:
                    _remember(self._taken_back, stream.origin[0], reader.has_bubble)
        self._drop(lambda reader: reader.stream is stream, starts_next=starts_next)

    def close(self) -> None:
        self._drop(lambda _: True)

    def admit(self, answer: Message, earlier: list[Message], *, may_be_stuck: bool) -> bool:
        """Whether a pull that already holds `earlier` may hold this answer too."""
        group, turns = _group_of(answer), _turns_ended_by(answer)
        lane = self._lanes.get(self._lane_of(answer.sender, group), [])
        own = next((reader for reader in lane if _ends(answer, reader.stream)), None)
        if own and _is_notice(answer):
            self.withdraw(own.stream, starts_next=False)
        elif own and own.has_started:
            own.finish(answer.content.text)
        elif own:
            if own is lane[0] and not own.is_late:
                return False  # This pull brings the question, and the stream follows it.
            if not own.is_late and any(_ends(m, lane[0].stream) for m in earlier):
                return False  # Its stream is due right after this pull.
            # It is late, or another bot holds the lane, and the inbox must not wait for it.
            self._drop(lambda reader: reader is own, starts_next=False)
        is_showing = bool(lane) and lane[0].has_started
        if may_be_stuck and not (is_showing or group or self._screen.is_mobile):
            # A web client that dropped mid-stream keeps its bubble until it hears a closing frame.
            is_closed = turns.start in self._taken_back
            if not is_closed and all(message.id != turns.start for message in earlier):
                self._screen.push(StreamPiece(stream_id(turns.start), "", True, answer.sender))
        return True

    def after_pull(self, pulled: list[Message], covered: int, *, is_caught_up: bool) -> None:
        self._has_caught_up |= is_caught_up
        if self._unseen:
            self._unseen = {turn: at for turn, at in self._unseen.items() if at > covered}
        for message in pulled:
            if message.turn:
                chat, last = (_group_of(message), message.sender), _turns_ended_by(message)[-1]
                _remember(self._answered, chat, max(last, self._answered.get(chat, 0)))
        if not self._lanes:
            return

        def is_over(reader: Reader) -> bool:
            is_due = reader.due_by is not None and reader.due_by <= covered
            return is_due or any(_ends(message, reader.stream) for message in pulled)

        over = [reader for lane in self._lanes.values() for reader in lane if is_over(reader)]
        for reader in over:
            reader.finish("")
        self._drop(over.__contains__)

    def _lane_of(self, bot: str, group: str) -> tuple[str, ...]:
        return (group,) if self._screen.is_mobile else (group, bot)

    def _drop(self, is_over: Callable[[Reader], bool], *, starts_next: bool = True) -> None:
        for name, lane in list(self._lanes.items()):
            for reader in list(filter(is_over, lane)):
                lane.remove(reader)
                reader.stream.readers.remove(reader)
            if not lane:
                del self._lanes[name]
            elif starts_next:
                self._start_front(lane)

    def _start_front(self, lane: list[Reader]) -> None:
        front = lane[0]
        is_early = front.stream.turn in self._unseen or (front.is_late and not self._has_caught_up)
        if not (front.has_started or is_early):
            kept_bubble = self._taken_back.get(front.stream.origin[0])
            front.start(has_past=self.has_past, kept_bubble=kept_bubble)


def _group_of(message: Message) -> str:
    return message.conversation.target if message.conversation.type == GROUP else ""


def _is_notice(message: Message) -> bool:
    return bool(message.content.notes and message.content.notes.notice)


def _turns_ended_by(message: Message) -> range:
    """An answer's own and its fragments'. A hand-off's notice ends all from the one it names."""
    notes = message.content.notes
    first = min((message.turn, *(notes.fragments if notes else ())))
    return range(first, (message.id if _is_notice(message) else message.turn) + 1)


def _ends(message: Message, stream: Stream) -> bool:
    return (
        bool(message.turn)
        and (message.sender, _group_of(message)) == (stream.bot, stream.group)
        and stream.turn in _turns_ended_by(message)
    )


def _remember(recent: dict[_Key, _Value], key: _Key, value: _Value) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > _MAX_REMEMBERED:
        del recent[next(iter(recent))]
