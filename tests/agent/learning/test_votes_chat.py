"""Thumbs, picks and hand-offs in chats."""

import asyncio
from types import SimpleNamespace

import aiohttp
import pytest
from sqlalchemy import select

from agent.answers import Asker
from agent.learning import votes_chat
from agent.learning.votes import VoteLog
from agent.learning.votes_chat import ChatVotes
from feida import Client
from feida.client import RequestRefused
from messaging.archive import Archive
from protocol.errors import Status
from storage.vote_tables import votes
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.model_server import Cite, Hangup, Pause
from tests.support.python_client import client_for
from tests.support.questions import CONFIDENT, UNSURE
from tests.support.server import API_KEY
from tests.support.turns import database_of, lessons
from tests.support.ws_client import NativeClient

HOURS, INVOICE = "What are your opening hours?", "怎么开发票？"


async def answered(client, question, **where):
    return await (await client.ask("assistant", question, **where))


async def test_a_thumb_is_changed_and_withdrawn_on_all_of_its_voters_devices(server, connect):
    async with client_for(server) as ann, client_for(server) as bob:
        tab, old, phone = [
            await connect(kind, server, server.login(ann.user_id))
            for kind in (NativeClient, WsClient, TcpClient)
        ]
        await answered(ann, INVOICE)
        answer = await answered(ann, HOURS)
        for thumb in ("up", "down", "down"):
            await ann.vote(answer.id, thumb)
            assert await tab.call("AVP") == {str(answer.id): thumb}
            assert await lessons(server, ann.user_id) == [(thumb, [INVOICE, HOURS], ["hours"])]

        for voter, message_id in ((bob, answer.id), (ann, answer.question_id), (ann, 7)):
            with pytest.raises(RequestRefused, match="only the asker"):
                await voter.vote(message_id, "up")
        assert await tab.status("AV", answer.id, "pick") == Status.UNREADABLE
        await bob.vote(answer.id, None)
        assert (await ann.votes(), await bob.votes()) == ({answer.id: "down"}, {})

        await ann.vote(answer.id, None)
        assert (await ann.votes(), await lessons(server, ann.user_id)) == ({}, [])
    for device in (tab, old, phone):
        await device.settle()
    assert [thumb for _, thumb in tab.pushed("AVN")] == ["up", "down", "down", None]
    assert old.pushed("AVN") == phone.pushed("AVN") == []


async def test_a_recall_leaves_none_of_the_question_in_the_log(server, connect):
    async with client_for(server) as ann:
        tab = await connect(NativeClient, server, server.login(ann.user_id))
        first, second = await answered(ann, INVOICE), await answered(ann, HOURS)
        await ann.vote(first.id, "up")
        await ann.vote(second.id, "up")
        await ann.recall(first.question_id)
        assert await ann.votes() == {second.id: "up"}
        await eventually(lambda: (first.id, None) in tab.pushed("AVN"))
        assert await lessons(server, ann.user_id) == []

        for answer in (first, second):
            await ann.vote(answer.id, "down")
        assert await lessons(server, ann.user_id) == []

        third = await answered(ann, HOURS)
        await asyncio.gather(ann.vote(third.id, "up"), tab.call("MR", third.question_id))
        assert await lessons(server, ann.user_id) == []


async def test_in_a_group_the_asker_votes_and_the_vote_holds_only_their_words(server):
    async with client_for(server) as ann, client_for(server) as bob:
        group = await ann.create_group("Tea", bob.user_id, "assistant")
        await answered(bob, INVOICE, group=group)
        await answered(ann, "kettle price", group=group)
        answer = await answered(bob, HOURS, group=group)
        with pytest.raises(RequestRefused, match="only the asker"):
            await ann.vote(answer.id, "down")
        await bob.vote(answer.id, "up")
        assert await lessons(server, bob.user_id) == [("up", [INVOICE, HOURS], ["hours"])]
        await bob.leave_group(group)
        with pytest.raises(RequestRefused, match="not a member"):
            await bob.vote(answer.id, "down")


@pytest.mark.parametrize("by_number", [True, False])
async def test_a_pick_confirms_the_earlier_question_until_a_thumb_says_otherwise(server, by_number):
    async with Client.as_guest(server.url) as guest:
        offer = await answered(guest, UNSURE)
        picked = await answered(guest, "1" if by_number else offer.choices[0])
        await answered(guest, HOURS)  # It waits for the pick to be recorded.
        about = [UNSURE], [picked.citations[0].id]
        assert await lessons(server, guest.user_id) == [("pick", *about)]
        assert await guest.votes() == {}
        await guest.vote(picked.id, "down")
        assert await lessons(server, guest.user_id) == [("down", *about)]
    async with database_of(server) as database:
        voter = (await VoteLog(database).newest("assistant", 1))[0].voter
    assert voter.is_guest and len(voter.address) == 32 and "127.0.0.1" not in voter.address


async def test_a_hand_off_counts_against_a_recent_answer_with_no_thumb(server, monkeypatch):
    async with client_for(server) as ann, database_of(server) as database:
        chat_votes = ChatVotes(database, SimpleNamespace(archive=Archive(database)), None, "secret")

        async def kinds_after_hand_off():
            await chat_votes.note_hand_off(Asker(ann.user_id), "assistant")
            return [(kind, shown) for kind, _, shown in await lessons(server, ann.user_id)]

        assert await kinds_after_hand_off() == []
        await ann.vote((await answered(ann, INVOICE)).id, "up")
        assert await kinds_after_hand_off() == [("up", ["invoice"])]
        await answered(ann, HOURS)
        with monkeypatch.context() as later:
            later.setattr(votes_chat, "_HAND_OFF_WITHIN_MS", 0)
            assert await kinds_after_hand_off() == [("up", ["invoice"])]
        assert await kinds_after_hand_off() == [("up", ["invoice"]), ("hand_off", ["hours"])]


async def test_a_models_answer_teaches_what_it_cited_unless_it_was_cut_short(claude_server, model):
    async with client_for(claude_server) as ann:
        model.script["generate"] = [pause := Pause(), "Two years.", Cite(0)]
        await ann.send("assistant", "电热水壶，")
        asking = await ann.ask("assistant", "保修多久？")
        await eventually(lambda: any("多久" in str(c.body["messages"]) for c in model.calls))
        pause.set()
        answer = await asking
        await ann.vote(answer.id, "up")
        taught = ("up", ["电热水壶，保修多久？"], [answer.citations[0].id])
        assert await lessons(claude_server, ann.user_id) == [taught]
        await ann.recall(answer.fragment_ids[-1])

        model.script["generate"] = ["Half", Hangup()]
        failed = await answered(ann, CONFIDENT)
        model.script["generate"] = ["Half", Pause()]
        asking = await ann.ask("assistant", "kettle price")
        await anext(aiter(asking))
        stopped = await asking.stop()
        for answer in (failed, stopped):
            await ann.vote(answer.id, "down")
        assert await ann.votes() == {failed.id: "down", stopped.id: "down"}
        assert await lessons(claude_server, ann.user_id) == []


async def test_sensitive_words_teach_nothing_and_a_removed_bot_keeps_no_votes(server):
    entry = {"id": "hours", "question": HOURS, "answer": "From 9."}
    assert server.request("/api/bots", {"id": "voted", "sensitiveWords": ["casino"]})[0] == 201
    assert server.request("/api/knowledge/items?bot=voted", entry)[0] < 300
    async with client_for(server) as ann, database_of(server) as database:
        await ann.vote((await answered(ann, HOURS)).id, "up")
        for question in ("casino opening hours", HOURS):
            await ann.vote((answer := await (await ann.ask("voted", question))).id, "up")
        assert await lessons(server, ann.user_id, "voted") == [("up", [HOURS], ["hours"])]

        async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {API_KEY}"}) as http:
            assert (await http.delete(f"{server.url}/api/bots/voted")).status == 200
        assert await database.rows(select(votes).filter_by(bot_id="voted")) == []
        assert "voted" not in await VoteLog(database).heads()
        assert answer.id not in await ann.votes() and len(await ann.votes()) == 1
