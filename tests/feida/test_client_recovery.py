"""The Python client through drops, crashes, long backlogs and slow reading."""

import asyncio
import signal
import sqlite3
from contextlib import closing, suppress

import pytest

from feida import Client
from feida.client import Delta, Recall, Unreachable
from tests.client_web.relay import PREFIX, Relay
from tests.support.model_server import Pause
from tests.support.python_client import client_for, take, take_texts
from tests.support.questions import IN_THE_MANUAL

NO_LIMITS = {"FEIDA_RATE_LIMITS": "off"}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
async def relay(claude_server):
    relay = await Relay(claude_server.port).start()
    yield relay
    relay.stop()


def through(relay, **options):
    return client_for(None, url=f"http://127.0.0.1:{relay.port}{PREFIX}", **options)


def numbered(count, start=0):
    return [str(number) for number in range(start, start + count)]


async def send_all(client, chat, texts):
    return await asyncio.gather(*(client.send(chat, text) for text in texts))


async def assert_nothing_more(reader, writer):
    await writer.send(reader.user_id, "the end")
    assert await take_texts(reader, 1) == ["the end"]


async def restart(server, how=signal.SIGKILL):
    server.stop(how)
    await asyncio.to_thread(server.start)


async def test_sends_whose_replies_were_lost_are_stored_once_in_order(claude_server, relay):
    async with through(relay) as ann, client_for(claude_server) as bob:
        relay.loses_replies = True
        sending = asyncio.create_task(send_all(ann, bob.user_id, numbered(3)))
        creating = asyncio.create_task(ann.create_group("Once", bob.user_id))
        stored = [message.id for message in await take(bob.messages(), 4) if message.text]
        relay.cut()
        with pytest.raises(Unreachable, match="dropped"):
            await creating
        offline = asyncio.create_task(send_all(ann, bob.user_id, numbered(3, start=3)))
        relay.mend()
        assert await sending == stored
        await offline
        assert await take_texts(bob, 3) == numbered(3, start=3)
        await assert_nothing_more(bob, ann)


async def test_the_heartbeat_finds_a_dead_line(claude_server, relay):
    async with through(relay, heartbeat=0.3) as ann, client_for(claude_server) as bob:
        first = await bob.send(ann.user_id, "first")
        assert await take_texts(ann, 1) == ["first"]
        relay.loses_replies, sockets = True, len(relay._writers)
        await bob.send(ann.user_id, "second")
        await bob.recall(first)
        while len(relay._writers) == sockets:
            await asyncio.sleep(0.02)
        relay.cut()
        relay.mend()
        events = await take(ann.events(), 2)
        assert Recall(first, bob.user_id) in events
        assert [event.text for event in events if not isinstance(event, Recall)] == ["second"]
        relay.cut()
        relay.mend()
        await ann.friends()
        await bob.send(ann.user_id, "third")
        assert [event.text for event in await take(ann.events(), 1)] == ["third"]


async def test_a_stop_and_a_kill_in_mid_traffic_lose_and_repeat_nothing(new_server, new_database):
    server = new_server(new_database() | NO_LIMITS).start()
    async with client_for(server) as ann, client_for(server) as bob:
        received = []
        # A clean stop saves how far each device got, so after the kill the server repeats itself.
        for start, how in [(0, signal.SIGTERM), (600, signal.SIGKILL)]:
            sending = asyncio.create_task(send_all(ann, bob.user_id, numbered(600, start)))
            received += await take_texts(bob, 50)
            await restart(server, how)
            received += await take_texts(bob, 550)
            await sending
        assert received == numbered(1200)
        await assert_nothing_more(bob, ann)


async def test_a_database_fault_delays_a_send_and_a_gap_but_loses_neither(new_server):
    server = new_server(NO_LIMITS).start()

    def rename_table(old, new):
        with closing(sqlite3.connect(server.data / "feida.db", timeout=30)) as database:
            database.execute(f"ALTER TABLE {old} RENAME TO {new}")

    bob_id = server.login().user_id
    async with client_for(server) as ann:
        await send_all(ann, bob_id, numbered(1100))
        async with client_for(server, bob_id, since="0") as bob:
            rename_table("messages", "away")
            reading = asyncio.create_task(take_texts(bob, 1101))
            sending = asyncio.create_task(ann.send(bob_id, "1100"))
            while server.log.count("no such table") < 4:
                await asyncio.sleep(0.02)
            rename_table("away", "messages")
            await sending
            assert await reading == numbered(1101)


async def test_a_position_carries_on_where_the_reader_stopped(claude_server):
    async with client_for(claude_server) as ann, client_for(claude_server) as bob:
        await send_all(ann, bob.user_id, numbered(5))
        assert await take_texts(bob, 2) == ["0", "1"]
        url = claude_server.url
        async with Client.with_token(url, bob.token, since=bob.position) as resumed:
            assert await take_texts(resumed, 3) == ["2", "3", "4"]
        async with client_for(claude_server, bob.user_id, since="0") as from_the_start:
            assert await take_texts(from_the_start, 5) == numbered(5)
        async with Client.with_token(url, bob.token) as from_now:
            await assert_nothing_more(from_now, ann)


async def test_a_backlog_too_long_to_pull_is_read_from_history(new_server, model):
    model.script["reject"] = model.script["generate"] = [pause := Pause(), "Hello."]
    server = new_server(NO_LIMITS | model.settings).start()
    relay = await Relay(server.port).start()
    async with client_for(server) as ann, client_for(server) as cat:
        bob_id = server.login().user_id
        team = await ann.create_group("Team", bob_id, cat.user_id)
        await ann.send(bob_id, "old")
        url = f"http://127.0.0.1:{relay.port}{PREFIX}"
        async with client_for(server, bob_id, url) as bob, client_for(server, bob_id) as phone:
            answer = await bob.ask("guide", IN_THE_MANUAL)
            relay.cut()
            pause.set()
            while len(await phone.history("guide")) < 2:
                await asyncio.sleep(0.02)
            sticker = {"target": "guide", "content": {"type": 7}}
            await asyncio.gather(*(phone.request("MS", sticker) for _ in range(210)))
            sent = await asyncio.gather(
                send_all(ann, bob_id, numbered(9000)),
                send_all(cat, bob_id, numbered(3)),
                send_all(cat, team, numbered(1000)),
            )
            relay.mend()
            expected = sorted([(await answer).id, *sent[0], *sent[1], *sent[2]])
            received = await take(bob.messages(), 4000)
            relay.cut()
            relay.mend()
            while len(received) < len(expected):
                # A reader that gives up whenever it has to wait must lose nothing either.
                with suppress(TimeoutError):
                    async with asyncio.timeout(0):
                        received.append(await anext(bob.messages()))
                if len(received) < len(expected):
                    received += await take(bob.messages(), 1)
            assert [message.id for message in received] == expected
            await assert_nothing_more(bob, ann)
    relay.stop()


async def test_a_chat_left_out_of_a_pull_altogether_is_read_once(new_server):
    server = new_server(NO_LIMITS).start()
    bob_id = server.login().user_id
    large = {"target": bob_id, "content": {"type": 7, "binaryContent": "AAAA" * 500_000}}
    async with client_for(server) as ann, client_for(server) as cat:
        await send_all(cat, bob_id, numbered(1001))
        for sender in (cat, ann):  # Only the newer of these fits a pull.
            await sender.request("MS", large)
        async with client_for(server, bob_id, since="0") as bob:
            await ann.send(bob_id, "from ann")
            await cat.send(bob_id, "from cat")
            texts = await take_texts(bob, 1005)
            assert texts[:1003] == [*numbered(1001), "", ""]
            assert sorted(texts[1003:]) == ["from ann", "from cat"]
            await assert_nothing_more(bob, ann)


async def test_a_reader_that_falls_behind_holds_little_and_can_still_ask(new_server):
    server = new_server(NO_LIMITS).start()
    async with client_for(server) as ann, client_for(server) as bob:
        await send_all(ann, bob.user_id, numbered(3500))
        answer = await (await bob.ask("guide", IN_THE_MANUAL))
        assert bob._inbox._places_taken <= 2000
        assert await take_texts(bob, 3501) == [*numbered(3500), answer.text]
        await assert_nothing_more(bob, ann)


async def test_a_stream_cut_by_a_drop_ends_whole(relay, model):
    model.script["generate"] = ["Nine ", pause := Pause(), "to five."]
    async with through(relay) as ann:
        answer = await ann.ask("assistant", "refunds")
        deltas = aiter(answer)
        assert await anext(deltas) == Delta("Nine ")
        relay.cut()
        pause.set()
        relay.mend()
        assert [delta async for delta in deltas] == [Delta(answer.text.removeprefix("Nine "))]
        assert answer.text.startswith("Nine to five.")


async def test_an_answer_that_comes_before_its_acknowledgement(claude_server, relay, model):
    async with through(relay) as ann, client_for(claude_server, ann.user_id) as other:
        await ann.check_bot("assistant")
        relay.loses_replies = True
        asking = asyncio.create_task(ann.ask("assistant", "refunds"))
        stored = await take(other.messages(), 1)
        relay.cut()
        relay.mend()
        assert [await (await asking)] == stored
        assert len(model.calls_of("generate")) == 1


async def test_answers_cut_by_a_crash_end_whole(new_server, model):
    server = new_server(model.settings).start()
    async with client_for(server) as ann:
        for second_wording, replaces in [("Use ingest.", False), ("Try ingest.", True)]:
            model.script["generate"] = ["Use ", pause := Pause()]
            answer = await ann.ask("guide", IN_THE_MANUAL)
            deltas = aiter(answer)
            shown = (await anext(deltas)).text
            model.script["generate"] = [second_wording]
            await restart(server)
            pause.set()
            rest = [delta async for delta in deltas]
            assert [delta.replaces for delta in rest] == [replaces] + [False] * (len(rest) - 1)
            shown = ("" if replaces else shown) + "".join(delta.text for delta in rest)
            assert shown == (await answer).text
            assert shown.startswith(second_wording)


async def test_a_long_outage_fails_calls_but_not_the_client(relay, model):
    model.script["generate"] = [pause := Pause(), "Late."]
    async with through(relay) as ann:
        answer = await ann.ask("assistant", "refunds")
        ann._connection._timeout = 0.1
        relay.cut()
        for waiting in (answer, ann.friends()):
            with pytest.raises(Unreachable):
                await waiting
        ann._connection._timeout = 60
        pause.set()
        relay.mend()
        assert (await take_texts(ann, 1))[0].startswith("Late.")
