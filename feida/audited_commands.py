"""Puts the commands that change or export something in the audit log."""

import getpass
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from typing import Any

import typer
import uvloop

from feida.options import settings_from
from protocol.errors import Refused

ACTIONS = {
    "ingest": "ingest",
    "import": "import_server",
    "backup": "back_up",
    "restore": "restore",
    "train": "train",
    "weights rollback": "roll_back_weights",
    "bot add": "add_bot",
    "bot set": "change_bot",
    "bot publish": "publish_bot",
    "bot unpublish": "unpublish_bot",
    "bot remove": "remove_bot",
    "knowledge add": "add_item",
    "knowledge edit": "change_item",
    "knowledge delete": "delete_item",
    "knowledge remove": "remove_source",
    "knowledge block": "block_item",
    "knowledge unblock": "unblock_item",
    "knowledge resolve": "resolve_edit",
    "knowledge export": "export_knowledge",
    "user add": "add_user",
    "user set": "change_user",
    "user disable": "disable_user",
    "user enable": "enable_user",
    "user reset": "reset_user",
    "user code": "make_sign_in_code",
    "user admin-link": "make_admin_link",
}
"""By the name of the HTTP operation that does the same, where there is one."""
_TARGETS = (
    "bot_id",
    "user_id",
    "item_id",
    "entry_id",
    "ids",
    "edit_ids",
    "sources",
    "source",
    "archive",
)
_FACTS = ("role", "version", "keep")


def audit_commands(app: typer.Typer, prefix: str = "") -> None:
    for group in app.registered_groups:
        assert group.typer_instance
        audit_commands(group.typer_instance, f"{group.name} ")
    for command in app.registered_commands:
        assert command.callback
        name = prefix + (command.name or command.callback.__name__.replace("_", "-"))
        if name in ACTIONS:
            command.callback = _audited(ACTIONS[name], command.callback)


def _audited(action: str, command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**given: Any) -> None:
        try:
            command(**given)
        except (typer.Exit, KeyboardInterrupt) as end:
            # One keeps the sources that it got through, and the other a file that lacks media.
            if action == "ingest" or (action == "back_up" and isinstance(end, typer.Exit)):
                uvloop.run(_record(action, given, "incomplete"))
            raise
        if not given.get("dry_run"):
            facts = (f"{name}: {given[name]}" for name in _FACTS if given.get(name) is not None)
            uvloop.run(_record(action, given, ", ".join(facts)))

    return run


async def _record(action: str, given: Mapping[str, Any], detail: str) -> None:
    from feida.data_folder import DataFolder
    from feida.databases import database_of
    from messaging.audit import Actor, AuditLog
    from messaging.sign_in.accounts import Accounts

    found = next(filter(None, map(given.get, _TARGETS)), "")
    target = " ".join(found) if isinstance(found, list) else str(found)
    settings = settings_from(data=given["data"])
    database = database_of(settings, DataFolder(settings.data))
    try:
        if account := given.get("user") or given.get("account"):
            with suppress(Refused):  # Their id is kept, never a phone number or an address.
                target = (await Accounts(database).find(account)).user_id
        actor = Actor("command", _system_account())
        await AuditLog(database).record(actor, "", action, given.get("bot", ""), target, detail)
    finally:
        await database.close()


def _system_account() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return ""
