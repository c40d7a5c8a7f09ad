"""A word is planted in all that a customer can write. After an erasure it is nowhere."""

import asyncio
import json
import secrets
from urllib.parse import quote

from sqlalchemy import func, insert, select

from storage.learning_tables import voted_questions
from storage.tables import messages
from storage.vote_tables import votes
from tests.media.site import PNG
from tests.support.admin_calls import call, exported, once, transfer
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.databases import on_sqlite
from tests.support.model_server import Pause
from tests.support.questions import CONFIDENT
from tests.support.receiver import Receiver
from tests.support.server import API_KEY
from tests.support.traces import places_holding
from tests.support.turns import database_of
from tests.support.ws_client import NativeClient


def unique_word():
    """Search keeps it whole: it has no digits, and no ending to stem."""
    return "".join(secrets.choice("bcdfghjkmnpqrvwxz") for _ in range(14))


async def erase(server, customer_id):
    reply = await call(server, f"/api/customers/{customer_id}", method="DELETE")
    assert reply == {"isFinished": True}


async def use_support(server, client, staff, word):
    """Returns the addresses of the files that they sent and were sent."""
    token, chat = client.login.token, f"/api/desk/chats/assistant/{client.user_id}"
    visit = {"token": token, "name": word, "page": f"http://127.0.0.1/{word}", "title": word}
    await call(server, "/api/public/widgets/assistant/visits", visit)
    await client.ask(f"What are your opening hours? {word}")
    await client.call("AV", client.inbox[-1].id, "up")
    missed = await client.send("assistant", f"{word} gizmo")
    await eventually(lambda: client.inbox[-1].id > missed)
    await call(server, f"{chat}/teach", {"message": str(missed), "entry": "hours"})
    asked = await call(server, "/ask", {"question": f"{CONFIDENT} {word}", "userid": 7}, key=token)
    await call(server, "/api/votes", {"reference": asked["reference"], "vote": "up"}, key=token)

    grant = await client.call("GMURL", 1, f"1-{client.user_id}-{10**12}-{word}.png")
    assert (await transfer("PUT", grant["url"], PNG + word.encode()))[0] == 200
    image = {"type": 3, "searchableContent": word, "remoteMediaUrl": grant["domain"]}
    await client.send("assistant", "", content=image)
    await client.call("HOM", text=f"Call me, {word}", contact=f"{word}@example.com")
    await staff.do("claim", client)
    await staff.do("notes", client, text=f"A note on {word}")
    _, invoice = await staff.request("uploads", {"name": "invoice.txt", "kind": "file"})
    await transfer("PUT", invoice["uploadUrl"], f"Invoice for {word}".encode())
    attachment = {"kind": "file", "url": invoice["url"], "name": "invoice.txt", "size": 26}
    await staff.do("reply", client, attachment=attachment)
    await staff.do("close", client)
    await client.call("HOR", rating=4, comment=f"Thanks, {word}")
    return grant["domain"], invoice["url"]


async def have_a_miss_answered(server, client, word):
    """Their wording becomes a similar question of a new entry."""
    await client.ask(f"{word} zorble")
    listed = await call(server, "/api/unanswered?order=recent")
    (own,) = [e["id"] for group in listed["groups"] for e in group["examples"] if word in e["text"]]
    chosen = {"wordings": [own], "keep": [own], "revision": listed["revision"]}
    entry = {"question": "Flumph?", "answer": "Flumph."}
    return (await call(server, "/api/unanswered/answer", chosen | entry))["entry"]


async def test_a_member_is_found_exported_and_erased_and_others_carry_on(server, connect, staff):
    word, user_id = unique_word(), f"host-{unique_word()}"
    signed = {"userId": user_id, "displayName": word, "fields": {"Order": f"order-{word}"}}
    await call(server, "/api/widgets/assistant/logins", signed)
    ann = await connect(NativeClient, server, server.login(user_id, f"device-{word}"))
    bob, cat = await connect(NativeClient, server), await connect(TcpClient, server)
    entry = await have_a_miss_answered(server, ann, word)
    async with Receiver() as receiver:
        receiver.replies["/"] = {"status": 500, "text": word}
        hook = await call(server, "/api/webhooks", {"name": "A", "url": receiver.url})
        files = await use_support(server, ann, staff, word)
        await call(server, f"/api/webhooks/{hook['id']}", {"isOn": False}, "PATCH")
    await call(server, f"/api/users/{user_id}", {"email": f"{word}@example.org"}, "PATCH")
    await call(server, "/ask", {"question": f"By the host: {word}", "userid": user_id})
    await ann.call("MMI", 6, word)
    await ann.call("UP", 1, word, word)
    await ann.call("FAR", bob.user_id, word)
    await bob.call("FHR", user_id)
    await bob.call("FALS", user_id, word)
    await bob.call("UP", 3, f"0-0-{user_id}", "1")
    await bob.send(user_id, "Bob's own words")
    await ann.call("MDR", bob.user_id, 1)
    await ann.call("MR", await ann.send(bob.user_id, "never mind"))
    hers = await ann.call("GC", word, bob.user_id, cat.user_id, "assistant")
    await ann.call("GMI", hers, 2, word)
    his = await bob.call("GC", "Tea")
    await bob.call("GAM", his, user_id, cat.user_id)
    await cat.settle()
    await cat.close()
    mention = {"type": 1, "searchableContent": word, "mentionedType": 1}
    await ann.send(hers, "", content=mention | {"mentionedTargets": ["assistant"]})
    mention |= {"searchableContent": "Hello", "mentionedTargets": [user_id]}
    await bob.send(his, "", content=mention)
    await eventually(lambda: any(said.sender == "assistant" for said in bob.inbox))
    async with database_of(server) as database, database.transaction() as connection:
        vote = await connection.scalar(select(votes.c.id).filter_by(voter=user_id).limit(1))
        await connection.execute(insert(voted_questions).values(("assistant", vote, word)))

    for text in (word.upper(), f"{word}@example.com", user_id):
        found = await call(server, f"/api/customers?text={text}")
        assert [each["id"] for each in found["customers"]] == [user_id]
    export = await exported(server, user_id)
    for name in ("profile", "hand-offs", "votes", "http-memory", "learned"):
        assert word in json.dumps(json.loads(export[f"{name}.json"]))
    uploads = {data for name, data in export.items() if name.startswith("uploads/")}
    assert uploads == {PNG + word.encode(), f"Invoice for {word}".encode()}
    whole = b"".join(export.values())
    assert f"Call me, {word}".encode() in whole
    assert b"A note on" not in whole and b"Bob's own" not in whole and b"Hello" not in whole
    assert b"A note on" in b"".join((await exported(server, user_id, "?notes=true")).values())
    before = await places_holding(server, word, user_id)
    assert before >= {"messages", "votes", "knowledge_chunks", "webhook_deliveries", "audit_log"}
    assert {place.split("/")[0] for place in before} >= {"indexes", "media"}

    await erase(server, user_id)
    assert await places_holding(server, word, user_id) == set()
    await ann.closed.wait()
    assert server.request("/api/me", key=ann.login.token)[0] == 401
    assert server.request(f"/api/customers/{user_id}")[0] == 404
    assert [(await transfer("GET", url))[0] for url in files] == [404, 404]
    await call(server, f"/api/webhooks/{hook['id']}", method="DELETE")
    await call(server, f"/api/knowledge/items?id={entry}", method="DELETE")

    await bob.send(hers, "Still here")
    back = await connect(TcpClient, server, cat.login, cat.cursor)
    assert back.texts == ["Hello", "Still here"]
    assert (await bob.call("GPGI", hers))[0]["owner"] in (bob.user_id, cat.user_id)
    again = await connect(WsClient, server, server.login(user_id))
    assert (again.inbox, await again.history("assistant"), await again.history(bob.user_id)) == (
        [], [], []
    )  # fmt: skip
    assert "9" in await again.ask("What are your opening hours?")
    assert (await staff.chat(again))["handOff"] is None


async def test_a_guest_is_erased_and_another_is_not(server, connect, staff):
    words, guests = [unique_word(), unique_word()], []
    for word in words:
        guests.append(await connect(NativeClient, server, server.guest()))
        await use_support(server, guests[-1], staff, word)
    kept = await exported(server, guests[1].user_id)
    await erase(server, guests[0].user_id)
    assert await places_holding(server, words[0], guests[0].user_id) == set()
    assert await exported(server, guests[1].user_id) == kept
    await erase(server, guests[1].user_id)


async def test_a_userid_is_erased_under_every_key_and_an_old_reference_brings_nothing_back(server):
    word, userid = unique_word(), f"{unique_word()} 张/三"
    path = "/api/customers/" + quote(userid, safe="")
    named = await call(server, "/api/keys", {"name": "Shop", "scope": "ask"})
    asked = {"question": f"{CONFIDENT} {word}", "userid": userid}
    thumbs = {}
    for key in (API_KEY, named["secret"]):
        reply = await call(server, "/ask", asked, key=key)
        thumbs[key] = {"reference": reply["reference"], "vote": "up"}
        await call(server, "/api/votes", thumbs[key], key=key)
    held = await call(server, path)
    assert held["customer"]["kind"] == "userid"
    assert (held["holdings"]["votes"], held["holdings"]["httpRounds"]) == (2, 2)

    await erase(server, quote(userid, safe=""))
    for key, thumb in thumbs.items():
        await call(server, "/api/votes", thumb, key=key)
    assert await places_holding(server, word, userid) == set()
    await call(server, "/ask", asked)
    assert (await call(server, path))["holdings"]["httpRounds"] == 1


async def test_what_is_under_way_cannot_write_a_customer_back(claude_server, model, connect):
    server, word = claude_server, unique_word()
    ann = await connect(NativeClient, server, server.login(unique_word()))
    model.script["generate"] = [f"Dear {word}, ", pause := Pause(), "it is free."]
    await ann.send("assistant", CONFIDENT)
    asked = {"question": CONFIDENT, "userid": "x"}
    asking = asyncio.create_task(call(server, "/ask", asked, key=ann.login.token))
    grants = [await ann.call("GMURL", 1, f"1-{ann.user_id}-{10**12}-a.png") for _ in range(2)]
    rest = asyncio.Event()

    async def slowly():
        yield PNG
        await rest.wait()
        yield word.encode()

    uploading = asyncio.create_task(transfer("PUT", grants[0]["url"], slowly()))
    await eventually(lambda: len(model.calls_of("generate")) == 2)
    await once(
        lambda: call(server, f"/api/customers/{ann.user_id}"), lambda c: c["holdings"]["uploads"]
    )

    await erase(server, ann.user_id)
    pause.set()
    rest.set()
    assert word in (await asking)["answer"]
    assert (await uploading)[0] == (await transfer("PUT", grants[1]["url"], PNG))[0] == 403
    await asyncio.sleep(1.2)  # Token use is saved each second.
    assert await places_holding(server, word, ann.user_id) == set()


async def test_an_erasure_that_a_kill_cut_short_is_finished(new_server, connect):
    server, word = new_server().start(), unique_word()
    ann = await connect(WsClient, server, server.login(unique_word()))
    async with database_of(server) as database:
        key = " ".join(sorted([ann.user_id, "assistant"]))
        await ann.ask(word)
        (row,) = await database.rows(select(messages).filter_by(author=ann.user_id))
        copies = [
            row._asdict() | {"id": n, "local_id": None, "turn_id": None} for n in range(1, 5000)
        ]
        async with database.transaction() as connection:
            await connection.execute(insert(messages), copies)
        erasing = asyncio.create_task(erase(server, ann.user_id))
        left = select(func.count()).where(messages.c.conversation == key)
        while await database.value(left) > len(copies):
            assert not erasing.done()
        server.kill()
        await asyncio.gather(erasing, return_exceptions=True)
        assert await database.value(left) > 0

    await asyncio.to_thread(server.start)
    path = f"/api/customers/{ann.user_id}"
    await once(lambda: asyncio.to_thread(server.request, path), lambda reply: reply[0] == 404, 60)
    assert await places_holding(server, word, ann.user_id) == set()


@on_sqlite
async def test_only_admins_erase_and_only_customers(server, staff):
    for path in ("/api/customers?text=a", "/api/customers/a/export", "/api/retention"):
        assert server.request(path, key=staff.token)[0] == 403
    assert server.request("/api/customers/a", key=staff.token, method="DELETE")[0] == 403
    for own in (staff.id, "assistant"):
        assert server.request(f"/api/customers/{own}", method="DELETE")[0] == 409
        assert server.request(f"/api/customers/{own}/export")[0] == 404


async def test_an_id_with_a_space_after_it_is_someone_else(server):
    ann = server.login()
    await erase(server, f"{ann.user_id}%20")
    assert server.request("/api/me", key=ann.token)[0] == 200
