"""The order in which one connection hears streamed answers.

A client shows one stream at a time: per chat on WebSocket, and in all on TCP. Each such lane is
a queue. Its front stream is written as it grows, and leaves once its stored answer has been
pulled; the next is then written from its beginning. A stream always ends before its answer is
committed, so `done` precedes any pull that holds the answer. Clients only append, so on the
asker's other devices a stream also waits until its question has been pulled.
"""

from collections.abc import Callable

from msgspec import Struct

from protocol.model import Message
from protocol.replies import Push, StreamPiece

_MAX_WAITING = 128


class Stream(Struct, eq=False):
    turn: int
    lease: int
    bot: str
    parts: list[str] = []
    undecided: str = ""
    done: bool = False

    def piece(self, text: str = "", *, done: bool = False) -> StreamPiece:
        return StreamPiece(stream_id(self.turn, self.lease), text, done, self.bot)


def stream_id(turn: int, lease: int = 1) -> str:
    return str(turn) if lease == 1 else f"{turn}.{lease}"


class StreamLanes:
    __slots__ = ("_is_mobile", "_lanes", "_push", "_unseen")

    def __init__(self, push: Callable[[Push], None], *, is_mobile: bool) -> None:
        self._push = push
        self._is_mobile = is_mobile
        self._lanes: dict[str, list[Stream]] = {}
        self._unseen: dict[int, int] = {}
        """The inbox sequence of each question that this connection has yet to pull."""

    def await_question(self, turn: int, sequence: int) -> None:
        if len(self._unseen) < _MAX_WAITING:
            self._unseen[turn] = sequence

    def open(self, stream: Stream) -> None:
        lane = self._lanes.setdefault(self._lane_of(stream.bot), [])
        if len(lane) < _MAX_WAITING:
            lane.append(stream)
            if len(lane) == 1 and stream.turn not in self._unseen:
                self._write_so_far(stream)

    def relay(self, stream: Stream, piece: StreamPiece) -> None:
        lane = self._lanes.get(self._lane_of(stream.bot))
        if lane and lane[0] is stream and stream.turn not in self._unseen:
            self._push(piece)

    def admit(self, answer: Message, earlier: list[Message], *, may_be_stuck: bool) -> bool:
        """Whether a pull that already holds `earlier` may hold this answer too."""
        lane = self._lanes.get(self._lane_of(answer.sender))
        if not lane:
            # A web client that dropped mid-stream keeps its bubble until it hears a closing frame.
            saw_question = all(message.id != answer.turn for message in earlier)
            if may_be_stuck and saw_question and not self._is_mobile:
                self._push(StreamPiece(stream_id(answer.turn), "", True, answer.sender))
            return True
        front = lane[0]
        if front.turn == answer.turn and front.turn in self._unseen:
            return False  # This pull brings the question, and the stream follows it.
        for waiting in lane[1:]:
            if waiting.turn == answer.turn:
                if any(message.turn == front.turn for message in earlier):
                    return False  # Its stream is due right after this pull.
                # Another bot holds the lane, and the inbox must not wait for it.
                lane.remove(waiting)
        return True

    def after_pull(self, pulled: list[Message], covered: int) -> None:
        if was_unseen := self._unseen:
            self._unseen = {turn: at for turn, at in was_unseen.items() if at > covered}
        if not self._lanes:
            return
        answered = {message.turn for message in pulled}
        for name, lane in list(self._lanes.items()):
            showing = None if lane[0].turn in was_unseen else lane[0]
            lane[:] = [stream for stream in lane if stream.turn not in answered]
            if not lane:
                del self._lanes[name]
            elif lane[0] is not showing and lane[0].turn not in self._unseen:
                self._write_so_far(lane[0])

    def _lane_of(self, bot: str) -> str:
        return "" if self._is_mobile else bot

    def _write_so_far(self, stream: Stream) -> None:
        if stream.lease > 1:
            self._push(StreamPiece(stream_id(stream.turn, stream.lease - 1), "", True, stream.bot))
        self._push(stream.piece())
        if stream.parts:
            self._push(stream.piece("".join(stream.parts)))
        if stream.done:
            self._push(stream.piece(done=True))
