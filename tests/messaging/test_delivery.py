"""Sending and syncing, through real sockets, on both transports and both databases."""

import asyncio

import pytest

from tests.support.clients import SendRefused, TcpClient, WsClient, eventually


async def test_web_and_mobile_users_chat_on_several_devices(server, connect):
    web = await connect(WsClient, server)
    web_phone = await connect(TcpClient, server, server.login(web.user_id))
    mobile = await connect(TcpClient, server)
    mobile_laptop = await connect(WsClient, server, server.login(mobile.user_id))

    first = await web.send(mobile.user_id, "hello")
    second = await mobile.send(web.user_id, "你好")

    for other_device in (web_phone, mobile_laptop):
        await other_device.receives(2)
        assert [(m.id, m.sender, m.target, m.text) for m in other_device.inbox] == [
            (first, web.user_id, mobile.user_id, "hello"),
            (second, mobile.user_id, web.user_id, "你好"),
        ]
    assert await web.receives(1) == ["你好"]
    assert await mobile.receives(1) == ["hello"]


async def test_the_sending_connection_gets_no_notice(server, connect, transport):
    alice, bob = await connect(transport, server), await connect(transport, server)
    await alice.send(bob.user_id, "hi")
    await bob.receives(1)
    await alice.friends()
    assert [kind for kind, _ in alice.events] == ["ack"]


async def test_only_the_author_sees_the_local_id(server, connect, transport):
    alice, bob = await connect(transport, server), await connect(transport, server)
    await alice.send(bob.user_id, "hi", local_id=77)
    await bob.receives(1)
    assert bob.inbox[0].local_id == 0
    assert (await bob.history(alice.user_id))[0].local_id == 0
    assert (await alice.history(bob.user_id))[0].local_id == 77


async def test_pipelined_sends_keep_their_order(server, connect, transport):
    alice, bob = await connect(transport, server), await connect(transport, server)
    texts = [f"message {number}" for number in range(700)]
    ids = await asyncio.gather(*[alice.start_send(bob.user_id, text) for text in texts])
    assert ids == sorted(set(ids))
    assert await bob.receives(len(texts)) == texts


async def test_many_senders_fill_one_inbox_without_gaps(server, connect):
    reader = await connect(TcpClient, server)
    senders = [await connect(WsClient, server) for _ in range(8)]
    sends = [s.start_send(reader.user_id, str(n)) for n in range(40) for s in senders]
    ids = await asyncio.gather(*sends)
    await reader.receives(len(ids))
    assert [m.id for m in reader.inbox] == sorted(ids)
    assert reader.cursor == 1 + len(ids)


async def test_resends_store_once(server, connect, transport):
    alice, bob = await connect(transport, server), await connect(transport, server)
    together = await asyncio.gather(*[alice.start_send(bob.user_id, "one", 5) for _ in range(3)])
    mixed = [alice.start_send(bob.user_id, "one", 5), alice.start_send(bob.user_id, "two", 6)]
    again, other = await asyncio.gather(*mixed)
    assert {*together, again} == {again} != {other}
    assert await bob.receives(2) == ["one", "two"]
    assert len(await bob.history(alice.user_id)) == 2


async def test_two_users_may_share_a_local_id_and_a_client_may_have_none(
    server, connect, transport
):
    alice, bob = await connect(transport, server), await connect(transport, server)
    await alice.send(bob.user_id, "a", local_id=9)
    await bob.send(alice.user_id, "b", local_id=9)
    await alice.send(bob.user_id, "same", local_id=0)
    await alice.send(bob.user_id, "same", local_id=0)
    assert [m.text for m in await bob.history(alice.user_id)] == ["same", "same", "b", "a"]


async def test_an_offline_user_catches_up_on_a_backlog_of_several_pages(server, connect, transport):
    alice, bob = await connect(WsClient, server), await connect(transport, server)
    await alice.send(bob.user_id, "seen")
    await bob.receives(1)
    await bob.close()
    texts = [f"missed {number}" for number in range(1200)]
    await asyncio.gather(*[alice.start_send(bob.user_id, text) for text in texts])

    back = await connect(transport, server, bob.login, bob.cursor)
    assert await back.receives(len(texts)) == texts
    assert back.head == back.cursor == 1202


async def test_a_fresh_client_gets_its_own_messages_on_every_page(server, connect, transport):
    alice, bob = await connect(transport, server), server.login()
    texts = [str(number) for number in range(600)]
    await asyncio.gather(*[alice.start_send(bob.user_id, text) for text in texts])
    await alice.close()
    wiped = await connect(transport, server, alice.login, cursor=0)
    assert await wiped.receives(len(texts)) == texts


async def test_large_messages_arrive_in_bounded_pages(server, connect):
    alice, bob = await connect(WsClient, server), server.login()
    image = {
        "type": 3,
        "remoteMediaUrl": "http://a.example/a.png",
        "searchableContent": "[图片]",
        "binaryContent": "QUJD" * 300_000,
    }
    for _ in range(5):
        await alice.send(bob.user_id, "", content=image)
    reader = await connect(TcpClient, server, bob)
    assert len(await reader.receives(5)) == 5
    assert [kind for kind, _ in reader.events].count("MN") == 2


async def test_answering_only_the_last_notice_loses_nothing(server, connect, transport):
    alice, bob = await connect(WsClient, server), await connect(transport, server)
    bob.pulls_on_notice = False
    for text in "abc":
        await alice.send(bob.user_id, text)
    await eventually(lambda: len(bob.events) == 3)
    await bob.answer_notice(bob.events[-1][1])
    assert bob.texts == ["a", "b", "c"]


async def test_a_client_that_moved_its_cursor_before_pulling_loses_nothing(
    server, connect, transport
):
    alice, bob = await connect(WsClient, server), await connect(transport, server)
    bob.pulls_on_notice = False
    await alice.send(bob.user_id, "announced, never pulled")
    (_, announced), *_ = await eventually(lambda: bob.events)
    await bob.close()
    back = await connect(transport, server, bob.login, cursor=announced)
    assert back.texts == ["announced, never pulled"]


async def test_a_cursor_from_another_server_hides_nothing(server, connect, transport):
    alice, bob = await connect(WsClient, server), server.login()
    await alice.send(bob.user_id, "first")
    moved = await connect(transport, server, bob, cursor=10**15)
    await alice.send(bob.user_id, "second")
    assert await moved.receives(2) == ["first", "second"]


async def test_a_web_client_is_not_sent_its_own_message_again(server, connect):
    alice, bob = await connect(WsClient, server), await connect(WsClient, server)
    alice.pulls_on_notice = False
    await bob.send(alice.user_id, "theirs")
    await alice.send(bob.user_id, "mine")
    await alice.close()
    back = await connect(WsClient, server, alice.login, alice.cursor)
    assert back.texts == ["theirs"]


async def test_a_mobile_client_gets_its_own_copy_on_reconnecting(server, connect):
    alice, bob = await connect(TcpClient, server), server.login()
    await alice.send(bob.user_id, "timed out, it thinks", local_id=3)
    back = await connect(TcpClient, server, alice.login, alice.cursor)
    assert [(m.text, m.local_id) for m in back.inbox] == [("timed out, it thinks", 3)]


async def test_a_native_tab_that_was_away_gets_what_another_tab_sent(server, connect):
    class NativeClient(WsClient):
        is_native = True

    first = await connect(NativeClient, server)
    cursor = first.cursor
    await first.send("assistant", "", content_type=1000)
    assert [m.type for m in (await connect(NativeClient, server, first.login, cursor)).inbox] == [
        1000
    ]


async def test_a_second_tab_sees_what_the_first_sends(server, connect):
    first, bob = await connect(WsClient, server), server.login()
    second = await connect(WsClient, server, first.login)
    await first.send(bob.user_id, "from the first tab")
    assert await second.receives(1) == ["from the first tab"]


async def test_a_web_client_hears_no_notice_before_its_first_pull(server, connect):
    alice, bob = await connect(WsClient, server), await connect(WsClient, server, cursor=None)
    await alice.send(bob.user_id, "early")
    await bob.friends()
    assert bob.events == []
    await bob.pull("undefined")
    assert bob.texts == ["early"]


async def test_history_pages_backwards_through_both_directions(server, connect, transport):
    alice, bob = await connect(transport, server), await connect(transport, server)
    for number in range(3):
        await alice.send(bob.user_id, f"a{number}")
        await bob.send(alice.user_id, f"b{number}")
    await alice.send(bob.user_id, "call control is not history", content_type=402)
    await alice.send(server.login().user_id, "another chat")

    newest = await alice.history(bob.user_id, count=4)
    older = await alice.history(bob.user_id, before=newest[-1].id, count=4)
    assert [m.text for m in newest + older] == ["b2", "a2", "b1", "a1", "b0", "a0"]
    assert await alice.history(bob.user_id, before=older[-1].id) == []
    assert await alice.history(bob.user_id, before=2**63 - 1, count=4) == newest
    assert await (await connect(transport, server)).history(bob.user_id) == []


async def test_history_understands_the_old_web_clients_clock_number(server, connect):
    alice, bob = await connect(WsClient, server), server.login()
    await alice.send(bob.user_id, "older", local_id=0, messageId=1_600_000_000_000)
    await alice.send(bob.user_id, "top", local_id=0, messageId=1_600_000_000_500)
    assert [m.text for m in await alice.history(bob.user_id, 1_600_000_000_500)] == ["older"]


async def test_any_text_survives_storage(server, connect, transport):
    text = "👩‍👩‍👧 𠮷野家 𪚥 é\u0000'\"\\%s ?\r\n\t\u2028 end  "
    alice = await connect(transport, server)
    bob = server.login(f"𠮷{alice.user_id}", displayName="𠮷田 🍵")
    await alice.send(bob.user_id, text)
    assert (await connect(transport, server, bob)).texts == [text]
    assert await alice.names(bob.user_id) == {bob.user_id: "𠮷田 🍵"}


async def test_ids_that_look_alike_are_different_people(server, connect, transport):
    sender = await connect(transport, server)
    people = [server.login(f"{sender.user_id}-{name}") for name in ("rene", "Rene", "rené")]
    for person in people:
        await sender.send(person.user_id, person.user_id)
    for person in people:
        reader = await connect(transport, server, person)
        assert reader.texts == [person.user_id]
        assert [m.text for m in await reader.history(sender.user_id)] == [person.user_id]
    with pytest.raises(SendRefused):
        await sender.send(f"{people[0].user_id} ", "MySQL ignores trailing spaces")


async def test_a_note_to_self_is_one_entry(server, connect, transport):
    alice = await connect(transport, server)
    other = await connect(transport, server, server.login(alice.user_id))
    await alice.send(alice.user_id, "note")
    assert await other.receives(1) == ["note"]
    assert other.cursor == 2


async def test_typing_is_relayed_and_not_stored(server, connect, transport):
    alice, bob = await connect(WsClient, server), await connect(transport, server)
    await alice.send(bob.user_id, "", content_type=91)
    await bob.receives(1)
    assert (bob.inbox[0].type, bob.cursor) == (91, 1)
    assert (await connect(transport, server, server.login(bob.user_id))).inbox == []


@pytest.mark.parametrize(
    "bad",
    [
        {"target": "nobody"},
        {"text": "x" * 65_537},
        {"content_type": 80},
        {"content_type": 104},
    ],
    ids=["unknown user", "too long", "forged recall", "forged notice"],
)
async def test_a_refused_message_fails_alone(server, connect, transport, bad):
    alice, bob = await connect(transport, server), await connect(transport, server)
    before = alice.start_send(bob.user_id, "before")
    refused = alice.start_send(**{"target": bob.user_id, "text": "bad"} | bad)
    after = alice.start_send(bob.user_id, "after")
    with pytest.raises(SendRefused):
        await refused
    assert await before < await after
    assert await bob.receives(2) == ["before", "after"]


async def test_a_guest_reaches_only_bots(server, connect, transport):
    member = server.login(displayName="Private Name")
    guest = await connect(transport, server, server.guest())
    with pytest.raises(SendRefused):
        await guest.send(member.user_id, "spam")
    names = await guest.names(member.user_id, "guide")
    assert names == {member.user_id: member.user_id, "guide": "Feida Guide 飞答向导"}
    assert "9:00" in await guest.ask("What are your opening hours?")
