"""Restarts and database faults: what was acknowledged stays, and each question has one answer."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.conftest import SHOP
from tests.support.clients import SendRefused, TcpClient, WsClient, eventually
from tests.support.model_server import Pause


async def test_a_crash_loses_nothing_and_doubles_nothing(new_server, new_database, model, connect):
    server = new_server(new_database() | model.settings)
    server.ingest(SHOP)
    server.start()
    alice, bob = await connect(WsClient, server), server.login()
    await alice.ask("refunds, answered before the crash")
    model.script["generate"] = ["Lost half", Pause()]
    await alice.send("assistant", "refunds, cut short")
    await eventually(lambda: alice.pieces[-1]["d"] == "Lost half")

    numbers = range(1, 601)
    sends = [alice.start_send(bob.user_id, str(number), number) for number in numbers]
    await sends[100]
    server.kill()
    results = await asyncio.gather(*sends, return_exceptions=True)
    acknowledged = [result for result in results if isinstance(result, int)]

    model.reset()
    # A cold start resumes the turn while the libraries are still loading. Once is enough.
    server.cold = "FEIDA_DATABASE_URL" not in server.settings
    server.start()
    reader = await connect(TcpClient, server, bob)
    await reader.receives(len(acknowledged))
    assert [m.id for m in reader.inbox][: len(acknowledged)] == acknowledged

    alice = await connect(WsClient, server, alice.login, alice.cursor)
    resent = await asyncio.gather(*[alice.start_send(bob.user_id, str(n), n) for n in numbers])
    assert resent[: len(acknowledged)] == acknowledged
    assert await reader.receives(600) == [str(number) for number in numbers]

    await eventually(
        lambda: alice.texts[-1:] == ["A grounded answer."] and model.calls_of("generate")
    )
    await alice.ask("refunds, after the restart")
    assert [m.text for m in reversed(await alice.history("assistant"))] == [
        "refunds, answered before the crash",
        "A grounded answer.",
        "refunds, cut short",
        "A grounded answer.",
        "refunds, after the restart",
        "A grounded answer.",
    ]
    remembered = model.calls_of("generate")[-1].body["messages"]
    assert remembered[0]["content"] == "refunds, answered before the crash"


async def test_no_acknowledgement_comes_before_the_commit(new_server, connect):
    server = new_server().start()
    alice, bob = await connect(WsClient, server), await connect(TcpClient, server)
    with closing(sqlite3.connect(server.data / "feida.db", isolation_level=None)) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        sent = alice.start_send(bob.user_id, "held up")
        assert await alice.friends()
        await asyncio.sleep(0.3)
        assert not sent.done() and bob.events == []
        blocker.execute("ROLLBACK")
        assert blocker.execute("SELECT 1 FROM messages WHERE id = ?", (await sent,)).fetchall()


async def test_chat_and_answers_outlast_a_mysql_restart(new_server, mysql, model, connect):
    server = new_server({"FEIDA_DATABASE_URL": mysql.new_database()} | model.settings)
    server.ingest(SHOP)
    server.start()
    alice, bob = await connect(WsClient, server), await connect(TcpClient, server)
    model.script["generate"] = ["Saved", pause := Pause(), " late"]
    await alice.send("assistant", "refunds")
    await eventually(lambda: len(alice.pieces) == 2)

    mysql.stop()
    try:
        pause.set()
        with pytest.raises(SendRefused):
            await alice.send(bob.user_id, "retried", local_id=1)
        assert (server.request("/ready")[0], server.request("/health")[0]) == (503, 200)
    finally:
        mysql.start()

    await alice.send(bob.user_id, "retried", local_id=1)
    assert await bob.receives(1) == ["retried"]
    assert await alice.receives(1) == ["Saved late"]
    assert "retried" not in server.log
