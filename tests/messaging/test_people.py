"""Profiles, search, friends and settings, on both transports and both databases."""

import asyncio
import secrets

from sqlalchemy import update

from messaging.clock import now_ms
from protocol.errors import Status
from storage.tables import friend_requests, users
from tests.support.clients import TcpClient, WsClient

OK = {"code": 200}


async def profile(viewer, user_id):
    (found,) = await viewer.call("UPUI", user_id, user_id)
    return found


async def found_ids(seeker, keyword, **more):
    return [user["uid"] for user in await seeker.call("US", keyword, **more)]


async def test_a_profile_is_edited_field_by_field_and_bad_values_change_nothing(people):
    alice, bob = await people(2)
    before = await profile(bob, alice.user_id)
    assert before["displayName"] and "/portraits/" in before["portrait"]
    values = ["爱丽丝 🍵", "https://a.example/me.png", "2", None, None, "Home", "Shop", "@a", "{}"]
    for field, value in enumerate(values):
        if value:
            assert await alice.call("MMI", field, value) == OK
    for bad in [(0, " "), (0, "x" * 65), (1, "javascript:x"), (2, "x"), (8, "x" * 2001), (9, "")]:
        assert await alice.status("MMI", *bad) == Status.INVALID_PARAMETER
    assert await alice.status("MMI", 3, "13800000001") == Status.NO_PERMISSION
    assert await alice.status("MMI", 4, "a@a.example") == Status.NO_PERMISSION

    mine = await profile(alice, alice.user_id)
    keys = "displayName portrait gender mobile email address company social extra type"
    assert [mine[key] for key in keys.split()] == [*values[:2], 2, "", "", *values[5:], 0]
    assert mine["updateDt"] > before["updateDt"]
    assert await profile(bob, alice.user_id) == mine | {"address": ""}
    assert (await profile(bob, "assistant"))["type"] == 1


async def test_an_unknown_id_gets_a_harmless_placeholder(server, connect):
    web, app = await connect(WsClient, server), await connect(TcpClient, server)
    placeholder = await profile(web, "<img src=x>")
    assert (placeholder["uid"], placeholder["displayName"]) == ("<img src=x>", "<\u200bimg src=x>")
    assert [(user["uid"], user["code"]) for user in await app.call("UPUI", "nobody", "guide")] == [
        ("nobody", 1),
        ("guide", 0),
    ]
    assert await web.call("UPUI") == ""


async def test_search_is_exact_and_only_friends_see_contacts(people, stored):
    alice, bob, mimic = await people(3)
    mobile, email = f"139{secrets.randbelow(10**8):08}", f"{alice.user_id}@a.example"
    async with stored.transaction() as connection:
        await connection.execute(
            update(users).where(users.c.id == alice.user_id).values(mobile=mobile, email=email)
        )
    name = f"<a  {alice.user_id}>"
    await alice.call("MMI", 0, name)
    await mimic.call("MMI", 0, mobile)

    for keyword in (alice.user_id, mobile, f" +86 {mobile}", email.upper(), name):
        (found,) = await bob.call("US", keyword)
        assert (found["uid"], found["mobile"], found["email"]) == (alice.user_id, "", "")
    for keyword in ("", "%", alice.user_id[:-1], alice.user_id[:-1] + "_", mobile[:-1], "x" * 999):
        assert await found_ids(bob, keyword) == []
    assert await found_ids(bob, mobile, page=1) == []

    await bob.call("FAR", alice.user_id)
    assert (await profile(bob, alice.user_id))["mobile"] == ""
    await alice.call("FHR", bob.user_id)
    for viewer, shown in [(alice, (mobile, email)), (bob, (mobile, email)), (mimic, ("", ""))]:
        seen = await profile(viewer, alice.user_id)
        assert (seen["mobile"], seen["email"]) == shown


async def test_a_request_becomes_a_friendship_with_a_private_alias(people):
    alice, bob = await people(2)
    bots = await alice.friends()
    assert await alice.call("FAR", bob.user_id, "我是 Alice") == OK
    assert await alice.status("FAR", bob.user_id) == Status.ALREADY_REQUESTED
    (version,) = (await bob.settle()).pushed("FRN")
    (request,) = await bob.call("FRP")
    assert [request[key] for key in ("from", "reason", "status", "timestamp")] == [
        alice.user_id,
        "我是 Alice",
        0,
        version,
    ]
    assert await alice.status("FHR", bob.user_id) == Status.NOT_FOUND
    assert await alice.status("FALS", bob.user_id, "early") == Status.NOT_FOUND

    assert await bob.call("FHR", alice.user_id) == OK
    assert await bob.status("FHR", alice.user_id) == Status.NOT_FOUND
    for one, other in [(alice, bob), (bob, alice)]:
        assert len((await one.settle()).pushed("FN")) == 1
        assert await one.friends() == [*bots, other.user_id]
        assert [(m.type, m.sender) for m in one.inbox] == [(1, alice.user_id), (90, bob.user_id)]
        assert one.inbox[0].text == "我是 Alice" and "friends" in one.inbox[1].detail
        assert one.inbox[1].text == one.inbox[1].detail
        assert await one.status("FAR", other.user_id) == Status.ALREADY_REQUESTED
    assert (await bob.call("FRP"))[0]["status"] == 1

    for alias in ("老鲍", ""):
        await alice.call("FALS", bob.user_id, alias)
        assert (await alice.call("FP"))[-1]["alias"] == alias
        assert (await bob.call("FP"))[-1]["alias"] == ""
    assert (len(alice.pushed("FN")), len(bob.pushed("FN"))) == (3, 1)


async def test_rejected_expired_and_crossed_requests(people, stored):
    alice, bob = await people(2)
    for nobody in (alice.user_id, "assistant", "nobody", bob.user_id + " "):
        assert await alice.status("FAR", nobody) == Status.NOT_FOUND
    await alice.call("FAR", bob.user_id)
    assert await bob.status("FHR", alice.user_id, 7) == Status.INVALID_PARAMETER
    await bob.call("FHR", alice.user_id, 2)
    assert [request["status"] for request in await bob.call("FRP")] == [2]
    assert await bob.status("FHR", alice.user_id) == Status.NOT_FOUND

    await alice.call("FAR", bob.user_id)
    async with stored.transaction() as connection:
        await connection.execute(
            update(friend_requests)
            .where(friend_requests.c.to_id == bob.user_id)
            .values(updated_at=now_ms() - 8 * 86_400_000)
        )
    assert await bob.status("FHR", alice.user_id) == Status.REQUEST_EXPIRED
    assert alice.user_id not in await bob.friends() and bob.inbox == []

    await alice.call("FAR", bob.user_id)
    await bob.call("FAR", alice.user_id)
    answers = [alice.call("FHR", bob.user_id), bob.call("FHR", alice.user_id, 1)]
    results = await asyncio.gather(*answers, return_exceptions=True)
    assert results.count(OK) == 1
    assert [m.type for m in (await bob.settle()).inbox] == [90]
    assert {request["status"] for request in await alice.call("FRP")} == {1}


async def test_apps_sync_requests_by_version_and_the_web_always_gets_all(server, connect):
    asker, app = await connect(TcpClient, server), await connect(TcpClient, server)
    web = await connect(WsClient, server, server.login(app.user_id))
    await asker.call("FAR", app.user_id)
    (request,) = await asker.call("FRP")
    version = request["timestamp"]
    assert (request["toUid"], request["toReadStatus"]) == (app.user_id, False)
    assert await app.call("FRP", version) == []
    assert len(await web.call("FRP", str(version))) == len(await web.call("FRP", None)) == 1

    await app.call("FRUS", version)
    assert len(app.pushed("FRN")) == 2
    assert [request["toReadStatus"] for request in await app.call("FRP", version)] == [True]


async def test_settings_reach_all_of_a_users_devices_and_nobody_else(server, connect, people):
    alice, bob = await people(2)
    laptop = await connect(WsClient, server, server.login(alice.user_id))
    rows = [(3, "0-0-bob", "1"), (2, "", "1"), (3, "0-0-Bob", "1"), (3, "0-0-bob", "0")]
    await asyncio.gather(*[alice.call("UP", *row) for row in rows])
    # The last would replace another key on MySQL, which ignores trailing spaces.
    for bad in [(1, "k" * 161, "1"), (1, "k", "v" * 1025), (3, "0-0-bob ", "1")]:
        assert await alice.status("UP", *bad) == Status.INVALID_PARAMETER

    versions = (await laptop.settle()).pushed("UN")
    assert versions == alice.pushed("UN") == sorted(set(versions)) and len(versions) == 4
    listed = await alice.call("UG")
    assert [(row["scope"], row["key"], row["value"]) for row in listed] == rows[1:]
    assert await laptop.call("UG", versions[2]) == [listed[-1] | {"updateDt": versions[3]}]
    assert await bob.call("UG") == bob.pushes == []
    assert (await connect(type(alice), server, alice.login)).settings_head == versions[3]
