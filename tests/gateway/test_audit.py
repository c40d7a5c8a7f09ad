"""The audit log: what it records, what it leaves out, and how it is read."""

import re
import secrets
from unittest.mock import Mock
from urllib.parse import urlencode

from typer.main import get_command

from feida import cli
from feida.audited_commands import ACTIONS
from feida.wiring import WEB_CLIENT
from gateway.api import operations_of
from gateway.http_app import build_app
from messaging import audit
from messaging.audit import Actor, AuditFilter, AuditLog

CHANGES_NOTHING = {
    "serve", "ask", "chat", "search", "eval", "encoder", "bot list", "bot show", "user list",
    "weights list", "knowledge list", "knowledge sites", "knowledge status", "knowledge blocked",
    "knowledge edits", "knowledge conflicts", "doctor",
}  # fmt: skip


def entries(server, **query):
    status, page = server.request(f"/api/audit?{urlencode(query)}")
    assert status == 200, page
    return page["entries"][::-1]


def told(entry):
    return entry["actorKind"], entry["actor"], entry["action"], entry["target"], entry["detail"]


def test_changes_are_recorded_with_who_made_them_and_without_what_they_said(server):
    admin, bot = server.team_login("admin", "Ada"), f"bot-{secrets.token_hex(4)}"
    made = server.request("/api/keys", {"name": f"{bot} key", "scope": "full"}, admin.token)[1]
    key, address = made["secret"], f"/api/bots/{bot}"
    assert server.request("/api/bots", {"id": bot}, admin.token)[0] == 201
    assert server.request("/api/bots", {"id": bot}, admin.token)[0] >= 400
    assert server.request(address, {"persona": "hush", "published": False}, key, "PATCH")[0] == 200
    assert server.request(address, key=key)[0] == 200
    assert server.request(address, key=server.login().token, method="DELETE")[0] == 403
    assert server.request(address, method="DELETE")[0] == 200

    found = entries(server, contains=bot.upper())
    assert list(map(told, found)) == [
        ("user", admin.user_id, "make_key", f"{bot} key", "scope: full"),
        ("user", admin.user_id, "add_bot", bot, ""),
        ("key", f"{bot} key", "change_bot", bot, "persona, published"),
        ("key", "", "remove_bot", bot, ""),
    ]
    assert (found[0]["actorName"], found[0]["address"]) == ("Ada", "127.0.0.1")
    assert entries(server, contains=bot, action="add_bot") == [found[1]]
    assert entries(server, contains=bot, limit=1, offset=1) == [found[2]]
    assert entries(server, contains=bot, since=found[-1]["at"] + 1) == []
    assert entries(server, contains=bot, until=found[0]["at"]) == []
    assert entries(server, contains=f"{bot[:-1]}_") == []


def test_commands_are_recorded_by_a_users_id_and_never_their_contact(server):
    user = f"user-{secrets.token_hex(4)}"
    assert server.run("user", "add", user, "--email", f"{user}@example.com").returncode == 0
    assert server.run("user", "add", user).returncode != 0
    assert server.run("user", "disable", f"{user}@example.com").returncode == 0
    assert [(kind, *rest) for kind, _, *rest in map(told, entries(server, contains=user))] == [
        ("command", "add_user", user, "role: member"),
        ("command", "disable_user", user, ""),
    ]


async def test_the_log_is_bounded_and_keeps_no_secret_of_an_address(database, monkeypatch):
    monkeypatch.setattr(audit, "KEPT_ENTRIES", 3)
    monkeypatch.setattr(audit, "_PAGE", 2)
    log = AuditLog(database)
    for target in ("old", "https://me:p@ss@example.com/a?token=1 b", "\0\udcff", "长" * 999):
        await log.record(Actor("key", ""), "", "ingest", "", target, "")
    assert [entry.target async for page in log.pages(AuditFilter()) for entry in page] == [
        "长" * 199 + "…",
        "\ufffd\ufffd",
        "https://example.com/a b",
    ]


def test_every_command_is_audited_or_changes_nothing():
    def names(command, prefix=""):
        for name, inner in command.commands.items():
            yield from names(inner, f"{name} ") if hasattr(inner, "commands") else [prefix + name]

    assert set(names(get_command(cli.app))) == ACTIONS.keys() | CHANGES_NOTHING


def test_every_audited_action_has_a_name_in_both_languages():
    source = (WEB_CLIENT.parent / "src/team/audit/actions.ts").read_text()
    worded = re.findall(r'(\w+): \[\s*"[^"]+",\s*"[^"]*[\u4e00-\u9fff]', source)
    operations = operations_of(build_app(Mock(), WEB_CLIENT))
    audited = {each.name for each in operations if each.is_audited} | {*ACTIONS.values()}
    assert audited - {*worded} == set()
