"""Changes to accounts with the links that follow them, for the console and `feida user` alike."""

from msgspec import UNSET, UnsetType
from msgspec.structs import astuple

from messaging.sign_in.accounts import Account, Accounts
from messaging.sign_in.links import Links, link_address
from messaging.users import Role
from storage.database import Database


class ChangedAccount(Account):
    """`link` sets their password, once. It is given when they need one, and never again."""

    link: str | UnsetType = UNSET


class Administration:
    def __init__(self, database: Database, address: str) -> None:
        """`address` is where a link leads."""
        self.accounts = Accounts(database)
        self._links = Links(database)
        self._address = address

    async def add(
        self, user_id: str, role: Role, name: str, mobile: str | None, email: str | None
    ) -> ChangedAccount:
        await self.accounts.add(user_id, role, name, mobile, email)
        return await self._outcome(user_id, with_link=role != Role.MEMBER or not (mobile or email))

    async def change(
        self,
        account: Account,
        role: Role | None,
        name: str | None,
        mobile: str | None,
        email: str | None,
    ) -> ChangedAccount:
        await self.accounts.change(account, role, name, mobile, email)
        is_promoted = account.role == Role.MEMBER and role not in (None, Role.MEMBER)
        # A new role voids the link of someone who has not used it yet.
        is_invited = role in (Role.STAFF, Role.ADMIN) and not account.has_password
        needs_link = is_promoted or (is_invited and role != account.role)
        return await self._outcome(account.user_id, with_link=needs_link and not account.disabled)

    async def disable(self, account: Account) -> ChangedAccount:
        await self.accounts.disable(account)
        return await self._outcome(account.user_id)

    async def enable(self, account: Account) -> ChangedAccount:
        await self.accounts.enable(account)
        return await self._outcome(account.user_id)

    async def reset(self, account: Account) -> ChangedAccount:
        await self.accounts.reset(account)
        return await self._outcome(account.user_id, with_link=True)

    async def link(self, user_id: str | None) -> str:
        """With no user, it creates an admin."""
        return link_address(self._address, await self._links.make(user_id))

    async def _outcome(self, user_id: str, *, with_link: bool = False) -> ChangedAccount:
        account = ChangedAccount(*astuple(await self.accounts.by_id(user_id)))
        if with_link:
            account.link = await self.link(user_id)
        return account
