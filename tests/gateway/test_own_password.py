"""Staff and admins change their own password."""

import pytest

from messaging.service import Messaging
from messaging.users import Role
from protocol.errors import Refused
from storage.cluster.membership import Cluster
from tests.support.clients import WsClient
from tests.support.server import PASSWORD, Login

NEW = "一个新的密码 with spaces"


async def test_a_change_needs_the_current_one_and_ends_the_other_logins(server, connect):
    own = server.team_login()

    def sign_in(password):
        body = {"account": own.user_id, "password": password, "clientId": "phone"}
        return server.request("/api/public/sessions", body, key=None)

    def change(current, new):
        body = {"current": current, "new": new}
        return server.request("/api/me/password", body, own.token, "PUT")[0]

    other = Login(own.user_id, "phone", sign_in(PASSWORD)[1]["token"])
    phone = await connect(WsClient, server, other)
    assert (change(NEW, NEW), change(PASSWORD, "short"), change(PASSWORD, NEW)) == (403, 400, 200)
    await phone.closed.wait()
    assert [server.request("/api/me", key=each.token)[0] for each in (own, other)] == [200, 401]
    assert (sign_in(PASSWORD)[0], sign_in(NEW)[0]) == (401, 200)
    (entry,) = server.request(f"/api/audit?action=change_password&contains={own.user_id}")[1][
        "entries"
    ]
    assert (entry["target"], entry["detail"]) == ("", "")


async def test_a_sign_in_that_checked_the_old_password_gets_no_login(database):
    messaging = await Messaging.open(database, Cluster())
    await messaging.users.ensure("ann", Role.MEMBER, "Ann")
    with pytest.raises(Refused, match="just been changed"):
        await messaging.logins.issue("ann", "phone", password_hash="of the old one")
