"""An installation with something of everything in it, and all that its database holds."""

import random
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pymysql
from yarl import URL

from tests.media.site import PNG
from tests.support.admin_calls import call, transfer
from tests.support.clients import TcpClient, eventually
from tests.support.desk import Staffer
from tests.support.server import free_port
from tests.support.ws_client import NativeClient

ODD_TEXT = "茶 😀 nul:\0 '\"\\ %s \r\n end "
PICTURE = PNG + random.Random(1).randbytes(600_000)
SETTINGS = {"tea": "1", "Tea": "2", " tea": "3 "}


async def furnish(server, connect):
    """Its `assistant` must know the tea shop, and its webhooks be allowed to reach loopback."""
    unheard = f"http://127.0.0.1:{free_port()}"
    await call(server, "/api/webhooks", {"name": "Shop", "url": unheard})
    key = (await call(server, "/api/keys", {"name": "Shop", "scope": "ask"}))["secret"]
    staff = Staffer(server, server.team_login())
    ann = await connect(NativeClient, server, server.login("ann"))
    other_ann = await connect(TcpClient, server, server.login("Ann"))
    await ann.call("FAR", "Ann", "hello")
    await other_ann.call("FHR", "ann")
    await ann.send("Ann", ODD_TEXT)
    await ann.call("MR", await ann.send("Ann", "never mind"))
    group = await ann.call("GC", "茶友 😀", "Ann")
    await other_ann.send(group, "In the group")
    for name, value in SETTINGS.items():
        await ann.call("UP", 1, name, value)
    grant = await ann.call("GMURL", 1, f"1-ann-{10**12}-tea.png")
    assert (await transfer("PUT", grant["url"], PICTURE))[0] == 200

    await call(server, "/api/knowledge/items?id=hours", {"answer": "From 7 to 11."}, "PATCH")
    samovar = {"question": "How big is a samovar?", "answer": "It holds five litres."}
    await call(server, "/api/knowledge/items", samovar)
    await ann.ask("What are your opening hours?")
    await ann.call("AV", ann.inbox[-1].id, "up")
    asked = await call(server, "/ask", {"question": "Is shipping free?", "userid": "7"}, key=key)
    await call(server, "/api/votes", {"reference": asked["reference"], "vote": "down"}, key=key)
    guest = await connect(NativeClient, server, server.guest())
    await guest.call("HOM", text="Call me", contact="guest@example.com")
    await staff.do("claim", guest)
    await staff.do("notes", guest, text="A private note")
    await staff.do("reply", guest, text="Here I am")
    await eventually(lambda: "Here I am" in guest.texts)
    picture = URL(grant["domain"]).raw_path
    return SimpleNamespace(ann=ann, guest=guest, staff=staff, group=group, key=key, picture=picture)


async def check_furnished(server, connect, made):
    """With the logins and keys from before."""
    ann = await connect(NativeClient, server, made.ann.login)
    assert ODD_TEXT in [said.text for said in await ann.history("Ann")]
    assert "In the group" in ann.texts and "Ann" in await ann.friends()
    assert await transfer("GET", server.url + made.picture) == (200, PICTURE)
    for query, found in (("opening hours", "From 7 to 11."), ("samovar", "five litres")):
        reply = await call(server, "/api/search", {"query": query}, key=made.key)
        assert found in reply["results"][0]["text"]
    made.staff.server = server
    assert "A private note" in str(await made.staff.transcript(made.guest))
    guest = await connect(NativeClient, server, made.guest.login, made.guest.cursor)
    await made.staff.attempt("claim", guest)  # In time it leaves someone who is not at the desk.
    await made.staff.do("reply", guest, text="Still here")
    await eventually(lambda: "Still here" in guest.texts)
    return ann


def opened(server):
    if not (address := server.settings.get("FEIDA_DATABASE_URL")):
        return closing(sqlite3.connect(server.data / "feida.db", isolation_level=None))
    url = URL(address)
    return pymysql.connect(
        host=url.host, port=url.port, user=url.user, database=url.name, autocommit=True
    )


def query(server, sql):
    with opened(server) as connection:
        (cursor := connection.cursor()).execute(sql)
        return list(cursor.fetchall())


def contents(server):
    """Each table's rows, but for what a backup or a restore itself writes, and who is running."""
    with opened(server) as connection:
        cursor, found = connection.cursor(), {}
        is_sqlite = isinstance(connection, sqlite3.Connection)
        listing = "SELECT name FROM sqlite_master WHERE type = 'table'"
        cursor.execute(listing if is_sqlite else "SHOW TABLES")
        for (table,) in cursor.fetchall():
            cursor.execute(f"SELECT * FROM {table} {_OTHER_ROWS.get(table, '')}")
            found[table] = sorted(cursor.fetchall(), key=repr)
    return found


_OTHER_ROWS = {
    "audit_log": "WHERE action NOT IN ('back_up', 'restore')",
    "team_settings": "WHERE name != 'restored'",
    **dict.fromkeys(("nodes", "leases", "desk_streams"), "LIMIT 0"),
}
