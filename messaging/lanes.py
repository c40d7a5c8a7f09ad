"""The order in which one connection hears streamed answers.

A client shows one stream at a time: per chat and bot on WebSocket, and in all on TCP. Each such
lane is a queue. Its front stream is written as it grows, and leaves once its stored answer has been
pulled; the next is then written from its beginning. A stream always ends before its answer is
committed, so `done` precedes any pull that holds the answer. Clients only append, so a stream also
waits until its question has been pulled, and on a new connection until that has caught up.
"""

from collections.abc import Callable

from messaging.streams import Reader, Screen, Stream, is_native, stream_id
from protocol.model import GROUP, Message
from protocol.replies import StreamPiece

_MAX_WAITING = 128


class StreamLanes:
    __slots__ = ("_has_caught_up", "_key", "_lanes", "_screen", "_unseen", "has_past")

    def __init__(self, screen: Screen, key: tuple[str, str]) -> None:
        self.has_past = False
        """The device's first pull named a cursor, so it has kept what it was showing."""
        self._screen = screen
        self._key = key
        self._has_caught_up = False
        self._lanes: dict[tuple[str, ...], list[Reader]] = {}
        self._unseen: dict[int, int] = {}
        """The inbox sequence of each question that this connection has yet to pull."""

    def await_question(self, turn: int, sequence: int) -> None:
        if len(self._unseen) < _MAX_WAITING:
            self._unseen[turn] = sequence

    def open(self, stream: Stream, *, is_late: bool) -> None:
        if stream.group and not is_native(self._screen):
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

    def withdraw(self, stream: Stream) -> None:
        for reader in self._lanes.get(self._lane_of(stream.bot, stream.group), ()):
            if reader.stream is stream:
                reader.withdraw()
        self._drop(lambda reader: reader.stream is stream)

    def close(self) -> None:
        self._drop(lambda _: True)

    def admit(self, answer: Message, earlier: list[Message], *, may_be_stuck: bool) -> bool:
        """Whether a pull that already holds `earlier` may hold this answer too."""
        group = answer.conversation.target if answer.conversation.type == GROUP else ""
        lane = self._lanes.get(self._lane_of(answer.sender, group), [])
        own = next((reader for reader in lane if reader.stream.turn == answer.turn), None)
        if own and not own.has_started:
            if own is lane[0] and not own.is_late:
                return False  # This pull brings the question, and the stream follows it.
            if not own.is_late and any(m.turn == lane[0].stream.turn for m in earlier):
                return False  # Its stream is due right after this pull.
            # It is late, or another bot holds the lane, and the inbox must not wait for it.
            self._drop(lambda reader: reader is own, starts_next=False)
        is_showing = bool(lane) and lane[0].has_started
        if may_be_stuck and not (is_showing or group or self._screen.is_mobile):
            # A web client that dropped mid-stream keeps its bubble until it hears a closing frame.
            notes = answer.content.notes
            first = min((answer.turn, *(notes.fragments if notes else ())))
            if all(message.id != first for message in earlier):
                self._screen.push(StreamPiece(stream_id(first), "", True, answer.sender))
        return True

    def after_pull(self, pulled: list[Message], covered: int, *, is_caught_up: bool) -> None:
        self._has_caught_up |= is_caught_up
        if self._unseen:
            self._unseen = {turn: at for turn, at in self._unseen.items() if at > covered}
        if self._lanes:
            answered = {message.turn for message in pulled}
            self._drop(
                lambda reader: (
                    reader.stream.turn in answered
                    or (reader.due_by is not None and reader.due_by <= covered)
                )
            )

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
            front.start(has_past=self.has_past)
