"""The retention period, on chats that the test moves into the past."""

import asyncio
from collections import Counter

from sqlalchemy import update

from agent.privacy.fence import person_of
from messaging.clock import first_id_at, now_ms
from storage import tables
from storage.desk_tables import desk_chats, hand_offs
from storage.media_tables import uploads
from storage.vote_tables import votes
from tests.media.site import PNG
from tests.support.admin_calls import call, exported, once, transfer
from tests.support.clients import TcpClient, WsClient
from tests.support.traces import places_holding
from tests.support.turns import database_of
from tests.support.ws_client import NativeClient

HOURS = "What are your opening hours?"
MS = 40 * 86_400_000
IDS = first_id_at(now := now_ms()) - first_id_at(now - MS)


async def age(server, *clients):
    """As if all that they have done so far was 40 days ago."""
    ids = [client.user_id for client in clients]
    chats = [" ".join(sorted([one, other])) for one in ids for other in (*ids, "assistant")]
    changes = [
        (tables.messages.c.conversation, chats, {"id": IDS, "turn_id": IDS, "sent_at": MS}),
        (tables.turns.c.conversation, chats, {"id": IDS, "answer_id": IDS}),
        (tables.inbox_entries.c.user_id, ids, {"message_id": IDS}),
        (desk_chats.c.customer_id, ids, {"last_id": IDS, "active_at": MS}),
        (hand_offs.c.customer_id, ids, {"queued_at": MS, "closed_at": MS}),
        (tables.users.c.id, ids, {"updated_at": MS}),
        (tables.logins.c.user_id, ids, {"created_at": MS}),
        (tables.api_rounds.c.person, map(person_of, ids), {"asked_at": MS}),
        (uploads.c.owner, ids, {"started_at": MS}),
        (votes.c.voter, ids, {"cast_at": MS}),
    ]
    async with database_of(server) as database, database.transaction() as connection:
        for column, among, steps in changes:
            values = {name: column.table.c[name] - step for name, step in steps.items()}
            await connection.execute(update(column.table).where(column.in_(among)).values(values))


async def send_image(client, *targets):
    grant = await client.call("GMURL", 1, f"1-{client.user_id}-{10**12}-a.png")
    await transfer("PUT", grant["url"], PNG)
    for target in targets:
        await client.send(target, "", content={"type": 3, "remoteMediaUrl": grant["domain"]})
    return grant["domain"]


async def expiring(server, days):
    counts = await call(server, f"/api/retention/preview?days={days}")
    return Counter(
        {name: counts[name] for name in ("conversations", "votes", "guests", "openHandOffs")}
    )


async def test_old_support_goes_and_open_hand_offs_and_peoples_chats_stay(server, connect, staff):
    idle, waiting, online = [await connect(NativeClient, server, server.guest()) for _ in range(3)]
    ann, bob = [await connect(NativeClient, server) for _ in range(2)]
    phone = await connect(TcpClient, server, server.login(ann.user_id))
    await ann.send(bob.user_id, "between people")
    await phone.receives(1)
    await phone.close()
    for client in (idle, ann, online):
        await client.ask(f"{HOURS} longagoword")
        await client.call("AV", client.inbox[-1].id, "up")
    await call(server, "/ask", {"question": "longagoword", "userid": ann.user_id})
    files = [await send_image(ann, "assistant"), await send_image(ann, "assistant", bob.user_id)]
    await ann.call("HOM", text="longagoword", contact="longagoword")
    await staff.do("claim", ann)
    await staff.do("close", ann)
    await waiting.call("HOM", text="Call me", contact="")
    await idle.close()
    await waiting.close()
    of_other_tests = {days: await expiring(server, days) for days in (30, 41)}
    await age(server, idle, waiting, online, ann, bob)
    recent = {"type": 3, "searchableContent": "recent", "remoteMediaUrl": f"{server.url}/a.png"}
    await ann.send("assistant", "", content=recent)

    assert await call(server, "/api/retention") == {"days": None}
    assert await expiring(server, 41) == of_other_tests[41]
    own = await expiring(server, 30) - of_other_tests[30]
    assert own == {"conversations": 3, "votes": 3, "guests": 2, "openHandOffs": 1}
    await call(server, "/api/retention", {"days": 30}, "PUT")
    await once(lambda: transfer("GET", files[0]), lambda reply: reply[0] == 404)
    held = f"/api/customers/{ann.user_id}"
    await once(lambda: call(server, held), lambda reply: not reply["holdings"]["httpRounds"])
    await call(server, "/api/retention", {"days": None}, "PUT")

    places = await places_holding(server, "longagoword", idle.user_id)
    assert [place for place in places if not place.startswith("feida.db")] == []
    assert (await asyncio.to_thread(server.request, "/api/me", None, idle.login.token))[0] == 401
    assert (await transfer("GET", files[1]))[0] == 200
    assert b"Call me" in b"".join((await exported(server, waiting.user_id)).values())
    await staff.do("claim", waiting)
    await staff.do("close", waiting)
    chat = await staff.chat(ann)
    assert (chat["state"], chat["handOff"]) == ("bot", None)
    kept = [said["notice"] or said["kind"] for said in await staff.transcript(ann)]
    assert kept == ["customer", "words_only"]
    assert "9" in await online.ask(HOURS)

    back = await connect(TcpClient, server, phone.login, phone.cursor)
    fresh = await connect(WsClient, server, server.login(ann.user_id))
    assert back.texts[:2] == ["", "recent"] and "reads only text" in back.texts[2]
    assert fresh.texts == ["between people", *back.texts]
    answer = await ann.ask(HOURS)
    assert (await back.receives(5))[3:] == [HOURS, answer]
