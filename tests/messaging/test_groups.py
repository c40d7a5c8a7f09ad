"""Groups and their notices, on both transports and both databases."""

import asyncio
import json

from protocol.errors import Status
from tests.support.clients import TcpClient, WsClient


async def notices(client):
    """Each as its type and what it holds beside the group and the operator."""
    found = []
    for said in (await client.settle()).inbox:
        facts = json.loads(said.data)
        assert (facts.pop("g"), facts.pop("o")) == (said.target, said.sender)
        found.append((said.type, said.sender, facts))
    return found


async def roles(client, group, **more):
    return {m["memberId"]: m["type"] for m in await client.call("GPGM", group, **more)}


async def test_a_groups_life_is_told_in_notices(people, transport):
    owner, bob, carol, dave = everyone = await people(4)
    o, b, c, d = (client.user_id for client in everyone)
    group = await owner.call("GC", "茶 Team", b, c, b)
    (info,) = await bob.call("GPGI", group, "group-none", group)
    assert [info[key] for key in ("target", "name", "owner", "type", "memberCount")] == [
        group,
        "茶 Team",
        o,
        0,
        3,
    ]
    assert "/portraits/" in info["portrait"]
    await bob.call("GAM", group, d, c)
    assert await roles(dave, group) == {o: 2, b: 0, c: 0, d: 0}
    await dave.call("GMI", group, 0, "Renamed")
    await owner.call("GKM", group, c, "nobody")
    for repeat in [("GAM", group, d), ("GMI", group, 0, "Renamed"), ("GKM", group, c)]:
        await owner.call(*repeat)
    await bob.call("GMI", group, 1, "https://a.example/g.png")
    await bob.call("GMI", group, 2, "extra")
    await bob.call("GQ", group)
    (later,) = await dave.call("GPGI", group)
    assert [later[key] for key in ("name", "portrait", "extra", "memberCount")] == [
        "Renamed",
        "https://a.example/g.png",
        "extra",
        2,
    ]
    assert later["updateDt"] > info["updateDt"]
    await owner.call("GD", group)

    story = [
        (104, o, {"n": "茶 Team"}),
        (105, b, {"ms": [d]}),
        (110, d, {"n": "Renamed"}),
        (106, o, {"ms": [c]}),
        (107, b, {}),
        (108, o, {}),
    ]
    # A web client deletes the chat itself, and its own notice would bring the chat back.
    own = transport is TcpClient
    assert await notices(owner) == story[: 5 + own]
    assert await notices(bob) == story[: 4 + own]
    assert await notices(carol) == story[:4]
    assert await notices(dave) == story[1:]
    assert await roles(dave, group) == await roles(owner, group) == {}
    assert await owner.status("MS", group, "anyone?") == Status.NOT_IN_GROUP


async def test_native_clients_and_other_devices_hear_of_their_own_going(server, connect):
    native = type("Native", (WsClient,), {"is_native": True})
    owner, bob = await connect(native, server), await connect(native, server)
    laptop = await connect(WsClient, server, server.login(owner.user_id))
    group = await owner.call("GC", "Team", bob.user_id)
    await bob.call("GQ", group)
    await owner.call("GD", group)
    for client, heard in [(owner, [104, 107, 108]), (laptop, [104, 107, 108]), (bob, [104, 107])]:
        assert [kind for kind, *_ in await notices(client)] == heard


async def test_the_type_of_a_group_decides_who_changes_it(people):
    owner, member, other = await people(3)
    no = Status.NO_PERMISSION
    for kind, member_edits, owner_removes in [(0, 0, 0), (1, 0, no), (2, no, 0)]:
        group = await owner.call("GC", "Team", member.user_id, type=kind)
        assert await member.status("GAM", group, other.user_id) == member_edits
        assert await member.status("GMI", group, 0, "Mine") == member_edits
        assert await member.status("GMI", group, 2, "extra") == member_edits
        assert await owner.status("GKM", group, member.user_id) == owner_removes
        (info,) = await owner.call("GPGI", group)
        assert (info["type"], info["name"]) == (kind, "Team" if member_edits else "Mine")
        assert info["memberCount"] == 1 + (not member_edits) + bool(owner_removes)


async def test_an_owner_who_leaves_hands_the_group_to_the_longest_standing_member(people):
    owner, *others = await people(3)
    late, early = sorted(others, key=lambda client: client.user_id)
    group = await owner.call("GC", "Team", early.user_id)
    await owner.call("GAM", group, late.user_id)
    await owner.call("GQ", group)
    assert await roles(late, group) == {early.user_id: 2, late.user_id: 0}
    assert (await late.call("GPGI", group))[0]["owner"] == early.user_id

    await late.call("GAM", group, owner.user_id)
    assert await owner.status("GD", group) == Status.NO_PERMISSION
    await early.call("GKM", group, owner.user_id, late.user_id)
    await early.call("GQ", group)
    assert await roles(early, group) == {}


async def test_bad_changes_are_refused_whole(server, people):
    owner, bob = await people(2)
    group, guest = await owner.call("GC", "Team"), server.guest().user_id
    for status, *request in [
        (Status.INVALID_PARAMETER, "GC", " "),
        (Status.INVALID_PARAMETER, "GC", "Crowd", *map(str, range(2001))),
        (Status.NOT_FOUND, "GC", "Team", bob.user_id, guest),
        (Status.NOT_FOUND, "GAM", group, bob.user_id, "nobody"),
        (Status.NOT_FOUND, "GAM", group, bob.user_id + " "),
        (Status.NOT_IN_GROUP, "GAM", group + " ", bob.user_id),
        (Status.NO_PERMISSION, "GKM", group, owner.user_id),
        (Status.INVALID_PARAMETER, "GMI", group, 0, ""),
        (Status.INVALID_PARAMETER, "GMI", group, 1, "data:text/html,x"),
        (Status.INVALID_PARAMETER, "GMI", group, 3, "x"),
        (Status.INVALID_PARAMETER, "GPGI", *map(str, range(1001))),
    ]:
        assert await owner.status(*request) == status, request
    assert await owner.status("GC", "Team", type=3) == Status.INVALID_PARAMETER
    assert [len(await notices(client)) for client in (owner, bob)] == [1, 0]


async def test_a_long_name_is_cut_even_inside_markup(server, connect):
    owner = await connect(WsClient, server)
    for name in ["名" * 200, "x" * 62 + "<W>", "<b>" + "x" * 54 + "](https://a.example)"]:
        (info,) = await owner.call("GPGI", await owner.call("GC", name))
        assert 62 <= len(info["name"]) <= 64 and name.startswith(info["name"].replace("\u200b", ""))


async def test_history_starts_when_a_member_last_joined(people):
    owner, bob = await people(2)
    group = await owner.call("GC", "Team", bob.user_id)
    # Pipelined, so that changes and messages share commits.
    await asyncio.gather(
        owner.call("MS", group, "first stay"),
        owner.call("GKM", group, bob.user_id),
        owner.call("MS", group, "while away"),
        owner.call("GAM", group, bob.user_id),
        owner.call("MS", group, "second stay"),
    )
    heard = [m.text or m.type for m in (await bob.settle()).inbox]
    assert heard == [104, "first stay", 106, 105, "second stay"]
    assert [m.text or m.type for m in await bob.call("LRM", group)] == ["second stay", 105]

    pages = [await owner.call("LRM", group, 0, 4)]
    pages.append(await owner.call("LRM", group, pages[0][-1].id, 4))
    assert [[m.text or m.type for m in page] for page in pages] == [
        ["second stay", 105, "while away", 106],
        ["first stay", 104],
    ]
    assert await bob.call("LRM", group, pages[0][1].id) == []


async def test_a_resend_is_acknowledged_even_after_its_sender_has_left(people):
    owner, bob = await people(2)
    group = await owner.call("GC", "Team", bob.user_id)
    first = await bob.send(group, "stored", local_id=1)
    _, racing = await asyncio.gather(
        owner.call("GKM", group, bob.user_id), bob.start_send(group, "stored", 1)
    )
    assert racing == first == await bob.send(group, "stored", local_id=1)
    assert await bob.status("MS", group, "new") == Status.NOT_IN_GROUP


async def test_ios_is_told_of_former_members_so_that_it_can_merge(server, connect):
    owner, bob = await connect(TcpClient, server), await connect(TcpClient, server)
    group = await owner.call("GC", "Team", bob.user_id)
    await bob.call("GQ", group)
    assert await roles(owner, group) == {owner.user_id: 2}
    assert await roles(owner, group, head=1) == {owner.user_id: 2, bob.user_id: 4}
    assert await roles(bob, group, head=1) == {bob.user_id: 4}


async def test_tos_narrows_a_message_to_some_members(people):
    caller, called, bystander, stranger = await people(4)
    group = await caller.call("GC", "Team", called.user_id, bystander.user_id)
    call = await caller.call("MS", group, type=1, tos=[called.user_id])
    await caller.call("MS", group, type=403, tos=[called.user_id])
    for kind in (1, 403):
        refusal = await caller.status("MS", group, type=kind, tos=[stranger.user_id])
        assert refusal == Status.NOT_IN_GROUP
    assert await caller.status("MS", called.user_id, tos=[stranger.user_id])

    heard = {m.type: m.tos for m in (await called.settle()).inbox}
    assert heard == {104: (), 1: (called.user_id,), 403: (called.user_id,)}
    await caller.call("MR", call)
    assert [m.type for m in await bystander.call("LRM", group)] == [104]
    assert len((await bystander.settle()).inbox) == 1
    assert bystander.pushes == (await stranger.settle()).inbox == []
    assert (await called.settle()).pushed("RMN") == [(call, caller.user_id)]
