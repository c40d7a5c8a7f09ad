"""Recall, online and for devices that were away."""

from sqlalchemy import update

from protocol.errors import Status
from storage.tables import recalls
from tests.support.clients import TcpClient, WsClient


def notice(said):
    return said.id, said.type, said.text, said.detail, said.data


async def test_a_recall_reaches_every_other_device_and_rewrites_the_message(
    server, connect, people
):
    alice, bob = await people(2)
    laptop = await connect(WsClient, server, server.login(alice.user_id))
    slow = await connect(TcpClient, server, server.login(bob.user_id))
    slow.pulls_on_notice = False
    sent = await alice.send(bob.user_id, "oops")
    await bob.receives(1)
    for bad_id in (0, sent + 10**9):
        assert await alice.status("MR", bad_id) == Status.NO_PERMISSION
    assert await bob.status("MR", sent) == Status.NO_PERMISSION
    for _ in range(2):
        assert await alice.call("MR", sent) == {"code": 200}

    for device in (bob, laptop, slow):
        assert (await device.settle()).pushed("RMN") == [(sent, alice.user_id)]
    assert alice.pushes == []
    await slow.answer_notice(slow.head + 1)
    fresh = await connect(type(bob), server, server.login(bob.user_id))
    for view in (slow.inbox, fresh.inbox, await bob.call("LRM", alice.user_id)):
        assert list(map(notice, view)) == [(sent, 80, "", alice.user_id, b"%d" % sent)]


async def test_a_device_that_was_away_is_told_after_its_first_pull(server, connect, people, stored):
    (alice,), login = await people(1), server.login()
    sent = await alice.send(login.user_id, "oops")
    bob = await connect(type(alice), server, login)
    await bob.close()
    await alice.call("MR", sent)
    async with stored.transaction() as connection:
        long_ago = update(recalls).filter_by(message_id=sent).values(recalled_at=1000)
        await connection.execute(long_ago)

    # The apps send more requests right behind their pull, which prove nothing about its reply.
    for _ in range(2):
        back = await connect(type(bob), server, bob.login, cursor=None)
        assert (await back.settle()).pushes == []
        back.pull(bob.cursor)
        assert (await back.settle()).pushes == [("RMN", (sent, alice.user_id))]
        await back.close()


async def test_a_resend_of_a_recalled_message_is_followed_by_its_recall(people):
    owner, author = await people(2)
    group = await owner.call("GC", "Team", author.user_id)
    sent = await author.send(group, "its reply was lost", local_id=1)
    await owner.call("MR", sent)
    assert await author.send(group, "its reply was lost", local_id=1) == sent
    await author.call("GQ", group)
    assert await author.send(group, "its reply was lost", local_id=1) == sent
    assert (await author.settle()).pushed("RMN") == [(sent, owner.user_id)] * 3


async def test_an_owner_recalls_for_all_who_hold_it_but_never_a_notice(people):
    owner, author, gone = await people(3)
    group = await owner.call("GC", "Team", author.user_id, gone.user_id)
    seen = await author.send(group, "seen by all")
    await gone.call("GQ", group)
    unseen = await author.send(group, "after one left")
    for message_id in (seen, unseen):
        await owner.call("MR", message_id)
    assert await owner.status("MR", owner.inbox[0].id) == Status.NO_PERMISSION

    by_owner = [(seen, owner.user_id), (unseen, owner.user_id)]
    assert (await author.settle()).pushed("RMN") == by_owner
    assert (await gone.settle()).pushed("RMN") == by_owner[:1]
    history = await author.call("LRM", group)
    assert [(m.type, m.sender, m.detail) for m in history if m.id == seen] == [
        (80, author.user_id, owner.user_id)
    ]
