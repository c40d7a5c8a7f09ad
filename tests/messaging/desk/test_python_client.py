"""Hand-off through `feida.Client` and the terminal."""

import asyncio
import json

import pytest

from feida.client import HandedOff, Standing
from tests.support import processes
from tests.support.clients import eventually
from tests.support.databases import on_sqlite
from tests.support.model_server import Pause
from tests.support.python_client import client_for, take
from tests.support.questions import CONFIDENT
from tests.support.server import FEIDA, clean_environment


@on_sqlite
async def test_no_answer_is_awaited_for_ever(team_server, ann, model):
    model.script["generate"] = ["Half", Pause()]
    async with client_for(team_server) as client:
        assert (await client.standing("assistant")).offer == "person"
        answers = [await client.ask("assistant", CONFIDENT) for _ in range(2)]
        await eventually(lambda: answers[0].text)
        assert (await client.ask_for_person("assistant")).position == 1
        for answer in [*answers, await client.ask("assistant", "Is anyone there?")]:
            with pytest.raises(HandedOff):
                await answer
        assert (await client.cancel_hand_off("assistant")).state == "bot"
        assert (await client.leave_message("assistant", "It leaks", "555 0100")).has_contact

        await ann.do("claim", client)
        async for event in client.events():
            if isinstance(event, Standing) and event.staff == "Ann":
                break
        await ann.do("reply", client, text="Sorry about that")
        async for message in client.messages():
            if not message.notice:
                break
        assert (message.staff, message.text) == ("Ann", "Sorry about that")
        await ann.do("close", client)
        assert (await take(client.messages(), 1))[0].notice == "rate"
        assert (await client.rate("assistant", 4, "Fine")).state == "bot"


@on_sqlite
async def test_the_terminal_shows_the_notices(team_server, ann):
    command = [*FEIDA, "chat", "--url", team_server.url, "--json"]
    where = {"env": clean_environment({}), "cwd": team_server.folder, "cold": False}
    done = await asyncio.to_thread(processes.run, command, stdin="转人工\n取消\n", **where)
    queued, cancelled = (json.loads(line)["answer"] for line in done.stdout.splitlines())
    assert "第 1 位" in queued and "已返回机器人" in cancelled
