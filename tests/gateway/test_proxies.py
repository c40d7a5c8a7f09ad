"""The agent behind nginx, and the networks that need no key."""

import ssl

import aiohttp
import pytest
import trustme

from tests.conftest import SHOP
from tests.support.model_server import Pause
from tests.support.nginx import find_nginx, nginx
from tests.support.questions import CONFIDENT
from tests.support.server import API_KEY, Server

BODY = {"question": CONFIDENT}
PROXY, INSIDE, OUTSIDE = "127.0.0.1", "127.0.0.2", "127.0.1.1"


@pytest.fixture(scope="module")
def trusting(model_process, tmp_path_factory):
    """The proxy is itself in the named network."""
    networks = {"FEIDA_KEYLESS_NETWORKS": "127.0.0.0/24", "FEIDA_TRUSTED_PROXIES": PROXY}
    server = Server(tmp_path_factory.mktemp("trusting"), model_process.openai_settings | networks)
    server.ingest(SHOP)
    yield server.start()
    assert server.stop() == 0 and "Traceback" not in server.log


@pytest.fixture(scope="module")
def proxy(trusting, tmp_path_factory):
    if (program := find_nginx()) is None:
        pytest.skip("needs nginx on PATH")
    authority, context = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(context)
    with nginx(program, tmp_path_factory.mktemp("nginx"), trusting.url, authority) as url:
        yield url, context


def session_at(source, context=True, **more):
    connector = aiohttp.TCPConnector(local_addr=(source, 0), ssl=context)
    return aiohttp.ClientSession(connector=connector, **more)


async def status(url, source, headers=None, body=BODY, **more):
    async with (
        session_at(source, **more) as session,
        session.post(url, json=body, headers=headers) as response,
    ):
        await response.read()
        return response.status


@pytest.mark.parametrize(
    ("source", "headers", "expected"),
    [
        (INSIDE, {}, 200),
        (OUTSIDE, {}, 401),
        (OUTSIDE, {"X-Forwarded-For": INSIDE}, 401),
        (PROXY, {"X-Forwarded-For": INSIDE}, 200),
        (PROXY, {}, 401),
        (PROXY, {"X-Forwarded-For": PROXY}, 401),
        (PROXY, {"X-Forwarded-For": "unknown"}, 401),
        (PROXY, {"X-Forwarded-For": f"{INSIDE}, {OUTSIDE}"}, 401),
        (PROXY, {"X-Forwarded-For": f"{OUTSIDE}, {INSIDE}"}, 401),
        (INSIDE, {"X-Forwarded-For": OUTSIDE}, 401),
        (INSIDE, {"X-Real-IP": OUTSIDE}, 401),
        (INSIDE, {"Origin": "null"}, 401),
        (INSIDE, {"Authorization": "Bearer wrong"}, 401),
    ],
)
async def test_only_a_program_in_the_network_needs_no_key(
    trusting, model, source, headers, expected
):
    assert await status(f"{trusting.url}/ask", source, headers) == expected


async def test_no_key_opens_asking_and_voting_only_and_none_by_default(
    trusting, claude_server, model
):
    async with session_at(INSIDE) as session:
        answer = await (await session.post(f"{trusting.url}/ask", json=BODY)).json()
    vote = {"reference": answer["reference"], "vote": "up"}
    for source, expected in ((INSIDE, 200), (OUTSIDE, 401)):
        assert await status(f"{trusting.url}/api/votes", source, body=vote) == expected
    assert await status(f"{trusting.url}/stream", INSIDE) == 200
    assert await status(f"{trusting.url}/ask", INSIDE, version=aiohttp.HttpVersion10) == 401
    for path in ("/api/search", "/v1/chat/completions", "/api/logins", "/api/bots"):
        assert await status(trusting.url + path, INSIDE) == 401
    assert await status(f"{claude_server.url}/ask", INSIDE) == 401


async def test_a_caller_with_no_key_cannot_read_the_keys_memories(trusting, model):
    body = BODY | {"userid": "alice"}
    trusting.request("/ask", body)
    for _ in range(2):
        await status(f"{trusting.url}/ask", INSIDE, body=body)
    assert [len(call.body["messages"]) for call in model.calls_of("generate")] == [2, 2, 4]


async def test_nginx_lends_nobody_its_own_address(proxy, model):
    url, context = proxy
    assert await status(f"{url}/ask", INSIDE, context=context) == 200
    assert await status(f"{url}/ask", OUTSIDE, {"X-Forwarded-For": INSIDE}, context=context) == 401


@pytest.mark.parametrize("path", ["/stream", "/v1/chat/completions"])
async def test_behind_nginx_the_first_delta_comes_before_the_answer_ends(proxy, model, path):
    url, context = proxy
    model.script["generate"] = ["First.", pause := Pause(), " Last."]
    chat = {"model": "assistant", "messages": [{"role": "user", "content": CONFIDENT}]}
    async with (
        session_at(OUTSIDE, context, headers={"Authorization": f"Bearer {API_KEY}"}) as session,
        session.post(url + path, json=BODY | chat | {"stream": True}) as response,
    ):
        await response.content.readuntil(b"First.")
        pause.set()
        assert b" Last." in await response.content.read()
