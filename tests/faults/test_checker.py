"""The checker passes a small true history, and names each way of spoiling it."""

from array import array

import pytest

from bench.faults.checker import check
from bench.faults.history import BOT, Connection, DeviceLog, Episode, History, Piece, digest
from bench.faults.memory import Series, flatness
from bench.faults.stored import Answer, Row, Stored, Turn

CHAT, HELP = "ann bob", f"ann {BOT}"
SAID = {10: ("ann", CHAT, "#0#"), 20: ("ann", CHAT, "#1#"), 30: ("ann", HELP, "#2#")}
DIGESTS = {key: digest(*said) for key, said in (SAID | {40: (BOT, HELP, "Yes, free")}).items()}


def given(*ids, pieces=()):
    return Connection(array("q", ids), array("I", map(DIGESTS.get, ids)), pieces=list(pieces))


def stream(*texts, name="30", after=0, in_fault=False):
    frames = [("", False), *((text, False) for text in texts), ("", True)]
    return [Piece(name, text, is_last, "", after, in_fault) for text, is_last in frames]


class Story:
    """Ann writes to Bob twice and asks the bot. Bob reconnects, and is sent one message again."""

    def __init__(self):
        self.history = history = History()
        history.chats = {CHAT: ("ann", "bob"), HELP: ("ann",)}
        self.ann = [given(40, pieces=stream("Yes,", " free"))]
        self.bob = [given(10), given(10, 20)]
        history.devices = [DeviceLog("ann", "ann", self.ann), DeviceLog("bob", "bob", self.bob)]
        self.sends = history.sends
        self.messages = {}
        for number, (message_id, (_, chat, _)) in enumerate(SAID.items()):
            self.sends.add(0, DIGESTS[message_id])
            self.sends.attempts[number] = 1
            self.sends.acknowledge(number, message_id)
            self.messages[message_id] = Row(chat, DIGESTS[message_id], number)
        self.messages[40] = Row(HELP, DIGESTS[40])
        self.sends.questions.add(2)
        history.drafts[2] = ["Yes, free"]
        self.answers = {40: Answer(30, "Yes, free")}
        self.inboxes = {"ann": [10, 20, 30, 40], "bob": [10, 20]}
        self.turns = {30: Turn("answered", 1, 40)}

    def check(self):
        return check(self.history, Stored(self.messages, self.answers, self.inboxes, self.turns))

    def store(self, message_id, row):
        self.messages[message_id] = row

    def answer_again(self):
        self.messages[50], self.answers[50] = self.messages[40], self.answers[40]

    def swap_ids(self):
        self.messages[10], self.messages[20] = self.messages[20], self.messages[10]
        self.sends.id[:2] = array("q", (20, 10))

    def show(self, *pieces):
        self.ann.append(given(40, pieces=pieces))


SPOILERS = [
    ("acknowledged, but lost", lambda s: s.messages.pop(20)),
    ("never acknowledged", lambda s: s.sends.add(0, 0)),
    ("stored twice", lambda s: s.store(50, s.messages[10])),
    ("stored, but never sent", lambda s: s.store(20, Row(CHAT, 1, 1))),
    ("id below that of an earlier message", Story.swap_ids),
    ("a device's sends changed order", Story.swap_ids),
    ("ids do not rise in commit order", lambda s: s.inboxes["bob"].reverse()),
    ("an inbox does not match its chat", lambda s: s.inboxes["bob"].pop()),
    ("in an inbox where it does not belong", lambda s: s.inboxes["bob"].append(30)),
    ("a device was not given a message", lambda s: s.bob.pop()),
    ("a device was not given a message", lambda s: s.bob.insert(0, given(20))),
    ("repeated or reordered on one connection", lambda s: s.bob.append(given(20, 20))),
    ("delivered, but not in the user's inbox", lambda s: s.bob.append(given(30))),
    ("delivered with other text", lambda s: s.bob[1].digests.reverse()),
    ("answered twice", Story.answer_again),
    ("a question has no outcome", lambda s: s.turns.update({30: Turn("pending", 1, None)})),
    ("an answer is misfiled", lambda s: s.turns.update({30: Turn("answered", 1, 20)})),
    ("an answer or turn without a question", lambda s: s.sends.questions.clear()),
    ("an answer is not what the model wrote", lambda s: s.history.drafts.clear()),
    ("an answer came before its stream's end", lambda s: s.show(*stream("Yes, free", after=1))),
    ("an answer came before its stream's end", lambda s: s.show(*stream("Yes, free")[:-1])),
    ("a stream's text is not the stored text", lambda s: s.show(*stream("Yes,", "Yes, free"))),
    ("a stream's text is not the model's", lambda s: s.show(*stream("No", name="30.2"))),
    ("a stream ended early with no fault", lambda s: s.show(*stream("Yes,"))),
    ("text outside a stream", lambda s: s.show(*stream("Yes, free")[1:])),
    ("two streams at once", lambda s: s.show(stream(name="30.2")[0], *stream("Yes, free"))),
    ("a stream that does not belong", lambda s: s.bob.append(given(pieces=stream("Yes, free")))),
    ("nothing to check", lambda s: s.ann[0].pieces.clear()),
    ("a fault met no load", lambda s: s.history.episodes.append(Episode("kill", hits=1))),
    ("too slow", lambda s: s.history.mishaps.append(("too slow", "catching up"))),
]


def test_a_true_history_passes_and_its_repeats_are_counted():
    story = Story()
    story.show(*stream("Yes,", in_fault=True))
    verdict = story.check()
    assert verdict.examples == {}
    assert (verdict.checked["deliveries"], verdict.checked["repeats after a reconnect"]) == (3, 2)
    assert verdict.checked["whole streams"] == 1
    assert verdict.checked["streams closed early by a fault"] == 1


@pytest.mark.parametrize(("problem", "spoil"), SPOILERS, ids=[name for name, _ in SPOILERS])
def test_each_kind_of_damage_is_named(problem, spoil):
    spoil(story := Story())
    assert problem in story.check().problems


def test_memory_may_warm_up_and_spike_but_not_creep():
    def judged(size, seconds=1200):
        return flatness(Series((at, size(at)) for at in range(0, seconds, 2)))

    assert judged(lambda at: 200 + min(at, 250) / 5 + 80 * (at % 300 < 30)).is_flat
    assert not judged(lambda at: 200 + at / 40).is_flat
    assert judged(lambda at: 200, seconds=60) is None
