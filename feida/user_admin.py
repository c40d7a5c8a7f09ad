"""What the `feida user` commands do and print."""

from collections.abc import Awaitable, Callable

from feida.console import show, show_json, table
from feida.data_folder import DataFolder
from feida.databases import note_if_new, open_for_command
from feida.listeners import address_to_open
from feida.settings import Settings
from messaging.sign_in.accounts import Account
from messaging.sign_in.administration import Administration, ChangedAccount
from messaging.sign_in.codes import CODE_MINUTES
from messaging.sign_in.links import LINK_HOURS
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
    async with open_for_command(settings) as database:
        await job(UserAdmin(database, address, as_json=as_json))


class UserAdmin:
    def __init__(self, database: Database, address: str, *, as_json: bool) -> None:
        self._admin = Administration(database, address)
        self._accounts = self._admin.accounts
        self._as_json = as_json

    async def add(
        self, user_id: str, role: str, name: str, mobile: str | None, email: str | None
    ) -> None:
        self._report("Added", await self._admin.add(user_id, Role(role), name, mobile, email))

    async def change(
        self, user: str, role: str | None, name: str | None, mobile: str | None, email: str | None
    ) -> None:
        account, new_role = await self._accounts.find(user), Role(role) if role else None
        self._report("Changed", await self._admin.change(account, new_role, name, mobile, email))

    async def disable(self, user: str) -> None:
        self._report("Disabled", await self._admin.disable(await self._accounts.find(user)))

    async def enable(self, user: str) -> None:
        self._report("Enabled", await self._admin.enable(await self._accounts.find(user)))

    async def reset(self, user: str) -> None:
        self._report("Reset", await self._admin.reset(await self._accounts.find(user)))

    async def show_all(self) -> None:
        people = await self._accounts.people()
        rows = [_HEADINGS, *map(_cells, people)]
        self._say(people, table(rows) if people else "There are no users yet.")

    async def show_code(self, account: str) -> None:
        code = await self._accounts.make_code(account)
        self._say({"code": code}, f"{code} signs {account} in once, within {CODE_MINUTES} minutes.")

    async def show_admin_link(self) -> None:
        link = await self._admin.link(None)
        self._say(
            {"link": link}, f"This link creates an admin, once, within {LINK_HOURS} hours:\n{link}"
        )

    def _report(self, verb: str, account: ChangedAccount) -> None:
        text = f"{verb} {account.user_id}."
        if link := account.link:
            text += f" This link sets their password, once, within {LINK_HOURS} hours:\n{link}"
        self._say(account, text)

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
