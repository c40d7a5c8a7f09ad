"""Imports, webhooks and erasures on real nodes, through whichever node is asked."""

import asyncio
import secrets
import signal

from sqlalchemy import select

from storage.import_tables import import_parts
from tests.agent.privacy.test_erasing import erase, unique_word
from tests.gateway.test_knowledge_api import FIRST_LOOPBACK, Api, importers
from tests.support.admin_calls import call, once
from tests.support.client_base import eventually
from tests.support.receiver import Receiver
from tests.support.traces import places_holding
from tests.support.turns import database_of
from tests.support.website import page, reply
from tests.support.ws_client import NativeClient


async def test_uploads_through_both_nodes_run_in_order_and_leave_no_file(pair):
    one, two = (Api(node, "guide") for node in pair)
    word = unique_word()
    padding = " " * 2**20  # More than one part.
    first = await one.upload({"a.jsonl": f'{{"question": "{word}", "answer": "Old"}}', "b.txt": ""})
    second = await two.upload({"a.jsonl": f'{{"question": "{word}",{padding}"answer": "New"}}'})
    first, second = await two.ended(first), await one.ended(second)
    assert (first["attempt"], first["counts"]) == (1, {"added": 1, "failed": 1})
    assert (second["attempt"], second["counts"]) == (1, {"replaced": 1})
    assert await one.finds(word) == await two.finds(word) == ["New"]
    await one("DELETE", "sources", source="upload:a.jsonl")
    async with database_of(pair[0]) as database:
        await once(lambda: database.rows(select(import_parts.c.part)), lambda rows: not rows)
    assert not [path for node in pair for path in (node.data / "imports").iterdir()]


async def test_a_new_webhook_gets_both_nodes_events_once_and_in_order(pair, connect):
    login = pair[0].login()
    devices = [await connect(NativeClient, pair[0], login)]
    devices.append(await connect(NativeClient, pair[1], pair[1].login(login.user_id)))
    texts = [f"hello {n}" for n in range(6)]
    async with Receiver() as receiver:
        hook = await call(pair[0], "/api/webhooks", {"name": "A", "url": receiver.url})
        for n, text in enumerate(texts, 1):
            await devices[n % 2].send("assistant", text)

        def said():
            sent = (each.body["data"]["message"]["text"] for each in receiver.received)
            return [text for text in sent if text in texts]

        await eventually(lambda: texts[-1] in said())
        await call(pair[1], f"/api/webhooks/{hook['id']}", method="DELETE")
    assert said() == texts


async def test_a_frozen_node_loses_its_crawl_and_catches_up_on_an_erasure(
    new_nodes, site, connect, cold_children
):
    nodes = await asyncio.to_thread(new_nodes(FIRST_LOOPBACK).add, 2)
    may_answer, word, user_id = asyncio.Event(), unique_word(), f"c-{secrets.token_hex(6)}"
    answers = iter([page("The stale page."), page("The fresh page.")])

    async def home(request):
        if "stale" in (text := next(answers)):
            await may_answer.wait()
        return await reply(text)(request)

    site["/"] = home
    job = await Api(nodes[0])("POST", "sites", {"url": site.url})
    await eventually(lambda: "/" in site.asked, 60)
    frozen, other = sorted(nodes, key=lambda node: not importers(node))
    (child,) = importers(frozen)
    entry = await Api(other, "guide")("POST", "items", {"question": "Flumph?", "answer": "Yes."})
    ann = await connect(NativeClient, frozen, frozen.login(user_id))
    asked = await ann.send("guide", f"{word} gizmo")
    lesson = {"message": str(asked), "entry": entry["id"]}
    await call(frozen, f"/api/desk/chats/guide/{user_id}/teach", lesson)
    assert await Api(frozen, "guide").finds(word) == ["Yes."]

    frozen.process.send_signal(signal.SIGSTOP)
    job = await Api(other).ended(job)
    assert (job["state"], job["attempt"]) == ("done", 2)
    await erase(other, user_id)
    may_answer.set()  # To the frozen node's child, which still runs.
    await eventually(lambda: child.status() == "zombie", 60)
    assert await Api(other).finds("page") == ["The fresh page."]

    assert any(place.startswith("indexes") for place in await places_holding(frozen, word))
    frozen.process.send_signal(signal.SIGCONT)
    await once(lambda: places_holding(frozen, word), lambda places: not places, 60)
    await eventually(ann.closed.is_set)
    assert "Traceback" not in frozen.log + other.log
