"""Holds the clients' history against the final database. No I/O.

SQL must hold what was sent, each inbox must hold its user's chats, and each device must have been
given its inbox. A device's own messages reach it by their acknowledgements, so a pull may leave
them out. A new connection may start from any earlier place in the inbox, and clients drop those
repeats by id. It must then only go forward.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import inf

from bench.faults.answer_checker import check_streams, check_turns
from bench.faults.history import History
from bench.faults.stored import Stored
from bench.faults.verdict import Verdict


def check(history: History, stored: Stored) -> Verdict:
    verdict = Verdict()
    for kind, detail in history.mishaps:
        verdict.fail(kind, detail)
    _check_messages(history, stored, verdict)
    _check_order_of_sending(history, stored, verdict)
    _check_inboxes(history, stored, verdict)
    _check_devices(history, stored, verdict)
    check_turns(history, stored, verdict)
    check_streams(history, stored, verdict)
    _check_that_it_was_a_test(history, verdict)
    return verdict


def _check_messages(history: History, stored: Stored, verdict: Verdict) -> None:
    sends, notices = history.sends, set()
    copies = bytearray(len(sends))
    for message_id, row in stored.messages.items():
        if row.is_notice and row.chat not in notices:
            notices.add(row.chat)
        elif message_id in stored.answers:
            continue
        elif not (0 <= row.number < len(sends) and sends.digest[row.number] == row.digest):
            verdict.fail("stored, but never sent", f"{message_id} in {row.chat}")
            row.number = -1
        elif copies[row.number]:
            verdict.fail("stored twice", f"send {row.number}, again as {message_id}")
        else:
            copies[row.number] = 1
    for number, message_id in enumerate(sends.id):
        if not message_id:
            verdict.fail("never acknowledged", f"send {number}")
        elif (found := stored.messages.get(message_id)) is None or found.number != number:
            verdict.fail("acknowledged, but lost", f"send {number} as {message_id}")
    verdict.checked["messages"] = len(sends)
    verdict.checked["messages sent more than once"] = sum(n > 1 for n in sends.attempts)


def _check_order_of_sending(history: History, stored: Stored, verdict: Verdict) -> None:
    """In a chat, ids follow what clients can tell of time, whatever the nodes' clocks say."""
    sends = history.sends
    soonest_ack: dict[str, float] = defaultdict(lambda: inf)
    next_of_device: dict[tuple[str, int], int] = {}
    for message_id, row in reversed(stored.messages.items()):
        if (number := row.number) < 0 or sends.id[number] != message_id:
            continue
        if soonest_ack[row.chat] <= number:
            verdict.fail("id below that of an earlier message", f"send {number} in {row.chat}")
        soonest_ack[row.chat] = min(soonest_ack[row.chat], sends.acked_before[number])
        # One that had to be sent again may rightly be passed by the next.
        if sends.attempts[number] == 1:
            key = row.chat, sends.device[number]
            if next_of_device.get(key, inf) < number:
                verdict.fail("a device's sends changed order", f"send {number} in {row.chat}")
            next_of_device[key] = number


def _check_inboxes(history: History, stored: Stored, verdict: Verdict) -> None:
    due: dict[str, Counter[str]] = defaultdict(Counter)
    for chat, count in Counter(row.chat for row in stored.messages.values()).items():
        for user in history.chats.get(chat, ()):
            due[user][chat] = count
    for user in due.keys() | stored.inboxes.keys():
        owed = due[user]
        last: dict[str, int] = {}
        for message_id in stored.inboxes.get(user, ()):
            row = stored.messages.get(message_id)
            if row is None or row.chat not in owed:
                verdict.fail("in an inbox where it does not belong", f"{message_id} for {user}")
                continue
            if message_id <= last.get(row.chat, 0):
                verdict.fail("ids do not rise in commit order", f"{message_id} for {user}")
            last[row.chat] = message_id
            owed[row.chat] -= 1
        for chat, count in owed.items():
            if count:
                verdict.fail("an inbox does not match its chat", f"{user} lacks {count} of {chat}")


def _check_devices(history: History, stored: Stored, verdict: Verdict) -> None:
    by_user = defaultdict(list)
    for index, device in enumerate(history.devices):
        by_user[device.user].append(index)
    for user, devices in by_user.items():
        ids = [each for each in stored.inboxes.get(user, ()) if each in stored.messages]
        rows = [stored.messages[each] for each in ids]
        places = {each: place for place, each in enumerate(ids)}
        digests = [row.digest for row in rows]
        senders = [history.sends.device[row.number] if row.number >= 0 else -1 for row in rows]
        for index in devices:
            _check_device(history, index, places, digests, senders, verdict)


def _check_device(
    history: History,
    index: int,
    places: dict[int, int],
    digests: Sequence[int],
    senders: Sequence[int],
    verdict: Verdict,
) -> None:
    device = history.devices[index]
    reached = fresh = repeats = 0
    for ordinal, connection in enumerate(device.connections):
        where = f"on {device.name}, connection {ordinal}"
        if connection.has_gaps:
            verdict.fail("a backlog was cut", where)  # None here is long enough for that.
        previous = -1
        for at, message_id in enumerate(connection.ids):
            if (place := places.get(message_id)) is None:
                verdict.fail("delivered, but not in the user's inbox", f"{message_id} {where}")
                continue
            if connection.digests[at] != digests[place]:
                verdict.fail("delivered with other text", f"{message_id} {where}")
            if place <= previous and at not in connection.crossings:
                verdict.fail("repeated or reordered on one connection", f"{message_id} {where}")
            previous = place
            if place < reached:
                repeats += 1
                continue
            if place > reached and any(each != index for each in senders[reached:place]):
                verdict.fail("a device was not given a message", f"before {message_id} {where}")
            reached, fresh = place + 1, fresh + 1
    if missing := sum(each != index for each in senders[reached:]):
        verdict.fail("a device was not given a message", f"the last {missing} on {device.name}")
    verdict.checked["deliveries"] += fresh
    verdict.checked["repeats after a reconnect"] += repeats
    verdict.checked["connections"] += len(device.connections)


def _check_that_it_was_a_test(history: History, verdict: Verdict) -> None:
    for needed in ("deliveries", "questions answered", "whole streams"):
        if not verdict.checked[needed]:
            verdict.fail("nothing to check", needed)
    for episode in history.episodes:
        if not (episode.hits and episode.unacknowledged):
            verdict.fail("a fault met no load", episode.fault)
