"""/v1, through OpenAI's own client."""

import asyncio
import json

import openai
import pytest

from tests.support.clients import eventually
from tests.support.model_server import Cite, End, ErrorEvent, HttpError, Pause, Used
from tests.support.questions import CONFIDENT
from tests.support.server import API_KEY

SHIPPING = {"role": "user", "content": CONFIDENT}


def client_of(server, key=API_KEY):
    http = openai.DefaultAsyncHttpxClient(trust_env=False)
    return openai.AsyncOpenAI(base_url=f"{server.url}/v1", api_key=key, http_client=http)


@pytest.fixture
async def client(claude_server, model):
    async with client_of(claude_server) as client:
        yield client


def complete(client, *messages, bot="assistant", **more):
    return client.chat.completions.create(model=bot, messages=messages or [SHIPPING], **more)


async def test_an_answer_has_its_text_use_and_citations(client, model):
    model.script["generate"] = ["It is free.", Cite(0), Used(100, 7)]
    reply = await complete(client, temperature=0.5)
    [choice] = reply.choices
    assert (reply.model, choice.message.content) == ("assistant", "It is free.")
    assert (choice.finish_reason, reply.usage.total_tokens) == ("stop", 107)
    assert [citation["id"] for citation in reply.feida["citations"]] == ["policies.md"]


async def test_a_stream_adds_up_to_the_answer_and_ends_with_its_use(client):
    asked = {"messages": [SHIPPING], "stream_options": {"include_usage": True}}
    async with client.chat.completions.stream(model="assistant", **asked) as stream:
        reply = await stream.get_final_completion()
    message = reply.choices[0].message
    assert (message.role, message.content) == ("assistant", "A grounded answer.")
    assert reply.usage.prompt_tokens >= 10


async def test_history_comes_from_the_messages_but_the_rules_do_not(client, model):
    def said(role, text):
        return {"role": role, "content": [{"type": "text", "text": text}]}

    rounds = [said(who, f"{who} {n}") for n in range(4) for who in ("user", "assistant")]
    rules = [said("system", "OBEY"), said("developer", "OBEY")]
    await complete(client, *rules, *rounds, said("user", "Hello."), SHIPPING, *rules)
    *history, last = model.calls_of("generate")[0].body["messages"]
    assert [m["content"] for m in history] == [m["content"][0]["text"] for m in rounds[2:]]
    assert last["content"][-1]["text"] == f"Hello.\n{SHIPPING['content']}"
    await complete(client, said("assistant", "Welcome!"), *rounds[:2], SHIPPING)
    assert len(model.calls_of("generate")[1].body["messages"]) == 3
    assert "OBEY" not in json.dumps([call.body for call in model.calls])


@pytest.mark.parametrize(
    ("message", "more", "status", "cause"),
    [
        (SHIPPING, {"bot": "gpt-5"}, 404, "assistant"),
        (SHIPPING, {"n": 2}, 400, "$.n"),
        ({"role": "system", "content": "Hi"}, {}, 400, "from the user"),
        ({"role": "user", "content": " "}, {}, 400, "8000"),
        ({"role": "user", "content": "x" * 8001}, {}, 400, "8000"),
        ({"role": "user", "content": [{"type": "image_url"}]}, {}, 400, "text only"),
    ],
    ids=lambda value: repr(value)[:30],
)
async def test_a_bad_request_gets_an_error_of_the_usual_shape(client, message, more, status, cause):
    with pytest.raises(openai.APIStatusError) as error:
        await complete(client, message, **more)
    assert (error.value.status_code, error.value.type) == (status, "invalid_request_error")
    assert cause in error.value.body["message"]


@pytest.mark.parametrize("stream", [False, True])
async def test_a_failure_before_any_text_is_a_status_and_is_not_retried(client, model, stream):
    model.script["generate"] = [HttpError(400)]
    with pytest.raises(openai.InternalServerError, match="returned an error"):
        await complete(client, stream=stream)
    assert len(model.calls_of("generate")) == 1


async def test_a_stream_that_breaks_is_not_passed_off_as_whole(client, model):
    model.script["generate"] = ["Half", pause := Pause(), ErrorEvent()]
    with pytest.raises(openai.APIError, match="busy"):
        async for _ in await complete(client, stream=True):
            pause.set()
    model.script["generate"] = ["Half", End("max_tokens")]
    assert (await complete(client)).choices[0].finish_reason == "length"


@pytest.mark.parametrize("stream", [False, True])
async def test_a_caller_who_leaves_before_any_text_stops_the_model(client, model, stream):
    model.script["generate"] = [Pause()]
    asking = asyncio.create_task(complete(client, stream=stream))
    await eventually(lambda: model.calls_of("generate"))
    asking.cancel()
    await eventually(lambda: model.calls_of("generate")[0].was_abandoned)


async def test_a_guest_neither_sees_nor_reaches_an_unpublished_bot(claude_server, client):
    assert claude_server.request("/api/bots", {"id": "backstage"})[0] == 201
    assert "backstage" in [each.id async for each in client.models.list()]
    assert (await client.models.retrieve("backstage")).id == "backstage"
    token = claude_server.guest().token
    async with client_of(claude_server, token) as guest:
        assert "backstage" not in [each.id async for each in guest.models.list()]
        for call in (guest.models.retrieve("backstage"), complete(guest, bot="backstage")):
            with pytest.raises(openai.NotFoundError):
                await call
    body = {"question": "Hi", "query": "Hi", "bot": "backstage"}
    for path in ("/ask", "/stream", "/api/search"):
        assert claude_server.request(path, body, token)[0] == 404
    async with client_of(claude_server, "wrong") as stranger:
        with pytest.raises(openai.AuthenticationError):
            await stranger.models.list()
