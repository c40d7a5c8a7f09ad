"""What the `feida user` commands do and print."""

from collections.abc import Awaitable, Callable

import msgspec

from feida.console import show, show_json, table
from feida.data_folder import DataFolder
from feida.listeners import address_to_open
from feida.settings import Settings
from feida.wiring import note_if_new, open_database
from messaging.sign_in.accounts import Account, Accounts
from messaging.sign_in.codes import CODE_MINUTES
from messaging.sign_in.links import LINK_HOURS, Links, link_address
from messaging.users import Role
from storage.database import Database

_HEADINGS = ("ID", "ROLE", "NAME", "MOBILE", "E-MAIL", "")


async def administer(
    settings: Settings, job: Callable[["UserAdmin"], Awaitable[None]], *, as_json: bool
) -> None:
    # The server may have been given its port by a flag.
    last_served = DataFolder(settings.data).address_file
    address = settings.public_url or (
        last_served.read_text()
        if last_served.exists()
        else address_to_open(settings, settings.port)
    )
    note_if_new(settings)
    async with open_database(settings) as database:
        await job(UserAdmin(database, address, as_json=as_json))


class UserAdmin:
    def __init__(self, database: Database, address: str, *, as_json: bool) -> None:
        self._accounts = Accounts(database)
        self._links = Links(database)
        self._address = address
        self._as_json = as_json

    async def add(
        self, user_id: str, role: str, name: str, mobile: str | None, email: str | None
    ) -> None:
        await self._accounts.add(user_id, Role(role), name, mobile, email)
        await self._report(user_id, "Added", with_link=role != Role.MEMBER or not (mobile or email))

    async def change(
        self, user: str, role: str | None, name: str | None, mobile: str | None, email: str | None
    ) -> None:
        account = await self._accounts.find(user)
        await self._accounts.change(account, Role(role) if role else None, name, mobile, email)
        is_promoted = account.role == Role.MEMBER and role not in (None, Role.MEMBER)
        await self._report(
            account.user_id, "Changed", with_link=is_promoted and not account.disabled
        )

    async def disable(self, user: str) -> None:
        await self._accounts.disable(account := await self._accounts.find(user))
        await self._report(account.user_id, "Disabled")

    async def enable(self, user: str) -> None:
        await self._accounts.enable(account := await self._accounts.find(user))
        await self._report(account.user_id, "Enabled")

    async def reset(self, user: str) -> None:
        await self._accounts.reset(account := await self._accounts.find(user))
        await self._report(account.user_id, "Reset", with_link=True)

    async def show_all(self) -> None:
        people = await self._accounts.people()
        rows = [_HEADINGS, *map(_cells, people)]
        self._say(people, table(rows) if people else "There are no users yet.")

    async def show_code(self, account: str) -> None:
        code = await self._accounts.make_code(account)
        self._say({"code": code}, f"{code} signs {account} in once, within {CODE_MINUTES} minutes.")

    async def show_admin_link(self) -> None:
        link = link_address(self._address, await self._links.make(None))
        self._say(
            {"link": link}, f"This link creates an admin, once, within {LINK_HOURS} hours:\n{link}"
        )

    async def _report(self, user_id: str, verb: str, *, with_link: bool = False) -> None:
        facts, text = msgspec.to_builtins(await self._accounts.by_id(user_id)), f"{verb} {user_id}."
        if with_link:
            facts["link"] = link = link_address(self._address, await self._links.make(user_id))
            text += f" This link sets their password, once, within {LINK_HOURS} hours:\n{link}"
        self._say(facts, text)

    def _say(self, facts: object, text: str) -> None:
        if self._as_json:
            show_json(facts)
        else:
            show(f"{text}\n")


def _cells(account: Account) -> tuple[str, ...]:
    state = "disabled" if account.disabled else ""
    return (
        account.user_id,
        account.role,
        account.display_name,
        account.mobile or "",
        account.email or "",
        state,
    )
