"""Schemathesis against a real server. TEST_FUZZ_EXAMPLES=100 goes deeper, and on MySQL too."""

import os

import aiohttp
import pytest

from tests.conftest import SHOP
from tests.support.clients import WsClient
from tests.support.fuzzing import SETTINGS, fuzz
from tests.support.server import API_KEY

EXAMPLES = os.environ.get("TEST_FUZZ_EXAMPLES")
QUICK = ("--phases=fuzzing", "--max-examples=3", "--seed=1")
DEEP = ("--phases=coverage,fuzzing", f"--max-examples={EXAMPLES}")


@pytest.mark.timeout(0 if EXAMPLES else 600)
@pytest.mark.parametrize("new_database", ["sqlite", "mysql"][: 2 if EXAMPLES else 1], indirect=True)
async def test_no_input_breaks_an_operation_or_its_description(new_server, new_database, connect):
    server = new_server(new_database() | SETTINGS)
    server.ingest(SHOP)
    server.start()
    admin = server.team_login("admin")
    known = await things_to_act_on(server, admin, await connect(WsClient, server))
    done = fuzz(server, admin.token, known, *(DEEP if EXAMPLES else QUICK))
    print(done.stdout)
    assert done.returncode == 0, done.stderr + server.log
    assert '"ERROR"' not in server.log, server.log


async def things_to_act_on(server, admin, customer):
    def post(path, body, key=admin.token):
        status, reply = server.request(f"/api/{path}", body, key)
        assert status < 300, reply
        return reply

    await customer.ask("How long do refunds take?")
    await customer.ask("quantum zebra flux")
    turn = str(await customer.send("assistant", "Do you ship abroad?"))
    post(f"desk/chats/assistant/{customer.user_id}/take-over", {})
    entry = post("knowledge/items", {"question": "When are you open?", "answer": "At 9."})["id"]
    (form := aiohttp.FormData()).add_field("file", b"Tea keeps a year.", filename="tea.txt")
    async with (
        aiohttp.ClientSession(headers={"Authorization": f"Bearer {API_KEY}"}) as http,
        http.post(f"{server.url}/api/knowledge/files", data=form) as uploaded,
    ):
        job = (await uploaded.json())["id"]
    return {
        **dict.fromkeys(("bot", "model", "models/id"), "assistant"),
        **dict.fromkeys(("customer", "customers/id"), customer.user_id),
        **dict.fromkeys(("message", "turns/id"), turn),
        **dict.fromkeys(("entry", "items/id", "blocks/id"), entry),
        "source": "added",
        "timeZone": "Asia/Shanghai",
        "jobs/id": job,
        "bots/id": post("bots", {"id": "spare"})["id"],
        "users/id": server.login().user_id,
        "keys/id": post("keys", {"name": "spare"})["key"]["id"],
        "replies/id": post("desk/replies", {"shortcut": "hi", "text": "Hello"})["id"],
        "token": post("widgets/assistant/logins", {"userId": "visitor"}, API_KEY)["token"],
        "reference": server.request("/ask", {"question": "refunds"}, admin.token)[1]["reference"],
    }
