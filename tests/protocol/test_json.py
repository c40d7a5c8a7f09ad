"""The WebSocket codec, against the frames that FshareIM's web clients send and can read."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol import json_replies, json_requests, replies, requests, tcp_replies
from protocol.errors import MalformedFrame, Refused, Status
from protocol.model import Content, Conversation, Message
from protocol.requests import Frame

UID = 595644855093297153
NEW_SEND = {
    "conversationType": 0,
    "target": "bob",
    "line": 0,
    "from": "alice",
    "tos": "",
    "messageId": "595644855091200001",
    "localMessageId": "595644855091200001",
    "direction": 0,
    "status": 0,
    "timestamp": 1798761600000,
    "content": {
        "type": 1,
        "searchableContent": "hello",
        "mentionedType": 0,
        "mentionedTargets": [],
    },
}


def published(sub, content):
    frame = {"signal": "PUBLISH", "subSignal": sub, "messageId": 7, "content": content}
    return json_requests.decode(json.dumps(frame))


def content_of(encoded):
    text = json.loads(encoded)["content"]
    return text and json.loads(text)


def test_the_new_clients_send():
    expected = requests.Send(Conversation("bob"), Content(1, "hello"), local_id=595644855091200001)
    assert published("MS", NEW_SEND) == Frame(expected, 7, "MS")


def test_the_old_clients_send_has_a_clock_number_and_nulls():
    content = {"type": 1, "searchableContent": "hi", "binaryContent": None, "mediaType": None}
    sent = {"target": "bob", "to": "", "messageId": 1798761600000, "content": content}
    assert published("MS", sent).request == requests.Send(
        Conversation("bob"), Content(1, "hi"), clock_id=1798761600000
    )


@pytest.mark.parametrize("local_id", ["abc", "-1", -1, "1e3", "１２", str(2**63), 1.5])
def test_a_local_id_must_be_digits(local_id):
    frame = published("MS", NEW_SEND | {"localMessageId": local_id})
    assert frame.request == requests.Unusable(Status.UNREADABLE)


@pytest.mark.parametrize(("cursor", "after"), [("41", 41), (41, 41), ("undefined", 0), (None, 0)])
def test_a_cursor_is_a_number_or_zero(cursor, after):
    pull = {"messageId": cursor, "type": 0, "pullType": "0", "sendMessageCount": "3"}
    assert published("MP", pull).request == requests.Pull(after, answers_notice=False)


def test_both_heartbeats():
    assert json_requests.decode("PING").request == requests.Ping(wants_reply=True)
    assert json_requests.decode("心跳内容").request == requests.Ping(wants_reply=False)


@pytest.mark.parametrize(
    "text", ["", "ping", "[]", "{", "{}", '{"signal":"PUBLISH","content":' + "[" * 100_000], ids=len
)
def test_what_is_not_an_envelope_is_malformed(text):
    with pytest.raises(MalformedFrame):
        json_requests.decode(text)


def test_push_vectors():
    assert json_replies.encode_push(replies.Notice(40, 42)).decode() == (
        r'{"signal":"PUBLISH","subSignal":"MN","messageId":0,'
        r'"content":"{\"messageHead\":\"42\",\"type\":0}"}'
    )
    assert json_replies.encode_push(replies.StreamPiece("s-1", "Hel", False, "bot")).decode() == (
        r'{"signal":"PUBLISH","subSignal":"SAI","messageId":0,'
        r'"content":"{\"i\":\"s-1\",\"d\":\"Hel\",\"f\":false,\"t\":\"bot\"}"}'
    )


def test_connect_ack_vector():
    ack = json_replies.encode_reply(Frame(requests.Ping()), replies.Connected(42, 0))
    assert ack.decode() == (
        r'{"signal":"CONNECT_ACK","subSignal":"CONNECTION_ACCEPTED","messageId":0,'
        r'"content":"{\"messageHead\":\"42\",\"friendHead\":\"0\",\"settingHead\":0}"}'
    )


def test_a_pulled_message_has_every_key_and_string_ids():
    message = Message(
        "alice", Conversation("bob"), Content(1, "hello"), local_id=5, id=UID, sent_at=9
    )
    reply = json_replies.encode_reply(published("MP", {}), replies.Pulled([message], 43, "bob"))
    blanks = dict.fromkeys(["pushContent", "content", "binaryContent", "remoteMediaUrl"], "")
    content = {"type": 1, "searchableContent": "hello", "mediaType": 0, "mentionedType": 0}
    listed = {
        "messageId": str(UID),
        "localMessageId": "0",
        "from": "alice",
        "conversationType": 0,
        "target": "bob",
        "line": 0,
        "timestamp": 9,
        "tos": [],
        "content": content | blanks | {"mentionedTargets": []},
    }
    assert content_of(reply) == {
        "current": "43",
        "head": "43",
        "messageCount": 1,
        "messageResponseList": [listed],
        "gapList": [],
    }


@pytest.mark.parametrize(
    ("sub", "survivable"),
    [("MS", ""), ("FP", []), ("US", []), ("LRM", {"count": 0, "messageResponseList": []})],
)
def test_failures_take_the_shape_that_clients_survive(sub, survivable):
    refusal = json_replies.encode_refusal(published(sub, {}), Refused(Status.SERVER_ERROR, "away"))
    assert content_of(refusal) == survivable


def test_no_users_is_the_empty_string():
    assert content_of(json_replies.encode_reply(published("UPUI", []), replies.Profiles([]))) == ""


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
CONTENT_KEYS = [
    "type",
    "searchableContent",
    "content",
    "binaryContent",
    "mediaType",
    "mentionedTargets",
]


@given(
    st.dictionaries(st.sampled_from(list(NEW_SEND)), values, max_size=1),
    st.dictionaries(st.sampled_from(CONTENT_KEYS), values, max_size=1),
)
def test_whatever_send_is_accepted_can_be_delivered_on_both_transports(outer, inner):
    request = published("MS", NEW_SEND | {"content": NEW_SEND["content"] | inner} | outer).request
    if request != requests.Unusable(Status.UNREADABLE):
        message = Message(
            "alice", request.conversation, request.content, request.tos, "", request.local_id
        )
        push = replies.Transparent(message, "alice")
        assert content_of(json_replies.encode_push(push))["messageCount"] == 1
        assert request.content.text.encode() in tcp_replies.encode_push(push)
