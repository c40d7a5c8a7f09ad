"""`feida import`, run as a command, and what users then see on a real server."""

import json
import re
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest
from sqlalchemy import select

from feida import Client
from feida.client import Chat
from feida.databases import open_database
from feida.importing import run
from feida.settings import Settings
from messaging.clock import first_id_at, now_ms
from protocol import wire_pb2 as pb
from storage.errors import OperatorError
from storage.tables import inbox_entries, messages, metadata
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.python_client import client_for

START = 1_600_000_000_000
TEAM = Chat("team", is_group=True)
USERS = [
    {"id": "ann", "name": "安 🌸", "mobile": "+86 138 0000 0001", "company": "Tea", "gender": 2},
    {"id": "bob", "email": "Bob@Example.com", "mobile": None},
    {"id": "cat"},
]
# Only the columns that the manual's script reads.
OLD_TABLES = [
    "t_user (_uid TEXT, _display_name TEXT, _mobile TEXT, _email TEXT, _portrait TEXT,"
    " _gender INT, _address TEXT, _company TEXT, _social TEXT, _extra TEXT)",
    "t_user_status (_uid TEXT, _status INT)",
    "t_friend (_uid TEXT, _friend_uid TEXT, _alias TEXT, _state INT)",
    "t_group (_gid TEXT, _name TEXT, _owner TEXT, _type INT, _portrait TEXT, _extra TEXT)",
    "t_group_member (_gid TEXT, _mid TEXT, _type INT, _dt BIGINT)",
    "t_messages (_mid BIGINT, _from TEXT, _type INT, _target TEXT, _line INT, _data BLOB)",
]


def at(second):
    return first_id_at(START + 1000 * second) + 7


def said(second, sender="ann", target="bob", **content):
    line = {"id": at(second), "sender": sender, "target": target}
    return line | {"conversationType": int(target == "team")} | (content or {"text": f"m{second}"})


def protobuf(**fields):
    return pb.MessageContent(**fields).SerializeToString().hex()


def notice(kind, **facts):
    return {"type": kind, "data": b64encode(json.dumps(facts).encode()).decode()}


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, lines in ({"users": USERS} | files).items():
        text = "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines)
        (folder / f"{name}.jsonl").write_text(text)
    return folder


@pytest.fixture
async def settings(migrated, tmp_path):
    (tmp_path / "data").mkdir()
    await (await migrated.sqlite(tmp_path / "data" / "feida.db")).close()
    return Settings(data=tmp_path / "data", database_url=None)


@pytest.fixture
def each_settings(new_database, tmp_path):
    return Settings(data=tmp_path / "data", database_url=new_database().get("FEIDA_DATABASE_URL"))


def load(settings, folder, dry_run=False, skip_invalid=False):
    return run.import_folder(settings, folder, dry_run=dry_run, skip_invalid=skip_invalid)


async def dump(settings):
    async with open_database(settings) as database:
        tables = [table for table in metadata.tables.values() if table.name != "nodes"]
        return {table.name: set(await database.rows(select(table))) for table in tables}


async def test_a_team_moves_in(new_server, new_database, tmp_path, connect):
    server = new_server(new_database()).prepare()
    image = {"remoteMediaUrl": "https://old.example/a.png", "data": b"\xff\0"}
    source = write(
        tmp_path / "export",
        users=[*USERS, {"id": "dan"}, {"id": "eve"}, {"id": "gone", "disabled": 1}],
        friends=[{"user": "ann", "friend": "bob", "alias": "Bobby"}],
        groups=[{"id": "team", "name": "\u202eTeam\x07", "owner": "ann"}],
        members=[
            {"group": "team", "user": "bob", "type": 1},
            {"group": "team", "user": "cat", "type": 4, "leftAt": START + 6500},
            {"group": "team", "user": "dan", "type": 3, "joinedAt": START + 6500},
        ],
        messages=[
            said(7, "bob", "team"),
            said(3, protobuf=protobuf(type=80, content="ann", **image)),
            said(3, protobuf=protobuf(type=3, searchable_content="secret", **image)),
            said(2, "bob", "ann", protobuf=protobuf(type=3, **image)),
            said(1),
            said(5, "ann", "team", **notice(104, g="x", o="ann", n="<b>Team")),
            said(6, "cat", "team"),
            said(8, type=91),
            said(9, "bob", "team", type=400),
            *(said(second, "eve", "dan") for second in range(100, 1300)),
        ],
    )
    done = server.run("import", source, "--json")
    assert json.loads(done.stdout)["messages"] == {"new": 1206, "present": 0, "leftOut": 3}
    server.start()
    refused = server.run("import", source)
    assert (refused.returncode, refused.stderr) == (
        1,
        f"feida: A Feida server or another import is using {server.data}. Stop it first.\n",
    )

    await Client.request_code(server.url, "13800000001")
    (code,) = await eventually(lambda: re.findall(r"code for 13800000001: (\d+)", server.log))
    async with Client.with_code(server.url, "13800000001", code) as ann:
        (me,) = await ann.request("UPUI", ["ann"])
        assert (me["displayName"], me["company"], me["gender"]) == ("安 🌸", "Tea", 2)
        assert (await ann.request("FP", {"version": 0}))[-1]["alias"] == "Bobby"
        assert (await ann.request("GPGI", ["team"]))[0]["name"] == "Team"
        members = await ann.request("GPGM", {"groupId": "team"})
        assert {m["memberId"]: m["type"] for m in members} == {"ann": 2, "bob": 1, "dan": 3}
        text, picture, recalled = await ann.history("bob")
        assert (text.id, text.sent_at, text.text) == (at(1), START + 1000, "m1")
        assert (picture.sender, picture.url, picture.data) == ("bob", *image.values())
        assert (recalled.type, recalled.text, recalled.url) == (80, "", "")
        created = (await ann.history(TEAM))[0]
        assert json.loads(created.data) == {"g": "team", "o": "ann", "n": "<\u200bb>Team"}
        live = await ann.send(TEAM, "live")

    for transport in (WsClient, TcpClient):
        seen = {
            user: [m.id for m in (await connect(transport, server, server.login(user))).inbox]
            for user in ("bob", "cat", "dan")
        }
        assert seen["bob"] == [*map(at, (1, 2, 3, 5, 6, 7)), live]
        assert seen["cat"] == [at(5), at(6)]
        assert seen["dan"] == [*map(at, (7, *range(1100, 1300))), live]
    async with client_for(server, "eve") as eve:
        assert [m.text for m in await eve.history("dan", 2, before=at(102))] == ["m100", "m101"]
    assert server.request("/api/logins", {"userId": "gone", "clientId": "c"})[0] == 403


async def test_old_history_goes_before_what_an_inbox_holds(new_server, tmp_path, connect):
    server = new_server().start()
    login = server.login("bob")
    bob, cat = await connect(WsClient, server, login), await connect(WsClient, server)
    cursor = bob.cursor
    await bob.close()
    live = await cat.send("bob", "live")
    server.stop()
    users = [{"id": "ann"}, {"id": "bob", "existing": True}]
    source = write(tmp_path / "export", users=users, messages=[said(1)])
    assert server.run("import", source).stdout.endswith("Imported.\n")
    server.start()
    for client in (
        await connect(WsClient, server, login, cursor),
        await connect(TcpClient, server, server.login("bob")),
    ):
        assert [m.id for m in client.inbox] == [at(1), live]


async def test_only_a_whole_import_writes_and_only_once(each_settings, tmp_path, monkeypatch):
    files = {
        "friends": [{"user": "ann", "friend": "bob"}],
        "groups": [{"id": "team", "owner": "ann"}],
        "members": [{"group": "team", "user": "cat"}],
    }
    source = write(tmp_path / "export", messages=[said(1), said(2, "cat", "team")], **files)
    assert (await load(each_settings, source, dry_run=True)).messages.new == 2
    assert not each_settings.data.exists()
    empty = await dump(each_settings)
    assert len(empty["users"]) == 2  # The bots.
    assert not (await load(each_settings, source, dry_run=True)).imported

    fill_inboxes = run.fill_inboxes

    async def fail_at_the_end(connection, *more):
        await fill_inboxes(connection, *more)
        await connection.exec_driver_sql("SELECT * FROM no_such_table")

    with monkeypatch.context() as patch, pytest.raises(OperatorError, match="can be run again"):
        patch.setattr(run, "fill_inboxes", fail_at_the_end)
        await load(each_settings, source)
    assert await dump(each_settings) == empty

    await load(each_settings, source)
    first = await dump(each_settings)
    again = await load(each_settings, source)
    assert (again.problems, again.users.present, again.messages.present) == ([], 3, 2)
    assert await dump(each_settings) == first

    write(source, messages=[said(1, text="edited"), said(3)])
    assert (await load(each_settings, source)).messages.new == 1
    later = await dump(each_settings)
    assert first[messages.name] < later[messages.name]
    entries = sorted(row[1:] for row in later[inbox_entries.name] if row.user_id == "ann")
    assert entries == [(2, at(1)), (3, at(2)), (4, at(3))]
    read_marks = {row[1:4] for row in first["user_settings"] if row.user_id == "ann"}
    assert read_marks == {(1000, "0-0-bob", str(at(1))), (1000, "1-0-team", str(at(2)))}
    assert later["user_settings"] == first["user_settings"]


async def test_nobody_is_given_what_is_anothers(each_settings, tmp_path):
    team = {"id": "team", "owner": "ann"}
    await load(each_settings, write(tmp_path / "first", groups=[team], messages=[said(1)]))
    before = await dump(each_settings)
    source = write(
        tmp_path / "second",
        users=[
            {"id": "ann", "mobile": "13900000009"},
            {"id": "Ann", "mobile": "13800000001"},
            {"id": "cat", "name": "Another cat"},
            {"id": "assistant", "existing": True},
            {"id": "team"},
            {"id": "bob", "name": "Renamed", "email": "bob@example.com"},
        ],
        groups=[team | {"owner": "bob"}],
        members=[{"group": "team", "user": "bob"}],
        messages=[said(2), said(1, "bob", "bob")],
    )
    report = await load(each_settings, source, skip_invalid=True)
    causes = [
        "Feida has a user 'ann' who shares no",
        "13800000001 belongs to 'ann' (in Feida)",
        "Feida has a user 'cat' who shares no",
        "belongs to a bot",
        "belongs to a group",
        "with another owner",
        "the group 'team' is not in",
        "the user 'ann' was refused in users.jsonl",
        f"another message has the id {at(1)} in Feida",
    ]
    for cause, problem in zip(causes, report.problems, strict=True):
        assert cause in problem.cause
    assert await dump(each_settings) == before


BAD_LINES = [
    ("users", {"id": "ann"}, "also at users.jsonl, line 1"),
    ("users", {"id": "a b"}, "no spaces"),
    ("users", {"id": "x", "phone": "13800000002"}, "unknown field `phone`"),
    ("users", {"id": "x", "mobile": "call me"}, "not a phone number"),
    ("users", {"id": "x", "email": "BOB@example.com"}, "belongs to 'bob' (users.jsonl, line 2)"),
    ("users", {"id": "x", "portrait": "javascript:x"}, "`portrait`: An address must start"),
    ("users", {"id": "x", "name": "x" * 65}, "`name`: That is over the limit of 64"),
    ("users", ["x"], "one JSON object"),
    ("friends", {"user": "ann", "friend": "nobody"}, "'nobody' is not in users.jsonl"),
    ("groups", {"id": "bob"}, "belongs to a user"),
    ("members", {"group": "team", "user": "bob", "type": 9}, "$.type"),
    ("members", {"group": "team", "user": "bob", "leftAt": START // 1000}, "$.leftAt"),
    ("messages", said(1, text="another"), "at messages.jsonl, line 1"),
    ("messages", said(1, "cat", type=80), "at messages.jsonl, line 1"),
    ("messages", said(2) | {"id": 5}, "stands for no time"),
    ("messages", said(2) | {"id": first_id_at(now_ms() + 86_400_000)}, "stands for no time"),
    ("messages", said(2) | {"id": float(at(2))}, "$.id"),
    ("messages", said(2, text=""), "give the content"),
    ("messages", said(2, text="x" * 65_537), "too large"),
    ("messages", said(2, protobuf="0a"), "not a MessageContent"),
    ("messages", said(2, protobuf="1201ff"), "not a MessageContent"),
    ("messages", said(2, type=3, mediaUrl="file:///x"), "must start with http"),
    ("messages", said(2, **notice(104)), "the chat is private"),
    ("messages", said(2, "ann", "team", **notice(105)), "needs the list `ms`"),
    ("messages", said(2, "ann", "team", **notice(105, ms=["<img>"])), "no spaces or markup"),
]


async def test_each_problem_names_its_file_line_and_cause(settings, tmp_path):
    files = {"users": USERS.copy(), "groups": [{"id": "team"}], "messages": [said(1)]}
    expected = []
    for name, line, cause in BAD_LINES:
        files.setdefault(name, []).append(line)
        expected.append((f"{name}.jsonl", len(files[name]), cause))
    source = write(tmp_path / "export", **files)
    report = await load(settings, source)
    for (file, line, cause), problem in zip(expected, report.problems, strict=True):
        assert (problem.file, problem.line) == (file, line) and cause in problem.cause
    assert len((await dump(settings))["users"]) == 2
    await load(settings, source, skip_invalid=True)
    stored = await dump(settings)
    assert (len(stored["users"]), len(stored["messages"])) == (5, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
async def test_files_from_windows(settings, tmp_path, encoding):
    source = write(tmp_path / "export")
    (source / "users.jsonl").write_bytes('{"id": "li", "name": "李雷"}\r\n\r\n'.encode(encoding))
    report = await load(settings, source)
    if encoding == "gb18030":
        assert [p.cause for p in report.problems] == ["it is not UTF-8; save the file as UTF-8"]
    else:
        assert "李雷" in {user.display_name for user in (await dump(settings))["users"]}


async def test_a_missing_user_is_named_once(settings, tmp_path, capsys):
    lines = [said(second, "nobody") for second in range(3)]
    report = await load(settings, write(tmp_path / "export", messages=lines, friends=[]))
    assert report.problem_count == 3
    assert capsys.readouterr().err.splitlines() == [
        "friends.jsonl is empty. If it should not be, its export failed.",
        "messages.jsonl, line 1: the user 'nobody' is not in users.jsonl",
    ]


async def test_a_file_that_would_be_passed_over_is_refused(settings, tmp_path):
    with pytest.raises(OperatorError, match=r"history\.jsonl would not be read"):
        await load(settings, write(tmp_path / "export", history=[said(1)]))


async def test_the_manuals_export_script(mysql, settings, tmp_path):
    mysql.query("CREATE DATABASE wfchat CHARACTER SET utf8mb4")
    statements = [f"CREATE TABLE {table}" for table in OLD_TABLES]
    statements += [f"CREATE VIEW t_messages_{n} AS SELECT * FROM t_messages" for n in range(36)]
    text = protobuf(type=1, searchable_content="你好\n🌸")
    statements += [
        """INSERT t_user (_uid, _display_name) VALUES ('ann', '"安" 🌸'), ('bob', '')""",
        "INSERT t_user_status (_uid, _status) VALUES ('bob', 2)",
        "INSERT t_friend (_uid, _friend_uid, _state) VALUES ('ann', 'bob', 1), ('bob', 'ann', 2)",
        "INSERT t_group (_gid, _owner, _type) VALUES ('team', 'ann', 0)",
        f"INSERT t_group_member VALUES ('team', 'bob', 4, {START})",
        f"INSERT t_messages VALUES ({at(1)}, 'ann', 0, 'bob', 0, X'{text}')",
    ]
    for statement in statements:
        mysql.query(statement, "wfchat")
    manual = (Path(__file__).parents[2] / "docs" / "import.md").read_text()
    script = re.search(r"```sh\n(rows\(\).*?)```", manual, re.DOTALL)[1]
    client = f"mysql --no-defaults -h 127.0.0.1 -P {mysql.port} -u root "
    (source := tmp_path / "export").mkdir()
    subprocess.run(["sh", "-ec", script.replace("mysql ", client, 1)], cwd=source, check=True)

    assert (await load(settings, source)).problems == []
    stored = await dump(settings)
    people = {(u.display_name, u.is_disabled) for u in stored["users"] if u.role == "member"}
    assert people == {('"安" 🌸', False), ("bob", True)}
    assert [row[:2] for row in stored["friendships"]] == [("ann", "bob")]
    assert [seat.last_id for seat in stored["group_members"]] == [first_id_at(START + 1) - 1]
    (message,) = stored["messages"]
    assert (message.id, json.loads(message.body)["content"]["text"]) == (at(1), "你好\n🌸")
