"""Choosing the provider over HTTP. Every address here is the scripted server's, or a free port."""

import json
import string
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from agent.providers.choice import PRESETS, ModelChoice, completed, settings_of
from agent.providers.faults import without_key
from agent.providers.trial import try_provider
from protocol.errors import Refused
from storage.database import Database
from storage.team_settings import TeamSetting
from tests.conftest import SHOP, _serving
from tests.support.clients import eventually
from tests.support.model_server import HttpError, ModelServer, Pause
from tests.support.questions import CONFIDENT
from tests.support.server import Server, free_port

KEY = "sk-Zq7Lw2Vx9Rb4Nd6Ht8"


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("keyless"))
    server.ingest(SHOP)
    yield from _serving(server)
    assert KEY[3:12] not in server.log


@pytest.fixture
def server(keyless):
    yield keyless
    keyless.request("/api/model", method="DELETE")


@pytest.fixture
def choice(model):
    model.keys = [KEY]
    address = model.openai_settings["OPENAI_BASE_URL"]
    return {"provider": "openai", "address": address, "model": "first", "apiKey": KEY}


def choose(server, choice):
    return server.request("/api/model", choice, method="PUT")


def ask(server):
    return server.request("/ask", {"question": CONFIDENT})[1]["answer"]


def mode(server):
    return server.request("/api/public/config")[1]["mode"]


async def test_a_choice_is_in_force_at_once_and_answers_under_way_keep_theirs(
    server, model, choice
):
    quoted = ask(server)  # Now in the cache.
    assert mode(server) == "knowledge" and choose(server, choice)[0] == 200
    pause = Pause()
    model.script["generate"] = lambda call: (
        ["By ", pause, "first."] if call.body["model"] == "first" else ["By second."]
    )
    with ThreadPoolExecutor() as pool:
        under_way = pool.submit(ask, server)
        await eventually(lambda: model.calls)
        assert choose(server, choice | {"model": "second", "apiKey": None})[0] == 200
        assert (mode(server), ask(server)) == ("model", "By second.")
        assert server.run("ask", CONFIDENT).stdout == "By second.\n"
        assert choose(server, {"provider": "none"})[1]["inForce"] is None
        pause.set()
        assert under_way.result() == "By first."
    assert (mode(server), ask(server)) == ("knowledge", quoted)


def test_a_stored_key_is_never_shown_or_sent_elsewhere(server, model, choice):
    replies = [choose(server, choice), server.request("/api/model")]
    assert replies[1][1]["choice"]["hasKey"]
    other = ModelServer().start()
    try:
        moved = choice | {"address": other.openai_settings["OPENAI_BASE_URL"], "apiKey": None}
        replies += [choose(server, moved), server.request("/api/model/test", {"choice": moved})]
        assert [status for status, _ in replies[2:]] == [400, 400] and not other.calls
        choose(server, moved | {"apiKey": ""})
        assert server.request("/api/model/test", {})[1]["fault"] == "key"
        assert [call.key for call in other.calls] == ["none"]
    finally:
        other.stop()
    choose(server, choice)
    for echo in (f"Bad key {KEY}", "x" * 220 + f" {KEY} " * 9, f"Bad key {KEY[:12]}****"):
        model.script["generate"] = [HttpError(400, message=echo)]
        replies += [server.request("/api/model/test", {}), ask(server)]
    replies += [choose(server, choice | {"apiKey": f"{KEY} 键"}), server.request("/api/audit")]
    assert "Bad key" in str(replies) and KEY[3:12] not in json.dumps(replies) + server.log


async def test_the_environment_holds_until_a_choice_and_for_good_if_pinned(
    new_server, new_database, model, choice
):
    model.keys.append("test-model-key")
    server = new_server(new_database() | model.settings)
    server.ingest(SHOP)
    state = server.start().request("/api/model")[1]
    assert state["choice"] is None and state["inForce"]["model"] == "claude-sonnet-5-5"
    assert not server.request("/api/setup")[1]["due"]
    # The environment's key is not the console's to use.
    keyless_claude = {"provider": "claude", "address": model.settings["ANTHROPIC_BASE_URL"]}
    assert choose(server, keyless_claude)[0] == 400
    assert choose(server, choice)[1]["inForce"]["model"] == "first"
    assert server.request("/api/model", method="DELETE")[1] == state

    choose(server, choice)
    server.stop()
    server.settings["FEIDA_PROVIDER"] = "none"
    assert mode(server.start()) == "knowledge" and server.request("/api/model")[1]["pinned"]
    assert choose(server, choice)[0] == 409
    assert server.request("/api/model/test", {"choice": choice})[0] == 409


async def test_a_server_follows_a_choice_that_another_process_stored(server, choice):
    database = Database.sqlite(server.data / "feida.db")
    await TeamSetting("model", dict).write(database, {"choice": choice})
    await database.close()
    await eventually(lambda: mode(server) == "model")


@pytest.mark.parametrize("provider", ["claude", "qwen"])
async def test_a_test_names_what_is_wrong(model, choice, provider):
    async def fault(stall_seconds=30, **changes):
        address = choice["address"] + ("/messages" if provider == "claude" else "/chat/completions")
        typed = structs.replace(ModelChoice(provider, address, "", KEY), **changes)
        return (await try_provider(settings_of(completed(typed, None), stall_seconds))).fault

    assert await fault() is None
    assert await fault(api_key="wrong") == "key"
    assert await fault(address=choice["address"] + "/else") == "address"
    assert await fault(address=f"http://127.0.0.1:{free_port()}") == "unreachable"
    assert await fault(address=choice["address"].replace("http", "https")) == "certificate"
    model.script["grade"] = ["Who can say?"]
    assert await fault() == "verdict"
    for error, expected in [
        (HttpError(404, "not_found_error", "model: claude-9"), "model"),
        (HttpError(404, message="The model `qwen-9.5` does not exist"), "model"),
        (HttpError(400, message="Model Not Exist"), "model"),
        (HttpError(400, message="Your credit balance is too low"), "quota"),
        (HttpError(400, "Arrearage"), "quota"),
        (HttpError(402), "quota"),
        (HttpError(429, "insufficient_quota"), "quota"),
        (HttpError(429), "busy"),
        (HttpError(403), "denied"),
        (HttpError(500), "other"),
    ]:
        model.script["generate"] = [error]
        assert await fault() == expected, error
    model.script["generate"] = [Pause()]
    assert await fault(stall_seconds=0.05) == "timeout"


def test_a_preset_needs_only_a_key():
    for name, preset in PRESETS.items():
        settings = settings_of(completed(ModelChoice(name, api_key=f" {KEY}\n"), None), 60)
        assert (settings.base_url, settings.api_key) == (preset.addresses[0], KEY)
        assert settings.answer.model == preset.models[0] and settings.grade.model


@given(st.sampled_from(["", "http://", "HTTPS://a.", "http://[::1]"]), st.text("ab1.:/@?#[]% 中-"))
def test_an_address_is_refused_or_settles_with_no_password(start, rest):
    with suppress(Refused):
        first = completed(ModelChoice("openai", start + rest, api_key=KEY), None)
        assert not set(first.address) & set("@?# ")
        assert completed(ModelChoice("openai", first.address), first) == first


@given(st.text(string.printable[:94], min_size=12, max_size=60), st.integers(6, 60))
def test_no_beginning_of_a_key_is_repeated(key, cut):
    assert key[:6] not in without_key(f"拒绝：{key[:cut]}。", key)
