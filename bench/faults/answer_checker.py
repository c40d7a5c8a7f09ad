"""The checks on questions and streams. No I/O.

The model writes a different text at each call, so a stored or streamed text shows which call it
came from, and whether two were mixed.
"""

from collections import defaultdict
from typing import NamedTuple

from bench.faults.history import Connection, History, Piece
from bench.faults.stored import Stored
from bench.faults.verdict import Verdict


class _Stream(NamedTuple):
    frames: list[Piece]
    """From its last opening frame."""
    turn: int
    lease: int

    @property
    def text(self) -> str:
        return "".join(frame.text for frame in self.frames)


def check_turns(history: History, stored: Stored, verdict: Verdict) -> None:
    answers = defaultdict(list)
    for answer_id, answer in stored.answers.items():
        answers[answer.turn].append(answer_id)
    asked = {
        message_id: row
        for message_id, row in stored.messages.items()
        if row.number in history.sends.questions
    }
    for turn_id in (answers.keys() | stored.turns.keys()) - asked.keys():
        verdict.fail("an answer or turn without a question", turn_id)
    for turn_id, question in asked.items():
        turn, found = stored.turns.get(turn_id), answers[turn_id]
        if len(found) > 1:
            verdict.fail("answered twice", turn_id)
        elif not (turn and found) or turn.state not in ("answered", "failed"):
            verdict.fail("a question has no outcome", f"{turn_id}: {turn}")
        elif found != [turn.answer_id] or stored.messages[found[0]].chat != question.chat:
            verdict.fail("an answer is misfiled", turn_id)
        else:
            text, drafts = stored.answers[found[0]].text, history.drafts.get(question.number, ())
            if turn.state == "answered" and text not in drafts:
                verdict.fail("an answer is not what the model wrote", f"{turn_id}: {text!r}")
            verdict.checked[f"questions {turn.state}"] += 1
            verdict.checked["turns taken over"] += turn.lease > 1


def check_streams(history: History, stored: Stored, verdict: Verdict) -> None:
    for device in history.devices:
        for ordinal, connection in enumerate(device.connections):
            if not connection.pieces:
                continue
            where = f"on {device.name}, connection {ordinal}"
            pulled_at: dict[int, int] = {}
            for at, message_id in enumerate(connection.ids):
                if answer := stored.answers.get(message_id):
                    pulled_at.setdefault(answer.turn, at)
            for stream in _streams_of(connection, where, verdict):
                end, name = stream.frames[-1], f"{stream.frames[0].stream} {where}"
                question = stored.messages.get(stream.turn)
                if question is None or device.user not in history.chats.get(question.chat, ()):
                    verdict.fail("a stream that does not belong", name)
                    continue
                place = pulled_at.get(stream.turn)
                if place is not None and (not end.is_last or end.after > place):
                    verdict.fail("an answer came before its stream's end", name)
                _check_text(history, stored, stream, name, verdict)


def _streams_of(connection: Connection, where: str, verdict: Verdict) -> list[_Stream]:
    """A closing frame may come alone: it clears a bubble that an earlier connection left."""
    streams: list[_Stream] = []
    lanes: dict[str, _Stream] = {}
    for piece in connection.pieces:
        current = lanes.get(piece.lane)
        is_current = current is not None and current.frames[0].stream == piece.stream
        if current and not is_current:
            verdict.fail("two streams at once", f"{piece.stream} {where}")
        if not (piece.text or piece.is_last):
            turn, _, lease = piece.stream.partition(".")
            if current and is_current:
                current.frames[:] = [piece]  # It empties the bubble.
            else:
                streams.append(opened := _Stream([piece], int(turn), int(lease or 1)))
                lanes[piece.lane] = opened
        elif current and is_current:
            current.frames.append(piece)
            if piece.is_last:
                del lanes[piece.lane]
        elif piece.text:
            verdict.fail("text outside a stream", f"{piece.stream} {where}")
    return streams


def _check_text(
    history: History, stored: Stored, stream: _Stream, name: str, verdict: Verdict
) -> None:
    turn, text = stored.turns.get(stream.turn), stream.text
    if turn is None or (answer := stored.answers.get(turn.answer_id or 0)) is None:
        return  # The turn's own check has failed.
    number = stored.messages[stream.turn].number
    if stream.lease != turn.lease:
        # It may end in a notice of failure, which is not the model's.
        begun = text.partition("Sorry")[0].rstrip()
        if any(draft.startswith(begun) for draft in history.drafts.get(number, ())) or not begun:
            verdict.checked["streams of a lost attempt"] += 1
        else:
            verdict.fail("a stream's text is not the model's", f"{name}: {text!r}")
    elif not answer.text.startswith(text):
        verdict.fail("a stream's text is not the stored text", f"{name}: {text!r}")
    elif not stream.frames[-1].is_last:
        verdict.checked["streams whose connection ended"] += 1
    elif text == answer.text:
        verdict.checked["whole streams"] += 1
    elif any(frame.in_fault for frame in stream.frames) or any(
        number in episode.sends for episode in history.episodes
    ):
        verdict.checked["streams closed early by a fault"] += 1
    else:
        verdict.fail("a stream ended early with no fault", f"{name}: {text!r}")
