"""Every sub-signal as owner, member, former member, stranger and guest, on both transports."""

from types import SimpleNamespace

import pytest

from protocol import json_requests, tcp_requests
from protocol.errors import Status
from tests.support.clients import SendRefused, TcpClient, WsClient, eventually
from tests.support.tcp_bodies import SUBS

ROLES = ["owner", "member", "former", "stranger", "guest"]
OK, OUT, NO = Status.OK, Status.NOT_IN_GROUP, Status.NO_PERMISSION
NONE, ABSENT, UNFIT = Status.NOT_FOUND, Status.NOT_IMPLEMENTED, Status.ALREADY_REQUESTED
# The failures that every web client survives. For the others it is the empty string.
WEB_FAILURES = {
    "LRM": {"count": 0, "messageResponseList": []},
    "MR": {"code": 403},
    "US": [],
    "FAR": {"code": 400},
    "GPGI": [],
}
HAND_OFF = ("HOG", "HOA", "HOC", "HOM", "HOR")
NOT_CARRIED = {WsClient: {"FRUS"}, TcpClient: {"SAS", "AV", "AVP", *HAND_OFF}}


def matrix(w, me):
    """Each row is the status for each role, then the request. Those that end things come last."""
    group, author = w.group, w.author.user_id
    return [
        ((OK, OK, OUT, OUT, OUT), "MS", group, "hello"),
        ((OK, OK, OUT, OUT, OUT), "MS", group, "", 91),
        ((OK, OK, OUT, OUT, OUT), "MS", group, "for one", 1, [author]),
        ((ABSENT, ABSENT, OUT, OUT, OUT), "MS", group, "", 400, [author]),
        ((OK, OK, OK, OK, NO), "MS", author, "hello"),
        ((OK, OK, OK, OK, NO), "MS", author, "", 91),
        ((NONE, NONE, NONE, NONE, NO), "MS", "nobody", "hello"),
        ((NONE, NONE, NONE, NONE, NO), "MS", w.other_guest.user_id, "hello"),
        ((OK, OK, OK, OK, OK), "MS", "assistant", "", 91),
        ((OK, OK, OUT, OUT, OUT), "LRM", group),
        ((OK, OK, OK, OK, NO), "LRM", author),
        ((NONE, NONE, NONE, NONE, NO), "LRM", w.other_guest.user_id),
        ((OK, OK, OK, OK, OK), "LRM", "assistant"),
        ((NO, NO, NO, NO, NO), "MR", w.private_id),
        ((NO, NO, NO, NO, NO), "MR", w.notice_id),
        ((OK, NO, NO, NO, NO), "MR", w.secret_id),
        ((OK, NO, NO, NO, NO), "MR", w.formers_id),
        # An ended turn is as an unknown one. Stopping another's running turn is in test_turns.py.
        ((OK, OK, OK, OK, OK), "SAS", w.authors_turn),
        ((NO, NO, NO, NO, NO), "AV", w.authors_answer, "down"),
        ((NO, NO, NO, NO, NO), "AV", w.secret_id, "down"),
        ((OK, NO, NO, NO, NO), "AV", w.owners_answer, "up"),
        ((NO, NO, NO, NO, OK), "AV", w.guests_answer, "down"),
        ((OK, OK, OK, OK, OK), "AVP"),
        # This server has no team. With one, these are in tests/messaging/desk.
        ((OK,) * 5, "HOG"),
        *(((UNFIT,) * 5, name) for name in HAND_OFF[1:]),
        *(((NONE, NONE, NONE, NONE, NO), name, author) for name in HAND_OFF),
        ((OK, OK, OK, OK, OK), "UPUI", author, w.other_guest.user_id),
        ((OK, OK, OK, OK, NO), "US", author),
        ((OK, OK, OK, OK, NO), "MMI", 0, "New name"),
        ((OK, OK, OK, OK, OK), "FP"),
        ((OK, OK, OK, OK, OK), "FRP"),
        ((OK, OK, OK, OK, NO), "FRUS", 2**62),
        ((NONE, NONE, NONE, NONE, NO), "FHR", author),
        ((NONE, NONE, NONE, NONE, NO), "FALS", author, "alias"),
        ((OK, OK, OK, OK, NO), "FAR", author),
        ((NONE, NONE, NONE, NONE, NO), "FAR", w.other_guest.user_id),
        ((OK, OK, OK, OK, NO), "GC", "Another", author),
        ((OK, OK, OK, OK, NO), "GPGI", group),
        ((OK, OK, OK, OUT, NO), "GPGM", group),
        ((OK, OK, OUT, OUT, NO), "GAM", group, me, w.peer.user_id),
        ((OK, OK, OUT, OUT, NO), "GMI", group, 0, f"By {me}"),
        ((OK, OK, OUT, OUT, NO), "GMI", group, 1, "https://a.example/g.png"),
        ((OK, OK, OUT, OUT, NO), "GMI", group, 2, "extra"),
        ((OK, OK, OK, OK, NO), "MDR", author, 5),
        ((OK, OK, OUT, OUT, OUT), "MRR", group, 5, author),
        ((OK, OK, OK, OK, OK), "MRP"),
        ((OK, OK, OK, OK, OK), "UG"),
        ((OK, OK, OK, OK, OK), "UP", 3, "key", "1"),
        ((OK, OK, OK, OK, OK), "GMURL", 1, f"1-{me}-1798761600000-a.png"),
        ((ABSENT,) * 5, "GQNUT"),
        ((ABSENT,) * 5, "ASR", w.secret_id),
        ((OK, NO, OUT, OUT, NO), "GKM", group, author),
        # An owner may go too, but this one stays to dissolve the group.
        ((None, OK, OUT, OUT, NO), "GQ", group),
        ((OK, NO, OUT, OUT, NO), "GD", group),
    ]


@pytest.fixture
async def world(server, connect, transport):
    """A group in which `author` wrote a secret after `former` had gone, and a private chat."""
    w = SimpleNamespace(other_guest=server.guest())
    for name in [*ROLES, "author", "peer"]:
        login = server.guest() if name == "guest" else server.login()
        setattr(w, name, await connect(transport, server, login))
    w.group = await w.owner.call("GC", "Old", w.member.user_id, w.former.user_id, w.author.user_id)
    w.formers_id = await w.former.send(w.group, "goodbye")
    await w.owner.call("GKM", w.group, w.former.user_id)
    await w.owner.call("GMI", w.group, 0, "secret name")
    await w.owner.call("GMI", w.group, 2, "secret extra")
    w.secret_id = await w.author.send(w.group, "secret plan")
    w.private_id = await w.author.send(w.peer.user_id, "private words")
    await w.author.call("MMI", 0, "Author's Name")
    await w.author.call("MMI", 5, "private address")
    await w.author.call("UP", 1, "private key", "1")
    await w.author.call("FAR", w.peer.user_id, "private reason")
    w.notice_id = (await w.owner.settle()).inbox[0].id
    w.authors_turn, w.authors_answer = await asked(w.author)
    _, w.owners_answer = await asked(w.owner)
    _, w.guests_answer = await asked(w.guest)
    if transport is WsClient:
        await w.author.call("AV", w.authors_answer, "up")
    return w


async def asked(client):
    """The ids of a question and of its answer."""
    turn = await client.send("assistant", "opening hours")
    answers = await eventually(lambda: [m for m in client.inbox if m.sender == "assistant"])
    return turn, answers[0].id


def rows_for(w, role):
    client, column = getattr(w, role), ROLES.index(role)
    return [
        (statuses[column], request)
        for statuses, *request in matrix(w, client.user_id)
        if statuses[column] is not None and request[0] not in NOT_CARRIED[type(client)]
    ]


async def state(w):
    """All that can be seen of the world, and all that anyone has been told."""
    everyone = [getattr(w, name) for name in [*ROLES, "author", "peer"]]
    views = [("GPGI", w.group), ("GPGM", w.group), ("LRM", w.group), ("LRM", w.peer.user_id)]
    views += [("FP",), ("FRP",), ("UG",), ("UPUI", *[client.user_id for client in everyone])]
    seen = [await w.author.call(*view) for view in views]
    seen.append(await w.guest.call("UPUI", w.guest.user_id))
    for client in everyone:
        if isinstance(client, WsClient):
            seen.append(await client.call("AVP"))
        await client.settle()
        seen.append((list(client.inbox), list(client.pushes)))
    return seen


async def test_refusals_change_nothing_and_tell_nothing(world):
    before = await state(world)
    for role in ROLES:
        client = getattr(world, role)
        for status, request in rows_for(world, role):
            if status is not OK:
                with pytest.raises(SendRefused) as refusal:
                    await client.call(*request)
                rest = WEB_FAILURES.get(request[0], "") if isinstance(client, WsClient) else b""
                assert refusal.value.args == (status, rest), (role, request)
    assert await state(world) == before

    # Reports are stored a moment later, so any refused one would come no later than this.
    await world.peer.call("MDR", world.author.user_id, 5)
    await eventually(lambda: world.author.pushed("MRN"))
    assert [report["uid"] for report in await world.author.call("MRP")] == [world.peer.user_id]


async def test_what_is_allowed_shows_each_role_only_its_share(server, connect, world):
    replies = {}
    for role in reversed(ROLES):
        client = getattr(world, role)
        replies[role] = got = {}
        for status, request in rows_for(world, role):
            if status is OK:
                got.setdefault(request[0], []).append(await client.call(*request))
        fresh = await connect(WsClient, server, client.login)
        everything = repr([got, client.inbox, fresh.inbox])
        assert "private" not in everything, role
        assert ("secret" in everything) == (role in ("owner", "member")), role
        assert ("Author's Name" in everything) == (role != "guest"), role
        assert "Guest " not in everything, role

    assert [group["name"] for group in replies["former"]["GPGI"][0]] == ["Old"]
    assert replies["former"]["GPGM"] == replies["stranger"]["GPGI"] == [[]]
    assert len(replies["member"]["GPGM"][0]) == 3
    assert (await world.stranger.settle()).pushed("RMN") == []
    if isinstance(world.owner, WsClient):
        votes = {role: [{}] for role in ROLES}
        votes["owner"] = [{str(world.owners_answer): "up"}]
        votes["guest"] = [{str(world.guests_answer): "down"}]
        assert {role: replies[role]["AVP"] for role in ROLES} == votes


def test_the_matrix_has_every_request_that_a_codec_reads():
    anyone = SimpleNamespace(user_id="")
    ids = dict.fromkeys(["group", "private_id", "notice_id", "secret_id", "formers_id"])
    ids |= dict.fromkeys(["authors_turn", "authors_answer", "owners_answer", "guests_answer"])
    w = SimpleNamespace(author=anyone, peer=anyone, other_guest=anyone, **ids)
    # MP names nobody's inbox but the caller's, and every connection above begins with one.
    covered = {row[1] for row in matrix(w, "")} | {"MP"}
    assert covered >= set(json_requests._READERS)
    assert {SUBS[name] for name in covered - NOT_CARRIED[TcpClient]} >= set(tcp_requests._READERS)
