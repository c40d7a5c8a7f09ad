"""The `feida user` commands. They work with or without a running server."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

import typer
import uvloop

from feida.options import AsJson, Data, settings_from

if TYPE_CHECKING:
    from feida.user_admin import UserAdmin

app = typer.Typer(help="Add, list, change, disable and reset users.", no_args_is_help=True)

_Role: TypeAlias = Literal["member", "staff", "admin"]
_Who: TypeAlias = Annotated[str, typer.Argument(help="A user id, phone number or e-mail address.")]
_Name: TypeAlias = Annotated[str | None, typer.Option(help="The display name.")]
_Contact: TypeAlias = Annotated[str | None, typer.Option(help="Where sign-in codes go.")]


@app.command()
def add(
    user_id: str,
    name: _Name = None,
    mobile: _Contact = None,
    email: _Contact = None,
    role: _Role = "member",
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Add a user. Staff, and anyone who cannot be sent a code, get a link to choose a password."""
    _run(data, as_json, lambda admin: admin.add(user_id, role, name or "", mobile, email))


@app.command("list")
def list_users(data: Data = None, as_json: AsJson = False) -> None:
    """List members, staff and admins."""
    _run(data, as_json, lambda admin: admin.show_all())


@app.command("set")
def change(
    user: _Who,
    name: _Name = None,
    mobile: _Contact = None,
    email: _Contact = None,
    role: _Role | None = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Change a user. An empty value removes a contact, and a new role ends their logins."""
    _run(data, as_json, lambda admin: admin.change(user, role, name, mobile, email))


@app.command()
def disable(user: _Who, data: Data = None, as_json: AsJson = False) -> None:
    """End a user's logins and connections, and refuse new ones. Their messages stay."""
    _run(data, as_json, lambda admin: admin.disable(user))


@app.command()
def enable(user: _Who, data: Data = None, as_json: AsJson = False) -> None:
    """Let a disabled user sign in again."""
    _run(data, as_json, lambda admin: admin.enable(user))


@app.command()
def reset(user: _Who, data: Data = None, as_json: AsJson = False) -> None:
    """End a user's logins, forget their password, and print a link to choose a new one."""
    _run(data, as_json, lambda admin: admin.reset(user))


@app.command()
def code(
    account: Annotated[str, typer.Argument(help="A phone number or e-mail address.")],
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Print a sign-in code, to pass on by hand."""
    _run(data, as_json, lambda admin: admin.show_code(account))


@app.command()
def admin_link(data: Data = None, as_json: AsJson = False) -> None:
    """Print a new one-time link that creates an admin."""
    _run(data, as_json, lambda admin: admin.show_admin_link())


def _run(data: Path | None, as_json: bool, job: Callable[["UserAdmin"], Awaitable[None]]) -> None:
    from feida.user_admin import administer

    uvloop.run(administer(settings_from(data=data), job, as_json=as_json))
