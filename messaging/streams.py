"""A streamed answer, and one connection's place in it.

A native client empties a stream's bubble at each opening frame, so it can always be sent the text
from the start. FshareIM's clients only append, and keep a half-written bubble through a reconnect
and a reload. Nothing says how much of it arrived, so a device that may hold one is sent no more
text: it gets the closing frame, and the stored answer replaces the bubble.
"""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from msgspec import Struct

from protocol.replies import Push, StreamPiece

Origin: TypeAlias = tuple[int, int]
"""The first turn that a stream answers, and its lease. It names the stream on every node."""
Bubbles: TypeAlias = dict[tuple[str, str], str]


class Screen(Protocol):
    is_mobile: bool
    is_native: bool

    def push(self, push: Push) -> None: ...

    def is_behind(self) -> bool:
        """Whether earlier frames are still waiting to leave."""


def stream_id(turn: int, lease: int = 1) -> str:
    return str(turn) if lease == 1 else f"{turn}.{lease}"


class Stream(Struct, eq=False):
    turn: int
    """Moves on to a later message, if that continues the question before there is any text."""
    lease: int
    bot: str
    audience: set[str]
    group: str = ""
    parts: list[str] = []
    undecided: str = ""
    done: bool = False
    readers: list["Reader"] = []
    bubbles: Bubbles = {}
    """The stream id on each FshareIM device that a replay would show something twice."""
    origin: Origin = (0, 0)
    is_mirror: bool = False
    """Another node is writing it."""
    on_late_bubble: Callable[[Origin], None] | None = None
    """Told of a bubble that no new text has caused."""

    def __post_init__(self) -> None:
        if not self.origin[0]:
            self.origin = (self.turn, self.lease)

    @property
    def has_text(self) -> bool:
        return bool(self.parts or self.undecided)


def is_native(screen: Screen) -> bool:
    """Feida's extensions to streams are on WebSocket only."""
    return screen.is_native and not screen.is_mobile


class Reader:
    def __init__(self, stream: Stream, screen: Screen, key: tuple[str, str], is_late: bool) -> None:
        self.stream = stream
        self.is_late = is_late
        """The stream, or an earlier attempt at it, may have begun before this connection."""
        self.has_started = False
        self.due_by: int | None = None
        """Once the turn is over, a sequence by which the inbox holds its answer, if it has one."""
        self._screen = screen
        self._key = key
        self._is_native = is_native(screen)
        self._id = ""
        self._turn = 0
        self._parts_sent = 0
        self._is_muted = self._is_closed = False

    @property
    def has_bubble(self) -> bool:
        """One that cannot be taken back."""
        return self._is_muted or self._key in self.stream.bubbles

    def start(self, *, has_past: bool, kept_bubble: bool | None) -> None:
        """Without `has_past`, the device came with no messages, and so with no bubble.

        `kept_bubble` is None unless an earlier attempt was closed on this very connection.
        """
        stream, self.has_started = self.stream, True
        before_restart = stream_id(stream.turn, stream.lease - 1) if stream.lease > 1 else ""
        if kept_bubble is not None:
            self._is_muted = self._is_closed = kept_bubble
        elif self._is_native:
            if before_restart:
                self._id = before_restart
                self._push(done=True)
        elif self.is_late and has_past:
            self._id = stream.bubbles.get(self._key, before_restart)
            self._is_muted = bool(self._id)
        if not self._is_muted:
            self._open()
        self.write()
        if stream.on_late_bubble and self._key in stream.bubbles:
            stream.on_late_bubble(stream.origin)

    def write(self) -> bool:
        """Send what is new, as one frame. False if some has to wait for a slow reader."""
        if not self.has_started or self._is_closed:
            return True
        stream = self.stream
        # FshareIM's clients cannot drop a bubble, so theirs carries on under its first id.
        if self._is_native and self._turn != stream.turn:
            self._push(done=True)
            self._open()
        if self._parts_sent < len(stream.parts) and not self._is_muted:
            if not self._parts_sent:
                self._note_bubble()
            elif not stream.done and self._screen.is_behind():
                return False
            self._push("".join(stream.parts[self._parts_sent :]))
            self._parts_sent = len(stream.parts)
        if stream.done:
            self._is_closed = True
            self._push(done=True)
        return True

    def finish(self, text: str) -> None:
        """The stored answer has overtaken the end of its stream, so that is made from it."""
        if not self.has_started or self._is_closed:
            return
        shown = "".join(self.stream.parts[: self._parts_sent])
        if not text.startswith(shown):
            self.withdraw()
            return
        if text != shown and not self._is_muted:
            self._push(text[len(shown) :])
        self._push(done=True)
        self._is_closed = True

    def withdraw(self) -> None:
        """No stored answer will follow. A native client drops a bubble that closes empty."""
        if self.has_started and self._is_native:
            self._push()
            self._is_closed = False
        if self.has_started and not self._is_closed:
            self._push(done=True)
        self._is_closed = True

    def _open(self) -> None:
        self._turn = self.stream.turn
        self._id = stream_id(self._turn, self.stream.lease)
        self._push()
        if self._screen.is_mobile:  # There the opening frame itself makes a bubble.
            self._note_bubble()

    def _note_bubble(self) -> None:
        if not self._is_native:
            self.stream.bubbles[self._key] = self._id

    def _push(self, text: str = "", *, done: bool = False) -> None:
        self._screen.push(StreamPiece(self._id, text, done, self.stream.bot, self.stream.group))
