"""TCP framing and bodies, against the vectors made by FshareIM's Android classes."""

import subprocess
import sys
from itertools import compress, pairwise, product
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from hypothesis import given
from hypothesis import strategies as st

from protocol import replies, requests, tcp_replies, tcp_requests, wire_pb2
from protocol.errors import MalformedFrame, Status
from protocol.model import MAX_FRAME_BYTES, Content, Conversation, Message
from protocol.requests import Frame
from protocol.tcp_frames import Packet, PacketParser, pack

T, M = 1767225600000, 529509069619200001
PASSWORD = "EZFYk3ZBj7fuV/amW3d/9/pC3PAIJL2imUdBmsgshSU="
CONNECT = bytes.fromhex("f8020600000068000001") + (
    b'{"clientIdentifier":"dev1","password":"%s","userName":"alice"}' % PASSWORD.encode()
)
PING = bytes.fromhex("f8020300000012000002 7b22696e74657276616c223a33303030307d")
SEND = bytes.fromhex(
    "f802090000001e120102 0a0908001203626f6218001205616c6963651a0a08011202686930005000"
)
PULL = bytes.fromhex("f8020900000004130007 08291000")


def decoded(data):
    (packet,) = PacketParser().feed(data)
    return tcp_requests.decode(packet)


def test_request_vectors():
    assert decoded(CONNECT) == Frame(requests.Connect("alice", "dev1", PASSWORD), 1, 0)
    assert decoded(PING) == Frame(requests.Ping(), 2, 0)
    assert decoded(SEND) == Frame(requests.Send(Conversation("bob"), Content(1, "hi")), 258, 18)
    assert decoded(PULL) == Frame(requests.Pull(41), 7, 19)


def test_reply_vectors():
    assert tcp_replies.encode_reply(decoded(CONNECT), replies.Connected(41, T)) == bytes.fromhex(
        "f8020700000009010001 08293880d0eab6b733"
    )
    assert tcp_replies.encode_reply(decoded(SEND), replies.Sent(M, T)) == bytes.fromhex(
        "f8020a00000011120102 00075931b1800000010000019b76daa800"
    )
    message = Message("alice", Conversation("bob"), Content(1, "hi"), id=M, sent_at=T)
    pulled = replies.Pulled([message], 42, "bob")
    assert tcp_replies.encode_reply(decoded(PULL), pulled) == bytes.fromhex(
        "f8020a00000036130007 000a2f0a0908001203626f6218001205616c6963651a0a080112026869300050"
        "00208180808098b6ccac072880d0eab6b733102a182a"
    )


def test_push_vectors():
    assert tcp_replies.encode_push(replies.Notice(42, 42)) == bytes.fromhex(
        "f8020900000004110000 0800102a"
    )
    assert tcp_replies.encode_push(
        replies.StreamPiece("s1", "你好", False, "bot")
    ) == bytes.fromhex(
        "f802090000002b280000 7b2269223a227331222c2264223a22e4bda0e5a5bd222c2266223a66616c7365"
        "2c2274223a22626f74227d"
    )


def test_a_notice_for_a_run_names_its_first_entry():
    assert tcp_replies.encode_push(replies.Notice(42, 50)).endswith(bytes.fromhex("0800102a"))


def test_every_split_point_gives_the_same_packets():
    stream = CONNECT + PING + SEND + PULL
    whole = list(PacketParser().feed(stream))
    assert len(whole) == 4
    for at in range(len(stream)):
        parser = PacketParser()
        assert [*parser.feed(stream[:at]), *parser.feed(stream[at:])] == whole


def test_every_way_to_cut_a_small_frame_gives_the_same_packet():
    for cuts in product([False, True], repeat=len(PULL) - 1):
        edges = [0, *compress(range(1, len(PULL)), cuts), len(PULL)]
        parser = PacketParser()
        fed = [packet for a, b in pairwise(edges) for packet in parser.feed(PULL[a:b])]
        assert fed == [Packet(9, 19, 7, PULL[10:])]


packets = st.builds(
    Packet, st.integers(1, 10), st.integers(0, 127), st.integers(0, 65535), st.binary(max_size=80)
)


@given(st.lists(packets, max_size=6), st.integers(1, 40))
def test_packets_survive_any_read_size(sent, size):
    stream, parser = b"".join(pack(*packet) for packet in sent), PacketParser()
    reads = [stream[at : at + size] for at in range(0, len(stream), size)]
    assert [packet for read in reads for packet in parser.feed(read)] == sent


def test_reserved_bits_are_masked():
    assert list(PacketParser().feed(pack(0x89, 0x93, 0, b""))) == [Packet(9, 19, 0, b"")]


@pytest.mark.parametrize(
    "header",
    [
        b"G",
        b"\xf8\x02\x09" + (MAX_FRAME_BYTES + 1).to_bytes(4) + bytes(3),
        b"\xf8\x02\x09" + b"\xff" * 7,
    ],
)
def test_a_bad_header_is_refused_before_its_body(header):
    with pytest.raises(MalformedFrame):
        list(PacketParser().feed(header))


@pytest.mark.parametrize("body", [b"", b"\xff\xff", SEND[10:].replace(b"hi", b"\xff\xfe")])
def test_a_send_that_is_partial_or_not_utf8_is_unreadable(body):
    assert decoded(pack(9, 18, 1, body)).request == requests.Unusable(Status.UNREADABLE)


@given(st.integers(0, 127), st.integers(0, len(SEND) - 11), st.binary(max_size=4))
def test_a_damaged_body_never_raises(sub, at, damage):
    body = SEND[10:][:at] + damage + SEND[10:][at + 1 :]
    assert isinstance(tcp_requests.decode(Packet(9, sub, 1, body)).request, requests.Request)


def test_the_generated_classes_match_the_schema(tmp_path):
    out = tmp_path / "descriptors"
    command = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"-o{out}", "protocol/wire.proto"]
    subprocess.run(command, cwd=Path(wire_pb2.__file__).parents[1], check=True)
    (schema,) = FileDescriptorSet.FromString(out.read_bytes()).file
    for message in schema.message_type:
        for field in message.field:
            field.ClearField("json_name")
    assert schema == FileDescriptorProto.FromString(wire_pb2.DESCRIPTOR.serialized_pb)
