"""Users and roles over HTTP."""

import asyncio
import secrets
from urllib.parse import quote, urlencode

from sqlalchemy import update

from messaging.sign_in.accounts import Accounts
from messaging.users import Role
from protocol.errors import Refused
from storage.tables import users
from tests.support.clients import WsClient
from tests.support.server import PASSWORD, Login


def use(server, link):
    assert link.startswith(f"{server.url}/#link=")
    body = {"link": link.partition("=")[2], "password": PASSWORD, "clientId": "pc"}
    reply = server.request("/api/public/links/use", body)[1]
    return Login(reply["userId"], "pc", reply["token"])


async def test_a_demotion_disabling_or_reset_ends_open_sessions(server, connect):
    boss = server.team_login("admin")
    for action, body in [("", {"role": "staff"}), ("/disable", {}), ("/reset", {})]:
        other = server.team_login("admin")
        client, method = await connect(WsClient, server, other), "POST" if action else "PATCH"
        path = f"/api/users/{other.user_id}{action}"
        assert server.request(path, body, other.token, method)[0] == 409
        status, changed = server.request(path, body, boss.token, method)
        assert status == 200 and ("link" in changed) == (action == "/reset")
        assert server.request("/api/users", key=other.token)[0] == 401
        await asyncio.wait_for(client.closed.wait(), 10)
    assert server.request("/api/users", key=use(server, changed["link"]).token)[0] == 200


def test_users_are_found_paged_and_changed(server):
    def found(**query):
        page = server.request(f"/api/users?{urlencode(query)}")[1]
        return [user["userId"].removeprefix(tag) for user in page["users"]], page["total"]

    def change(user_id, **body):
        return server.request(f"/api/users/{quote(tag + user_id, '')}", body, method="PATCH")

    tag = secrets.token_hex(4)
    for user_id, role in [("a", "member"), ("b/{?}", "member"), ("c", "staff"), ("d", "admin")]:
        status, added = server.request("/api/users", {"userId": tag + user_id, "role": role})
        assert status == 201 and not added["hasPassword"]
    assert found(search=tag.upper()) == (["d", "c", "a", "b/{?}"], 4)
    assert found(search=tag, offset=1, limit=2) == (["c", "a"], 4)
    assert found(search=tag, role="member", offset=1) == (["b/{?}"], 2)
    assert found(search=tag, role="team") == (["d", "c"], 2)
    assert found(search=f"{tag[:3]}%") == found(search="\0") == found(search="assistant") == ([], 0)

    mobile = f"139{secrets.randbelow(10**8):08}"
    assert change("b/{?}", displayName=f"王小明{tag}", mobile=mobile)[0] == 200
    assert found(search=f"小明{tag}") == found(search=f"+86 {mobile}") == (["b/{?}"], 1)
    assert change("a", mobile=mobile)[0] == change("a", email="nobody")[0] == 400
    assert change("a ", displayName="x")[0] == 404
    assert use(server, change("c", role="admin")[1]["link"]).user_id == tag + "c"
    guest = server.guest().user_id
    assert found(search=guest, role="guest") == ([guest], 1)
    assert server.request(f"/api/users/{guest}", {"role": "admin"}, method="PATCH")[0] == 403


async def test_the_last_admin_survives_requests_at_once(database):
    accounts, names = Accounts(database), ["a", "b", "c", "d"]
    for name in [*names, "invited"]:
        await accounts.add(name, Role.ADMIN, "", None, None)
    for _ in range(5):
        async with database.transaction() as connection:
            await connection.execute(
                update(users)
                .where(users.c.id.in_(names))
                .values(role="admin", is_disabled=False, password_hash="set")
            )
        a, b, c, d = [await accounts.by_id(name) for name in names]
        outcomes = await asyncio.gather(
            *(accounts.disable(each) for each in (a, c)),
            *(accounts.change(each, Role.STAFF, None, None, None) for each in (b, d)),
            return_exceptions=True,
        )
        [refusal] = filter(None, outcomes)
        assert isinstance(refusal, Refused) and "last admin" in str(refusal)
        left = [one for one in await accounts.people() if one.role == "admin" and not one.disabled]
        assert sorted(one.has_password for one in left) == [False, True]
