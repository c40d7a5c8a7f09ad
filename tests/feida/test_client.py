"""The Python client's calls, against a real server."""

import asyncio
import json
import re
import secrets
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from feida import Client
from feida.client import (
    Answer,
    Chat,
    ClientError,
    LoginInvalid,
    Recall,
    RequestRefused,
    Unreachable,
)
from protocol.model import FILE, GROUP_CREATED, IMAGE, RECALLED
from protocol.people import MemberType, RequestStatus
from tests.media.site import PNG
from tests.support.model_server import Pause
from tests.support.python_client import client_for, take, take_texts
from tests.support.server import API_KEY, clean_environment, free_port

DOC = Path(__file__).parents[2] / "docs" / "python-client.md"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
async def pair(claude_server):
    async with client_for(claude_server) as ann, client_for(claude_server) as bob:
        yield ann, bob


def run_python(code, **settings):
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=clean_environment(settings),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_commands_load_no_client_and_the_client_no_server():
    loaded = "; import sys; print(*sys.modules)"
    assert not {"feida.client", "websockets"} & {*run_python("import feida.cli" + loaded).split()}
    packages = {
        name.split(".")[0] for name in run_python("from feida import Client" + loaded).split()
    }
    assert "websockets" in packages
    assert not packages & {"agent", "gateway", "messaging", "storage", "sqlalchemy", "pydantic"}


def test_the_examples_in_the_manual(claude_server, model):
    settings = {"FEIDA_URL": claude_server.url, "FEIDA_API_KEY": API_KEY}
    asking, chatting = re.findall(r"```python\n(.*?)```", DOC.read_text(), re.DOTALL)
    assert run_python(asking, **settings).startswith("A grounded answer.")
    assert run_python(chatting, **settings) == "['Lunch at noon?', 'Yes.']\n"


async def test_text_arrives_verbatim_and_can_be_answered_and_recalled(pair):
    ann, bob = pair
    text = "<b>你好</b> [x](javascript:y) 😀"
    sent = await ann.send(bob.user_id, text)
    [message] = await take(bob.messages(), 1)
    assert (message.id, message.text, message.chat) == (sent, text, Chat(ann.user_id))
    await bob.send(message.chat, "hello")
    assert await take_texts(ann, 1) == ["hello"]
    with pytest.raises(RequestRefused):
        await bob.recall(sent)
    await ann.recall(sent)
    assert await take(bob.events(), 1) == [Recall(sent, ann.user_id)]
    assert [message.type for message in await bob.history(ann.user_id)] == [RECALLED, 1]


async def test_history_pages_past_the_servers_limit(pair):
    ann, bob = pair
    ids = await asyncio.gather(*(ann.send(bob.user_id, str(number)) for number in range(230)))
    assert [message.id for message in await bob.history(ann.user_id, 999)] == ids
    assert [message.id for message in await ann.history(bob.user_id, 2, before=ids[9])] == ids[7:9]


async def test_files_and_pictures(pair, tmp_path):
    ann, bob = pair
    for name, data, kind in [("a.PNG", PNG, IMAGE), ('报价 "#1" 100%?.txt', b"words", FILE)]:
        (tmp_path / name).write_bytes(data)
        await ann.send_file(bob.user_id, tmp_path / name)
        [message] = await take(bob.messages(), 1)
        with urllib.request.urlopen(message.url) as download:
            assert (message.type, download.read()) == (kind, data)
    assert (message.text, message.detail) == (f"[文件] {name}", "5")


async def test_a_guest_is_told_why_a_file_is_refused(claude_server, tmp_path):
    (tmp_path / "big.png").write_bytes(PNG.ljust(6 * 2**20))
    async with Client.as_guest(claude_server.url) as guest:
        with pytest.raises(RequestRefused, match="over the limit of 5 MB"):
            await guest.send_file("assistant", tmp_path / "big.png")


async def test_friends(pair):
    ann, bob = pair
    await bob.set_name(name := f"Bob {secrets.token_hex(4)}")
    assert [(user.id, user.name) for user in await ann.find_users(name)] == [(bob.user_id, name)]
    await ann.add_friend(bob.user_id, "It is Ann")
    [asked] = await bob.friend_requests()
    assert (asked.sender, asked.reason) == (ann.user_id, "It is Ann")
    await bob.answer_friend(ann.user_id, accept=True)
    assert (await bob.friend_requests())[0].status is RequestStatus.ACCEPTED
    await ann.set_alias(bob.user_id, "Bobby")
    assert {friend.id: friend.alias for friend in await ann.friends()}[bob.user_id] == "Bobby"


async def test_groups(pair, claude_server):
    ann, bob = pair
    cat = claude_server.login().user_id
    team = await ann.create_group("Team", bob.user_id)
    [notice] = await take(bob.messages(), 1)
    assert (notice.type, notice.chat, json.loads(notice.data)["n"]) == (GROUP_CREATED, team, "Team")
    await bob.add_members(team, cat)
    await ann.rename_group(team, "Crew")
    group = await bob.group(team)
    assert (group.name, group.owner, group.member_count) == ("Crew", ann.user_id, 3)
    with pytest.raises(RequestRefused):
        await bob.dissolve_group(team)
    await ann.remove_members(team, cat)
    await bob.leave_group(team)
    assert [(m.id, m.type) for m in await ann.members(team)] == [(ann.user_id, MemberType.OWNER)]
    await ann.dissolve_group(team.id)
    with pytest.raises(RequestRefused):
        await ann.send(team, "anyone?")


async def test_raw_requests_and_refusals_leave_the_client_working(pair):
    ann, bob = pair
    await ann.request("UP", {"scope": 3, "key": "k", "value": "1"})
    assert [row["value"] for row in await ann.request("UG", {"version": 0})] == ["1"]
    for refused in (
        ann.request("NOPE", {}),
        ann.send("nobody-at-all", "hello"),
        ann.send(bob.user_id, "x" * 5_000_000),
        ann.ask(bob.user_id, "Are you a bot?"),
    ):
        with pytest.raises(RequestRefused) as refusal:
            await refused
        assert not refusal.value.is_temporary
    await ann.request("MS", {"target": bob.user_id, "content": {"type": 91, "content": "0"}})
    assert [message.type for message in await take(bob.messages(), 1)] == [91]


async def test_an_answer_streams_to_the_asker_and_their_other_device(claude_server, model):
    model.script["generate"] = ["Nine ", pause := Pause(), "to five."]
    async with (
        client_for(claude_server) as ann,
        client_for(claude_server, ann.user_id) as other,
    ):
        answer = await ann.ask("assistant", "refunds")
        deltas = aiter(answer)
        first = await anext(deltas)
        [mirrored] = await take(other.events(), 1)
        assert isinstance(mirrored, Answer)
        assert first.text == (await anext(aiter(mirrored))).text == "Nine "
        pause.set()
        rest = "".join([delta.text async for delta in deltas])
        stored = await answer
        assert (first.text + rest, stored.question_id) == (stored.text, answer.question_id)
        assert [stored] == [await mirrored] == await take(other.events(), 1)


async def test_questions_side_by_side_get_their_own_answers(claude_server, model):
    model.script["generate"] = lambda call: [re.findall(r"#\d", json.dumps(call.body))[-1]]
    async with client_for(claude_server) as ann:
        asked = [ann.ask("assistant", f"refunds #{number}") for number in range(4)]
        answers = await asyncio.gather(*asked)
        assert [(await answer).text[:2] for answer in answers] == ["#0", "#1", "#2", "#3"]


async def test_a_token_resumes_a_login_until_it_logs_out(claude_server):
    async with client_for(claude_server) as ann:
        async with Client.with_token(claude_server.url, f"{ann.token}\n") as again:
            assert again.user_id == ann.user_id
            await again.log_out()
        for call in (take(ann.messages(), 1), ann.send("assistant", "hello")):
            with pytest.raises(LoginInvalid, match="has been ended"):
                await call
    with pytest.raises(LoginInvalid):
        await Client.with_token(claude_server.url, ann.token).__aenter__()


async def test_passwords_codes_and_a_disabled_user(claude_server):
    server, url, user_id = claude_server, claude_server.url, f"staff-{secrets.token_hex(4)}"
    email = f"{user_id}@example.com"
    added = server.run("user", "add", user_id, "--role", "staff", "--email", email)
    link = re.search(r"#link=([\w-]+)", added.stdout)[1]
    body = {"link": link, "password": "a long password", "clientId": "browser"}
    assert server.request("/api/public/links/use", body, key=None)[0] == 200
    await Client.request_code(url, email)
    while not (code := re.search(rf"code for {email}: (\d+)", server.log)):
        await asyncio.sleep(0.02)
    for wrong in (
        Client.with_password(url, email, "another password"),
        Client.with_code(url, email, "wrong"),
        Client.with_api_key(url, "wrong", user_id),
        Client.with_token(url, "非\n常"),
    ):
        with pytest.raises(LoginInvalid):
            await wrong.__aenter__()
    async with (
        Client.with_code(url, email, code[1]) as by_code,
        Client.with_password(url, email, "a long password") as by_password,
    ):
        assert by_code.user_id == by_password.user_id == user_id
        assert server.run("user", "disable", user_id).returncode == 0
        with pytest.raises(LoginInvalid):
            await take(by_password.messages(), 1)


async def test_closing_ends_readers_and_leaves_no_task(claude_server):
    before = asyncio.all_tasks()
    client = client_for(claude_server)
    with pytest.raises(ClientError, match="not open"):
        await client.send("assistant", "hello")
    async with client:
        reader = asyncio.create_task(take(client.messages(), 1))
        await client.friends()
    assert await reader == []
    with pytest.raises(ClientError, match="closed"):
        await client.send("assistant", "hello")
    assert asyncio.all_tasks() == before


async def test_a_wrong_address_or_option_is_named(claude_server):
    with pytest.raises(Unreachable, match="Cannot reach"):
        await Client.as_guest(f"http://127.0.0.1:{free_port()}").__aenter__()
    with pytest.raises(ValueError, match="http://"):
        Client.as_guest("127.0.0.1:8083")
    with pytest.raises(ValueError, match="position"):
        Client.as_guest(claude_server.url, since="yesterday")
    with pytest.raises(TypeError, match="timout"):
        Client.as_guest(claude_server.url, timout=1)
