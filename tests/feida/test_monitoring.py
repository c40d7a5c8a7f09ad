"""Metrics, and a log that keeps what people wrote and every secret to itself."""

import json
import socket
import subprocess
import sys
import urllib.request

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.conftest import SHOP
from tests.support.client_base import SendRefused, eventually
from tests.support.clients import TcpClient, WsClient
from tests.support.model_server import HttpError, Raw, Used
from tests.support.questions import CONFIDENT
from tests.support.server import API_KEY, clean_environment, free_port

CANARY = "canary7"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def scrape(server, key):
    request = urllib.request.Request(
        f"{server.url}/metrics", None, {"Authorization": f"Bearer {key}"}
    )
    with _DIRECT.open(request, timeout=60) as response:
        families = text_string_to_metric_families(response.read().decode())
    return {
        " ".join([sample.name.removeprefix("feida_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }


async def test_failures_are_counted_and_logged_and_nothing_is_quoted(
    new_server, mysql, model, connect
):
    model.keys.append(model_key := f"sk-{CANARY}")
    name = (url := mysql.new_database()).rpartition("/")[2]
    nobody = f"{CANARY}:{CANARY}@127.0.0.1:{free_port()}"
    settings = {
        "ANTHROPIC_API_KEY": model_key,
        "FEIDA_DATABASE_URL": url,
        "FEIDA_REDIS_URL": f"redis://{nobody}",
        "FEIDA_CODE_HOOK_URL": f"http://{nobody}/{CANARY}?key={CANARY}",
        "FEIDA_SIGN_UP": "open",
        "FEIDA_LOG_LEVEL": "DEBUG",
    }
    server = new_server(model.settings | settings)
    server.ingest(SHOP)
    server.start()
    key = server.request("/api/keys", {"name": "scraper", "scope": "monitor"})[1]["secret"]
    ann, bob = await connect(WsClient, server), await connect(TcpClient, server)

    await ann.send(bob.user_id, CANARY)
    model.script["generate"] = ["Yes.", Used(30, 4)]
    await ann.ask(CONFIDENT)
    model.script["generate"] = [HttpError(400, "invalid_request_error", f"Bad prompt: {CANARY}")]
    await bob.ask(CONFIDENT)
    model.script["generate"] = [
        Raw(b'data: {"type": "error", "error": "%s"}\n\n' % CANARY.encode())
    ]
    assert server.request("/ask", {"question": CONFIDENT})[0] == 502

    quoted = "SET @said = LEFT(NEW.body, 128); SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = @said"
    mysql.query(
        f"CREATE TRIGGER no BEFORE INSERT ON messages FOR EACH ROW BEGIN {quoted}; END", name
    )
    with pytest.raises(SendRefused):
        await ann.send(bob.user_id, CANARY)
    server.request("/send_code", {"mobile": f"{CANARY}@example.com"})
    with socket.create_connection(("127.0.0.1", server.port)) as stranger:
        stranger.sendall(f"GET /{CANARY} HTTP/1.1\r\nAuthorization : {CANARY}\r\n\r\n".encode())
        assert b"400" in stranger.recv(100)

    seen = scrape(server, key)
    expected = {
        "connections websocket": 1,
        "connections tcp": 1,
        "messages_stored_total": 5,
        "commit_size_sum": 5,
        "messages_refused_total server_error": 1,
        "turns_total answered": 1,
        "turns_total failed": 1,
        "turns_total stopped": 0,
        "turns_pending": 0,
        "answers_total failed": 2,
        "first_text_seconds_count": 3,
        "model_calls_total ok": 1,
        "nodes": 1,
        "bus_up": 0,
        "database_up": 1,
    }
    assert {name: seen[name] for name in expected} == expected
    assert seen["model_tokens_total input"] >= 30 and seen["process_resident_memory_bytes"]
    assert seen["search_cache_total hit"] + seen["search_cache_total miss"] == 3

    # With its table gone, a key cannot be checked, and only the scraper's still works.
    other = server.request("/api/keys", {"name": "other", "scope": "full"})[1]["secret"]
    scrape(server, other)
    mysql.query("RENAME TABLE api_keys TO a, imports TO b", name)
    await eventually(lambda: server.request("/api/nodes", key=other)[0] == 503)
    assert scrape(server, key)["database_up"] == 0
    mysql.query("RENAME TABLE a TO api_keys, b TO imports", name)

    await eventually(lambda: "A sign-in code was not sent" in server.log)
    assert server.stop() == 0
    log = server.log
    secrets = (CANARY, API_KEY, key, ann.login.token, CONFIDENT)
    assert [secret for secret in secrets if secret in log] == []
    for told in ("HTTP 400: invalid_request_error", "OperationalError: 1644", "Redis failed"):
        assert told in log
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert {line["node"] for line in lines} == {f"{socket.gethostname()}:{server.port}"}
    events = {line.get("event") for line in lines}
    assert events >= {"started", "ready", "bad_request", "stopping", "stopped"}
    assert "#link=" in log and "#link=" not in json.dumps(lines)


CARELESS = """
import asyncio, logging, os, sys, threading, warnings
from storage.telemetry import logs

secret = sys.argv[1]
logs.start("debug", True)
logs.start_in_child()

async def fail():
    asyncio.get_running_loop().call_soon(int, secret)
    asyncio.create_task(asyncio.to_thread({}.pop, secret))
    await asyncio.get_running_loop().shutdown_default_executor()
    await asyncio.sleep(0.01)

asyncio.run(fail())
threading.Thread(target=float, args=[secret]).start()
warnings.warn(secret)
os.write(2, secret.encode())
library, own = logging.getLogger("library"), logging.getLogger("agent.any")
library.setLevel("DEBUG")
library.debug("Sending %s", secret, extra={"body": secret})
library.error(f"Sending {secret}")
own.error("%d", secret)
own.error("At %s", f"https://me:{secret}@host/path?key={secret}")
try:
    open(secret)
except OSError as error:
    error.add_note(secret)
    raise ExceptionGroup(secret, [KeyError(secret)]) from error
"""


def test_what_libraries_and_crashes_would_quote_is_left_out():
    command = [sys.executable, "-c", CARELESS, CANARY]
    log = subprocess.run(command, capture_output=True, text=True, env=clean_environment({})).stderr
    assert CANARY not in log
    lines = [json.loads(line) for line in log.splitlines()]
    for told in ("Exception in callback int", "Sending %s", "https://host/path", "UserWarning"):
        assert told in log
    crashes = "".join(line["traceback"] for line in lines if line.get("event") == "crashed")
    for told in ("ValueError", "KeyError", "No such file or directory", "in <module>"):
        assert told in crashes
