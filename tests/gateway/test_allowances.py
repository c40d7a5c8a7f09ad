"""What visitors can cost a server with the default limits, and how they are shut out."""

import asyncio
import time

import pytest

from messaging.allowances import Allowances
from messaging.logins import Login
from messaging.shared_limits import SharedLimits
from messaging.users import Role
from protocol.errors import Refused, Status
from storage.cluster.bus import Bus
from tests.support.clients import SendRefused, TcpClient, WsClient


def allowed_of(attempts):
    count = 0
    with pytest.raises(Refused):
        for attempt in attempts:
            attempt()
            count += 1
    return count


async def test_new_guests_at_one_address_share_their_allowance():
    allowances = Allowances(SharedLimits(Bus(), "secret", enabled=True))
    guests = [Login(f"guest-{n}", "tab", Role.GUEST) for n in range(1000)]
    assert 600 <= allowed_of(lambda g=g: allowances.ask_in_chat(g, "here") for g in guests) < 605
    assert allowed_of(lambda g=g: allowances.store(g, "here", 200_000) for g in guests) == 104
    votes = (allowances.vote(guest, "here") for guest in guests)
    assert 600 <= (await asyncio.gather(*votes, return_exceptions=True)).count(None) < 605
    allowances.ask_in_chat(guests[-1], "elsewhere")
    allowances.store(Login("member", "pc", Role.MEMBER), "here", 3_000_000)


async def test_a_guest_is_limited_in_chat_too_and_shut_out_with_guests_off(new_server, connect):
    server = new_server().start()
    guest = await connect(WsClient, server, server.guest())
    with pytest.raises(SendRefused):
        await guest.send("guide", "", content={"type": 1, "binaryContent": "QUJD" * 100_000})

    started, searches = time.monotonic(), 0
    while server.request("/api/search", {"query": "x"}, guest.login.token)[0] == 200:
        searches += 1
    assert 120 <= searches <= 121 + (time.monotonic() - started) / 2
    with pytest.raises(SendRefused):
        await asyncio.gather(*(guest.send("guide", "hello") for _ in range(5)))
    statuses = await asyncio.gather(*(guest.status("AV", 1, "up") for _ in range(150)))
    assert set(statuses[:120]) == {Status.NO_PERMISSION} and Status.RATE_LIMITED in statuses
    vote = {"reference": "", "vote": "up"}
    assert 429 in [server.request("/api/votes", vote, guest.login.token)[0] for _ in range(5)]
    assert not (await guest.settle()).closed.is_set()

    server.stop()
    server.settings["FEIDA_GUESTS"] = "off"
    assert server.start().request("/ask", {"question": "x"}, guest.login.token)[0] == 401
    with pytest.raises(ConnectionError):
        await connect(TcpClient, server, guest.login)
    assert "Traceback" not in server.log


async def test_a_new_token_ends_the_connections_of_the_old_one(server, connect, transport):
    old = await connect(transport, server)
    login = server.login(old.user_id, old.login.client_id)
    await asyncio.wait_for(old.closed.wait(), 10)
    assert not (await connect(transport, server, login)).closed.is_set()
