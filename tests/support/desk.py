"""A member of staff, as the desk's API sees one."""

import asyncio
import json

import aiohttp
from sqlalchemy import update

from storage.desk_tables import desk_chats
from storage.tables import users
from tests.support.client_base import eventually
from tests.support.turns import database_of


class Staffer:
    def __init__(self, server, login):
        self.server, self.id, self.token = server, login.user_id, login.token
        self.events = []
        self.stream = None

    async def request(self, path, body=None, method=None):
        call = (f"/api/desk/{path}", body, self.token, method)
        return await asyncio.to_thread(self.server.request, *call)

    async def get(self, path):
        status, reply = await self.request(path)
        assert status == 200, reply
        return reply

    async def attempt(self, action, customer, bot="assistant", **body):
        return await self.request(f"chats/{bot}/{customer.user_id}/{action}", body)

    async def do(self, action, customer, **body):
        status, reply = await self.attempt(action, customer, **body)
        assert status == 200, reply
        return reply

    async def chat(self, customer, bot="assistant"):
        return (await self.get(f"chats/{bot}/{customer.user_id}"))["chat"]

    async def transcript(self, customer, query=""):
        return (await self.get(f"chats/assistant/{customer.user_id}/messages{query}"))["messages"]

    async def listed(self, listing):
        return [c["customer"]["id"] for c in (await self.get(f"chats?list={listing}"))["chats"]]

    async def set_away(self, away=True):
        return await self.request("status", {"away": away}, "PUT")

    async def sit_down(self):
        """Returns once they are online."""
        await self.set_away(False)
        self.events = []
        self.stream = asyncio.create_task(self._listen())
        await eventually(lambda: self.events)
        return self

    async def vanish(self):
        if self.stream:
            self.stream.cancel()
            await asyncio.gather(self.stream, return_exceptions=True)

    def heard_of(self, customer):
        changed = (chat for event in self.events for chat in event.get("chats", ()))
        return [chat for chat in changed if chat["customer"]["id"] == customer.user_id]

    async def _listen(self):
        headers = {"Authorization": f"Bearer {self.token}"}
        async with (
            aiohttp.ClientSession(headers=headers, read_bufsize=2**22) as session,
            session.get(f"{self.server.url}/api/desk/stream") as response,
        ):
            async for line in response.content:
                if line.startswith(b"data:"):
                    self.events.append(json.loads(line[5:]))


def set_rules(server, **rules):
    status, reply = server.request("/api/desk/rules", rules, method="PUT")
    assert status == 200, reply


def close_chats(server):
    for listing in ("others", "queue", "followUps"):
        for chat in server.request(f"/api/desk/chats?list={listing}")[1]["chats"]:
            server.request(f"/api/desk/chats/{chat['bot']}/{chat['customer']['id']}/close", {})


def dismiss_team(server):
    """Its bots then have nobody behind them again."""

    async def demote():  # In SQL, since the API keeps the last admin.
        async with database_of(server) as database, database.transaction() as connection:
            team = users.c.role.in_(["staff", "admin"])
            await connection.execute(update(users).where(team).values(role="member"))

    if server.request("/api/users?role=team")[1]["total"]:
        close_chats(server)
        # Unlike asyncio.run, this leaves the browser's loop as the current one.
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            runner.run(demote())


def notices(client):
    return [said for said in client.inbox if said.type == 90]


async def told(client, words):
    """Waits until the last notice holds these words."""
    await eventually(lambda: any(words in said.detail for said in notices(client)[-1:]))
    return notices(client)[-1]


async def age(server, customer, minutes):
    """As if everything in the customer's chats had happened this much earlier."""
    columns, ms = desk_chats.c, minutes * 60_000
    earlier = {name: columns[name] - ms for name in ("moved_at", "active_at")}
    async with database_of(server) as database, database.transaction() as connection:
        change = update(desk_chats).filter_by(customer_id=customer.user_id)
        await connection.execute(change.values(earlier))
