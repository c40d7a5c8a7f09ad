"""Users and roles. Logins that a change revokes have ended when its reply is sent."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct, structs

from gateway.api import Call, Routes
from gateway.fields import Offset
from gateway.http_auth import Access
from messaging.sign_in.accounts import Account, Accounts
from messaging.sign_in.administration import Administration, ChangedAccount
from messaging.sign_in.directory import AccountPage, page_of_accounts
from messaging.users import Role
from protocol.errors import Refused, Status
from storage.tables import ACCOUNT_LENGTH, ID_LENGTH

routes = Routes("Users")

_Role: TypeAlias = Literal["admin", "staff", "member"]
_Text: TypeAlias = Annotated[str, Meta(max_length=ACCOUNT_LENGTH)]


class UserQuery(Struct, forbid_unknown_fields=True):
    """`search` is any part of an id, name or contact. `team` stands for admins and staff."""

    search: _Text = ""
    role: _Role | Literal["guest", "team"] | None = None
    offset: Offset = 0
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


class NewUser(Struct, rename="camel", forbid_unknown_fields=True):
    user_id: Annotated[str, Meta(min_length=1, max_length=ID_LENGTH)]
    role: _Role = "member"
    display_name: _Text = ""
    mobile: _Text | None = None
    email: _Text | None = None


class UserChange(Struct, rename="camel", forbid_unknown_fields=True):
    """A field that is left out stays as it is. An empty contact is removed."""

    role: _Role | None = None
    display_name: _Text | None = None
    mobile: _Text | None = None
    email: _Text | None = None


@routes.get("/api/users", Access.ADMIN)
async def list_users(call: Call, query: UserQuery) -> AccountPage:
    """Lists admins, staff, members and guests, in that order and then by id."""
    roles = ["admin", "staff"] if query.role == "team" else [query.role] if query.role else []
    database = call.services.database
    return await page_of_accounts(database, query.search, roles, query.offset, query.limit)


@routes.post("/api/users", Access.OWNER, status=201)
async def add_user(call: Call, body: NewUser) -> ChangedAccount:
    """Adds a user. Staff, admins and anyone with no contact get a link to choose a password."""
    call.audit(target=body.user_id, detail=f"role: {body.role}")
    return await _administration(call).add(
        body.user_id, Role(body.role), body.display_name, body.mobile, body.email
    )


@routes.get("/api/users/{id}", Access.ADMIN)
async def show_user(call: Call, id: str) -> Account:
    """Gives one account."""
    return await Accounts(call.services.database).by_id(id)


@routes.patch("/api/users/{id}", Access.OWNER, errors=(409,))
async def change_user(call: Call, id: str, body: UserChange) -> ChangedAccount:
    """Changes the fields that are given. A new role ends the user's logins."""
    account = await show_user(call, id)
    if role := Role(body.role) if body.role not in (None, account.role) else None:
        _refuse_own(call, id)
    given = [name for name, value in structs.asdict(body).items() if value is not None]
    call.audit(detail=f"role: {role}" if role else ", ".join(given))
    changed = await _administration(call).change(
        account, role, body.display_name, body.mobile, body.email
    )
    await call.services.messaging.end_revoked_logins()
    return changed


@routes.post("/api/users/{id}/disable", Access.OWNER, errors=(409,))
async def disable_user(call: Call, id: str) -> ChangedAccount:
    """Ends a user's logins and connections, and refuses new ones. Their messages stay."""
    _refuse_own(call, id)
    changed = await _administration(call).disable(await show_user(call, id))
    await call.services.messaging.end_revoked_logins()
    return changed


@routes.post("/api/users/{id}/enable", Access.OWNER)
async def enable_user(call: Call, id: str) -> ChangedAccount:
    """Lets a disabled user sign in again."""
    return await _administration(call).enable(await show_user(call, id))


@routes.post("/api/users/{id}/reset", Access.OWNER, errors=(409,))
async def reset_user(call: Call, id: str) -> ChangedAccount:
    """Ends a user's logins, forgets their password, and gives a link to choose a new one."""
    _refuse_own(call, id)
    changed = await _administration(call).reset(await show_user(call, id))
    await call.services.messaging.end_revoked_logins()
    return changed


def _administration(call: Call) -> Administration:
    return Administration(call.services.database, call.services.addresses.base_url(call.request))


def _refuse_own(call: Call, user_id: str) -> None:
    if call.login and call.login.user_id == user_id:
        raise Refused(Status.ALREADY_REQUESTED, "That would lock you out. Ask another admin.")
